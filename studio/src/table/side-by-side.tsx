/** Two readings or versions at the position where they part, or the word that none was found. */

import { CircleCheck, CircleDashed } from "lucide-preact";
import type { Comparison } from "../channel/messages";
import { Notice } from "../ui/states";
import { capital, Words } from "../ui/words";
import { Replay } from "./replay";

export function SideBySide({ comparison, titleOf }: { comparison: Comparison; titleOf(name: string): string }) {
  const { verdict, message, details, sides } = comparison;
  if (verdict !== "differ") {
    const isProved = verdict === "same";
    return (
      <Notice tone={isProved ? "good" : "warn"} icon={isProved ? CircleCheck : CircleDashed}>
        <strong>
          {isProved ? "They are the same game." : "No difference was found, but it is not proved at every size."}
        </strong>
        {(details.length ? details : [message]).map((line) => (
          <p key={line}>
            <Words text={line} />
          </p>
        ))}
      </Notice>
    );
  }
  return (
    <>
      <p class="muted">
        <Words text={`${message} ${details.join(" ")}`} />
      </p>
      <div class="sides">
        {sides.map(({ name, setup, play, facts, moves }) => (
          <section key={name} aria-label={titleOf(name)}>
            <h4>{titleOf(name)}</h4>
            <ul class="facts">
              {facts.map((fact) => (
                <li key={fact}>
                  <Words text={capital(fact)} />
                </li>
              ))}
            </ul>
            {play && <Replay key={JSON.stringify([setup, play])} brief setup={setup} play={play} moves={moves} />}
          </section>
        ))}
      </div>
    </>
  );
}
