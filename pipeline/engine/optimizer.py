"""The hold optimizer: the best hold of every deal, exactly.

It values each outcome once, roughly, and screens each deal's holds by those values. The few deals that are too close
to call are settled in integers, and by the tie rule. Dealt Js Jh 9c 5d 2c, the jacks are far ahead, and screening is
all that it takes. Dealt Ts Th Td Tc 3s, keeping the 3 is worth exactly what throwing it is, and the tie rule keeps it.

A game's first paytables read all 32 holds of every deal. Once a process has solved enough of them to pay for it, it
makes a shortlist for pays like theirs, and later ones read only that. The answer is the same either way.

`optimize` is all NumPy, so that a command that only optimizes need not wait for Numba. Kernels elsewhere apply the same
tie rule through `prefers`.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from pipeline.cards.subsets import HOLDS
from pipeline.engine.pricing import Pricing
from pipeline.engine.shortlist import Contests, Shortlist, shortlist
from pipeline.engine.tables import DrawTable
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import inlined

TIE_RULE = (
    "Among holds of equal expected value: the lowest variance, then the best chance of the "
    "highest hand in which they differ, then the most cards held."
)

LIMB_BITS = 32
LIMBS = 3
FULL_READS_PER_SHORTLIST = 12  # Making a shortlist costs about as much as this many.
_PAYS_REMEMBERED = 32  # Its box holds this many of the latest columns of pays,
_WIDENING = 0.15  # and reaches this share of each pay beyond them.
_TILE = 16_384  # Contests screened together: few enough to stay in the processor's cache.
_PLACE_MASK = HOLDS - 1


@dataclass(frozen=True)
class BestHolds:
    """One hold for each class of deals. The figures need only the contests, so the rest is listed when asked for."""

    table: DrawTable
    pricing: Pricing
    contests: Contests
    places: Ints  # (contests,) where the winner of each stands
    winners: Ints  # (contests,) its outcome
    ties: Bools  # (contests,)

    @cached_property
    def holds(self) -> Ints:
        """(classes,) masks over the positions of the representative."""
        return self.contests.holds_in(self.places)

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
    contests = _history(table).contests_for(table, pricing.pays / pricing.ticks)
    grades, too_close = _grade(contests, pricing)
    places, ties = _screen(contests, grades, too_close)
    for start in range(0, len(close := np.flatnonzero(ties)), _TILE):
        some = close[start : start + _TILE]
        places[some], ties[some] = _settle(*_finalists(contests, some, grades, too_close), table.outcomes, pricing)
    winners = contests.entries.take(contests.starts.take(places) + np.arange(len(places)))
    return BestHolds(table, pricing, contests, places, contests.outcomes.take(winners), ties)


def expect(table: DrawTable, pricings: Sequence[Pricing]) -> None:
    """Say which pays are coming, so that one shortlist serves them all from the first."""
    if len(pricings) > FULL_READS_PER_SHORTLIST:
        _history(table).cover(table, np.array([pricing.pays / pricing.ticks for pricing in pricings]))


class _History:
    """The pays that one table was lately asked about, and its shortlist."""

    def __init__(self, table: DrawTable) -> None:
        self._all_holds = Contests.of_all_holds(table)
        self._recent: deque[Floats] = deque(maxlen=_PAYS_REMEMBERED)
        self._full_reads = 0
        self._shortlist: Shortlist | None = None

    def contests_for(self, table: DrawTable, pays: Floats) -> Contests:
        self._recent.append(pays)
        if (listed := self._shortlist) and listed.covers(pays):
            return listed
        self._full_reads += 1
        if self._full_reads <= FULL_READS_PER_SHORTLIST:
            return self._all_holds
        self._full_reads = 0
        recent = np.array([pays, *self._recent.copy()])  # Other threads may be asking too.
        margins = _WIDENING * np.abs(recent)
        self._shortlist = listed = shortlist(table, (recent - margins).min(axis=0), (recent + margins).max(axis=0))
        return listed

    def cover(self, table: DrawTable, coming: Floats) -> None:
        low, high = coming.min(axis=0), coming.max(axis=0)
        if not ((listed := self._shortlist) and listed.covers(low) and listed.covers(high)):
            self._shortlist = shortlist(table, low, high)


_histories: WeakKeyDictionary[DrawTable, _History] = WeakKeyDictionary()


def _history(table: DrawTable) -> _History:
    return _histories.get(table) or _histories.setdefault(table, _History(table))


def _grade(contests: Contests, pricing: Pricing) -> tuple[Ints, int]:
    """A grade for each outcome, and how far apart two must be to stand in their true order.

    A grade is the bits of a value summed in 32-bit floats, with the last five cleared to make room for a place. No term
    is negative, so rounding moves it by at most one step for each term and three more.
    """
    pays = (pricing.pays - min(pricing.pays.min(), 0)).astype(np.float32)  # Adding to every pay changes no order.
    return (pays @ contests.rough_outcomes).view(np.int32) & ~_PLACE_MASK, 2 * (len(pays) + 3 + HOLDS)


def _screen(contests: Contests, grades: Ints, too_close: int) -> tuple[Ints, Bools]:
    """The place with the best grade in each contest, and whether the next best is too close to call."""
    count, entrants = len(contests.weights), contests.entrants
    places, close = np.empty(count, np.uint8), np.empty(count, bool)
    for start in range(0, count, _TILE):
        tile = slice(start, start + _TILE)
        best, second = np.full((2, len(places[tile])), -too_close - 1, np.int32)
        for place, row in enumerate(row[tile] for row in entrants if len(row) > start):
            entry = grades.take(row, mode="wrap")  # The quickest mode. No index is out of range.
            entry |= place
            leader, runner_up = best[: len(row)], second[: len(row)]
            np.maximum(runner_up, np.minimum(entry, leader), out=runner_up)
            np.maximum(leader, entry, out=leader)
        places[tile], close[tile] = best & _PLACE_MASK, best - second <= too_close
    return places, close


def _finalists(contests: Contests, some: Ints, grades: Ints, too_close: int) -> tuple[Ints, Ints, Ints]:
    """For each entrant close to the best, contest by contest: which of `some` it is in, its place and its outcome."""
    entrants = contests.entries.take(contests.starts[:, None] + some, mode="clip")
    entered = np.where(some < contests.lengths[:, None], grades.take(entrants), -too_close - 1)
    owners, places = np.nonzero((entered >= entered.max(axis=0) - too_close).T)
    return owners, places, contests.outcomes.take(entrants[places, owners])


def _settle(owners: Ints, places: Ints, finalists: Ints, outcomes: Ints, pricing: Pricing) -> tuple[Ints, Bools]:
    """By exact value and the tie rule: the place of each contest's winner, and whether it was tied."""
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    values = np.einsum("fc,c", outcomes.take(finalists, axis=0), pricing.pays)
    leads = values == np.maximum.reduceat(values, firsts)[owners]
    # Most ties are between holds with the same outcome, which the tie rule need not weigh.
    is_weighed = leads & np.logical_or.reduceat(finalists != finalists[firsts][owners], firsts)[owners]
    merits = leads.astype(np.int64)
    if is_weighed.any():
        merits[is_weighed] += _merits(outcomes, finalists[is_weighed], pricing)
    best = np.maximum.reduceat(merits * HOLDS + _PLACE_MASK - places, firsts)  # Of equal merits, the first place.
    return _PLACE_MASK - best % HOLDS, np.bincount(owners[leads]) > 1


