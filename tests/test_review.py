"""Logs of real hands: their review, and their join to the strategy table."""

import csv
import random
import statistics
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import pipeline as vp
from tests.naive import poker
from tests.support import JACKS, ULTIMATE_X, call, call_json

LOG = "deal,hold\nAc Qd Td 3s 5d,Qd Td\nAs Ks Qs Js Ts,As Ks Qs Js Ts\n2c 4d 7h 9s 3c,\n"
GAMES = [JACKS, "deuces-wild/25-16-10-4-4-3", "joker-poker-kings/20-7-5", "one-eyed-jacks/200-75-50"]


def with_holds(row, *holds):
    deals, clean = zip(*(line.split(",") for line in LOG.splitlines()[1:]), strict=True)
    return "".join(row.format(n, *hand) + "\n" for n, hand in enumerate(zip(deals, holds or clean, strict=True)))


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
        *(
            f"Hand #,Starting hand,player_hold,best_hold\n{with_holds('{0},{1},{2},As', *holds.split('|'))}"
            for holds in (
                *("-HH--|HHHHH|-----", "01100|11111|00000", "1100|11111|0", "DHHDD|all|DDDDD", "N Y Y N N|YYYYY|[]"),
                *("[0,1,1,0,0]|[1, 1, 1, 1, 1]|[0,0,0,0,0]", "2 3|1 2 3 4 5|", "[1,2]|[0,1,2,3,4]|[]", ".xx..|pat|"),
                *("[False, True, True, False, False]|TTTTT|fffff", "DQ D10|SA SK SQ SJ ST|", "['Qd', 'Td']|all|"),
            )
        ),
        with_holds("{0};{1};{2}"),
        with_holds("{1},{2}", "Qd,Td", "As,Ks,Qs,Js,Ts", ""),
        with_holds("{1},{2},5", "Td,Qd", "All 5", "discard all 5"),
        "Hand #,Deal #,dealtCards,Hold %,heldCards\n" + with_holds("{0},{0},{1},50,{2}"),
        "n,first_five,what_i_picked,optimal_pick\n" + with_holds("{0},{1},{2},As"),
        "```\n| Game | Cards | Kept |\n|---|---|---|\n" + with_holds("| {0} | {1} | {2} |") + "```",
        "deal,hold,note\n" + with_holds('{1},{2},"two\nlines, or 3, or more"'),
        "c1,c2,c3,c4,c5,h1,h2,h3,h4,h5\nAc,Qd,Td,3s,5d,,H,H,,\nAs,Ks,Qs,Js,Ts,H,H,H,H,H\n2c,4d,7h,9s,3c,,,,,",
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
        (LOG + "As,Ks,2c,3c,4c,As", "line 5: there are 6 cells"),
        (LOG + "As Ks 2c 3c 4c", "line 5: this row has no cell for its hold"),
        (LOG + "As Ks 2c 3c 4c,XXXXX", "line 5.*not one of this deal's"),
        (LOG + "As Ks 2c 3c 4c,1 2", "line 5.*not one of this deal's"),
        (LOG + 'As Ks 2c 3c 4c,"As\n' + LOG, "line 5: a quotation mark is never closed"),
        (LOG + "x,\n" * 30, "(?s)line 24: .*10 more rows cannot be read, from line 25"),
        ("deal,discards\nAs Ks 2c 3c 4c,As", "no header"),
        ("As Ks 2c 3c 4c,As,8/5 job", "no header"),
        ("deal,hold,game\nAs Ks 2c 3c 4c,As,Deuces Wild", "line 2: .*many paytables"),
        ("deal,hold,coins\nAs Ks 2c 3c 4c,As,6", "line 2: .*a bet of 6"),
        ("deal,hold\n", "no hands"),
    ],
)
def test_a_bad_row_is_named(text, message):
    with pytest.raises(vp.InputError, match=message):
        vp.review_hands(JACKS, text.encode())


def test_a_typo_in_the_first_line_stops_nothing_and_a_doubtful_column_is_asked_about():
    review = vp.review_hands(JACKS, ("As Kx 2c 3c 4c,As\n" + with_holds("{1},{2}")).encode(), skip_bad_rows=True)
    assert (review.hands, [each.line for each in review.skipped]) == (3, [1])
    log = ("deal,hold,player_hold\n" + with_holds("{1},all,{2}")).encode()
    with pytest.raises(vp.InputError, match="'hold' and 'player_hold' could each be"):
        vp.review_hands(JACKS, log)
    review = vp.review_hands(JACKS, log, column={"hold": "player_hold"})
    assert (review.columns, review.unused_columns) == ({"deal": "deal", "hold": "player_hold"}, ("hold",))
    assert review.cost == vp.review_hands(JACKS, LOG.encode()).cost


