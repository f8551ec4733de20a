/** The game and the panel that are open. They stand in the address, so that a reload and the Back button keep them. */

import { signal } from "@preact/signals";

export const PANELS = ["findings", "play", "questions", "changes", "odds", "book", "manual"] as const;
export type Panel = (typeof PANELS)[number];

function read() {
  const fields = new URLSearchParams(location.hash.slice(1));
  return { game: fields.get("game"), panel: PANELS.find((each) => each === fields.get("panel")) };
}

export const address = signal(read());
addEventListener("hashchange", () => {
  address.value = read();
});

export function openGame(game: string | null): void {
  location.hash = game === null ? "" : `${new URLSearchParams({ game })}`;
}

export function openPanel(panel: Panel): void {
  const { game } = address.value;
  history.replaceState(null, "", `#${new URLSearchParams(game === null ? { panel } : { game, panel })}`);
  address.value = read();
}

/** The page of the manual that is open, with a heading after `#`. */
export const manualPage = signal("studio");

export function openManual(page: string): void {
  manualPage.value = page;
  openPanel("manual");
}
