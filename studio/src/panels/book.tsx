/** The rulebook as it stands after each edit, and its downloads. */

import { Download, Scissors, TriangleAlert } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { openPanel } from "../address";
import { call } from "../channel/channel";
import type { Print } from "../channel/messages";
import { useCall } from "../channel/use-call";
import { useGame } from "../files/game";
import { Button, Select } from "../ui/controls";
import { download } from "../ui/download";
import { Paper } from "../ui/paper";
import { Notice, Obstacle, Spinner, Waiting } from "../ui/states";
import { stored } from "../ui/stored";
import { announce, complain } from "../ui/toasts";
import { classes, counted } from "../ui/words";
import { SentenceReview } from "./sentences";

const MILLISECONDS_BEFORE_REVIEW = 900;
const PAPERS = [
  ["", "the game's own"],
  ["a4", "A4"],
  ["letter", "Letter"],
  ["booklet", "booklet"],
] as const;
const paper = stored(localStorage, "paper", "");
const STYLE = "html { zoom: .92; scroll-padding: 20vh 0 }";
/** After an edit, the first of these that is new comes into view. */
const BLOCKS = "main :is(h2, h3, p, li, td)";

export function BookPanel({ active, faults }: { active: boolean; faults: number }) {
  const game = useGame();
  const [literal, setLiteral] = useState(false);
  const [printing, setPrinting] = useState<{ what: string; control: AbortController } | null>(null);
  const lastShown = useRef<ReadonlySet<string> | null>(null);
  const revision = game.revision.value;
  const review = useCall(
    "ReviewSentences",
    { game: game.root },
    { revision, wanted: active, delay: MILLISECONDS_BEFORE_REVIEW },
  );
  const stale = review.result?.drifts.flatMap(({ sentences }) => sentences.map(({ written }) => written)) ?? [];
  const { result, mistakes, busy, again } = useCall(
    "ShowBook",
    { game: game.root, literal, stale },
    { revision, wanted: active },
  );

  const print = async (what: Print["what"]) => {
    const control = new AbortController();
    setPrinting({ what, control });
    try {
      await game.sent();
      const { name, base64, warnings } = await call(
        "Print",
        { game: game.root, what, paper: paper.value },
        { signal: control.signal },
      );
      download(
        name,
        Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)),
      );
      announce([`${name} is in your downloads.`, ...warnings].join(" "));
    } catch (error) {
      if (!control.signal.aborted) complain(error);
    }
    setPrinting(null);
  };
  const followChange = (page: Document) => {
    const blocks = [...page.querySelectorAll(BLOCKS)];
    const known = lastShown.current;
    const changed = blocks.find(({ textContent }) => !known?.has(textContent));
    if (known) changed?.scrollIntoView({ block: "nearest" });
    lastShown.current = new Set(blocks.map(({ textContent }) => textContent));
  };
  const cannotPrint = Boolean(printing || mistakes) || !result;
  return (
    <>
      <div class="toolbar">
        <label class="check">
          <input type="checkbox" checked={literal} onChange={() => setLiteral(!literal)} />
          Show the logic
        </label>
        {busy && result && <Spinner />}
        <span class="gap" />
        <Select
          label="Paper"
          value={paper.value}
          options={PAPERS}
          onChange={(value) => {
            paper.value = value;
          }}
        />
        <Button
          icon={Scissors}
          disabled={cannotPrint}
          title="Cards, board and tokens to print and cut out"
          onClick={() => print("kit")}
        >
          Cut-out kit
        </Button>
        <Button icon={Download} look="primary" disabled={cannotPrint} onClick={() => print("book")}>
          Download PDF
        </Button>
      </div>
      {printing && (
        <div class="toolbar muted" role="status">
          <Spinner />
          <span class="gap">
            {printing.what === "book" ? "Checking the rules and setting the pages…" : "Laying out the kit…"}
          </span>
          <Button look="quiet" onClick={() => printing.control.abort()}>
            Stop
          </Button>
        </div>
      )}
      {mistakes && !busy && <Obstacle mistakes={mistakes} again={again} />}
      {faults > 0 && (
        <Notice tone="warn" icon={TriangleAlert} action={<Button onClick={() => openPanel("findings")}>Show</Button>}>
          The rules still have {counted(faults, "finding")}. Until that is settled, the PDF is marked as a draft.
        </Notice>
      )}
      {review.mistakes && !review.busy && !mistakes && <Obstacle mistakes={review.mistakes} again={review.again} />}
      {review.result && !review.mistakes && <SentenceReview review={review.result} isOld={review.busy} />}
      {result ? (
        <div class={classes("fill sheet", mistakes && "stale")}>
          <Paper title="The rulebook" html={result} style={STYLE} onShown={followChange} />
        </div>
      ) : (
        !mistakes && <Waiting>Writing the book…</Waiting>
      )}
    </>
  );
}