def _merits(outcomes: Ints, chosen: Ints, pricing: Pricing) -> Ints:
    """A number for each chosen outcome: of two with equal values, the tie rule takes the one with the higher."""
    distinct, where = np.unique(chosen, return_inverse=True)
    keys = tie_breakers(pricing) @ outcomes[distinct].T
    for limb in range(LIMBS - 1):
        keys[limb + 1] += keys[limb] >> LIMB_BITS
        keys[limb] &= 2**LIMB_BITS - 1
    keys = np.vstack([keys[: LIMBS - 1 : -1], -keys[:LIMBS]])  # The last row counts most.
    order = np.lexsort(keys)
    merits = np.zeros(len(order), np.int64)
    merits[order[1:]] = np.cumsum(np.diff(keys[:, order]).any(axis=0))
    return np.asarray(merits[where])


def tie_breakers(pricing: Pricing) -> Ints:
    """Weights (3 + lines, categories) for the tie rule.

    Squared pays overflow 64 bits, so the first three rows hold them in 32-bit limbs, lowest first.
    Each further row picks out the categories of one line, from the senior line down.
    """
    squares = [pay**2 for pay in pricing.pays.tolist()]
    limbs = [[square >> LIMB_BITS * limb & 2**LIMB_BITS - 1 for square in squares] for limb in range(LIMBS)]
    return np.vstack([limbs, np.equal.outer(np.arange(pricing.lines), pricing.line_of)]).astype(np.int64)


@inlined
def prefers(outcomes: Ints, first: int, second: int, breakers: Ints) -> int:
    """The tie rule for kernels. Of two outcomes of equal value: 1 if it takes the first, -1 the second, 0 neither."""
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
