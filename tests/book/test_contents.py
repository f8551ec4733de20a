import random

import pytest

import verifier
from tests.book.printing import RACE, document, headings, prose, under
from tests.support import write

PLAN = """
book:
  chapter "Cards":
    "These are the cards."
    print Card
  chapter "Playing":
    step "Pick":
      print choose
      print example "A leap"
    step "Run":
      print run.advance, ruling first_leap, finish
  chapter "Winning":
    print arrive.win
  summary choose.pick, arrive.win
"""


def test_without_a_plan_the_order_is_a_publishers(tmp_path):
    book = document(tmp_path, RACE)
    assert headings(book) == [
        *("Components", "Aim of the game", "Setting up", "Playing the game", "Pick a card", "Run", "Arrive"),
        *("End of the game", "Player aid"),
    ]
    assert "The finish is on square 4." in under(book, "Aim of the game")
    assert "Whoever reaches square 4 wins." in under(book, "End of the game")
    assert "the player on your left takes the next turn." in under(book, "Arrive")
    assert "You may leap from the start." in under(book, "Pick a card") and "A trot" in under(book, "Pick a card")


def test_a_plan_places_joins_and_chooses(tmp_path):
    book = document(tmp_path, RACE + PLAN)
    assert "Go as far as the card says. You may leap from the start. The finish is on square 4." in under(book, "Run")
    assert "Player 1 picks the leap. It is Player 2\u2019s turn." in under(book, "Pick")
    assert "A trot" not in prose(book)
    summary = prose(book).partition("## Player aid")[2]
    assert "Pick a card." in summary and "wins" in summary and "Go as far" not in summary


def test_one_plan_serves_every_reading(tmp_path):
    book = document(tmp_path, RACE + PLAN, readings={"first_leap": "barred"})
    assert "Go as far as the card says. The finish is on square 4." in under(book, "Run")
    assert "Pick a card. Your first card must be a trot." in under(book, "Pick")


@pytest.mark.parametrize("seed", range(12))
def test_whatever_a_plan_forgets_is_printed_once_all_the_same(tmp_path, seed):
    dice = random.Random(seed)
    names = ["choose", "run", "arrive", "choose.pick", "run.advance", "arrive.win", "arrive.pass", "finish", "Card"]
    names += ["ruling first_leap", 'section "Manners"', "question first_leap"]
    chosen = dice.sample(names, dice.randrange(1, len(names)))
    lines = "".join(
        dice.choice([f", {name}", f"\n    print {name}", f'\n  chapter "C":\n    print {name}']) for name in chosen[1:]
    )
    rules = f'{RACE}\nsection "Manners":\n  "Be kind."\nbook:\n  chapter "A":\n    print {chosen[0]}{lines}\n'
    body = prose(document(tmp_path, rules)).partition("## Player aid")[0]
    for words in (
        *("Pick a card.", "Go as far", "Whoever reaches", "The finish is", "You may leap", "Be kind"),
        *("player on your left", "The 2 cards"),
    ):
        assert body.count(words) == 1, words
    assert body.count("at any time") == ("question first_leap" in chosen)


def test_what_is_omitted_still_shows_to_an_editor(tmp_path):
    rules = RACE.replace('    in choose:\n      "You may leap from the start."\n', "") + PLAN
    assert "Questions and answers" in headings(document(tmp_path, rules))
    rules += "  omit arrive.pass, question first_leap\n"
    assert "player on your left" not in prose(document(tmp_path, rules))
    assert "Questions and answers" not in headings(document(tmp_path, rules))
    assert "player on your left" in prose(document(tmp_path, rules, literal=True))


def test_literal_shows_where_a_sentence_and_its_logic_part(tmp_path):
    book = document(tmp_path, RACE.replace("square[player] >= finish", "square[player] > finish - 2"), literal=True)
    assert "Whoever reaches square 4 wins." in under(book, "End of the game")
    assert "If your square is more than 2, the game ends, and you win." in under(book, "End of the game")


OVERRIDES = """
game "G"
players 2
state n: 0..3 = 0
start turn(1)
phase turn(p: Player):
  move rest by p when n == 1:
    "On 1 you must rest."
    n = 2
  move walk by p:
    "Walk on."
    end with no winner
  rest overrides walk
"""


def test_an_override_reads_as_an_exception_after_its_rule(tmp_path):
    rules = OVERRIDES.replace("end with no winner", "n = 1")
    assert "- Walk on.\n- **Exception:** On 1 you must rest." in prose(document(tmp_path, rules))
    worded = prose(document(tmp_path, rules + '    "Resting comes first."\n'))
    assert "- On 1 you must rest.\n- **Exception:** Resting comes first." in worded
    assert "Walk on. (Exception: see “Playing the game”.)" in prose(document(tmp_path, OVERRIDES))


def test_the_chart_follows_the_logic(tmp_path):
    def chart(rules):
        return document(tmp_path, rules).blocks[-1].blocks[0].panels[0].image.description

    assert chart(RACE).endswith(
        "After Pick a card: Run. After Run: Arrive. After Arrive: End of the game or Pick a card."
    )
    again = RACE.replace("go arrive(player)", "if card == trot: go choose(player)\n    else: go arrive(player)")
    assert "After Run: Pick a card or Arrive." in chart(again)


def test_a_game_without_a_view_gets_tables(tmp_path):
    book = document(tmp_path, RACE.partition("view:")[0])
    assert "| Leap | Go on two | 2 |" in under(book, "Components")
    assert "| Square of each player | 0 |" in under(book, "Setting up")
    assert "| Square of Player 1 | 0 | 2 |" in under(book, "Pick a card")


