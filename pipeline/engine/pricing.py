"""A column of pays as integers, one for each category of hand.

Ks Kh Kd 9c 9s is in the category "full house, three of a kind, two pair, jacks or better", and is paid by whichever of
those lines pays most. A pay may be a fraction, such as 2.5, so all are counted in *ticks*: here, halves of a coin.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pipeline.errors import InputError
from pipeline.paytable.model import Paytable
from pipeline.runtime.arrays import Ints

_LARGEST_INTEGER_PAY = 2**63 // 21_187_600  # Times the largest scale, that of 55 cards, this stays inside 64 bits.


@dataclass(frozen=True)
class Pricing:
    line_of: Ints  # (categories,) the line that pays each; one past the last line means "nothing"
    pays: Ints  # (categories,) in ticks of a coin
    ticks: int  # Ticks to the coin.
    lines: int  # Counting "nothing".

    @classmethod
    def of_categories(cls, count: int) -> "Pricing":
        """Each is a line of its own, and pays nothing."""
        return cls(np.arange(count), np.zeros(count, np.int64), 1, count)

    def by_line(self, counts: Ints) -> Ints:
        """Regroup counts (..., categories) by the line that pays them: (..., lines)."""
        return counts @ np.equal.outer(self.line_of, np.arange(self.lines)).astype(np.int64)


def price_paytable(categories: Ints, paytable: Paytable, coins: int | None = None) -> Pricing:
    return price(categories, paytable.pays(coins), paytable.face_pays(coins))


def price(categories: Ints, pays: Sequence[Fraction], face_pays: Sequence[Fraction] = ()) -> Pricing:
    """Pay each category by its best line. `pays` has the senior line first, which wins a tie."""
    ticks = math.lcm(*(pay.denominator for pay in pays))
    integer_pays = [*(int(pay * ticks) for pay in pays), 0]
    if max(integer_pays) > _LARGEST_INTEGER_PAY:
        raise InputError("these pays are too large for their number of decimal places. Round them.")
    best_first = sorted(range(len(pays)), key=(face_pays or integer_pays).__getitem__, reverse=True)
    line_of = np.array(
        [next((line for line in best_first if lines >> line & 1), len(pays)) for lines in categories.tolist()]
    )
    return Pricing(line_of, np.array(integer_pays, np.int64)[line_of], ticks, len(integer_pays))
