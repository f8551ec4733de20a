"""The data of `python -m benchmarks.finding planted`, and how it keeps and counts its runs."""

import sys

import pytest

from benchmarks.finding import CRASH, DEPTHS, planted_faults, run_planted, sound_text, summary


def test_each_of_at_least_100_faults_changes_one_place_in_one_line():
    faults = planted_faults()
    assert len({(fault["game"], fault["old"], fault["new"]) for fault in faults}) == len(faults) >= 100
    for fault in faults:
        assert sound_text(fault["game"]).count(fault["old"]) == 1, fault
        assert fault["old"] != fault["new"]
        assert "\n" not in fault["old"] + fault["new"]
        assert fault["depth"] in DEPTHS
        assert fault["half"] in ("tuning", "held-back")


@pytest.mark.skipif(sys.platform == "win32", reason="the benchmark uses process groups")
def test_the_log_keeps_versions_apart_and_a_crash_is_no_miss(tmp_path):
    def run(name, results):
        (tmp_path / name).mkdir(exist_ok=True)
        source = f"from types import SimpleNamespace as Of\ndef check(path, **_): return Of(results={results})\n"
        (tmp_path / name / "verifier.py").write_text(source, encoding="utf-8")
        return run_planted(tmp_path / name, planted_faults()[0], 60, tmp_path / "log")

    runs = [run("finds", "[Of(verdict='failed', check='gap')]"), run("misses", "[]"), run("crashes", "1 / 0")]
    assert [kind for kind, _ in runs] == ["gap", "", CRASH]
    assert summary(runs).startswith("found 1, missed 1, crashed 1;")
    assert run("finds", "[]") == runs[0]
    assert run("crashes", "[]")[0] == ""
