"""California High/Low Split against reference counts, PokerKit, a naive ranking and real cards."""

import math
import random
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pokerkit import EightOrBetterLowHand, StandardHighHand

from benchmarks.correction import gain_against, solve_uncorrected
from pipeline import InputError, showdown
from pipeline.cards.notation import card_name, parse_cards
from pipeline.cards.subsets import hand_numbers
from pipeline.questions.high_low import game
from pipeline.questions.high_low.draws import best_reply, rank_draws
from pipeline.questions.high_low.ranking import kind_number, rank_high, rank_low
from pipeline.questions.high_low.rules import Rules
from pipeline.questions.high_low.showdowns import model_error_of
from pipeline.questions.high_low.strategy import load_strategy
from pipeline.questions.high_low.tables import load_hands
from pipeline.runs import high_low_part
from tests.naive import high_low as naive
from tests.support import JACKS, call, call_json, stored

LOW_DECK = [card for card in naive.DECK if card[0] in "A23458" or card == "Jk"]
SUITED_DECK = [card for card in naive.DECK if card[1] in "hk" or card[0] in "A6"]
REFERENCE_HOLDS = ["Ac 2d 3h 7s", "Kc Kd Ks", "Jk 9h Th Jh 4h", "--dead", "Qs 9c 5d"]


def sign(first, second):
    return (first > second) - (first < second)


@pytest.mark.parametrize(("rules", "lows"), [(Rules.STANDARD, 236_956), (Rules.CARDROOM, 75_264)])
def test_counts_over_all_hands(rules, lows):
    hands = load_hands(rules)
    counts = np.bincount(kind_number(hands.highs)[hands.class_of_hand]).tolist()
    assert counts == [1_418_964, 1_215_024, 138_600, 63_360, 20_532, 7_804, 4_368, 828, 204, 1]
    assert len(np.unique(hands.highs)) == 7_463
    assert np.count_nonzero(hands.lows[hands.class_of_hand]) == lows


def test_hands_without_the_bug_rank_as_in_pokerkit():
    rng = random.Random(0)
    for deck in (naive.CARDS, LOW_DECK[:-1], SUITED_DECK[:-1]) * 400:
        texts = ["".join(rng.sample(deck, 5)) for _ in range(2)]
        cards = list(map(parse_cards, texts))
        assert sign(*(rank_high(hand).value for hand in cards)) == sign(*map(StandardHighHand, texts))
        lows = [rank_low(hand, Rules.CARDROOM) for hand in cards]
        theirs = [EightOrBetterLowHand.from_game_or_none(text) for text in texts]
        assert [low is None for low in lows] == [low is None for low in theirs]
        assert None in lows or sign(lows[0].value, lows[1].value) == sign(*theirs)


