/** Dialogs, and a way to ask for one line of text or for consent. */

import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./controls";
import { classes } from "./words";

interface Props {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

export function Dialog({ title, wide, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("input, .primary")?.focus();
    element?.querySelector("input")?.select();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} class={classes(wide && "wide")} aria-labelledby={heading} onCancel={onClose}>
      <div class="dialog-head">
        <h2 id={heading}>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      {children}
    </dialog>
  );
}

interface Question {
  title: string;
  about?: string;
  /** With no label, there is nothing to type. */
  label?: string;
  value?: string;
  verb: string;
}

const asked = signal<(Question & { answer(text: string | null): void }) | null>(null);

/** Null if the user has declined. */
export function askFor(question: Question): Promise<string | null> {
  return new Promise((resolve) => {
    asked.value = {
      ...question,
      answer(text) {
        asked.value = null;
        setTimeout(() => resolve(text));
      },
    };
  });
}

export function Prompt() {
  const question = asked.value;
  if (!question) return null;
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    question.answer(String(new FormData(event.target as HTMLFormElement).get("answer") ?? "").trim());
  };
  return (
    <Dialog title={question.title} onClose={() => question.answer(null)}>
      <form onSubmit={submit}>
        {question.about && <p class="muted">{question.about}</p>}
        {question.label && (
          <label class="field">
            {question.label}
            <input name="answer" defaultValue={question.value} required autocomplete="off" spellcheck={false} />
          </label>
        )}
        <div class="dialog-foot">
          <button type="button" class="button" onClick={() => question.answer(null)}>
            Cancel
          </button>
          <button type="submit" class="button primary">
            {question.verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
