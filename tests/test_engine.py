"""The engine against brute force, and the properties that hold for any paytable."""

import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline as vp
from pipeline import analyze, analyze_hand, load_paytable
from pipeline.cards.classify import class_of_hands, deal_classes
from pipeline.cards.deck import Deck
from pipeline.cards.notation import card_name, format_cards, parse_cards
from pipeline.cards.subsets import hand_numbers
from pipeline.cards.symmetry import relabel
from pipeline.engine import draws
from pipeline.engine.optimizer import FULL_READS_PER_SHORTLIST, optimize
from pipeline.engine.pricing import price
from pipeline.engine.regions import Region
from pipeline.engine.scoring import line_sets
from pipeline.engine.shortlist import Box, Contests
from pipeline.engine.tables import build_table, load_table
from tests.naive import poker
from tests.naive.poker import RANKS, line
from tests.support import JACKS, JACKS_PAYS, write_paytable

DECKS = [((), 0), (("2",), 0), (("7",), 1), ((), 2), (("Js", "Jh"), 0), (("J",), 1), (("2", "A"), 0), (("3c",), 1)]


def random_game(rng):
    def some_ranks(pool=RANKS):
        return "".join(sorted(rng.sample(pool, rng.randint(1, 5)), key=pool.index))

    wild, jokers = rng.choice(DECKS)
    lines = [line(kind) for kind in (*poker.PLAIN_NAMES, "three", "four", "five") if rng.random() < 0.8]
    lines += [line(kind, some_ranks()) for kind in poker.GROUPS]
    lines += [line("four", rng.choice("27JA"), "*K" + rng.choice("27")), line("four", some_ranks(), "234A")]
    pays = {entry: Fraction(rng.choice([0, 10, 20, 25, 50, 90, 800, 9592]), 10) for entry in lines}
    return poker.Game(pays, wild, jokers)


def ours(game):
    Path("game.toml").write_text(game.toml())
    return load_paytable("game.toml")


def rich_hand(game, rng):
    """Uniform hands are nearly all junk, so deal from a few ranks, or one suit, and the wild cards."""
    ranks = rng.choice([rng.sample(RANKS, 2), "TJQKA", "A2345", RANKS])
    suits = rng.choice(["s", "cdhs"]) if len(ranks) > 2 else "cdhs"
    return rng.sample([card for card in game.deck if card in game.wild or (card[0] in ranks and card[1] in suits)], 5)


@settings(max_examples=30)
@given(st.integers())
@pytest.mark.slow
def test_scoring_matches_brute_force(seed):
    rng = random.Random(seed)
    game = random_game(rng)
    paytable, hands = ours(game), [rich_hand(game, rng) for _ in range(150)]
    cards = np.array([paytable.deck.parse_deal(" ".join(hand)) for hand in hands])
    pricing = price(line_sets(paytable.game, cards), paytable.pays())
    assert [Fraction(int(pay), pricing.ticks) for pay in pricing.pays] == [game.pay(hand) for hand in hands]


def assert_holds_match(game, deal, fewest_held):
    for hold in analyze_hand(ours(game), " ".join(deal)).holds:
        if len(hold.cards) >= fewest_held:
            draws = Counter()
            for hand in hold.hands:
                draws[hand.pay] += hand.combinations
            assert +draws == game.draws(deal, hold.cards), hold.cards


@pytest.mark.slow
@settings(max_examples=4)
@given(st.integers())
def test_holds_of_random_games_match_brute_force(seed):
    rng = random.Random(seed)
    game = random_game(rng)
    assert_holds_match(game, rich_hand(game, rng), fewest_held=2)


@pytest.mark.slow
def test_all_32_holds_match_brute_force():
    assert_holds_match(poker.Game(poker.DEUCES, "2", 1, "67"), ["2s", "Jk", "Th", "9h", "4c"], fewest_held=0)


