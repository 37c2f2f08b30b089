"""Feature games, and the jobs that build on the solvers."""

import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

import numpy as np

import pipeline as vp
from benchmarks.measure import VPOKER, Figure, cpu_seconds, medians
from pipeline.cards.notation import CARD_NAMES

JACKS = "jacks-or-better/9-6"


def _solving(paytable: str) -> Callable[[], object]:
    """Each call has another royal, so that no solution is remembered."""
    royals = count(801)
    return lambda: vp.analyze(paytable, pay={"Royal Flush": next(royals)})


def features() -> Iterator[Figure]:
    for name, paytable, target in (
        ("Hot Roll", "hot-roll/jacks-or-better/9-6", 0.1),
        ("Wheel Poker", "wheel-poker/jacks-or-better/9-6", 0.1),
        ("Big Times Draw", "big-times-draw/double-double-bonus/9-6", 0.1),
        ("Dream Card", "dream-card/jacks-or-better/9-6", 1),
        ("Pick'em", "pick-em/18-15", None),
        ("A counter of 200 states", str(Path(__file__).with_name("two-hundred-states.toml")), 1),
        ("Multi-Strike, 7 modes", "multi-strike/jacks-or-better/9-6", 0.23),
        ("Shockwave, 11 states", "shockwave/12-8", 0.3),
        ("Ultimate X, ten plays", "ultimate-x/jacks-or-better/8-6/10-play", 0.5),
        ("Bonus Streak, three plays", "bonus-streak/double-double-bonus/9-5/3-play", 2),
        ("Bonus Streak, five plays", "bonus-streak/double-double-bonus/9-5/5-play", None),
    ):
        yield Figure(f"{name}, CPU", cpu_seconds(_solving(paytable), 3), "s", target)


def jobs() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        log, rng = Path(folder, "hands.csv"), np.random.default_rng(1)
        deals = np.array(CARD_NAMES[:52])[rng.random((10**6, 52), np.float32).argpartition(5)[:, :5]].tolist()
        rows = (f"{' '.join(deal)},{' '.join(deal[: number % 6])}\n" for number, deal in enumerate(deals))
        log.write_text("deal,hold\n" + "".join(rows))
        review, sheet, meter = medians(
            [
                [VPOKER, "review", JACKS, str(log)],
                [VPOKER, "par", JACKS, "--to", f"{folder}/par.xlsx", "--force"],
                [VPOKER, "progressive", JACKS, "--line", "royal", "--reset", "4000", "--contribution", "1%"],
            ],
            3,
        )
    yield Figure("`review`, 1,000,000 hands", review, "s", 5)
    yield Figure("`par`", sheet, "s")
    yield Figure("`progressive`, a royal", meter, "s")
