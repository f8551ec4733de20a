/** The differences between texts. */

import { diff } from "@codemirror/merge";
import { ChangeSet, Text } from "@codemirror/state";

const EFFORT = { scanLimit: 5000, timeout: 300 };

export function changesBetween(before: string, after: string): ChangeSet {
  const changes = diff(before, after, EFFORT).map(({ fromA, toA, fromB, toB }) => ({
    from: fromA,
    to: toA,
    insert: after.slice(fromB, toB),
  }));
  return ChangeSet.of(changes, before.length);
}

/** One text with the edits of both, or null if they have edited the same line. */
export function combined(original: string, mine: string, theirs: string): string | null {
  const text = Text.of(original.split("\n"));
  const [ours, others] = [changesBetween(original, mine), changesBetween(original, theirs)];
  let overlap = false;
  ours.iterChangedRanges((from, to) => {
    overlap ||= others.touchesRange(text.lineAt(from).from, text.lineAt(to).to) !== false;
  });
  return overlap ? null : ours.compose(others.map(ours)).apply(text).toString();
}
