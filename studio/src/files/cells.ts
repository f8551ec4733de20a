/** The text of a table as rows of cells. An edit rewrites the cell that it touches, and leaves all else as it is. */

export interface Row {
  /** Each as it is written, with its quotes and spaces. A comment or a ruler has one, and is a `note`. */
  readonly fields: readonly string[];
  readonly note: boolean;
}

export interface Format {
  split(text: string): Row[];
  join(rows: readonly Row[]): string;
  shown(field: string): string;
  written(cell: string): string;
}

const NOTE = /^("?sep=|#(?![\d,;|\t]|N\/A|[A-Z/0]+[!?])|```|\|[ :|]*-[-:| ]*$)/i;

/** CSV, TSV and the like. */
export function delimited(separator: string): Format {
  const mark = separator.replace(/[\\\]^|.*+?$(){}[]/g, "\\$&");
  const field = new RegExp(` *"[^"]*(?:""[^"]*)*" *(?=${mark}|\\n|$)|[^${mark}\\n]*`, "y");
  return {
    split(text) {
      const rows: Row[] = [];
      for (let at = 0; at <= text.length; at++) {
        const end = text.indexOf("\n", at);
        const line = text.slice(at, end < 0 ? undefined : end);
        if (!line.trim() || NOTE.test(line)) {
          rows.push({ fields: [line], note: true });
          at += line.length;
          continue;
        }
        const fields: string[] = [];
        do {
          field.lastIndex = at + Math.sign(fields.length);
          fields.push(field.exec(text)?.[0] ?? "");
          at = field.lastIndex;
        } while (text[at] === separator);
        rows.push({ fields, note: false });
      }
      return rows;
    },
    join: (rows) => rows.map(({ fields, note }) => fields.join(separator) || (note ? "" : '""')).join("\n"),
    shown(field) {
      const quoted = /^ *"([^"]*(?:""[^"]*)*)" *$/.exec(field);
      return quoted ? (quoted[1] ?? "").replaceAll('""', '"') : field.trim();
    },
    written: (cell) => (/["\n]|^#/.test(cell) || cell.includes(separator) ? `"${cell.replaceAll('"', '""')}"` : cell),
  };
}

/** The rows of a `table` in a rules file. Its columns are lined up again after each edit. */
export function inRules(indent: string): Format {
  return {
    split: (text) =>
      text.split("\n").map((line) => {
        const cells = /^\s*\|(.*)\|\s*$/.exec(line)?.[1];
        if (cells === undefined || NOTE.test(line.trim())) return { fields: [line], note: true };
        const fields = [...`${cells}|`.matchAll(/((?:"(?:\\.|[^"\\])*"|[^|])*)\|/g)];
        return { fields: fields.map((found) => found[1]?.trim() ?? ""), note: false };
      }),
    join(rows) {
      const widths: number[] = [];
      for (const { fields } of rows.filter((row) => !row.note)) {
        fields.forEach((field, at) => {
          widths[at] = Math.max(widths[at] ?? 0, field.length);
        });
      }
      const line = (fields: readonly string[]) => widths.map((width, at) => (fields[at] ?? "").padEnd(width));
      return rows.map((row) => (row.note ? row.fields[0] : `${indent}| ${line(row.fields).join(" | ")} |`)).join("\n");
    },
    shown: (field) => field,
    written: (cell) => cell.replaceAll("\n", " ").trim(),
  };
}

export function withCell(row: Row, column: number, field: string): Row {
  const fields = Array.from({ length: Math.max(row.fields.length, column + 1) }, (_, at) => row.fields[at] ?? "");
  return { ...row, fields: fields.with(column, field) };
}
