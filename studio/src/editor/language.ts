/** The language server, as the editors of one game use it. */

import {
  hoverTooltips,
  LSPClient,
  LSPPlugin,
  serverCompletion,
  Workspace,
  type WorkspaceFile,
} from "@codemirror/lsp-client";
import { Compartment, type Extension, StateEffect, type Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { effect, signal } from "@preact/signals";
import DOMPurify from "dompurify";
import type * as lsp from "vscode-languageserver-protocol";
import { call, connection } from "../channel/channel";
import type { Document } from "../files/document";
import type { Game } from "../files/game";
import { kindOf } from "../files/kinds";
import { coloursOf, setColours } from "./colours";

const MILLISECONDS_BEFORE_COLOURS = 300;
const MILLISECONDS_BEFORE_RESTART = 1500;
const MILLISECONDS_FOR_AN_ANSWER = 20_000;
const FILE_CHANGED = 2;
const ERROR = 1;

export interface Problem {
  readonly path: string;
  readonly range: lsp.Range;
  readonly message: string;
  readonly code: string;
  readonly isError: boolean;
  readonly fix?: { readonly title: string; readonly edit: lsp.WorkspaceEdit };
}

interface OpenFile extends WorkspaceFile {
  readonly view: EditorView;
}

/** The library's own workspace cannot show another file. */
class Editors extends Workspace {
  files: OpenFile[] = [];

  constructor(
    client: LSPClient,
    private readonly show: (uri: string) => Promise<EditorView | null>,
  ) {
    super(client);
  }

  syncFiles() {
    return this.files.flatMap((file) => {
      const plugin = LSPPlugin.get(file.view);
      if (!plugin || plugin.unsyncedChanges.empty) return [];
      const update = { file, prevDoc: file.doc, changes: plugin.unsyncedChanges };
      file.doc = file.view.state.doc;
      file.version++;
      plugin.clear();
      return [update];
    });
  }

  openFile(uri: string, languageId: string, view: EditorView): void {
    const file = { uri, languageId, version: 0, doc: view.state.doc, view, getView: () => view };
    this.files.push(file);
    this.client.didOpen(file);
  }

  closeFile(uri: string): void {
    this.files = this.files.filter((file) => file.uri !== uri);
    this.client.didClose(uri);
  }

  override displayFile(uri: string): Promise<EditorView | null> {
    return this.show(uri);
  }
}

export class Language {
  readonly problems = signal<readonly Problem[]>([]);
  readonly isReady = signal(false);

  private readonly client: LSPClient;
  private readonly restarts = signal(0);
  private readonly plugins = new Map<Document, Compartment>();
  private readonly timers = new Map<Document, number>();
  private readonly cleanups: (() => void)[];

  constructor(
    private readonly game: Game,
    private readonly folderUri: string,
  ) {
    this.client = new LSPClient({
      rootUri: folderUri,
      timeout: MILLISECONDS_FOR_AN_ANSWER,
      initializationOptions: { findings: "off" },
      sanitizeHTML: (html) => DOMPurify.sanitize(html, { FORBID_TAGS: ["a", "img", "style", "form"] }),
      workspace: (client) => new Editors(client, async (uri) => (await game.show(this.pathOf(uri)))?.view ?? null),
      extensions: [serverCompletion({ override: true }), hoverTooltips()],
      notificationHandlers: { "textDocument/publishDiagnostics": (_, params) => this.heard(params) },
    });
    this.cleanups = [effect(() => this.run()), effect(() => this.attachThoseInUse())];
  }

  stop(): void {
    for (const cleanup of this.cleanups) cleanup();
  }

  uriOf(path: string): string {
    return `${this.folderUri.replace(/\/$/, "")}/${path.split("/").map(encodeURIComponent).join("/")}`;
  }

  pathOf(uri: string): string {
    return decodeURIComponent(uri).slice(decodeURIComponent(this.uriOf("")).length);
  }

  /** Asks about a document, after telling the server of all edits. */
  ask<Result>(method: string, about: Document, more: object = {}): Promise<Result> {
    this.client.sync();
    return this.client.request(method, { textDocument: { uri: this.uriOf(about.path) }, ...more });
  }

  edited(edited: Document): void {
    queueMicrotask(() => this.isReady.value && this.client.sync());
    this.colourSoon(edited, MILLISECONDS_BEFORE_COLOURS);
  }

  saved(saved: Document): void {
    this.client.notification("textDocument/didSave", { textDocument: { uri: this.uriOf(saved.path) } });
  }

  changedOnDisk(path: string): void {
    if (this.client.workspace.getFile(this.uriOf(path))) return;
    const changes = [{ uri: this.uriOf(path), type: FILE_CHANGED }];
    this.client.notification("workspace/didChangeWatchedFiles", { changes });
  }

  /** Looks for a quick fix for each problem of a document. */
  async findFixes(about: Document): Promise<void> {
    const known = this.problems.value;
    const range = { start: { line: 0, character: 0 }, end: { line: about.text.value.lines, character: 0 } };
    const asked = { range, context: { diagnostics: [] } };
    const actions = await this.ask<lsp.CodeAction[] | null>("textDocument/codeAction", about, asked).catch(() => null);
    if (this.problems.value !== known || !actions?.length) return;
    this.problems.value = known.map((problem) => {
      const isOwn = (each: lsp.Diagnostic) => JSON.stringify(each.range) === JSON.stringify(problem.range);
      const action = problem.path === about.path ? actions.find((each) => each.diagnostics?.some(isOwn)) : undefined;
      return action?.edit ? { ...problem, fix: { title: action.title, edit: action.edit } } : problem;
    });
  }

  private run(): () => void {
    const control = new AbortController();
    let listener: ((message: string) => void) | null = null;
    const transport = {
      send: (message: string) => void call("TellLanguageServer", { message }).catch(() => {}),
      subscribe: (handler: (message: string) => void) => {
        listener = handler;
      },
      unsubscribe: () => {
        listener = null;
      },
    };
    const onNews = async (message: string) => {
      if (message) return listener?.(message);
      await this.client.connect(transport).initializing.catch(() => {});
      this.isReady.value = !control.signal.aborted;
    };
    const restart = () =>
      setTimeout(() => control.signal.aborted || this.restarts.value++, MILLISECONDS_BEFORE_RESTART);
    if (connection.value && this.restarts.value >= 0) {
      call("RunLanguageServer", { game: this.game.root }, { signal: control.signal, onNews }).then(restart, restart);
    }
    return () => {
      control.abort();
      this.isReady.value = false;
    };
  }

  /** The server reads all other files from the disk. Each one that it holds makes its answers a little slower. */
  private attachThoseInUse(): void {
    const isReady = this.isReady.value;
    for (const each of this.game.documents.value.values()) {
      if (kindOf(each.path) === "record") continue;
      const isInView = each.path === this.game.inView.value && kindOf(each.path) !== "text";
      const plugin = this.plugins.get(each);
      if (plugin && !isReady) {
        this.plugins.delete(each);
        queueMicrotask(() => each.view.dispatch({ effects: plugin.reconfigure([]) }));
      } else if (!plugin && isReady && (isInView || each.isUnsaved.value)) {
        const compartment = new Compartment();
        const extension: Extension = compartment.of(this.client.plugin(this.uriOf(each.path), "ruleproof"));
        this.plugins.set(each, compartment);
        queueMicrotask(() => each.view.dispatch({ effects: StateEffect.appendConfig.of(extension) }));
      }
      if (isInView && isReady) this.colourSoon(each, 0);
    }
  }

  private colourSoon(about: Document, delay: number): void {
    if (kindOf(about.path) !== "rules" || (!delay && this.timers.has(about))) return;
    const colour = async () => {
      const text: Text = about.view.state.doc;
      const answer = await this.ask<lsp.SemanticTokens | null>("textDocument/semanticTokens/full", about).catch(
        () => {},
      );
      const kinds = this.client.serverCapabilities?.semanticTokensProvider?.legend.tokenTypes;
      if (!answer || !kinds || about.view.state.doc !== text) return;
      this.timers.delete(about);
      about.view.dispatch({ effects: setColours.of(coloursOf(answer.data, kinds, text)) });
    };
    clearTimeout(this.timers.get(about));
    this.timers.set(about, setTimeout(colour, delay));
  }

  private heard({ uri, version, diagnostics }: lsp.PublishDiagnosticsParams): boolean {
    const path = this.pathOf(uri);
    const open = this.client.workspace.getFile(this.uriOf(path));
    if (open && typeof version === "number" && version !== open.version) return true;
    const own = diagnostics.map(({ range, message, code, severity }) => ({
      path,
      range,
      message: String(message).replaceAll(decodeURIComponent(new URL(this.uriOf("")).pathname), ""),
      code: String(code ?? ""),
      isError: severity === ERROR,
    }));
    const others = this.problems.value.filter((problem) => problem.path !== path);
    if (own.length || others.length < this.problems.value.length) this.problems.value = [...others, ...own];
    return true;
  }
}
