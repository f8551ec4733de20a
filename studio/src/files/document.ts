/**
 * One text file and its editor. Each edit goes to the browser's storage at once, and soon after to the server, which
 * keeps it beside the file until it is saved.
 */

import { isolateHistory } from "@codemirror/commands";
import { Annotation, type Extension, type Text, type TransactionSpec } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { batch, computed, type Signal, signal } from "@preact/signals";
import { call, mistakesOf } from "../channel/channel";
import type { File, Mistake } from "../channel/messages";
import { changesBetween } from "./changes";
import { nameOf } from "./kinds";
import type { Unsent, UnsentEdits } from "./unsent";

const MILLISECONDS_BEFORE_SENDING = 80;
const author = crypto.randomUUID();
const fromServer = Annotation.define<boolean>();
let edits = 0;

export interface Clash {
  readonly original: string;
  readonly theirs: string;
}

export class Document {
  readonly path: string;
  readonly view: EditorView;
  readonly text: Signal<Text>;
  /** As the server last gave it. */
  readonly file: Signal<File>;
  readonly unsent = signal<Unsent | null>(null);
  /** Why edits do not reach the server, if it is running. */
  readonly trouble = signal<readonly Mistake[] | null>(null);
  /** Whether an edit is neither with the server nor in the browser's storage. */
  isAtRisk = false;

  /** The file as the server had it when it refused an edit. */
  private readonly rival = signal<File | null>(null);
  private queue: Promise<unknown> = Promise.resolve();
  private timer = 0;

  readonly isMissing = computed(() => this.file.value.saved === null && !this.file.value.text && !this.unsent.value);

  readonly isUnsaved = computed(() => {
    const { text, saved } = this.file.value;
    return (this.unsent.value?.text ?? text) !== (saved ?? "");
  });

  readonly clash = computed<Clash | null>(() => {
    const { text, saved, edited_from } = this.file.value;
    if (this.rival.value) return { original: this.unsent.value?.editedFrom ?? text, theirs: this.rival.value.text };
    return edited_from === null ? null : { original: edited_from, theirs: saved ?? "" };
  });

  constructor(
    file: File,
    private readonly storage: UnsentEdits,
    extensions: (document: Document) => Extension,
  ) {
    this.path = file.path;
    this.file = signal(file);
    const listener = EditorView.updateListener.of((update) => {
      if (!update.docChanged) return;
      batch(() => {
        this.text.value = update.state.doc;
        if (!update.transactions.every((each) => each.annotation(fromServer))) this.edited();
      });
    });
    this.view = new EditorView({ doc: file.text, extensions: [listener, extensions(this)] });
    this.text = signal(this.view.state.doc);
    this.takeOver(storage.all().find((edit) => edit.path === file.path));
  }

  get name(): string {
    return nameOf(this.path);
  }

  /** Changes the text in one step that can be undone. */
  replace(text: string, more: TransactionSpec = {}): void {
    const changes = changesBetween(this.view.state.doc.toString(), text);
    this.view.dispatch({ changes, annotations: isolateHistory.of("full") }, more);
  }

  /** Resolves once the server has every edit, or has refused it. */
  send(): Promise<void> {
    clearTimeout(this.timer);
    return this.inTurn(() => this.sendUnsent());
  }

  /** Takes over what another tab or another program has made of the file. */
  refresh(): Promise<void> {
    return this.inTurn(async () => {
      await this.sendUnsent();
      this.take(await call("ReadFile", { path: this.path }));
    });
  }

  /** Whether the disk now holds the text. */
  async save(): Promise<boolean> {
    let saved = false;
    await this.inTurn(async () => {
      await this.sendUnsent();
      if (this.rival.value) return;
      const { version } = this.file.value;
      const file = await call("SaveFile", { path: this.path, version });
      saved = file.version === version && file.saved === file.text;
      this.take(file);
    }, true);
    return saved;
  }

  /** Goes on from a clash with this text. */
  settle(text: string): Promise<void> {
    return this.inTurn(async () => {
      await this.sendUnsent();
      const { saved } = this.rival.value ?? this.file.value;
      const sent = this.unsent.value;
      const file = await call("SettleClash", { path: this.path, text, saved, mine: this.text.value.toString() });
      if (file.text !== text) {
        if (this.rival.value) this.rival.value = file;
        else this.take(file);
        return;
      }
      batch(() => {
        this.rival.value = null;
        if (sent) this.confirmed(sent);
        this.take(file);
      });
    }, true);
  }

  /** For a file that has gone from the disk while the editor still has its text. */
  bringBack(): Promise<boolean> {
    this.edited();
    return this.save();
  }

  private edited(): void {
    const { version, text: editedFrom } = this.file.value;
    const edit = { path: this.path, text: this.text.value.toString(), version, editedFrom, author, number: ++edits };
    const earlier = this.unsent.value;
    this.unsent.value = earlier && this.rival.value ? { ...earlier, text: edit.text, number: edit.number } : edit;
    this.isAtRisk = !this.storage.keep(this.unsent.value);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send(), MILLISECONDS_BEFORE_SENDING);
  }

  /** An edit that an earlier page could not deliver. If the text has changed since, that is a clash. */
  private takeOver(left: Unsent | undefined): void {
    if (!left || left.text === this.file.value.text) return;
    if (left.version !== this.file.value.version) this.rival.value = this.file.value;
    this.unsent.value = { ...left, author, number: ++edits };
    this.replace(left.text);
    if (!this.isAtRisk && left.author !== author) this.storage.forget(left);
  }

  private async sendUnsent(): Promise<void> {
    for (let edit = this.unsent.value; edit && !this.rival.value; edit = this.unsent.value) {
      const { taken, file } = await call("EditFile", { ...edit, version: this.file.value.version });
      batch(() => {
        if (!taken) {
          this.rival.value = file;
          return;
        }
        this.file.value = file;
        this.confirmed(edit);
      });
    }
  }

  private confirmed(edit: Unsent): void {
    this.storage.forget(edit);
    if (this.unsent.value !== edit) return;
    this.unsent.value = null;
    this.isAtRisk = false;
  }

  /** An edit that was made meanwhile is never replaced. The server will tell whether it clashes. */
  private take(file: File): void {
    if (this.unsent.value) {
      if (this.rival.value) this.rival.value = file;
      return;
    }
    batch(() => {
      this.file.value = file;
      if (!this.isMissing.value && file.text !== this.text.value.toString()) {
        this.replace(file.text, { annotations: fromServer.of(true) });
      }
    });
  }

  /** One exchange with the server at a time, so that no answer is overtaken by a later one. */
  private inTurn(work: () => Promise<void>, throws = false): Promise<void> {
    const done = this.queue.then(work).then(
      () => {
        this.trouble.value = null;
      },
      (error) => {
        if (throws) throw error;
        const mistakes = mistakesOf(error);
        this.trouble.value = mistakes[0]?.code === "offline" ? null : mistakes;
      },
    );
    this.queue = done.catch(() => {});
    return done;
  }
}
