/** Small helpers for text. */

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function spaced(name: string): string {
  return capital(name.replaceAll("_", " "));
}

export function sentence(text: string): string {
  return capital(text) + (/[.?!:]$|^$/.test(text) ? "" : ".");
}

/** A message of ruleproof's, in which words of a rules file stand between backticks. */
export function Words({ text }: { text: string }) {
  return (
    <>
      {text
        .split(/`([^`]*)`/)
        .map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : piece.replace(/"([^"]*)"/g, "“$1”")))}
    </>
  );
}

export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}

export const COMMAND_KEY = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘" : "Ctrl+";
