"""Floors as slot systems export them: every heading and row is accounted for, and a doubt is asked about."""

import io
import re
import shlex
from pathlib import Path

import openpyxl
import pytest

import pipeline as vp
from pipeline import InputError, assess_floor, rank_plays
from tests.support import JACKS, call, call_json, stored

NINE_SIX, EIGHT_FIVE, NINE_SIX_AT_ONE_COIN = 0.00456096, 0.02701566, 0.01626543  # Published holds.
HEADER = "Asset,Game,Denom,Coin In,Coin Out\n"
TWO = "1,9/6 job,1,3000,2900\n2,8/5 job,1,4000,3700\n"


def floor(text, **options):
    return assess_floor(text.encode(), **options)


def takings(found):
    return [(each.asset, each.coin_in, each.actual_win) for each in found.machines]


@pytest.mark.parametrize(
    ("text", "taken"),
    [
        ("Asset,Game,Denom,Coin In,Win %,Actual Win\n7,9/6 job,1,3000,3.3,100", {"win": "Actual Win"}),
        ("Cabinet,Asset #,Game,Denom,Coin In,Win\nSlant,7,9/6 job,1,3000,100", {"asset": "Asset #"}),
        ("Cabinet,EGM,Game #,Theme,Denom,Coin In,Win\nSlant,7,2,9/6 job,1,3000,100", {"game": "Theme"}),
        ("machinenumber,gameType,denom,coinIn,netWin\n7,9/6 job,1,3000,100", {"coin_in": "coinIn"}),
        ("Machine,Game Type,Theme,Denom,Handle,Win\n7,Video Poker,9/6 job,1,3000,100", {"game": "Theme"}),
        ("Asset,Game,Denom,MTD Coin In,Win MTD,# Games\n7,9/6 job,1,3000,100,600", {"games": "# Games"}),
        ("Asset,Game,Denom,YTD Coin In,Coin In ($),Win\n7,9/6 job,1,9000,3000,100", {"coin_in": "Coin In ($)"}),
        ("Asset,Game,Denom,Plays,Coin In,Win\n7,9/6 job,2.50E-01,1.00E+00,3.00E+03,1E+02", {"plays": "Plays"}),
    ],
)
def test_each_heading_has_one_meaning_and_the_result_says_which(text, taken):
    found = floor(text)
    assert takings(found) == [("7", 3000, 100)]
    assert taken.items() <= found.columns.items()
    assert sorted([*found.columns.values(), *found.unused_columns]) == sorted(text.partition("\n")[0].split(","))


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("Asset,Game,Denom,Coin In,Win,Net Win\n7,9/6 job,1,3000,100,60", [(3000, 100), (3000, 60)]),
        ("Asset,Game,Denom,MTD Handle,YTD Handle,Win\n7,9/6 job,1,3000,9000,60", [(3000, 60), (9000, 60)]),
        (f"{HEADER[:-1]},Jackpot,Hand Pays\n7,9/6 job,1,3000,2000,600,300", [(3000, 1000), (3000, 100)]),
        (f"{HEADER}7,9/6 job,1,3000,2900\n7,9/6 job,1,3500,3300", [(6500, 300), (500, 100)]),
        (f"Read,{HEADER}2026-10-02,7,9/6 job,1,3500,3300\n2026-10-01,7,9/6 job,1,3000,2900", [(6500, 300), (500, 100)]),
    ],
)
def test_a_doubt_names_both_readings_and_each_remedy_works(text, readings):
    Path("floor.csv").write_text(text)
    with pytest.raises(InputError) as doubt:
        call("floor", "floor.csv")
    remedies = [shlex.split(each) for each in re.findall(r'--\w+ (?:"[^"]+"|[\w=]+)', str(doubt.value))]
    totals = [call_json("floor", "floor.csv", *remedy)["total"] for remedy in remedies]
    assert [(total["coin_in"], total["actual_win"]) for total in totals] == readings


