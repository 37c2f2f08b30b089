"""A casino's floor and a player's ranking: against separately computed chances, and floors dealt with random cards."""

import io
import json
from pathlib import Path

import openpyxl
import pytest
from scipy.stats import kstest

import pipeline as vp
from pipeline import InputError, assess_floor, rank_plays
from pipeline.questions.floor.request import FloorRequest
from pipeline.runs.nightly import change_message
from pipeline.runs.run_job import prepare_run
from pipeline.runs.settings import Output, RunRequest
from pipeline.units.executors import local_executor
from tests.support import JACKS, call, call_json, stored, write_paytable

FLOOR = """Video poker performance, November

Asset #,Bank,Game,Denom,Games Played,Coin In,Coin Out
01204,B12,9/6 JoB,$0.25,"20,000","$25,000.00","$24,400.00"
01205,B12,DBL DBL BONUS 9/6,$0.25,"30,000","$37,500.00","$36,500.00"
01205,B12,7/5 Bonus Poker,$1.00,"4,000","$20,000.00","$21,500.00"
01206,B14,9/7 TDB,$1.00,"1,000","$5,000.00","$7,800.00"
01207,B14,8/5 Jacks or Better,$0.25,"60,000","$75,000.00","$99,000.00"
"""
# From a separate exact solver: theoretical hold, actual hold, chance loose, chance tight.
EXPECTED = {
    "01204": (0.0045609563, 0.024, 0.6869987, 0.3138988),
    "01205": (0.0135524762, -0.0086956522, 0.2186647, 0.7814929),
    "01206": (0.0042219128, -0.56, 0.085355, 0.914947),
    "01207": (0.0270156625, -0.32, 0, 1),
}
HEADER = "asset,paytable,denomination,plays,games,coin_in,coin_out\n"


def floor_of(*rows, **options):
    return assess_floor((HEADER + "\n".join(rows)).encode(), **options)


def figures(floor):
    return {m.asset: (m.theoretical_hold, m.actual_hold, m.chance_loose, m.chance_tight) for m in floor.machines}


def test_a_small_floor_has_the_known_chances():
    Path("floor.csv").write_text(FLOOR)
    found = call_json("floor", "floor.csv", "--by", "Bank", "--by", "denomination")
    for machine in found["machines"]:
        keys = ("theoretical_hold", "actual_hold", "chance_loose", "chance_tight")
        assert [machine[key] for key in keys] == pytest.approx(EXPECTED[machine["asset"]], abs=1e-7)
    assert [(each["flag"], each["bank"]) for each in found["machines"][2:]] == [(None, "B14"), ("loose", "B14")]
    assert [(each["value"], each["actual_win"]) for each in found["groups"]] == [
        *(("B12", 100), ("B14", -26_800), ("0.25", -22_400), ("1", -4_300))
    ]
    assert (found["total"]["coin_in"], len(found["games"]), found["assumes"]) == (162_500, 5, [])
    assert "under 1 in a billion" in call("floor", "floor.csv")


@pytest.mark.parametrize(
    "export",
    [
        """Bank B12
Machine No.;Theme;Pay Table;Denomination;Handle Pulls;Handle;Net Win
01204;Jacks or Better;9/6;25¢;20.000;25.000,00 €;600,00 €
01205;Double Double Bonus;9/6;Quarter;30.000;37.500,00 €;1.000,00 €
;Bonus Poker;7/5;1,00;4.000;20.000,00 €;(1.500,00 €)
01205 Total;;;;34.000;57.500,00 €;(500,00 €)
01206;Game King;9/7 TDB;1;1.000;5.000,00 €;-2.800,00 €
01207;8/5 Jacks or Better;PT0042;25c;60.000;75.000,00 €;24.000,00-
;;;;115.000;162.500,00 €;(26.700,00 €)
Page 1 of 1""",
        """ASSET\tGAME\tDENOM\tCOIN-IN\tCOIN-OUT\tJACKPOTS\tWIN
01204\t9-6 JOB\t.25\t25000\t24400\t$ -\t600
01205\tdouble-double-bonus/9-6\t0.25\t37500\t35500\t1000\t1000
01205\t7/5 BP\t$1\t20000\t21500\t\t(1,500)
\tSubtotal\t\t82500\t81400\t1000\t100
01206\t9/7 TDB\t1\t5000\t3800\t4000\t-2800
01207\t8/5 job\t0.25\t75000\t99000\t0\t-24000
Grand Total\t5 games\t\t162500\t184200\t5000\t-26700""",
    ],
)
def test_exports_are_read_as_they_are_saved(export):
    assert figures(assess_floor(export.encode())) == figures(assess_floor(FLOOR.encode()))


