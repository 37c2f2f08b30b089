"""Each feature's solver against brute force on a small deck, and against play with real cards."""

import math
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import pipeline as vp
from tests.naive import features as naive
from tests.support import JACKS, JACKS_PAYS, ULTIMATE_X, call, call_json, stored, write_paytable

pytestmark = pytest.mark.slow

MULTIPLIERS = {"Four Aces": 2, "Four of a Kind": 2, "Full House": 7, "Three of a Kind": 3, "Two Pair": 2}
STREAKS = {"Three of a Kind": [2], "Full House": [2, 3, 5]}


def inline(table):
    return "{ " + ", ".join(f'"{hand}" = {value}' for hand, value in table.items()) + " }"


def ultimate_x(plays, multipliers=MULTIPLIERS):
    return f"[ultimate_x]\nplays = {plays}\nmultipliers = {inline(multipliers)}"


def bonus_streak(plays, streaks=STREAKS):
    return f"[bonus_streak]\nplays = {plays}\ntop = 6\nstreaks = {inline(streaks)}"


WITH_MEMORY = {
    "ultimate-x-1": (ultimate_x(1), naive.UltimateX(1, MULTIPLIERS)),
    "ultimate-x-3": (ultimate_x(3), naive.UltimateX(3, MULTIPLIERS)),
    "bonus-streak-1": (bonus_streak(1), naive.BonusStreak(1, STREAKS, 6)),
    "bonus-streak-2": (bonus_streak(2), naive.BonusStreak(2, STREAKS, 6)),
    "modes": (naive.Ladder.TOML, naive.Ladder()),
}


def small(feature=""):
    Path("small.toml").write_text(naive.toml(feature))
    return vp.load_paytable("small.toml")


def cards(ranks):
    return naive.keep(naive.DECK, ranks)


@cache
def brute_force(name):
    return naive.Solved(WITH_MEMORY[name][1])


