/** The table as one viewer sees it: the picture, and beneath it whatever the picture does not show. */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Area, Cell, Scene } from "../channel/messages";
import { classes, counted, Words } from "../ui/words";
import { type Clicks, PictureView, stateOf } from "./picture";
import { SeatDisc } from "./seats";

const MOST_BACKS = 5;
const MOST_EMPTY_LINES = 3;

export function SceneView({ scene, clicks }: { scene: Scene; clicks?: Clicks }) {
  const { picture, areas, remark } = scene;
  const [isUnfolded, setUnfolded] = useState(false);
  const isBlank = (area: Area) => area.rows.every((row) => row.cells.every(isEmpty));
  const isNeeded = (area: Area) =>
    piecesOf(area).some((piece) => clicks?.allowed.has(piece) || clicks?.picked.includes(piece));
  const open = areas.filter((area) => !picture || isNeeded(area) || !(area.drawn || isBlank(area)));
  const folded = areas.filter((area) => !open.includes(area));
  return (
    <div class={classes("scene", !picture && "bare")}>
      {picture && <PictureView picture={picture} clicks={clicks} />}
      {remark && (
        <p class="muted small">
          <Words text={remark} />
        </p>
      )}
      {open.length > 0 && <Areas areas={open} clicks={clicks} />}
      {folded.length > 0 && (
        <details open={isUnfolded} onToggle={(event) => setUnfolded(event.currentTarget.open)}>
          <summary>The rest of the table, in words</summary>
          {isUnfolded && <Areas areas={folded} clicks={clicks} />}
        </details>
      )}
    </div>
  );
}

function isEmpty(cell: Cell): boolean {
  return !(cell.text || cell.items.length || cell.face_down);
}

function piecesOf(area: Area): number[] {
  return area.rows.flatMap((row) => row.cells.flatMap((cell) => [cell.piece, ...cell.items.map((item) => item.piece)]));
}

function Areas({ areas, clicks }: { areas: readonly Area[]; clicks?: Clicks }) {
  return (
    <div class="areas">
      {areas.map((area, at) => (
        <div key={at} class={classes("area", `in-${area.shape}`)}>
          {area.title && <span class="title">{area.title}</span>}
          <AreaBody area={area} clicks={clicks} />
          {area.left_out > 0 && <span class="muted small">and {counted(area.left_out, "more place")}</span>}
        </div>
      ))}
    </div>
  );
}

function AreaBody({ area: { shape, rows }, clicks }: { area: Area; clicks?: Clicks }) {
  if (shape !== "grid" && shape !== "players") {
    const cells = rows[0]?.cells ?? [];
    const idle = cells.filter(
      (cell) => isEmpty(cell) && !clicks?.allowed.has(cell.piece) && !clicks?.picked.includes(cell.piece),
    );
    const leftOut = shape === "lines" && idle.length > MOST_EMPTY_LINES ? idle : [];
    return (
      <div class="cells">
        {cells
          .filter((cell) => !leftOut.includes(cell))
          .map((cell) => (
            <div key={cell.piece} class="place">
              {cell.heading && <span class="heading">{cell.heading}</span>}
              <CellView cell={cell} clicks={clicks} />
            </div>
          ))}
        {leftOut.length > 0 && <span class="heading rest">{leftOut.length} places are empty.</span>}
      </div>
    );
  }
  return (
    <table>
      <tbody>
        <tr>
          <td />
          {rows[0]?.cells.map((cell) => (
            <th key={cell.piece} scope="col">
              {cell.heading}
            </th>
          ))}
        </tr>
        {rows.map((row) => (
          <tr key={row.heading}>
            <th scope="row">
              {row.seat > 0 && <SeatDisc seat={row.seat} />} {row.heading}
            </th>
            {row.cells.map((cell) => (
              <td key={cell.piece}>
                <CellView cell={cell} clicks={clicks} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function CellView({ cell, clicks }: { cell: Cell; clicks?: Clicks }) {
  const { piece, label, text, colour, items, face_down: faceDown, changed } = cell;
  if (items.length) {
    return (
      <span class={classes("items", changed && "changed")}>
        {items.map((item) => (
          <Thing
            key={item.piece}
            piece={item.piece}
            look={["item", item.colour]}
            label={`${label}: ${item.text}${item.copies > 1 ? `, ${item.copies} of them` : ""}`}
            clicks={clicks}
          >
            {item.text}
            {item.copies > 1 && <small>×{item.copies}</small>}
          </Thing>
        ))}
        {text}
      </span>
    );
  }
  if (faceDown) {
    return (
      <Thing piece={piece} look={["backs"]} label={`${label}: ${faceDown} face down`} clicks={clicks}>
        {Array.from({ length: Math.min(faceDown, MOST_BACKS) }, (_, at) => (
          <i key={at} />
        ))}
        {faceDown}
      </Thing>
    );
  }
  const look = ["value", colour, !text && "vacant", changed && "changed"];
  return (
    <Thing piece={piece} look={look} label={`${label}: ${text || "empty"}`} clicks={clicks}>
      {text}
    </Thing>
  );
}

interface ThingProps {
  piece: number;
  look: (string | false | null)[];
  label: string;
  clicks?: Clicks;
  children: ComponentChildren;
}

/** Only what is on offer takes the keyboard's focus. A click on anything else asks why it is not. */
function Thing({ piece, look, label, clicks, children }: ThingProps) {
  const names = classes("thing", ...look, stateOf(piece, clicks));
  if (!clicks?.onClick) {
    return (
      <span class={names} role="img" aria-label={label} title={label}>
        {children}
      </span>
    );
  }
  const isOffered = clicks.allowed.has(piece) || clicks.picked.includes(piece);
  return (
    <button
      type="button"
      data-piece={piece}
      class={names}
      aria-label={label}
      title={label}
      tabIndex={isOffered ? 0 : -1}
      onClick={() => clicks.onClick?.(piece)}
    >
      {children}
    </button>
  );
}
