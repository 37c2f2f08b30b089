"""Each suite yields its figures beside their targets."""

import logging
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.features import features, jobs
from benchmarks.many_paytables import many_paytables
from benchmarks.measure import VPOKER, Figure, cpu_seconds, medians, stored, vpoker
from benchmarks.scaling import scaling
from benchmarks.web import web
from benchmarks.workers import start_up, ten_plays
from pipeline import analyze, load_paytable, query
from pipeline.load.catalogue import catalogue
from pipeline.load.toml_writer import to_toml

JACKS = "jacks-or-better/9-6"
SWEEPS = Path(__file__).with_name("sweeps")
EXAMPLES = Path(__file__).parents[1] / "paytables" / "sweeps"


def engine(peer: str | None = None) -> Iterator[Figure]:
    commands = [[VPOKER, "--help"], [VPOKER, "analyze", JACKS], *([["sh", "-c", peer]] if peer else [])]
    helping, ours, *theirs = medians(commands)
    yield Figure("`--help`", helping, "s", 0.3)
    yield from (Figure("The peer, on 9/6 Jacks or Better", seconds, "s") for seconds in theirs)
    yield Figure("`analyze`, 9/6 Jacks or Better", ours, "s", theirs[0] / 2 if theirs else None)
    for name in (
        JACKS,
        "double-double-bonus/9-6",
        "deuces-wild/25-16-10-4-4-3",
        "joker-poker-kings/20-7-5",
        "one-eyed-jacks/200-75-50",
    ):
        yield Figure(
            f"Each further paytable, `{name.split('/')[0]}`",
            1e3 * cpu_seconds(partial(analyze, load_paytable(name)), 50),
            "ms",
            7,
        )
    with tempfile.TemporaryDirectory() as empty:
        yield Figure(
            "First `analyze` ever, extra for compiling",
            vpoker("analyze", JACKS, VPOKER_CACHE=empty).seconds - ours,
            "s",
            15,
        )


