/** Two versions of a file side by side, and the choice between them. */

import { MergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { useEffect, useRef } from "preact/hooks";
import { combined } from "../files/changes";
import type { Document } from "../files/document";
import { useGame } from "../files/game";
import { Button } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { announce, complain } from "../ui/toasts";

export function ClashDialog({ about }: { about: Document }) {
  const game = useGame();
  const home = useRef<HTMLDivElement>(null);
  const clash = about.clash.value;
  const [mine, theirs] = [about.text.value.toString(), clash?.theirs ?? ""];
  const close = () => {
    game.settling.value = null;
  };

  useEffect(() => {
    const side = (doc: string, label: string) => ({
      doc,
      extensions: [
        lineNumbers(),
        EditorView.lineWrapping,
        EditorState.readOnly.of(true),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      ],
    });
    const sides = { a: side(mine, "Your version"), b: side(theirs, "The other version") };
    const view = new MergeView({ ...sides, parent: home.current ?? undefined, collapseUnchanged: { margin: 2 } });
    return () => view.destroy();
  }, [mine, theirs]);
  useEffect(() => {
    if (!clash) game.settling.value = null;
  }, [clash, game]);

  if (!clash) return null;
  const both = combined(clash.original, mine, theirs);
  const goOn = async (text: string) => {
    try {
      await about.settle(text);
      if (!about.clash.value) announce("Settled. What you did not pick is kept in `.ruleproof-studio/set-aside`.");
    } catch (error) {
      close();
      complain(error);
    }
  };
  return (
    <Dialog wide title={`${about.name} has two versions`} onClose={close}>
      <p class="muted">
        Another program or tab changed this file while you were editing it.{" "}
        {both === null
          ? "Both changed the same lines, so pick one to go on with. Neither is lost."
          : "The edits are on different lines, so you can keep both."}
      </p>
      <div class="versions">
        <h3>Yours</h3>
        <h3>The other</h3>
      </div>
      <div class="merge" ref={home} />
      <div class="dialog-foot">
        <Button onClick={() => goOn(mine)}>Keep mine</Button>
        <Button onClick={() => goOn(theirs)}>Take the other</Button>
        {both !== null && (
          <Button look="primary" onClick={() => goOn(both)}>
            Keep both edits
          </Button>
        )}
      </div>
    </Dialog>
  );
}