def test_any_heading_can_be_named():
    text = "Serial,Spiel,Denom,Einsatz,Win,Par\n7,9/6 job,1,3000,100,$5"
    chosen = {"asset": "serial", "game": "Spiel", "Coin in": "Einsatz", "other": "Par"}
    found = floor(text, column=chosen, by="Spiel")
    assert (takings(found), found.unused_columns) == ([("7", 3000, 100)], ("Par",))
    assert found.groups[0].value == "jacks-or-better"
    for column, message in [
        ((), "`asset`, `paytable` or `game`, `coin_in`"),
        (chosen | {"games": "Spiele"}, "no column is headed 'Spiele'"),
        ("coin_inn=Einsatz", "Did you mean 'coin_in'"),
        ("Einsatz", "a role, '=' and a heading"),
    ]:
        with pytest.raises(InputError, match=message):
            floor(text, column=column)


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}{TWO}Total,9/6 job,1,3000,2900\nTotal,8/5 job,1,4000,3700\nGrand Total:,,,7000,6600",
        f"{HEADER}All machines,,,7000,6600\n{TWO}Average,,,3500,3300\n,,,7000,6600",
        f"Bank,{HEADER}B1,1,9/6 job,1,3000,2900\nB1 Total,,9/6 job,1,3000,2900\nTotal Rewards,2,8/5 job,1,4000,3700",
        f"{HEADER}1\n,9/6 job,1,3000,2900\n2\n,8/5 job,1,4000,3700\nPrinted 3 December 2026",
        f"{HEADER}1,9/6 job,1,2000,1950\n2,8/5 job,1,4000,3700\n1,9/6 job,1,1000,950",
    ],
)
def test_totals_and_headings_are_no_machines(text):
    assert takings(floor(text)) == [("1", 3000, 100), ("2", 4000, 300)]


def test_an_asset_may_be_called_total():
    assert [each.asset for each in floor(HEADER + TWO.replace("2,8", "TOTAL-7,8")).machines] == ["1", "TOTAL-7"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADER}{TWO}Total,,,9000,6600", "line 4 is read as a total, but its coin-in is 9,000.00, .* 7,000.00"),
        (f"{HEADER}{TWO}Total,,,7000,6000", "its coin-out is 6,000.00"),
        (f"{HEADER}{TWO}Total 7,9/6 job,1,500,400", "If it is a machine"),
        (f"{HEADER}{TWO},9/6 job,1,7000,6600", "line 4 has no asset, and is the sum of some rows above"),
        (f"{HEADER}{TWO}1,9/6 job,1,3000,2900", "line 4: this row is there twice"),
        (f"{HEADER}1,9/6 job,1,$3000,$2900\n2,8/5 job,1,4000 €,3700 €", r"\$ in line 2 and € in line 3"),
        (f"Currency,{HEADER}usd,1,9/6 job,1,30,29\ncad,2,8/5 job,1,40,37", "USD in line 2 and CAD in line 3"),
        ("Asset,Game,Denom,MTD Coin In,YTD Win\n7,9/6 job,1,3000,100", "may be for different periods"),
        ("Asset,Game,Denom,MTD Coin In,Win,MTD Win\n7,9/6 job,1,3000,9,100", "may be for different periods"),
        (f"Prog %,{HEADER}0.02,1,9/6 job,1,30,29", "could be 0.02% or 2%"),
        (f"Contribution,{HEADER}0.5,1,9/6 job,1,30,29", "could be 0.5% or 50%"),
        (f"Contribution,{HEADER}$60,1,9/6 job,1,3000,2900", "and not amounts"),
        (f"Royal Flush,{HEADER}2,1,9/6 job,1,3000,2900", "below that line's own pay"),
        (f"Par,{HEADER}9.99%,1,Jacks or Better,1,30,29", "pays of Jacks or Better are missing, and its par fits no"),
        (f"{HEADER}1,Deuces Wild,1,30,29", "the pays of Deuces Wild are missing"),
    ],
)
def test_what_cannot_be_added_up_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        floor(text)