@pytest.mark.parametrize(("wild", "jokers"), DECKS[:5])
def test_one_deal_is_classified_as_all_deals_are(wild, jokers):
    deck, rng = Deck.from_names(wild, jokers), random.Random(1)
    classes, class_of_hand = deal_classes(deck), class_of_hands(deck)
    for deal in (rng.sample([*range(24), *range(36, deck.size)], 5) for _ in range(300)):
        representative = classes.deals[class_of_hand[hand_numbers(np.array([deal]))[0]]]
        assert sorted(relabel(deck, deal), reverse=True) == representative.tolist()


@settings(max_examples=20)
@given(st.lists(st.integers(0, 51), min_size=5, max_size=5, unique=True), st.permutations(range(4)))
def test_suit_labels_do_not_matter(deal, suits):
    paytable = load_paytable("deuces-wild/25-15-9-5-3-2")
    relabelled = [card // 4 * 4 + suits[card % 4] for card in deal]
    first, second = (analyze_hand(paytable, format_cards(cards)) for cards in (deal, relabelled))
    assert first.deal_class == second.deal_class
    assert [hold.hands for hold in first.holds] == [hold.hands for hold in second.holds]


@settings(max_examples=10)
@given(st.permutations(list({**JACKS_PAYS, "Flush": 9, "Straight": 9, "Two Pair": 3}.items())))
def test_line_order_does_not_matter(pays):
    Path("shuffled.toml").write_text("[pays]\n" + "".join(f'"{hand}" = {pay}\n' for hand, pay in pays))
    shuffled, ordered = load_paytable("shuffled.toml"), load_paytable(write_paytable("plain.toml", changes=dict(pays)))
    assert shuffled.hash == ordered.hash
    assert analyze(shuffled).hands == analyze(ordered).hands


@pytest.mark.parametrize("pays", [{}, dict.fromkeys(JACKS_PAYS, 1), {"Royal Flush": "9999999.9999", "Flush": 4}])
def test_optimizer_breaks_ties_as_the_exact_ranking_does(pays):
    paytable = load_paytable(write_paytable("ties.toml", changes=pays))
    table = load_table(paytable.game)
    strategy = optimize(table, price(table.categories, paytable.pays()))
    rng = random.Random(2)
    for row in rng.sample(np.flatnonzero(strategy.tied).tolist(), 25) + rng.sample(range(len(table.classes)), 10):
        deal = table.classes.deals[row].tolist()
        best = analyze_hand(paytable, format_cards(deal)).holds[0]
        assert best.cards == tuple(card_name(c) for bit, c in enumerate(deal) if strategy.holds[row] >> bit & 1)
        assert best.tied == strategy.tied[row]


@pytest.mark.parametrize("name", [JACKS, "deuces-wild/25-15-9-5-3-2"])
def test_a_shortlist_changes_no_hold_and_loses_no_tie(name):
    paytable, rng = load_paytable(name), random.Random(3)
    table = replace(load_table(paytable.game))  # A copy has solved nothing yet.
    columns = [
        [pay * rng.choice([1, 1, 1, 2]) + rng.randint(0, 1) for pay in paytable.pays()]
        for _ in range(FULL_READS_PER_SHORTLIST + 4)
    ]
    far_off = [paytable.pays()[::-1]]
    pricings = [price(table.categories, pays) for pays in [*columns, *far_off, *columns[:3]]]
    solved = [optimize(table, pricing) for pricing in pricings]
    assert {bool(best.contests.shortlist) for best in solved[FULL_READS_PER_SHORTLIST:]} == {True, False}
    for best in solved[FULL_READS_PER_SHORTLIST:]:
        values = (table.outcomes @ best.pricing.pays)[table.hold_outcomes]
        assert (best.values[best.outcomes] == values.max(axis=0)).all()
        assert (best.tied == ((values == values.max(axis=0)).sum(axis=0) > 1)).all()
        assert (best.holds == optimize(replace(table), best.pricing).holds).all()


def test_new_pays_for_a_known_game_need_no_numba():
    analyze(JACKS)
    write_paytable("new.toml", changes={"Full House": 11})
    code = "import sys, pipeline; pipeline.analyze('new.toml'); sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_tie_goes_to_the_lower_variance():
    # Drawing to the royal wins it once, 7 flushes, 6 straights and 9 pairs: (2275 + 75) / 47 = 50.
    holds = analyze_hand(load_paytable(JACKS).with_pay("Royal Flush", 2275), "Ks Qs Js Ts 9s").holds
    assert [(hold.ev, len(hold.cards), hold.tied) for hold in holds[:2]] == [(50, 5, True), (50, 4, True)]


def test_the_largest_pays_do_not_overflow():
    factor = Fraction("12499.9999")
    scaled = {hand: float(pay * factor) for hand, pay in JACKS_PAYS.items()}
    large, usual = analyze(load_paytable(write_paytable("large.toml", changes=scaled))), analyze(load_paytable(JACKS))
    assert (large.rtp, large.variance) == (usual.rtp * factor, usual.variance * factor**2)
    assert large.covariance == usual.covariance * factor**2


def test_equal_pays_count_for_the_higher_then_the_more_specific_hand():
    pays = {"Royal Flush": 50, "Four Aces": 25}
    hands = {hand.hand_id: hand for hand in analyze(load_paytable(write_paytable("equal.toml", changes=pays))).hands}
    assert hands["royal_flush"].combinations > 0
    assert hands["four_aces"].combinations > 0


def test_a_wild_card_that_stands_for_itself_is_natural():
    paytable = load_paytable("one-eyed-jacks/200-75-50")
    hands = np.array([parse_cards("Ts Js Qs Ks As"), parse_cards("Ts Jh Qs Ks As")])
    assert price(line_sets(paytable.game, hands), paytable.pays()).pays.tolist() == [800, 200]


@pytest.mark.parametrize("text", ["As Td 2c", "AS,10D,2C", "astd2c", "A♠ 10♦ 2♣", " a♠️, t♦️ ,2♣️ "])
def test_card_spellings(text):
    assert format_cards(parse_cards(text)) == "As Td 2c"


def test_two_outcomes_with_one_digest_are_noticed_and_told_apart(monkeypatch):
    game = vp.load_paytable("9/6 job").game
    right, digests = build_table(game, 0, 50), draws._digests
    # The first attempt has digests that say too little.
    monkeypatch.setattr(draws, "_digests", lambda counts, seed: digests(counts if seed else counts[:, :-1] % 7, seed))
    found = build_table(game, 0, 50)
    assert np.array_equal(found.outcomes[found.hold_outcomes], right.outcomes[right.hold_outcomes])


def test_a_region_along_a_diagonal_keeps_every_winner_and_little_else():
    rng = np.random.default_rng(5)
    traits, room = rng.dirichlet(np.ones(6), 300), np.full(6, 0.01)
    prices = rng.normal(size=6) + np.outer(np.linspace(0, 1, 20), [1, 1, 1, 1, 1, 0])
    contests = Contests(np.arange(0, 3201, 32), rng.integers(300, size=3200, dtype=np.int32), np.empty(0))
    region = Region.around(prices, np.ones(5), room)
    survive = contests.survivors(region.along(traits.astype(np.float32)), region.box, region.axes.shape[1])
    corners = prices.repeat(30, axis=0) + rng.choice([-0.0099, 0.0099], (600, 6))
    worths = (traits @ corners.T)[contests.entrants].reshape(100, 32, -1)
    wins = (worths == worths.max(axis=1, keepdims=True)).any(axis=2).ravel()
    assert region.contains(corners).all()
    assert survive[wins].all()
    assert survive.sum() < contests.survivors(traits, Box.around(corners)).sum() / 2
