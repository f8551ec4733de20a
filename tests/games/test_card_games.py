"""The card games of the library, against the same games written without the new words, and against OpenSpiel."""

import random
import re
from collections import Counter
from functools import cache

import pytest

import verifier
from tests.support import ROOT
from verifier.checks.examples import run_examples
from verifier.interpreter.frame import OVER, PHASE, WINNERS
from verifier.interpreter.machine import Machine
from verifier.loading.rules import Request, Rules
from verifier.model.values import show
from verifier.syntax import text

NEW, OLD = ROOT / "examples/games", ROOT / "benchmarks/games/sound"
WITH_COMPONENTS = [
    path for path in sorted(NEW.glob("*.rules")) if re.search(r"\ncomponents |\nuse dice", path.read_text())
]


@cache
def machine_of(path, **settings):
    return Machine(verifier.load(path, settings=settings))


def written(instance):
    shown = (
        show(value, each.local.type) for value, each in zip(instance.arguments, instance.step.parameters, strict=True)
    )
    return instance.step.name + (f"({', '.join(shown)})" if instance.arguments else "")


class Play:
    def __init__(self, path, **settings):
        self.machine = machine_of(path, **settings)
        self._settle(self.machine.start())

    def _settle(self, moment):
        while (menu := self.machine.menu(moment)).rules:
            moment = self.machine.apply(moment, menu.rules[:1])
        assert not menu.faults
        self.moment, self.options = moment, {written(instance): instance for instance in menu.moves}

    def make(self, step):
        self._settle(self.machine.apply(self.moment, (self.options[step],)))

    def state(self, name):
        (slots,) = (slots for variable, slots in self.machine.frame.places.items() if variable.name == name)
        return self.moment[slots.start : slots.stop]


# ---- The old files


def of_hearts(step, _):
    for number, name in enumerate(("jack", "queen", "king", "ace"), 11):
        step = step.replace(f", {number})", f", {name})")
    return step


def of_bluff(step, waiting):
    """The old file puts two cards back one by one."""
    if step.startswith("put_back"):
        waiting.append(step[9:-1])
        if len(waiting) < 2:
            return None
        roles = sorted((waiting.pop(), waiting.pop()), key=["banker", "killer", "thief", "envoy", "guardian"].index)
        return f"put_back({{{', '.join(roles)}}})"
    step = re.sub(r"attack\((\w+), ", r"\1(", re.sub(r"act\((\w+)\)", r"\1", step))
    return "pass" if step in ("believe", "allow") else step


