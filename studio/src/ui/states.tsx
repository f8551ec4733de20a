/** What a panel shows while it waits, when it has nothing to show, and when something is wrong. */

import { CircleAlert, type LucideIcon, PencilLine } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Mistake, Place } from "../channel/messages";
import { useGame } from "../files/game";
import { nameOf } from "../files/kinds";
import { Button } from "./controls";
import { classes, counted, sentence, Words } from "./words";

export function Spinner() {
  return <span class="spinner" aria-hidden="true" />;
}

export function Waiting({ children }: { children: ComponentChildren }) {
  return (
    <p class="waiting" role="status">
      <Spinner />
      {children}
    </p>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ComponentChildren;
}) {
  return (
    <div class="empty">
      <Icon />
      <h3>{title}</h3>
      {children}
    </div>
  );
}

interface NoticeProps {
  tone: "good" | "warn" | "bad" | "plain";
  icon: LucideIcon;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Notice({ tone, icon: Icon, action, children }: NoticeProps) {
  return (
    <div class={classes("notice", tone)} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <div>{children}</div>
      {action}
    </div>
  );
}

export function PlaceLink({ place, children }: { place: Place; children?: ComponentChildren }) {
  const game = useGame();
  return (
    <button type="button" class="link" onClick={() => game.reveal(place)}>
      {children ?? `${place.path === game.root ? "line" : `${nameOf(place.path)}, line`} ${place.line}`}
    </button>
  );
}

/** Why a panel has no fresh answer: the rules have errors, or the work itself has failed. */
export function Obstacle({ mistakes, again }: { mistakes: readonly Mistake[]; again?(): void }) {
  const [first] = mistakes;
  if (!first || first.code === "offline") return null;
  const said = <Words text={`${sentence(first.message)} ${first.hint}`} />;
  if (!first.place) {
    return (
      <Notice tone="bad" icon={CircleAlert} action={again && <Button onClick={again}>Try again</Button>}>
        {said}
      </Notice>
    );
  }
  return (
    <Notice tone="warn" icon={PencilLine}>
      <strong>The rules have {counted(mistakes.length, "error")} to mend first.</strong> {said}{" "}
      <PlaceLink place={first.place} />
    </Notice>
  );
}
