/** The game that is open: its files, which of them is in view, and when they change. */

import { isolateHistory, undo } from "@codemirror/commands";
import { EditorView } from "@codemirror/view";
import { computed, effect, signal, untracked } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { call, connection, failure, mistakesOf } from "../channel/channel";
import type { Mistake, Outline, Place, Rewrite, Setup, Studio } from "../channel/messages";
import { editorExtensions } from "../editor/extensions";
import { Language } from "../editor/language";
import { pointOut } from "../editor/pointing";
import { announce, complain } from "../ui/toasts";
import { changesBetween } from "./changes";
import { Document } from "./document";
import { kindOf } from "./kinds";
import type { UnsentEdits } from "./unsent";

const MILLISECONDS_BEFORE_OUTLINE = 350;

export class Game {
  readonly language: Language;
  readonly outline = signal<Outline | null>(null);
  readonly documents = signal<ReadonlyMap<string, Document>>(new Map());
  readonly unreadable = signal<ReadonlyMap<string, readonly Mistake[]>>(new Map());
  readonly tabs = signal<readonly string[]>([]);
  readonly inView = signal("");
  /** The first line of the table in a rules file that is open as a grid. */
  readonly gridAt = signal<number | null>(null);
  /** Counts the times that a place was to be shown, so that a hidden editor can come out. */
  readonly reveals = signal(0);
  /** The clash that is being settled. */
  readonly settling = signal<Document | null>(null);
  /** It rises whenever the text of a file changes. */
  readonly revision = signal(0);
  /** It rises whenever a file changes on the disk. */
  readonly diskRevision = signal(0);

  readonly files = computed(() => [...new Set([this.root, ...(this.outline.value?.files ?? []), ...this.tabs.value])]);
  readonly unsaved = computed(() => [...this.documents.value.values()].filter((each) => each.isUnsaved.value));
  readonly isBeingEdited = computed(() => [...this.documents.value.values()].some((each) => each.unsent.value));
  readonly title = signal("");

  private readonly opening = new Map<string, Promise<Document | null>>();
  private readonly watched = computed(() => JSON.stringify(this.files.value));
  private readonly cleanups: (() => void)[] = [];

  constructor(
    readonly root: string,
    studio: Studio,
    private readonly storage: UnsentEdits,
  ) {
    this.language = new Language(this, studio.uri);
    this.show(root);
    this.cleanups.push(
      effect(() => this.watch()),
      effect(() => this.renewOutline()),
      () => this.language.stop(),
    );
  }

  get setup(): Setup {
    return { game: this.root, version: "now", size: null, settings: {}, readings: {}, without: [] };
  }

  close(): void {
    for (const cleanup of this.cleanups) cleanup();
    for (const each of this.documents.value.values()) {
      each.send();
      each.view.destroy();
    }
  }

  /** Null for a file that is no text, or cannot be read. */
  open(path: string): Promise<Document | null> {
    let opened = this.opening.get(path);
    if (!opened) {
      opened = ["workbook", "picture"].includes(kindOf(path)) ? Promise.resolve(null) : this.read(path);
      this.opening.set(path, opened);
    }
    return opened;
  }

  show(path: string): Promise<Document | null> {
    if (!this.tabs.value.includes(path)) this.tabs.value = [...this.tabs.value, path];
    this.inView.value = path;
    this.gridAt.value = null;
    return this.open(path);
  }

  closeTab(path: string): void {
    this.tabs.value = this.tabs.value.filter((each) => each !== path);
    if (this.inView.value === path) this.show(this.tabs.value.at(-1) ?? this.root);
  }

  async reveal({ path, line, column }: Place): Promise<void> {
    const view = (await this.show(path))?.view;
    if (!view) return;
    const { from, to } = view.state.doc.line(Math.min(line, view.state.doc.lines));
    const at = Math.min(from + column - 1, to);
    await this.point(view, at, at);
    view.focus();
  }

  /** Resolves once the server has every edit. */
  async sent(): Promise<void> {
    await Promise.all([...this.documents.value.values()].map((each) => each.send()));
  }

