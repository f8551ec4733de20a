/** The rulebook as it stands after each edit, and its downloads. */

import { Download, Info, TriangleAlert } from "lucide-preact";
import { useState } from "preact/hooks";
import { openPanel } from "../address";
import { call } from "../channel/channel";
import { useCall } from "../channel/use-call";
import { useGame } from "../files/game";
import { Button } from "../ui/controls";
import { download } from "../ui/download";
import { Paper } from "../ui/paper";
import { Notice, Obstacle, Spinner, Waiting } from "../ui/states";
import { announce, complain } from "../ui/toasts";
import { classes, counted, Words } from "../ui/words";

const MILLISECONDS_AFTER_AN_EDIT = 60;
const STYLE = "html { zoom: .92 }";

export function BookPanel({ active, faults }: { active: boolean; faults: number }) {
  const game = useGame();
  const [literal, setLiteral] = useState(false);
  const [printing, setPrinting] = useState<{ control: AbortController } | null>(null);
  const revision = game.revision.value;
  const { result, mistakes, busy, again } = useCall(
    "ShowBook",
    { game: game.root, literal },
    { revision, wanted: active, delay: MILLISECONDS_AFTER_AN_EDIT },
  );

  const print = async () => {
    const control = new AbortController();
    setPrinting({ control });
    try {
      await game.sent();
      const { name, base64, warnings } = await call("Print", { game: game.root }, { signal: control.signal });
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
  const cannotPrint = Boolean(printing || mistakes) || !result;
  return (
    <>
      <div class="toolbar">
        <label class="check">
          <input type="checkbox" checked={literal} onChange={() => setLiteral(!literal)} />
          Show what the logic says
        </label>
        {busy && result && <Spinner />}
        <span class="gap" />
        <Button icon={Download} look="primary" disabled={cannotPrint} onClick={print}>
          Download PDF
        </Button>
      </div>
      {printing && (
        <div class="toolbar muted" role="status">
          <Spinner />
          <span class="gap">Checking the rules and setting the pages…</span>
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
      {result?.warnings.map((warning) => (
        <Notice key={warning} tone="plain" icon={Info}>
          <Words text={warning} />
        </Notice>
      ))}
      {result ? (
        <div class={classes("fill sheet", mistakes && "stale")}>
          <Paper title="The rulebook" html={result.html} style={STYLE} />
        </div>
      ) : (
        !mistakes && <Waiting>Writing the book…</Waiting>
      )}
    </>
  );
}
