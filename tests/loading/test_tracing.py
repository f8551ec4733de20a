import pytest

from tests.support import ruleproof, write
from verifier.errors import Source
from verifier.loading.drafts import Draft

DRAFT = """\
# Race

<!-- Restated from memory.
Not a rule. -->
Each player has a **pawn**. On your turn, move it
one field, e.g. From 1 to 2. Don\u2019t move \u201cback\u201d! It costs 1.5 coins.

- First to field 10 wins
- Have fun.

| card | effect |
| --- | --- |
| Skip | Lose a turn |

```
not prose
```

    Indented words count.
"""


def texts(sentences):
    return [sentence.text for sentence in sentences]


def test_a_draft_is_split_into_sentences_with_their_lines():
    found = [(each.line, each.text) for each in Draft(Source("d.md", DRAFT)).sentences if not each.heading]
    assert found == [
        (5, "Each player has a pawn."),
        (5, "On your turn, move it one field, e.g. From 1 to 2."),
        (6, "Don\u2019t move \u201cback\u201d!"),
        (6, "It costs 1.5 coins."),
        (8, "First to field 10 wins"),
        (9, "Have fun."),
        (13, "Skip | Lose a turn"),
        (19, "Indented words count."),
    ]


@pytest.mark.parametrize(
    ("quote", "first_words"),
    [
        ("MOVE IT ONE FIELD", ["On"]),
        ('don\'t move "back"', ["Don\u2019t"]),
        ("has a pawn. On your turn", ["Each", "On"]),
        ("On your turn ... one field", ["On"]),
        ("one field ... On your turn", []),
        ("to field 1", []),
        ("costs 1", []),
        ("costs -1.5", []),
        ("layer has", []),
        ("Not a rule", []),
        ("", []),
        ("...", []),
    ],
)
def test_what_a_quote_matches(quote, first_words):
    assert [text.split()[0] for text in texts(Draft(Source("d.md", DRAFT)).quoted(quote))] == first_words


def test_words_that_stand_twice_count_for_one_sentence():
    draft = Draft(Source("d.md", "# Roll\n\nRoll again if you like. Roll again. Then roll again twice.\n\nRoll again."))
    assert texts(draft.quoted("roll")) == ["Roll"]
    assert texts(draft.quoted("again")) == ["Roll again if you like."]
    assert [each.line for each in draft.quoted("roll again")] == [3, 5]


def test_a_script_without_spaces_is_split_and_quoted():
    draft = Draft(Source("d.md", "\u5148\u624b\u304c\u52dd\u3064\u3002\u5f8c\u624b\u306f\u8ca0\u3051\u3002"))
    assert len(draft.sentences) == 2
    assert draft.quoted("\u624b\u306f") == draft.sentences[1:]


GAME = """
game "Race"
players 2
source "draft.md"
state at: 0..2 = 0
start turn(1)
phase turn(p: Player):
  move step by p:
    from "{quote}"
    at += 1
    go turn(left_of(p))
  rule win when at == 2:
    end with winner p
  move wait by p:
    assumed "Nothing forbids it."
    go turn(left_of(p))
question resign "May you resign?":
  from "have fun"
  reading yes "Yes.":
    in turn:
      move resign by p:
        end with winner left_of(p)
  ruling yes
"""


def test_check_lists_what_is_loose_on_either_side(tmp_path):
    write(tmp_path, "Move one field.\nThe second field wins. Have fun.\n", "draft.md")
    run = ruleproof("check", write(tmp_path, GAME.format(quote="move one field")))
    said = " ".join(run.out.split())
    assert run.code == 0
    assert 'draft.md:2: "The second field wins."' in said
    assert "`turn.win` rests on no sentence" in said
    assert said.count("rests on no sentence") == said.count("nothing formalises") == 1


def test_a_quote_that_is_not_in_the_draft_is_a_mistake(tmp_path):
    write(tmp_path, "Have fun.\n\nMove one field forward.\n", "draft.md")
    run = ruleproof("check", write(tmp_path, GAME.format(quote="move two field forward")))
    said = " ".join(run.err.split())
    assert run.code == 2
    assert "game.rules:8:10" in said
    assert 'draft.md:3: "Move one field forward."' in said