  async save(): Promise<void> {
    try {
      for (const each of this.unsaved.value) {
        if (await each.save()) this.language.saved(each);
        else if (each.clash.value) this.settling.value = each;
        else complain(failure(`${each.name} has just changed in another tab.`, "Look at it, and save again."));
      }
    } catch (error) {
      complain(error);
    }
  }

  /** Makes a change that the server has worked out, shows it, and offers to take it back. */
  async rewrite(ask: () => Promise<Rewrite>, done: string, inView = true): Promise<boolean> {
    try {
      await this.sent();
      const { path, before, after } = await ask();
      const edited = await (inView ? this.show(path) : this.open(path));
      if (!edited || edited.text.value.toString() !== before) {
        throw failure("The file has changed meanwhile, and was left alone.", "Try again.");
      }
      const changes = changesBetween(before, after);
      edited.view.dispatch({ changes, annotations: isolateHistory.of("full") });
      const result = edited.text.value;
      let [from, to] = [after.length, 0];
      changes.iterChangedRanges((_, __, start, end) => {
        [from, to] = [Math.min(from, start), Math.max(to, end)];
      });
      if (inView && from <= to) this.point(edited.view, from, to);
      announce(done, {
        label: "Undo",
        run() {
          if (edited.text.value.eq(result)) undo(edited.view);
          else complain(failure("The file has been edited since.", "Use Undo above the editor."));
        },
      });
      return true;
    } catch (error) {
      complain(error);
      return false;
    }
  }

  private async point(view: EditorView, from: number, to: number): Promise<void> {
    this.reveals.value++;
    await new Promise(requestAnimationFrame);
    const effects = [EditorView.scrollIntoView(from, { y: "center" }), ...pointOut(view, from, to)];
    view.dispatch({ selection: { anchor: from }, effects });
  }

  private async read(path: string): Promise<Document | null> {
    try {
      const opened = new Document(await call("ReadFile", { path }), this.storage, (own) => editorExtensions(own, this));
      let known = opened.file.value;
      this.cleanups.push(
        opened.file.subscribe((file) => {
          if (file.version !== known.version || (file.saved === null) !== (known.saved === null)) this.revision.value++;
          if (file.saved !== known.saved) this.diskRevision.value++;
          known = file;
        }),
      );
      this.documents.value = new Map(this.documents.value).set(path, opened);
      this.unreadable.value = new Map([...this.unreadable.value].filter(([other]) => other !== path));
      return opened;
    } catch (error) {
      this.opening.delete(path);
      this.unreadable.value = new Map(this.unreadable.value).set(path, mistakesOf(error));
      return null;
    }
  }

  private watch(): () => void {
    const control = new AbortController();
    const seen = new Set<string>();
    const onNews = async (path: string) => {
      const isChange = seen.has(path);
      seen.add(path);
      const wasOpen = this.documents.value.get(path);
      const opened = await this.open(path);
      await opened?.refresh();
      if (!isChange) return;
      if (!wasOpen || wasOpen.trouble.value) {
        this.revision.value++;
        this.diskRevision.value++;
      }
      this.language.changedOnDisk(path);
    };
    const paths: string[] = JSON.parse(this.watched.value);
    if (connection.value) call("Watch", { paths }, { signal: control.signal, onNews }).catch(() => {});
    return () => control.abort();
  }

  private renewOutline(): () => void {
    const control = new AbortController();
    const delay = this.revision.value && untracked(() => this.outline.value) ? MILLISECONDS_BEFORE_OUTLINE : 0;
    const ask = async () => {
      const outline = await call("OutlineGame", { game: this.root }, { signal: control.signal }).catch(() => null);
      if (!outline) return;
      this.outline.value = outline;
      this.title.value = outline.title || this.title.value;
    };
    if (connection.value) setTimeout(ask, delay);
    return () => control.abort();
  }
}

export const OpenGame = createContext<Game | null>(null);

export function useGame(): Game {
  const game = useContext(OpenGame);
  if (!game) throw new Error("no game is open");
  return game;
}
