/** Short messages at the foot of the page. */

import { signal } from "@preact/signals";
import { CircleAlert, X } from "lucide-preact";
import { mistakesOf } from "../channel/channel";
import { classes, sentence, Words } from "./words";

const MILLISECONDS_SHOWN = 9000;

interface Toast {
  text: string;
  isError: boolean;
  action?: { label: string; run(): void };
}

const toast = signal<Toast | null>(null);
let timer = 0;

function show(next: Toast | null): void {
  toast.value = next;
  clearTimeout(timer);
  if (next && !next.isError) timer = setTimeout(() => show(null), MILLISECONDS_SHOWN);
}

export function announce(text: string, action?: Toast["action"]): void {
  show({ text, isError: false, action });
}

/** An error stays until it is dismissed. */
export function complain(error: unknown): void {
  const [first] = mistakesOf(error);
  show({ text: `${sentence(first?.message ?? "")} ${first?.hint ?? ""}`, isError: true });
}

export function Toasts() {
  const now = toast.value;
  const act = () => {
    show(null);
    now?.action?.run();
  };
  return (
    <div class="toasts" role="status">
      {now && (
        <div class={classes("toast", now.isError && "bad")}>
          {now.isError && <CircleAlert />}
          <span>
            <Words text={now.text} />
          </span>
          {now.action && (
            <button type="button" class="act" onClick={act}>
              {now.action.label}
            </button>
          )}
          <button type="button" aria-label="Dismiss" onClick={() => show(null)}>
            <X />
          </button>
        </div>
      )}
    </div>
  );
}
