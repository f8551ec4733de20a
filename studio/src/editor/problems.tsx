/** The list of errors under the editor. */

import { Check, CircleAlert, Info } from "lucide-preact";
import { openManual } from "../address";
import { connection } from "../channel/channel";
import { useGame } from "../files/game";
import { Button } from "../ui/controls";
import { PlaceLink, Spinner } from "../ui/states";
import { complain } from "../ui/toasts";
import { Words } from "../ui/words";
import { applyEverywhere } from "./actions";

const MOST_SHOWN = 30;

export function Problems() {
  const game = useGame();
  const problems = game.language.problems.value;
  if (!connection.value) return <p class="no-problems">Errors are not looked for while the studio is stopped.</p>;
  if (!problems.length) {
    const isSure = game.language.isReady.value && game.outline.value?.mistakes.length === 0;
    return (
      <p class="no-problems">
        {isSure ? <Check /> : <Spinner />}
        {isSure ? "No errors" : "Reading the rules…"}
      </p>
    );
  }
  return (
    <ul class="problems" aria-label="Errors" aria-live="polite">
      {problems.slice(0, MOST_SHOWN).map(({ path, range: { start }, message, code, isError, fix }) => (
        <li key={`${path} ${start.line} ${start.character} ${message}`} class={isError ? "bad" : ""}>
          {isError ? <CircleAlert /> : <Info />}
          <p>
            <Words text={message} /> <PlaceLink place={{ path, line: start.line + 1, column: start.character + 1 }} />{" "}
            {code && (
              <button type="button" class="link" onClick={() => openManual(`explain-${code}`)}>
                explain
              </button>
            )}
          </p>
          {fix && <Button onClick={() => applyEverywhere(game, fix.edit).catch(complain)}>{fix.title}</Button>}
        </li>
      ))}
      {problems.length > MOST_SHOWN && <li class="muted">and {problems.length - MOST_SHOWN} more</li>}
    </ul>
  );
}
