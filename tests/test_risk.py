"""Money rules and risk, against published figures and against small cases worked by hand."""

import math
from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import InputError
from pipeline.paytable.double_up import DoubleUp
from pipeline.risk import assess, session
from pipeline.risk.wager import Play
from tests.support import JACKS, call, call_json, stored, write_paytable

TAXED = ["--denomination", 5, "--tax", "1200:25%"]


def risk(*options):
    return call_json("risk", JACKS, *options)


def test_taxes_change_the_strategy_and_keep_rtp():
    result = call_json("analyze", JACKS, *TAXED, "--hands-per-hour", 600)
    assert (result["rtp"], result["net_rtp"]) == pytest.approx((0.99543904, 0.98956415), abs=1e-8)
    assert result["cost_per_hour"] == pytest.approx(600 * 25 * (1 - 0.98956415), abs=1e-3)
    assert "net_rtp" not in call_json("analyze", JACKS)
    deal = "As Js Ts Th 2s"
    assert call_json("hand", JACKS, "Ks Qs Js 9h 4s")["holds"][0]["cards"] == ["Ks", "Qs", "Js"]
    assert call_json("hand", JACKS, "Ks Qs Js 9h 4s", *TAXED)["holds"][0]["cards"] == ["Ks", "Qs", "Js", "4s"]
    assert all(hold["net_ev"] <= hold["ev"] for hold in call_json("hand", JACKS, deal, *TAXED)["holds"])


def test_tips_take_the_highest_tier_and_thresholds_are_inclusive():
    def kept(*tips):
        holds = call_json("hand", JACKS, "As Ks Qs Js Ts", "--denomination", 1, *(f"--tip={tip}" for tip in tips))[
            "holds"
        ]
        return holds[0]["net_ev"] * 5

    assert (kept("1000:20"), kept("1000:20", "4000:1%"), kept("4000.01:1%")) == (3980, 3960, 4000)


def test_a_run_stores_the_money_rules_of_a_file():
    file = write_paytable("bar.toml", '[money]\ndenomination = 5\ntax = ["1200:25%"]\ncashback = "1%"')
    (row,) = stored(call_json("run", "--local", file)["path"], "returns").to_pylist()
    assert (row["rtp"], row["net_rtp"]) == pytest.approx((0.99543904, 0.99956415), abs=1e-8)
    write_paytable("bar.toml", '[money]\ncashback = "1%"')
    call("run", "--local", file)
    assert [change["unexplained"] for change in call_json("diff")["changed"]] == [False]


def test_multi_play_deviations_are_as_published():
    by_plays = risk()["variance_by_plays"]  # Wizard of Odds.
    deviations = [round(math.sqrt(by_plays[plays - 1]["variance"]), 2) for plays in (1, 3, 5, 10, 50, 100)]
    assert deviations == [4.42, 4.84, 5.23, 6.10, 10.76, 14.64]
    for plays in (3, 100):
        result = risk("--plays", plays, "--hands", 10)
        assert result["results"]["standard_deviation"] ** 2 == pytest.approx(10 * plays * result["variance"], rel=1e-7)


def test_lifetime_bankrolls_are_as_published():
    needed = [risk("--cashback", "1%", "--ruin", ruin)["bankroll_needed"] for ruin in ("1%", "50%")]  # frixo.com
    assert (round(needed[0], 1), round(needed[1], 2)) == (7255.5, 1092.06)
    certain = risk("--bankroll", 10**6)
    assert (certain["ruin_probability"], certain["bankroll_needed"], certain["kelly_bankroll"]) == (1, None, None)
    assert "Ruin is certain" in call("risk", JACKS)


def test_session_bankrolls_are_as_published():
    # github.com/JaeminBBQ/VideoPokerStats
    assert [risk("--hands", 2000, "--ruin", ruin)["bankroll_needed"] for ruin in ("10%", "5%", "1%")] == [176, 202, 251]
    in_money = risk("--hands", 2000, "--denomination", 0.25, "--bankroll", "$220")
    assert in_money["bankroll"] == 176
    assert 0.095 < in_money["ruin_probability"] < 0.1


def test_kelly_cycles_and_short_bets():
    result, hands = risk("--cashback", "1%"), call_json("analyze", JACKS)["hands"]

    def growth(bankroll):
        return sum(hand["probability"] * math.log1p((hand["pay"] - 0.99) / bankroll) for hand in hands)

    kelly = result["kelly_bankroll"]
    assert growth(kelly) > max(growth(kelly * 0.99), growth(kelly * 1.01))
    assert result["royal"]["cycle"] == pytest.approx(19_933_230_517_200 / 493_512_264)
    assert result["by_coins"][0]["cost"] == pytest.approx(0.99543904 - 0.98373457, abs=1e-8)
    chase = risk("--until-hit", "Royal Flush")["until_hit"]
    assert chase["expected_cost"] == pytest.approx(800 + chase["cycle"] * (1 - result["rtp"]))