def test_bad_rows_may_be_skipped_and_are_listed():
    review = vp.review_hands(JACKS, (LOG + "As Ks,As\n1,2,3\n" + LOG).encode(), skip_bad_rows=True)
    assert (review.hands, review.mistakes, [each.line for each in review.skipped]) == (6, 2, [5, 6])


def test_a_return_is_given_only_where_the_log_supports_one():
    def reviewed(hands):
        write_log(hands)
        return vp.review_hands(JACKS, "log.csv", to="costs.parquet", force=True)

    hands = random_hands(JACKS, 3000)
    careless = reviewed(hands)
    costs = pq.read_table("costs.parquet").to_pydict()
    assert careless.rtp == pytest.approx(0.99543904 - statistics.mean(costs["cost"]))
    assert careless.standard_error == pytest.approx(statistics.pstdev(costs["cost"]) / 3000**0.5)
    perfect = [(deal, best.split()) for (deal, _), best in zip(hands, costs["best_hold"], strict=True)]
    assert (reviewed(perfect).rtp, reviewed(perfect).standard_error) == (pytest.approx(0.99543904), 1 / 3000)
    royal = [(["As", "Ks", "Qs", "Js", "Ts"], ["As"])]
    for log in (royal, hands[:10], perfect[:100], perfect[:5] * 500, perfect + royal, perfect[:300] + royal * 300):
        assert (reviewed(log).rtp, reviewed(log).standard_error) == (None, None)


def test_each_row_is_scored_by_its_own_game_and_bet():
    deal, played = "2c 2d Qs Js Ts", [("=Ann", "", 5), ("Bo", "fpdw", 5), ("Bo", "9/6 job", 1), ("=Ann", JACKS, "max")]
    rows = "".join(f"{player},{game},{coins},{deal},2c 2d\n" for player, game, coins in played)
    Path("log.csv").write_text("player,game,coins,deal,hold\n" + rows)
    review = call_json("review", JACKS, "log.csv", "--to", "costs.csv")
    five, deuces, one = (
        float(next(each.cost for each in vp.analyze_hand(game, deal, coins=coins).holds if each.cards == ("2c", "2d")))
        for game, coins in ((JACKS, 5), ("fpdw", 5), (JACKS, 1))
    )
    assert len({five, deuces, one}) == 3
    assert [(each["hands"], each["coins"]) for each in review["games"]] == [(2, 5), (1, 5), (1, 1)]
    assert [each["cost"] for each in review["games"]] == pytest.approx([2 * five, deuces, one])
    assert {each["player"]: each["cost"] for each in review["players"]} == pytest.approx(
        {"=Ann": 2 * five, "Bo": deuces + one}
    )
    assert review["optimal_rtp"] == pytest.approx((10 * 0.995439 + 5 * 1.007620 + 0.983735) / 16, abs=1e-6)
    written = list(csv.DictReader(Path("costs.csv").read_text().splitlines()))
    assert [float(row["cost"]) for row in written] == pytest.approx([five, deuces, one, five])
    assert written[0]["player"] == "'=Ann"
    with pytest.raises(vp.InputError, match="--force"):
        call("review", JACKS, "log.csv", "--to", "costs.csv")


def test_a_game_with_a_memory_is_reviewed_in_each_hands_state():
    with pytest.raises(vp.InputError, match="Add a column `state`"):
        vp.review_hands(ULTIMATE_X, LOG.encode())
    costs = [
        next(each.cost for each in vp.analyze_hand(ULTIMATE_X, "As Ks Qs 4d 4h", state=state).holds if not each.cards)
        for state in ("1,1,1", "12,1,4")
    ]
    review = vp.review_hands(ULTIMATE_X, b'deal,hold,state\nAs Ks Qs 4d 4h,,"1,1,1"\nAs Ks Qs 4d 4h,,12 1 4')
    assert review.cost == pytest.approx(sum(costs))


def test_a_roll_that_is_showing_multiplies_a_cost():
    game, row = "hot-roll/jacks-or-better/9-6", "Ac Qd Td 3s 5d,Qd Td"
    review = vp.review_hands(game, f"deal,hold,rolled\n{row},\n{row},Dice=7".encode())
    assert [each.cost for each in review.costliest] == pytest.approx([7 * 73 / 16215, 73 / 16215])
    assert any("`rolled`" in each for each in vp.review_hands(game, f"deal,hold\n{row}".encode()).assumes)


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
    with pytest.raises(vp.InputError, match=r"^'As As' is not five different cards"):
        call("query", f"SELECT deal_class('{JACKS}', 'As As')")


def test_a_bet_in_a_spreadsheets_scientific_form_is_in_coins():
    (game,) = vp.review_hands(JACKS, b"deal,hold,coins\nAc Qd Td 3s 5d,Qd Td,3.00E+00").games
    assert game.coins == 3