@pytest.mark.parametrize("name", WITH_MEMORY)
def test_a_game_with_a_memory_matches_brute_force_over_full_states(name):
    feature, game = WITH_MEMORY[name]
    paytable, solved = small(feature), brute_force(name)
    analysis = vp.analyze(paytable)
    assert abs(analysis.rtp - solved.rtp) <= analysis.rtp_error + 1e-12 < 1e-9
    for figure in ("variance", "long_run_variance", "hit_frequency"):
        assert getattr(analysis, figure) == pytest.approx(getattr(solved, figure), rel=1e-7), figure
    best_holds = set()
    for state in solved.states[:: 1 + len(solved.states) // 6]:
        for deal in ("22335", "2233A", "555AA", "235AA", "33AAA"):
            holds, costs = (
                vp.analyze_hand(paytable, cards(deal), state=game.text(state)).holds,
                solved.costs(deal, state),
            )
            assert [h.cost for h in holds] == pytest.approx([costs[naive.ranks(h.cards)] for h in holds], abs=1e-6)
            best_holds.add((deal, naive.ranks(holds[0].cards)))
    assert len(best_holds) > 5, "no hold depends on the state, so this game tests too little"


@pytest.mark.parametrize("name", ["ultimate-x-3", "bonus-streak-2", "modes"])
def test_playing_by_the_rules_gives_the_return_and_the_risk(name):
    feature, game = WITH_MEMORY[name]
    paytable, count = small(feature), 25_000
    analysis, simulated = vp.analyze(paytable), vp.simulate(paytable, hands=10**6)
    stakes, wins = np.array(list(naive.play(brute_force(name), count, seed=1))).T
    error = math.sqrt(analysis.long_run_variance * game.plays * count) / stakes.sum()
    assert abs(wins.sum() / stakes.sum() - analysis.rtp) < 3 * error < 0.05 * analysis.rtp
    assert abs(simulated.rtp - analysis.rtp) < 4 * simulated.standard_error


@pytest.mark.parametrize("name", ["ultimate-x-1", "bonus-streak-2", "modes"])
def test_sessions_played_by_the_rules_are_ruined_as_often_as_risk_says(name, small_samples):
    feature, game = WITH_MEMORY[name]
    paytable, sessions, bankroll = small(feature), 4000, 3 * game.plays + 1
    risk = vp.assess_risk(paytable, hands=8, bankroll=bankroll)
    stakes, wins = np.array([list(naive.play(brute_force(name), 8, seed)) for seed in range(sessions)]).T
    results = np.cumsum(wins - stakes, axis=0)
    ruined, ahead = (bankroll + results - wins < -1e-9).any(axis=0).mean(), (results[-1] > 1e-9).mean()
    assert 0.05 < ruined < 0.95
    assert (risk.sessions_sampled is None) == (game.plays == 1)
    assert abs(risk.ruin_probability - ruined) < 3 * math.sqrt(0.25 / sessions) + risk.ruin_error
    assert abs(risk.results.chance_ahead - ahead) < 3 * math.sqrt(0.25 / sessions) + risk.results.error


def test_games_without_a_memory_match_brute_force_exactly():
    ordinary, rate = naive.value(naive.line_chances()), Fraction(2, 7)
    six_coins = naive.PAYS | {"Four of a Kind": 4, "Four Aces": 20}
    returns = {
        "": ordinary,
        '[dream_card]\nrate = "2/7"': (rate * naive.dream_card_win() + (1 - rate) * ordinary) / 2,
        '[quick_quads]\npays = { "Four of a Kind" = 4, "Four Aces" = 20 }': Fraction(5, 6)
        * naive.value(naive.line_chances(six_coins, naive.quick_line_of), six_coins),
        "[pick_em]": naive.pick_em_return(),
    }
    for feature, rtp in returns.items():
        simulated = vp.simulate(small(feature), hands=300_000)
        assert vp.analyze(small(feature)).rtp == rtp
        assert abs(simulated.rtp - rtp) < 4 * simulated.standard_error


def test_multipliers_of_one_give_half_the_ordinary_return():
    ordinary = vp.analyze(JACKS, plays=3)
    for feature in (ultimate_x(3, dict.fromkeys(JACKS_PAYS, 1)), bonus_streak(3, {"Flush": [1]})):
        analysis = vp.analyze(write_paytable("ones.toml", feature))
        assert analysis.rtp == pytest.approx(float(ordinary.rtp) / 2, abs=1e-9)
        assert (analysis.variance, analysis.long_run_variance) == pytest.approx([float(ordinary.variance)] * 2)


def test_one_play_ultimate_x_written_as_modes_equals_its_own_solver():
    multipliers = dict(zip(JACKS_PAYS, (2, 2, 2, 12, 11, 7, 4, 3, 2), strict=True))
    following = inline({hand: f'"x{each}"' for hand, each in multipliers.items()})
    modes = "".join(f"[modes.x{n}]\nbet = 10\nmultiplier = {n}\nnext = {following}\n" for n in (1, 2, 3, 4, 7, 11, 12))
    own, written = (vp.analyze(write_paytable("x.toml", head)) for head in (ultimate_x(1, multipliers), modes))
    for figure in ("rtp", "variance", "long_run_variance", "hit_frequency"):
        assert getattr(own, figure) == pytest.approx(getattr(written, figure), rel=1e-9)


def test_multipliers_left_on_a_machine_are_valued():
    left, ordinary = call_json("analyze", ULTIMATE_X, "--state", "12,1,4")["feature"]["state"], vp.analyze("8/6 job")
    assert left["five_coin_value"] == pytest.approx(float(17 * ordinary.rtp - 3))
    states = stored(call_json("run", ULTIMATE_X, "--local")["path"], "feature_states").to_pylist()
    assert sum(row["probability"] for row in states) == pytest.approx(1)
    assert [row["value"] for row in states if row["state"] == "17"] == [pytest.approx(left["ten_coin_value"])]
    assert 0.9 * 14 < left["ten_coin_value"] < 14


@pytest.mark.parametrize(
    ("head", "message"),
    [
        (ultimate_x(3, {"Flush": 2}), "has none for Royal Flush, Straight Flush"),
        (ultimate_x(3, dict.fromkeys(JACKS_PAYS, 0)), "multiplier for Flush is '?0'?. Give a whole number from 1"),
        (ultimate_x(3, dict.fromkeys(JACKS_PAYS, 101)), "from 1 to 100"),
        (ultimate_x(3, dict.fromkeys([*JACKS_PAYS, "Four Aces"], 2)), "no line for Four Aces"),
        (ultimate_x(11, dict.fromkeys(JACKS_PAYS, 2)), "`plays` is '?11'?. Give a whole number from 1 to 10"),
        (bonus_streak(3, {}), "has no streaks"),
        (bonus_streak(3, {"Flush": 2}), "Give a list"),
        (bonus_streak(10, {"Flush": list(range(2, 14))}), r"make [\d,]{9,} states, and the limit is 1,200,000"),
        ('[modes.a]\nnext = { win = "bonsu" }\n[modes.bonus]', "mode 'a'.*no mode 'bonsu'.*'bonus'"),
        ("[modes.a]\nnext = { win = { a = 0.5, b = 0.4 } }\n[modes.b]", "mode 'a'.*add up to 0.9"),
        ("[modes.a]\n[modes.b]", "mode 'b' is never reached"),
        ('[modes.a]\nnext = { win = "b" }\n[modes.b]\nnext = { any = "b" }', "cannot come back from mode 'b'"),
        ('[modes.a]\nnext = { win = "b" }\n[modes.b]\nbet = 0\nnext = { any = "b" }', "mode 'b' need never end"),
        (  # A player can make sure never to end with a royal.
            '[modes.a]\nnext = { win = "b" }\n[modes.b]\nbet = 0\nnext = { "Royal Flush" = "a", any = "b" }',
            "mode 'b' need never end",
        ),
        ("[dream_card]\nrate = 1.5", "chance from 0 to 1"),
        ('wild = ["2"]\n[quick_quads]', "does not work with wild cards"),
        ("[pick_em]\n[dream_card]\nrate = 0.5", "cannot be joined"),
    ],
)
def test_bad_settings_name_their_cause(head, message):
    with pytest.raises(vp.InputError, match=f"(?s){message}"):
        call("analyze", write_paytable("bad.toml", head))
