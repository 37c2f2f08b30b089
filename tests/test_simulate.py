"""The simulator deals real cards, so it and the exact engines check each other."""

import pytest

from pipeline import InputError, notices, simulate
from tests.support import DATA, JACKS, call, call_json, slow

SIMPLE = DATA / "wizard-simple.chart.txt"


def assert_agrees(found):
    assert abs(found["rtp"] - found["expected_rtp"]) < 4 * found["standard_error"] < 0.05
    for hand in found["hands"]:
        assert abs(hand["probability"] - hand["expected_probability"]) <= 4 * hand["standard_error"], hand


@pytest.mark.parametrize(
    ("paytable", "options"),
    [
        (JACKS, []),
        slow("deuces-and-joker/12-9-6-3-3-3", ["--plays", 3]),
        slow("one-eyed-jacks/200-75-50", []),
        slow("deuces-wild/25-16-10-4-4-3", ["--split-card", "--split-rate", "45%", "--plays", 2]),
        slow(JACKS, ["--split-card", "--chart", SIMPLE]),
    ],
)
def test_frequencies_agree_with_the_exact_ones(paytable, options):
    assert_agrees(call_json("simulate", paytable, "--hands", 3_000_000, *options))


def test_a_chart_and_money_rules_are_played():
    found = call_json("simulate", JACKS, "--hands", 10**6, "--chart", SIMPLE, "--denomination", 1, "--tax", "10:50%")
    assert_agrees(found)
    assert round(found["expected_rtp"], 6) == 0.994593
    assert abs(found["net_rtp"] - found["expected_net_rtp"]) < 4 * found["net_standard_error"]
    assert found["net_rtp"] < 0.7


@pytest.mark.parametrize("options", [[], ["--plays", 5, "--double-up", 2, "--double-cap", 90, "--cashback", "3%"]])
def test_sessions_are_ruined_as_often_as_risk_computes(options):
    arguments = [JACKS, "--hands", 100, *options]
    sessions = call_json("simulate", *arguments, "--bankroll", 20, "--sessions", 20_000)["sessions"]
    exact = call_json("risk", *arguments, "--bankroll", 20)
    assert sessions["expected_ruined"] == exact["ruin_probability"]
    assert abs(sessions["ruined"] - exact["ruin_probability"]) < 4 * sessions["ruined_standard_error"] < 0.02
    unstopped = call_json("simulate", *arguments, "--sessions", 20_000)["sessions"]
    assert abs(unstopped["ahead"] - exact["results"]["chance_ahead"]) < 4 * unstopped["ahead_standard_error"]


def test_a_session_ends_at_its_goal_or_in_ruin():
    found = call_json("simulate", JACKS, "--hands", 10**6, "--sessions", 50, "--bankroll", 5, "--goal", 5)
    sessions = found["sessions"]
    assert sessions["ruined"] + sessions["reached_goal"] == 1
    assert 0 < sessions["reached_goal"] == sessions["ahead"]
    assert found["deals"] < 10_000


@pytest.mark.slow
def test_a_seed_gives_one_result_on_any_workers(prefect):
    arguments = ["simulate", JACKS, "--hands", 11_000_000, "--seed", 7]
    alone = call_json(*arguments, "--local", "--workers", 1)
    assert alone == call_json(*arguments, "--workers", 2)
    assert alone["rtp"] != call_json(*arguments[:-1], 8)["rtp"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--hands", 10**13], "the limit is"),
        (["--hands", 10, "--plays", 10, "--bankroll", 5], "does not cover one deal"),
        (["--hands", 10, "--goal", "-1"], "negative"),
    ],
)
def test_nonsense_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        call("simulate", JACKS, *options)


def test_sampling_stops_when_its_question_is_withdrawn():
    def withdraw(progress):
        if progress.done:
            raise notices.WithdrawnError

    with notices.watched(withdraw), pytest.raises(notices.WithdrawnError):
        simulate(JACKS, hands=10**9, workers=1)
