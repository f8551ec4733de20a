/** Underlines errors and findings in the editors. */

import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { useEffect } from "preact/hooks";
import type { Finding } from "../channel/messages";
import type { Document } from "../files/document";
import type { Game } from "../files/game";
import { complain } from "../ui/toasts";
import { applyEverywhere, offsetOf } from "./actions";

const MILLISECONDS_BEFORE_FIXES = 500;

export function useMarks(game: Game, findings: readonly Finding[], showFinding: (key: string) => void): void {
  const problems = game.language.problems.value;
  const inView = game.documents.value.get(game.inView.value);

  useEffect(() => {
    if (!inView) return;
    const marks = [...errorsIn(inView, game), ...findingsIn(inView, findings, showFinding)];
    inView.view.dispatch(setDiagnostics(inView.view.state, marks));
    const own = problems.filter((problem) => problem.path === inView.path);
    if (!own.length || own.some((problem) => problem.fix)) return;
    const timer = setTimeout(() => game.language.findFixes(inView), MILLISECONDS_BEFORE_FIXES);
    return () => clearTimeout(timer);
  }, [game, inView, problems, findings, showFinding]);
}

function errorsIn({ path, view }: Document, game: Game): Diagnostic[] {
  return game.language.problems.value
    .filter((problem) => problem.path === path)
    .map(({ range, message, isError, fix }) => ({
      from: offsetOf(view.state.doc, range.start),
      to: offsetOf(view.state.doc, range.end),
      severity: isError ? "error" : "info",
      message: message.replaceAll("`", ""),
      actions: fix ? [{ name: fix.title, apply: () => applyEverywhere(game, fix.edit).catch(complain) }] : [],
    }));
}

function findingsIn({ path, view }: Document, findings: readonly Finding[], show: (key: string) => void): Diagnostic[] {
  return findings.flatMap(({ key, headline, quotes }) =>
    quotes
      .filter(({ place }) => place.path === path && place.line <= view.state.doc.lines)
      .map(({ place }) => ({
        from: offsetOf(view.state.doc, { line: place.line - 1, character: place.column - 1 }),
        to: view.state.doc.line(place.line).to,
        severity: "warning" as const,
        message: headline.replaceAll("`", ""),
        actions: [{ name: "Show", apply: () => show(key) }],
      })),
  );
}
