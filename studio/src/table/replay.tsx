/** A play to step through, with the table at each step. */

import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight, Play, Repeat } from "lucide-preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Setup } from "../channel/messages";
import { useCall } from "../channel/use-call";
import { Button, IconButton, moveFocus } from "../ui/controls";
import { Waiting } from "../ui/states";
import { classes, sentence } from "../ui/words";
import { SceneView } from "./scene";
import { SeatDisc, SeenBy, UMPIRE } from "./seats";
import { PlayOn } from "./sitting";

const STEPS_AROUND = 150;

interface Props {
  setup: Setup;
  play: readonly string[];
  /** Steps after the play that can be repeated for ever. */
  loop?: readonly string[];
  /** Leaves the list of steps out, and names only the one that is shown. */
  brief?: boolean;
  /** Moves to point out at its end. */
  moves?: readonly string[];
}

export function Replay({ setup, play, loop = [], brief, moves = [] }: Props) {
  const sitting = useContext(PlayOn);
  const list = useRef<HTMLOListElement>(null);
  const [wanted, setWanted] = useState<number | null>(null);
  const [viewer, setViewer] = useState(UMPIRE);
  const { result, mistakes } = useCall("Replay", { setup, play, loop, at: wanted, viewer, moves });
  const shownAt = result?.at;
  useLayoutEffect(() => {
    const step = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    if (shownAt !== undefined && step) list.current?.scrollTo({ top: step.offsetTop - list.current.clientHeight / 2 });
  }, [shownAt]);

  if (!result)
    return mistakes ? (
      <p class="muted">{sentence(mistakes[0]?.message ?? "")}</p>
    ) : (
      <Waiting>Setting up the table…</Waiting>
    );
  const { steps, scene, ways, bookmark, players } = result;
  const [at, last] = [Math.min(wanted ?? result.at, steps.length - 1), steps.length - 1];
  const from = Math.max(at - STEPS_AROUND, 0);
  return (
    <div class={classes("replay", brief && "brief")}>
      <div class="felt">
        <SceneView scene={scene} clicks={{ allowed: new Set(result.marked), picked: [], previewed: new Set() }} />
      </div>
      {brief ? (
        <p class="step-told">{steps[at]?.text}</p>
      ) : (
        <ol
          class="steps"
          ref={list}
          aria-label="The steps of the play"
          onKeyDown={(event) => moveFocus(event, "button", "ArrowUp", "ArrowDown")?.click()}
        >
          {steps.slice(from, at + STEPS_AROUND).map(({ text, player }, offset) => (
            <li key={from + offset} class={from + offset >= (result.loop_from ?? Infinity) ? "in-loop" : undefined}>
              {from + offset === result.loop_from && (
                <strong>
                  <Repeat /> Again and again:
                </strong>
              )}
              <button
                type="button"
                aria-current={from + offset === at}
                tabIndex={from + offset === at ? 0 : -1}
                onClick={() => setWanted(from + offset)}
              >
                <SeatDisc seat={player} />
                {text}
              </button>
            </li>
          ))}
        </ol>
      )}
      <div class="stepper">
        {!brief && <IconButton icon={ChevronFirst} label="To the start" disabled={!at} onClick={() => setWanted(0)} />}
        <IconButton icon={ChevronLeft} label="One step back" disabled={!at} onClick={() => setWanted(at - 1)} />
        <span class="count" aria-live="polite">
          {at ? `Step ${at} of ${last}` : "The start"}
        </span>
        <IconButton icon={ChevronRight} label="One step on" disabled={at === last} onClick={() => setWanted(at + 1)} />
        {!brief && (
          <IconButton icon={ChevronLast} label="To the end" disabled={at === last} onClick={() => setWanted(null)} />
        )}
        <span class="gap" />
        {result.has_secrets && !brief && <SeenBy players={players} viewer={viewer} onChange={setViewer} />}
        {setup.version === "now" && (
          <Button icon={Play} look="quiet" onClick={() => sitting?.playOn(setup, bookmark, viewer)}>
            Play on from here
          </Button>
        )}
      </div>
      {ways.length > 0 && !brief && (
        <div class="ways">
          {ways.map((way, number) => (
            <figure key={number}>
              <figcaption>
                <strong>{number ? "Or" : "Either"}:</strong> {way.text}
              </figcaption>
              <div class="felt">
                <SceneView scene={way.scene} />
              </div>
            </figure>
          ))}
        </div>
      )}
    </div>
  );
}
