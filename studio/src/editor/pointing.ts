/** Lights up some lines for a moment, so that the eye finds them. */

import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

const MOST_LINES = 60;
const point = StateEffect.define<DecorationSet>();
const lit = Decoration.line({ class: "pointed" });

export const pointing: Extension = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(lines, change) {
    const asked = change.effects.find((effect) => effect.is(point));
    return asked ? asked.value : change.docChanged || change.selection ? Decoration.none : lines;
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function pointOut(view: EditorView, from: number, to: number): StateEffect<DecorationSet>[] {
  const { doc } = view.state;
  const [first, last] = [doc.lineAt(from).number, doc.lineAt(Math.min(to, doc.length)).number];
  const lines = Array.from({ length: Math.min(last - first + 1, MOST_LINES) }, (_, at) => doc.line(first + at));
  return [point.of(Decoration.set(lines.filter((line) => line.length).map((line) => lit.range(line.from))))];
}
