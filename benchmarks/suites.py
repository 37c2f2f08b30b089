"""Each suite yields its figures beside their targets."""

import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.commands import commands
from benchmarks.decks import decks
from benchmarks.designers import designers, storm
from benchmarks.features import features, jobs
from benchmarks.floor import floor, floor_truth
from benchmarks.many_paytables import driver_share, many_paytables, million
from benchmarks.measure import VPOKER, Figure, cpu_seconds, medians, stored, timed, vpoker
from benchmarks.meetings import meetings
from benchmarks.random_tables import random_table
from benchmarks.scaling import scaling, simulation_check
from benchmarks.web import web
from benchmarks.workers import ladders, longer_ladders, start_up, ten_plays
from pipeline import analyze, load_paytable, make_chart, query
from pipeline.games.ordinary import OrdinarySolution
from pipeline.games.registry import place_bet
from pipeline.paytable.model import Paytable
from pipeline.read.catalogue import catalogue

JACKS, DOUBLE_DOUBLE, DEUCES = "jacks-or-better/9-6", "double-double-bonus/9-6", "deuces-wild/25-15-9-5-3-2"
JOKER, ONE_EYED = "joker-poker-kings/20-7-5", "one-eyed-jacks/200-75-50"
NO_SYMMETRY = str(Path(__file__).with_name("no-symmetry.toml"))
SWEEPS = Path(__file__).with_name("sweeps")
EXAMPLES = Path(__file__).parents[1] / "paytables" / "sweeps"


def engine(peer: str | None = None) -> Iterator[Figure]:
    analyzing, asking = [VPOKER, "analyze", JACKS], [VPOKER, "hand", JACKS, "Ks Qs Js Ts 9s"]
    compared = [[VPOKER, "--help"], analyzing, asking, *([["sh", "-c", peer]] if peer else [])]
    for unit, of_cpu in (("s", False), ("s of CPU", True)):
        helping, ours, hand, *theirs = medians(compared, of_cpu=of_cpu)
        yield Figure("`--help`", helping, unit, 0.3)
        yield from (Figure("The peer, on 9/6 Jacks or Better", seconds, unit) for seconds in theirs)
        yield Figure("`analyze`, 9/6 Jacks or Better", ours, unit, theirs[0] / 3 if theirs else None)
        yield Figure("`hand`", hand, unit, ours)
    yield Figure("`analyze`, memory", 1e3 * timed(analyzing, sampled_every=0.002).gigabytes, "MB", 100)
    for name, target in ((JACKS, 2), (DOUBLE_DOUBLE, 2), (DEUCES, 3), (JOKER, 3), (ONE_EYED, 10)):
        seconds = _cpu_for_each(_solve_with_holds, _family_of(name, 60))
        yield Figure(f"Each further paytable, `{name.split('/')[0]}`", 1e3 * seconds, "ms of CPU", target)


def _solve_with_holds(paytable: Paytable) -> object:
    solution = OrdinarySolution(place_bet(paytable))
    return solution.figures, solution.best.holds


def _family_of(name: str, count: int) -> list[Paytable]:
    """Different paytables, whose four top pays are each within a fifth of this one's."""
    rng, paytable, family = random.Random(0), load_paytable(name), []
    top = list(zip(paytable.game.patterns, paytable.pays(), strict=True))[:4]
    for _ in range(count):
        for pattern, pay in top:
            paytable = paytable.with_pay(pattern.name, round(pay * rng.uniform(0.8, 1.2)))
        family.append(paytable)
    return family


def _cpu_for_each(solve: Callable[[Paytable], object], paytables: list[Paytable]) -> float:
    remaining = iter(paytables)
    return cpu_seconds(lambda: solve(next(remaining)), len(paytables) - 1)


def run() -> Iterator[Figure]:
    stored("run", JACKS, "--local")
    yield Figure("Catalogue, `--local`, with the report", stored("run", "--local").seconds, "s")
    local = stored("run", *(paytable.id for paytable in catalogue() if not paytable.feature), "--local")
    yield Figure("Its ordinary paytables alone", local.cpu_seconds, "s of CPU")
    two, one = (stored("run", "--workers", workers) for workers in (2, 1))
    yield Figure("Catalogue, Prefect and Dask starting, with the report", two.seconds, "s", 22)
    yield Figure(
        f"Its {two.json['tables']['paytables']} paytables",
        two.cpu_seconds,
        "s of CPU",
        25 * two.json["tables"]["paytables"] / 297,
    )
    yield Figure("Its compute phase on one worker", one.json["timings"]["returns"], "s")
    yield Figure(
        "Two workers against one",
        one.json["timings"]["returns"] / two.json["timings"]["returns"],
        "times",
        at_least=1.7,
    )
    yield Figure("Its largest process", two.gigabytes, "GB", 1)


