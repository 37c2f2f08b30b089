"""Split Card against a separate solver's figures, a naive enumeration and literal play."""

import math
import random
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from pipeline import InputError
from pipeline.cards.symmetry import DealClasses
from pipeline.games.split_card import symmetry
from pipeline.games.split_card.game import SplitGame
from pipeline.games.split_card.rules import SHOWN_NAMES
from pipeline.games.split_card.values import LIMB_BITS
from pipeline.questions.choosing import choose_bet
from tests.naive import poker, split_card
from tests.support import JACKS, call, call_json, slow, stored, write_paytable

DDB = "double-double-bonus/9-6"
GAMES = {
    "jacks": poker.Game({**poker.JACKS, poker.line("five"): 200}),
    "deuces": poker.Game({**poker.DEUCES, poker.line("five", "2"): 400}, wild="2"),
    "jokers": poker.Game({**poker.JACKS, poker.line("five"): 100.5, poker.line("wild royal"): 70}, jokers=2),
    "one-eyed": poker.Game({**poker.JACKS, poker.line("five"): 90, poker.line("four", "A", "234"): 99}, ["Js", "Jh"]),
}


@cache
def solved(name):
    Path("game.toml").write_text(GAMES[name].toml())
    return SplitGame(choose_bet("game.toml", split_card=True))


def rank(game, deal):
    return game.rank(game.bet.parse_deal(deal))


@pytest.mark.parametrize(
    ("paytable", "not_dealt", "dealt", "rtp", "parity"),
    [  # From an independent exact solver; no return has been published.
        (JACKS, 1.094295214, 3.366507291, 0.831174117, 0.394586),
        slow("deuces-wild/25-16-10-4-4-3", 1.104577761, 3.092160843, 0.800736766, 0.447774),
        slow("double-double-bonus/10-6-sf40", 1.152605602, 4.523431255, 0.997656008, 0.25114),
        slow("joker-poker-kings/18-7-5-rf940", 1.096944085, 3.486725829, 0.84719476, 0.371968),
    ],
)
def test_reference_returns(paytable, not_dealt, dealt, rtp, parity):
    result = call_json("analyze", paytable, "--split-card")
    split = result["split_card"]
    assert (split["win_not_dealt"], split["win_dealt"], result["rtp"]) == pytest.approx(
        (not_dealt, dealt, rtp), abs=1e-9
    )
    assert split["parity_rate"] == pytest.approx(parity, abs=1e-6)
    assert (split["rate"], split["rate_is_assumed"], result["coins"]) == (0.25, True, 10)


@pytest.mark.slow
def test_reference_hands():
    for deal, hold, ev in [
        ("Ah Ad As 7c 9d", ["Ah", "Ad", "As"], "697055/50807"),
        ("Qh Qd Qc/Jc 7s 3c", ["Qh", "Qd", "Jc/Qc"], "16013/2162"),
    ]:
        best = call_json("hand", DDB, deal, "--split-card")["holds"][0]
        assert (best["cards"], best["ev_exact"]) == (hold, ev)
    # John Robison, Casino City Times.
    ranked = call_json("hand", "deuces-wild/25-16-10-4-4-3", "Qd 2s/2s 2h Td 8h", "--split-card")
    holds = {" ".join(hold["cards"]): hold for hold in ranked["holds"]}
    assert holds["Qd 2s/2s 2h Td"]["ev_exact"] == "1525/47"
    assert holds["2s/2s 2h"]["outcomes"]["five_deuces"] == 45


@pytest.mark.parametrize("name", ["jacks", *map(slow, list(GAMES)[1:])])
def test_holds_match_a_naive_enumeration(name):
    game, rng = GAMES[name], random.Random(name)
    close_cards = [card for card in game.deck if card[0] in "A23TJQ" and card[1] != "c"]
    deals = [["Ah/2h", "2h", "3h", "Js", "5h"], ["Ks/As", "Ts", "Js", "Qs", "Ad"], rng.sample(close_cards, 5)]
    for _ in range(4):
        card, second = rng.choice([case for case in split_card.CASES if case[0] in close_cards])
        deals.append([f"{card}/{second}", *rng.sample([other for other in close_cards if other != card], 4)])
    for deal in deals:
        holds = rank(solved(name), " ".join(deal)).holds
        fewest = 3 if "/" in deal[0] else 4
        for hold in [hold for hold in holds if len(hold.cards) >= fewest][:7]:
            assert hold.ev == split_card.ev(game, deal, [deal[position] for position in hold.positions]), hold.cards


