"""Risk, against published figures and against small cases worked by hand."""

import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import InputError, analyze, assess_risk, simulate
from pipeline.games.odds import Chain, Odds, Step, stand_ins
from pipeline.paytable.money import Deduction, DoubleUp, Money
from pipeline.questions.choosing import choose_bet
from pipeline.questions.risk import ruin
from pipeline.questions.risk.many_states import SteppedGames
from pipeline.questions.risk.model import ComputedRisk
from pipeline.questions.risk.sampled import SampledRisk, computed_risk
from pipeline.questions.risk.totals import Deals, PaidGames, Total, Wager
from pipeline.questions.risk.walk import Walk
from tests.support import JACKS, call, call_json, write_paytable


def risk(*options):
    return call_json("risk", JACKS, *options)


def test_multi_play_deviations_are_as_published():
    by_plays = risk()["variance_by_plays"]  # Wizard of Odds.
    deviations = [round(math.sqrt(by_plays[plays - 1]["variance"]), 2) for plays in (1, 3, 5, 10, 50, 100)]
    assert deviations == [4.42, 4.84, 5.23, 6.10, 10.76, 14.64]
    for plays in (3, 100):
        result = risk("--plays", plays, "--hands", 10)
        assert result["results"]["standard_deviation"] ** 2 == pytest.approx(10 * plays * result["variance"], rel=1e-7)


def test_lifetime_bankrolls_are_as_published():
    needed = [risk("--cashback", "1%", "--ruin", rate)["bankroll_needed"] for rate in ("1%", "50%")]  # frixo.com
    assert (round(needed[0], 1), round(needed[1], 2)) == (7255.5, 1092.06)
    certain = risk("--bankroll", 10**6)
    assert (certain["ruin_probability"], certain["bankroll_needed"], certain["kelly_bankroll"]) == (1, None, None)
    assert "Ruin is certain" in call("risk", JACKS)


def test_session_bankrolls_are_as_published():
    # github.com/JaeminBBQ/VideoPokerStats
    assert [risk("--hands", 2000, "--ruin", rate)["bankroll_needed"] for rate in ("10%", "5%", "1%")] == [176, 202, 251]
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


def naive_deal(odds, money, double_up):
    """In bets of five coins: every outcome, every hand's pay and every double, one by one."""
    totals = Counter()
    for outcome, picks in product(range(2), product(range(len(odds.pays)), repeat=odds.plays)):
        chance = odds.outcome_chances[outcome] * math.prod(odds.pay_chances[outcome, pick] for pick in picks)
        win = odds.prize + sum(odds.pays[pick] for pick in picks)
        for _ in range(double_up.times):
            if 0 < win <= double_up.up_to:
                win, chance = 2 * win, chance / 2
                totals[0] += chance
        win -= sum(win * tax.rate for tax in money.taxes if win >= tax.threshold)
        totals[win / 5] += chance
    return totals


def naive_sessions(chain, money, double_up, hands, bankroll):
    """The chance of each result, and that of ruin."""
    deals = [(step, naive_deal(step.odds, money, double_up)) for step in chain.steps]
    playing, ruined = Counter({(chain.start, 0): 1}), Counter()
    for _ in range(hands):
        before, playing = playing, Counter()
        for (state, result), chance in before.items():
            stake = Fraction(chain.stakes[state], 5)
            if bankroll + result < stake:
                ruined[result] += chance
                continue
            for step, wins in (deal for deal in deals if deal[0].state == state):
                landing = chain.landings[step.landing]
                for (win, win_chance), following in product(wins.items(), np.flatnonzero(landing)):
                    after = result + win - stake * (1 - money.cashback)
                    playing[following, after] += chance * win_chance * landing[following]
    ends = Counter(ruined)
    for (_, result), chance in playing.items():
        ends[result] += chance
    return ends, sum(ruined.values())


