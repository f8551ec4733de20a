/** A value that outlives a reload: in `sessionStorage` for this tab, or in `localStorage` for all. */

import { type Signal, signal } from "@preact/signals";

export function stored<T>(storage: Storage, name: string, first: T): Signal<T> {
  const key = `ruleproof ${name}`;
  const value = signal<T>(JSON.parse(storage.getItem(key) ?? "null") ?? first);
  value.subscribe((now) => {
    try {
      storage.setItem(key, JSON.stringify(now));
    } catch {
      // With the storage full, the value lasts as long as the page.
    }
  });
  return value;
}
