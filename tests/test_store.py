"""Runs made in this process: their tables, checks, history and queries."""

import json
import os
import shlex
import shutil
import warnings
from dataclasses import replace
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest

import pipeline as vp
from pipeline import InputError, RunError, load_paytable
from pipeline.engine.figures import Totals
from pipeline.questions.sweep.spec import load_sweep
from pipeline.read.catalogue import catalogue
from pipeline.runs import feature_part as features
from pipeline.runs import returns_part as returns
from pipeline.runs import run_job
from pipeline.runs.reading import Inputs
from pipeline.runs.returns_part import ReturnsPart
from pipeline.runs.sweep_job import SweepPart
from pipeline.store.diff import changes
from pipeline.store.location import Location
from pipeline.store.publish import RunWriter, claim, prune_scheduled
from pipeline.store.runs import Store
from tests.support import DATA, JACKS, ROOT, call, call_json, same_tables, vpoker, write_paytable


def run(*arguments):
    return call_json("run", "--local", *arguments)


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    out = tmp_path_factory.mktemp("template")
    run(JACKS, "jacks-or-better/8-5", "--out", out)
    return out


@pytest.fixture
def out(template):
    return Path(shutil.copytree(template, "outputs", symlinks=True))


def test_tables_open_in_other_tools(out):
    assert len(pd.read_parquet(out / "latest/returns")) == pl.read_parquet(out / "latest/returns").height == 10
    assert pl.read_parquet(out / "latest/strategy").schema["paytable_id"] == pl.String
    assert duckdb.sql(f"SELECT count(*) FROM '{out}/latest/strategy/*.parquet'").fetchall() == [(2 * 134_459,)]


def test_tables_agree_with_analyze_and_hand(out):
    (row,) = call_json("query", f"FROM returns WHERE paytable_id = '{JACKS}' AND is_max_bet")
    analysis = call_json("analyze", JACKS)
    assert all(analysis.get(key) == value for key, value in row.items() if key not in ("run_id", "assumes"))
    ranked = call_json("hand", JACKS, "Ac Qd Td 3s 5d")
    (stored,) = call_json("query", f"FROM strategy WHERE paytable_id = '{JACKS}' AND deal = '{ranked['deal_class']}'")
    best = call_json("hand", JACKS, stored["deal"])["holds"][0]
    assert (stored["hold"], stored["ev"]) == (" ".join(best["cards"]), ranked["holds"][0]["ev"])
    assert call_json("query", "SELECT min(hold) AS hold FROM strategy") == [{"hold": ""}]


def test_partitions_and_workers_change_nothing(out):
    run(JACKS, "jacks-or-better/8-5", "--out", "split", "--deal-partitions", 3, "--workers", 1)
    assert same_tables("split/latest", out / "latest")


def test_the_planner_shares_tables_and_splits_deals_where_it_pays():
    jacks = [paytable for paytable in catalogue("jacks-or-better") if len(paytable.lines) == 9]
    assert [len(unit.paytables) for unit in ReturnsPart(Inputs.of(jacks).ordinary).plan(slots=1)] == [len(jacks)]
    assert len(ReturnsPart(Inputs.of(catalogue("one-eyed-jacks")).ordinary).plan(slots=8)) >= 4
    assert len(ReturnsPart(Inputs.of(jacks).ordinary, deal_partitions=5).plan(slots=1)) == 5


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda counts: [counts[0] + 1, *counts[1:]], "do not sum to 1"),
        (lambda counts: [counts[0] + 99, *counts[1:-1], counts[-1] - 99], "does not add up"),
    ],
)
def test_a_run_that_fails_a_check_is_not_published(out, monkeypatch, fault, message):
    before, merge = (out / "latest").resolve(), Totals.merge
    monkeypatch.setattr(Totals, "merge", lambda ts: replace(merge(ts), combinations=fault(merge(ts).combinations)))
    with pytest.raises(RunError, match=message):
        run(JACKS)
    assert (out / "latest").resolve() == before
    assert len(call_json("runs")) == 1


def test_a_published_mismatch_warns_in_a_users_file_and_fails_in_the_catalogue(monkeypatch):
    path = write_paytable("mine.toml", '[published]\npercent = "99.56"')
    assert "does not match" in run(path)["warnings"][0]
    monkeypatch.setattr("pipeline.runs.each_paytable.is_from_catalogue", lambda paytable: True)
    with pytest.raises(RunError, match="does not match"):
        run(path, "--fresh")


