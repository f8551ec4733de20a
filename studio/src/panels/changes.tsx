/** Whether the edits since the last save or commit have changed the game, and a play that shows it. */

import { GitCompareArrows } from "lucide-preact";
import { useState } from "preact/hooks";
import type { CompareVersions, Line } from "../channel/messages";
import { useCall } from "../channel/use-call";
import { useGame } from "../files/game";
import { SideBySide } from "../table/side-by-side";
import { Select } from "../ui/controls";
import { Empty, Obstacle, PlaceLink, Waiting } from "../ui/states";
import { capital } from "../ui/words";

const MILLISECONDS_AFTER_AN_EDIT = 500;
const SIGNS = { same: " ", gone: "−", new: "+" };

export function ChangesPanel({ active }: { active: boolean }) {
  const game = useGame();
  const [since, setSince] = useState<CompareVersions["since"]>("saved");
  const revision = `${game.revision.value} ${game.diskRevision.value}`;
  const asked = useCall(
    "CompareVersions",
    { game: game.root, since },
    { revision, wanted: active, delay: MILLISECONDS_AFTER_AN_EDIT },
  );
  const { busy, result, mistakes, news: passages = [] } = asked;
  const then = since === "saved" ? "the last save" : "the last commit";
  return (
    <>
      <div class="toolbar">
        <Select
          label="What has changed since"
          value={since}
          options={[
            ["saved", "the last save"],
            ["commit", "the last commit"],
          ]}
          onChange={(value) => setSince(value === "saved" ? value : "commit")}
        />
      </div>
      <div class="scroll changes">
        {busy ? (
          <Waiting>Playing both versions side by side…</Waiting>
        ) : mistakes ? (
          <Obstacle mistakes={mistakes} />
        ) : result ? (
          <section>
            {result.verdict === "differ" && <h2>The game has changed</h2>}
            <SideBySide comparison={result} titleOf={(name) => capital(name === "now" ? name : `at ${name}`)} />
          </section>
        ) : (
          <Empty icon={GitCompareArrows} title={`Nothing was edited since ${then}`}>
            <p>
              After an edit you see here whether it is still the same game. If not, you get the shortest play that tells
              the two apart.
            </p>
          </Empty>
        )}
        {passages.length > 0 && <h3>The edits</h3>}
        {passages.map(({ place, lines }) => (
          <figure key={`${place.path} ${place.line}`} class="passage">
            <figcaption>
              <PlaceLink place={place} />
            </figcaption>
            <Lines lines={lines} />
          </figure>
        ))}
      </div>
    </>
  );
}

export function Lines({ lines }: { lines: readonly Line[] }) {
  return (
    <>
      {lines.map(({ kind, text }, at) => (
        <div key={at} class={kind}>
          {SIGNS[kind]} {text}
        </div>
      ))}
    </>
  );
}