def test_a_meter_that_falls_is_no_reading():
    with pytest.raises(InputError, match="line 3: a meter is below its last reading"):
        floor(f"{HEADER}7,9/6 job,1,3000,2900\n7,9/6 job,1,500,300", rows="readings")


def test_machines_that_cannot_be_tested_are_listed_first_and_the_rest_go_on():
    found = floor(
        HEADER + "1,9/6 job,1,,\n2,9/6 job,Multi,5000,4000\n3,9/6 job,1,N/A,offline\n4,9/6 job,1,-,-\n"
        "5,Spin Poker 9/6 job,1,450,400\n6,Spin Poker 9/6 job,1,450,400\n6,8/5 job,0.25,75000,150000"
    )
    reasons = ["missing", "'Multi'", "missing", "Nothing was played", "Spin Poker"]
    assert [reason in each.reason for reason, each in zip(reasons, found.untested, strict=True)] == [True] * 5
    assert (found.total.coin_in, found.machines[1].theoretical_hold) == (80_900, pytest.approx(NINE_SIX))
    assert (found.machines[5].flag, found.machines[5].method) == ("loose", "exact")
    assert "games that can be tested" in " ".join(found.machines[5].assumes)
    page = found.to_html()
    assert page.index("Not tested") < page.index("least likely first")


def test_the_theoretical_hold_is_that_of_the_bets_shown():
    rows = "Asset,Game,Denom,Games,Coin In,Win\n1,9/6 job,1,1000,1000,9\n2,9/6 job,1,1000,3000,9"
    mixed = (500 * NINE_SIX_AT_ONE_COIN + 2500 * NINE_SIX) / 3000
    holds = [each.theoretical_hold for each in floor(rows).machines]
    assert holds == pytest.approx([NINE_SIX_AT_ONE_COIN, mixed], abs=1e-8)


@pytest.mark.parametrize(("heading", "cell"), [("Prog %", "2"), ("Contribution", "0.02"), ("Contribution", "2,0%")])
def test_a_contribution_is_paid_out_with_the_royal(heading, cell):
    (machine,) = floor(f"Asset;Game;Denom;Coin In;Win;{heading}\n1;8/5 job;1;10000000;70000;{cell}").machines
    assert (machine.theoretical_hold, machine.flag) == (pytest.approx(EIGHT_FIVE - 0.02), None)
    # By hand: the holds stay, and the royal pays more. So many deals are close to normal.
    hands = vp.analyze("8/5 job").hands
    pays = [float(each.pay) + (0.02 / each.probability if each.pay == 800 else 0) for each in hands]
    variance = sum(each.probability * (pay - 0.993) ** 2 for each, pay in zip(hands, pays, strict=True))
    assert machine.hold_high - machine.hold_low == pytest.approx(2 * 1.96 * (variance / 2e6) ** 0.5, rel=0.01)


def test_a_meter_with_no_contribution_is_that_lines_pay():
    found = floor(f"Progressive Meter,{HEADER}$9000,1,8/5 job,1,3000,2900\n,2,8/5 job,1,3000,2900")
    raised = 1 - vp.analyze("8/5 job", meter={"Royal Flush": 9000}).rtp
    assert [each.theoretical_hold for each in found.machines] == pytest.approx([raised, EIGHT_FIVE])
    assert len(found.paytables) == 2


def test_a_progressive_of_which_nothing_is_said_is_not_flagged_for_being_one():
    rows = "1,8/5 job Progressive,1,10000000,9930000\n2,8/5 job,1,10000000,9930000\n3,8/5 job Progressive,1,9000,19000"
    assert [each.flag for each in floor(HEADER + rows + "000").machines] == [None, "loose", "loose"]


