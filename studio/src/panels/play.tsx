/** Playing the game on its picture. */

import { BookmarkPlus, Dices, EyeOff, Info, RotateCcw, TriangleAlert, Undo2, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { openPanel } from "../address";
import { call, connection } from "../channel/channel";
import type { Move, Refusal, Turn } from "../channel/messages";
import { useGame } from "../files/game";
import { afterClick, candidatesOf, clickable, settled } from "../table/picking";
import { SceneView } from "../table/scene";
import { ONLOOKER, SeatDisc, SeenBy, UMPIRE } from "../table/seats";
import type { Sitting } from "../table/sitting";
import { Button, IconButton } from "../ui/controls";
import { askFor } from "../ui/dialog";
import { Notice, Obstacle, Spinner, Waiting } from "../ui/states";
import { classes } from "../ui/words";
import { Moves, Refusals } from "./moves";
import { NewGame } from "./new-game";

const MILLISECONDS_BETWEEN_COMPUTER_MOVES = 450;
const MILLISECONDS_AFTER_AN_EDIT = 250;

export function PlayPanel({ sitting, active }: { sitting: Sitting; active: boolean }) {
  const game = useGame();
  const [isSettingUp, setSettingUp] = useState(false);
  const [coverFor, setCoverFor] = useState<number | null>(null);
  const [turn, mistakes] = [sitting.turn.value, sitting.mistakes.value];

  const revision = `${game.revision.value} ${connection.value}`;
  useEffect(() => {
    if (!active || !connection.value) return;
    const timer = setTimeout(() => sitting.act("look"), sitting.turn.value ? MILLISECONDS_AFTER_AN_EDIT : 0);
    return () => clearTimeout(timer);
  }, [active, revision, sitting]);
  useEffect(() => {
    if (!active || mistakes || turn?.is_cut_short || (turn?.waits_for !== "computer" && turn?.waits_for !== "chance"))
      return;
    const timer = setTimeout(() => sitting.act("go on"), MILLISECONDS_BETWEEN_COMPUTER_MOVES);
    return () => clearTimeout(timer);
  }, [active, turn, mistakes, sitting]);

  const keep = async () => {
    const about = "An example spells out the whole play so far, with every hidden card and choice.";
    const givesAway = turn?.has_secrets && turn.waits_for !== "nothing" && sitting.viewer !== UMPIRE;
    if (givesAway && (await askFor({ title: "This will show every secret", about, verb: "Keep it" })) === null) return;
    const { seating, bookmark } = sitting.kept.value;
    await game.rewrite(
      () => call("KeepExample", { setup: seating.setup, bookmark }),
      "This moment is now an example in the rules.",
    );
  };
  const lift = async (seat: number) => {
    await sitting.seeAs(seat);
    setCoverFor(null);
  };

  if (coverFor !== null) return <Cover seat={coverFor} onLift={lift} />;
  const { settings, size, readings } = sitting.kept.value.seating.setup;
  const departures = [
    ...(size && size !== "default" ? [`size ${size}`] : []),
    ...Object.entries({ ...settings, ...readings }).map((pair) => pair.join(" ").replaceAll("_", " ")),
  ];
  return (
    <div class="play">
      <div class="toolbar">
        <Button icon={RotateCcw} look="quiet" onClick={() => setSettingUp(true)}>
          New game
        </Button>
        <Button icon={Undo2} look="quiet" disabled={!turn?.can_undo} onClick={() => sitting.act("undo")}>
          Take back
        </Button>
        <Button icon={BookmarkPlus} look="quiet" disabled={!turn || Boolean(mistakes)} onClick={keep}>
          Keep as example
        </Button>
        <span class="gap" />
        {departures.length > 0 && <span class="chip">{departures.join(", ")}</span>}
        {turn?.has_secrets && (
          <SeenBy players={turn.players} viewer={turn.scene.viewer} onChange={(viewer) => sitting.seeAs(viewer)} />
        )}
      </div>
      {mistakes && <Obstacle mistakes={mistakes} again={() => sitting.act("look")} />}
      {turn?.note && (
        <Notice
          tone="warn"
          icon={Info}
          action={turn.is_cut_short && <Button onClick={() => sitting.act("go on")}>Go on</Button>}
        >
          {turn.note}
        </Notice>
      )}
      {turn ? (
        <Table sitting={sitting} turn={turn} isStale={Boolean(mistakes)} handOver={setCoverFor} />
      ) : (
        !mistakes && <Waiting>Setting up the table…</Waiting>
      )}
      {isSettingUp && <NewGame sitting={sitting} onClose={() => setSettingUp(false)} />}
    </div>
  );
}

/** Nothing of the table is on the page while the screen changes hands. */
function Cover({ seat, onLift }: { seat: number; onLift(seat: number): void }) {
  const cover = useRef<HTMLDivElement>(null);
  useEffect(() => cover.current?.querySelector("button")?.focus(), []);
  return (
    <div class="cover-screen" ref={cover}>
      <SeatDisc seat={seat} />
      <h2>Pass the screen to Player {seat}</h2>
      <p>Everyone else, look away now.</p>
      <Button look="primary" onClick={() => onLift(seat)}>
        I am Player {seat}
      </Button>
      <Button look="quiet" onClick={() => onLift(UMPIRE)}>
        I am testing alone: show every secret
      </Button>
    </div>
  );
}

interface TableProps {
  sitting: Sitting;
  turn: Turn;
  isStale: boolean;
  handOver(seat: number): void;
}

const NOTHING_CLICKED = {
  turn: null as Turn | null,
  pieces: [] as readonly number[],
  refusals: null as readonly Refusal[] | null,
};

function Table({ sitting, turn, isStale, handOver }: TableProps) {
  const whole = useRef<HTMLDivElement>(null);
  const hadFocus = useRef(false);
  const [lastClicks, setClicks] = useState(NOTHING_CLICKED);
  const [previewed, setPreviewed] = useState<Move | null>(null);
  const { pieces, refusals } = lastClicks.turn === turn ? lastClicks : NOTHING_CLICKED;
  const every = useMemo(() => candidatesOf(turn.moves), [turn]);
  const candidates = useMemo(() => pieces.reduce(afterClick, every), [pieces, every]);
  const allowed = useMemo(() => clickable(candidates), [candidates]);

  // The button that made the last move is gone, and the keyboard would have to start from the top of the page.
  useLayoutEffect(() => {
    const isLost =
      !whole.current?.contains(document.activeElement) || document.activeElement?.matches("[tabindex='-1']");
    if (hadFocus.current && isLost)
      whole.current?.querySelector<HTMLElement>(".status")?.focus({ preventScroll: true });
    hadFocus.current = false;
  });

  const take = (move: Move) => {
    if (sitting.busy.value) return;
    setPreviewed(null);
    sitting.act("take", move.call);
  };
  const onClick = async (piece: number) => {
    if (sitting.busy.value || !turn.moves.length) return;
    if (pieces.includes(piece) && !allowed.has(piece))
      return setClicks({ turn, pieces: pieces.slice(0, pieces.indexOf(piece)), refusals: null });
    const next = allowed.has(piece) ? [...pieces, piece] : clickable(every).has(piece) ? [piece] : null;
    if (!next) {
      const asked = { ...sitting.kept.value, viewer: sitting.viewer, pieces: [...pieces, piece] };
      return setClicks({ turn, pieces, refusals: await call("AskWhyNot", asked).catch(() => null) });
    }
    const move = settled(next.reduce(afterClick, every));
    if (move) take(move);
    else setClicks({ turn, pieces: next, refusals: null });
  };
  const clear = () => setClicks(NOTHING_CLICKED);
  const clicks = {
    allowed,
    picked: pieces,
    previewed: new Set(
      previewed && turn.moves.includes(previewed) ? previewed.parts.flatMap((part) => part.pieces) : [],
    ),
    onClick,
  };
  const { waits_for: waitsFor, due, hole } = turn;
  hadFocus.current ||= Boolean(whole.current?.contains(document.activeElement));

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Escape works wherever in the table the focus is.
    <div
      class={classes("table", isStale && "stale")}
      ref={whole}
      inert={isStale}
      aria-busy={sitting.busy.value}
      onKeyDown={({ key }) => key === "Escape" && clear()}
    >
      <div class="main">
        <div class={classes("status", hole && "bad")} tabIndex={-1} aria-live="polite">
          {hole ? (
            <TriangleAlert />
          ) : (
            (waitsFor === "nothing" ? turn.winners : [due]).map((seat) => <SeatDisc key={seat} seat={seat} />)
          )}
          <div>
            <h2>{turn.headline}</h2>
            {turn.sentence && <p title={turn.sentence}>{turn.sentence}</p>}
          </div>
        </div>
        <div class="felt">
          <SceneView scene={turn.scene} clicks={clicks} />
        </div>
      </div>
      <div class="side">
        <div class="next">
          {refusals && (
            <div class="why-not" role="status">
              <IconButton icon={X} label="Dismiss" onClick={() => setClicks({ turn, pieces, refusals: null })} />
              {refusals.length ? <Refusals refusals={refusals} /> : <p>No move goes with that just now.</p>}
            </div>
          )}
          {waitsFor === "move" && (
            <Moves
              moves={candidates.map((each) => each.move)}
              canClick={allowed.size > 0}
              onClear={pieces.length ? clear : undefined}
              onTake={take}
              onPreview={setPreviewed}
            />
          )}
          {waitsFor === "throw" && (
            <Button icon={Dices} look="primary" onClick={() => sitting.busy.value || sitting.act("go on")}>
              Let chance decide
            </Button>
          )}
          {(waitsFor === "computer" || waitsFor === "chance") && (
            <p class="muted thinking">
              <Spinner /> {waitsFor === "chance" ? "Chance is at work…" : "The computer is thinking…"}
            </p>
          )}
          {waitsFor === "handover" && (
            <>
              <p class="muted">
                {turn.scene.viewer === ONLOOKER
                  ? "This game has secrets, so each player gets the screen in turn."
                  : "Look as long as you like. Then cover the screen."}
              </p>
              <Button icon={EyeOff} look="primary" onClick={() => handOver(due)}>
                Pass to Player {due}
              </Button>
            </>
          )}
          {waitsFor === "nothing" && !hole && (
            <Button
              icon={RotateCcw}
              look="primary"
              onClick={() =>
                sitting.begin(sitting.kept.value.seating, "", sitting.viewer === UMPIRE ? UMPIRE : ONLOOKER)
              }
            >
              Play again
            </Button>
          )}
          {hole && hole !== "beyond" && (
            <p class="muted">
              This is a hole in the rules.{" "}
              <button type="button" class="link" onClick={() => openPanel("findings")}>
                See the findings
              </button>
            </p>
          )}
          {turn.refusals.length > 0 && (
            <details open={hole === "gap"}>
              <summary>Not allowed now ({turn.refusals.length})</summary>
              <Refusals refusals={turn.refusals} />
            </details>
          )}
        </div>
        {turn.log.length > 0 && (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
          <ol class="log" reversed tabIndex={0} aria-label="What has happened, the latest first">
            {turn.log.toReversed().map(({ text, player }, at) => (
              <li key={at}>
                <SeatDisc seat={player} />
                {text}
              </li>
            ))}
          </ol>
        )}
      </div>
    </div>
  );
}
