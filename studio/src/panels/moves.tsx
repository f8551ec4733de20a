/** The plain list of moves, and the reasons why others are not on it. */

import { useState } from "preact/hooks";
import type { Move, Refusal } from "../channel/messages";
import { PlaceLink } from "../ui/states";
import { spaced, Words } from "../ui/words";

const MOST_UNFOLDED = 7;
const MOST_UNSEARCHED = 30;
const MOST_SHOWN = 200;

interface Props {
  moves: readonly Move[];
  canClick: boolean;
  /** Given while some pieces are picked. */
  onClear?(): void;
  onTake(move: Move): void;
  onPreview(move: Move | null): void;
}

export function Moves({ moves, canClick, onClear, ...actions }: Props) {
  const kinds = [...new Set(moves.map((move) => move.kind))];
  return (
    <div class="moves">
      <p class="muted prompt">
        {canClick
          ? `Click ${onClear ? "the next" : "a"} marked piece, or pick here.`
          : onClear
            ? "Which one?"
            : "Pick a move."}{" "}
        {onClear && (
          <button type="button" class="link" onClick={onClear}>
            Put it back
          </button>
        )}
      </p>
      {kinds.map((kind) => (
        <Kind
          key={kind}
          moves={moves.filter((move) => move.kind === kind)}
          isOpen={kinds.length === 1 && (!canClick || moves.length <= MOST_UNSEARCHED)}
          {...actions}
        />
      ))}
    </div>
  );
}

function Kind({
  moves,
  isOpen,
  onTake,
  onPreview,
}: Pick<Props, "moves" | "onTake" | "onPreview"> & { isOpen: boolean }) {
  const [query, setQuery] = useState("");
  const isSearched = moves.length > MOST_UNSEARCHED;
  const words = isSearched ? query.toLowerCase().split(/\s+/) : [];
  const fitting = moves.filter((move) => words.every((word) => move.text.toLowerCase().includes(word)));
  const buttons = fitting.slice(0, MOST_SHOWN).map((move) => (
    <button
      type="button"
      class="move"
      key={`${move.player} ${move.call}`}
      data-call={move.call}
      title={move.sentence}
      onClick={() => onTake(move)}
      onPointerEnter={() => onPreview(move)}
      onPointerLeave={() => onPreview(null)}
      onFocus={() => onPreview(move)}
      onBlur={() => onPreview(null)}
    >
      {move.text}
    </button>
  ));
  if (moves.length <= MOST_UNFOLDED) return <>{buttons}</>;
  return (
    <details class="many" open={isOpen}>
      <summary>
        {spaced(moves[0]?.kind ?? "")} <span class="muted">{moves.length.toLocaleString("en")} ways</span>
      </summary>
      {isSearched && (
        <input
          type="search"
          aria-label="Search these moves"
          placeholder="Search"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      )}
      {buttons}
      {fitting.length > MOST_SHOWN && <p class="muted small">Search to see the others.</p>}
    </details>
  );
}

/** With `foldsLogic`, a reason that quotes the logic is folded away, wherever a sentence can stand for it. */
export function Refusals({ refusals, foldsLogic }: { refusals: readonly Refusal[]; foldsLogic?: boolean }) {
  return (
    <ul class="refusals">
      {refusals.map(({ move, reason, sentence, place }) => (
        <li key={move}>
          <strong>{move}</strong> is not allowed.
          {sentence && <q>{sentence}</q>}
          {foldsLogic && sentence && reason.includes("`") ? (
            <details>
              <summary>Show the logic</summary>
              <Reason reason={reason} place={place} />
            </details>
          ) : (
            <Reason reason={reason} place={place} />
          )}
        </li>
      ))}
    </ul>
  );
}

function Reason({ reason, place }: Pick<Refusal, "reason" | "place">) {
  return (
    <p class="muted">
      <Words text={reason} /> {place && <PlaceLink place={place} />}
    </p>
  );
}
