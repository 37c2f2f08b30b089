"""Hands that need more than ranks, and decks that are not 52 cards."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

import pipeline as vp
from pipeline.engine.pricing import price
from pipeline.engine.scoring import line_sets
from pipeline.games.registry import place_bet, solve
from tests.naive import special
from tests.naive.special import ACES, FALLING, RISING, count, counts, is_flush, is_royal, is_straight
from tests.support import JACKS, JACKS_PAYS


def shown(test):
    return lambda hand, readings: test(hand)


def made(test):
    return lambda hand, readings: any(map(test, readings))


def is_colour(hand, suits):
    return all(card[1] in suits for card in hand)


def four_with(rank, kickers):
    """The kicker is as it shows, so some reading keeps it beside the four."""
    return lambda hand, ways: any(count(way, rank) == 4 and set(kickers) & set(hand) & set(way) for way in ways)


LINES = {
    "Royal Flush": (shown(is_royal), 200),
    "Royal Flush in Spades": (shown(lambda hand: is_royal(hand) and is_flush(hand, "s")), 500),
    "Four to a Royal": (shown(lambda hand: any(len(set(hand) & set(royal)) >= 4 for royal in RISING)), 7),
    "Natural Straight Flush": (shown(lambda hand: is_flush(hand) and is_straight(hand)), 90),
    "Red Flush": (made(lambda hand: is_flush(hand, "dh")), 11),
    "Straight Flush 9-K": (made(lambda hand: is_flush(hand) and {card[0] for card in hand} == set("9TJQK")), 150),
    "Five of One Colour": (made(lambda hand: is_colour(hand, "cs") or is_colour(hand, "dh")), 3),
    "Natural Five Black Cards": (shown(lambda hand: is_colour(hand, "cs")), 4),
    "Aces Full": (made(lambda hand: count(hand, "A") == 3 and counts(hand)[1] == 2), 13),
    "Natural Four of a Kind": (shown(lambda hand: counts(hand)[0] >= 4), 30),
    "Wild Four of a Kind": (lambda hand, ways: counts(hand)[0] < 4 and any(counts(way)[0] >= 4 for way in ways), 5),
    "Four Aces with Black Jack": (four_with("A", ("Jc", "Js")), 60),
    "Four Kings with Red Kicker": (four_with("K", [rank + suit for rank in "9TJQA" for suit in "dh"]), 45),
    "Straight": (made(is_straight), 2),
    "Three of a Kind": (made(lambda hand: counts(hand)[0] >= 3), 1),
}
FULL_HOUSE = shown(lambda hand: counts(hand)[:2] == [3, 2])


def paytable(pays, ranks="23456789TJQKA", **deck):
    without = [rank for rank in "23456789TJQKA" if rank not in ranks]
    document = {"wild": [], "without": without, "pays": pays, **deck}
    return vp.read_paytables(json.dumps(document)).paytables[0]


def both(names, ranks, wild="", jokers=0, extra=None, **naive):
    pays = {name: LINES[name][1] for name in names} | (extra or {})
    game = special.Game(ranks, dict(LINES[name] for name in names), wild, jokers, **naive)
    return paytable(pays, ranks, wild=list(wild), jokers=jokers), game


def with_places(ranks="TJQKA", aces=False):
    extra, placed = {"Dealt Full House": 40}, {}
    if not aces:
        extra |= {"Sequential Royal": 9000, "Reversible Royal": 3000}
        placed |= dict.fromkeys(FALLING, 3000) | dict.fromkeys(RISING, 9000)
    else:
        extra["ACE$"] = 2000
        others = [rank + suit for rank in ranks[:-1] for suit in "cdhs"]
        placed |= {hand: 2000 for card in others for hand in ((*ACES, card), (card, *ACES))}
    names = ["Royal Flush", "Natural Four of a Kind", "Straight", "Three of a Kind"]
    return both(names, ranks, extra=extra, dealt={FULL_HOUSE: 40}, placed=placed)


@pytest.mark.parametrize(("wild", "jokers"), [("", 0), ("9", 0), ("", 5), ("9", 1)])
def test_each_line_matches_brute_force(wild, jokers):
    rng = random.Random(0)
    ours, naive = both(LINES, "9TJQKA", wild, jokers)
    pools = [
        [card for card in naive.deck if card == "Jk" or card[0] in wild + pool or card[1] in pool]
        for pool in ("s", "h", "cs", "AJ", "KT", "9TJQKA")
    ]
    hands = [tuple(rng.sample(rng.choice(pools), 5)) for _ in range(500)]
    hands = [hand for hand in hands if sum(card == "Jk" or card[0] in wild for card in hand) <= 2]
    sets = line_sets(ours.game, np.array([ours.deck.parse_deal(" ".join(hand)) for hand in hands]))
    for name, (test, _) in LINES.items():
        bit = ours.game.patterns.index(ours.line(name).pattern)
        assert (sets >> bit & 1).tolist() == [naive.pay(hand, {test: 1}) for hand in hands], name
    assert len(set(price(sets, ours.pays()).line_of.tolist())) > 5


def test_returns_on_small_decks_match_brute_force():
    colours = both(["Five of One Colour", "Three of a Kind"], "JQKA")  # No other line tells suits apart.
    for ours, naive in (both(LINES, "JKA"), colours, with_places("QKA", aces=True)):
        assert vp.analyze(ours).rtp == naive.rtp()
    ours, naive = with_places()
    assert vp.analyze(ours).rtp == naive.rtp(suits_are_alike=True)


@pytest.mark.parametrize(
    ("pair", "deals", "fewest_held"),
    [
        (with_places, ["Th Jc Qh Td Ah", "Ah Jc Qh Td Th", "Ts Js Qs Ks As"], 0),
        (lambda: with_places("JQKA", aces=True), ["Kd Ac Ad Qs As", "Ac Ah Ad Qs Qd", "Jc Qd Qh Js Ks"], 0),
        (lambda: both(["Natural Straight Flush", "Straight"], "9TJQK", "9"), ["9h Th Jh Qh Ks", "9s Th Jh Qh Ks"], 4),
    ],
    ids=["royals", "aces", "wild suits"],
)
def test_the_holds_of_a_deal_as_it_lies(pair, deals, fewest_held):
    ours, naive = pair()
    for deal in deals:
        holds = [hold for hold in vp.analyze_hand(ours, deal).holds if len(hold.cards) >= fewest_held]
        assert {hold.positions: hold.ev for hold in holds} == naive.values(tuple(deal.split()), fewest_held)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pays", "deck", "rtp"),
    [  # From a separate exact solver.
        ({"Royal Flush in Spades": 2400, "Full House": 8, "Flush": 5}, {}, 0.9849307813),
        ({"Four to a Royal": 2, "Aces Full": 20, "Full House": 7, "Flush": 5}, {}, 0.9767636349),
        ({"Full House": 4}, {"ranks": "6789TJQKA"}, 1.6760611785),
    ],
)
def test_examples(pays, deck, rtp):
    assert float(vp.analyze(paytable(JACKS_PAYS | pays, **deck)).rtp) == pytest.approx(rtp, abs=1e-9)


def test_a_low_royal_is_dealt_in_four_ways():
    ours = vp.load_paytable(JACKS, add_pay="Low Royal=800")
    hands = [" ".join(rank + suit for rank in ranks) for ranks in ("23456", "A2345", "34567") for suit in "cdhs"]
    sets = line_sets(ours.game, np.array(list(map(ours.deck.parse_deal, hands))))
    assert (sets >> ours.lines.index(ours.line("Low Royal")) & 1).tolist() == [1] * 4 + [0] * 8


@pytest.mark.parametrize(
    "make",
    [
        lambda: with_places()[0],
        lambda: with_places("QKA", aces=True)[0],
        lambda: paytable({"Dealt Straight": 30, "Straight": 2, "Trips": 1}, "TJQKA"),
        lambda: paytable({"Five of a Kind": 5, "Royal": 50, "Full House": 1}, "TJQKA", jokers=5),
    ],
    ids=["royals", "aces", "dealt", "jokers"],
)
def test_real_cards_agree_with_the_figures(make):
    ours = make()
    played, exact = vp.simulate(ours, hands=200_000, seed=1), vp.analyze(ours)
    assert abs(played.rtp - exact.rtp) < 4 * (float(exact.variance) / 200_000) ** 0.5
    assert vp.assess_risk(ours, hands=10, bankroll=20).rtp == pytest.approx(float(exact.rtp))


def test_the_trainer_pays_the_cards_as_they_lie():
    ours = with_places()[0]
    cabinet = solve(place_bet(ours)).cabinet()

    def paid(cards, held):
        deal, stub = ours.deck.parse_deal(cards), ours.deck.parse_deal("Kh Kd Kc Ks As")
        return cabinet.draw(deal, held, stub, None)[0].line.name

    assert paid("Th Jh Qh Qd Ah", {0, 1, 2, 4}) == "Sequential Royal"
    assert paid("Ah Qd Qh Jh Th", {0, 2, 3, 4}) == "Reversible Royal"
    assert paid("Th Jh Qh Ah Qd", {0, 1, 2, 3}) == "Royal Flush"
    assert paid("Th Td Qh Qs Qd", {0, 1, 2, 3, 4}) == "Dealt Full House"
    assert paid("Tc Ks Qh Qs Qd", {1, 2, 3, 4}) == "Three of a Kind"


def test_a_run_has_their_returns_and_no_strategy_for_places():
    ours = with_places()[0]
    vp.run([ours, paytable(JACKS_PAYS, "TJQKA", id="plain")], local=True, parts=["charts"], out="out")
    returns = vp.query("SELECT rtp_exact FROM returns WHERE paytable_id <> 'plain'", out="out").to_pylist()
    assert returns == [{"rtp_exact": vp.analyze(ours).rtp_exact}]
    assert vp.query("SELECT DISTINCT paytable_id FROM strategy", out="out").to_pylist() == [{"paytable_id": "plain"}]


def test_what_cannot_be_solved_is_refused():
    for ask in (
        lambda: vp.make_chart(JACKS, add_pay="Sequential Royal=10000"),
        lambda: vp.analyze(JACKS, add_pay="ACE$=800", feature="hot-roll"),
        lambda: vp.analyze(JACKS, add_pay="Dealt Royal=2000", split_card=True),
    ):
        with pytest.raises(vp.InputError, match=r"depends on the (order of the cards|deal)\b"):
            ask()
    with pytest.raises(vp.InputError, match="does not work with a short deck"):
        vp.analyze(paytable(JACKS_PAYS, "TJQKA"), split_card=True)
    with pytest.raises(vp.InputError, match="not both"):
        vp.load_paytable(JACKS, add_pay=["ACE$=800", "Sequential Royal=10000"])
    with pytest.raises(vp.InputError, match="2c is not in this deck"):
        vp.analyze_hand(paytable(JACKS_PAYS, "TJQKA"), "2c Ts Js Qs Ks")


def test_a_title_or_file_name_with_a_short_deck_gets_it_or_an_error():
    text = "".join(f"{hand},{pay}\n" for hand, pay in JACKS_PAYS.items())
    assert vp.load_paytable("36-card Jacks or Better\n" + text).deck.card_count == 36
    Path("short-deck.csv").write_text(text)
    with pytest.raises(vp.InputError, match="Say which ranks it lacks"):
        vp.load_paytable("short-deck.csv")
    for without, cards in (("2-6", 32), ("none", 52)):
        (imported,) = vp.import_paytables("short-deck.csv", without, without=without)
        assert vp.load_paytable(imported.path).deck.card_count == cards
