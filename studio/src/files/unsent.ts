/** Edits that the server has not confirmed yet. The browser keeps them, so that they outlive the page and the server. */

import { call } from "../channel/channel";
import type { EditFile } from "../channel/messages";

export interface Unsent extends EditFile {
  /** The text that was edited. */
  readonly editedFrom: string;
}

export class UnsentEdits {
  private readonly prefix: string;

  constructor(folder: string) {
    this.prefix = `ruleproof unsent ${JSON.stringify(folder)} `;
  }

  /** False if the browser has no room. */
  keep(edit: Unsent): boolean {
    try {
      localStorage.setItem(this.keyOf(edit), JSON.stringify(edit));
      return true;
    } catch {
      return false;
    }
  }

  /** A newer edit of the same author stays. */
  forget(edit: Unsent): void {
    const kept: Unsent | null = JSON.parse(localStorage.getItem(this.keyOf(edit)) ?? "null");
    if (kept && kept.number <= edit.number) localStorage.removeItem(this.keyOf(edit));
  }

  all(): Unsent[] {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    return keys.flatMap((key) => JSON.parse(localStorage.getItem(key) ?? "[]"));
  }

  /** Sends what earlier pages have left. An edit that clashes stays, for its document to show. */
  async deliver(): Promise<void> {
    for (const edit of this.all()) {
      const answer = await call("EditFile", edit).catch(() => null);
      if (answer?.taken) this.forget(edit);
    }
  }

  private keyOf(edit: Unsent): string {
    return `${this.prefix}${edit.author} ${edit.path}`;
  }
}
