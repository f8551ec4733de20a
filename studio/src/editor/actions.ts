/** What the language server can do to the text: quick fixes, formatting, renaming, and finding a declaration. */

import { isolateHistory, undo } from "@codemirror/commands";
import type { Text } from "@codemirror/state";
import type * as lsp from "vscode-languageserver-protocol";
import { failure } from "../channel/channel";
import type { Document } from "../files/document";
import type { Game } from "../files/game";
import { askFor } from "../ui/dialog";
import { announce, complain } from "../ui/toasts";
import { counted } from "../ui/words";

export function offsetOf(text: Text, { line, character }: lsp.Position): number {
  if (line >= text.lines) return text.length;
  const { from, to } = text.line(line + 1);
  return Math.min(from + character, to);
}

function cursorOf({ view }: Document): lsp.Position {
  const { head } = view.state.selection.main;
  const line = view.state.doc.lineAt(head);
  return { line: line.number - 1, character: head - line.from };
}

function apply(to: Document, edits: readonly lsp.TextEdit[]): void {
  const text = to.view.state.doc;
  const changes = edits.map(({ range, newText }) => ({
    from: offsetOf(text, range.start),
    to: offsetOf(text, range.end),
    insert: newText,
  }));
  to.view.dispatch({ changes, annotations: isolateHistory.of("full") });
}

/** All files are opened first, so that either all are changed or none. */
export async function applyEverywhere(game: Game, edit: lsp.WorkspaceEdit): Promise<Document[]> {
  const changes = Object.entries(edit.changes ?? {});
  const paths = changes.map(([uri]) => game.language.pathOf(uri));
  const documents = (await Promise.all(paths.map((path) => game.open(path)))).filter((each) => each !== null);
  if (documents.length < paths.length) throw failure("One of the files cannot be opened. Nothing was changed.");
  documents.forEach((each, at) => {
    apply(each, changes[at]?.[1] ?? []);
  });
  return documents;
}

/** An answer is of no use once the text that it speaks of has been edited. */
async function askAboutThisText<Result>(game: Game, method: string, about: Document, more: object): Promise<Result> {
  const texts = [...game.documents.value.values()].map((each) => [each, each.text.value] as const);
  const result = await game.language.ask<Result>(method, about, more).catch((error) => {
    throw failure(error.message);
  });
  if (texts.some(([each, text]) => each.text.value !== text)) throw failure("The text has changed. Try again.");
  return result;
}

export async function tidy(game: Game, about: Document): Promise<void> {
  const options = { tabSize: 2, insertSpaces: true };
  try {
    const edits = await askAboutThisText<lsp.TextEdit[] | null>(game, "textDocument/formatting", about, { options });
    if (!edits) throw failure("The file cannot be tidied while a line cannot be read.", "Mend that first.");
    if (edits.length) apply(about, edits);
    else announce("This file is tidy already.");
  } catch (error) {
    complain(error);
  }
}

export async function rename(game: Game, about: Document): Promise<void> {
  const position = cursorOf(about);
  try {
    const range = await askAboutThisText<lsp.Range | null>(game, "textDocument/prepareRename", about, { position });
    if (!range) throw failure("There is no name at the cursor.", "Click on the name first.");
    const text = about.text.value;
    const old = text.sliceString(offsetOf(text, range.start), offsetOf(text, range.end));
    const newName = await askFor({
      title: `Rename “${old}” everywhere`,
      label: "New name",
      value: old,
      verb: "Rename",
    });
    about.view.focus();
    if (!newName || newName === old) return;
    const edit = await askAboutThisText<lsp.WorkspaceEdit>(game, "textDocument/rename", about, { position, newName });
    const changed = (await applyEverywhere(game, edit)).map((each) => [each, each.text.value] as const);
    announce(`Renamed in ${counted(changed.length, "file")}.`, {
      label: "Undo",
      run() {
        if (changed.every(([each, result]) => each.text.value === result))
          for (const [each] of changed) undo(each.view);
        else complain(failure("The files have been edited since.", "Rename it back instead."));
      },
    });
  } catch (error) {
    complain(error);
  }
}

export async function goToDeclaration(game: Game, about: Document): Promise<void> {
  const asked = { position: cursorOf(about) };
  const found = await game.language.ask<lsp.Location[] | null>("textDocument/definition", about, asked).catch(() => {});
  const [first] = found ?? [];
  if (!first?.uri.startsWith(game.language.uriOf(""))) return announce("No declaration was found for this word.");
  const { line, character } = first.range.start;
  await game.reveal({ path: game.language.pathOf(first.uri), line: line + 1, column: character + 1 });
}
