"""Sweeps and meters, against the one-at-a-time engine."""

import random
import shutil
from fractions import Fraction
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from pipeline import InputError, analyze, load_paytable
from pipeline.questions.sweep.spec import load_sweep
from tests.support import JACKS, ROOT, call, call_json, slow, stored, write_paytable

FIGURES = ("rtp", "variance", "hit_frequency")
SMALL = {
    "Full House": "{ from = 5, to = 10 }",
    "Flush": "{ from = 4, to = 12 }",
    "Royal Flush": "{ values = [250, 800] }",
}


def write_spec(paytable, values, keep=""):
    pays = {line.pattern.name: float(line.pays[-1]) for line in paytable.lines}
    pays.update({hand: f"{{ values = {listed} }}" for hand, listed in values.items()})
    lines = "".join(f'"{hand}" = {pay}\n' for hand, pay in pays.items())
    keep = f"without = {paytable.deck.without_names}\n{keep}" if paytable.deck.without else keep
    Path("grid.sweep.toml").write_text(f'game = "{paytable.game_id}"\n{keep}\n[pays]\n{lines}')
    return "grid.sweep.toml"


def sweep(spec, *options):
    return stored(call_json("sweep", spec, "--local", *options)["path"], "sweep")


def assert_matches_analyze(paytable, rows):
    for row in rows:
        for line in paytable.lines:
            paytable = paytable.with_pay(line.pattern.name, row[line.pattern.hand_id])
        exact = analyze(paytable)
        expected = [float(getattr(exact, figure)) for figure in FIGURES]
        assert [row[figure] for figure in FIGURES] == pytest.approx(expected, rel=1e-12, abs=1e-12), row


@pytest.mark.parametrize(
    ("source", "seed"),
    [(JACKS, 1), slow(JACKS, 2), slow("fpdw", 3), slow("9/6 ddb", 4), slow("deuces-and-joker/12-9-6-3-3-3", 4)],
)
def test_random_rows_and_the_corners_of_random_grids(source, seed):
    """The values are small, equal and zero often enough for lines to change order and holds to tie."""
    rng, paytable = random.Random(seed), load_paytable(source)
    if seed > 1:  # A short deck is much quicker.
        paytable = load_paytable(Path(write_spec(paytable, {}, 'without = ["3-6"]')).rename("short.toml"))
    values = {
        line.pattern.name: sorted(rng.sample([0, 1, 2, 2.5, 3, 4, 6, 9, 25, 47, 800], rng.randint(2, 5)))
        for line in rng.sample(paytable.lines, 5)
    }
    rows = sweep(write_spec(paytable, values)).to_pylist()
    ends = {paytable.line(hand).pattern.hand_id: (listed[0], listed[-1]) for hand, listed in values.items()}
    corners = [row for row in rows if all(row[hand] in pair for hand, pair in ends.items())]
    assert len(corners) == 32
    assert len({tuple(row[hand] for hand in ends) for row in rows}) == len(rows)
    assert_matches_analyze(paytable, corners + rng.sample(rows, 30))


def test_five_of_a_kind_passing_the_wild_royal():
    paytable = load_paytable("fpdw")
    rows = sweep(write_spec(paytable, {"Five of a Kind": [15, 25, 26], "Flush": [2, 3, 4], "Full House": [2, 3]}))
    assert rows.num_rows == 18
    assert_matches_analyze(paytable, rows.to_pylist())


def test_keep_finds_exactly_the_rows_that_a_filter_does():
    grid = {
        **SMALL,
        "Four of a Kind": "{ from = 20, to = 80 }",
        "Straight Flush": "{ from = 40, to = 100, step = 2.5 }",
    }
    everything = sweep(write_paytable("all.sweep.toml", changes=grid))
    low, high = sorted(everything["rtp"].to_pylist())[3000:9000:5999]  # Ends that rows sit on exactly.
    kept = sweep(write_paytable("some.sweep.toml", f"[keep]\nrtp = [{low}, {high}]\nvariance = [0, 15]", grid))
    wanted = (pc.field("rtp") >= low) & (pc.field("rtp") <= high) & (pc.field("variance") <= 15)
    assert 0 < kept.num_rows < 6000
    assert kept.equals(everything.filter(wanted))
    assert call_json("query", "SELECT count(*) AS n FROM sweep_all") == [{"n": 6 * 9 * 2 * 61 * 25}]
    assert call_json("query", "SELECT count(*) AS n FROM sweep") == [{"n": kept.num_rows}]
    (file, *_) = sorted(Path("outputs/sweeps/all/latest/sweep").iterdir())
    groups = pq.read_metadata(file)
    flushes = [groups.row_group(n).column(groups.schema.names.index("full_house")).statistics for n in (0, 1)]
    assert flushes[0].max <= flushes[1].min


