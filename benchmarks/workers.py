"""What Prefect and Dask cost to start, and what a second worker gains."""

import tempfile
from collections.abc import Iterator

from benchmarks.measure import VPOKER, Figure, medians, stored

TEN_PLAYS = "bonus-streak/jacks-or-better/8-6/10-play"


def start_up() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as out:
        command = [VPOKER, "run", "jacks-or-better/9-6", "--workers", "2", "--out", out]
        flow, local = medians([command, [*command, "--local"]], 3)
    yield Figure("A run of one paytable, `--local`", local, "s")
    yield Figure("Prefect and Dask starting and stopping, over that", flow - local, "s", 5)


def ten_plays() -> Iterator[Figure]:
    stored("run", "bonus-streak/double-double-bonus/9-5/3-play", "--local")  # Compiles the kernels.
    two, one = (stored("run", TEN_PLAYS, "--workers", workers) for workers in (2, 1))
    on_two, on_one = (each.json["timings"]["bonus-streak"] for each in (two, one))
    yield Figure("Ten-play Bonus Streak, its compute phase on one worker", on_one, "s", 240)
    yield Figure("Two workers against one", on_one / on_two, "times", at_least=1.7)
    yield Figure("Its largest process, worker or driver", max(one.gigabytes, two.gigabytes), "GB", 2)
