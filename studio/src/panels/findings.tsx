/** What the check has found, what it has proved, and what it has only tried. */

import {
  BookOpen,
  ChevronRight,
  CircleCheck,
  CircleDashed,
  CirclePause,
  Dices,
  Handshake,
  PencilLine,
  TriangleAlert,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { openPanel } from "../address";
import type { Checked, Verdict } from "../channel/messages";
import type { Asked } from "../channel/use-call";
import { Button } from "../ui/controls";
import { Obstacle, PlaceLink, Spinner } from "../ui/states";
import { classes, counted, Words } from "../ui/words";
import { FindingView } from "./finding";

const GROUPS = [
  {
    verdict: "tried",
    title: "Only tried",
    icon: CircleDashed,
    about: "Nothing was found, and nothing is proved: a hole may still hide here.",
  },
  {
    verdict: "accepted",
    title: "Accepted",
    icon: Handshake,
    about: "You have looked at these, and decided to keep them.",
  },
  {
    verdict: "proved",
    title: "Proved",
    icon: CircleCheck,
    about: "These hold in every possible game, with the players and settings that were checked.",
  },
] as const;

const SOUGHT = [
  "Can a player get stuck?",
  "Do two rules collide, or is it unclear who chooses?",
  "Can the game go on for ever?",
  "Does a move give a secret away?",
  "Do your claims and examples hold?",
];

interface Props {
  check: Asked<"Check">;
  openKey: string | null;
  setOpenKey(key: string): void;
}

export function FindingsPanel({ check, openKey, setOpenKey }: Props) {
  const isDone = !check.busy && !check.stopped && !check.mistakes;
  const fresh = isDone ? check.result : check.news;
  // Until the new check has a finding of its own, the old ones stay, so that the page does not jump with each edit.
  const isOld = !isDone && !fresh?.findings.length;
  const findings = (isOld ? check.result : fresh)?.findings ?? [];
  const open = findings.find(({ key }) => key === openKey) ?? (openKey === "" ? undefined : findings[0]);
  return (
    <div class="scroll findings">
      <Summary check={check} fresh={fresh} />
      {check.mistakes && !check.busy && <Obstacle mistakes={check.mistakes} again={check.again} />}
      <div class={classes("list", isOld && "stale")} inert={isOld}>
        {findings.map((finding) => (
          <article key={finding.key} class={classes("fold", finding === open && "open")}>
            <h3>
              <button
                type="button"
                aria-expanded={finding === open}
                onClick={() => setOpenKey(finding === open ? "" : finding.key)}
              >
                <ChevronRight />
                <span>
                  <Words text={finding.headline} />
                </span>
                <span class="chip bad">{finding.kind}</span>
              </button>
            </h3>
            {finding === open && <FindingView finding={finding} />}
          </article>
        ))}
      </div>
      {check.busy && !findings.length && (
        <ul class="sought" aria-label="What the check looks for">
          {SOUGHT.map((text) => (
            <li key={text}>
              <CircleDashed />
              {text}
            </li>
          ))}
          <li>Findings appear here as soon as they are known. You can write and play meanwhile.</li>
        </ul>
      )}
      {isDone && fresh && <Verdicts checked={fresh} />}
    </div>
  );
}

function Summary({ check, fresh }: { check: Asked<"Check">; fresh?: Checked }) {
  const found = fresh?.findings.length ?? 0;
  const soFar = found ? `${counted(found, "finding")} so far` : "";
  const head = (tone: string, icon: ComponentChildren, title: string, words: string, action?: ComponentChildren) => (
    <div class={classes("summary", tone)}>
      <span class="sign">{icon}</span>
      <div>
        <h2 aria-live="polite">{title}</h2>
        <p>{words}</p>
      </div>
      {action}
    </div>
  );
  if (check.busy) {
    return head(
      "",
      <Spinner />,
      soFar || "Checking the rules…",
      fresh?.progress || "Looking at every way in which the game can go.",
      <Button look="quiet" onClick={check.stop}>
        Stop
      </Button>,
    );
  }
  if (check.stopped) {
    return head(
      "",
      <CirclePause />,
      soFar || "The check was stopped",
      "It has not run to its end, so nothing is proved.",
      <Button onClick={check.again}>Check again</Button>,
    );
  }
  if (check.mistakes || !fresh)
    return head("", <PencilLine />, "Not checked", "The check starts again by itself after each edit.");
  const count = (verdict: Verdict["verdict"]) => fresh.verdicts.filter((each) => each.verdict === verdict).length;
  const parts = [
    ["failed", "failed"],
    ["tried", "only tried"],
    ["accepted", "accepted"],
    ["proved", "proved"],
  ] as const;
  const present = parts.filter(([verdict]) => count(verdict));
  const meter = (
    <div class="meter">
      <div class="strip" aria-hidden="true">
        {present.map(([verdict]) => (
          <i key={verdict} class={verdict} style={{ flexGrow: count(verdict) }} />
        ))}
      </div>
      <p>
        <span>Checks:</span>
        {present.map(([verdict, words]) => (
          <span key={verdict} class={verdict}>
            {count(verdict)} {words}
          </span>
        ))}
      </p>
    </div>
  );
  if (found)
    return head(
      "bad",
      <TriangleAlert />,
      `${counted(found, "finding")} to settle`,
      "See how it comes about, then decide what happens.",
      meter,
    );
  if (count("tried"))
    return head(
      "warn",
      <CircleDashed />,
      "Nothing found, but not all is proved",
      "Some checks were only tried on a part of all games.",
      meter,
    );
  if (count("accepted"))
    return head(
      "good",
      <CircleCheck />,
      "All is proved, but for what you accepted",
      "There is no other hole, with the players and settings that were checked.",
      meter,
    );
  return head(
    "good",
    <CircleCheck />,
    "All is proved",
    "No game runs into a hole, with the players and settings that were checked.",
    meter,
  );
}

function Verdicts({ checked: { findings, verdicts, remarks } }: { checked: Checked }) {
  return (
    <>
      {!findings.length && (
        <div class="onward">
          <Button icon={Dices} onClick={() => openPanel("play")}>
            Play it
          </Button>
          <Button icon={BookOpen} look="primary" onClick={() => openPanel("book")}>
            Read and print the book
          </Button>
        </div>
      )}
      {GROUPS.map(({ verdict, title, icon: Icon, about }) => {
        const own = verdicts.filter((each) => each.verdict === verdict);
        return (
          own.length > 0 && (
            <details key={verdict} class={classes("verdicts", verdict)} open={!findings.length}>
              <summary>
                {title} ({own.length})
              </summary>
              <p class="muted">{about}</p>
              <ul>
                {own.map(({ text, detail, place }) => (
                  <li key={text}>
                    <Icon />
                    <span>
                      <Words text={text} /> {place && <PlaceLink place={place} />}
                      {detail && (
                        <span class="muted small detail">
                          <Words text={detail} />
                        </span>
                      )}
                    </span>
                  </li>
                ))}
              </ul>
            </details>
          )
        );
      })}
      {remarks.length > 0 && (
        <section class="remarks">
          <h3>How far the check went</h3>
          {remarks.map((remark) => (
            <p key={remark} class="muted">
              <Words text={remark} />
            </p>
          ))}
        </section>
      )}
    </>
  );
}