def test_diff_and_history(out):
    run(write_paytable("a.toml", f'id = "{JACKS}"', {"Flush": 5}), "7/5 job")
    found = call_json("diff")
    assert [[change["paytable_id"] for change in found[kind]] for kind in ("added", "removed", "changed")] == [
        ["jacks-or-better/7-5"],
        ["jacks-or-better/8-5"],
        [JACKS],
    ]
    assert found["changed"][0]["rtp_change"] == pytest.approx(-0.01094, abs=1e-5)
    assert not found["changed"][0]["unexplained"]
    assert found["changed"][0]["cause"].startswith("Flush 6 to 5")
    first, second = (run["run_id"] for run in call_json("runs"))
    assert len(call_json("query", "FROM changes")) == 3
    assert call_json("query", "--all-runs", "SELECT DISTINCT run_id FROM returns ORDER BY 1") == [
        {"run_id": first},
        {"run_id": second},
    ]
    assert call_json("query", "--run", first, "SELECT DISTINCT run_id FROM returns") == [{"run_id": first}]


def write_rows(*rows):
    hands = (
        "royal_flush,straight_flush,four_of_a_kind,full_house,flush,straight,three_of_a_kind,two_pair,jacks_or_better"
    )
    lines = [f"{name},800,50,25,{pays},4,3,2,1" for name, pays in rows]
    Path("floor.csv").write_text("\n".join([f"name,{hands}", *lines]))
    return "floor.csv"


def test_diff_pairs_the_rows_of_a_file_by_name_or_pays_and_never_by_place():
    def changed(*rows):
        run(write_rows(*rows))
        return [
            (row["change"], row["name"], row["cause"]) for row in call_json("query", "FROM changes ORDER BY change")
        ]

    changed(("Bar", "9,6"), ("Lobby", "8,5"))
    assert changed(("Pool", "7,5"), ("Bar", "9,6"), ("Lobby", "8,5")) == [("added", "Pool", None)]
    assert changed(("Lobby", "8,6"), ("Spa", "7,5"), ("Bar", "9,6")) == [("changed", "Lobby", "Flush 5 to 6")]
    assert changed(("Bank", "9,6"), ("Bank", "8,6")) == [("removed", "Spa", None)]
    assert [change for change, *_ in changed(("Bank", "7,6"), ("Bank", "6,5"))] == ["added"] * 2 + ["removed"] * 2


def test_diff_shows_the_return_that_moved():
    def moved(head, royal):
        run(write_paytable("a.toml", head, {"Royal Flush": [royal, 500, 750, 1000, 4000]}))
        return call_json("query", "SELECT rtp_change, measure FROM changes")

    def returns(*options):
        return call_json("analyze", "a.toml", *options)

    moved("", 250)
    before = returns("--coins", 1)["rtp"]
    (change,) = moved("", 500)
    assert change == {"rtp_change": returns("--coins", 1)["rtp"] - before, "measure": "at a bet of 1"}
    (change,) = moved('[money]\ndenomination = 1\ntax = "1200:25%"', 500)
    assert change["rtp_change"] == pytest.approx(returns()["net_rtp"] - returns()["rtp"]) != 0
    assert change["measure"] == "after taxes, tips and cash back"


def test_strategies_of_different_decks_are_compared_on_every_deal():
    deuces, jacks = "deuces-wild/25-15-9-5-3-2", JACKS
    run(deuces, jacks)
    compared = vp.query(f"FROM compare_strategies('{jacks}', '{deuces}')").to_pandas()
    assert compared.weight.sum() == 2_598_960
    for side, paytable in (("first", jacks), ("second", deuces)):
        mean = (compared[f"{side}_ev"] * compared.weight).sum() / 2_598_960
        assert mean == pytest.approx(vp.analyze(paytable).rtp, abs=1e-12)
        for _, row in compared[~compared[f"{side}_tied"]].sample(10, random_state=0).iterrows():
            assert {*row[f"{side}_hold"].split()} == {*vp.analyze_hand(paytable, row.deal).holds[0].cards}


