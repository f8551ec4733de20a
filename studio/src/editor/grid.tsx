/** A stretch of a document as a grid of cells. Each keystroke edits the text, so nothing waits to be confirmed. */

import { isolateHistory, redo, undo } from "@codemirror/commands";
import { BetweenHorizontalEnd, BetweenVerticalEnd, ChevronLeft, ChevronRight, Ellipsis, Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { delimited, type Format, type Row, withCell } from "../files/cells";
import { changesBetween } from "../files/changes";
import type { Document } from "../files/document";
import { useGame } from "../files/game";
import { Button, IconButton, Menu, MenuItem } from "../ui/controls";
import { classes } from "../ui/words";
import { offsetOf } from "./actions";

const MOST_CELLS_AT_ONCE = 1500;
const [NARROWEST, WIDEST] = [5, 44];

interface Props {
  about: Document;
  format: Format;
  range: { from: number; to: number };
  children: ComponentChildren;
}

/** `row` counts the rows that hold cells, of which the heading is 0. */
interface Cursor {
  row: number;
  column: number;
  /** What is being typed there. Spaces at its ends are not in the text yet. */
  typed?: string;
}

export function Grid({ about, format, range, children }: Props) {
  const game = useGame();
  const table = useRef<HTMLTableElement>(null);
  const wantsFocus = useRef(false);
  const [cursor, setCursor] = useState<Cursor>({ row: 0, column: 0 });
  const text = about.text.value;
  const before = text.sliceString(range.from, range.to);
  const all = format.split(before);
  const rows = all.filter((row) => !row.note);
  const columns = Array.from({ length: Math.max(1, ...rows.map((row) => row.fields.length)) }, (_, at) => at);
  const perPage = Math.max(Math.floor(MOST_CELLS_AT_ONCE / columns.length), 10);
  const first = 1 + Math.floor(Math.max(Math.min(cursor.row, rows.length - 1) - 1, 0) / perPage) * perPage;
  const numbers = [0, ...Array.from({ length: perPage }, (_, at) => first + at)].filter((at) => at < rows.length);
  const cellAt = (row: number, column: number) => format.shown(rows[row]?.fields[column] ?? "");
  const width = (column: number) => Math.max(NARROWEST, ...numbers.map((row) => cellAt(row, column).length + 1));

  const errors = new Map<Row | undefined, string>();
  for (const { path, range: where, message } of game.language.problems.value) {
    const offset = offsetOf(text, where.start) - range.from;
    if (path !== about.path || offset < 0 || offset > before.length) continue;
    errors.set(all[format.split(before.slice(0, offset)).length - 1], message);
  }

  const write = (changed: readonly Row[], isTyping = false) => {
    const changes: { from: number; to: number; insert: string }[] = [];
    changesBetween(before, format.join(changed)).iterChanges((from, to, _, __, insert) =>
      changes.push({ from: range.from + from, to: range.from + to, insert: insert.toString() }),
    );
    about.view.dispatch(
      isTyping ? { changes, userEvent: "input.type" } : { changes, annotations: isolateHistory.of("full") },
    );
  };
  const goTo = (row: number, column: number) => {
    wantsFocus.current = true;
    setCursor({ row: Math.max(row, 0), column: Math.max(column, 0) });
  };
  useLayoutEffect(() => {
    if (!wantsFocus.current) return;
    wantsFocus.current = false;
    const input = table.current?.querySelector<HTMLTextAreaElement>(`[data-cell="${cursor.row} ${cursor.column}"]`);
    input?.focus();
    input?.select();
  });

  const blank = (): Row => ({ fields: columns.map(() => ""), note: false });
  const indexOf = (row: number) => all.indexOf(rows[Math.min(row, rows.length - 1)] as Row);
  /** Puts a block of cells at the cursor, and adds rows for it if need be. */
  const fill = (block: readonly (readonly string[])[], isTyping: boolean) => {
    const changed = [...all];
    let end = indexOf(rows.length);
    block.forEach((cells, down) => {
      if (cursor.row + down >= rows.length) changed.splice(++end, 0, blank());
      const at = cursor.row + down < rows.length ? indexOf(cursor.row + down) : end;
      cells.forEach((cell, across) => {
        changed[at] = withCell(changed[at] as Row, cursor.column + across, format.written(cell));
      });
    });
    write(changed, isTyping);
  };
  const addRow = () => {
    write(all.toSpliced(indexOf(cursor.row) + 1, 0, blank()));
    goTo(Math.min(cursor.row + 1, rows.length), 0);
  };
  const changeColumns = (change: (fields: string[], isHeading: boolean) => string[]) =>
    write(
      all.map((row) =>
        row.note
          ? row
          : {
              ...row,
              fields: change(
                columns.map((at) => row.fields[at] ?? ""),
                row === rows[0],
              ),
            },
      ),
    );
  const addColumn = () => {
    const heading = `column_${columns.length + 1}`;
    changeColumns((fields, isHeading) => fields.toSpliced(cursor.column + 1, 0, isHeading ? heading : ""));
    goTo(0, cursor.column + 1);
  };
  const deleteRow = () => {
    write(all.toSpliced(indexOf(cursor.row), 1));
    goTo(Math.min(cursor.row, rows.length - 2), cursor.column);
  };
  const deleteColumn = () => {
    changeColumns((fields) => fields.toSpliced(cursor.column, 1));
    goTo(cursor.row, Math.min(cursor.column, columns.length - 2));
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const { selectionStart, selectionEnd, value } = event.currentTarget as HTMLTextAreaElement;
    const { row, column } = cursor;
    const key =
      (event.ctrlKey || event.metaKey ? "Command+" : "") + (event.shiftKey ? "Shift+" : "") + event.key.toLowerCase();
    const history = { "Command+z": undo, "Command+y": redo, "Command+Shift+z": redo }[key];
    if (event.isComposing) return;
    if (history) {
      history(about.view);
      setCursor({ row, column });
    } else if (key === "enter" && row === rows.length - 1) addRow();
    else if (key === "enter" || key === "arrowdown") goTo(Math.min(row + 1, rows.length - 1), column);
    else if (key === "Shift+enter" || key === "arrowup") goTo(row - 1, column);
    else if (key === "arrowleft" && selectionStart === 0) goTo(row, column - 1);
    else if (key === "arrowright" && selectionEnd === value.length) goTo(row, Math.min(column + 1, columns.length - 1));
    else return;
    event.preventDefault();
  };
  /** Cells that were copied in a spreadsheet come with tabs between them. */
  const onPaste = (event: ClipboardEvent) => {
    const copied = event.clipboardData?.getData("text/plain").replaceAll("\r\n", "\n").replace(/\n$/, "") ?? "";
    if (!/[\t\n]/.test(copied)) return;
    event.preventDefault();
    const tabs = delimited("\t");
    fill(
      tabs.split(copied).map(({ fields, note }) => (note ? (fields[0] ?? "").split("\t") : fields.map(tabs.shown))),
      false,
    );
    setCursor({ row: cursor.row, column: cursor.column });
  };

  const cell = (row: number, column: number) => {
    const isCurrent = row === cursor.row && column === cursor.column;
    const typed = isCurrent && cursor.typed?.trim() === cellAt(row, column).trim() ? cursor.typed : undefined;
    return (
      <textarea
        rows={1}
        wrap="off"
        spellcheck={false}
        data-cell={`${row} ${column}`}
        aria-label={row ? `${cellAt(0, column)}, row ${row}` : `Heading of column ${column + 1}`}
        value={typed ?? cellAt(row, column)}
        onFocus={() => isCurrent || setCursor({ row, column })}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
        onInput={({ currentTarget: { value } }) => {
          setCursor({ row, column, typed: value });
          fill([[value]], true);
        }}
      />
    );
  };
  return (
    <>
      <div class="toolbar">
        <Button icon={BetweenHorizontalEnd} look="quiet" onClick={addRow}>
          Add a row
        </Button>
        <Button icon={BetweenVerticalEnd} look="quiet" onClick={addColumn}>
          Add a column
        </Button>
        <Menu label="More for this table" icon={Ellipsis} side="left">
          <MenuItem icon={Trash2} disabled={!cursor.row || cursor.row >= rows.length} onClick={deleteRow}>
            Delete this row
          </MenuItem>
          <MenuItem icon={Trash2} disabled={columns.length < 2} onClick={deleteColumn}>
            Delete this column
          </MenuItem>
        </Menu>
        <span class="gap" />
        {children}
      </div>
      <div class="grid">
        <table ref={table} aria-label={about.name}>
          <tbody>
            {numbers.map((row) => (
              <tr
                key={row}
                class={classes(!row && "heading", errors.has(rows[row]) && "bad")}
                title={errors.get(rows[row])}
              >
                {row ? <th scope="row">{row}</th> : <td class="corner" />}
                {columns.map((column) => (
                  <td key={column} style={row ? {} : { minWidth: `calc(${Math.min(width(column), WIDEST)}ch + 18px)` }}>
                    {cell(row, column)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length - 1 > perPage && (
        <div class="toolbar">
          <IconButton
            icon={ChevronLeft}
            label="Earlier rows"
            disabled={first === 1}
            onClick={() => goTo(first - perPage, 0)}
          />
          Rows {first} to {numbers.at(-1)} of {rows.length - 1}
          <IconButton
            icon={ChevronRight}
            label="Later rows"
            disabled={first + perPage >= rows.length}
            onClick={() => goTo(first + perPage, 0)}
          />
        </div>
      )}
    </>
  );
}
