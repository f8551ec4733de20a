/** The screen of one game: its files on the left, and the panels on the right. */

import { Check, ChevronRight, Download, PanelLeftClose, PanelLeftOpen, Save } from "lucide-preact";
import { useCallback, useEffect, useState } from "preact/hooks";
import { openGame, openPanel } from "../address";
import { useCall } from "../channel/use-call";
import { ClashDialog } from "../editor/clash";
import { useMarks } from "../editor/marks";
import { EditorPane } from "../editor/pane";
import { type Game, useGame } from "../files/game";
import { nameOf } from "../files/kinds";
import { Button, IconButton } from "../ui/controls";
import { download } from "../ui/download";
import { stored } from "../ui/stored";
import { COMMAND_KEY, counted } from "../ui/words";
import { Logo, Offline, ThemeButton } from "./bar";
import { Panels } from "./panels";
import { Splitter } from "./splitter";

const MILLISECONDS_BEFORE_CHECK = 700;
const NO_FINDINGS: never[] = [];

const editorShare = stored(localStorage, "editor share", 44);
const isEditorHidden = stored(sessionStorage, "editor hidden", false);

export function Workbench() {
  const game = useGame();
  const revision = game.revision.value;
  const check = useCall("Check", { game: game.root }, { revision, delay: MILLISECONDS_BEFORE_CHECK });
  const [openFinding, setOpenFinding] = useState<string | null>(null);
  const showFinding = useCallback((key: string) => {
    setOpenFinding(key);
    openPanel("findings");
  }, []);
  const fresh = check.busy || check.stopped ? check.news : check.mistakes ? undefined : check.result;
  useMarks(game, fresh?.findings.length ? fresh.findings : NO_FINDINGS, showFinding);
  useKeys(game);

  const title = game.title.value || nameOf(game.root);
  const unsaved = game.unsaved.value;
  const reveals = game.reveals.value;
  useEffect(() => {
    document.title = `${unsaved.length ? "• " : ""}${title} – ruleproof studio`;
  }, [title, unsaved.length]);
  useEffect(() => {
    if (reveals) isEditorHidden.value = false;
  }, [reveals]);

  const rescue = () => {
    for (const each of unsaved) download(each.name, each.text.value.toString());
  };
  const switchEditor = () => {
    isEditorHidden.value = !isEditorHidden.value;
  };
  return (
    <div class="screen">
      <header class="bar">
        <button type="button" class="button quiet home" onClick={() => openGame(null)}>
          <Logo />
          All games
        </button>
        <ChevronRight class="muted" />
        <h1>{title}</h1>
        {unsaved.length ? (
          <Button icon={Save} look="primary" title={`${COMMAND_KEY}S`} onClick={() => game.save()}>
            Save{unsaved.length > 1 && ` ${counted(unsaved.length, "file")}`}
          </Button>
        ) : (
          <span class="saved">
            <Check />
            Saved
          </span>
        )}
        <span class="gap" />
        <IconButton
          icon={isEditorHidden.value ? PanelLeftOpen : PanelLeftClose}
          label={isEditorHidden.value ? "Show the rules" : "Hide the rules"}
          onClick={switchEditor}
        />
        <ThemeButton />
      </header>
      <Offline
        action={
          unsaved.length > 0 && (
            <Button icon={Download} onClick={rescue}>
              Download my edits
            </Button>
          )
        }
      />
      <main class="panes" style={{ "--editor-share": `${editorShare.value}%` }}>
        <EditorPane hidden={isEditorHidden.value} />
        {!isEditorHidden.value && <Splitter share={editorShare} />}
        <Panels check={check} openFinding={openFinding} setOpenFinding={setOpenFinding} />
      </main>
      {game.settling.value && <ClashDialog about={game.settling.value} />}
    </div>
  );
}

function useKeys(game: Game): void {
  useEffect(() => {
    const control = new AbortController();
    const onKey = (event: KeyboardEvent) => {
      if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "s") return;
      event.preventDefault();
      game.save();
    };
    const onLeave = (event: BeforeUnloadEvent) => {
      if ([...game.documents.value.values()].some((each) => each.isAtRisk)) event.preventDefault();
    };
    addEventListener("keydown", onKey, { signal: control.signal });
    addEventListener("beforeunload", onLeave, { signal: control.signal });
    return () => control.abort();
  }, [game]);
}