def test_every_table_can_be_queried_and_runs_have_their_times(out):
    run(write_paytable("a.toml", 'feature = "hot-roll"'))
    assert call_json("query", "SELECT count(*) AS n FROM returns") == [{"n": 0}]
    assert {"runs", "charts", "sweep"} <= {row["name"] for row in call_json("query", "SHOW TABLES")}
    started = [row["started"].isoformat() + "+00:00" for row in vp.query("FROM runs").to_pylist()]
    assert started == [row["started"] for row in call_json("runs")]
    assert len(call_json("query", "FROM runs")) == 2
    with pytest.raises(InputError, match="no rows for a"):
        vp.query("FROM compare_strategies('a', 'a')")


def test_diff_has_an_exit_code_for_scripts(out):
    run(JACKS)
    assert "removed" in vpoker("diff", "--exit-code", expect=3).stdout
    assert "removed" in call("diff")
    run(JACKS)
    assert "no change" in call("diff", "--exit-code")


def test_diff_explains_added_bets_and_still_checks_the_old_ones(monkeypatch):
    offer = '[split_card]\npays = { "Five of a Kind" = 200 }'
    run(write_paytable("a.toml", offer), "--with", "split-card")
    (before,) = call_json("runs")
    write_paytable("a.toml", offer, {"Royal Flush": [250, 500, 750, 1000, 4000]})
    assert not run("a.toml", "--with", "split-card")["warnings"]
    (change,) = call_json("diff")["changed"]
    assert (change["part"], change["cause"]) == ("returns", "only bets were added: 1, 2, 3, 4")
    assert (change["rtp_change"], change["unexplained"]) == (0, False)
    assert "only bets were added" in call("diff")

    row = returns.return_row
    monkeypatch.setattr(returns, "return_row", lambda *arguments: row(*arguments) | {"variance": 1.0})
    run("a.toml")
    (change,) = call_json("diff", before["run_id"])["changed"]
    assert change["unexplained"]


def test_diff_covers_feature_games_but_not_their_rounding(monkeypatch):
    def changed():
        return [
            (change["part"], change["change"], change["unexplained"]) for change in call_json("query", "FROM changes")
        ]

    run(JACKS)
    run(JACKS, write_paytable("a.toml", 'feature = "hot-roll"'))
    assert changed() == [("features", "added", False)]
    run(JACKS, write_paytable("a.toml", 'feature = "hot-roll"', {"Flush": 5}))
    assert changed() == [("features", "changed", False)]
    assert call_json("diff")["changed"][0]["rtp_change"] < -0.01
    exact = features.return_row
    for nudge, expected in ((1e-12, []), (1e-6, [("features", "changed", True)])):
        monkeypatch.setattr(features, "return_row", lambda *a, by=nudge: exact(*a) | {"rtp": exact(*a)["rtp"] + by})
        run(JACKS, "a.toml")
        assert changed() == expected


def test_a_part_of_the_catalogue_that_was_left_out_is_not_removed(monkeypatch):
    streak = write_paytable("streak.toml", "[bonus_streak]\nplays = 1\nstreaks = { Flush = [2, 4] }")
    monkeypatch.setattr(run_job, "catalogue", lambda: [load_paytable(JACKS), load_paytable(streak)])
    monkeypatch.setattr("pipeline.games.variant.FEW_STATES", 1)
    assert run("--with", "bonus-streak")["tables"]["paytables"] == 2
    assert run()["tables"]["paytables"] == 1
    assert "no change" in call("diff", "--exit-code")


def test_a_result_that_changes_alone_is_flagged(out, monkeypatch):
    record = returns.return_row
    monkeypatch.setattr(returns, "return_row", lambda *solved: {**record(*solved), "variance": 1.0})
    assert "although its paytable did not" in run(JACKS)["warnings"][0]
    assert "UNEXPLAINED" in call("diff")


@pytest.mark.parametrize("damage", [lambda c: c[:-9], lambda c: c[:999] + bytes([c[999] ^ 1]) + c[1000:]])
def test_a_damaged_file_is_named(out, damage):
    file = next((out / "latest/strategy").iterdir())
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(RunError, match=f"strategy/{file.name} is damaged"):
        call("query", "SELECT avg(ev) FROM strategy")
    assert call_json("query", "SELECT count(*) AS n FROM returns") == [{"n": 10}]


