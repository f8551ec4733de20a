/** The sentences that may no longer say what their logic does, and confirming them. */

import { Info, TriangleAlert } from "lucide-preact";
import { call } from "../channel/channel";
import type { Place, Sentences } from "../channel/messages";
import { useGame } from "../files/game";
import { Button } from "../ui/controls";
import { Notice, PlaceLink } from "../ui/states";
import { counted, Words } from "../ui/words";
import { Lines } from "./changes";

/** While it `isOld`, the logic has been edited again, and nobody can confirm what they have not seen. */
export function SentenceReview({ review, isOld }: { review: Sentences; isOld: boolean }) {
  const game = useGame();
  const { is_tracked: isTracked, drifts, doubts } = review;
  const stale = drifts.flatMap(({ sentences }) => sentences);
  const confirm = (places: Place[] | null) =>
    game.rewrite(() => call("ConfirmSentences", { game: game.root, places }), "Confirmed. Save to keep this.", false);
  const confirmAll = (
    <Button disabled={isOld} onClick={() => confirm(null)}>
      Confirm all
    </Button>
  );
  return (
    <>
      {!isTracked && (
        <Notice tone="plain" icon={Info} action={confirmAll}>
          Optional: confirm that the sentences below are right. You will then be warned if you change a rule and forget
          its sentence.
        </Notice>
      )}
      {stale.length + doubts.length > 0 && (
        <section class="stale-sentences" aria-label="Sentences to look at">
          <header>
            <h3>
              <TriangleAlert /> {counted(stale.length || doubts.length, "sentence")} to read again
            </h3>
            {stale.length > 1 && confirmAll}
          </header>
          {doubts.map(({ text, place }) => (
            <p key={`${place?.line} ${text}`}>
              <Words text={text} /> {place && <PlaceLink place={place} />}
            </p>
          ))}
          {drifts.map(({ change, lines, sentences }, at) => (
            <div key={at}>
              <p class="muted small">
                <Words text={change} />
              </p>
              {lines.length > 0 && (
                <div class="passage">
                  <Lines lines={lines} />
                </div>
              )}
              <ul>
                {sentences.map(({ text, place }) => (
                  <li key={`${place?.path} ${place?.line} ${text}`}>
                    <div>
                      <q>{text}</q> {place && <PlaceLink place={place} />}
                    </div>
                    <Button disabled={isOld || !place} onClick={() => place && confirm([place])}>
                      Still right
                    </Button>
                  </li>
                ))}
              </ul>
            </div>
          ))}
        </section>
      )}
    </>
  );
}
