"""The commands that answer at once."""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import pipeline as vp
from pipeline import InputError
from pipeline.runtime import cache
from tests.support import JACKS, ROOT, call, call_json, vpoker, write_paytable


def test_analyze_prints_the_return_table_and_par_sheet():
    text = call("analyze", JACKS)
    for figure in ("493,512,264", "40,390.55", "15.80588", "99.543904%", "0.456096%", "19.514676", "7.2662"):
        assert figure in text


def test_an_assumption_goes_wherever_its_figures_do(monkeypatch):
    monkeypatch.setattr("pipeline.games.variant.Bet.assumes", ("The <deck> is fair.",))
    for command in (["analyze"], ["hand", "AcQdTd3s5d"], ["risk", "--hands=9"], ["simulate", "--hands=9"]):
        arguments = [command[0], JACKS, *command[1:]]
        assert "Assumed: The <deck> is fair." in call(*arguments)
        rows = csv.DictReader(call(*arguments, "--csv").splitlines())
        assert {row["assumes"] for row in rows} == {"The <deck> is fair."}
    call("chart", JACKS, "--max-lines=8", "--save", "card.html")
    for page in (vp.analyze(JACKS)._repr_html_(), Path("card.html").read_text()):
        assert "Assumed: The &lt;deck&gt; is fair." in page


def test_a_variance_has_its_unit_and_figures_that_say_nothing_new_are_left_out():
    assert "in squared bets of 1 coin, for each hand of 3 plays" in call("analyze", JACKS, "--coins=1", "--plays=3")
    assert "in squared bets of 5 coins" in call("risk", JACKS, "--feature=hot-roll", "--hands=9")
    assert "Net return" not in call("analyze", JACKS, "--denomination=1")
    assert "Net return          99.090637%" in call("analyze", JACKS, "--denomination=1", "--tax=1200:25%")


def test_analyze_json_has_one_shape():
    one, every = call_json("analyze", JACKS, "--coins", 1), call_json("analyze", JACKS, "--coins", "all")
    assert one.keys() == every.keys()
    assert {"rtp", "rtp_exact", "variance", "covariance", "hit_frequency", "total_combinations"} < one.keys()
    assert list(one["hands"][0]) == ["hand_id", "hand", "pay", "combinations", "probability"]
    assert [bet["rtp"] for bet in every["by_coins"]] == [one["rtp"]] * 4 + [every["rtp"]]


def test_pays_and_meters_change_the_paytable():
    changed = call_json("analyze", JACKS, "--pay", "Full House=8", "--pay", "flush=5")
    assert changed["rtp_exact"] == call_json("analyze", "jacks-or-better/8-5")["rtp_exact"]
    metered = call_json("analyze", JACKS, "--meter", "Straight Flush=239", "--coins", "all")
    assert metered["rtp"] == pytest.approx(0.99519859, abs=1e-8)
    assert metered["by_coins"][0]["rtp"] == pytest.approx(0.9837345695, abs=1e-10)


def test_hand_ranks_32_holds():
    ranked = call_json("hand", JACKS, "ac,qd,10d,3s,5d")
    assert len(ranked["holds"]) == 32
    assert (ranked["holds"][0]["cards"], ranked["holds"][0]["ev_exact"]) == (["Ac", "Qd"], "7691/16215")
    assert len(list(csv.DictReader(call("hand", JACKS, "Ac Qd Td 3s 5d", "--csv").splitlines()))) == 32
    assert "tie" in call("hand", "bonus-poker/7-5", "9d", "9c", "Ts", "Js", "Qd").splitlines()[2]


def test_four_cards_are_shown_with_their_dream_card():
    assert "Jh Js 9s 4s J" in call("hand", "dream-card/jacks-or-better/9-6", "Jh Js 9s 4s").splitlines()[0]


