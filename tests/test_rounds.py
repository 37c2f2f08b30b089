"""Work that goes in rounds, with Bonus Streak: on any workers, after a kill, and as a stored solution."""

import json
import shutil
import signal
import subprocess
import sys
from itertools import chain
from pathlib import Path
from types import SimpleNamespace

import pytest

import pipeline as vp
from pipeline.games import memory
from pipeline.questions.risk import simulator as simulation
from pipeline.units.executors import Rounds
from tests.support import DaskCluster, call_json, same_tables, write_paytable

STREAKS = '[bonus_streak]\nplays = 3\nstreaks = { "Three of a Kind" = [2, 4], Flush = [2, 4, 8] }'
TABLES = ("paytables", "feature_returns", "feature_hit_frequencies", "feature_states")
HAND = ["Jh Js 9s 4s 2s", "--state", "4-8,,12"]


@pytest.fixture(scope="module")
def streak(tmp_path_factory):
    return write_paytable(tmp_path_factory.mktemp("streak") / "streak.toml", STREAKS)


@pytest.fixture(scope="module")
def undisturbed(streak):
    return call_json("run", streak, "--local", "--workers", 1, "--out", Path(streak).with_name("out"))


@pytest.mark.slow
def test_one_worker_and_two_give_the_same_digits(prefect, streak, undisturbed, tmp_path):
    with DaskCluster(tmp_path / "cluster") as cluster:
        for _ in range(2):
            cluster.add_worker(wait=True)
            assert same_tables(
                call_json("run", streak, "--scheduler", cluster.address)["path"], undisturbed["path"], TABLES
            )


def test_small_games_side_by_side_give_the_digits_of_one_in_rounds(streak, undisturbed):
    both = vp.run([streak, write_paytable("twin.toml", STREAKS)], local=True, skip="report")
    assert both.units["bonus-streak"]["planned"] == 2
    sql = "SELECT * EXCLUDE run_id FROM feature_states WHERE paytable_id = 'streak'"
    assert vp.query(sql) == vp.query(sql, out=Path(streak).with_name("out"))


def test_a_round_has_tasks_for_every_slot_but_not_many_more():
    for slots, count in ((2, 12), (40, 64), (500, 500)):
        shares = Rounds(SimpleNamespace(slots=lambda slots=slots: slots)).shares(range(32_000))
        assert (len(shares), [*chain(*shares)]) == (count, [*range(32_000)])


KILLED_AFTER_TWO_PASSES = """
import os, signal
from pipeline.cli import main
from pipeline.store.publish import RunWriter
record, saved = RunWriter.record, []
def record_and_die(*arguments):
    saved.append(record(*arguments))
    if len(saved) == 2:
        os.kill(os.getpid(), signal.SIGKILL)
RunWriter.record = record_and_die
main()
"""


@pytest.mark.slow
def test_a_killed_run_goes_on_from_its_saved_pass(streak, undisturbed):
    killed = subprocess.run([sys.executable, "-c", KILLED_AFTER_TWO_PASSES, "run", streak, "--local"])
    assert killed.returncode == -signal.SIGKILL
    resumed = vp.run(streak, local=True, workers=2)
    assert any("going on after pass 2" in notice for notice in resumed.notices)
    assert resumed.units["bonus-streak"] == undisturbed["units"]["bonus-streak"] | {"reused": 2}
    assert same_tables(resumed.path, undisturbed["path"], TABLES)


@pytest.fixture
def solved_here(monkeypatch):
    """Makes every game count as slow, and leaves no solution at hand. Lists the games that are then solved afresh."""
    solve, solved = memory.SlowSolution.solve_here, []

    def noted(solution, stored):
        solved.extend([] if stored else [solution.bet.paytable.id])
        return solve(solution, stored)

    monkeypatch.setattr("pipeline.games.variant.FEW_STATES", 0)
    monkeypatch.setattr(memory, "cache", SimpleNamespace(recall=lambda *_: None, remember=lambda *_: None))
    monkeypatch.setattr(memory, "_at_hand", {})
    monkeypatch.setattr(memory.SlowSolution, "solve_here", noted)
    return solved


@pytest.mark.parametrize(
    ("command", "arguments"), [("hand", HAND), ("simulate", ["--hands", 3000]), ("analyze", HAND[1:])]
)
def test_a_stored_solution_answers_as_a_fresh_one_would(streak, undisturbed, solved_here, command, arguments):
    renamed = write_paytable("renamed.toml", STREAKS)
    from_the_run = call_json(command, renamed, *arguments, "--out", Path(streak).with_name("out"))
    assert solved_here == []
    memory._at_hand.clear()
    simulation._dealer.cache_clear()
    fresh = call_json(command, renamed, *arguments)
    assert solved_here == ["renamed"]
    assert rounded(from_the_run) == rounded(fresh)


def rounded(answer):
    return json.loads(json.dumps(answer), parse_float=lambda text: f"{float(text):.9g}")


def test_another_paytables_solution_or_a_damaged_one_is_not_used(streak, undisturbed, solved_here):
    shutil.copytree(Path(streak).with_name("out"), "outputs", symlinks=True)
    vp.analyze(streak, pay={"Flush": 5})
    next(Path("outputs/latest/feature_states").iterdir()).write_text("damaged")
    assert any("is damaged" in notice for notice in vp.analyze(streak).notices)
    assert len(solved_here) == 2
