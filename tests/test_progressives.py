"""Meters and promotions, against brute force on a small deck and against play with real cards."""

import math
import random
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import pipeline as vp
from tests.naive import features as naive
from tests.support import JACKS, call, call_json

METERS = {"Four Aces": (30, Fraction(1, 2)), "Full House": (10, Fraction(1, 5))}  # The reset, and each deal's coins.


@pytest.fixture
def small():
    Path("small.toml").write_text(naive.toml(pays=naive.PAYS | {"Four Aces": 6}))
    return vp.load_paytable("small.toml")


def progressive(paytable, lines):
    resets, steps = zip(*(METERS[line] for line in lines), strict=True)
    return vp.assess_progressive(paytable, lines, resets, [f"{step * 20}%" for step in steps])


def pays_at(ages):
    levels = {line: (METERS[line][0] + METERS[line][1] * age) / 5 for line, age in ages.items()}
    return naive.PAYS | {"Four Aces": 6} | levels


@cache
def float_holds(deal):
    return list(naive.deals()[deal][1]), np.array(list(naive.deals()[deal][1].values()), float)


def best(deal, pays):
    """The ranks to hold, and the chance of each line."""
    holds, chances = float_holds(deal)
    choice = (chances @ [float(pays.get(line, 0)) for line in naive.LINES]).argmax()
    return holds[choice], chances[choice]


@pytest.mark.parametrize("adapts", [False, True])
def test_a_meter_matches_the_sum_over_its_ages(small, adapts):
    alive, cycle, won, jackpot, square = 1, 0, 0, 0, 0
    for age in range(1, 700):
        pays, aim = pays_at({"Four Aces": age}), pays_at({"Four Aces": age * adapts})
        chances = sum(float(chance) * best(deal, aim)[1] for deal, (chance, _) in naive.deals().items())
        cycle, won, level = cycle + alive, won + alive * naive.value(chances, pays), 5 * pays["Four Aces"]
        jackpot, square = jackpot + alive * chances[0] * level, square + alive * chances[0] * level**2
        alive *= 1 - chances[0]
    found = progressive(small, ["Four Aces"])
    player = found.adapting if adapts else found.fixed
    expected = jackpot, math.sqrt(square - jackpot**2), cycle, won / cycle
    assert (player.mean_jackpot, player.jackpot_deviation, player.cycle, player.rtp) == pytest.approx(
        expected, rel=1e-5
    )
    assert found.adapting.cycle < 0.999 * found.fixed.cycle


@pytest.mark.parametrize("adapts", [False, True])
def test_two_meters_match_play_with_real_cards(small, adapts):
    rng, ages, wins, hits = random.Random(1), dict.fromkeys(METERS, 0), [], {line: [] for line in METERS}
    choose = cache(lambda deal, *ages: best(deal, pays_at(dict(zip(METERS, ages, strict=True))))[0])
    for _ in range(40_000):
        ages, deal = {line: age + 1 for line, age in ages.items()}, rng.sample(naive.DECK, 5)
        held = choose(naive.ranks(deal), *(age * adapts for age in ages.values()))
        line = naive.line_of(naive.draw(deal, naive.keep(deal, held), rng))
        wins.append(float((pays_at(ages) if line in ages else naive.PAYS).get(line, 0)))
        if line in ages:
            hits[line].append(5 * wins[-1])
            ages[line] = 0
    found = progressive(small, list(METERS))
    player = found.adapting if adapts else found.fixed
    assert abs(np.mean(wins) - player.rtp) < 3 * np.std(wins) / len(wins) ** 0.5 + player.rtp_error
    for meter, paid in zip(player.meters, hits.values(), strict=True):
        assert abs(np.mean(paid) - meter.mean_jackpot) < 4 * np.std(paid) / len(paid) ** 0.5
        assert len(wins) / len(paid) == pytest.approx(meter.cycle, rel=4 / len(paid) ** 0.5)


@pytest.mark.parametrize(("paytable", "breakeven"), [(JACKS, 4880), ("jacks-or-better/8-5", 8666)])
def test_a_royal_meter_has_its_known_figures(paytable, breakeven):
    found = call_json("progressive", paytable, "--line", "Royal Flush", "--reset", 4000, "--contribution", "1%")
    plain, fixed, (terms,) = vp.analyze(paytable), found["fixed"], found["meters"]
    chance = float(plain.hands[0].probability)
    assert terms["breakeven_coins"] == breakeven
    assert (fixed["cycle"], fixed["mean_jackpot"]) == pytest.approx((1 / chance, 4000 + 0.05 / chance))
    assert fixed["rtp"] == pytest.approx(float(plain.rtp) + 0.01)
    assert fixed["meters"][0]["reset_cost"] == pytest.approx(800 * chance)
    assert fixed["meters"][0]["cycles_past_breakeven"] == pytest.approx((1 - chance) ** ((breakeven - 4000) * 20 - 1))
    change = max(terms["strategy_changes"], key=lambda change: change["deals"])
    before, after = (
        vp.analyze_hand(paytable, change["deal"], meter={"Royal Flush": change["meter_coins"] + step}).best.cards
        for step in (-1, 0)
    )
    assert (" ".join(before), " ".join(after)) == (change["hold_before"], change["hold_after"])


