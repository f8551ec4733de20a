/** The line between the editor and the panels. It can be dragged, or moved with the arrow keys. */

import type { Signal } from "@preact/signals";

const [LEAST, MOST, STRIDE] = [22, 70, 3];

export function Splitter({ share }: { share: Signal<number> }) {
  const moveTo = (percent: number) => {
    share.value = Math.round(Math.min(MOST, Math.max(LEAST, percent)));
  };
  return (
    // biome-ignore lint/a11y/useSemanticElements: a separator that can be moved has no element of its own.
    <div
      class="splitter"
      role="separator"
      tabIndex={0}
      aria-label="Width of the rules"
      aria-orientation="vertical"
      aria-valuemin={LEAST}
      aria-valuemax={MOST}
      aria-valuenow={share.value}
      onKeyDown={({ key }) => moveTo(share.value + ({ ArrowLeft: -STRIDE, ArrowRight: STRIDE }[key] ?? 0))}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId)) moveTo((100 * event.clientX) / innerWidth);
      }}
    />
  );
}
