"""Guided play beside Z3 gives way to it, but not to the rest of the machine once the check waits for it."""

import math
import threading
from types import SimpleNamespace

import pytest

from verifier.checks import long_play


@pytest.mark.parametrize("threads", [1, 2])
def test_what_is_left_after_z3_is_played_from_the_thread_that_waits(threads):
    played_from, has_begun, is_awaited = [], threading.Event(), threading.Event()

    def guide(work, progress):
        played_from.append(threading.current_thread())
        has_begun.set()
        assert progress or is_awaited.wait(60)

    counts = SimpleNamespace(progress=str)
    play = SimpleNamespace(threads=threads, out_of_memory=False, work_since_news=0, counts=counts, guide=guide)
    stage = long_play.LongPlay(play, 5 * long_play._STRETCH, math.inf)
    stage.start()
    assert threads == 1 or has_begun.wait(60)
    stage.finish(lambda _: is_awaited.set())
    stage.stop()
    here = [thread is threading.current_thread() for thread in played_from]
    assert here == [threads == 1, True, True, True, True] and play.threads == threads
