"""Runs from a table with a paytable in each row, and from so many files that the workers read them."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import pipeline as vp
from pipeline import InputError
from pipeline.read import pay_rows
from pipeline.runs import reading
from pipeline.runs.report import build
from tests.support import JACKS, call, call_json, same_tables, write_paytable

HANDS = "royal_flush,straight_flush,four_of_a_kind,full_house,flush,straight,three_of_a_kind,two_pair,jacks_or_better"
NINE_SIX, EIGHT_FIVE = "800,50,25,9,6,4,3,2,1", "800,50,25,8,5,4,3,2,1"
PUBLISHED = [0.995439, 0.972984]  # wizardofodds.com


def run(*arguments):
    return call_json("run", *arguments, "--local", "--skip", "strategy,report")


def listed(columns):
    return [tuple(row.values()) for row in call_json("query", f"SELECT {columns} FROM paytables")]


def test_a_sweeps_rows_run_as_a_folder_a_file_or_csv_and_agree_with_it():
    grid = {"Flush": "{ from = 5, to = 7, step = 0.5 }", "Royal Flush": "{ values = [500, 800, 2000] }"}
    swept = Path(call_json("sweep", write_paytable("grid.sweep.toml", changes=grid), "--local")["path"]) / "sweep"
    Path("grid.csv").write_text(call("query", "FROM sweep", "--csv"))
    figures = [(row["rtp"], row["variance"]) for row in call_json("query", "FROM sweep")]
    for table in (swept, next(swept.iterdir()), "grid.csv"):
        published = run(table)
        assert (published["report"], published["warnings"], "strategy" in published["tables"]) == (None, [], False)
        rows = call_json("query", "FROM returns")
        assert [(row["rtp"], row["variance"]) for row in rows] == [pytest.approx(each, rel=1e-12) for each in figures]
    assert [row["paytable_id"] for row in rows[:2]] == ["grid", "grid#2"]
    (definition,) = listed("definition")[-1]
    assert float(vp.analyze(definition).rtp) == rows[-1]["rtp"]


@pytest.mark.parametrize(
    "text",
    [
        f"id,{HANDS}\na,{NINE_SIX}\nb,{EIGHT_FIVE}",
        f"Our floor\r\n\r\nID,{HANDS.replace('_', ' ').title()},Notes\r\n"
        f"a,{NINE_SIX},old\r\n\r\nb,{EIGHT_FIVE},\r\nTotal{',9' * 10}",
        f"\ufeffid,{HANDS}\na,{NINE_SIX}\nb,{EIGHT_FIVE}".replace(",", ";").replace(";9;", ";9,0;"),
        f"id,{HANDS},four_aces\na,{NINE_SIX},\nb,{EIGHT_FIVE},25".replace(",", "\t"),
    ],
    ids=["plain", "titled", "european", "two games"],
)
def test_a_table_as_people_save_it(text):
    Path("floor.csv").write_bytes(text.encode())
    run("floor.csv")
    assert sorted(listed("paytable_id, round(top_bet_rtp, 6)")) == list(zip("ab", PUBLISHED, strict=True))


@pytest.mark.parametrize(
    ("heading", "row", "message"),
    [
        ("name", f"b,{EIGHT_FIVE.replace('8,5', '8,-5')},x", "line 3: the pay for flush is -5"),
        ("name", f"b,{EIGHT_FIVE.replace('8,5', '8,five')},x", "line 3: .*five"),
        ("name", f"b,{EIGHT_FIVE}", "line 3: there are 10 cells"),
        ("name", "b,4000,250,125,45,30,20,15,10,5,x", "line 3: .*--pays-for 5"),
        ("name", f"A,{EIGHT_FIVE},x", "both have the id"),
        ("name", f"b,{EIGHT_FIVE},Ultimate X", "#2: 'Ultimate X' names Ultimate X"),
        ("name", f"b,{EIGHT_FIVE},Joker Poker", "#2: 'Joker Poker' names another deck"),
        ("feature", f"b,{EIGHT_FIVE},hot-roll", "'feature' is not a hand"),
        ("four_acse", f"b,{EIGHT_FIVE},80", "Did you mean 'four_aces'"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_published(heading, row, message):
    Path("floor.csv").write_text(f"id,{HANDS},{heading}\na,{NINE_SIX},\n{row}\n")
    with pytest.raises(InputError, match=message):
        run("floor.csv")
    assert not Path("outputs/latest").exists()


def test_a_table_takes_a_feature_and_has_a_limit(monkeypatch):
    pays = {hand: [int(pay)] * 2 for hand, pay in zip(HANDS.split(","), NINE_SIX.split(","), strict=True)}
    pq.write_table(pa.table(pays), "two.parquet")
    run("two.parquet", "--feature", "hot-roll")
    assert listed("feature, round(top_bet_rtp, 6)") == [("hot-roll", PUBLISHED[0])] * 2
    monkeypatch.setattr(pay_rows, "MAX_ROWS", 1)
    with pytest.raises(InputError, match="limit of 1 rows"):
        run("two.parquet")
    with pytest.raises(InputError, match="--skip takes strategy or report"):
        call("run", JACKS, "--skip", "returns")


def test_workers_read_many_files_as_the_driver_does_and_a_large_report_is_a_selection(monkeypatch):
    for royal in range(14):
        write_paytable(f"many/{royal}.toml", changes={"Royal Flush": 500 + 300 * royal})
    here = vp.run("many", local=True, skip="report", out="here")
    monkeypatch.setattr(reading, "_FILES_PER_UNIT", (3, 3))
    monkeypatch.setattr(build, "MOST_PAGES", 10)
    monkeypatch.setattr(build, "SELECTED", 6)
    spread = vp.run("many", local=True, workers=3, deal_partitions=2)
    assert same_tables(spread.path, here.path)
    assert spread.notices == here.notices
    assert json.loads(Path(here.path, "manifest.json").read_text())["skipped"] == ["report"]
    assert "6 of the 14 paytables" in Path(spread.report).read_text()
    assert len(list(Path(spread.report).parent.glob("*.html"))) == 1 + 6
    for bad in (3, 9):
        write_paytable(f"many/{bad}.toml", changes={"Flush": -1})
    with pytest.raises(InputError, match=r"(?s)many/3\.toml: line 7.*many/9\.toml: line 7"):
        vp.run("many", local=True)