def small_chain(pays, plays, has_memory):
    """With a memory, a deal in which any play makes the first line wins a prize, and may lead to a free deal."""
    lines = np.array([[0.1, 0.2, 0.7], [0.0, 0.6, 0.4]])
    odds = Odds.by_line(list(map(Fraction, pays)), 5, (np.array([0.75, 0.25]), lines), plays)
    if not has_memory:
        return Chain.independent(5 * plays, odds)
    missed, prize = odds.without_line(0), Fraction(10)
    hit = [replace(odds, prize=prize), replace(missed, prize=prize, outcome_chances=-odds.outcome_chances)]
    steps = [Step(0, 0, missed), *(Step(0, 1, each) for each in hit), Step(1, 0, odds)]
    return Chain([5 * plays, 0], steps, np.array([[1, 0], [0.25, 0.75]]))


@settings(max_examples=60)
@given(
    pays=st.lists(st.sampled_from([1, 2, 7, Fraction(3, 2), Fraction(237, 101)]), min_size=2, max_size=2),
    plays=st.integers(1, 3),
    has_memory=st.booleans(),
    hands=st.integers(1, 4),
    doubles=st.integers(0, 2),
    is_taxed=st.booleans(),
    cashback=st.sampled_from([Fraction(0), Fraction(1, 4)]),
    bankroll=st.fractions(Fraction(1, 2), 9, max_denominator=4),
    by_transform=st.booleans(),
)
def test_sessions_match_a_naive_enumeration(
    pays, plays, has_memory, hands, doubles, is_taxed, cashback, bankroll, by_transform
):
    is_on_grid = Fraction(237, 101) not in pays  # If not, rounding could move a win across a threshold.
    taxes = (Deduction(Fraction(20), rate=Fraction(1, 2)),) if is_taxed and is_on_grid else ()
    money, double_up = Money(Fraction(1), cashback=cashback, taxes=taxes), DoubleUp(doubles * is_on_grid, 15)
    chain = small_chain(pays, plays, has_memory)
    model = ComputedRisk(Walk.bracket(chain, 5, money, double_up))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ruin, "_TRANSFORM_WORK", 0 if by_transform else 10**6)
        exposure = model.over_hands(hands, bankroll, Fraction(1, 10))
    for results, funds in ((model.results(hands), 100), (exposure.results_within_bankroll, bankroll)):
        ends, ruined = naive_sessions(chain, money, double_up, hands, funds)
        assert abs(results.chance_ahead - sum(c for result, c in ends.items() if result > 0)) <= results.error
        if is_on_grid:
            median = results.percentiles[50]
            below, at_most = (sum(c for end, c in ends.items() if end < median + slack) for slack in (-1e-9, 1e-9))
            assert below - 1e-9 < 0.5 <= at_most + 1e-9
            mean, square = (sum(c * end**order for end, c in ends.items()) for order in (1, 2))
            assert (results.mean, results.standard_deviation**2) == pytest.approx((mean, square - mean**2), abs=1e-7)
            assert max(exposure.ruin_error, results.error) < 1e-10
    assert abs(exposure.ruin_probability - ruined) <= exposure.ruin_error
    if is_on_grid:
        point = exposure.ruin_by_bankroll[len(exposure.ruin_by_bankroll) // 2]
        assert point.ruin_probability == pytest.approx(
            naive_sessions(chain, money, double_up, hands, point.bankroll)[1]
        )


@pytest.mark.parametrize("has_memory", [False, True])
def test_lifetime_ruin_is_where_long_sessions_tend(has_memory):
    model = ComputedRisk(Walk.bracket(small_chain([7, 2], 2, has_memory), 5))
    long, endless = model.over_hands(5000, Fraction(9), Fraction(1, 100)), model.without_end(9, Fraction(1, 100))
    assert abs(long.ruin_probability - endless.ruin_probability) <= endless.ruin_error < 1e-4
    variances = [model.results(hands).standard_deviation ** 2 for hands in (400, 401)]
    assert model.walk.wins.long_run_variance_of(model.walk.results) == pytest.approx(variances[1] - variances[0])


PENDING_WIN = """[counters]
due = [0, 1]
[[rules]]
if = { due = 1 }
prize = 1000
set = { due = 0 }
[[rules]]
final = "Flush"
set = { due = 1 }"""
FIRST_DEAL = """bet = 6
[counters]
seen = [0, 1]
[[rules]]
if = { seen = 0 }
prize = 1000
set = { seen = 1 }
[[rules]]
multiply = 2"""
SLOW_START = """bet = 6
[counters]
deals = { from = 0, to = 280 }
[[rules]]
if = { deals = 280 }
multiply = 2
[[rules]]
step = { deals = 1 }"""


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "bankroll"), [(PENDING_WIN, 20), (FIRST_DEAL, 2), (SLOW_START, 60)])
def test_lifetime_ruin_with_a_memory_is_that_of_real_cards(rules, bankroll):
    """These games win so fast that nobody is ruined after 600 deals."""
    file = write_paytable("game.toml", rules)
    life, played = assess_risk(file, bankroll=bankroll), simulate(file, hands=600, sessions=3000, bankroll=bankroll)
    assert life.ruin_error < 1e-4
    assert abs(life.ruin_probability - played.sessions.ruined) <= 4 * played.sessions.ruined_standard_error + 1e-3
    assert life.ruin_probability >= played.sessions.expected_ruined
    assert simulate(file, hands=600, sessions=3000, bankroll=life.bankroll_needed).sessions.ruined < 0.017
    if life.bankroll_needed > 2:
        assert simulate(file, hands=600, sessions=3000, bankroll=life.bankroll_needed * 0.7).sessions.ruined > 0.017


