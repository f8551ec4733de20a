import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from verifier.system import cache

DATA = bytes(range(256)) * 40


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "ruleproof"


def test_what_is_kept_is_found_by_its_key_until_the_folder_is_deleted(folder):
    cache.keep("one", ".so", DATA)
    assert (cache.read("one", ".so"), cache.read("two", ".so"), cache.read("one", ".json")) == (DATA, None, None)
    shutil.rmtree(folder)
    assert cache.read("one", ".so") is None


@pytest.mark.parametrize(
    "damaged", [b"", DATA[:5000], DATA[:-1] + b"\xfe", None], ids=["empty", "cut", "bit", "folder"]
)
def test_a_damaged_file_is_never_used(damaged):
    cache.keep("key", ".so", DATA)
    (path := cache.find("key", ".so")).unlink()
    path.mkdir() if damaged is None else path.write_bytes(damaged)
    assert cache.find("key", ".so") is None


def test_a_read_only_cache_is_read_and_left_alone(folder, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    cache.keep("old", ".so", DATA)
    before = list(folder.iterdir())
    for owner, name in ((Path, "write_bytes"), (os, "utime")):  # Rights alone would not stop root.
        monkeypatch.setattr(owner, name, refuse)
    cache.keep("new", ".so", DATA)
    assert (cache.read("old", ".so"), list(folder.iterdir())) == (DATA, before)


def test_runs_at_the_same_time_share_it(folder):
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda key: cache.keep(key, ".so", DATA), ["a", "b"] * 3))
    assert [cache.read(key, ".so") for key in "ab"] == [DATA, DATA] and len(list(folder.iterdir())) == 2


def test_it_drops_what_was_used_longest_ago_whatever_its_kind(monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", len(DATA) * 2.5)
    for age, (key, suffix) in enumerate([("used again", ".so"), ("old", ".json")]):
        cache.keep(key, suffix, DATA)
        os.utime(cache.find(key, suffix), (age, age))
    cache.find("used again", ".so")
    cache.keep("new", ".so", DATA)
    assert [cache.read("used again", ".so"), cache.read("old", ".json"), cache.read("new", ".so")] == [DATA, None, DATA]