def test_a_newer_format_is_refused(out):
    manifest = out / "latest/manifest.json"
    manifest.write_text(json.dumps({"format_version": 2}))
    with pytest.raises(RunError, match=r"format version 2.*Upgrade"):
        call("query", "FROM returns")


def test_format_1_still_opens():
    store = Store(Location.of(DATA / "format-1"))
    assert {table: store.run().read(table).num_rows for table in store.run().row_counts} == store.run().row_counts
    (row,) = call_json("query", "--out", store.root, "FROM returns WHERE is_max_bet")
    assert row["rtp_exact"] == "1653526326983/1661102543100"
    assert row["assumes"] is None
    assert load_paytable(DATA / "format-1/paytable.toml").hash == store.run().rows("paytables")[0]["paytable_hash"]
    run(DATA / "format-1/paytable.toml")
    assert changes(store.run(), Store(Location.of("outputs")).run()) == []


def test_users_text_stays_text():
    out = "it's [a] *folder=1"
    run(write_paytable("a.toml", 'id = "=1+1\'; DROP TABLE returns; --"'), "--out", out)
    assert call("query", "--out", out, "--csv", "SELECT paytable_id FROM returns").splitlines()[1].startswith("'=1+1';")
    with pytest.raises(InputError, match="The tables are"):
        call("query", "--out", out, "FROM retruns")


def test_pruning_takes_only_the_schedules_own_old_files():
    store = Store(Location.of("outputs"))

    def publish(origin):
        details = {"parts": [], "inputs": [], "versions": {}, "timings": {}, "units": {}, "warnings": []}
        return RunWriter(store, "job").publish({"origin": origin, **details}).id

    by_hand, oldest, with_notes, kept = (publish(origin) for origin in ("manual", "schedule", "schedule", "schedule"))
    writing = RunWriter(store, "job")
    claim(writing.folder, "job")
    live = writing.run_id
    (store.root / "runs" / oldest / "report/floor.html").write(b"ours")
    Path("outputs/runs", with_notes, "notes.txt").write_text("mine")
    assert sorted(prune_scheduled(store, keep=1)) == sorted([oldest, with_notes])
    assert {run.id for run in store.readable_runs()} == {by_hand, kept}
    assert {path.name for path in Path("outputs/runs").iterdir()} == {by_hand, with_notes, kept, live}
    assert [path.name for path in Path("outputs/runs", with_notes).iterdir()] == ["notes.txt"]
    assert Path("outputs/latest").resolve().name == kept


def test_a_query_gives_arrow_without_a_warning_and_copy_gives_its_count(out):
    with warnings.catch_warnings(action="error"):
        assert vp.query("SELECT count(*) AS n FROM paytables").to_pylist() == [{"n": 2}]
        assert vp.query("COPY paytables TO 'copy.csv'").to_pylist() == [{"Count": 2}]
    with pytest.raises(InputError, match="the query is empty"):
        vp.query("-- nothing")


def test_the_suggested_query_has_only_quotes_that_windows_knows():
    command = call("run", JACKS, "--local", "--out", "my runs").splitlines()[-1]
    assert "'" not in command
    assert JACKS in call(*shlex.split(command)[1:])


def test_a_flood_of_warnings_does_not_bury_the_report(monkeypatch):
    monkeypatch.setattr(returns, "doubts", lambda *_: [f"doubt {number}." for number in range(1020)])
    published = run(JACKS)
    assert published["warnings"][999:] == ["doubt 999.", "There are 20 more warnings, which are not listed."]
    page = Path(published["report"]).read_text()
    assert ("doubt 19." in page, "doubt 20." in page, "And more" in page) == (True, False, True)


def test_a_sweep_is_cut_no_finer_for_a_thousand_cores_than_for_a_hundred():
    part = SweepPart(load_sweep(str(ROOT / "benchmarks/sweeps/double-double-billion.sweep.toml")))
    assert len(part.plan(10)) < len(part.plan(100)) == len(part.plan(1000))


def test_piped_csv_is_utf_8_whatever_the_code_page():
    call("run", write_paytable("t.toml", 'name = "Żółw ♠"'), "--local")
    windows = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "encoding": "utf-8"}
    assert "Żółw ♠" in vpoker("query", "SELECT name FROM paytables", "--csv", **windows).stdout