def test_a_keep_that_nothing_matches_stores_an_empty_table(caplog):
    assert sweep(write_paytable("none.sweep.toml", "[keep]\nrtp = [3, 4]", SMALL)).num_rows == 0
    assert "no paytable of the grid matches" in caplog.text


def test_a_dry_run_writes_nothing():
    cost = call_json("sweep", write_paytable("grid.sweep.toml", changes=SMALL), "--dry-run")
    assert (cost["paytables"], cost["estimated_rows"]) == (108, 108)
    assert not Path("outputs").exists()


@pytest.mark.parametrize(
    ("changes", "head", "message"),
    [
        ({"Flush": "{ from = 7, to = 6 }"}, "", "line 7: the range for Flush is empty"),
        ({"Flush": "{ from = 5, to = 6, step = 0 }"}, "", "step for Flush is zero"),
        ({"Flush": "{ from = 5, to = 8, step = 2 }"}, "", "Use to = 7"),
        ({"Flush": "{ values = [] }"}, "", "one or more"),
        ({"Flush": "{ form = 5, to = 6 }"}, "", "write the values for Flush"),
        ({}, "[keep]\nrtp = [97, 98]", '"97%"'),
        ({}, "[keep]\nrtp = [0.98, 0.97]", "empty"),
        ({}, "[keep]\nreturn = [0.97, 0.98]", "unknown key"),
        (dict.fromkeys(SMALL, "{ from = 1, to = 100000 }"), "", "the limit is"),
    ],
)
def test_bad_specs_are_refused_before_any_work(changes, head, message):
    with pytest.raises(InputError, match=message):
        call("sweep", write_paytable("bad.sweep.toml", head, changes), "--local")
    assert not Path("outputs").exists()


def test_a_sweep_too_large_for_the_disk_is_refused(monkeypatch):
    nearly_full = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: nearly_full)
    with pytest.raises(InputError, match="GB free"):
        call("sweep", write_paytable("grid.sweep.toml", changes=SMALL), "--local")
    assert not Path("outputs").exists()


def test_the_example_specs_load():
    sizes = {path.name: load_sweep(str(path)).grid.size for path in (ROOT / "paytables/sweeps").iterdir()}
    assert len(sizes) == 3
    assert sizes["jacks-million.sweep.toml"] == 1_000_000


@pytest.mark.slow
def test_a_cluster_gives_the_same_rows(prefect):
    spec = write_paytable("grid.sweep.toml", changes={**SMALL, "Straight Flush": "{ from = 1, to = 3000 }"})
    call("sweep", spec, "--workers", 2, "--direct-write", "--out", "cluster")
    assert stored("cluster/sweeps/grid/latest", "sweep").equals(sweep(spec, "--workers", 1))


@pytest.mark.parametrize(("source", "coins", "percent"), [(JACKS, 4880, None), ("8/5 job", 8666, 100.000178)])
def test_published_break_even_meters(source, coins, percent):
    found = call_json("breakeven", source, "--line", "royal_flush", "--denomination", 0.25)
    assert (found["meter_coins"], found["meter_amount"]) == (coins, coins / 4)
    assert percent is None or round(found["rtp"] * 100, 6) == percent
    assert analyze(load_paytable(source).with_meter("royal", coins - 1)).rtp < 1 <= found["rtp"]


def test_strategy_changes_are_where_they_are_said_to_be():
    changes = call_json("breakeven", JACKS, "--line", "Royal Flush")["strategy_changes"]
    change = max(changes, key=lambda change: change["deals"])
    for meter, hold in ((change["meter_coins"] - 1, "hold_before"), (change["meter_coins"], "hold_after")):
        best = call_json("hand", JACKS, change["deal"], "--meter", f"Royal Flush={meter}")["holds"][0]
        assert " ".join(best["cards"]) == change[hold]


def test_a_tax_threshold_makes_the_return_fall_again():
    money = ["--denomination", 0.25, "--tax", "1200:25%", "--cashback", "0.2%"]
    found = call_json("breakeven", JACKS, "--line", "Royal Flush", *money)
    untaxed = found["meter_coins"]
    assert untaxed < 4800
    # From 4,800 coins a quarter is withheld, so the meter must be a third larger to leave as much.
    ((start, end),) = found["falls_short_again"]
    assert start == 4800
    assert untaxed - 1 <= Fraction(3, 4) * (end + 1) < untaxed + 1


def test_a_target_out_of_reach():
    with pytest.raises(InputError, match="no meter on Royal Flush reaches"):
        call("breakeven", JACKS, "--line", "Royal Flush", "--denomination", 1, "--tax", "4000:100%")
