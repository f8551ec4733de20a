/** A button beside each `table` line, which opens its rows as a grid. */

import type { Extension, Text } from "@codemirror/state";
import { Decoration, type EditorView, MatchDecorator, ViewPlugin, WidgetType } from "@codemirror/view";

/** The lines from the first to the last row of the table that is declared on a line. */
export function rowsUnder(text: Text, head: number): { first: number; last: number } | null {
  const depth = text.line(head).text.search(/\S/);
  const rows = [];
  for (let number = head + 1; number <= text.lines; number++) {
    const line = text.line(number).text;
    if (line.trim() && line.search(/\S/) <= depth) break;
    if (line.trimStart().startsWith("|")) rows.push(number);
  }
  const [first, last] = [rows[0], rows.at(-1)];
  return first && last ? { first, last } : null;
}

class GridButton extends WidgetType {
  constructor(private readonly open: (line: number) => void) {
    super();
  }

  toDOM(view: EditorView): HTMLElement {
    const button = document.createElement("button");
    button.className = "in-text";
    button.textContent = "Open as a grid";
    button.onclick = () => this.open(view.state.doc.lineAt(view.posAtDOM(button)).number);
    return button;
  }
}

export function gridButtons(open: (line: number) => void): Extension {
  const button = Decoration.widget({ widget: new GridButton(open), side: 1 });
  const tables = new MatchDecorator({
    regexp: /^\s*table\s+\S+.*:\s*$/g,
    decorate: (add, _, to) => add(to, to, button),
  });
  return ViewPlugin.define(
    (view) => ({
      buttons: tables.createDeco(view),
      update(change) {
        if (change.docChanged || change.viewportChanged) this.buttons = tables.createDeco(change.view);
      },
    }),
    { decorations: (plugin) => plugin.buttons },
  );
}