def sweeps() -> Iterator[Figure]:
    vpoker("sweep", EXAMPLES / "jacks-million.sweep.toml", "--dry-run")
    million = stored("sweep", EXAMPLES / "jacks-million.sweep.toml", "--local")
    yield Figure("1,000,000 Jacks or Better", million.seconds, "s", 10)
    vpoker("sweep", SWEEPS / "deuces-million.sweep.toml", "--dry-run")
    deuces = stored("sweep", SWEEPS / "deuces-million.sweep.toml", "--local")
    yield Figure("1,000,000 Deuces Wild", deuces.seconds, "s", 4)
    ten = stored("sweep", SWEEPS / "jacks-ten-million.sweep.toml", "--local")
    yield Figure("10,000,000 Jacks or Better", ten.seconds, "s", 10 * million.seconds)
    for name, each in (("1,000,000 Jacks", million), ("1,000,000 Deuces", deuces), ("10,000,000 Jacks", ten)):
        yield Figure(name, each.cpu_seconds, "s of CPU")
    yield Figure("Memory for 1,000,000, both workers", million.gigabytes, "GB")
    yield Figure("Memory for 10,000,000, both workers", ten.gigabytes, "GB", 2)
    billion = stored("sweep", SWEEPS / "double-double-billion.sweep.toml", "--local")
    yield Figure(
        f"1,000,000,000 Double Double Bonus, keeping {billion.json['tables']['sweep']:,}", billion.seconds, "s", 600
    )


def game_sweeps() -> Iterator[Figure]:
    for name, what, target in (("wheel", "games with no counters", 2), ("ultimate-x", "ten-play Ultimate X games", 50)):
        count = vpoker("sweep", spec := SWEEPS / f"{name}.sweep.toml", "--dry-run", "--json").json["paytables"]
        seconds = stored("sweep", spec, "--workers", 2).cpu_seconds
        yield Figure(f"Each of {count:,} {what}", 1e3 * seconds / count, "ms of CPU", target)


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
    yield Figure("Its charts", timings["charts"], "s", 90)
    yield Figure("Its largest process", everything.gigabytes, "GB", 2)


def split_card() -> Iterator[Figure]:
    seconds = _cpu_for_each(partial(analyze, split_card=True), _family_of(DOUBLE_DOUBLE, 6))
    yield Figure("Split Card, each further paytable", seconds, "s of CPU", 0.3)
    whole = medians([[VPOKER, "analyze", DOUBLE_DOUBLE, "--split-card"]], 3, of_cpu=True)[0]
    yield Figure("`analyze --split-card`", whole, "s of CPU")
    vpoker("analyze", NO_SYMMETRY, "--split-card")
    lopsided = vpoker("analyze", NO_SYMMETRY, "--split-card")
    yield Figure("The same with no suit symmetry", lopsided.cpu_seconds, "s of CPU", 12)
    yield Figure("Its memory", lopsided.gigabytes, "GB", 1.5)


def charts() -> Iterator[Figure]:
    unseen = f"Royal Flush={4000 + os.getpid() % 1000 / 1000 + 0.0005:.4f}"  # A chart found before would be cached.
    for name, target in ((JACKS, 0.8), (DEUCES, 3), (JOKER, 3), (ONE_EYED, 4), (NO_SYMMETRY, 12)):
        vpoker("chart", name)
        chart = vpoker("chart", name, "--meter", unseen)
        yield Figure(
            f"`chart`, `{name if name != NO_SYMMETRY else Path(name).name}`", chart.cpu_seconds, "s of CPU", target
        )
    yield Figure("Its memory", chart.gigabytes, "GB", 1.5)


def chart_losses() -> Iterator[Figure]:
    def loss(paytable: Paytable) -> float:
        chart = make_chart(paytable)
        return 100 * float(chart.optimal_rtp - chart.rtp)

    yield Figure("9/6 with Four 7s at 250", loss(load_paytable(JACKS, add_pay={"Four 7s": 250})), "points", 0.02)
    tables = [*map(random_table, range(28))]
    for kind, are_wild, target in (("no wild cards", False, 0.02), ("wild cards", True, 0.04)):
        losses = [loss(paytable) for paytable in tables if bool(paytable.deck.wild_count) == are_wild]
        yield Figure(f"The worst of {len(losses)} random tables with {kind}", max(losses), "points", target)


def games() -> Iterator[Figure]:
    from pipeline.questions.high_low.equity import equity
    from pipeline.questions.high_low.rules import Rules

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


def high_low() -> Iterator[Figure]:
    from benchmarks.correction import gain_against, solve_uncorrected
    from pipeline.questions.high_low.rules import TABLE_SIZES, Rules
    from pipeline.questions.high_low.strategy import load_strategy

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
        commands,
        engine,
        run,
        sweeps,
        game_sweeps,
        parts,
        split_card,
        charts,
        chart_losses,
        games,
        decks,
        high_low,
        risk,
        floor,
        floor_truth,
        features,
        jobs,
        storm,
        designers,
        web,
        start_up,
        ten_plays,
        ladders,
        longer_ladders,
        many_paytables,
        driver_share,
        million,
        scaling,
        simulation_check,
        meetings,
    )
}
