/** Starts the page: the first screen, or the game that the address names. */

import { effect, signal } from "@preact/signals";
import { render } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { address } from "./address";
import { call, connection } from "./channel/channel";
import type { Studio } from "./channel/messages";
import { connect, shareToken } from "./channel/socket";
import { Game, OpenGame } from "./files/game";
import { UnsentEdits } from "./files/unsent";
import { Offline } from "./frame/bar";
import { Workbench } from "./frame/workbench";
import { Start } from "./start/start";
import { Prompt } from "./ui/dialog";
import { Toasts } from "./ui/toasts";

const ready = signal<{ studio: Studio; storage: UnsentEdits } | null>(null);

async function greet(): Promise<void> {
  const studio = await call("Hello", {});
  const storage = new UnsentEdits(studio.folder);
  await storage.deliver();
  shareToken(studio.folder);
  ready.value = { studio, storage };
}

function GameScreen({ root, studio, storage }: { root: string; studio: Studio; storage: UnsentEdits }) {
  const game = useMemo(() => new Game(root, studio, storage), [root, studio, storage]);
  useEffect(() => () => game.close(), [game]);
  return (
    <OpenGame.Provider value={game}>
      <Workbench />
    </OpenGame.Provider>
  );
}

function App() {
  const { game } = address.value;
  if (!ready.value) return <Offline />;
  return (
    <>
      {game ? <GameScreen key={game} root={game} {...ready.value} /> : <Start studio={ready.value.studio} />}
      <Prompt />
      <Toasts />
    </>
  );
}

effect(() => {
  if (connection.value && !ready.peek()) greet().catch(() => {});
});
connect();
render(<App />, document.body);
