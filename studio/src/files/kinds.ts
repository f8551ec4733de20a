/** What a file is, by its name. */

export type Kind = "rules" | "table" | "workbook" | "picture" | "record" | "text";

export function kindOf(path: string): Kind {
  if (/\.rules$/i.test(path)) return "rules";
  if (/\.[ct]sv$/i.test(path)) return "table";
  if (/\.xls[xm]$/i.test(path)) return "workbook";
  if (path.endsWith(".confirmed.json")) return "record";
  return /\.(png|jpe?g|svg)$/i.test(path) ? "picture" : "text";
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** With its last slash, or empty at the top. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}
