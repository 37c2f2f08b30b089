"""Logs of real hands: their review, and their join to the strategy table."""

import random
from pathlib import Path

import pytest

import pipeline as vp
from tests.naive import poker
from tests.support import JACKS, ULTIMATE_X, call, call_json

LOG = "deal,hold\nAc Qd Td 3s 5d,Qd Td\nAs Ks Qs Js Ts,As Ks Qs Js Ts\n2c 4d 7h 9s 3c,\n"
GAMES = [JACKS, "deuces-wild/25-16-10-4-4-3", "joker-poker-kings/20-7-5", "one-eyed-jacks/200-75-50"]


def random_hands(paytable, count):
    rng, deck = random.Random(paytable), poker.CARDS + ["Jk"] * ("joker" in paytable)
    deals = [rng.sample(deck, 5) for _ in range(count)]
    return [(deal, rng.sample(deal, rng.randrange(6))) for deal in deals]


def write_log(hands):
    Path("log.csv").write_text("deal,hold\n" + "".join(f"{' '.join(deal)},{' '.join(hold)}\n" for deal, hold in hands))


def test_a_known_mistake_has_its_known_cost():
    Path("log.csv").write_text(LOG)
    review = call_json("review", JACKS, "log.csv")
    assert (review["hands"], review["mistakes"], review["cost"]) == (3, 1, pytest.approx((7691 - 7618) / 16215))
    assert review["rtp"] == pytest.approx(0.99543904 - review["cost"] / 3)
    assert [(each["line"], each["best_hold"]) for each in review["costliest"]] == [(2, "Ac Qd")]
    assert (
        vp.review_hands("7/5 bonus poker", b"deal,hold\n9d 9c Ts Js Qd,9c Ts Js Qd\n9d 9c Ts Js Qd,9d Ts Js Qd").cost
        == 0
    )


@pytest.mark.parametrize("paytable", GAMES)
def test_a_whole_log_costs_what_its_hands_do_one_by_one(paytable):
    hands = random_hands(paytable, 80)
    write_log(hands)
    costs = [
        next(each.cost for each in vp.analyze_hand(paytable, deal).holds if set(each.cards) == set(hold))
        for deal, hold in hands
    ]
    review = vp.review_hands(paytable, "log.csv")
    assert (review.mistakes, review.cost) == (sum(map(bool, costs)), pytest.approx(float(sum(costs))))


@pytest.mark.parametrize(
    "text",
    [
        "Tuesday\n\nTime;Dealt Cards;HELD\n1;ac,qd,10d,3s,5d;qd,10d\n\n;;\n2;AsKsQsJsTs;all\n3;2c 4d 7h 9s 3c;none\n",
        "\ufeffhold\tdeal\r\nQ♦ T♦\tA♣ Q♦ T♦ 3♠ 5♦\r\nTs Js Qs Ks As\tAs Ks Qs Js Ts\r\n-\t2c 4d 7h 9s 3c",
    ],
)
def test_a_log_as_people_save_it_reads_the_same(text):
    clean, typed = (vp.review_hands(JACKS, each.encode()) for each in (LOG, text))
    assert (typed.hands, typed.mistakes, typed.cost) == (clean.hands, clean.mistakes, clean.cost)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LOG + "As As 2c 3c 4c,As", "line 5.*As is there twice"),
        (LOG + "As Ks 2c 3c,As", "line 5.*five cards"),
        (LOG + "As Ks 2c 3c Jk,As", "line 5.*jokers"),
        (LOG + "As Ks 2c 3c 4c,Ah", "line 5.*not one of this deal's"),
        (LOG + "As Ks 2c 3c 4c,As As", "line 5.*each once"),
        (LOG + "As,Ks,2c,3c,4c,As", "line 5 has 6 cells"),
        ("As Ks 2c 3c 4c,As", "no header"),
        ("deal,hold\n", "no hands"),
    ],
)
def test_a_bad_row_is_named(text, message):
    with pytest.raises(vp.InputError, match=message):
        vp.review_hands(JACKS, text.encode())


def test_a_game_with_a_memory_is_reviewed_in_each_hands_state():
    with pytest.raises(vp.InputError, match="Add a column `state`"):
        vp.review_hands(ULTIMATE_X, LOG.encode())
    costs = [
        next(each.cost for each in vp.analyze_hand(ULTIMATE_X, "As Ks Qs 4d 4h", state=state).holds if not each.cards)
        for state in ("1,1,1", "12,1,4")
    ]
    review = vp.review_hands(ULTIMATE_X, b'deal,hold,state\nAs Ks Qs 4d 4h,,"1,1,1"\nAs Ks Qs 4d 4h,,12 1 4')
    assert review.cost == pytest.approx(sum(costs))


def test_sql_joins_real_hands_to_the_strategy():
    call("run", *GAMES, "--local", "--workers", 1)
    for paytable in GAMES:
        write_log(hands := random_hands(paytable, 60))
        rows = call_json(
            "query",
            f"""SELECT log.deal, s.deal AS deal_class, ev, own_hold(paytable_id, log.deal, s.hold) AS best,
                class_hold(paytable_id, log.deal, best) = s.hold AS comes_back
            FROM 'log.csv' AS log JOIN strategy AS s ON s.deal = deal_class('{paytable}', log.deal)
            WHERE paytable_id = '{paytable}'""",
        )
        assert len(rows) == len(hands)
        for row in rows:
            hand = vp.analyze_hand(paytable, row["deal"])
            held = next(each for each in hand.holds if set(each.cards) == set(row["best"].split()))
            assert (row["deal_class"], row["ev"], held.cost) == (hand.deal_class, pytest.approx(held.ev), 0)
            assert row["comes_back"]
    with pytest.raises(vp.InputError, match="not five different cards"):
        call("query", f"SELECT deal_class('{JACKS}', 'As As')")