@pytest.mark.slow
@pytest.mark.parametrize("state", ["due=0", "due=1"])
def test_sampled_lifetime_ruin_counts_the_starting_state(small_samples, monkeypatch, state):
    """With cards, as a game is played whose decay must be estimated: one with no chain."""
    monkeypatch.setattr("pipeline.questions.risk.simulator.dealer_by_odds", lambda *_: None)
    bet = choose_bet(write_paytable("game.toml", PENDING_WIN.replace("1000", "50"))).in_state(state)
    question = Fraction(30), Fraction(1, 100)
    exact, sampled = computed_risk(bet, None).without_end(*question), SampledRisk(bet, None).without_end(*question)
    assert abs(sampled.ruin_probability - exact.ruin_probability) < sampled.ruin_error <= 0.025
    assert sampled.bankroll_needed == pytest.approx(exact.bankroll_needed, rel=0.1)


def test_sessions_sampled_from_the_odds_match_those_computed(small_samples):
    bet = choose_bet(write_paytable("game.toml", PENDING_WIN.replace("1000", "60"))).in_state("due=1")
    question = 100, Fraction(8), Fraction(1, 100)
    exact, sampled = (model.over_hands(*question) for model in (computed_risk(bet, 100), SampledRisk(bet, None)))
    assert abs(sampled.ruin_probability - exact.ruin_probability) < sampled.ruin_error < 0.011
    ends, expected = sampled.results_within_bankroll, exact.results_within_bankroll
    assert abs(ends.chance_ahead - expected.chance_ahead) < ends.error


def test_a_sampled_session_that_ends_before_the_game_turns_has_its_own_mean(small_samples):
    found = assess_risk(write_paytable("game.toml", SLOW_START.replace("280", "400")), hands=100)
    assert found.sessions_sampled
    assert found.results.mean == pytest.approx(100 * (0.9954 - 1.2), abs=1.5)


def test_a_figure_beside_the_answer_that_cannot_be_had_is_null():
    giant = write_paytable("giant.toml", '[[rules]]\nchance = "1/10000"\nmultiply = 10000\n' * 2)
    found = analyze(giant)
    assert found.rtp == analyze(JACKS).rtp * Fraction(19_999, 10_000) ** 2
    assert {band.high for band in found.confidence_bands} == {None}
    prize = write_paytable("prize.toml", '[[rules]]\nchance = "1/1000"\nprize = 50000000')
    sessions = simulate(prize, hands=100, sessions=500, bankroll=20).sessions
    assert abs(sessions.ruined - sessions.expected_ruined) < 4 * sessions.ruined_standard_error


