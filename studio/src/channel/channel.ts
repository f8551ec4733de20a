/** The one way in which the page speaks to its back end. Only a `Link` knows what carries the messages. */

import { signal } from "@preact/signals";
import type { Calls, Failure, Mistake } from "./messages";

export interface Link {
  send(message: string): void;
}

export type Name = keyof Calls;

export class Failed extends Error {
  constructor(readonly mistakes: readonly Mistake[]) {
    super(mistakes[0]?.message);
  }
}

interface Waiting {
  resolve(result: unknown): void;
  reject(error: unknown): void;
  onNews?(news: unknown): void;
}

interface Options<News> {
  onNews?(news: News): void;
  signal?: AbortSignal;
}

type Said = { id: number } & ({ news: unknown } | { result: unknown } | { failure: Failure });

const waiting = new Map<number, Waiting>();
let link: Link | null = null;
let lastId = 0;

/** Counts the times that the back end was reached, and is 0 while it is out of reach. */
export const connection = signal(0);
let connections = 0;

export function call<N extends Name>(
  name: N,
  fields: Calls[N]["with"],
  { onNews, signal }: Options<Calls[N]["news"]> = {},
): Promise<Calls[N]["result"]> {
  return new Promise((resolve, reject) => {
    if (!link) return reject(outOfReach());
    signal?.throwIfAborted();
    const id = ++lastId;
    waiting.set(id, { resolve, reject, onNews });
    signal?.addEventListener("abort", () => {
      if (waiting.delete(id)) link?.send(JSON.stringify({ id, cancel: true }));
      reject(signal.reason);
    });
    link.send(JSON.stringify({ id, call: name, with: fields }));
  });
}

export function opened(newLink: Link): void {
  link = newLink;
  connection.value = ++connections;
}

export function received(message: string): void {
  const said: Said = JSON.parse(message);
  const caller = waiting.get(said.id);
  if ("news" in said) {
    caller?.onNews?.(said.news);
    return;
  }
  waiting.delete(said.id);
  if ("failure" in said) caller?.reject(new Failed(said.failure.mistakes));
  else caller?.resolve(said.result);
}

export function closed(): void {
  link = null;
  connection.value = 0;
  for (const caller of waiting.values()) caller.reject(outOfReach());
  waiting.clear();
}

export function failure(message: string, hint = "", code = "usage"): Failed {
  return new Failed([{ code, message, hint, place: null }]);
}

function outOfReach(): Failed {
  return failure("The studio is not running.", "Start it again with `ruleproof studio`.", "offline");
}

export function mistakesOf(error: unknown): readonly Mistake[] {
  const message = (error as { message?: string } | null)?.message ?? String(error);
  return (error instanceof Failed ? error : failure(message, "", "internal")).mistakes;
}
