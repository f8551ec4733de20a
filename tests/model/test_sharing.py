"""Games of one file share their declarations when they are compared. That saves work, and changes nothing else."""

from unittest import mock

import pytest

import verifier
from tests.support import DICEBRIDGE, write
from verifier.compare.fingerprint import Fingerprints
from verifier.loading.rules import CLAIMS, Request, Rules
from verifier.model import expressions
from verifier.model.readings import Choices
from verifier.model.sharing import SharingBuilder
from verifier.syntax import text

STAIRS = """
game "Stairs"
players 1
state step: 0..2 = 0
def top = 2
start climbing
phase climbing:
  move climb(n: 1..2) by 1 when step + n <= top: step += n
  rule arrive when step == top: end with winner 1
"""


def question(number, change):
    return f'question q{number} "?":\n  reading yes "Y":\n    {change}\n  reading no "N"\n  ruling yes because "So."\n'


def test_each_narrowing_is_checked_once_however_many_questions_there_are(tmp_path):
    def expressions_checked(count):
        rules = STAIRS + "".join(question(at, f"narrow climbing.climb when n < {at + 2}") for at in range(count))
        with mock.patch.object(expressions, "infer", wraps=expressions.infer) as infer:
            answers = verifier.questions(write(tmp_path, rules), games=2).questions
        assert [answer.compared.verdict for answer in answers] == ["differ"] + ["same"] * (count - 1)
        return infer.call_count

    few, more, most = map(expressions_checked, (5, 10, 15))
    assert most - more == more - few


@pytest.mark.slow
def test_a_shared_game_has_the_logic_of_one_that_is_built_alone():
    rules, builder, prints = Rules(text.read(DICEBRIDGE)), SharingBuilder(), Fingerprints()
    tables = set()
    for name, node in list(rules.questions.items())[::3]:
        request = Request("quick", choices=Choices({name: node.readings[-1].name.text}))
        shared, alone = (rules.load(request, CLAIMS, *way).variants[0].game for way in ([builder.build], []))
        assert list(map(prints.phase, shared.phases)) == list(map(prints.phase, alone.phases))
        tables.add(shared.variables)
    assert len(tables) < len(rules.questions) // 3


@pytest.mark.parametrize(
    "change",
    ["narrow climbing.climb when m < 2", "remove top", "narrow climbing.climb when step == up"],
    ids=["an unknown name", "a declaration that is needed", "a name that only another reading's step declares"],
)
def test_a_mistake_in_one_reading_is_reported_as_if_it_were_built_alone(tmp_path, change):
    other = (
        "in climbing:\n      move look(way: up | down) by 1: end with no winner" if "up" in change else "def more = 1"
    )
    asked = f'question q "?":\n  reading fine "F":\n    {other}\n  reading wrong "W":\n    {change}\n'
    rules, builder = Rules(text.read(write(tmp_path, STAIRS + asked))), SharingBuilder()
    for choices in (Choices(), Choices({"q": "fine"})):
        rules.load(Request(choices=choices), (), builder.build)
    errors = []
    for way in ([builder.build], []):
        with pytest.raises(verifier.RulesError) as raised:
            rules.load(Request(choices=Choices({"q": "wrong"})), (), *way)
        errors.append(raised.value.problems)
    assert errors[0] == errors[1]
    assert rules.load(Request(), (), builder.build).variants
