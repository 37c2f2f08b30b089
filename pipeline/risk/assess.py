"""The chance of ruin and the bankroll needed, for any horizon."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pipeline.errors import InputError
from pipeline.risk.session import Ruin
from pipeline.risk.wager import Wager
from pipeline.runtime.arrays import Floats
from pipeline.spelling import option

MAX_RUIN_HANDS = 2_000_000
MAX_RUIN_WORK = 5.3e11
_CURVE_POINTS = 60


@dataclass(frozen=True)
class RuinPoint:
    bankroll: float
    ruin_probability: float


@dataclass(frozen=True)
class Exposure:
    """The figures are for the first wager. A second, with pays rounded up, only widens the error."""

    ruin_probability: float | None = None  # None without a bankroll.
    ruin_error: float | None = None
    bankroll_needed: float | None = None  # None if none is enough.
    ruin_by_bankroll: tuple[RuinPoint, ...] = ()  # Over so many hands, as far as a chance of 1 in 1,000.


def over_hands(wagers: Sequence[Wager], hands: int, bankroll: Fraction | None, ruin: Fraction) -> Exposure:
    if hands > MAX_RUIN_HANDS:
        raise InputError(f"ruin over {hands:,} hands is past the limit of {MAX_RUIN_HANDS:,} hands. {_remedy()}")
    if (work := ruin_work(wagers, hands)) > MAX_RUIN_WORK:
        raise InputError(
            f"ruin over {hands:,} hands of this game takes {work:.1e} multiplications, "
            f"which is past the limit of {MAX_RUIN_WORK:.1e}. {_remedy()}"
        )
    cautious = Ruin(wagers[0], hands).by_bankroll()
    needed, curve = bankroll_for(cautious, ruin), ruin_curve(cautious)
    if bankroll is None:
        return Exposure(bankroll_needed=needed, ruin_by_bankroll=curve)
    whole, extra = divmod(bankroll, 1)
    tables = [cautious if each is wagers[0] and not extra else Ruin(each, hands).by_bankroll(extra) for each in wagers]
    chances = [float(table[whole]) if whole < len(table) else 0.0 for table in tables]
    return Exposure(chances[0], abs(chances[0] - chances[-1]) + Ruin(wagers[0], hands).error, needed, curve)


def bankroll_for(chances: Floats, ruin: Fraction) -> int:
    return int(np.argmax(np.append(chances, 0) <= float(ruin)))


def ruin_curve(chances: Floats) -> tuple[RuinPoint, ...]:
    """Evenly spaced points of `chances`, which has one for each whole bankroll from 0."""
    last = min(int(np.sum(chances > 0.001)), len(chances) - 1)
    bankrolls = np.unique(np.linspace(0, last, _CURVE_POINTS).astype(int))
    return tuple(map(RuinPoint, bankrolls.tolist(), chances[bankrolls].tolist()))


def ruin_work(wagers: Sequence[Wager], hands: int) -> float:
    """In multiplications."""
    return math.inf if hands > MAX_RUIN_HANDS else sum(Ruin(wager, hands).work for wager in wagers)


def _remedy() -> str:
    return f"Use fewer hands or plays, or leave out {option('hands')} for lifetime ruin."


def without_end(wagers: Sequence[Wager], bankroll: Fraction | None, ruin: Fraction) -> Exposure:
    from pipeline.risk.lifetime import ruin_decay

    wager, decays = wagers[0], [ruin_decay(each) for each in wagers]
    needed = max(-math.log(ruin) / decays[0], float(wager.stake)) if decays[0] else None
    if bankroll is None:
        return Exposure(bankroll_needed=needed)
    if bankroll < wager.stake:
        return Exposure(1, 0, needed)
    ends_at_zero = wager.stake == wager.ticks == wager.cost == bankroll.denominator == 1
    chance, least = (math.exp(-decay * bankroll) for decay in (decays[0], decays[-1]))
    most = chance if ends_at_zero else math.exp(-decays[0] * (bankroll - wager.stake))
    return Exposure(chance, max(most - chance, chance - least), needed)