def test_changes_of_hold_are_listed_as_far_as_break_even():
    (terms,) = vp.assess_progressive("8/5 job", "royal", 4000, 0.001).meters  # It seldom gets past 5,000.
    assert terms.changes_up_to == terms.breakeven_coins == 8666
    assert terms.strategy_changes == vp.find_breakeven("8/5 job", "royal").strategy_changes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--line royal --line flush --reset 4000 --contribution 1%", "given 2, 1 and 1 times"),
        ("--line royal --reset 4000 --contribution 1", "percentage"),
        ("--line royal --reset 4000 --contribution 0.5", "Write it with its sign: '0.5%', or '50%'"),
        ("--line royal --reset 4000 --contribution 1% --cashback 0.1", "10% of each bet"),
        ("--line royal --reset $1000 --contribution 1%", "--denomination"),
        ("--line four-aces --reset 4000 --contribution 1%", "no line"),
        ("--line royal --reset 10 --contribution 1%", "never paid"),
        ("--line royal --reset 4000 --contribution 1% --coins 4", "largest bet"),
        ("--line royal --reset 4000 --contribution 1% " * 2, "given twice"),
    ],
)
def test_a_meter_that_makes_no_sense_is_refused(options, message):
    with pytest.raises(vp.InputError, match=message):
        call("progressive", JACKS, *options.split())


def sessions_until_stopped(stop_loss, stop_win, most_deals, count):
    """Their results and lengths, in 8/5 Jacks or Better."""
    hands, rng = vp.analyze("8/5 job").hands, np.random.default_rng(1)
    pays, chances = ([float(getattr(hand, key)) for hand in hands] for key in ("pay", "probability"))
    results, lengths = np.zeros((2, count))
    while (playing := np.flatnonzero((-stop_loss < results) & (results < stop_win) & (lengths < most_deals))).size:
        results[playing] += rng.choice(pays, len(playing), p=chances) - 1
        lengths[playing] += 1
    return results, lengths


@pytest.mark.parametrize("hands", [None, 60])
def test_a_rebate_is_worth_what_simulated_sessions_get(hands):
    rebate = call_json("risk", "8/5 job", "--rebate", "20%", *["--hands", hands] * bool(hands))["rebate"]
    best = rebate["best"]
    results, lengths = sessions_until_stopped(best["stop_loss"], best["stop_win"], hands or math.inf, 20_000)
    for seen, expected in ((0.2 * np.maximum(-results, 0), "expected_rebate"), (lengths, "expected_deals")):
        assert abs(seen.mean() - best[expected]) <= 3 * seen.std() / len(seen) ** 0.5
    edge = float(vp.analyze("8/5 job").rtp) - 1
    assert best["expected_result"] == pytest.approx(best["expected_rebate"] + edge * best["expected_deals"])
    if hands:
        seen = 0.2 * np.maximum(-sessions_until_stopped(math.inf, math.inf, hands, 20_000)[0], 0)
        assert abs(seen.mean() - rebate["expected_rebate"]) < 3 * seen.std() / len(seen) ** 0.5


def test_no_other_points_to_stop_do_better():
    hands = [(int(hand.pay) - 1, float(hand.probability)) for hand in vp.analyze("8/5 job").hands]

    def worth(down, up):
        places = range(1 - down, up)
        moves, ends = np.eye(len(places)), np.zeros(len(places))
        for (row, place), (move, chance) in product(enumerate(places), hands):
            if place + move in places:
                moves[row, row + move] -= chance
            else:
                ends[row] += chance * max(place + move, 0.9 * (place + move))
        return np.linalg.solve(moves, ends)[down - 1]

    best = vp.assess_risk("8/5 job", rebate="10%").rebate.best
    worths = {points: worth(*points) for points in product(range(1, 30), repeat=2)}
    assert (best.stop_loss, best.stop_win) == max(worths, key=worths.get)
    assert best.expected_result == pytest.approx(max(worths.values()))
    assert vp.assess_risk(JACKS, rebate="10%", cashback="1%").rebate.best is None
    with pytest.raises(vp.InputError, match="Give a smaller rebate, or a bankroll"):
        vp.assess_risk(JACKS, rebate="100%")


def test_hand_pays_are_the_wins_from_a_threshold_on():
    large = [hand for hand in vp.analyze(JACKS).hands if hand.pay * 25 >= 1250]
    pays = call_json("risk", JACKS, "--denomination", 5, "--hand-pay", 1250, "--hands", 5000)["hand_pays"]
    assert len(large) == 2
    assert pays["expected_count"] == pytest.approx(5000 * float(sum(hand.probability for hand in large)))
    assert pays["expected_sum"] == pytest.approx(5000 * float(sum(hand.probability * hand.pay for hand in large)))


def test_risk_under_a_chart_is_that_charts():
    call("chart", JACKS, "--max-lines", 7, "--save", "short.txt")
    risk, rtp = vp.assess_risk(JACKS, chart="short.txt", hands=500, bankroll=60), vp.score_chart(JACKS, "short.txt").rtp
    played = vp.simulate(JACKS, chart="short.txt", hands=500, sessions=20_000, bankroll=60).sessions
    assert risk.rtp == rtp < 0.99
    assert abs(risk.ruin_probability - played.ruined) < 3 * played.ruined_standard_error
    assert (
        vp.assess_risk(JACKS, hands=500, bankroll=60).ruin_probability
        < played.ruined - 3 * played.ruined_standard_error
    )
