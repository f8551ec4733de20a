/** How an editor behaves. */

import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentService, indentUnit } from "@codemirror/language";
import { lintGutter, nextDiagnostic } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import * as view from "@codemirror/view";
import type { Document } from "../files/document";
import type { Game } from "../files/game";
import { kindOf } from "../files/kinds";
import { goToDeclaration, rename, tidy } from "./actions";
import { colours } from "./colours";
import { gridButtons } from "./grid-buttons";
import { hangingIndent } from "./hanging-indent";
import { pointing } from "./pointing";

const { EditorView, keymap } = view;

/** A line that ends in a colon opens a block. */
const indentation = indentService.of((context, at) => {
  const above = context.lineAt(at, -1).text;
  return above.search(/\S|$/) + (/^[^#]*:\s*$/.test(above) ? context.unit : 0);
});

export function editorExtensions(own: Document, game: Game): Extension {
  const command = (action: (game: Game, about: Document) => unknown) => () => Boolean(action(game, own));
  const forRules = [
    colours,
    indentation,
    bracketMatching(),
    closeBrackets(),
    gridButtons((line) => {
      game.gridAt.value = line;
    }),
    EditorState.languageData.of(() => [{ commentTokens: { line: "#" }, closeBrackets: { brackets: [...'([{"'] } }]),
    keymap.of([
      ...closeBracketsKeymap,
      { key: "Tab", run: acceptCompletion },
      { key: "F2", run: command(rename) },
      { key: "F12", run: command(goToDeclaration) },
      { key: "Shift-Alt-f", run: command(tidy) },
      { key: "F8", run: nextDiagnostic },
      indentWithTab,
    ]),
  ];
  return [
    kindOf(own.path) === "rules" ? forRules : [],
    history(),
    indentUnit.of("  "),
    lintGutter(),
    view.lineNumbers(),
    view.drawSelection(),
    view.highlightActiveLine(),
    view.highlightActiveLineGutter(),
    view.highlightSpecialChars(),
    view.tooltips({ parent: document.body }),
    highlightSelectionMatches({ minSelectionLength: 2 }),
    search({ top: true }),
    pointing,
    hangingIndent,
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": `The text of ${own.name}`, tabindex: "0" }),
    EditorView.updateListener.of((update) => update.docChanged && game.language.edited(own)),
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
  ];
}
