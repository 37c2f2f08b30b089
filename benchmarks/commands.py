"""What a user waits for at the command line, warm and cold.

The targets are for a machine on which importing Numba takes 0.42 s of CPU, and are scaled by what it takes here.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import VPOKER, Figure, medians, stored, vpoker

_JACKS = "jacks-or-better/9-6"
_IMPORTING_NUMBA = 0.42
_MILLION = Path(__file__).parents[1] / "paytables" / "sweeps" / "jacks-million.sweep.toml"
# In this order, from an empty cache.
_FIRSTS = [
    ("The first `analyze` after installing", _JACKS, 1.2),
    ("The first of another game with that deck: Bonus Poker", "bonus-poker/8-5", 0.55),
    ("Double Double Bonus", "double-double-bonus/9-6", 0.55),
    ("The first with another deck: Deuces Wild", "deuces-wild/25-15-9-5-3-2", 1.2),
    ("Joker Poker", "joker-poker-kings/20-7-5", 1.2),
]


def commands() -> Iterator[Figure]:
    warm = [("analyze", _JACKS), ("hand", _JACKS, "Ks Qs Js Ts 9s"), ("list",)]
    numba, *times = medians([[sys.executable, "-c", "import numba"], *([VPOKER, *each] for each in warm)], of_cpu=True)
    scale = numba / _IMPORTING_NUMBA
    yield Figure("Importing Numba", numba, "s of CPU")
    for (name, *_), seconds, target in zip(warm, times, (0.22, 0.22, 0.25), strict=True):
        yield Figure(f"`{name}`", seconds, "s of CPU", target * scale)
    rounds = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as empty:
            rounds.append([vpoker("analyze", paytable, VPOKER_CACHE=empty).cpu_seconds for _, paytable, _ in _FIRSTS])
    for (name, _, target), taken in zip(_FIRSTS, zip(*rounds, strict=True), strict=True):
        yield Figure(name, statistics.median(taken), "s of CPU", target * scale)
    with tempfile.TemporaryDirectory() as empty:  # A chart's lines are cached, so its pays must be new.
        first, *later = (
            vpoker("chart", _JACKS, "--pay", f"Flush={pay}", VPOKER_CACHE=empty).cpu_seconds for pay in (6, 5, 7, 8)
        )
    yield Figure("The first `chart` after installing", first, "s of CPU")
    yield Figure("`chart`, new pays", statistics.median(later), "s of CPU", 0.7 * scale)
    _, *sweeps = (stored("sweep", _MILLION, "--local").cpu_seconds for _ in range(4))
    yield Figure("A sweep of 1,000,000 Jacks or Better", statistics.median(sweeps), "s of CPU", 2 * scale)