def test_unknown_games_are_all_listed_and_left_out_only_when_asked():
    rows = ["1,9/6 job,1,,,5000,4900", "2,Keno,1,,,90,70", "3,Buffalo Gold,Multi,40,,900,700", "4,Keno,1,,,90,70"]
    with pytest.raises(InputError, match=r"(?s)lines 3, 5: 'Keno'.*line 4: 'Buffalo Gold'.*skip_unknown"):
        floor_of(*rows)
    found = floor_of(*rows, skip_unknown=True)
    assert (found.total.coin_in, [each.line for each in found.left_out]) == (5000, [3, 4, 5])
    assert "lines 3, 4, 5" in found.assumes[0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,9/6 job,0.25,,1000,5000,4000", "line 2: the coin-in of 5,000.00 is more than 1,000 games allow"),
        ("1,9/6 job,1,10,10000,5000,4000", "less than 10,000 games allow"),
        ("1,9/6 job,1,,,5000,(40)", "less than nothing"),
        ("1,9/6 job,1,,,0,40", "no coin-in"),
        ("1,9/6 job,1,,,5.2K,40", "not a number"),
        ("1,9/6 job,,,,5000,40", "denomination is missing"),
        ("1,9/6 job,1,20000,,5000,40", "call it `games`"),
        ("1,Triple Play 9/6 job,1,5,,5000,40", "3-play game"),
        ("1,Jacks or Better,1,,,5000,40", "the pays of Jacks or Better are missing"),
    ],
)
def test_figures_that_cannot_be_are_refused(row, message):
    with pytest.raises(InputError, match=message):
        floor_of(row)


def test_a_features_name_is_never_dropped():
    with pytest.raises(InputError, match="Ultimate X"):
        assess_floor(b"asset,game,paytable,denom,coin in,win\n1,Ultimate X,9/6 DDB,1,5000,40")


def test_a_file_is_found_beside_the_floor_but_not_from_bytes():
    Path("bar").mkdir()
    write_paytable("bar/own.toml", "")
    Path("bar/floor.csv").write_text(HEADER + "1,own.toml,1,,,5000,4900")
    assert assess_floor("bar/floor.csv").machines[0].theoretical_hold == pytest.approx(0.0045609563)
    with pytest.raises(InputError, match="line 2"):
        floor_of("1,bar/own.toml,1,,,5000,4900")


def test_short_bets_are_a_mix_and_say_so():
    small, mixed, large = (floor_of(f"1,9/6 job,1,,1000,{coins},{coins}") for coins in (1000, 3000, 5000))
    ahead = [vp.assess_risk(JACKS, coins=coins, hands=1000).results.chance_ahead for coins in (1, 5)]
    assert [1 - each.machines[0].chance_tight for each in (small, large)] == pytest.approx(ahead, abs=1e-9)
    assert any("mix" in sentence for sentence in mixed.machines[0].assumes)
    assert not large.assumes
    assert any("royal pays 250" in sentence for sentence in floor_of("1,8/4 job,1,,1000,3000,3000").assumes)


def dealt(paytable, first_asset, machines, hands, plays=1, listed_as=None, **options):
    """Rows for dollar machines that were played with random cards."""
    paths = vp.simulate_sessions(paytable, hands=hands, sessions=machines, plays=plays, seed=first_asset, **options)
    coin_in = 5 * plays * hands
    return [
        f"{asset},{listed_as or paytable},1,{plays},{hands},{coin_in},{coin_in + 5 * path.results[-1]}"
        for asset, path in enumerate(paths, first_asset)
    ]


def test_an_honest_floor_has_uniform_chances_and_a_richer_table_is_found():
    honest = [
        *dealt("9/7 tdb", 0, 100, 1500),
        *dealt("8/5 job", 100, 100, 1000, plays=10),
        *dealt("fpdw", 200, 100, 3000),
        *dealt("9/6 job", 200, 50, 500, plays=3),  # These share cabinets with the last.
    ]
    rich = dealt("9/6 job", 999, 1, 600_000, listed_as="6/5 job")
    found = floor_of(*honest, *rich)
    assert {machine.asset: machine.flag for machine in found.machines if machine.flag} == {"999": "loose"}
    machines = found.machines[:-1]
    assert kstest([(1 - each.chance_loose + each.chance_tight) / 2 for each in machines], "uniform").pvalue > 0.01
    assert 0.91 < sum(each.hold_low <= each.actual_hold <= each.hold_high for each in machines) / 300 < 0.99
    assert next(each for each in found.paytables if each.paytable_id.endswith("6-5")).given_up is None


def test_tight_allows_for_mistakes_and_the_range_finds_them():
    row = "1,9/6 job,1,,4000000,20000000,19500000"  # Players give up two points.
    found = floor_of(row)
    assert (found.machines[0].chance_tight < 1e-8, found.machines[0].flag) == (True, None)
    assert floor_of(row, player_error="0.5%").machines[0].flag == "tight"
    game, reach = found.paytables[0], 1.96 * (19.5147 / 4e6) ** 0.5
    assert (game.given_up_low, game.given_up_high) == pytest.approx((0.02044 - reach, 0.02044 + reach), abs=2e-4)


