/** The first screen: the games in the folder, and those to start from. */

import { ArrowLeft, ArrowRight, Dices, FolderOpen, LifeBuoy, Plus, Search } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { address, openGame, openPanel } from "../address";
import { call } from "../channel/channel";
import type { Sample, Studio } from "../channel/messages";
import { useCall } from "../channel/use-call";
import { Logo, Offline, ThemeButton } from "../frame/bar";
import { ManualPanel } from "../panels/manual";
import { imageOf } from "../table/picture";
import { Button } from "../ui/controls";
import { askFor } from "../ui/dialog";
import { Spinner, Waiting } from "../ui/states";
import { complain } from "../ui/toasts";
import { classes } from "../ui/words";

export function Start({ studio }: { studio: Studio }) {
  const showsManual = address.value.panel === "manual";
  useEffect(() => {
    document.title = "ruleproof studio";
  }, []);
  return (
    <div class="screen">
      <header class="bar">
        <span class="brand">
          <Logo />
          ruleproof <span class="muted">studio</span>
        </span>
        <span class="gap" />
        {showsManual ? (
          <Button icon={ArrowLeft} look="quiet" onClick={() => openGame(null)}>
            All games
          </Button>
        ) : (
          <Button icon={LifeBuoy} look="quiet" onClick={() => openPanel("manual")}>
            Manual
          </Button>
        )}
        <ThemeButton />
      </header>
      <Offline />
      <main class={showsManual ? "whole-manual" : "scroll"}>
        {showsManual ? <ManualPanel /> : <Shelves folder={studio.folder} />}
      </main>
    </div>
  );
}

function Shelves({ folder }: { folder: string }) {
  const [samples, setSamples] = useState<ReadonlyMap<string, Sample>>(new Map());
  const [query, setQuery] = useState("");
  const [copying, setCopying] = useState("");
  const games = useCall("ListGames", {}).result;
  useCall("ListSamples", {}, { onNews: (sample) => setSamples((old) => new Map(old).set(sample.name, sample)) });

  const start = async ({ name, shelf, title: usual }: Sample) => {
    const question = { title: "A new game", label: "What is it called?", value: usual, verb: "Start" };
    const title = shelf === "template" ? await askFor(question) : "";
    if (title === null || copying) return;
    setCopying(name);
    await call("CopySample", { name, title }).then(openGame, complain);
    setCopying("");
  };
  const on = (shelf: Sample["shelf"]) => [...samples.values()].filter((sample) => sample.shelf === shelf);
  const fits = ({ title, about }: Sample) => `${title} ${about}`.toLowerCase().includes(query.trim().toLowerCase());
  const library = on("library")
    .filter(fits)
    .sort((a, b) => a.title.localeCompare(b.title));
  // The plain one, which has the shortest title, comes before those for one kind of game.
  const templates = on("template").sort((a, b) => a.title.length - b.title.length);
  const lessons = on("lesson");
  const firstLesson = lessons.find((lesson) => /\bgap\b/i.test(lesson.about)) ?? lessons[0];
  const cards = (own: readonly Sample[]) => (
    <ul class="shelf">
      {own.map((sample) => (
        <li key={sample.name}>
          <SampleCard sample={sample} busy={copying === sample.name} onClick={() => start(sample)} />
        </li>
      ))}
    </ul>
  );

  return (
    <div class="start">
      <section class="welcome">
        <div>
          <h1>Rules with no holes in them.</h1>
          <p>
            Write down your game. The studio plays it through, shows you where the rules are silent or collide, and
            prints the rulebook.
          </p>
        </div>
        {games?.length === 0 && (
          <button
            type="button"
            class="first-step"
            disabled={!firstLesson}
            onClick={() => firstLesson && start(firstLesson)}
          >
            <strong>New here?</strong>
            <span>Open a tiny game with a hole in it, mend it, and print its book. It takes five minutes.</span>
            <span class="go">Try it {!firstLesson || copying === firstLesson.name ? <Spinner /> : <ArrowRight />}</span>
          </button>
        )}
      </section>

      <section aria-labelledby="own">
        <div class="shelf-head">
          <h2 id="own">Your games</h2>
          <p class="muted folder" title="To work in another folder, name it: ruleproof studio FOLDER">
            <FolderOpen />
            <span>{folder}</span>
          </p>
        </div>
        <ul class="shelf own">
          {games?.map(({ path, title, unsaved }) => (
            <li key={path}>
              <a class="card" href={`#${new URLSearchParams({ game: path })}`}>
                <strong>{title || path}</strong>
                <span class="muted">{path}</span>
                {unsaved && <span class="chip warn">Unsaved edits</span>}
              </a>
            </li>
          ))}
          {templates.map((sample) => (
            <li key={sample.name}>
              <button type="button" class="card new" onClick={() => start(sample)}>
                <strong>
                  {copying === sample.name ? <Spinner /> : <Plus />}
                  New {sample.title.replace(/^My /, "").toLowerCase()}
                </strong>
                <span class="muted">From an example: {sample.about}</span>
              </button>
            </li>
          ))}
        </ul>
      </section>

      <section aria-labelledby="library">
        <div class="shelf-head">
          <h2 id="library">The library</h2>
          <p class="muted">You get a copy of your own to play and to change.</p>
          <label class="search">
            <Search />
            <input
              type="search"
              aria-label="Search the library"
              placeholder="Search"
              value={query}
              onInput={(event) => setQuery(event.currentTarget.value)}
            />
          </label>
        </div>
        {samples.size ? cards(library) : <Waiting>Fetching the games from the shelf…</Waiting>}
        {samples.size > 0 && !library.length && <p class="muted">No game of the library fits “{query}”.</p>}
      </section>

      {lessons.length > 0 && (
        <section aria-labelledby="lessons">
          <div class="shelf-head">
            <h2 id="lessons">Lessons</h2>
            <p class="muted">Each of these small games has one kind of hole, for you to find and mend.</p>
          </div>
          {cards(lessons)}
        </section>
      )}
    </div>
  );
}

function SampleCard({ sample, busy, onClick }: { sample: Sample; busy: boolean; onClick(): void }) {
  const { title, about, players, svg, shelf } = sample;
  const tint = [...title].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % 5;
  return (
    <button type="button" class="card" onClick={onClick}>
      {shelf === "library" && (
        <span class={classes("cover", `tint-${tint}`)}>{svg ? <img src={imageOf(svg)} alt="" /> : <Dices />}</span>
      )}
      <strong>
        {title} {busy && <Spinner />}
      </strong>
      <span class="muted about">{about}</span>
      {shelf === "library" && <span class="muted small">{players}</span>}
    </button>
  );
}