@given(st.sampled_from([naive.DECK, LOW_DECK, SUITED_DECK]), st.sampled_from(Rules), st.integers(1, 999), st.randoms())
def test_showdowns_match_a_naive_one_and_conserve_chips(deck, rules, pot, rng):
    cards = ["Jk", *rng.sample(deck[:-1], 5 * rng.randint(2, min(8, len(deck) // 5)) - 1)]
    hands = [cards[start : start + 5] for start in range(0, len(cards), 5)]
    results = showdown([" ".join(hand) for hand in hands], rules=rules, pot=pot).players
    shares = [result.high_share + result.low_share for result in results]
    assert shares == naive.shares(hands, rules)
    assert (sum(shares), sum(result.chips for result in results)) == (1, pot)
    assert all(abs(result.chips - share * pot) < 2 for result, share in zip(results, shares, strict=True))


def test_the_bug_and_odd_chips():
    hands = ["Jk 2c 3d 4h 5s", "Ac 2d 3h 4s 7c", "Ad 2h 3s 4c 7d"]
    standard, cardroom = (call_json("hilo", "showdown", *hands, "--pot", 7, "--rules", r)["players"] for r in Rules)
    assert (standard[0]["high"], standard[0]["low"]) == ("Straight (6-5-4-3-2)", "6 Low (6-5-4-3-2)")
    assert (cardroom[0]["bug_for_high"], cardroom[0]["bug_for_low"]) == ("6", "A")
    tied_lows = call_json("hilo", "showdown", "Kc Kd Ks 9c 9d", *hands[1:], "--pot", 7)["players"]
    assert [(player["chips"], player["share_exact"]) for player in tied_lows] == [(4, "1/2"), (2, "1/4"), (1, "1/4")]
    assert "6 for high and 6 for low" in call("hilo", "showdown", *hands)


@pytest.mark.parametrize(
    ("rules", "shares"),
    [("standard", ["13/38", "907/12654", "3709/6327"]), ("cardroom", ["7/38", "1129/12654", "4597/6327"])],
)
def test_reference_equities_exact_and_sampled(rules, shares):
    exact = call_json("hilo", "equity", *REFERENCE_HOLDS, "--rules", rules)
    assert (exact["exact"], [player["share_exact"] for player in exact["players"]]) == (True, shares)
    sampled, again = (
        call_json("hilo", "equity", *REFERENCE_HOLDS, "--rules", rules, "--samples", 600_000) for _ in "12"
    )
    assert (sampled["exact"], sampled) == (False, again)
    for player, share in zip(sampled["players"], shares, strict=True):
        assert abs(player["share"] - Fraction(share)) < 4 * player["standard_error"] < 0.002


def test_equity_matches_a_naive_enumeration():
    holds = [["Ah", "2c", "3c"], ["Jk", "4d", "5d", "6d"], ["As", "2d", "3d", "8c"]]
    stub = ["Ac", "Ad", "2h", "3s", "4s", "5s", "7d", "8d", "Kc"]
    dead = [card for card in naive.DECK if card not in [*stub, *holds[0], *holds[1], *holds[2]]]
    outcomes = [naive.shares(hands, "standard") for hands in naive.all_draws(holds, stub)]
    result = call_json("hilo", "equity", *map(" ".join, holds), "--dead", " ".join(dead))
    assert result["showdowns"] == len(outcomes)
    for player, shares in zip(result["players"], zip(*outcomes, strict=True), strict=True):
        assert Fraction(player["share_exact"]) == sum(shares) / len(shares)
        assert player["scoop"] == pytest.approx(shares.count(1) / len(shares))


@pytest.mark.slow
def test_draws_are_legal_and_enumerated_exactly():
    strategy, hands = load_strategy(Rules.STANDARD, 5), load_hands(Rules.STANDARD)
    shares, by_discard = strategy.correction.apply(hands, strategy.chances)
    deal = parse_cards("Kd Jk As 7h 2h")
    draws, stub = rank_draws(strategy, deal)[1], [card for card in range(53) if card not in deal]
    assert (len(draws), {tuple(map(card_name, kept)) for kept in draws if len(kept) == 1}) == (28, {("Jk",), ("As",)})
    for kept, share in list(draws.items())[:10]:
        finals = np.array([[*kept, *cards] for cards in combinations(stub, 5 - len(kept))])
        classes = hands.class_of_hand[hand_numbers(finals)]
        worth = shares[classes] + sum(by_discard[classes, card // 4] for card in deal if card not in kept)
        weights = strategy.correction.draw_weights[finals // 4].prod(axis=1)
        assert share == pytest.approx(np.average(worth, weights=weights) + strategy.shortfall)


@pytest.mark.slow
def test_no_player_gains_by_leaving_the_table():
    strategy = load_strategy(Rules.STANDARD, 5)
    gain, naive_gain = (
        best_reply(Rules.STANDARD, 5, strategy.correction, holds)[1]
        for holds in (strategy.holds, load_hands(Rules.STANDARD).naive_holds())
    )
    assert gain == strategy.best_reply_gain < 1e-7 < 0.01 < naive_gain


@pytest.mark.slow
def test_the_correction_wins_with_real_cards_and_values_holds_that_the_table_never_plays():
    corrected, uncorrected = load_strategy(Rules.STANDARD, 5), solve_uncorrected(Rules.STANDARD, 5)
    gain, error = gain_against(uncorrected, corrected.holds, 1_000_000)
    assert gain > 4 * error
    deal = parse_cards("Ac 2d 3h 7s 7c")
    draws = rank_draws(corrected, deal)[1]
    for kept, share in list(draws.items())[:4]:
        real = model_error_of(corrected, deal, kept, 100_000)
        assert abs(real.error + max(draws.values()) - share) < 0.015, kept


@pytest.mark.slow
def test_hand_states_its_model_and_checks_it_with_real_cards():
    result = call_json("hilo", "hand", "Ac 2d 3h 7s Kc", "--players", 5)
    assert result["holds"][0]["cards"] == ["Ac", "2d", "3h", "7s"]
    assert 0 < abs(result["model_error"]) < 0.01
    assert "Approximate" in call("hilo", "hand", "Ac 2d 3h 7s Kc", "--players", 5)


@pytest.mark.slow
def test_the_computed_draw_beats_the_naive_one_and_chips_are_conserved():
    arguments = ["hilo", "simulate", "--players", 5, "--games", 50_000, "--policies", "call,naive,share,naive,share"]
    result = call_json(*arguments)
    computed, plain, *_, bettor = seats = result["players"]
    error = math.hypot(computed["standard_error"], plain["standard_error"])
    assert computed["chips_per_game"] - plain["chips_per_game"] > 5 * error
    assert sum(seat["chips"] for seat in seats) == 0
    assert (computed["folds"], bettor["folds"] > 0, bettor["bets_and_raises"] > 0) == (0, True, True)
    assert result == call_json(*arguments) != call_json(*arguments, "--seed", 1)


@pytest.mark.slow
def test_a_short_deck_deals_earlier_discards_but_never_a_players_own():
    hands, rng = load_hands(Rules.STANDARD), np.random.default_rng(0)
    keep_two = np.full((1, len(hands.class_of_hand)), 0b11, np.uint8)
    lookups = game.Lookups(hands.class_of_hand, keep_two, hands.highs, hands.lows, np.zeros(1), np.zeros(1))
    for _ in range(200):
        table = game.Seats.empty(8)._replace(deck=rng.permutation(53))
        table.hands[:] = dealt = (1 << table.deck[13:].reshape(8, 5)).sum(axis=1)
        game._draw(table, lookups, -1, 0, rng)
        assert np.bitwise_count(np.bitwise_or.reduce(table.hands)) == 40
        assert np.bitwise_count(table.hands & dealt).tolist() == [2] * 8
        assert all(table.hands[seat] & dealt[later] == 0 for seat, later in combinations(range(8), 2))


@pytest.mark.slow
def test_a_run_stores_each_table_size_and_no_kind_of_hand_is_off_by_half_a_point(monkeypatch):
    assert {unit.players for unit in high_low_part.HighLowPart(Rules.STANDARD).plan(2)} == {3, 4, 5, 6, 7, 8}
    monkeypatch.setattr(high_low_part, "TABLE_SIZES", (5, 8))  # At 8 the deck runs out. The benchmark has them all.
    path = call_json("run", "--local", JACKS, "--with", "high-low")["path"]
    sums = "count(*) n, sum(weight) deals, sum(weight * share) * players s"
    sizes = call_json("query", f"SELECT {sums} FROM high_low_strategy GROUP BY players")
    assert [(row["n"], row["deals"], round(row["s"] / row["deals"], 5)) for row in sizes] == [
        (150_891, 2_869_685, 1)
    ] * 2
    sums = call_json("query", "SELECT sum(probability) p FROM high_low_frequencies GROUP BY players, side")
    assert [row["p"] for row in sums] == pytest.approx([1] * 4)
    assert max(map(abs, stored(path, "high_low_starts")["model_error"].to_pylist())) < 0.005
    ranked = call_json("hilo", "hand", "Qs Qh 8d 4c Ad", "--players", 5)
    (row,) = call_json("query", f"FROM high_low_strategy WHERE players = 5 AND deal = '{ranked['deal_class']}'")
    assert (row["share"], row["rules"], row["model"]) == (ranked["holds"][0]["share"], "standard", ranked["model"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hand", "As Ks Qs Js Ts", "--players", 2], "3 to 8 players"),
        (["simulate", "--players", 9], "3 to 8 players"),
        (["simulate", "--players", 3, "--policies", "bluff"], "share, call, naive"),
        (["showdown", "As Ks Qs Js Ts"], "2 to 8 players"),
        (["showdown", "As Ks Qs Js Ts", "As 2c 3c 4c 5c"], "As is there twice"),
        (["showdown", "As Ks Qs Js Ts", "2c 3c 4c 5c"], "player 2 has 4"),
        (["equity", "Ks", "2c 3c"], "player 1 cannot hold Ks"),
        (["equity", "Jk", "Jk 3c"], "too many jokers"),
        (["equity", "As", "Ah", "--dead", " ".join(naive.CARDS[:46])], "only 5 are left"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        call("hilo", *arguments)
