"""Being asked because of a secret: the checker beside a referee that knows nothing of how it reads the rules."""

import random
from collections import Counter
from unittest import mock

import pytest

from tests.checks.asking_referee import Referee
from tests.checks.test_secrets_generated import results_of
from tests.generated.secret_routes import make_game
from tests.support import slow, write
from verifier.checks.secrets import asking
from verifier.errors import RulesError
from verifier.loading.rules import Request, Rules
from verifier.syntax import text


def is_covered(step):
    """The manual leaves out a move with an argument that cannot say "no". Here those are numbers."""
    return all(parameter.local.name.startswith("yes") for parameter in step.parameters)


def compare(folder, seed):
    """Asserts that each move that tells is looked at, and that no engine then proves `leak` absent."""
    try:
        (variant,) = Rules(text.read(write(folder, make_game(random.Random(seed))))).load_one(Request()).variants
    except RulesError:
        return Counter(refused=1)
    telling = set(filter(is_covered, Referee(variant.game).telling_steps()))
    tally = Counter(games=1, tell=bool(telling))
    # The manual also leaves out a way that sets a state of its own. Here even that has to be found.
    with mock.patch.object(asking, "_surely_changed", lambda *_: set()):
        overlooked = telling - {doubt.step for doubt in asking.moves_in_doubt(variant.game)}
        assert not overlooked, f"seed {seed}: {[step.label for step in overlooked]} is overlooked"
        for engine in ("search", "Z3") if telling else ():
            said = {result.verdict.value for result in results_of(variant, engine) if result.check == "leak"}
            assert "proved" not in said, f"seed {seed}: {engine} wrongly proves `leak`"
            tally[f"{engine} finds a leak"] += "failed" in said
    return tally


@pytest.mark.parametrize("seeds", [range(50, 70), slow(range(1500))], ids=["few", "many"])
def test_no_move_that_tells_is_overlooked(tmp_path, seeds):
    tally = sum((compare(tmp_path, seed) for seed in seeds), Counter())
    assert tally["search finds a leak"] == tally["tell"] > 0
    assert tally["games"] > 5 * tally["refused"]