def test_totals_of_several_games_match_a_naive_enumeration():
    chains, coins = [small_chain([7, 2], 2, True), small_chain([1, Fraction(3, 2)], 1, False)], [1, Fraction(1, 20)]
    first, second = (naive_sessions(chain, Money(), DoubleUp(), 4, 100)[0] for chain in chains)
    total = Total([Deals(Wager(chain), 4, Fraction(coin)) for chain, coin in zip(chains, coins, strict=True)])
    for level in (Fraction(-41), Fraction(-10), Fraction(1, 8), Fraction(60)):
        pairs = [(5 * one + other / 4, first[one] * second[other]) for one, other in product(first, second)]
        assert total.at_most(level) == pytest.approx(sum(c for end, c in pairs if end <= level), abs=1e-10)
        assert total.at_least(level) == pytest.approx(sum(c for end, c in pairs if end >= level), abs=1e-10)


@pytest.mark.parametrize(
    ("stakes", "leads", "start"),  # For each state: its stake, and where a loss, a win and a jackpot lead.
    [
        ([5, 5, 5, 5], [(1, 0, 0), (2, 1, 0), (3, 2, 0), (3, 3, 0)], 0),  # A pot.
        ([6, 0, 0, 0], [(0, 0, 3), (0, 0, 3), (1, 2, 3), (2, 2, 3)], 3),  # Free deals that win more of them.
        ([5, 5, 7], [(1, 1, 1), (2, 2, 2), (0, 0, 0)], 0),  # A cycle, which never forgets its start.
        ([5, 9], [(0, 0, 1), (1, 1, 1)], 0),  # A first state that never comes back.
    ],
)
def test_stepping_through_games_matches_the_power_of_their_matrix(stakes, leads, start):
    steps = [
        Step(state, to, Odds([Fraction(pay * (state + 1))], [0], np.ones(1), np.array([[chance]]), 1))
        for state, ends in enumerate(leads)
        for to, pay, chance in zip(ends, (0, 5, 300), (0.6, 0.398, 0.002), strict=True)
    ]
    chain = Chain(stakes, steps, np.eye(len(stakes)), start)
    for games in (1000, 1_000_000):
        stepped, powered = (Total([Deals(kind(chain), games)]) for kind in (SteppedGames, PaidGames))
        for level in map(powered.quantile, (0.005, 0.5, 0.95)):
            assert stepped.at_most(level) == pytest.approx(powered.at_most(level), abs=1e-8)


def test_ranges_of_the_return_are_the_true_ones():
    band = analyze("triple-double-bonus/9-7").confidence_bands[0]
    assert (band.games, band.low, band.high) == (1000, pytest.approx(0.710, abs=5e-4), pytest.approx(1.670, abs=5e-4))
    assert analyze(JACKS, pay={"Royal Flush": 10**7}).confidence_bands[0].high is None  # Too wide to resolve.
    for options in ({"plays": 10}, {"feature": "shockwave"}):
        found, ends = analyze(JACKS, **options), assess_risk(JACKS, hands=1000, **options).results.percentiles
        staked, band = 1000 * found.plays * found.figures.stake, found.confidence_bands[0]
        assert (band.low, band.high) == pytest.approx((1 + ends[5] / staked, 1 + ends[95] / staked))


def test_multi_play_taxes_go_by_the_deals_total():
    options = {"plays": 100, "denomination": 0.25, "tax": "1200:25%"}
    found = assess_risk("double-double-bonus/9-6", hands=10, hand_pay=1200, **options)
    assert found.net_rtp == pytest.approx(0.9760, abs=5e-5)
    assert found.results.mean == pytest.approx(1000 * (found.net_rtp - 1))
    assert found.results.mean == pytest.approx(1000 * (found.rtp - 1) - found.hand_pays.expected_sum / 4, abs=1e-3)
    assert analyze("double-double-bonus/9-6", **options).net_rtp == found.net_rtp