def run() -> Iterator[Figure]:
    stored("run", JACKS, "--local")
    yield Figure("Catalogue, `--local`, with the report", stored("run", "--local").seconds, "s", 20)
    two, one = (stored("run", "--workers", workers) for workers in (2, 1))
    yield Figure("Catalogue, Prefect and Dask starting, with the report", two.seconds, "s", 45)
    yield Figure("Its compute phase on one worker", one.json["timings"]["returns"], "s")
    yield Figure(
        "Two workers against one",
        one.json["timings"]["returns"] / two.json["timings"]["returns"],
        "times",
        at_least=1.7,
    )
    yield Figure("Its largest process", two.gigabytes, "GB", 1)
    ordinary = [paytable for paytable in catalogue() if not paytable.feature]
    with tempfile.TemporaryDirectory() as folder:
        for number, paytable in enumerate(ordinary * 10):
            variant = replace(paytable.with_pay("Flush", 3 + number // len(ordinary)), id=f"p{number}")
            Path(folder, f"{number}.toml").write_text(to_toml(variant))
        tenfold = stored("run", folder, "--workers", 2)
    yield Figure("Ten times the paytables", tenfold.seconds / two.seconds, "times", 10)
    yield Figure("Its largest process", tenfold.gigabytes, "GB", 1)


def cluster() -> Iterator[Figure]:
    logging.disable(logging.INFO)  # Dask would log each worker's start.
    from flows.cluster import executor_for
    from pipeline.batch.settings import Cluster
    from pipeline.units.executors import as_finished

    with executor_for(Cluster(workers=2)) as executor:
        for name, size, count in (("An empty unit on Dask", 0, 400), ("A unit that returns 20 MB", 20_000_000, 30)):
            started = time.perf_counter()
            for _ in as_finished(executor, dict.fromkeys(range(count), partial(bytes, size))):
                pass
            yield Figure(name, 1e3 * (time.perf_counter() - started) / count, "ms")


def sweeps() -> Iterator[Figure]:
    vpoker("sweep", EXAMPLES / "jacks-million.sweep.toml", "--dry-run")
    million = stored("sweep", EXAMPLES / "jacks-million.sweep.toml", "--local")
    yield Figure("1,000,000 Jacks or Better", million.seconds, "s", 10)
    yield Figure(
        "1,000,000 Deuces Wild", stored("sweep", SWEEPS / "deuces-million.sweep.toml", "--local").seconds, "s", 30
    )
    ten = stored("sweep", SWEEPS / "jacks-ten-million.sweep.toml", "--local")
    yield Figure("10,000,000 Jacks or Better", ten.seconds, "s", 10 * million.seconds)
    yield Figure("Memory for 1,000,000, both workers", million.gigabytes, "GB")
    yield Figure("Memory for 10,000,000, both workers", ten.gigabytes, "GB", 2)
    billion = stored("sweep", SWEEPS / "double-double-billion.sweep.toml", "--local")
    yield Figure(
        f"1,000,000,000 Double Double Bonus, keeping {billion.json['tables']['sweep']:,}", billion.seconds, "s", 600
    )


def parts() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as empty:
        yield Figure(
            "`run --all` on a new machine, compiling too", stored("run", "--all", VPOKER_CACHE=empty).seconds, "s", 360
        )
        everything = stored("run", "--all", VPOKER_CACHE=empty)
    timings = everything.json["timings"]
    yield Figure("`run --all` again", everything.seconds, "s", 360)
    yield Figure("Its 37 Split Card paytables, with their strategy", timings["split-card"], "s", 60)
    yield Figure("Its six High/Low table sizes", timings["high-low"], "s", 60)
    yield Figure("Its 140 charts", timings["charts"], "s", 90)
    yield Figure("Its largest process", everything.gigabytes, "GB", 2)


def games() -> Iterator[Figure]:
    from pipeline.api.choosing import choose_bet
    from pipeline.high_low.equity import equity
    from pipeline.high_low.rules import Rules
    from pipeline.variants.split_card.game import SplitGame

    bet = choose_bet("double-double-bonus/9-6", split_card=True)
    yield Figure("Split Card, CPU for each paytable", cpu_seconds(lambda: SplitGame(bet).figures(), 3), "s", 2)
    for name, holds in (
        ("enumerating 3 players", ["Ac 2d 3h", "Kc Kd Ks", "9h Th Jh 4c"]),
        ("sampling 8 players", ["Ac 2d 3h", "Kc Kd Ks", "9h Th", "As", "Jk", "2c 2h", "5c 5d", "7c 8c"]),
    ):
        equity(holds, "", Rules.STANDARD)
        started = time.perf_counter()
        showdowns = equity(holds, "", Rules.STANDARD).showdowns
        yield Figure(
            f"`hilo equity`, {name}", showdowns / (time.perf_counter() - started) / 1e6, "million/s", at_least=5
        )
    yield Figure(
        "`hilo hand`, 8 players", medians([[VPOKER, "hilo", "hand", "Ac2d3h7sKc", "--players", "8"]], 3)[0], "s", 2
    )
    for name in (JACKS, "deuces-wild/25-15-9-5-3-2", "joker-poker-kings/20-7-5", "one-eyed-jacks/200-75-50"):
        vpoker("chart", name)
        unseen = f"Royal Flush={4000 + os.getpid() % 1000 / 1000 + 0.0005:.4f}"  # A chart found before would be cached.
        yield Figure(f"`chart`, `{name.split('/')[0]}`", vpoker("chart", name, "--meter", unseen).seconds, "s", 3)


def high_low() -> Iterator[Figure]:
    from pipeline.high_low.rules import TABLE_SIZES, Rules
    from pipeline.high_low.showdowns import gain_against
    from pipeline.high_low.strategy import load_strategy, solve_uncorrected

    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryDirectory() as empty:
        whole = vpoker("run", JACKS, "--with", "high-low", "--workers", 2, "--out", out, VPOKER_CACHE=empty)
        worst = query("SELECT max(abs(model_error)) error FROM high_low_starts", out=out)["error"][0].as_py()
    yield Figure("All six table sizes on Dask, compiling too", whole.seconds, "s", 300)
    yield Figure("The largest error for a kind of starting hand", 100 * worst, "points", 0.5)
    for players in TABLE_SIZES:
        corrected, uncorrected = load_strategy(Rules.STANDARD, players), solve_uncorrected(Rules.STANDARD, players)
        gain, error = gain_against(uncorrected, corrected.holds, 1_000_000)
        yield Figure(f"What the correction wins, {players} players (± {100 * error:.3f})", 100 * gain, "points")


def risk() -> Iterator[Figure]:
    ruin, spread = ([VPOKER, "risk", JACKS, "--hands", *rest] for rest in (["10000", "--bankroll", "500"], ["1000000"]))
    ruin_seconds, spread_seconds = medians([ruin, spread], 3)
    yield Figure("`risk`, ruin over 10,000 hands", ruin_seconds, "s", 2)
    yield Figure("`risk`, results over 1,000,000 hands", spread_seconds, "s", 5)
    vpoker("simulate", JACKS, "--hands", 1)
    yield Figure(
        "`simulate`, 100,000,000 hands",
        100 / vpoker("simulate", JACKS, "--hands", 10**8).seconds,
        "million/s",
        at_least=10,
    )


SUITES: dict[str, Callable[[], Iterator[Figure]]] = {
    suite.__name__: suite
    for suite in (
        engine,
        run,
        cluster,
        sweeps,
        parts,
        games,
        high_low,
        risk,
        features,
        jobs,
        web,
        start_up,
        ten_plays,
        many_paytables,
        scaling,
    )
}
