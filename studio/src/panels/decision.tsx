/** A choice among readings, with a reason that goes into the rules. */

import { Fragment } from "preact";
import { useId, useState } from "preact/hooks";
import { Spinner } from "../ui/states";

export interface Choice {
  text: string;
  /** The question that it answers. */
  group?: string;
  verb: string;
  needsReason?: boolean;
  isInForce?: boolean;
  decide(because: string): Promise<unknown>;
}

const bringIntoView = (row: HTMLElement | null) => row?.scrollIntoView({ block: "nearest" });

export function Decision({ choices }: { choices: readonly Choice[] }) {
  const name = useId();
  const [at, setAt] = useState(choices.findIndex((choice) => choice.isInForce));
  const [because, setBecause] = useState("");
  const [busy, setBusy] = useState(false);
  const chosen = choices[at];
  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    setBusy(true);
    await chosen?.decide(because);
    setBusy(false);
  };
  return (
    <form class="decision" onSubmit={submit}>
      {choices.map(({ text, group, isInForce }, number) => (
        <Fragment key={number}>
          {group && group !== choices[number - 1]?.group && <p class="asks">{group}</p>}
          <label class="choice">
            <input type="radio" name={name} checked={number === at} onChange={() => setAt(number)} />
            <span>{text}</span>
            {isInForce && <span class="chip good">the ruling</span>}
          </label>
        </Fragment>
      ))}
      {chosen && !chosen.isInForce && (
        <div class="because" ref={bringIntoView}>
          <input
            aria-label="Your reason"
            placeholder={chosen.needsReason ? "Why is it fine?" : "Why? (optional)"}
            required={chosen.needsReason}
            value={because}
            onInput={(event) => setBecause(event.currentTarget.value)}
          />
          <button type="submit" class="button primary" disabled={busy}>
            {busy && <Spinner />}
            {chosen.verb}
          </button>
        </div>
      )}
    </form>
  );
}