# How a step of the old file is written in the new one, and the states that must end alike.
OLD_GAMES = {
    "hearts": (of_hearts, []),
    "shedding": (lambda step, _: step.replace("turn_up", "draw"), ["hand", "top"]),
    "fireworks": (lambda step, _: step.replace("deal", "draw"), ["hand", "discards", "hints", "mistakes"]),
    "bluff": (of_bluff, ["hand", "lost"]),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", OLD_GAMES)
def test_random_plays_of_the_old_file_end_alike_in_the_new(name):
    translated, states = OLD_GAMES[name]
    for seed in range(10):
        old, new, rng, waiting = Play(OLD / f"{name}.rules"), Play(NEW / f"{name}.rules"), random.Random(seed), []
        while old.options:
            # Without care, three mistakes end every game of fireworks long before its deck runs out.
            careful = [step for step in old.options if seed % 2 or not step.startswith("launch")]
            step = rng.choice(careful or list(old.options))
            if name != "bluff" or not (waiting or step.startswith("put_back")):
                ours = {translated(step, []): (each.player, each.weight) for step, each in old.options.items()}
                assert ours == {step: (each.player, each.weight) for step, each in new.options.items()}
            old.make(step)
            if own := translated(step, waiting):
                new.make(own)
        assert old.moment[PHASE] == new.moment[PHASE] == OVER and old.moment[WINNERS] == new.moment[WINNERS]
        assert [old.state(each) for each in states] == [new.state(each) for each in states]


def words_of_logic(path):
    """Every word and number outside comments and quotes, without claims, examples, sizes and what is for the book."""
    code = re.sub(r'"(\\.|[^"\\\n])*"|#.*|shown as', "", path.read_text())
    left_out = r"\s*(always|never|possible|example|size|odds|average|progress|accept|view|book|section)\b"
    return sum(
        len(re.findall(r"\w+", each)) for each in re.split(r"\n(?=[^\s}])", code) if not re.match(left_out, each)
    )


@pytest.mark.parametrize("name", OLD_GAMES)
def test_the_new_file_takes_at_most_half_the_words(name):
    assert 2 * words_of_logic(NEW / f"{name}.rules") <= words_of_logic(OLD / f"{name}.rules")


# ---- Figures from outside


@pytest.mark.parametrize(
    ("name", "nodes"), [("kuhn", (4, 24, 30)), pytest.param("leduc", (157, 3_780, 5_520), marks=pytest.mark.slow)]
)
def test_the_tree_of_poker_has_the_nodes_that_openspiel_counts(name, nodes):
    play, counts = Play(NEW / f"{name}-poker.rules"), Counter()
    waiting = [(play.moment, play.options)]
    while waiting:
        moment, options = waiting.pop()
        counts["end" if not options else "decision" if any(each.player for each in options.values()) else "chance"] += 1
        for step in options:
            play.moment, play.options = moment, options
            play.make(step)
            waiting.append((play.moment, play.options))
    assert (counts["chance"], counts["decision"], counts["end"]) == nodes


def card_of(action):
    rank = [*range(2, 11), "jack", "queen", "king", "ace"][action // 4]
    return f"Card({('clubs', 'diamonds', 'hearts', 'spades')[action % 4]}, {rank})"


@pytest.mark.slow
def test_random_games_of_hearts_replay_in_openspiel():
    peer = pytest.importorskip("pyspiel").load_game("hearts", {"pass_cards": False, "qs_breaks_hearts": False})
    for seed in range(30):
        theirs, ours, rng = peer.new_initial_state(), Play(NEW / "hearts.rules"), random.Random(seed)
        theirs.apply_action(0)  # No cards are passed.
        while not theirs.is_terminal():
            cards = {step.partition("(")[2][:-1]: step for step in ours.options}
            assert set(cards) == set(map(card_of, theirs.legal_actions()))
            assert {each.player for each in ours.options.values()} == {max(theirs.current_player() + 1, 0)}
            theirs.apply_action(action := rng.choice(theirs.legal_actions()))
            ours.make(cards[card_of(action)])
        best = max(theirs.returns())
        assert ours.moment[WINNERS] == tuple(seat for seat, score in enumerate(theirs.returns(), 1) if score == best)


RANKS = [*map(str, range(2, 11)), "jack", "queen", "king", "ace"]


@pytest.mark.slow
@pytest.mark.parametrize(("players", "dealt"), [(3, 7), (4, 5), (5, 5)])
def test_random_games_of_go_fish_replay_in_openspiel(players, dealt):
    """Its cards have no suits, and it deals one whole hand after the other."""
    peer = pytest.importorskip("pyspiel").load_game("go_fish", {"players": players, "initial_cards": dealt})

    def draw(ours, rank):
        ours.make(next(step for step in ours.options if step.endswith(f", {RANKS[rank]}))")))

    for seed in range(10):
        theirs, ours, rng = peer.new_initial_state(), Play(NEW / "go-fish.rules", players=players), random.Random(seed)
        for _ in range(players * dealt):
            theirs.apply_action(rng.choice(theirs.legal_actions()))
        for at in range(players * dealt):
            draw(ours, theirs.history()[at % players * dealt + at // players])
        while not theirs.is_terminal():
            action = rng.choice(theirs.legal_actions())
            if theirs.is_chance_node():
                if "refill" in ours.options:
                    ours.make("refill")
                draw(ours, action)
            else:
                asks = {each: f"ask({each // 13 + 1}, {RANKS[each % 13]})" for each in theirs.legal_actions()}
                assert set(ours.options) == set(asks.values())
                assert {each.player for each in ours.options.values()} == {theirs.current_player() + 1}
                ours.make(asks[action])
            theirs.apply_action(action)
        best = max(theirs.returns())
        assert ours.moment[WINNERS] == tuple(seat for seat, score in enumerate(theirs.returns(), 1) if score == best)


# ---- All of them


@pytest.mark.slow
@pytest.mark.parametrize("path", WITH_COMPONENTS, ids=lambda path: path.stem)
def test_the_examples_play_as_written(path):
    (variant,) = Rules(text.read(path)).load_one(Request()).variants
    assert {result.verdict for result in run_examples(variant, Machine(variant.game))} == {"proved"}


@pytest.mark.slow
@pytest.mark.parametrize("path", WITH_COMPONENTS, ids=lambda path: path.stem)
def test_a_short_check_finds_no_fault(path):
    assert not verifier.check(path, engine="search", max_positions=5_000).failed
