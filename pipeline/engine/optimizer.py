"""The hold optimizer: the best hold of every deal, exactly.

It values each outcome once, roughly, and screens each deal's holds by those values. The few deals that are too close
to call are settled in integers, and by the tie rule. Dealt Js Jh 9c 5d 2c, the jacks are far ahead, and screening is
all that it takes. Dealt Ts Th Td Tc 3s, keeping the 3 is worth exactly what throwing it is, and the tie rule keeps it.

A game's first paytables read all 32 holds of every deal, with NumPy alone, so that a command need not wait for Numba.
Once a process has solved enough of them to pay for it, it makes a shortlist for pays like theirs, and later ones read
only that. The answer is the same either way.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from pipeline.cards.subsets import HOLDS, HOLDS_BY_PREFERENCE
from pipeline.runtime.arrays import Bools, Floats, Ints

from .pricing import Pricing
from .shortlist import Box, Shortlist, shortlist_by_line
from .tables import DrawTable
from .ties import judge

T = TypeVar("T", bound=np.generic)

FULL_READS_PER_SHORTLIST = 12  # Making a shortlist costs about as much as this many.
_PAYS_REMEMBERED = 32  # Its box holds this many of the latest columns of pays,
_WIDENING = 0.15  # and reaches this share of each pay beyond them.
_SETTLED_AT_ONCE = 16_384  # Close contests. It bounds the memory that they take.
_SLOT_MASK = HOLDS - 1


@dataclass(frozen=True)
class Lineup:
    """Contests (see shortlist.py) laid out as NumPy reads them fastest: all first entrants, then all second ones.

    The longest contests are first, so those that reach any one slot are a run from the start. The contests [7, 4] and
    [9] have the entries [7, 9, 4], the starts [0, 2] and the lengths [2, 1].
    """

    entries: Ints  # The outcome in slot p of contest c is `entries[starts[p] + c]`,
    starts: Ints  # (slots,)
    lengths: Ints  # (slots,) if c is below `lengths[p]`.
    outcomes: Ints  # (outcomes,) which of the table's outcomes each of those numbers means
    rough_outcomes: Floats  # (categories, outcomes) the same, as floats
    weights: Ints  # (contests,) the deals that have each
    shortlist: Shortlist | None = None  # Without one, each class of deals is a contest of all 32 holds.

    @classmethod
    def of_all_holds(cls, table: DrawTable) -> "Lineup":
        lengths = np.full(HOLDS, len(table.classes))
        return cls(
            table.hold_outcomes.ravel(),
            HOLDS_BY_PREFERENCE * lengths,
            lengths,
            np.arange(len(table.outcomes)),
            table.outcomes.T.astype(np.float32),
            table.classes.weights,
        )

    @classmethod
    def within(cls, table: DrawTable, box: Box) -> "Lineup":
        categories = len(box.low)
        listed, _ = shortlist_by_line(table, Pricing.of_categories(categories), np.eye(categories), box)
        starts, entrants, weights = listed.contests
        lengths = np.bincount(np.diff(starts))[:0:-1].cumsum()[::-1]
        entries = np.concatenate([entrants[starts[:length] + slot] for slot, length in enumerate(lengths)])
        rough = table.outcomes[listed.outcomes].T.astype(np.float32, order="C")
        return cls(entries, np.cumsum(lengths) - lengths, lengths, listed.outcomes, rough, weights.astype(int), listed)

    def by_class(self, by_contest: NDArray[T]) -> NDArray[T]:
        return by_contest.take(self.shortlist.contest_of) if self.shortlist else by_contest


@dataclass(frozen=True)
class BestHolds:
    """One hold for each class of deals. The figures need only the contests, so the rest is listed when asked for."""

    table: DrawTable
    pricing: Pricing
    contests: Lineup
    slots: Ints  # (contests,) where the winner of each stands
    winners: Ints  # (contests,) its outcome
    ties: Bools  # (contests,)

    @cached_property
    def holds(self) -> Ints:
        """(classes,) masks over the positions of the representative."""
        listed = self.contests.shortlist
        return listed.holds_in(self.slots) if listed else HOLDS_BY_PREFERENCE.take(self.slots)

    @cached_property
    def outcomes(self) -> Ints:
        """(classes,) the outcome of that hold."""
        return self.contests.by_class(self.winners.astype(self.table.hold_outcomes.dtype))

    @cached_property
    def tied(self) -> Bools:
        """(classes,) another hold has the same expected value."""
        return self.contests.by_class(self.ties)

    @cached_property
    def values(self) -> Ints:
        """(outcomes,) the expected pay of every outcome, times the scale, in ticks of a coin."""
        return np.asarray(np.einsum("oc,c", self.table.outcomes, self.pricing.pays))


def optimize(table: DrawTable, pricing: Pricing) -> BestHolds:
    pays = pricing.pays / pricing.ticks
    contests = _history(table).contests_for(table, pays)
    grades, too_close = _grade(contests, pays)
    slots, ties = _screen(contests, grades, too_close)
    for start in range(0, len(close := np.flatnonzero(ties)), _SETTLED_AT_ONCE):
        some = close[start : start + _SETTLED_AT_ONCE]
        slots[some], ties[some] = _settle(*_finalists(contests, some, grades, too_close), table, pricing)
    winners = contests.entries.take(contests.starts.take(slots) + np.arange(len(slots)))
    return BestHolds(table, pricing, contests, slots, contests.outcomes.take(winners), ties)


def expect(table: DrawTable, pricings: Sequence[Pricing]) -> None:
    """Say which pays are coming, so that one shortlist serves them all from the first."""
    if len(pricings) > FULL_READS_PER_SHORTLIST:
        coming = np.array([pricing.pays / pricing.ticks for pricing in pricings])
        history = _history(table)
        if not history.listed_for(box := Box(coming.min(axis=0), coming.max(axis=0))):
            history.listed = box, Lineup.within(table, box)


class _History:
    """The pays that one table was lately asked about, and its shortlist. Several threads may share it."""

    def __init__(self, table: DrawTable) -> None:
        self._all_holds = Lineup.of_all_holds(table)
        self._recent: deque[Floats] = deque(maxlen=_PAYS_REMEMBERED)
        self._full_reads = 0
        self.listed: tuple[Box, Lineup] | None = None

    def listed_for(self, box: Box) -> Lineup | None:
        listed = self.listed
        return listed[1] if listed and listed[0].covers(box) else None

    def contests_for(self, table: DrawTable, pays: Floats) -> Lineup:
        self._recent.append(pays)
        if lineup := self.listed_for(Box(pays, pays)):
            return lineup
        self._full_reads += 1
        if self._full_reads <= FULL_READS_PER_SHORTLIST:
            return self._all_holds
        recent = np.array([pays, *self._recent.copy()])
        margins = _WIDENING * np.abs(recent)
        box = Box((recent - margins).min(axis=0), (recent + margins).max(axis=0))
        lineup = Lineup.within(table, box)
        self.listed, self._full_reads = (box, lineup), 0
        return lineup


_histories: WeakKeyDictionary[DrawTable, _History] = WeakKeyDictionary()


def _history(table: DrawTable) -> _History:
    return _histories.get(table) or _histories.setdefault(table, _History(table))


def _grade(contests: Lineup, pays: Floats) -> tuple[Ints, int]:
    """A grade for each outcome, and how far apart two must be to stand in their true order.

    A grade is the bits of a value summed in 32-bit floats, with the last five cleared to make room for a slot. No term
    is negative, so rounding moves it by at most one step for each term and three more.
    """
    pays = (pays - min(pays.min(), 0)).astype(np.float32)  # Adding to every pay changes no order.
    return (pays @ contests.rough_outcomes).view(np.int32) & ~_SLOT_MASK, 2 * (len(pays) + 3 + HOLDS)


def _screen(contests: Lineup, grades: Ints, too_close: int) -> tuple[Ints, Bools]:
    """The slot with the best grade in each contest, and whether the next best is too close to call."""
    best, second = np.full((2, len(contests.weights)), -too_close - 1, np.int32)
    for slot, (start, length) in enumerate(zip(contests.starts, contests.lengths, strict=True)):
        entry = grades.take(contests.entries[start : start + length], mode="wrap")  # The quickest mode. None wraps.
        entry |= slot
        leader, runner_up = best[:length], second[:length]
        np.maximum(runner_up, np.minimum(entry, leader), out=runner_up)
        np.maximum(leader, entry, out=leader)
    return (best & _SLOT_MASK).astype(np.uint8), best - second <= too_close


def _finalists(contests: Lineup, some: Ints, grades: Ints, too_close: int) -> tuple[Ints, Ints, Ints]:
    """For each entrant close to the best, contest by contest: which of `some` it is in, its slot and its outcome."""
    entrants = contests.entries.take(contests.starts[:, None] + some, mode="clip")
    entered = np.where(some < contests.lengths[:, None], grades.take(entrants), -too_close - 1)
    owners, slots = np.nonzero((entered >= entered.max(axis=0) - too_close).T)
    return owners, slots, contests.outcomes.take(entrants[slots, owners])


def _settle(owners: Ints, slots: Ints, finalists: Ints, table: DrawTable, pricing: Pricing) -> tuple[Ints, Bools]:
    """By exact value and the tie rule: the slot of each contest's winner, and whether it was tied."""
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    values, merits = np.zeros((2, len(finalists)), np.int64)
    # Most ties are between holds with the same outcome, which need no judge.
    is_judged = np.logical_or.reduceat(finalists != finalists[firsts][owners], firsts)[owners]
    if is_judged.any():
        distinct, where = np.unique(finalists[is_judged], return_inverse=True)
        values[is_judged], merits[is_judged] = (each[where] for each in judge(pricing, table.outcomes[distinct]))
    leads = values == np.maximum.reduceat(values, firsts)[owners]
    best = np.maximum.reduceat(merits * HOLDS + _SLOT_MASK - slots, firsts)  # Of equal merits, the first slot.
    return _SLOT_MASK - best % HOLDS, np.bincount(owners[leads]) > 1
