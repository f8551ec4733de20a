/** The left half of the screen: the tabs of the files, and the one in view as text or as a grid. */

import { redo, redoDepth, undo, undoDepth } from "@codemirror/commands";
import { openSearchPanel } from "@codemirror/search";
import {
  CircleAlert,
  CornerDownRight,
  Ellipsis,
  FileQuestion,
  Image,
  Redo2,
  Search,
  TextCursorInput,
  TriangleAlert,
  Undo2,
  WandSparkles,
  X,
} from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Mistake } from "../channel/messages";
import type { Document } from "../files/document";
import { useGame } from "../files/game";
import { kindOf, nameOf } from "../files/kinds";
import { Button, IconButton, Menu, MenuItem } from "../ui/controls";
import { Empty, Notice, Waiting } from "../ui/states";
import { complain } from "../ui/toasts";
import { COMMAND_KEY, classes, sentence, Words } from "../ui/words";
import { goToDeclaration, rename, tidy } from "./actions";
import { FileMenu } from "./file-menu";
import { Problems } from "./problems";
import { TableFile, TableInRules, Workbook } from "./tables";

export function EditorPane({ hidden }: { hidden: boolean }) {
  const game = useGame();
  const path = game.inView.value;
  const inView = game.documents.value.get(path);
  const clashing = [...game.documents.value.values()].filter((each) => each.clash.value);
  const troubled = [...game.documents.value.values()].find((each) => each.trouble.value);
  return (
    <section class="editor-pane" aria-label="The rules" hidden={hidden}>
      <div class="editor-bar">
        <FileMenu />
        <FileTabs />
        {inView && <Tools about={inView} />}
      </div>
      {clashing.map((each) => (
        <Notice
          key={each.path}
          tone="bad"
          icon={TriangleAlert}
          action={
            <Button
              onClick={() => {
                game.settling.value = each;
              }}
            >
              Compare
            </Button>
          }
        >
          <strong>{each.name}</strong> was changed elsewhere while you were editing it. Both versions are kept.
        </Notice>
      ))}
      {troubled && <Trouble mistakes={troubled.trouble.value ?? []} />}
      {inView?.isMissing.value && (
        <Notice
          tone="warn"
          icon={FileQuestion}
          action={
            inView.text.value.length > 0 && (
              <Button onClick={() => inView.bringBack().catch(complain)}>Put it back</Button>
            )
          }
        >
          <strong>{inView.name}</strong> is not in the folder. What you type here and save will make it.
        </Notice>
      )}
      <Content key={path} path={path} />
      <Problems />
    </section>
  );
}

function Trouble({ mistakes: [first] }: { mistakes: readonly Mistake[] }) {
  return (
    <Notice tone="bad" icon={CircleAlert}>
      <Words text={`${sentence(first?.message ?? "")} ${first?.hint}`} />
    </Notice>
  );
}

function FileTabs() {
  const game = useGame();
  const row = useRef<HTMLElement>(null);
  const inView = game.inView.value;
  useLayoutEffect(() => {
    if (inView) row.current?.querySelector(".current")?.scrollIntoView({ inline: "nearest", block: "nearest" });
  }, [inView]);
  return (
    <nav class="file-tabs" aria-label="Open files" ref={row}>
      {game.tabs.value.map((path) => (
        <span key={path} class={classes("file-tab", path === inView && "current")}>
          <button type="button" aria-current={path === inView} title={path} onClick={() => game.show(path)}>
            {nameOf(path)}
            {game.documents.value.get(path)?.isUnsaved.value && <span class="dot" role="img" aria-label="unsaved" />}
          </button>
          {path !== game.root && (
            <IconButton icon={X} label={`Close ${nameOf(path)}`} onClick={() => game.closeTab(path)} />
          )}
        </span>
      ))}
    </nav>
  );
}

function Tools({ about }: { about: Document }) {
  const game = useGame();
  const { view } = about;
  const { state } = about.text.value && view;
  const unable = kindOf(about.path) !== "rules" || !game.language.isReady.value || game.gridAt.value !== null;
  return (
    <>
      <IconButton
        icon={Undo2}
        label={`Undo (${COMMAND_KEY}Z)`}
        disabled={!undoDepth(state)}
        onClick={() => undo(view)}
      />
      <IconButton icon={Redo2} label="Redo" disabled={!redoDepth(state)} onClick={() => redo(view)} />
      <Menu label="Editing tools" icon={Ellipsis}>
        <MenuItem icon={WandSparkles} keys="Shift+Alt+F" disabled={unable} onClick={() => tidy(game, about)}>
          Tidy the layout
        </MenuItem>
        <MenuItem icon={TextCursorInput} keys="F2" disabled={unable} onClick={() => rename(game, about)}>
          Rename everywhere…
        </MenuItem>
        <MenuItem icon={CornerDownRight} keys="F12" disabled={unable} onClick={() => goToDeclaration(game, about)}>
          Go to the declaration
        </MenuItem>
        <MenuItem icon={Search} keys={`${COMMAND_KEY}F`} onClick={() => setTimeout(() => openSearchPanel(view))}>
          Find and replace
        </MenuItem>
        <p class="muted small">To leave the text by keyboard, press Esc and then Tab.</p>
      </Menu>
    </>
  );
}

function Content({ path }: { path: string }) {
  const game = useGame();
  const [asText, setAsText] = useState(false);
  const [own, kind, gridAt] = [game.documents.value.get(path), kindOf(path), game.gridAt.value];
  const [mistake] = game.unreadable.value.get(path) ?? [];
  if (kind === "workbook") return <Workbook path={path} />;
  if (kind === "picture") return <Empty icon={Image} title="This is a picture. The book shows it where it is used." />;
  if (mistake && !own) {
    return (
      <Empty icon={FileQuestion} title="This file cannot be opened">
        <p>
          <Words text={`${sentence(mistake.message)} ${mistake.hint}`} />
        </p>
      </Empty>
    );
  }
  if (!own) return <Waiting>Opening {nameOf(path)}…</Waiting>;
  if (gridAt !== null) return <TableInRules about={own} head={gridAt} />;
  if (kind !== "table") return <TextView about={own} />;
  if (!asText) return <TableFile about={own} showText={() => setAsText(true)} />;
  return (
    <>
      <div class="toolbar">
        <span class="gap" />
        <Button look="quiet" onClick={() => setAsText(false)}>
          Show as a grid
        </Button>
      </div>
      <TextView about={own} />
    </>
  );
}

const scrollPlaces = new WeakMap<Document, ReturnType<Document["view"]["scrollSnapshot"]>>();

/** Each document has an editor of its own for good, which holds its history. It is only moved in and out. */
function TextView({ about }: { about: Document }) {
  const home = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const { view } = about;
    const remember = () => scrollPlaces.set(about, view.scrollSnapshot());
    home.current?.append(view.dom);
    view.dispatch({ effects: scrollPlaces.get(about) });
    view.scrollDOM.addEventListener("scroll", remember);
    return () => {
      view.scrollDOM.removeEventListener("scroll", remember);
      view.dom.remove();
    };
  }, [about]);
  return <div class="text" ref={home} />;
}
