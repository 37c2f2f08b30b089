"""The tie rule, which chooses among holds that are worth the same.

Dealt 9d 9c Ts Js Qd in 7/5 Bonus Poker, either 9 makes the same straight draw. Ties change no return, but they change
hit frequencies and variance, so one fixed rule settles them. `merits` states it. `prefers` is the same for kernels.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined

from .pricing import Pricing

TIE_RULE = (
    "Among holds of equal expected value: the lowest variance, then the best chance of the "
    "highest hand in which they differ, then the most cards held."
)
TIED = 2.0**-44  # Floats that differ by less than this share of themselves are equal but for rounding.

LIMB_BITS = 32
LIMBS = 3


def merits(worths: Iterable[Any], variances: Iterable[Any], line_chances: Iterable[Any]) -> Ints:
    """A number for each outcome: the best has the highest. `line_chances` has a list for each, senior line first.

    Outcomes with equal numbers cannot be told apart, and the hold with the most cards is played.
    """
    keys = list(zip(worths, (-variance for variance in variances), map(tuple, line_chances), strict=True))
    merit_of = {key: merit for merit, key in enumerate(sorted(set(keys)))}
    return np.array([merit_of[key] for key in keys], np.int64)


def levelled(worths: Floats) -> list[float]:
    """Those that are equal but for rounding become equal."""
    are_equal = np.abs(worths - worths[:, None]) <= TIED * np.abs(worths).max()
    return list(np.where(are_equal, worths, -np.inf).max(axis=1).tolist())


def judge(pricing: Pricing, counts: Ints) -> tuple[Ints, Ints]:
    """The value and the merit of outcomes (outcomes, categories) of one scale."""
    values = np.einsum("oc,c", counts, pricing.pays)
    squares = counts.astype(object) @ pricing.pays.astype(object) ** 2  # At equal values these order the variances.
    return values, merits(values.tolist(), squares, pricing.by_line(counts).tolist())


def tie_breakers(pricing: Pricing) -> Ints:
    """Weights (3 + lines, categories) for `prefers`.

    Squared pays overflow 64 bits, so the first three rows hold them in 32-bit limbs, lowest first.
    Each further row picks out the categories of one line, from the senior line down.
    """
    squares = [pay**2 for pay in pricing.pays.tolist()]
    limbs = [[square >> LIMB_BITS * limb & 2**LIMB_BITS - 1 for square in squares] for limb in range(LIMBS)]
    return np.vstack([limbs, np.equal.outer(np.arange(pricing.lines), pricing.line_of)]).astype(np.int64)


@inlined
def prefers(outcomes: Ints, first: int, second: int, breakers: Ints) -> int:
    """Of two outcomes of equal value: 1 if the rule takes the first, -1 the second, 0 neither."""
    carry = remainders = 0
    for limb in range(LIMBS):
        carry += _weigh_difference(outcomes, first, second, breakers, limb)
        remainders |= carry & (1 << LIMB_BITS) - 1
        carry >>= LIMB_BITS
    if carry != 0 or remainders != 0:
        return 1 if carry < 0 else -1
    for line in range(LIMBS, len(breakers)):
        difference = _weigh_difference(outcomes, first, second, breakers, line)
        if difference != 0:
            return 1 if difference > 0 else -1
    return 0


@inlined
def _weigh_difference(outcomes: Ints, first: int, second: int, weights: Ints, row: int) -> int:
    total = 0
    for category in range(outcomes.shape[1]):
        total += (outcomes[first, category] - outcomes[second, category]) * weights[row, category]
    return total