def test_list_filters_the_catalogue():
    assert len(call_json("list")) == len([*ROOT.glob("paytables/*/**/*.toml")]) - len(
        [*ROOT.glob("paytables/sweeps/*")]
    )
    assert call_json("list", "9/7/5 db")[0]["paytable_id"] == "double-bonus/9-7"
    assert [row["paytable_id"] for row in call_json("list", "9/6 ux ddb 10 play")] == [
        "ultimate-x/double-double-bonus/9-6/10-play"
    ]
    assert [row["paytable_id"] for row in call_json("list", "job", "8/5")][:3] == [
        "jacks-or-better/8-5",
        "jacks-or-better/8-5-dealt2000",
        "dream-card/jacks-or-better/8-5",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hand", JACKS, "As As 2c 3c 4c"], "As is there twice"),
        (["hand", JACKS, "As Jk 2c 3c 4c"], "too many jokers"),
        (["hand", JACKS, "As 2c"], "five cards"),
        (["hand", JACKS, "As 1c 2c 3c 4c"], "cannot read a card"),
        (["hand", JACKS, "As Kc 2c 3c 4c", "--coins", "all"], "only `vpoker analyze`"),
        (["analyze", JACKS, "--pay", "Four Aces=80"], "no line for Four Aces"),
        (["analyze", JACKS, "--pay", "Flush"], "'='"),
        (["analyze", JACKS, "--coins", "0"], "no pays for a bet of 0"),
        (["analyze", JACKS, "--game", "deuces"], "the options say otherwise"),
        (["run", "--with", "chart"], "unknown part"),
        (["query", "SELECT 1"], "no complete run"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        call(*arguments)


def test_bad_files_exit_2_before_anything_starts():
    write_paytable("tables/a.toml", changes={"Flush": -1})
    write_paytable("tables/b.toml", "colour = 1")
    done = vpoker("run", "tables", expect=2)
    assert [line.split(":")[1].strip() for line in done.stderr.splitlines()] == ["tables/a.toml", "tables/b.toml"]
    assert not done.stdout
    assert not Path("outputs").exists()


def modules_after(code):
    script = f"{code}; import sys; print(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )


def test_imports_stay_light():
    assert not {"prefect", "dask"} & modules_after("from pipeline import *")
    assert not {"pyarrow", "scipy.fft"} & modules_after("from pipeline import analyze, analyze_hand, load_paytable")
    assert "numpy" not in modules_after("import pipeline")
    assert not {"numpy", "rich"} & modules_after("import pipeline.cli.commands")


@pytest.mark.slow
def test_a_damaged_or_unwritable_cache_only_costs_time(tmp_path):
    def analyze(cache):
        return vpoker("analyze", JACKS, "--json", env={**os.environ, "VPOKER_CACHE": str(cache)})

    first = analyze(tmp_path / "cache")
    assert first.stderr == analyze(tmp_path / "cache").stderr == ""  # Nothing is compiled for it.
    for entry in (tmp_path / "cache").iterdir():
        content = bytearray(entry.read_bytes())
        content[len(content) // 2] ^= 1
        entry.write_bytes(content)
    rebuilt = analyze(tmp_path / "cache")
    assert "damaged; rebuilding" in rebuilt.stderr
    assert json.loads(rebuilt.stdout) == json.loads(first.stdout)


def test_a_cache_that_cannot_be_written_is_only_a_warning(monkeypatch, caplog):
    from pipeline.runtime import cache

    Path("file").touch()
    monkeypatch.setenv("VPOKER_CACHE", str(Path("file/cache").absolute()))
    assert cache.cached("pipeline.engine", "key", lambda: 7) == 7
    assert "Cannot write to the cache" in caplog.text


def test_the_cache_drops_the_table_unused_longest_and_keeps_small_entries(tmp_path, monkeypatch):
    monkeypatch.setenv("VPOKER_CACHE", str(tmp_path))
    monkeypatch.setenv("VPOKER_CACHE_GB", "0.005")
    for key, size in (("kernel", 1000), ("used", 2_000_000), ("unused", 2_000_000), ("new", 2_000_000)):
        cache.remember("pipeline.engine", key, bytes(size))
        time.sleep(0.02)
        cache.recall("pipeline.engine", "used")
    assert [key for key in ("kernel", "used", "unused", "new") if not cache.recall("pipeline.engine", key)] == [
        "unused"
    ]
