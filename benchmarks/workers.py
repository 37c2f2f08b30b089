"""What Prefect and Dask cost to start, and what a second worker gains."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import VPOKER, Figure, medians, stored

TEN_PLAYS = "bonus-streak/jacks-or-better/8-6/10-play"
LONG_LADDERS = str(Path(__file__).with_name("long-ladders.toml"))


def start_up() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as out:
        command = [VPOKER, "run", "jacks-or-better/9-6", "--workers", "2", "--out", out]
        flow, local = medians([command, [*command, "--local"]], 3)
    yield Figure("A run of one paytable, `--local`", local, "s")
    yield Figure("Prefect and Dask starting and stopping, over that", flow - local, "s", 5)


def ten_plays() -> Iterator[Figure]:
    stored("run", "bonus-streak/double-double-bonus/9-5/3-play", "--local")  # Compiles the kernels.
    yield from _on_one_worker_and_two("Ten-play Bonus Streak", TEN_PLAYS, 25)


def ladders() -> Iterator[Figure]:
    stored("run", Path(__file__).parents[1] / "docs/examples/ultimate-x-gold.toml", "--local")  # Compiles the kernels.
    yield from _on_one_worker_and_two("Long ladders, 68,040 states", LONG_LADDERS, 35)


def longer_ladders() -> Iterator[Figure]:
    done = stored("run", Path(__file__).with_name("longer-ladders.toml"), "--workers", 2)
    yield Figure(f"{done.json['tables']['feature_states']:,} states on two workers", done.seconds, "s")
    yield Figure("The same", done.cpu_seconds, "s of CPU")
    yield Figure("Its largest process, worker or driver", done.gigabytes, "GB", 2)


def _on_one_worker_and_two(name: str, paytable: str, target: float) -> Iterator[Figure]:
    two, one = (stored("run", paytable, "--workers", workers) for workers in (2, 1))
    on_two, on_one = (max(each.json["timings"].values()) for each in (two, one))
    yield Figure(f"{name}, its compute phase on one worker", on_one, "s", target)
    yield Figure("Two workers against one", on_one / on_two, "times", at_least=1.7)
    yield Figure("Its largest process, worker or driver", max(one.gigabytes, two.gigabytes), "GB", 2)