def test_a_state_has_one_name_throughout(tmp_path):
    rules = RACE.partition("view:")[0].replace("+ 1 = 0\n", '+ 1 = 0\n  shown as "position"\n')
    text = prose(document(tmp_path, rules, literal=True))
    assert "Position of Player 1" in text and "your position" in text
    assert "quare of" not in text and "your square" not in text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("print chose", "there is no phase, step or declaration `chose`"),
        ("print run.advanc", "Did you mean `run.advance`?"),
        ('print example "A lep"', "Did you mean `A leap`?"),
        ("print ruling leap", "there is no question `leap`"),
        ("print run, run", "the book already has this"),
        ("picture in nowhere", "there is no phase `nowhere`"),
        ('"Reach {finnish}."', "Did you mean `finish`?"),
    ],
)
def test_a_mistake_in_a_plan_is_found_when_the_game_is_read(tmp_path, line, message):
    with pytest.raises(verifier.RulesError) as error:
        verifier.load(write(tmp_path, f'{RACE}\nbook:\n  chapter "A":\n    {line}\n'))
    assert message in str(error.value)


def test_the_question_that_comes_up_most_is_answered_first(tmp_path):
    def question(name, condition):
        return f"""
question {name} "{name}?":
  reading yes "Yes."
  reading no "No.":
    narrow choose.pick when card == trot or not ({condition})
  ruling yes
"""

    rules = (
        RACE
        + question("never", "false")
        + question("seldom", "square[1] + square[2] == 6")
        + question("always", "true")
    )
    answers = prose(document(tmp_path, rules)).partition("## Questions and answers")[2]
    assert answers.index("always?") < answers.index("seldom?") < answers.index("never?")


def test_a_step_that_a_reading_gives_words_cannot_be_omitted(tmp_path):
    rules = RACE.replace('    "Pick a card."\n', "") + 'book:\n  chapter "A":\n    print choose\n  omit choose.pick\n'
    assert "You may pick" not in prose(document(tmp_path, rules))
    assert "Your first card must be a trot." in prose(document(tmp_path, rules, readings={"first_leap": "barred"}))


def test_otherwise_follows_the_step_that_a_plan_has_placed(tmp_path):
    text = under(document(tmp_path, RACE + 'book:\n  chapter "A":\n    print arrive, arrive.win, finish\n'), "A")
    assert "square 4 wins. The finish is on square 4.\n- Otherwise, the player on your left" in text


DICE_RACE = """
game "Dice race"
players 2
state square[p: Player]: 0..9 = 0
state trap: 3..5 = 3
start hide
phase hide:
  move hide_trap(s: 3..5) by 2:
    "Hide the trap."
    trap = s
    go throw(1)
phase throw(player: Player):
  chance roll(die: 1..3):
    "Roll the die."
    square[player] = min(9, square[player] + die)
    go land(player)
phase land(player: Player):
  rule onward when square[player] < 9:
    "Pass the die on."
    go throw(left_of(player))
  rule home otherwise:
    "Whoever is home wins."
    end with winner player
"""
BY_MOVES = DICE_RACE.replace("chance roll(die: 1..3)", "move roll(die: 1..3) by player")
SCORED = DICE_RACE.replace("    end with", "    go won(player)\nphase won(player: Player):\n  rule win:\n    end with")


@pytest.mark.parametrize("rules", [DICE_RACE, BY_MOVES, SCORED], ids=["chance", "moves", "scored"])
def test_the_turn_is_what_goes_round_and_a_move_before_it_sets_up(tmp_path, rules):
    book = document(tmp_path, rules)
    assert "Hide the trap." in under(book, "Setting up")
    assert "Roll the die." in under(book, "Throw") and "Pass the die on." in under(book, "Land")
    assert "die" not in under(book, "End of the game")
    assert "The steps of a turn. After Throw: Land." in prose(book)


def test_throws_that_break_a_tie_are_no_turn(tmp_path):
    tie = """
  rule tied when square[1] == 8 and square[2] == 8:
    go tie
phase tie:
  chance toss(side: 1..3):
    "Toss for it."
    if side == 3: go tie
    else: go tossed(side)
phase tossed(lucky: Player):
  rule win: end with winner lucky
"""
    assert "Toss for it." in under(document(tmp_path, BY_MOVES + tie), "End of the game")


def test_it_is_nobodys_turn_where_all_pick_at_once(tmp_path):
    rules = """
        game "Together"
        players 2
        state picks: 0..4 = 0
        start picking
        phase picking then again:
          move pick(n: 1..2) by each p: picks += 1
        phase again:
          rule more when picks < 4: go picking
          rule stop otherwise: end with no winner
        example "One round":
          play pick(1), pick(2)
        """
    assert "Player 2 picks 2. Next comes \u201cPicking\u201d." in prose(document(tmp_path, rules))


def test_a_rule_that_ends_the_game_by_score_is_no_exception_to_the_others(tmp_path):
    rules = """
    game "Count"
    players 2
    state coins[p: Player]: 0..2 = 0
    start turn
    phase turn:
      move earn by 1:
        "Take a coin."
        coins[1] += 1
      rule count_up when coins[1] == 2:
        "With two coins, count up."
        ENDING
      count_up overrides earn
    """
    plain = prose(document(tmp_path, rules.replace("ENDING", "end with winner 1")))
    assert prose(document(tmp_path, rules.replace("ENDING", "end with highest coins, else shared"))) == plain