@pytest.mark.parametrize(
    ("heading", "cells"), [("Par %", ["2.70", "0.46"]), ("Par", ["0.0270", "0.0046"]), ("Par", ["97.30%", "99.54%"])]
)
def test_a_par_is_compared_and_picks_a_table(heading, cells):
    low, high = cells
    games = [(low, "9/6 job"), (high, "9/6 job"), (low, "Jacks or Better"), ("n/a", "9/6 job")]
    found = floor(f"{heading},{HEADER}" + "".join(f"{par},{n},{game},1,30,29\n" for n, (par, game) in enumerate(games)))
    assert [each.stated_hold_fits for each in found.games] == ["jacks-or-better/8-5", None, None, None]
    assert (float(found.games[0].stated_hold), found.games[2].paytable_id) == (0.027, "jacks-or-better/8-5")
    assert found.notices == (
        "line 2: the par is 2.70%, and 9/6 Jacks or Better holds 0.46%. That of jacks-or-better/8-5 fits. "
        "Check the machine's setting.",
    )


def test_a_fault_of_the_detectable_size_is_flagged_half_the_time():
    paths = vp.simulate_sessions(JACKS, hands=20_000, sessions=100, seed=4)

    def overpaying(extra):
        rows = (f"{n},9/6 job,1,100000,{100_000 + 5 * path.results[-1] + extra}\n" for n, path in enumerate(paths))
        return floor(HEADER + "".join(rows)).machines

    honest = overpaying(0)
    faulty = overpaying(round(100_000 * honest[0].detectable))
    assert (sum(bool(each.flag) for each in honest), 35 < sum(bool(each.flag) for each in faulty) < 65) == (0, True)
    assert all(each.watch == (not each.flag and each.chance_loose < 0.001) for each in faulty)
    assert any(each.watch for each in faulty)


def test_a_run_reads_its_floor_with_the_same_options():
    Path("floor.csv").write_text(
        "Serial,Game,Denom,Coin In,Coin Out,Jackpot,Par\n7,9/6 job,1,3000,2000,900,2.70%\n8,9/6 job,1,,"
    )
    run = vp.run(floor="floor.csv", column="asset=Serial", jackpots="apart", local=True)
    machines, games = (stored(run.path, name).to_pylist() for name in ("floor_machines", "floor_games"))
    assert [(row["actual_win"], row["untested"]) for row in machines] == [(100, None), (0, "Its meters are missing.")]
    assert games[0]["stated_hold_fits"] == "jacks-or-better/8-5"


def test_one_column_of_meters_has_one_unit():
    def returns(content, **options):
        return [play.rtp for play in sorted(rank_plays(content, **options).plays, key=lambda play: play.asset)]

    def workbook(style):
        book, content = openpyxl.Workbook(), io.BytesIO()
        for row in [["Asset", "Game", "Denom", "Royal Flush"], [1, "8/5 job", 5, 20_500], [2, "8/5 job", 0.25, 4100]]:
            book.active.append(row)
            book.active.cell(book.active.max_row, 4).number_format = style
        book.save(content)
        return content.getvalue()

    as_money, as_coins = (
        [vp.analyze("8/5 job", meter={"Royal Flush": coins}).rtp for coins in meters]
        for meters in ((4100, 16_400), (20_500, 4100))
    )
    assert returns(workbook('"$"#,##0.00')) == returns(workbook("General"), meters_in="money") == as_money
    assert returns(workbook("[$-409]#,##0"), meters_in="coins") == as_coins
    with pytest.raises(InputError, match="could be money or coins"):
        returns(workbook("General"))
    listed = "Asset,Game,Denom,Royal Flush{}\n1,8/5 job,5,20500\n2,8/5 job,0.25,{}"
    assert returns(listed.format(" (credits)", 4100).encode()) == as_coins
    assert returns(listed.format("", 1220).encode())[0] == as_money[0]  # As coins, 1,220 is below the royal's own pay.
