"""Figures that we did not compute. Those without a named source are from a separate exact solver."""

import csv
from fractions import Fraction

import numpy as np
import pytest

from pipeline import analyze, analyze_hand, load_paytable
from pipeline.cards.classify import deal_classes
from pipeline.cards.deck import Deck
from pipeline.engine.optimizer import optimize
from pipeline.engine.pricing import price
from pipeline.engine.scoring import line_sets
from pipeline.engine.tables import load_table
from pipeline.read.catalogue import catalogue, catalogue_ids
from tests.support import DATA, JACKS, ordinary_catalogue

EXACT = list(csv.DictReader((DATA / "exact-results.csv").read_text().splitlines()))
MORE = list(csv.DictReader((DATA / "more-returns.csv").read_text().splitlines()))


def test_every_catalogue_paytable_has_a_reference():
    assert sorted(row["paytable_id"] for row in EXACT + MORE) == sorted(each.id for each in ordinary_catalogue())
    assert [paytable.id for paytable in catalogue()] == list(catalogue_ids())


@pytest.mark.slow
@pytest.mark.parametrize("row", EXACT, ids=lambda row: row["paytable_id"])
def test_catalogue_to_the_exact_fraction(row):
    paytable = load_paytable(row["paytable_id"])
    analysis = analyze(paytable)
    assert analysis.rtp == Fraction(row["rtp_exact"])
    assert float(analysis.variance) == pytest.approx(float(row["variance"]), abs=6e-7)
    assert float(analysis.covariance) == pytest.approx(float(row["covariance"]), abs=6e-7)
    assert not paytable.published or paytable.published.agrees_with(analysis.rtp)
    assert not analysis.unpayable
    for coins, rtp in enumerate(map(float, row["rtp_by_coins"].split()), 1):
        assert float(analyze(paytable, coins).rtp) == pytest.approx(rtp, abs=1e-10)


@pytest.mark.slow
@pytest.mark.parametrize("row", MORE, ids=lambda row: row["paytable_id"])
def test_the_rest_of_the_catalogue(row):
    paytable = load_paytable(row["paytable_id"])
    analysis = analyze(paytable)
    assert row["rtp"] or paytable.published
    assert not row["rtp"] or float(analysis.rtp) == pytest.approx(float(row["rtp"]), abs=1e-9)
    assert not paytable.published or paytable.published.agrees_with(analysis.rtp)
    assert not analysis.unpayable


def test_smaller_bets_are_documented_or_said_to_be_assumed():
    documented = {row["paytable_id"] for row in EXACT if row["rtp_by_coins"]}
    for paytable in (each for each in ordinary_catalogue() if each.id not in documented):
        royal = paytable.line("Royal Flush")
        others = [line for line in paytable.lines if line != royal]
        if any(line.pays[-1] >= 800 for line in others):  # Another jackpot, which may need five coins too.
            assert paytable.coins == (5,)
        else:
            assert royal.pays[:-1] == (250,) * 4
            assert all(len(set(line.pays)) == 1 for line in others)
            assert paytable.assumed_coins == (1, 2, 3, 4)


@pytest.mark.parametrize(
    ("wild", "jokers", "deals", "classes"),
    [
        ("", 0, 2_598_960, 134_459),  # Ethier, Kim and Lee, arXiv 1602.04171
        ("2", 0, 2_598_960, 102_359),  # Video Poker Genius
        ("", 1, 2_869_685, 150_891),
        ("2", 1, 2_869_685, 115_751),  # Video Poker Genius
    ],
)
def test_classes_of_deals(wild, jokers, deals, classes):
    found = deal_classes(Deck.from_names(wild, jokers))
    assert (found.weights.sum(), len(found)) == (deals, classes)


def test_deuces_and_joker_hands_as_video_poker_genius_scores_them():
    paytable = load_paytable("deuces-and-joker/12-9-6-3-3-3")
    classes = deal_classes(paytable.deck)
    sets, category = np.unique(line_sets(paytable.game, classes.deals), return_inverse=True)
    counts = np.bincount(price(sets, paytable.pays()).line_of[category], classes.weights)
    assert dict(zip([*(p.hand_id for p in paytable.game.patterns), "nothing"], counts, strict=True)) == {
        "four_deuces_with_joker": 1,
        "royal_flush": 4,
        "four_deuces": 48,
        "wild_royal_flush": 980,
        "five_of_a_kind": 1_372,
        "straight_flush": 3_648,
        "four_of_a_kind": 51_688,
        "full_house": 15_048,
        "flush": 18_956,
        "straight": 84_000,
        "three_of_a_kind": 458_040,
        "nothing": 2_235_900,
    }


def test_jacks_or_better_combinations():
    analysis = analyze(load_paytable(JACKS))
    assert analysis.total_combinations == 19_933_230_517_200
    assert [hand.combinations for hand in analysis.hands] == [
        *(493_512_264, 2_178_883_296, 47_093_167_764, 229_475_482_596, 219_554_786_160),
        *(223_837_565_784, 1_484_003_070_324, 2_576_946_164_148, 4_277_372_890_968, 10_872_274_993_896),
    ]


def test_jacks_or_better_has_1153_distinct_values():
    """Ethier, Kim and Lee, arXiv 1602.04171."""
    paytable = load_paytable(JACKS)
    table = load_table(paytable.game)
    strategy = optimize(table, price(table.categories, paytable.pays()))
    assert len(set(strategy.values[strategy.outcomes])) == 1_153


@pytest.mark.parametrize(
    ("paytable", "deal", "best"),
    [
        (JACKS, "Ac Qd Td 3s 5d", {"Ac Qd": "7691/16215", "Qd Td": "7618/16215"}),
        ("deuces-wild/25-16-10-4-4-3", "Qc 9d 8d 4s 3h", {"9d 8d": "5213/16215", "": "244/759"}),
        ("bonus-poker/7-5", "9d 9c Ts Js Qd", {"9d Ts Js Qd": "38/47", "9c Ts Js Qd": "38/47", "9d 9c": "4342/5405"}),
    ],
)
def test_single_hands(paytable, deal, best):
    holds = analyze_hand(load_paytable(paytable), deal).holds[: len(best)]
    assert {" ".join(hold.cards): str(hold.ev) for hold in holds} == best
    assert holds[0].tied == (holds[0].ev == holds[1].ev)
