/** Colours from the language server's semantic tokens. Between its answers, they move with the text. */

import { type Extension, RangeSetBuilder, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

export const setColours = StateEffect.define<DecorationSet>();

export const colours: Extension = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, change) => change.effects.find((each) => each.is(setColours))?.value ?? marks.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** Each token is five numbers: lines down, columns along, length, kind and modifiers. */
export function coloursOf(tokens: readonly number[], kinds: readonly string[], text: Text): DecorationSet {
  const marks = kinds.map((kind) => Decoration.mark({ class: `token-${kind}`, inclusiveEnd: kind === "comment" }));
  const builder = new RangeSetBuilder<Decoration>();
  let [line, column] = [1, 0];
  for (let at = 0; at < tokens.length; at += 5) {
    const [down = 0, along = 0, length = 0, kind = 0] = tokens.slice(at, at + 4);
    [line, column] = [line + down, down ? along : column + along];
    const mark = marks[kind];
    if (!mark || line > text.lines) continue;
    const { from, to } = text.line(line);
    if (length && from + column < to) builder.add(from + column, Math.min(from + column + length, to), mark);
  }
  return builder.finish();
}