def test_the_optimizer_plays_what_hand_ranks_first():
    game = solved("jacks")
    for classes, solution in (game.plain, game.split):
        tied = np.flatnonzero(solution.tied)
        for row in [*range(0, len(classes), len(classes) // 20), *tied[:: 1 + len(tied) // 20]]:
            deal = " ".join(SHOWN_NAMES[card] for card in classes.deals[row])
            ranked = rank(game, deal)
            best = ranked.holds[0]
            assert ranked.deal_class == deal
            assert (sum(1 << position for position in best.positions), best.tied) == (
                solution.holds[row],
                solution.tied[row],
            )


@pytest.mark.parametrize("deal", ["Ah Kh Qh Jh 9c", "Js/Qs Qh Ts 9s 2c"])
def test_multi_play_squares_each_hidden_case_apart(deal):
    """Hands share the split card, so the covariance needs each case's own expected pay."""
    game, naive = solved("jacks"), GAMES["jacks"]
    cards = rank(game, deal).deal_class.split()
    one_deal = DealClasses(np.array([[SHOWN_NAMES.index(card) for card in cards]], np.uint8), np.ones(1, np.int32))
    limbs = game.play(one_deal, np.array([0b01111])).squares[4].tolist()
    expected = 0
    for case in split_card.possible_cases(cards):
        real = [case[0] if "/" in card else card for card in cards]
        expected += sum(split_card.pay(naive, [*real[:4], card], case) for card in naive.undealt(real)) ** 2
    assert sum(low + (high << 32) << LIMB_BITS * limb for limb, (low, high) in enumerate(limbs)) == expected


def test_deals_taken_in_pieces_give_the_figures_of_the_holds_kept(monkeypatch):
    game = solved("jacks")
    monkeypatch.setattr(symmetry, "_FOURS_AT_ONCE", 20_000)
    assert len(list(symmetry.split_deals_in_turn(game.paytable.deck))) == 3
    assert game.figures() == game.figures_with(game.plain[1].holds, game.split[1].holds)


def test_the_rate_is_always_shown_and_moves_the_return():
    assert "ASSUMED" in call("analyze", JACKS, "--split-card")
    at_parity = call_json("analyze", JACKS, "--split-card", "--split-rate", "39.45859%", "--plays", 10)
    assert at_parity["rtp"] == pytest.approx(0.99543904, abs=1e-7)
    assert at_parity["variance"] == pytest.approx(at_parity["single_play_variance"] + 9 * at_parity["covariance"])
    assert sum(Fraction(h["combinations"], at_parity["total_combinations"]) for h in at_parity["hands"]) == 1
    assert not at_parity["split_card"]["rate_is_assumed"]


def test_a_missing_line_says_how_to_give_it():
    file = write_paytable("bar.toml")
    with pytest.raises(InputError, match='--pay "Five of a Kind='):
        call("analyze", file, "--split-card")
    given = call_json("hand", file, "As/As Ah Ad Ac 2c", "--split-card", "--pay", "Five of a Kind=123")
    assert given["holds"][0]["ev"] == 123


@pytest.mark.parametrize(
    ("deal", "message"),
    [
        ("Jc/Qd 2c 3c 4c 5c", "same suit"),
        ("Jc/Kc 2c 3c 4c 5c", "one rank apart"),
        ("Jc/Qc Jc Qc 4c 5c", "not every face"),
        ("Jc/Jc Jc 3c 4c 5c", "not every face"),
        ("Jc/Qc 2d/3d 3c 4c 5c", "only one split card"),
        ("Jc/Qc 3c 4c 5c", "five cards"),
        ("Jc/Qc 3c 3c 4c 5c", "twice"),
        ("Jk/As 2c 3c 4c 5c", "never split"),
        ("2c 3c 4c 5c Jc/", "each side"),
    ],
)
def test_impossible_deals_are_refused(deal, message):
    with pytest.raises(InputError, match=message):
        rank(solved("jacks"), deal)


@pytest.mark.slow
def test_literal_play_of_the_stored_strategy_earns_the_stored_frequencies():
    run = call_json("run", "--local", JACKS, "all-american/40-8", "--with", "split-card-strategy")
    (returns,) = stored(run["path"], "split_card_returns").to_pylist()
    assert returns["rtp"] == pytest.approx(0.831174117, abs=1e-9)
    lost = "SELECT sum(weight * (ev - ordinary_ev)) / sum(weight) * 0.75 / 2 AS lost FROM split_card_strategy"
    assert call_json("query", f"{lost} WHERE NOT split_card_dealt")[0]["lost"] == pytest.approx(
        returns["ordinary_holds_cost"]
    )
    assert returns["ordinary_holds_cost"] > 0

    strategy = stored(run["path"], "split_card_strategy")
    holds = dict(zip(strategy["deal"].to_pylist(), strategy["hold"].to_pylist(), strict=True))
    renamings = [str.maketrans("cdhs", "".join(suits)) for suits in permutations("cdhs")]
    order = {name: place for place, name in enumerate(SHOWN_NAMES)}

    def choose_hold(shown):
        tidy = [card if card in order else "/".join(card.split("/")[::-1]) for card in shown]
        for renaming in renamings:
            renamed = [card.translate(renaming) for card in tidy]
            hold = holds.get(" ".join(sorted(renamed, key=order.get, reverse=True)))
            if hold is not None:
                return [shown[renamed.index(card)] for card in hold.split()]
        raise AssertionError(f"no class for {shown}")

    games, rng = 40_000, random.Random(1)
    pays = Counter(split_card.play(GAMES["jacks"], rng, 0.25, choose_hold) for _ in range(games))
    for row in stored(run["path"], "split_card_hit_frequencies").to_pylist():
        expected = games * row["probability"]
        assert abs(pays[row["pay"]] - expected) < 4 * math.sqrt(expected), row["hand"]