@pytest.mark.usefixtures("small_samples")
def test_a_sampled_game_says_so():
    (machine,) = floor_of("1,Ultimate X 9/6 DDB,0.25,3,20000,150000,148000").machines
    assert (machine.method, machine.flag, 0.2 < machine.chance_loose < 0.8) == ("sampled", None, True)
    assert "sampled" in machine.assumes[-1]


def test_a_change_of_pays_is_worth_the_change_of_return():
    found = assess_floor(FLOOR.encode(), pay={"Full House": 8}, paytable="9/6 job")
    assert [each.earns for each in found.changes] == pytest.approx([25_000 * (0.995439 - 0.983927)], abs=0.05)
    assert "unchanged" in found.assumes[-1]
    short = floor_of("1,8/4 job,1,,1000,3000,3000", pay="Full House=7")
    assert short.changes[0].earns == pytest.approx(3000 * 0.0115, rel=0.01)  # A full house is 1 hand in 87.
    with pytest.raises(InputError, match="no machine with"):
        assess_floor(FLOOR.encode(), pay={"Full House": 8}, paytable="10/7 db")


def test_the_workbook_keeps_text_as_text_and_has_live_totals():
    content = assess_floor(FLOOR.replace("B14", "=1+1").encode()).to_xlsx()
    values, formulas = (openpyxl.load_workbook(io.BytesIO(content), data_only=only) for only in (True, False))
    assert [(cell.value, cell.data_type) for cell in formulas["Flags"][2][:2]] == [("01207", "s"), ("=1+1", "s")]
    assert (values["Summary"]["B1"].value, formulas["Summary"]["B1"].value) == (162_500, "=SUM(Machines!C:C)")
    assert formulas["Machines"]["C1"].value == "Coin in"


def test_a_run_stores_the_floor_and_tells_only_of_new_flags():
    def night(text):
        Path("floor.csv").write_text(text)
        with local_executor() as executor:
            summary = prepare_run(RunRequest(floor=FloorRequest("floor.csv")), Output(scheduled=True))(executor)
        return summary, change_message("outputs", summary)

    text = HEADER + "07,9/6 job,1,3,4000,60000,58000\n08,9/6 job,1,,9000,45000,99000\n"
    summary, message = night(text)
    rows = stored(summary.run.folder.url, "floor_machines").to_pylist()
    assert [row["chance_loose"] for row in rows] == [each.chance_loose for each in assess_floor("floor.csv").machines]
    assert (message["event"], [row["asset"] for row in message["flags"]]) == ("flagged", ["08"])
    assert "funnel" in (Path(summary.run.folder.url) / "report" / "floor.html").read_text()
    assert night(text)[1] is None
    assert "'07' is tight" in json.dumps(night(text.replace("58000", "30000"))[1])
    joined = vp.query("SELECT count(*) n FROM floor_games JOIN paytables USING (run_id, paytable_id)", all_runs=True)
    assert joined["n"].to_pylist() == [6]


def test_rank_agrees_with_risk_and_lets_a_row_override_the_options():
    listed = b"""asset,game,denom,cash back,hands per hour,Royal Flush
1,9/6 job,$1,,,
2,9/6 job,25c,1%,"1,000",
3,8/5 job,25c,,,"$3,000"
"""
    plays = rank_plays(listed, cashback="0.2%", tax="1200:25%").plays
    risk = vp.assess_risk(JACKS, cashback="1%", denomination=0.25)
    assert [play.asset for play in plays] == ["2", "3", "1"]
    assert (plays[0].n0, plays[0].kelly_bankroll) == pytest.approx((risk.n0, risk.kelly_bankroll_amount))
    assert plays[0].per_hour == pytest.approx(1250 * 0.00543904, abs=1e-4)
    assert plays[1].net_rtp - vp.analyze("8/5 job", meter={"Royal Flush": 9000}).rtp == pytest.approx(0.002)
    assert (plays[0].hand_pays_per_hour, plays[2].n0, plays[2].kelly_bankroll) == (0, None, None)
    royals = next(hand for hand in vp.analyze(JACKS, pay={"Royal Flush": 600}).hands if hand.pay == 600)
    assert plays[2].hand_pays_per_hour == pytest.approx(600 * royals.probability)


def test_a_promotion_reaches_every_line_of_its_hand():
    found = call_json("rank", "9/6 job", "9/6 ddb", "--promotion", "four 3s pay double")["plays"]
    by_hand = [
        vp.analyze("9/6 ddb", add_pay={"Four 3s": 160, "Four 3s with A-4": 320}).rtp,
        vp.analyze(JACKS, add_pay={"Four 3s": 50}).rtp,
    ]
    assert [play["net_rtp"] for play in found] == pytest.approx(by_hand, abs=1e-12)
    with pytest.raises(InputError, match="changes none"):
        rank_plays("9/6 job", promotion="Five of a Kind=2x")
