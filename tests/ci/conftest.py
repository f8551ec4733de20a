import pytest

from tests.support import write

TWO_RULES = """
    game "Race"
    players 1
    state x: 0..2 = 0
    start a
    phase a:
      move step by first_player:
        x = 1
      rule wins when x == 1:
        "Reach {x} and 100% of the prize is yours."
        end with winner first_player
      rule loses when x == 1:
        end with no winner
"""
SOUND = """
    game "Café"
    players 1
    state x: 0..50 = 0
    start a
    phase a:
      move step by first_player when x < 50:
        x += 1
      rule wins when x == 50:
        end with winner first_player
    never odd: x * x == 2
"""


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """The current folder, with a game that has a conflict, a sound one, and one that has a mistake."""
    (tmp_path / ".git").mkdir()
    write(tmp_path, TWO_RULES, "my games/a,é.rules")
    write(tmp_path, SOUND, "sound/game.rules")
    write(tmp_path, SOUND.replace("x += 1", "y += 1"), "broken/game.rules")
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path