def test_a_win_doubled_past_a_threshold_is_taxed():
    options = {"denomination": 1, "tax": "150:25%", "double_up": 3}
    hands = analyze(JACKS, pay={"Royal Flush": 600, "Straight Flush": 37.5}).hands
    face = {"royal_flush": 800, "straight_flush": 50}
    pays = [(hand.probability, face.get(hand.hand_id, hand.pay)) for hand in hands]
    found = assess_risk(JACKS, hand_pay=150, **options)
    assert found.net_rtp == pytest.approx(sum(chance * pay * (0.75 if pay >= 4 else 1) for chance, pay in pays))
    assert 1 / found.hand_pays.cycle == pytest.approx(sum(chance / 8 for chance, pay in pays if pay >= 4))
    played = simulate(JACKS, hands=2_000_000, **options)
    assert played.expected_net_rtp == found.net_rtp
    assert abs(played.net_rtp - found.net_rtp) < 4 * played.net_standard_error < 0.04


def test_a_meter_is_also_followed_only_until_it_hits():
    options = {"meter": "Royal Flush=12000", "bankroll": 3000}
    for_life, chase = assess_risk("8/5 job", **options), assess_risk("8/5 job", until_hit="royal", **options)
    assert for_life.until_meter_hits.ruin_probability == chase.ruin_probability < for_life.ruin_probability
    assert "every deal" in for_life.assumes[0]


def test_hot_roll_has_independent_deals_from_the_first():
    found = assess_risk(JACKS, feature="hot-roll", hands=1, rebate="10%", double_up=1)
    assert found.results.mean == pytest.approx(2 * (0.99543904 - 1), abs=1e-7)
    assert found.results.standard_deviation**2 == pytest.approx(found.variance)
    assert found.rebate.expected_rebate > 0.1 * 2 * (1 - 0.4546)  # At least the deals that win nothing.


def test_a_session_starts_in_the_state_that_is_named():
    rules = """[counters]
free = { from = 0, to = 3 }
[[rules]]
if = { free = [1, 2, 3] }
bet = 0
step = { free = -1 }
[[rules]]
final = "Royal Flush"
set = { free = 3 }"""
    file = write_paytable("free.toml", rules)
    usual, left = (
        call_json("risk", file, "--hands", 3, "--bankroll", 0.5, *state) for state in ([], ["--state", "free=3"])
    )
    assert (usual["ruin_probability"], left["ruin_probability"]) == (1, 0)
    assert left["results"]["mean"] == pytest.approx(3 * 0.995439, abs=1e-4)


def test_a_tax_on_every_win_is_not_rounded_away():
    found = assess_risk(JACKS, hands=300, denomination=1, tax="0:7%", bankroll=200)
    assert found.results_within_bankroll.mean == pytest.approx(300 * (0.93 * found.rtp - 1))


def test_a_session_cannot_lose_more_than_its_bankroll():
    found = assess_risk(JACKS, hands=100, denomination=0.25, bankroll="$5")
    assert (found.bankroll, found.bankroll_amount, found.results_within_bankroll.percentiles[1]) == (4, 5, -4)
    assert assess_risk(JACKS, hands=100, denomination=0.25, bankroll="4 bets") == found
    assert "-$5.00 to" in call("risk", JACKS, "--hands", 100, "--denomination", 0.25, "--bankroll", "$5")


def test_n0_is_where_the_gain_is_one_deviation():
    found = assess_risk(JACKS, cashback="1%", plays=3)
    results = assess_risk(JACKS, cashback="1%", plays=3, hands=round(found.n0)).results
    assert results.mean == pytest.approx(results.standard_deviation, rel=1e-5)
    assert assess_risk(JACKS).n0 is None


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


@pytest.mark.parametrize("plays", [2, 3, 4])
def test_a_few_outcomes_stand_in_for_many(plays):
    rng, pays = np.random.default_rng(plays), [Fraction(pay) for pay in (0, 1, 3, 25, 800)]
    chances, weights = rng.dirichlet([5, 3, 1, 0.1, 0.01], 500), rng.dirichlet(np.ones(500))
    points, parts = stand_ins(chances, plays)
    many, few = Odds(pays, range(5), weights, chances, plays), Odds(pays, range(5), weights @ parts, points, plays)
    assert few.transform(1j * np.arange(50)) == pytest.approx(many.transform(1j * np.arange(50)), abs=1e-14)
