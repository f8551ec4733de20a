import os
import signal
import threading

import pytest

from tests.support import ROOT, spawn, write

GAME = """
    game "Race"
    players 2
    table Car from "cars.csv"
    start race
    phase race:
      move drive(car: Car) by first_player:
        end with winner first_player
    always fast: all(car.speed > 0 for car in Car)
"""
ENDLESS_SEARCH = """
    game "Huge"
    players 2
    state n[i: 1..20]: 0..9 = 0
    start counting
    phase counting:
      move add(i: 1..20) by first_player when n[i] < 9:
        n[i] += 1
      rule full otherwise:
        end with no winner
"""


class Watching:
    def __init__(self, *arguments):
        self.process = spawn("check", "--watch", *arguments, env=os.environ | {"PYTHONPATH": str(ROOT)})
        self.backstop = threading.Timer(120, self.process.terminate)

    def __enter__(self):
        self.backstop.start()
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        self.process.communicate()  # It returns only when no check that was begun holds the pipes any longer.
        self.backstop.cancel()

    def sees(self, words, stream="stdout"):
        return any(words in line for line in getattr(self.process, stream))


def test_it_checks_again_when_a_missing_table_comes_and_when_it_changes(tmp_path):
    write(tmp_path, GAME)
    with Watching(tmp_path, "--engine", "search") as watching:
        assert watching.sees("there is no file", "stderr")
        write(tmp_path, "name,speed\nracer,0\n", "cars.csv")
        assert watching.sees("1 fault to mend")
        write(tmp_path, "name,speed\nracer,10\n", "cars.csv")
        assert watching.sees("Fully proved")
    assert watching.process.returncode == 130


@pytest.mark.slow
def test_a_long_check_is_dropped_when_its_file_is_saved(tmp_path):
    root = write(tmp_path, "game ")
    with Watching(root, "--engine", "search", "--max-positions", 10**9, "--max-memory", "500M") as watching:
        assert watching.sees("Waiting for a file", "stderr")
        write(tmp_path, ENDLESS_SEARCH)
        assert watching.process.stderr.readline() == "\n"
        write(tmp_path, "name,speed\nracer,1\n", "cars.csv")
        write(tmp_path, GAME)
        assert watching.sees("Race (")
