/** The menu of a game's files, and the ways to add one. */

import { FilePlus, Files, FileText, Table, Upload } from "lucide-preact";
import { call, failure } from "../channel/channel";
import { type Game, useGame } from "../files/game";
import { folderOf, kindOf } from "../files/kinds";
import { Menu, MenuItem } from "../ui/controls";
import { askFor } from "../ui/dialog";
import { announce, complain } from "../ui/toasts";
import { capital } from "../ui/words";

const MOST_BYTES = 50_000_000;
const SUFFIXES = ".rules,.csv,.tsv,.xlsx,.xlsm,.md,.txt,.png,.jpg,.jpeg,.svg";

export function FileMenu() {
  const game = useGame();
  const home = folderOf(game.root);
  return (
    <Menu label="Files" text="Files" icon={Files} side="left">
      {game.files.value.map((path) => (
        <MenuItem
          key={path}
          icon={["table", "workbook"].includes(kindOf(path)) ? Table : FileText}
          onClick={() => game.show(path)}
        >
          {path.startsWith(home) ? path.slice(home.length) : path}
          {game.documents.value.get(path)?.isUnsaved.value && <span class="dot" role="img" aria-label="unsaved" />}
        </MenuItem>
      ))}
      <hr />
      <MenuItem icon={FilePlus} onClick={() => addNew(game, "rules file", ".rules", "")}>
        New rules file…
      </MenuItem>
      <MenuItem icon={Table} onClick={() => addNew(game, "table", ".csv", "name,points\nfirst,1\nsecond,2\n")}>
        New table…
      </MenuItem>
      <MenuItem icon={Upload} onClick={() => pickAndAdd(game)}>
        Bring in a spreadsheet or picture…
      </MenuItem>
    </Menu>
  );
}

async function addNew(game: Game, noun: string, suffix: string, text: string): Promise<void> {
  const name = await askFor({ title: `A new ${noun}`, label: "Its name", verb: "Add" });
  if (name) await add(game, new File([text], name.toLowerCase().endsWith(suffix) ? name : name + suffix));
}

function pickAndAdd(game: Game): void {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: SUFFIXES });
  input.onchange = () => input.files?.[0] && add(game, input.files[0]);
  input.click();
}

/** Copies a file into the game's folder, and names it in the rules. */
async function add(game: Game, file: File): Promise<void> {
  const path = folderOf(game.root) + file.name;
  try {
    if (file.size > MOST_BYTES) throw failure(`${file.name} is too large.`, "A file holds at most 50 MB.");
    await call("AddFile", { path, base64: await base64Of(file) });
  } catch (error) {
    return complain(error);
  }
  game.revision.value++; // The rules may have asked for it already.
  const line = declarationFor(file.name);
  const before = (await game.open(game.root))?.text.value.toString();
  if (!line || before === undefined || before.includes(JSON.stringify(file.name))) {
    return announce(`${file.name} is now in the game's folder.`);
  }
  const rewrite = { path: game.root, before, after: `${before.trimEnd()}\n\n${line}\n` };
  await game.rewrite(async () => rewrite, `Added \`${line}\` to the rules.`, false);
  await game.show(path);
}

function declarationFor(name: string): string | null {
  const kind = kindOf(name);
  if (kind === "rules") return `include ${JSON.stringify(name)}`;
  if (kind !== "table" && kind !== "workbook") return null;
  const words = name.replace(/\.\w+$/, "").match(/\p{L}[\p{L}\p{N}]*/gu) ?? ["Row"];
  return `table ${words.map(capital).join("")} from ${JSON.stringify(name)}`;
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(";base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
