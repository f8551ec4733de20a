/** The questions of a game: where their readings part, how often, and the ruling on each. */

import { ChevronRight, ListOrdered, Scale } from "lucide-preact";
import { useState } from "preact/hooks";
import { openManual } from "../address";
import { call } from "../channel/channel";
import type { Answer, Question } from "../channel/messages";
import { useCall } from "../channel/use-call";
import { useGame } from "../files/game";
import { SideBySide } from "../table/side-by-side";
import { Button } from "../ui/controls";
import { Empty, Obstacle, PlaceLink, Spinner, Waiting } from "../ui/states";
import { classes, counted, spaced } from "../ui/words";
import { Decision } from "./decision";

const MILLISECONDS_AFTER_AN_EDIT = 700;

export function QuestionsPanel({ active }: { active: boolean }) {
  const game = useGame();
  const revision = game.revision.value;
  const [picked, setPicked] = useState<string | null>(null);
  const [rankedAt, setRankedAt] = useState(-1);
  const [known, setKnown] = useState({ revision, answers: new Map<string, Answer>() });
  const answers = known.revision === revision ? known.answers : new Map<string, Answer>();
  const onNews = (answer: Answer) =>
    setKnown((old) => ({
      revision,
      answers: new Map(old.revision === revision ? old.answers : []).set(answer.question, answer),
    }));

  const outline = game.outline.value;
  const questions = outline?.questions ?? [];
  const open =
    questions.find(({ name }) => name === picked) ??
    (picked === "" ? undefined : (questions.find((each) => !each.ruling) ?? questions[0]));
  const one = useCall(
    "CompareReadings",
    { game: game.root, questions: open ? [open.name] : [] },
    {
      revision,
      onNews,
      wanted: active && Boolean(open && !answers.has(open.name)),
      delay: known.revision === revision ? 0 : MILLISECONDS_AFTER_AN_EDIT,
    },
  );
  const isRanking = rankedAt === revision;
  const all = useCall(
    "CompareReadings",
    { game: game.root, questions: questions.map(({ name }) => name) },
    { revision, onNews, wanted: isRanking },
  );

  if (!outline) return <Waiting>Reading the rules…</Waiting>;
  if (!questions.length) {
    return (
      <div class="scroll">
        <Obstacle mistakes={outline.mistakes} />
        <Empty icon={Scale} title="This game has no questions">
          <p>
            Where a rule could be read in two ways, write both readings down as a question. You then see here where they
            part, and how often. Settling a finding adds one for you.
          </p>
          <Button onClick={() => openManual("language#questions-and-readings")}>How to write a question</Button>
        </Empty>
      </div>
    );
  }
  const isRanked = isRanking && !all.busy && !all.stopped;
  const share = ({ name }: Question) => answers.get(name)?.often?.share ?? -1;
  const unruled = questions.filter((each) => !each.ruling).length;
  return (
    <div class="scroll questions">
      <div class="summary">
        <div>
          <h2>{counted(questions.length, "question")}</h2>
          <p>{unruled ? `${unruled} of them ${unruled > 1 ? "need" : "needs"} a ruling.` : "Each has a ruling."}</p>
        </div>
        {isRanking && all.busy ? (
          <Button look="quiet" onClick={() => [all.stop(), setRankedAt(-1)]}>
            <Spinner /> {answers.size} of {questions.length} compared. Stop
          </Button>
        ) : (
          questions.length > 1 &&
          !isRanked && (
            <Button icon={ListOrdered} onClick={() => [all.again(), setRankedAt(revision)]}>
              Which matter most?
            </Button>
          )
        )}
      </div>
      <div class="list">
        {(isRanked ? questions.toSorted((a, b) => share(b) - share(a)) : questions).map((question) => {
          const { name, text, ruling } = question;
          const answer = answers.get(name);
          return (
            <article key={name} class={classes("fold", question === open && "open")}>
              <h3>
                <button
                  type="button"
                  aria-expanded={question === open}
                  onClick={() => setPicked(question === open ? "" : name)}
                >
                  <ChevronRight />
                  <span>{text}</span>
                  {!ruling && <span class="chip warn">no ruling</span>}
                  {answer?.often && <Often share={answer.often.share} />}
                </button>
              </h3>
              {question === open && (
                <div class="body">
                  {answer?.often && <p>{answer.often.text}</p>}
                  {answer ? (
                    <SideBySide
                      comparison={answer.comparison}
                      titleOf={(reading) =>
                        question.readings.find((each) => each.name === reading)?.text || spaced(reading)
                      }
                    />
                  ) : one.mistakes && !one.busy ? (
                    <Obstacle mistakes={one.mistakes} again={one.again} />
                  ) : (
                    <Waiting>Looking for the position where the readings part…</Waiting>
                  )}
                  <Ruling key={ruling} question={question} onDecide={() => setPicked(name)} />
                </div>
              )}
            </article>
          );
        })}
      </div>
    </div>
  );
}

function Often({ share }: { share: number }) {
  const percent = share > 0 && share < 0.01 ? "<1" : share > 0.99 && share < 1 ? ">99" : Math.round(share * 100);
  return (
    <span class="often" title="The share of random games in which the readings part">
      <i style={{ "--share": `${share * 100}%` }} />
      {percent}%
    </span>
  );
}

function Ruling({
  question: { name, readings, ruling, because, place },
  onDecide,
}: {
  question: Question;
  onDecide(): void;
}) {
  const game = useGame();
  const choices = readings.map(({ name: reading, text }) => ({
    text: text || spaced(reading),
    verb: "Make this the ruling",
    isInForce: reading === ruling,
    decide(reason: string) {
      onDecide();
      return game.rewrite(
        () => call("Rule", { game: game.root, question: name, reading, because: reason }),
        "Your ruling now stands in the rules.",
      );
    },
  }));
  return (
    <div class="settle">
      <h4>The ruling</h4>
      <Decision choices={choices} />
      <p class="muted small">
        {because && `Because: ${because} `}
        <PlaceLink place={place} />
      </p>
    </div>
  );
}
