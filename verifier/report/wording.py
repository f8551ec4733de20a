"""The facts of a result in words: what is so, the details, and how to mend it. Every format of a report uses these."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, assert_never

from verifier.errors import at_most, counted, listed, ticked
from verifier.model.game import FindingKind, PropertyKind
from verifier.report import table, traits
from verifier.report.extents import covered
from verifier.results import facts
from verifier.results.comparisons import Difference
from verifier.results.facts import CutShort, Shortage, Simple
from verifier.results.verdicts import GameReport, Report, Result, Verdict, named


class Words(NamedTuple):
    message: str
    hint: str = ""
    details: Sequence[str] = ()


NO_FINDING: dict[str, str] = {
    FindingKind.GAP: "something applies in every unfinished position",
    FindingKind.CONFLICT: "no two duties collide",
    FindingKind.OPEN_CHOICE: "no rule leaves a choice open",
    FindingKind.CONTESTED: "it is always clear who acts",
    FindingKind.ENDLESS: "rules never go round in a circle",
    FindingKind.IMPOSSIBLE: "no step demands what cannot be done",
    FindingKind.TRAP: "the game can end from every position",
    FindingKind.STALL: "the game ends, whatever the players do",
    FindingKind.LEAK: "whoever is to move can tell which moves are allowed, and neither other kind of leak occurs",
    FindingKind.UNUSED: "some play reaches every step, every phase and the scope of every property",
    FindingKind.UNCLEAR: "the readings of each question that has no ruling are the same",
}
_SIMPLE = {
    Simple.NO_SECRETS: "the game has no secrets",
    Simple.NO_MOVE_READS_A_SECRET: "no move depends on a secret",
    Simple.NO_OPEN_QUESTION: "no question is left open",
    Simple.HOLDS: "it holds",
    Simple.HOLDS_EMPTILY: "it holds only because no play reaches its scope",
    Simple.SHOWN_BY_A_PLAY: "this play shows it",
    Simple.PLAYS_AS_WRITTEN: "it plays as written",
}
CUT_SHORT = {
    CutShort.PLAYS_STOP: "some plays stop at a fault",
    CutShort.FAULTY_SEEN_BY: "a `seen by` cannot be worked out",
    CutShort.PLAY_FORKS: "in some positions nothing says how play goes on",
    CutShort.ACCEPTED_STALL: "only one stall is looked for",
    CutShort.INTERRUPTED: "it was interrupted before all positions were looked at for this",
    CutShort.MEMORY: "memory ran short before all positions were looked at for this",
}
_Z3_SHORT_OF = {
    Shortage.MEMORY: "there was too little memory for Z3 to finish",
    Shortage.TIME: "the clock stopped Z3 on a question, so a faster machine may decide this",
}
_CHEAPER = {
    "arguments": "Each combination of its arguments is tried. Take them from what is there, as in `card in hand[p]`, "
    "or let them be chosen one after another, each in a step of its own.",
    "repeat": "Its `repeat` is worked out anew each time. Keep the result in a `state`, and set that where it changes.",
    "loop": "It runs through many values each time. Loop over only those that matter, such as the neighbours, "
    "or keep the result in a `state`, and set that where it changes.",
}
_LONGEST_LOOP = 12
_MEND_STOPS_FIRST = " Some plays stop at a fault; mend those first."
_MOST_REASONS, _MOST_MISSES = 9, 4


def worded(result: Result) -> Result:
    """The result with its `message`, `covered` and `flags`."""
    message = words(result).message
    if result.readings and result.verdict is Verdict.FAILED:
        message = f"with {named(result.readings)}, {message}"
    if result.story.too_large:
        message += " (there is too little memory to show the play)"
    if result.accepted_because is not None:
        message += f". Accepted: {result.accepted_because}"
    return replace(result, message=message, covered=covered(result.extent), flags=result.request.flags)


def worded_report(report: Report) -> Report:
    return replace(
        report, games=tuple(replace(game, results=tuple(map(worded, game.results))) for game in report.games)
    )


def words(result: Result) -> Words:
    said = _words(result)
    if questions := result.story.open_questions:
        return said._replace(hint=f"{said.hint} A ruling on {ticked(questions, 'or')} may settle it already.")
    return said


def _words(result: Result) -> Words:
    match fact := result.fact:
        case Simple.NO_FINDING:
            return Words(NO_FINDING[result.check])
        case Simple.NO_END:
            hint = "Add a rule with `end with winner ...`, `end with shared winners ...` or `end with no winner`."
            return Words("the game can never end: no step has an `end`", hint)
        case Simple.READINGS_NOT_TOLD_APART:
            message = f"`{result.name}` has no ruling; no play that was tried tells its readings apart"
            return Words(f"{message}. `ruleproof questions` says how far that holds")
        case Simple():
            return Words(_SIMPLE[fact])
        case facts.Gap():
            hint = "Say what happens then: add a step for this case, such as a `rule ... otherwise`."
            return Words(f"the game is not over, and nothing applies in `{fact.phase}`", hint, list(near_misses(fact)))
        case facts.Fork():
            return _fork(result.check, fact.ways)
        case facts.Endless():
            return _endless(fact, len(result.steps))
        case facts.Trap(steps):
            detail = f"Whatever is played from here, the game goes on for ever: it comes down to {ticked(steps)}."
            hint = "Add a rule that ends the game in this case, or keep play from getting here."
            return Words("from here the game can never end", hint, [detail])
        case facts.Stall():
            return _stall(fact)
        case facts.Impossible():
            return _impossible(fact)
        case facts.Leak():
            return _leak(fact)
        case facts.PlainView():
            return _plain_view(fact)
        case facts.Declined():
            return _declined(fact)
        case facts.Shown(way, secret):
            hint = f"Hide the arguments of `{way.step}` with `seen by`, or keep `{secret}` out of what the player sees."
            return Words(f"`{result.name}` happens", hint, [f"The next step, {way.call}, shows `{secret}`."])
        case facts.Unused():
            return _unused(fact, result.verdict)
        case Difference():
            return _unclear(result, fact)
        case facts.Broken():
            return _broken(result, fact)
        case facts.OutOfReach():
            return _out_of_reach(result, fact)
        case facts.ExampleFails(reason):
            return Words(reason, "Mend the rules, or the example if it is out of date.")
        case facts.NoFigure():
            return _no_figure(fact)
        case facts.Beyond():
            return Words(beyond(fact))
        case facts.NotSeen():
            return _not_seen(result, fact)
        case facts.NotBuilt():
            return Words(_not_built(fact), fact.hint)
        case facts.Cleared():
            return Words(_cleared(fact))
    assert_never(fact)


# ---- Findings


def near_misses(gap: facts.Gap) -> Iterator[str]:
    yield "What came nearest to being allowed:" if gap.misses else "This phase has no steps."
    shown, quoted = gap.misses[:_MOST_MISSES], set()
    for way, sentence, reason, alike in shown:
        who = f"{way.actor}: " if way.player else ""
        yield f"  {who}{way.label} (and {alike:,} more like it)" if alike else f"  {who}{way.label}"
        if sentence and way.step not in quoted:
            quoted.add(way.step)
            yield f'    "{sentence}"'
        yield f"    Not allowed: {reason}."
    if others := {miss.way.step: None for miss in gap.misses if all(miss.way.step != each.way.step for each in shown)}:
        yield f"  Further off: {listed(at_most(others, 8))}."


def _fork(check: str, ways: Sequence[facts.Way]) -> Words:
    a, b = ways
    if a.leads_to or b.leads_to:
        rows = [(f"{way.call} first", _leads_to(way.leads_to)) for way in ways]
    else:
        rows = [(way.call, f"{way.actor}: {way.label}") for way in ways]
    width = max(len(name) for name, _ in rows)
    details = ["Now it can go two ways:", *(f"  {name:<{width}}   {text}" for name, text in rows)]
    if check == FindingKind.CONFLICT:
        message = f"{ticked(dict.fromkeys((a.step, b.step)))} both apply, and nothing says which comes first"
        hint = f"Say which one gives way (`{a.step} overrides {b.step}`, or the reverse), or narrow one of them."
    elif check == FindingKind.OPEN_CHOICE:
        message = f"nobody is named to choose how `{a.step}` happens"
        hint = f"Name who chooses (`must move {a.step} ... by`), leave it to `chance`, or narrow the rule."
    else:
        message = f"{a.actor} and {b.actor} could both act, and nothing says who does".replace("Chance", "chance")
        hint = "Narrow them so that only one can act, say which `overrides`, or let all pick at once with `by each`."
    return Words(message, hint, details)


def _leads_to(end: facts.Contrast | facts.Stop | None) -> str:
    if isinstance(end, facts.Stop):
        return f"play stops: {end.reason or 'rules go round for ever'}"
    return _contrast(end) if end else "play goes on"


def _contrast(contrast: facts.Contrast) -> str:
    parts = at_most((f"{place} is {value}" for place, value in contrast.values), 4, "{} more things differ")
    if contrast.phase:
        parts.append(f"play stands in {contrast.phase}")
    return contrast.outcome or listed(parts) or "what `once` or `then` remembers differs"


def _endless(fact: facts.Endless, rules: int) -> Words:
    hint = "Let one of them make its own condition false, mark it `once`, or say which `overrides`."
    if rules == 1:
        hint = "Let it make its own condition false or `go` elsewhere, or mark it `once` if it has no `go`."
    detail = f"From here, {listed(fact.calls[:8])} can lead back to this very moment."
    if fact.grows:
        detail = f"From here, {listed(fact.calls[:8])} can go round for ever. After one round, {_contrast(fact.grows)}."
        detail += " Nothing else changes, and no rule stops it."
    return Words(f"{ticked(fact.steps)} can happen again and again without end", hint, [detail])


def who_stalls(fact: facts.Stall) -> str:
    players = listed(f"Player {player}" for player in fact.keepers)
    return f"{players} can keep the game going for ever" if players else "the game can go on for ever"


def _stall(fact: facts.Stall) -> Words:
    steps = at_most((f"  {way.actor}: {way.label}" for way in fact.loop), _LONGEST_LOOP, "  and {} more steps")
    details = ["From here, this can be played again and again:", *steps]
    if not all(way.player for way in fact.loop):
        details.append("No outcome of chance can force an end.")
    hint = "Forbid or limit the repetition, or end the game after it. If it is meant, remove `always ends`."
    return Words(who_stalls(fact), hint, details)


def _impossible(fact: facts.Impossible) -> Words:
    hint, details = "Say what happens in this case, or rule it out with a `when`.", []
    if fact.past_a_bound:
        hint += " If the limit is too tight, widen it; if the real game has none, mark it `open`."
    if fact.step and not fact.ways:
        details.append(f"So nobody can tell whether `{fact.step}` applies.")
    return Words(fact.reason, hint, details)


def _leak(fact: facts.Leak) -> Words:
    details = (
        f"Here {_contrast(fact.here)}, and {fact.way.call} is {'allowed' if fact.allowed else 'not allowed'}.",
        f"After another play {_contrast(fact.there)}, and it {'is not' if fact.allowed else 'is'}.",
        f"To {fact.way.actor} the two look alike.",
    )
    hint = "Let the move be tried in both, and settle in its body what comes of it; or let the player see the secret."
    return Words(f"whether `{fact.way.step}` is allowed gives away a secret", hint, details)


def _plain_view(fact: facts.PlainView) -> Words:
    way = fact.way
    detail = f"Player {fact.onlooker} sees the next step, {way.call}, and is not meant to see `{fact.secret}`."
    hint = f"Say with `seen by` who sees the arguments of `{way.step}`. If all are meant to, accept the leak."
    return Words(f"`{way.step}` puts something into the secret `{fact.secret}` in plain view", hint, [detail])


def _declined(fact: facts.Declined) -> Words:
    way, onlooker = fact.way, f"Player {fact.onlooker}"
    secrets = f", which differs in {ticked(fact.secrets[:4])}" if fact.secrets else ""
    details = (
        f"Here {way.actor} is asked, and may answer {way.call}.",
        f"After another play{secrets}, {way.actor} is not asked.",
        f"To {onlooker} the two look alike, before and after. So the answer does nothing but tell them apart.",
    )
    hint = f"Ask in both cases, with `{way.step}` allowed whatever is held. If it is meant to show, accept the leak."
    return Words(f"being asked whether to `{way.step}` gives away a secret", hint, details)


def part(each: facts.Part) -> str:
    return f"the scope of `{each.name}`" if each.kind == "scope" else f"the {each.kind} `{each.name}`"


def _unused(fact: facts.Unused, verdict: Verdict) -> Words:
    hint = "If it is not needed, remove it."
    clauses = [f"`{line}` matches no finding{'' if fact.certain else ' so far'}" for line in fact.accepts]
    if fact.parts:
        clauses.insert(0, f"no play{'' if fact.certain else ' that was tried'} reaches {listed(map(part, fact.parts))}")
        hint = f"See what keeps play from getting there. {hint}{_MEND_STOPS_FIRST if fact.some_plays_stop else ''}"
    if fact.sizes_left_out:
        sizes = listed(f"the size `{name}`" for name in fact.sizes_left_out)
        clauses.append(f"{sizes} may need it: try `--size all`, with no `--set`")
    if verdict is Verdict.UNDECIDED:
        clauses += z3_short_of(fact.shortages)
    return Words("; ".join(clauses), hint)


def _unclear(result: Result, difference: Difference) -> Words:
    first, second = difference.branches
    details = [
        f"With `{each.name}`: {'. '.join((*(step.text for step in each.steps[:4]), *traits.of_branch(each)))}."
        for each in difference.branches
    ]
    hint = f'Add a line such as `ruling {first.name} because "..."`. `ruleproof questions` shows how often it matters.'
    message = f"`{result.name}` has no ruling, and its readings `{first.name}` and `{second.name}` differ"
    return Words(message, hint, details)


# ---- Properties and figures


def _broken(result: Result, fact: facts.Broken) -> Words:
    hint, reason = "Mend the rules that lead here, or the property if it asks too much.", fact.reason
    if fact.has_error:
        predicate = "cannot be worked out"
        hint = "Guard that part with `and` or `if`, or say where the property applies with `in` or `at`."
    elif result.check == PropertyKind.ALWAYS_POSSIBLE:
        predicate, reason = "is no longer possible", "no play leads to it any more"
    else:
        predicate = "happens" if result.check == PropertyKind.NEVER else "does not hold"
    when = f"Just before {fact.before}" if fact.before else "Here"
    return Words(f"`{result.name}` {predicate}", hint, [f"{when} {reason}."] if reason else [])


def _out_of_reach(result: Result, fact: facts.OutOfReach) -> Words:
    hint, details = "Change the rules so that it can happen, or the property if it asks too much.", []
    if fact.some_plays_stop:
        hint += _MEND_STOPS_FIRST
    if result.reasons:
        reasons = at_most(result.reasons, _MOST_REASONS, "and {} more, which `--explain` prints")
        details = ["It cannot be done, because these hold in every game:", *(f"  {reason}" for reason in reasons)]
    elif fact.by_proof:
        details = ["It cannot be done: the rules and the property contradict each other, whatever is on the table."]
    return Words(f"no play leads to `{result.name}`", hint, details)


def _no_figure(fact: facts.NoFigure) -> Words:
    if fact.reason:
        hint = "Narrow it with `in` or `at`, or test for this case first."
        return Words(f"`{fact.name}` cannot be worked out: {fact.reason}", hint)
    message = f"`{fact.name}` depends on which of {ticked(fact.rules)} comes first, and nothing says which does"
    return Words(message, "The order makes no difference to the game. Count something that is the same in every order.")


# ---- What is undecided


def beyond(fact: facts.Beyond) -> str:
    return f"not checked beyond {fact.place}, where {fact.reason}"


def z3_short_of(shortages: Collection[Shortage]) -> list[str]:
    return [note for shortage, note in _Z3_SHORT_OF.items() if shortage in shortages]


def suspicion(lead: facts.CutOff | facts.InExample) -> str:
    if isinstance(lead, facts.InExample):
        return f'the example "{lead.title}" runs into it, but no play was found that leads to its `given` position'
    plays = f"{lead.unfinished:,} of {counted(lead.games, 'random game')}" if lead.unfinished else "some guided plays"
    where = f", going round in {ticked(lead.phases)}" if lead.phases else ""
    return f"{plays} did not end and had to be cut off{where}"


def bounds(results: Iterable[Result]) -> str:
    """What plays must stay within for these to hold."""
    own = [result.fact for result in results if isinstance(result.fact, facts.NotSeen)]
    return " or ".join({"the `open` bounds" if fact.has_open_bounds else "ruleproof's limits": None for fact in own})


def bound_in_doubt(fact: facts.NotSeen) -> str:
    if isinstance(fact.obstacle, facts.Beyond):
        return beyond(fact.obstacle)
    what = "one is passed" if fact.has_open_bounds else "a number or a collection grows too large to work with"
    return f"Z3 cannot rule out that {what}" + f" in `{fact.bounds_doubted_in}`" * bool(fact.bounds_doubted_in)


def _not_seen(result: Result, fact: facts.NotSeen) -> Words:
    if fact.within_bounds:
        holds = "it holds" if result.name else "there is no other" if fact.in_part else NO_FINDING[result.check]
        return Words(f"in every play that stays within {bounds([result])}, {holds}; {bound_in_doubt(fact)}")
    said = _why_not_seen(result, fact)
    more = [suspicion(fact.suspicion)] if fact.suspicion else []
    more += [f"it is {proved_with(fact)}"] if fact.proved_with else []
    return said._replace(message="; ".join((said.message, *more)))


def proved_with(fact: facts.NotSeen) -> str:
    return f"proved only for a smaller game, with {listed(f'{name} = {value}' for name, value in fact.proved_with)}"


def _why_not_seen(result: Result, fact: facts.NotSeen) -> Words:
    if result.name is None:
        seen = "no other was found" if fact.in_part else "none was found"
    elif result.check == PropertyKind.POSSIBLE:
        seen = "a play shows it, and it has no error" if fact.in_part else "no play shows it"
    else:
        seen = "no play breaks it"
    obstacle = fact.obstacle
    if isinstance(obstacle, CutShort):
        return Words(f"{seen}, but {CUT_SHORT[obstacle]}")
    if isinstance(obstacle, facts.Beyond):
        return Words(f"{seen}; {beyond(obstacle)}")
    why, hint, details = obstacle.reason, "", []
    if obstacle.state:
        doubt = f"{'play gets to' if obstacle.is_reached else 'Z3 cannot rule out'} a state in which {obstacle.reason}"
        why, details = f"{doubt}: {'; '.join(table.situation(obstacle.state))}", [f"{doubt[0].upper()}{doubt[1:]}."]
        hint = " ".join(_what_would_help(result, obstacle))
    clauses = (f"{seen} in what was covered", why, *z3_short_of(obstacle.shortages))
    return Words("; ".join(filter(None, clauses)), hint, details)


def _what_would_help(result: Result, obstacle: facts.Unproved) -> Iterator[str]:
    """A line to paste comes last, after a line break."""
    if result.check == FindingKind.TRAP:
        yield "If the game can still end from there, say in a `progress` line what runs out on the way."
    if asked := obstacle.question:
        scope = f" in {asked.phase}" if asked.phase else f" at {asked.step}" if asked.step else ""
        condition = "" if scope else "game_over and "
        name = "".join(letter if letter.isalnum() else "_" for letter in result.subject).strip("_")
        line = f"never against_{name}{scope}: {condition}{asked.condition}"
        yield f"{for_the_author(asked)}? If not, add this line. Z3 will try to prove it, and then use it:\n{line}"
    elif not obstacle.is_reached:
        yield "If play cannot get there, add an `always` that says why not. Z3 will try to prove it, and then use it."


def for_the_author(asked: facts.QuestionForAuthor) -> str:
    where = f"in `{asked.phase}`" if asked.phase else f"just before `{asked.step}`" if asked.step else "at the end"
    return f"Can it ever be that `{asked.condition}`, {where}"


# ---- Other readings, and the game as a whole


def _not_built(fact: facts.NotBuilt) -> str:
    return f"the game cannot be set up: {fact.message}"


def _cleared(fact: facts.Cleared) -> str:
    message = "it adds no fault to those of its parts" if fact.inherits_faults else "it breaks nothing"
    if fact.undecided:
        names = dict.fromkeys(each if isinstance(each, str) else _not_built(each) for each in fact.undecided)
        message = f"undecided: {listed(at_most(names, 4))}"
    if fact.cramped:
        message += f"; {listed(fact.cramped)} can happen at full size, but not at {fact.small_size}"
    return message


def remarks(game: GameReport) -> Iterator[str]:
    yield from game.remarks
    for slow in {size.slow_line.place: size.slow_line for size in game.sizes if size.slow_line}.values():
        yield f"slow: {slow.place} takes {slow.share}% of the time, so fewer plays were tried. {_CHEAPER[slow.cause]}"
    if missing := game.unchecked_players:
        first, last = missing[0], missing[-1]
        is_run = len(missing) > 2 and last - first < len(missing)
        counts = f"{first} to {last}" if is_run else listed(map(str, missing), "or")
        size = f"`size more: players = {first}..{last}`" if last > first else f"`size more: players = {first}`"
        remedy = "Use --size all" if game.sizes_on_request_cover_them else f"Add {size}"
        yield f"not checked for {counts} {'player' if missing == (1,) else 'players'}. {remedy}."
    if game.examples_skipped:
        yield "Examples are written for their own sizes, and are not run with --set."
    if tracing := game.tracing:
        quoted = tracing.sentences - len(tracing.unformalised)
        yield f"draft: the rules quote {quoted:,} of its {counted(tracing.sentences, 'sentence')}"
        yield from (f'  nothing formalises {at.file}:{at.line}: "{text}"' for text, at in tracing.unformalised)
        yield from (f"  `{step}` rests on no sentence, ruling or assumption: {at}" for step, at in tracing.unfounded)