def test_ruin_until_a_hit_solves_its_own_equation():
    ruin = risk("--until-hit", "Flush", "--bankroll", 1)["ruin_probability"]
    others = [hand for hand in call_json("analyze", JACKS)["hands"] if hand["hand_id"] != "flush"]
    assert 0.5 < ruin < 1
    assert sum(hand["probability"] * ruin ** hand["pay"] for hand in others) == pytest.approx(ruin, abs=1e-12)


def test_double_up_keeps_the_return_and_adds_variance():
    hands = call_json("analyze", JACKS)["hands"]
    result = risk("--double-up", 3, "--max-doubles", 2, "--double-cap", 100, "--hands", 500, "--bankroll", 50)
    doubles = {1: 2, 2: 2, 3: 2, 4: 2, 6: 1, 9: 1}
    second_moment = sum(hand["probability"] * hand["pay"] ** 2 * 2 ** doubles.get(hand["pay"], 0) for hand in hands)
    assert result["variance"] == pytest.approx(second_moment - result["rtp"] ** 2)
    assert result["results"]["mean"] == pytest.approx(500 * (result["rtp"] - 1))
    assert result["ruin_probability"] > risk("--hands", 500, "--bankroll", 50)["ruin_probability"]


def naive_deal(play):
    """Every outcome, every hand's line and every double, one by one."""
    totals = Counter()
    for outcome, lines in product(range(2), product(range(len(play.pays)), repeat=play.plays)):
        chance = play.outcome_chances[outcome] * math.prod(play.line_chances[outcome, line] for line in lines)
        win = sum(play.pays[line] for line in lines)
        for _ in range(play.double_up.times):
            if 0 < win * play.coins <= play.double_up.up_to:
                win, chance = 2 * win, chance / 2
                totals[0] += chance
        totals[win] += chance
    return totals


@settings(max_examples=60)
@given(
    pays=st.lists(
        st.sampled_from([1, 2, 7, Fraction(3, 2), Fraction(9, 5), Fraction(237, 101)]), min_size=2, max_size=2
    ),
    plays=st.integers(1, 3),
    hands=st.integers(1, 7),
    doubles=st.integers(0, 2),
    cashback=st.sampled_from([Fraction(0), Fraction(1, 7)]),
    bankroll=st.fractions(Fraction(1, 2), 9, max_denominator=4),
    by_transform=st.booleans(),
)
def test_sessions_match_a_naive_enumeration(pays, plays, hands, doubles, cashback, bankroll, by_transform):
    lines = np.array([[0.1, 0.2, 0.7], [0.0, 0.6, 0.4]])
    doubles *= Fraction(237, 101) not in pays  # Rounding could move a win across the policy's limit.
    play = Play(
        [*map(Fraction, pays), Fraction(0)], 5, np.array([0.75, 0.25]), lines, cashback, plays, DoubleUp(doubles, 15)
    )
    deal, cost = naive_deal(play), plays * (1 - cashback)
    free, alive, ruined = Counter({0: 1}), Counter({0: 1}), 0
    for _ in range(hands):
        ruined += sum(alive.pop(result) for result in list(alive) if bankroll + result < plays)
        for states in (free, alive):
            before = list(states.items())
            states.clear()
            for (result, chance), (win, win_chance) in product(before, deal.items()):
                states[result + win - cost] += chance * win_chance
    wagers = play.wagers(on_grid=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(session, "_TRANSFORM_WORK", 0 if by_transform else 10**6)
        exposure = assess.over_hands(wagers, hands, bankroll, Fraction(1, 10))
    results = session.results(wagers, hands)
    assert abs(exposure.ruin_probability - ruined) <= exposure.ruin_error
    assert abs(results.chance_ahead - sum(chance for result, chance in free.items() if result > 0)) <= results.error
    if len(wagers) == 1:
        median = results.percentiles[50]
        below, at_most = (sum(c for result, c in free.items() if result < median + slack) for slack in (-1e-9, 1e-9))
        assert below - 1e-9 < 0.5 <= at_most + 1e-9
        assert max(exposure.ruin_error, results.error) < 1e-10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--bankroll", "-5"], "cannot be negative"),
        (["--bankroll", "0"], "above zero"),
        (["--bankroll", "$5"], "--denomination"),
        (["--ruin", "150%"], "more than 100%"),
        (["--ruin", "0"], "at least"),
        (["--cashback", "2"], "percentage"),
        (["--tax", "1200:25%"], "denomination"),
        (["--hands", 10**8, "--bankroll", 5], "past the limit"),
        (["--hands", 10, "--until-hit", "flush"], "not both"),
        (["--until-hit", "Four Aces"], "no line"),
        (["--double-up-to", 10], "--double-up"),
    ],
)
def test_nonsense_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        call("risk", JACKS, *options)
