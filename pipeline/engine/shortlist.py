"""Dropping the holds that cannot win, so that the optimizer need not read all 32 of each deal.

A *box* gives each category a lowest and a highest pay. Take the hold that is best in the middle of the box. Any
other hold that is worse even in the corner of the box that suits it most can never win or tie, and is dropped.
Dealt Js Jh 9c 5d 2c in Jacks or Better, only the jacks survive any sensible box. Dealt Js Ts 9s 9h 2c, the straight
flush draw and the nines both do: that is a *contest*, which the exact pays must decide.

Thousands of deals are left with the same contest, since their holds have the same outcomes, and it is decided once.
"""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from pipeline.cards.subsets import HOLD_SIZES, HOLDS
from pipeline.engine.tables import DrawTable
from pipeline.runtime.arrays import Bools, Floats, Ints

T = TypeVar("T", bound=np.generic)

# Where the tie rule cannot tell holds apart by their outcomes, the earlier one here is played.
HOLDS_BY_PREFERENCE = np.argsort(-HOLD_SIZES, kind="stable").astype(np.uint8)

_ROUNDING = 1e-4  # Holds are dropped by sums of floats, so only if they lose by this share of their value.
_DEALS_AT_ONCE = 4096


@dataclass(frozen=True)
class Contests:
    """The holds among which the optimizer chooses. Each contest has one in its first few *places*."""

    entries: Ints  # The outcome in place p of contest c is `entries[starts[p] + c]`,
    starts: Ints  # (places,)
    lengths: Ints  # (places,) if c is below `lengths[p]`. The longest contests are first.
    outcomes: Ints  # (outcomes,) which of the table's outcomes each of those numbers means
    rough_outcomes: Floats  # (categories, outcomes) the same, as floats
    weights: Ints  # (contests,) the deals that have each

    @classmethod
    def of_all_holds(cls, table: DrawTable) -> "Contests":
        """Each class of deals is a contest, with its 32 holds in order of preference."""
        lengths, weights = np.full(HOLDS, len(table.classes)), table.classes.weights
        layout = table.hold_outcomes.ravel(), HOLDS_BY_PREFERENCE * lengths, lengths
        return cls(*layout, np.arange(len(table.outcomes)), table.outcomes.T.astype(np.float32), weights)

    @property
    def entrants(self) -> list[Ints]:
        """For each place, its outcome in each contest that has it."""
        return [self.entries[start : start + length] for start, length in zip(self.starts, self.lengths, strict=True)]

    def by_class(self, by_contest: NDArray[T]) -> NDArray[T]:
        return by_contest

    def holds_in(self, places: Ints) -> Ints:
        """Given a place for each contest, the hold there for each class."""
        return HOLDS_BY_PREFERENCE.take(places)


@dataclass(frozen=True)
class Shortlist(Contests):
    """Only the holds that can win somewhere in a box, still in order of preference."""

    low: Floats  # (categories,) in coins
    high: Floats
    contest_of: Ints  # (classes,)
    first_hold: Ints  # (classes,) where the class's holds start in `holds`
    holds: Ints  # For each class in turn, the hold in each place of its contest.

    def covers(self, pays: Floats) -> bool:
        return bool(((self.low <= pays) & (pays <= self.high)).all())

    def by_class(self, by_contest: NDArray[T]) -> NDArray[T]:
        return by_contest.take(self.contest_of)

    def holds_in(self, places: Ints) -> Ints:
        return self.holds.take(self.first_hold + self.by_class(places))


def shortlist(table: DrawTable, low: Floats, high: Floats) -> Shortlist:
    classes, holds = _survivors(table, low, high)
    survivors, sizes = table.hold_outcomes[holds, classes], np.bincount(classes)
    first_hold = np.cumsum(sizes) - sizes
    is_used = np.bincount(survivors) > 0
    outcomes, numbers = np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[survivors]
    contest_of, by_size, count = np.empty(len(sizes), np.intp), [], 0
    for size in np.flatnonzero(np.bincount(sizes))[::-1]:
        alike = np.flatnonzero(sizes == size)
        contests, which = distinct_rows(numbers[first_hold[alike, None] + np.arange(size)])
        contest_of[alike] = count + which
        by_size.append(contests)
        count += len(contests)
    entrants = [
        np.concatenate([contests[:, place] for contests in by_size if place < contests.shape[1]], dtype=np.intp)
        for place in range(sizes.max())
    ]
    rough_outcomes = table.outcomes[outcomes].T.astype(np.float32, order="C")
    weights = np.bincount(contest_of, table.classes.weights).astype(np.int64)
    lengths = np.array([*map(len, entrants)])
    layout = np.concatenate(entrants), np.cumsum(lengths) - lengths, lengths
    return Shortlist(*layout, outcomes, rough_outcomes, weights, low, high, contest_of, first_hold, holds)


def _survivors(table: DrawTable, low: Floats, high: Floats) -> tuple[Ints, Ints]:
    """The class and the hold of each survivor, by class and then by preference."""
    outcomes = table.outcomes.astype(np.float32)
    middle, reach = ((high + low) / 2).astype(np.float32), ((high - low) / 2).astype(np.float32)
    value, swing = outcomes @ middle, outcomes @ reach
    allowance = _ROUNDING * (outcomes @ (np.abs(middle) + reach))
    most, least = value + swing + allowance, value - swing - allowance
    survive: Bools = np.zeros((len(table.classes), HOLDS), bool)
    for start in range(0, len(table.classes), _DEALS_AT_ONCE):
        entrants = table.hold_outcomes[HOLDS_BY_PREFERENCE, start : start + _DEALS_AT_ONCE].T.astype(np.intp, order="C")
        favourites = entrants[np.arange(len(entrants)), value.take(entrants).argmax(axis=1)]
        # Most holds at their best are below the favourite at its worst, which is quicker to see.
        near = np.flatnonzero(most.take(entrants) >= least.take(favourites)[:, None])
        rival, favourite = entrants.take(near), favourites.take(near // HOLDS)
        gain = np.abs(outcomes.take(rival, axis=0) - outcomes.take(favourite, axis=0)) @ reach
        can_tie = (value + allowance).take(rival) + gain >= (value - allowance).take(favourite)
        survive[start:].reshape(-1)[near] = can_tie
    classes, places = np.divmod(np.flatnonzero(survive), HOLDS)
    return classes, HOLDS_BY_PREFERENCE[places]


def distinct_rows(rows: Ints) -> tuple[Ints, Ints]:
    """As `np.unique(axis=0)` with its inverse, but ten times as fast for comparing rows as bytes."""
    as_bytes = np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, firsts, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
    return rows[firsts], inverse
