/** Seats, and whose eyes the table is seen with. */

import { Select } from "../ui/controls";

export const [UMPIRE, ONLOOKER] = [-1, 0];

/** As in the pictures. */
const COLOURS = ["red", "blue", "green", "yellow", "purple", "orange", "brown", "pink", "black", "white", "grey"];

export function seatsOf(players: number): number[] {
  return Array.from({ length: players }, (_, at) => at + 1);
}

export function SeatDisc({ seat }: { seat: number }) {
  return (
    <span class={`disc ${seat ? COLOURS[(seat - 1) % COLOURS.length] : "nobody"}`} aria-hidden="true">
      {seat || ""}
    </span>
  );
}

export function SeenBy({
  players,
  viewer,
  onChange,
}: {
  players: number;
  viewer: number;
  onChange(viewer: number): void;
}) {
  const options: [string, string][] = [
    ...seatsOf(players).map((seat): [string, string] => [`${seat}`, `Player ${seat}`]),
    [`${ONLOOKER}`, "an onlooker"],
    [`${UMPIRE}`, "an umpire: all secrets"],
  ];
  return <Select label="Seen by" value={`${viewer}`} options={options} onChange={(value) => onChange(Number(value))} />;
}
