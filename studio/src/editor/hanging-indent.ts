/** A long line wraps under its own start, so that blocks keep their shape in a narrow editor. */

import { Decoration, EditorView, ViewPlugin } from "@codemirror/view";

const EXTRA = 2;
const DEEPEST = 20;

function indents(view: EditorView) {
  const lines = [];
  for (let at = view.viewport.from; at <= view.viewport.to; ) {
    const line = view.state.doc.lineAt(at);
    const depth = Math.min(line.text.search(/[^ ]|$/), DEEPEST) + EXTRA;
    if (!line.text.includes("\t"))
      lines.push(Decoration.line({ attributes: { style: `--hang: ${depth}ch` } }).range(line.from));
    at = line.to + 1;
  }
  return Decoration.set(lines);
}

export const hangingIndent = ViewPlugin.define(
  (view) => ({
    lines: indents(view),
    update(change) {
      if (change.docChanged || change.viewportChanged) this.lines = indents(change.view);
    },
  }),
  { provide: (plugin) => EditorView.decorations.of((view) => view.plugin(plugin)?.lines ?? Decoration.none) },
);
