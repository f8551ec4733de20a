"""The end of a check's report: what is proved, what was only tried and how hard, and which rules no play reached."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from verifier.errors import at_most, counted, listed
from verifier.model.game import FindingKind, PropertyKind
from verifier.report import proofs, wording
from verifier.report.extents import covered
from verifier.report.faults import faults
from verifier.report.layout import marked, paragraphs, wrapped
from verifier.results import facts
from verifier.results.verdicts import EXAMPLE, Engine, GameReport, Report, Result, Verdict

_PROMISES: dict[str, str] = {
    FindingKind.GAP: "nobody gets stuck",
    FindingKind.CONFLICT: "no rules collide",
    FindingKind.OPEN_CHOICE: "every choice has a chooser",
    FindingKind.CONTESTED: "it is clear who acts",
    FindingKind.ENDLESS: "no rules loop",
    FindingKind.IMPOSSIBLE: "every step can be done",
    FindingKind.TRAP: "an end stays within reach",
    FindingKind.STALL: "the game always ends",
    FindingKind.LEAK: "there is no leak",
    FindingKind.UNCLEAR: "no open question matters",
}
"""What it means that a game has no finding of a kind."""
_STOP_PLAY = (FindingKind.GAP, FindingKind.IMPOSSIBLE, FindingKind.ENDLESS)
_ROLES = {"failed": "bad", "proved": "good"}
_LABEL_WIDTH = 13
_MOST_NAMES = 8


def heading(report: Report) -> list[str]:
    return wrapped(f"Checking {listed(at_most((game.title for game in report.games), 4))} ...", 0)


def summary(report: Report, verbose: bool = False, explain: bool = False) -> list[str]:
    blocks: list[Iterable[str]] = []
    for game in report.games:
        blocks += proofs.doubts(game) if verbose or explain else []
        blocks += proofs.explained(game) if explain else []
    return paragraphs((*blocks, *(_game(game, verbose) for game in report.games), _coloured_last_line(report)))


def by_size(game: GameReport) -> dict[str, list[Result]]:
    found: dict[str, list[Result]] = {size.label: [] for size in game.sizes}
    for result in game.results:
        found.setdefault(result.size_label, []).append(result)
    return found


def _game(game: GameReport, verbose: bool) -> Iterator[str]:
    yield marked(f"{game.title} ({game.path})", strong=game.title)
    sizes = {size.label: size for size in game.sizes}
    proved_before: dict[str, str] = {}
    for label, every in by_size(game).items():
        if results := [result for result in every if result.check != FindingKind.UNUSED]:
            if size := sizes.get(label):
                yield from wrapped(f"{label}, {counted(size.players, 'player')}: {covered(size.extent)}", 2, 4)
            else:
                yield f"  {label}: only its examples" if results[0].check == EXAMPLE else f"  {label}: interrupted"
            yield from _each_verdict(results) if verbose else _size(results, game, proved_before)
    for result in game.results:
        if result.check == FindingKind.UNUSED:
            is_proved = result.verdict is Verdict.PROVED
            yield from wrapped("every rule is reached by some play" if is_proved else f"unused: {result.message}", 2)
    for remark in wording.remarks(game):
        yield from wrapped(remark, 2)


def _entry(label: str, *texts: str) -> Iterator[str]:
    """The first text beside the label, and each other on a line of its own under that."""
    first, *rest = wrapped(f"{label + ':':<{_LABEL_WIDTH}}{texts[0]}", 4, _LABEL_WIDTH)
    yield marked(first, **{_ROLES.get(label, "unsure"): label})
    yield from rest
    yield from (row for text in texts[1:] for row in wrapped(text, 4 + _LABEL_WIDTH))


def _each_verdict(results: Sequence[Result]) -> Iterator[str]:
    for result in results:
        yield from wrapped(f"{result.verdict:<9} {result.title}: {result.message}", 4, 10)


def _size(results: Sequence[Result], game: GameReport, proved_before: dict[str, str]) -> Iterator[str]:
    """`proved_before` has the size at which each list of proved checks was first written out."""
    label = results[0].size_label
    with_verdict = {verdict: [result for result in results if result.verdict is verdict] for verdict in Verdict}
    if failed := with_verdict[Verdict.FAILED]:
        names = Counter(result.title if result.check == EXAMPLE else result.subject for result in failed)
        yield from _entry("failed", ", ".join(at_most(_with_counts(names, "times"), _MOST_NAMES)))
    for result in with_verdict[Verdict.ACCEPTED]:
        yield from _entry("accepted", f"{result.check}: {result.message}")
    if proved := with_verdict[Verdict.PROVED]:
        text = _proved(proved, results)
        first = proved_before.setdefault(text, label)
        notes = list(_fine_print(proved, failed + with_verdict[Verdict.ACCEPTED]))
        yield from _entry("proved", text if first == label else f"the same as at {first}", *notes)
    if bounded := [result for result in with_verdict[Verdict.UNDECIDED] if result.within_bounds]:
        doubts = {wording.bound_in_doubt(each.fact): None for each in bounded if isinstance(each.fact, facts.NotSeen)}
        note = f"That is proved for every play that stays within {wording.bounds(bounded)}; {'; '.join(doubts)}."
        yield from _entry("in bounds", _proved(bounded, results), note)
    if undecided := [result for result in with_verdict[Verdict.UNDECIDED] if not result.within_bounds]:
        leads = {each.subject: each.fact.suspicion for each in undecided if isinstance(each.fact, facts.NotSeen)}
        notes = [f"{name}: {wording.suspicion(lead)}." for name, lead in leads.items() if lead]
        notes += [*_never_seen(undecided), *_proved_when_smaller(undecided), *_obstacles(undecided)]
        if any(isinstance(each.obstacle, facts.Unproved) and each.obstacle.ran_out for each in undecided):
            notes.append("Z3 had not finished. More time may decide more: `--time` takes a number of seconds.")
        if elsewhere := _proved_elsewhere(undecided, game):
            notes.insert(0, f"{'These are' if undecided[1:] else 'It is'} proved only at {listed(elsewhere)}.")
        yield from _entry("only tried", _tried(undecided), *notes)


def _with_counts(names: Counter[str], unit: str) -> list[str]:
    return [name if count == 1 else f"{name} ({count} {unit})" for name, count in names.items()]


def promise(result: Result) -> str:
    if isinstance(result.fact, facts.NotSeen) and result.fact.in_part and result.name is None:
        return f"there is no other `{result.check}`"
    return _PROMISES.get(result.check, f"there is no {result.check}")


def _proved(results: Sequence[Result], every: Sequence[Result]) -> str:
    """Some of `every` result at one size."""
    parts = [promise(result) for result in results if result.name is None]
    parts += _claims_that_hold(_cases(results), _cases(every))
    if examples := sum(result.check == EXAMPLE for result in results):
        parts.append(f"{counted(examples, 'example')} {'plays' if examples == 1 else 'play'} as written")
    return "; ".join(parts)


def _cases(results: Sequence[Result]) -> Counter[str]:
    return Counter(result.subject for result in results if result.name is not None and result.check != EXAMPLE)


def _claims_that_hold(holding: Counter[str], every: Counter[str]) -> Iterator[str]:
    """They are named unless they are all that there are."""
    if whole := [name for name, cases in holding.items() if cases == every[name]]:
        cases = sum(every[name] for name in whole)
        in_cases = "" if cases == len(whole) else " in both cases" if cases == 2 else f" in all {cases:,} cases"
        names = f" ({', '.join(at_most(whole, _MOST_NAMES))})" if len(whole) < len(every) else ""
        yield f"{counted(len(whole), 'claim')} of yours {'holds' if len(whole) == 1 else 'hold'}{in_cases}{names}"
    in_part = (f"{name} in {cases:,} of {every[name]:,} cases" for name, cases in holding.items() if name not in whole)
    yield from at_most(in_part, _MOST_NAMES)


def _never_seen(undecided: Sequence[Result]) -> Iterator[str]:
    possible = (each for each in undecided if each.check == PropertyKind.POSSIBLE)
    if unseen := [
        str(each.name) for each in possible if isinstance(each.fact, facts.NotSeen) and not each.fact.in_part
    ]:
        yield f"{', '.join(at_most(unseen, _MOST_NAMES))}: no play was found in which that happens."


def _fine_print(proved: Sequence[Result], found: Sequence[Result]) -> Iterator[str]:
    if by_z3 := sum(result.by is Engine.Z3 for result in proved):
        yield f"For {by_z3:,} of these, the proof is by the solver Z3 and not by trying."
    if any(each.check == FindingKind.LEAK and each.fact is not facts.Simple.NO_SECRETS for each in proved):
        yield (
            "`leak` covers the moves on offer, cards moved in plain view, and who is asked. A player may work out more."
        )
    if some_plays_stop(found):
        yield "That holds up to where a fault stops the play. Nothing is known of what would follow."


def some_plays_stop(results: Iterable[Result]) -> bool:
    return any(each.check in _STOP_PLAY and each.verdict in (Verdict.FAILED, Verdict.ACCEPTED) for each in results)


def _tried(results: Sequence[Result]) -> str:
    parts = {f"that {promise(result)} ({result.check})": None for result in results if result.name is None}
    names = at_most(_with_counts(Counter(result.subject for result in results if result.name), "cases"), _MOST_NAMES)
    return "; ".join((*parts, *names))


def _obstacles(results: Sequence[Result]) -> Iterator[str]:
    """Why they are not proved, where that is known."""
    names: dict[str, dict[str, None]] = {}
    for result in results:
        if why := _why_not_proved(result):
            names.setdefault(why, {})[result.subject] = None
    subjects = {result.subject for result in results}
    for why, own in names.items():
        yield f"{why[0].upper()}{why[1:]}." if own.keys() == subjects else f"{listed(at_most(own, 6))}: {why}."


def _why_not_proved(result: Result) -> str:
    match obstacle := result.obstacle:
        case facts.Beyond():
            return wording.beyond(obstacle)
        case facts.CutShort():
            return wording.CUT_SHORT[obstacle]
        case facts.Unproved(reason=reason, state=state, shortages=shortages, question=question, ran_out=ran_out):
            if question:
                lead = "an answer may help Z3" if ran_out else "Z3 needs an answer"
                reason = f"{lead}. {wording.for_the_author(question)}? `-v` says how to give it"
            elif state:
                reason = "Z3 cannot rule out one situation; `-v` shows it"
            return "; ".join(filter(None, (reason, *wording.z3_short_of(shortages))))
    return ""


def _proved_when_smaller(undecided: Sequence[Result]) -> Iterator[str]:
    names: dict[str, dict[str, None]] = {}
    for result in undecided:
        if isinstance(result.fact, facts.NotSeen) and result.fact.proved_with:
            names.setdefault(wording.proved_with(result.fact), {})[result.name or result.check] = None
    return (f"{', '.join(at_most(own, _MOST_NAMES))}: {words}." for words, own in names.items())


def _proved_elsewhere(undecided: Sequence[Result], game: GameReport) -> list[str]:
    """The sizes at which all of these are proved."""
    wanted = {(result.check, result.subject) for result in undecided}
    sizes = []
    for label, results in by_size(game).items():
        own = [result for result in results if (result.check, result.subject) in wanted]
        if {(r.check, r.subject) for r in own} == wanted and all(r.verdict is Verdict.PROVED for r in own):
            sizes.append(label)
    return sizes


def last_line(report: Report) -> str:
    counts = Counter(result.verdict for result in report.results)
    proved, tried, accepted = counts[Verdict.PROVED], counts[Verdict.UNDECIDED], counts[Verdict.ACCEPTED]
    totals = [f"{counted(proved, 'check')} proved"]
    if bounded := [result for result in report.results if result.within_bounds]:
        totals.append(f"{len(bounded):,} only within {wording.bounds(bounded)}")
    if tried > len(bounded):
        totals.append(f"{tried - len(bounded):,} only tried")
    if accepted:
        totals.append(f"{counted(accepted, 'finding')} accepted")
    if number := sum(len(faults(game)) for game in report.games):
        line = f"{counted(number, 'fault')} to mend. Beside that: {', '.join(totals)}."
    elif tried or report.interrupted:
        line = f"Not fully proved: no fault turned up, but there may still be one. {', '.join(totals)}."
    else:
        line = f"Fully proved: there is no fault to mend at the sizes above. {', '.join(totals)}."
    return f"Interrupted. {line}" if report.interrupted else line


def _coloured_last_line(report: Report) -> list[str]:
    line = last_line(report)
    role = "bad" if report.failed else "unsure" if report.undecided or report.interrupted else "good"
    return [marked(line, **{role: line})]
