/** From clicks on pieces to a move. Which pieces each move names is the server's word. */

import type { Move } from "../channel/messages";

/** A move, and the numbers of its parts that have been clicked. */
export interface Candidate {
  readonly move: Move;
  readonly picked: ReadonlySet<number>;
}

export function candidatesOf(moves: readonly Move[]): Candidate[] {
  return moves.map((move) => ({ move, picked: new Set() }));
}

/** The pieces on which a click would get further. */
export function clickable(candidates: readonly Candidate[]): Set<number> {
  return new Set(
    candidates.flatMap(({ move, picked }) =>
      move.parts.flatMap((part, at) => (!picked.has(at) && part.after.every((n) => picked.has(n)) ? part.pieces : [])),
    ),
  );
}

/** The moves of which this click picks the most parts. */
export function afterClick(candidates: readonly Candidate[], piece: number): Candidate[] {
  const gains = candidates.map(({ move, picked }) => {
    const now = new Set(picked);
    move.parts.forEach((part, at) => {
      if (part.pieces.includes(piece) && part.after.every((n) => now.has(n))) now.add(at);
    });
    return { move, picked: now, gain: now.size - picked.size };
  });
  const most = gains.reduce((best, { gain }) => Math.max(best, gain), 1);
  return gains.filter(({ gain }) => gain === most);
}

/** The move that the clicks have settled. One that goes on to a destination waits for a click there. */
export function settled(candidates: readonly Candidate[]): Move | null {
  const [only, other] = candidates;
  return only && !other && only.picked.has(only.move.parts.length - 1) ? only.move : null;
}
