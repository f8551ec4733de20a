/** A picture of the table, with a button over each piece that can be clicked. */

import { useMemo } from "preact/hooks";
import type { Box, Picture } from "../channel/messages";
import { classes } from "../ui/words";

const MOST_PIXELS_TO_A_UNIT = 7;

/** What a click does, for the pieces of one scene. */
export interface Clicks {
  readonly allowed: ReadonlySet<number>;
  readonly picked: readonly number[];
  /** Those of the move at which the pointer rests. */
  readonly previewed: ReadonlySet<number>;
  /** Without it, the pieces are only pointed out. */
  onClick?(piece: number): void;
}

/** Shown as an image, an SVG runs no script and loads nothing. */
export function imageOf(svg: string): string {
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

export function stateOf(piece: number, clicks: Clicks | undefined): string {
  return classes(
    clicks?.allowed.has(piece) && "allowed",
    clicks?.picked.includes(piece) && "picked",
    clicks?.previewed.has(piece) && "previewed",
  );
}

export function PictureView({ picture, clicks }: { picture: Picture; clicks?: Clicks }) {
  const { board, svg, width, height, boxes } = picture;
  const style = { "--ratio": width / height, "--widest": `${width * MOST_PIXELS_TO_A_UNIT}px` };
  return (
    <div class="stage">
      <div class="picture" style={style}>
        <Layer svg={board} look="board" label="" />
        <Layer svg={svg} look="pieces" label="The table" />
        {clicks && boxes.map((box) => <PieceButton key={box.piece} box={box} clicks={clicks} />)}
      </div>
    </div>
  );
}

function Layer({ svg, look, label }: { svg: string; look: string; label: string }) {
  return useMemo(
    () => <img class={look} src={imageOf(svg)} alt={label} decoding="sync" draggable={false} />,
    [svg, look, label],
  );
}

function PieceButton({ box, clicks }: { box: Box; clicks: Clicks }) {
  const percent = (share: number) => `${share * 100}%`;
  const look = classes("piece", box.round && "round", stateOf(box.piece, clicks));
  const place = {
    left: percent(box.left),
    top: percent(box.top),
    width: percent(box.width),
    height: percent(box.height),
  };
  if (!clicks.onClick) return clicks.allowed.has(box.piece) ? <span class={look} style={place} /> : null;
  const isOffered = clicks.allowed.has(box.piece) || clicks.picked.includes(box.piece);
  return (
    <button
      type="button"
      class={look}
      // Of two that overlap, the smaller lies on top, or it might not be reachable.
      style={{ ...place, zIndex: isOffered ? Math.round(1 / Math.max(box.width * box.height, 1e-6)) + 1 : undefined }}
      data-piece={box.piece}
      aria-label={box.label}
      aria-hidden={!isOffered}
      aria-pressed={clicks.picked.includes(box.piece) || undefined}
      tabIndex={isOffered ? 0 : -1}
      onClick={() => clicks.onClick?.(box.piece)}
    />
  );
}
