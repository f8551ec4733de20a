/** The three kinds of table that open as a grid: a file of text, a table in the rules, and a workbook. */

import { ArrowLeft, Info } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useCall } from "../channel/use-call";
import { delimited, inRules } from "../files/cells";
import type { Document } from "../files/document";
import { useGame } from "../files/game";
import { Button, Select } from "../ui/controls";
import { Notice, Obstacle, Waiting } from "../ui/states";
import { Grid } from "./grid";
import { rowsUnder } from "./grid-buttons";

export function TableFile({ about, showText }: { about: Document; showText(): void }) {
  const { separator } = about.file.value;
  const format = useMemo(() => delimited(separator), [separator]);
  const range = { from: 0, to: about.text.value.length };
  return (
    <Grid about={about} format={format} range={range}>
      <Button look="quiet" onClick={showText}>
        Show as text
      </Button>
    </Grid>
  );
}

export function TableInRules({ about, head }: { about: Document; head: number }) {
  const game = useGame();
  const text = about.text.value;
  const rows = head <= text.lines ? rowsUnder(text, head) : null;
  const indent = rows ? (/^\s*/.exec(text.line(rows.first).text)?.[0] ?? "") : "";
  const format = useMemo(() => inRules(indent), [indent]);
  useEffect(() => {
    if (!rows) game.gridAt.value = null;
  });
  if (!rows) return null;
  return (
    <Grid about={about} format={format} range={{ from: text.line(rows.first).from, to: text.line(rows.last).to }}>
      <Button icon={ArrowLeft} look="quiet" onClick={() => game.reveal({ path: about.path, line: head, column: 1 })}>
        Back to the text
      </Button>
    </Grid>
  );
}

const MOST_ROWS = 1000;

export function Workbook({ path }: { path: string }) {
  const { result, mistakes } = useCall("ReadWorkbook", { path }, { revision: useGame().diskRevision.value });
  const [name, setName] = useState("");
  if (mistakes) return <Obstacle mistakes={mistakes} />;
  if (!result) return <Waiting>Reading the workbook…</Waiting>;
  const sheet = result.find((each) => each.name === name) ?? result[0];
  const rows = sheet?.rows ?? [];
  return (
    <>
      <Notice tone="plain" icon={Info}>
        Edit this file in your spreadsheet program. The studio follows each time that you save it there.
        {rows.length > MOST_ROWS && " Only its first 1,000 rows are shown."}
      </Notice>
      {result.length > 1 && (
        <div class="toolbar">
          <Select
            label="Sheet"
            value={sheet?.name ?? ""}
            options={result.map((each) => [each.name, each.name])}
            onChange={setName}
          />
        </div>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <section class="grid" tabIndex={0} aria-label="The sheet">
        <table>
          <tbody>
            {rows.slice(0, MOST_ROWS).map((row, at) => (
              <tr key={at} class={at ? "" : "heading"}>
                {row.map((cell, column) => (
                  <td key={column} class="fixed">
                    {cell}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    </>
  );
}
