"""The report of `check` as one HTML page, on which the play of each finding can be stepped through."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from verifier.book import html
from verifier.book.replays import Replays, Snapshot
from verifier.book.svg import escaped
from verifier.errors import Problem, listed
from verifier.report import problems, verdicts
from verifier.report.pieces import excerpts
from verifier.results.verdicts import GameReport, Report, Result, Verdict


def check(report: Report) -> str:
    replays = Replays()
    title = listed(game.title for game in report.games[:3]) if len(report.games) <= 3 else f"{len(report.games)} games"
    return _page(title, verdicts.last_line(report), (line for game in report.games for line in _game(game, replays)))


def errors(found: Sequence[Problem]) -> str:
    return _page("the rules", "Nothing was checked, because they have mistakes.", [_pre(problems.problems(found))])


def _page(title: str, outcome: str, body: Iterable[str]) -> str:
    head = f'<header><h1>Check of {escaped(title)}</h1><p class="facts">{escaped(outcome)}</p></header>'
    parts = [head, "<main>", *body, "</main>"]
    return html.page(f"Check of {title}", parts, html.asset("findings.css"), html.asset("findings.js"))


def _text(text: str) -> str:
    """A message, with the names that it has in backticks as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escaped(text))


def _pre(text: str) -> str:
    return "<pre>" + "\n".join(map(escaped, text.expandtabs(4).split("\n"))) + "</pre>"


def _game(game: GameReport, replays: Replays) -> Iterator[str]:
    yield f"<h2>{escaped(game.title)}</h2>"
    for same in verdicts.faults(game):
        yield from ('<article class="finding">', *_fault(game, same, replays), "</article>")
    sizes: dict[str, list[Result]] = {}
    for result in game.results:
        sizes.setdefault(verdicts.size_of(result), []).append(result)
    covered = {size.label: size.covered for size in game.sizes}
    yield "<h3>Verdicts</h3>"
    for label, results in sizes.items():
        counts = Counter(result.verdict for result in results)
        totals = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
        name = "All sizes" if label == "all" else f"Size {label}"
        yield f"<details><summary><b>{escaped(name)}:</b> {totals}</summary>"
        yield from [f"<p>Covered: {escaped(covered[label])}.</p>"] if label in covered else []
        yield '<table><thead><tr><th scope="col">Verdict</th><th scope="col">Check</th></tr></thead><tbody>'
        for result in sorted(results, key=lambda result: result.verdict is Verdict.PROVED):
            check_ = escaped(f"{result.check} {result.name or ''}".strip())
            yield f'<tr><th scope="row" class="{result.verdict}">{result.verdict}</th>'
            yield f"<td><b>{check_}:</b> {_text(result.message)}</td></tr>"
        yield "</tbody></table></details>"
    yield from (f"<p>{_text(remark)}</p>" for remark in game.remarks)


def _fault(game: GameReport, same: Sequence[Result], replays: Replays) -> Iterator[str]:
    result, story = same[0], same[0].story
    kind = f'example "{result.name}"' if result.check == "example" else result.check
    yield f'<h3><span class="kind">{escaped(kind)}</span> {_text(result.message)}</h3>'
    if result.where:
        yield f'<p class="place">{escaped(str(result.where[0]))}</p>'
        yield _pre("\n".join(line[2:] for line in excerpts(result.where)))
    at_size = f", at the size {verdicts.size_of(result)}" if len(game.sizes) > 1 else ""
    how = "The shortest play" if result.shortest else "A play that leads there"
    forks = False
    for name, play in ((how + at_size, result.play), ("The other play", result.other_play)):
        if play is not None and (replay := replays.replay(result.game, result.flags, play)):
            yield from _stepper(name, replay.moments)
            if replay.ways:
                yield '<p><b>Now the rules allow each of these:</b></p><div class="ways">'
                yield from (f"<div><p>{escaped(way.told)}</p>{html.block(way.table)}</div>" for way in replay.ways)
                yield "</div>"
            forks |= bool(replay.ways)
    if story.details and not forks:
        yield _pre("\n".join(story.details))
    yield from [f"<p><strong>{_text(story.hint)}</strong></p>"] if story.hint else []
    yield "<details><summary>The whole finding as text, with every secret shown</summary>"
    yield _pre("\n".join(verdicts.fault(game, same))) + "</details>"


def _stepper(name: str, moments: Sequence[Snapshot]) -> Iterator[str]:
    """Without scripts, and on paper, it is a plain list of all the moments."""
    total = moments[-1].number
    yield f'<div class="play" role="group" aria-label="{escaped(name)}"><p class="title">{escaped(name)}</p>'
    yield '<div class="controls" hidden><button type="button" data-by="-1">Back</button>'
    yield f'<input type="range" min="0" max="{len(moments) - 1}" value="{len(moments) - 1}" aria-label="Snapshot">'
    yield '<button type="button" data-by="1">Next</button></div><div class="moments" aria-live="polite">'
    for moment in moments:
        yield f'<div class="moment"><p class="told"><b>{moment.number} of {total}.</b> {escaped(moment.told)}</p>'
        yield (
            html.block(moment.table)
            + (f'<p class="label">{moment.visibility}</p>' if moment.visibility else "")
            + "</div>"
        )
    yield "</div></div>"
