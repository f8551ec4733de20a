/** One finding: the rules that it involves, the play that leads there, and the ways to settle it. */

import { useState } from "preact/hooks";
import { openManual } from "../address";
import { call } from "../channel/channel";
import type { Finding } from "../channel/messages";
import { useGame } from "../files/game";
import { Replay } from "../table/replay";
import { SideBySide } from "../table/side-by-side";
import { Select } from "../ui/controls";
import { PlaceLink } from "../ui/states";
import { spaced, Words } from "../ui/words";
import { type Choice, Decision } from "./decision";
import { Refusals } from "./moves";

export function FindingView({ finding }: { finding: Finding }) {
  const game = useGame();
  const [showsOther, setShowsOther] = useState(false);
  const { kind, details, refusals, hint, size, quotes, setup, comparison, remedies, accept } = finding;
  const bare = quotes.filter(({ sentence }) => !sentence);
  const play = showsOther ? finding.other_play : finding.play;

  const choices: Choice[] = remedies.map(({ question, asks, reading, text, proposal }) => ({
    text: text || spaced(reading),
    group: asks,
    verb: "Make this the rule",
    decide: (because) =>
      game.rewrite(
        () =>
          proposal
            ? call("Propose", { game: game.root, proposal, reading, because })
            : call("Rule", { game: game.root, question, reading, because }),
        "Your ruling now stands in the rules. Save to keep it.",
      ),
  }));
  if (accept.length) {
    choices.push({
      text: "Leave it as it is. I accept this.",
      verb: "Accept it",
      needsReason: true,
      decide: (because) =>
        game.rewrite(
          () => call("Accept", { game: game.root, accept, because }),
          "The rules now accept this finding. Save to keep this.",
        ),
    });
  }
  return (
    <div class="body">
      {comparison && (
        <SideBySide
          comparison={comparison}
          titleOf={(name) => remedies.find((each) => each.reading === name)?.text || spaced(name)}
        />
      )}
      {finding.other_play && (
        <Select
          label="Two plays look alike. Show"
          value={`${showsOther}`}
          options={[
            ["false", "the one"],
            ["true", "the other"],
          ]}
          onChange={(value) => setShowsOther(value === "true")}
        />
      )}
      {play && !comparison && <Replay key={play.join()} setup={setup} play={play} loop={finding.loop} />}
      {size && <p class="muted small">{size}</p>}
      {quotes
        .filter(({ sentence }) => sentence)
        .map(({ place, sentence }) => (
          <blockquote key={`${place.path} ${place.line}`}>
            <q>{sentence}</q> <PlaceLink place={place} />
          </blockquote>
        ))}
      {(details.length > 0 || refusals.length > 0 || bare.length > 0) && (
        <details class="why" open={!remedies.length}>
          <summary>{refusals.length ? "Why is no move allowed?" : "The details"}</summary>
          {refusals.length > 0 && <Refusals refusals={refusals} foldsLogic />}
          {details.map((line) => (
            <p key={line}>
              <Words text={line} />
            </p>
          ))}
          {bare.map(({ place, code }) => (
            <blockquote key={`${place.path} ${place.line}`}>
              <code>{code}</code> <PlaceLink place={place} />
            </blockquote>
          ))}
        </details>
      )}
      <section class="settle">
        <h4>Settle it</h4>
        {!remedies.length && (
          <p>
            <Words text={hint} />
          </p>
        )}
        {choices.length > 0 && <Decision choices={choices} />}
        <p class="muted small">
          You can also mend the rules by hand.{" "}
          <button type="button" class="link" onClick={() => openManual(`explain-${kind.replaceAll(" ", "-")}`)}>
            More about this kind of finding
          </button>
        </p>
      </section>
    </div>
  );
}
