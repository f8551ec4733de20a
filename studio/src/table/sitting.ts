/** The game that is being played. The tab remembers it, so it goes on after a reload and after an edit. */

import { batch, type Signal, signal } from "@preact/signals";
import { createContext } from "preact";
import { openPanel } from "../address";
import { call, mistakesOf } from "../channel/channel";
import type { Mistake, Play, Seating, Setup, Turn } from "../channel/messages";
import type { Game } from "../files/game";
import { stored } from "../ui/stored";
import { ONLOOKER, seatsOf } from "./seats";

interface Kept {
  readonly seating: Seating;
  /** Empty until the game has begun. */
  readonly bookmark: string;
}

export class Sitting {
  readonly kept: Signal<Kept>;
  readonly turn = signal<Turn | null>(null);
  readonly mistakes = signal<readonly Mistake[] | null>(null);
  readonly busy = signal(false);
  /** After a reload nobody is at the screen, so that no secret shows. */
  viewer = ONLOOKER;

  private control = new AbortController();

  constructor(game: Game) {
    const seating = { setup: game.setup, computers: [], own_dice: false };
    this.kept = stored<Kept>(sessionStorage, `play ${location.port} ${game.root}`, { seating, bookmark: "" });
  }

  begin(seating: Seating, bookmark = "", viewer = ONLOOKER): Promise<void> {
    batch(() => {
      this.kept.value = { seating, bookmark };
      this.turn.value = null;
    });
    return this.seeAs(viewer);
  }

  /** Takes up a play of a finding or a comparison, in the rules as they are now. */
  playOn(setup: Setup, bookmark: string, viewer: number): void {
    this.begin({ setup: { ...setup, version: "now" }, computers: [], own_dice: false }, bookmark, viewer);
    openPanel("play");
  }

  seeAs(viewer: number): Promise<void> {
    this.viewer = viewer;
    return this.act("look");
  }

  /** The only person at the table, if there is just one. */
  onlyPerson(players: number): number | undefined {
    const [first, second] = seatsOf(players).filter((seat) => !this.kept.value.seating.computers.includes(seat));
    return second ? undefined : first;
  }

  async act(action: Play["action"], move = ""): Promise<void> {
    this.control.abort();
    const control = new AbortController();
    this.control = control;
    this.busy.value = true;
    try {
      const { seating, bookmark } = this.kept.value;
      const turn = await call(
        "Play",
        { seating, bookmark, viewer: this.viewer, action, move },
        { signal: control.signal },
      );
      const alone = turn.has_secrets && !this.turn.value && this.viewer === ONLOOKER && this.onlyPerson(turn.players);
      // A play that an edit has cut short stays whole until a move is made, as the edit may be half done.
      this.kept.value = { seating, bookmark: action === "look" && turn.is_cut_short ? bookmark : turn.bookmark };
      if (alone) return await this.seeAs(alone);
      batch(() => {
        this.turn.value = turn;
        this.mistakes.value = null;
      });
    } catch (error) {
      if (!control.signal.aborted) this.mistakes.value = mistakesOf(error);
    } finally {
      if (this.control === control) this.busy.value = false;
    }
  }
}

export const PlayOn = createContext<Sitting | null>(null);
