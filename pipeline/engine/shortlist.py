"""Dropping the holds that cannot win, so that later solves weigh a few and not 32.

Dealt Jh Js 9s 4s 2s, the jacks are worth about 1.53 bets. The four spades are worth 1.19 if a flush pays 6, and 1.77 if
it pays 9. So while a search keeps the flush between 5 and 7, the jacks always win, and this deal need never be weighed
again. If the flush may reach 9, both holds must stay.

A range for each pay is a *box*. To sift a deal, take its favourite, the hold whose worst in the box is the highest. A
rival gains most on it in one corner: where each hand that the rival makes more often pays its highest, and each other
hand its lowest. A rival that is behind even there can never win or tie, and is dropped.

The holds that are left are the deal's *contest*, which the real pays must decide. Jd Jc 9c 4c 2c is left with the same
two outcomes, and so are thousands of other deals, so each distinct contest is kept once, weighted by its deals. All the
contests of a game, and the way back from their winners to real holds, are its *shortlist*.

A feature game values more than pays: the chance of earning a multiplier, say. So in general an outcome has *traits*,
each with a price, and its worth is their sum. In the ordinary game a trait is the chance of a hand, priced at its pay.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pipeline.cards.subsets import HOLDS, HOLDS_BY_PREFERENCE
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import kernel, vectorised

from .pricing import Pricing
from .tables import DrawTable
from .ties import TIED

_SAMPLED = 200  # Entrants, to find what traits are common.
_ROUNDING = 1e-5  # Traits may be 32-bit floats, so a hold is dropped only if it loses by this share of its worth.


class Box(NamedTuple):
    low: Floats  # (traits,)
    high: Floats

    @classmethod
    def around(cls, prices: Floats) -> "Box":
        """The smallest that holds all these (rows, traits)."""
        return cls(prices.min(axis=0).astype(float), prices.max(axis=0).astype(float))

    def covers(self, other: "Box") -> bool:
        return bool(((self.low <= other.low) & (other.high <= self.high)).all())

    def contains(self, prices: Floats) -> Bools:
        """Which of these rows."""
        return np.asarray(((self.low <= prices) & (prices <= self.high)).all(axis=1))

    def joined(self, other: "Box") -> "Box":
        return Box(np.minimum(self.low, other.low), np.maximum(self.high, other.high))


class Contests(NamedTuple):
    """Contests laid end to end. The *entrants* of one are its holds' outcomes, and each has a *slot* in it, from 0.

    With starts [0, 2, 3] and entrants [7, 4, 9], the first contest is between outcomes 7 and 4, and 9 has the second
    to itself. Many sets of prices are tried at once, each in its own column.
    """

    starts: Ints  # (contests + 1,) where each begins in `entrants`
    entrants: Ints  # Outcomes. Of two that are worth the same, the lower number wins.
    weights: Floats  # (contests,) the deals that have each

    @property
    def owners(self) -> Ints:
        """The contest of each entrant."""
        return np.repeat(np.arange(len(self.weights)), np.diff(self.starts))

    def picks(self, worths: Floats) -> tuple[Ints, Bools]:
        """From worths (outcomes, columns): each winner's slot (contests, columns), and the columns with a tie."""
        slots, rivalries = np.empty((len(self.weights), worths.shape[1]), np.uint8), np.zeros(worths.shape[1], np.int64)
        _find_winners(self, np.ascontiguousarray(worths), slots, rivalries)
        return slots, rivalries != 0

    def winners(self, slots: Ints) -> Ints:
        """The outcomes in these slots (contests, columns)."""
        return self.entrants.take(self.starts[:-1, None] + slots)

    def are_tied(self, worths: Floats) -> Bools:
        """From worths (outcomes,): the contests in which another entrant is worth as much as the winner."""
        entered, firsts = worths[self.entrants], self.starts[:-1]
        best = np.maximum.reduceat(entered, firsts)[self.owners]
        return np.add.reduceat(entered >= best - TIED * np.abs(best), firsts) > 1

    def tally(self, slots: Ints, outcomes: int, weights: Floats | None = None) -> Floats:
        """(outcomes, columns) the deals that play each. `weights` may give each column its own."""
        deals = np.zeros((outcomes, slots.shape[1]))
        weights = self.weights[:, None] if weights is None else weights
        _tally(self, slots, np.broadcast_to(weights, slots.shape), deals)
        return deals

    def shares(self, worths: Floats) -> Floats:
        """(outcomes, columns) how often the best play has each outcome."""
        return self.tally(self.picks(worths)[0], len(worths)) / float(self.weights.sum())

    def survivors(self, traits: Floats, box: Box, paired: int | None = None) -> Bools:
        """Which entrants can win somewhere in the box, given the traits (outcomes, traits).

        Comparing two holds trait by trait is the slow step, so it is done only for the first `paired`. The other
        traits, which should be small, are taken to go all against the favourite and all for the rival.
        """
        middle = ((box.high + box.low) / 2).astype(traits.dtype)
        reach = ((box.high - box.low) / 2).astype(traits.dtype)  # How far each price can be from the middle.
        paired = paired or len(reach)
        allowed = _ROUNDING * (np.abs(middle) + reach)
        allowed[paired:] += reach[paired:]
        worths, allowances, main = traits @ middle, np.abs(traits) @ allowed, np.ascontiguousarray(traits[:, :paired])
        # What all outcomes gain alike changes no order, so a swing is measured from a good but common one.
        sample = np.sort(main[self.entrants[:: len(self.entrants) // _SAMPLED | 1]], axis=0)
        gaps = main - sample[3 * len(sample) // 4]
        swings = np.abs(gaps, out=gaps) @ reach[:paired] + allowances
        bounds = np.stack([worths - swings, worths - allowances, worths + allowances, worths + swings])
        grades = (bounds[0] - bounds[0].min()).astype(np.float32).view(np.int32).astype(np.int64) << 32
        survive = np.zeros(len(self.entrants), np.bool_)
        _sift(self.starts, self.entrants, main, reach[:paired], grades + np.arange(len(grades)), bounds, survive)
        return survive

    def narrowed(self, traits: Floats, box: Box, paired: int | None = None) -> tuple["Contests", Ints, Floats]:
        """Sift again for a smaller box. A contest that is left with one entrant is *settled*, and the others are open.

        Gives the open contests, with their outcomes numbered afresh; the old number of each of those outcomes; and by
        old number, the deals of the settled contests that play each outcome.
        """
        room = Contests(np.zeros_like(self.starts), np.empty_like(self.entrants), np.empty_like(self.weights))
        settled = np.zeros(len(traits))
        count = _narrow(self, self.survivors(traits, box, paired), room, settled)
        outcomes, entrants = renumbered(room.entrants[: room.starts[count]])
        return Contests(room.starts[: count + 1], entrants, room.weights[:count]), outcomes, settled


def every_hold(table: DrawTable, rows: Ints | slice = slice(None)) -> Contests:
    """A contest of all 32 holds for each of these classes, in the order of HOLDS_BY_PREFERENCE.

    So entry 70 is for the third class of `rows` (70 // 32 = 2), and the hold with index 6 there (70 % 32).
    """
    entrants = table.hold_outcomes[HOLDS_BY_PREFERENCE, np.arange(len(table.classes))[rows, None]].ravel()
    return Contests(np.arange(0, len(entrants) + 1, HOLDS), entrants, np.empty(0))


_of_last_table = lru_cache(maxsize=1)(every_hold)  # Like paytables come one after another.


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The holds that are left for some classes of deals."""

    contests: Contests
    outcomes: Ints  # (outcomes,) for each number in the contests, one of the table's that it stands for
    contest_of: Ints  # (classes,)
    first_hold: Ints  # (classes,) where the class's holds start in `holds`
    holds: Ints  # For each class in turn, the hold in each slot of its contest.

    @classmethod
    def of(cls, table: DrawTable, pricing: Pricing, kept: Ints, rows: Ints | slice = slice(None)) -> "Shortlist":
        """From the entries of `every_hold` that are `kept`."""
        owners, holds = kept // HOLDS, HOLDS_BY_PREFERENCE[kept % HOLDS]
        used, entrants = renumbered(table.hold_outcomes[holds, np.arange(len(table.classes))[rows][owners]])
        # Number the outcomes by the tie rule, so that of two that are worth the same the lower number wins. Those
        # that the pricing's lines cannot tell apart get one number.
        counts = table.outcomes[used]
        squares = counts @ pricing.pays.astype(np.float64) ** 2
        keys = np.column_stack([squares, -pricing.by_line(counts)])
        order = np.lexsort(keys.T[::-1])
        is_first = np.append(True, np.diff(keys[order], axis=0).any(axis=1))
        firsts, numbers = order[is_first], (np.cumsum(is_first) - 1)[np.argsort(order)]
        sizes = np.bincount(owners)
        contests, contest_of = merge_contests(sizes, numbers.astype(np.int32)[entrants], table.classes.weights[rows])
        return cls(contests, used[firsts], contest_of, starts_of(sizes)[:-1], holds)

    def holds_in(self, slots: Ints) -> Ints:
        """Given a slot for each contest, the hold there for each class."""
        return self.holds.take(self.first_hold + slots.take(self.contest_of))


def shortlist_by_line(
    table: DrawTable, pricing: Pricing, traits_of_lines: Floats, box: Box
) -> tuple[Shortlist, Floats]:
    """Where an outcome's traits are the means of its lines' (lines, traits). Also gives each outcome's line chances."""
    traits = table.outcomes.astype(np.float32) @ traits_of_lines[pricing.line_of].astype(np.float32)
    listed = Shortlist.of(table, pricing, np.flatnonzero(_of_last_table(table).survivors(traits, box)))
    return listed, pricing.by_line(table.outcomes[listed.outcomes]) / table.scale


def distinct_rows(rows: Ints) -> tuple[Ints, Ints]:
    """As `np.unique(axis=0)` with its inverse, but ten times as fast for comparing rows as bytes."""
    as_bytes = np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, firsts, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
    return rows[firsts], inverse


def merge_contests(sizes: Ints, entrants: Ints, weights: Ints | Floats) -> tuple[Contests, Ints]:
    """From contests of these sizes, laid end to end: the distinct ones, longest first, and which each became."""
    firsts, contest_of, by_size = starts_of(sizes), np.empty(len(sizes), np.intp), list[Ints]()
    for size in range(sizes.max(initial=1), 0, -1):
        alike = np.flatnonzero(sizes == size)
        rows = entrants[firsts[alike, None] + np.arange(size)]
        # Most classes are left with one hold, and those need no sorting.
        distinct, which = distinct_rows(rows) if size > 1 else renumbered(rows[:, 0])
        contest_of[alike] = sum(map(len, by_size)) + which
        by_size.append(distinct.reshape(-1, size))
    starts = starts_of(np.concatenate([np.full(*each.shape) for each in by_size]))
    merged = np.concatenate(by_size, axis=None, dtype=np.intp)
    return Contests(starts, merged, np.bincount(contest_of, weights).astype(float)), contest_of


def renumbered(numbers: Ints) -> tuple[Ints, Ints]:
    """As `np.unique` with its inverse, for small numbers: [7, 4, 7] gives [4, 7] and [1, 0, 1]."""
    is_used = np.bincount(numbers) > 0
    return np.flatnonzero(is_used), (np.cumsum(is_used) - 1).take(numbers)


def starts_of(sizes: Ints | Sequence[int]) -> Ints:
    """Where lists of these sizes start when they are laid end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


@kernel
def _sift(
    starts: Ints, entrants: Ints, traits: Floats, reach: Floats, grades: Ints, bounds: Floats, survive: Bools
) -> None:
    """An outcome's grade has the bits of its `worst`, and below those its own number.

    Its worth is between `low` and `high` in the middle of the box, and between `worst` and `best` anywhere. Most holds
    at their best are below the favourite at its worst. The few that are *near* are listed first, and then compared
    trait by trait, so that no step branches on a worth, which the processor could not predict.
    """
    worst, low, high, best = bounds[0], bounds[1], bounds[2], bounds[3]
    near = np.empty(len(entrants), np.uint32)
    for contest in range(len(starts) - 1):
        first, end, top, count = np.uint64(starts[contest]), np.uint64(starts[contest + 1]), 0, 0
        for entry in range(first, end):
            top = max(top, grades[np.uint32(entrants[entry])])
        favourite = np.uint32(top)
        level = worst[favourite]
        for entry in range(first, end):
            near[np.uint32(count)] = entry
            count += best[np.uint32(entrants[entry])] >= level
        for index in range(count):
            rival = np.uint32(entrants[near[index]])
            survive[near[index]] = high[rival] + _most_gained(traits, rival, favourite, reach) >= low[favourite]


@kernel
def _narrow(contests: Contests, survive: Bools, still_open: Contests, settled: Floats) -> int:
    """Gives the number of contests that are still open."""
    count = 0
    for contest in range(len(contests.weights)):
        end = start = still_open.starts[count]
        for entry in range(contests.starts[contest], contests.starts[contest + 1]):
            still_open.entrants[end] = contests.entrants[entry]
            end += survive[entry]
        if end - start == 1:
            settled[still_open.entrants[start]] += contests.weights[contest]
        else:
            still_open.weights[count], still_open.starts[count + 1] = contests.weights[contest], end
            count += 1
    return count


@vectorised
def _most_gained(traits: Floats, rival: np.uint32, favourite: np.uint32, reach: Floats) -> float:
    """What the rival gains on the favourite between the middle of the box and the corner that suits it most."""
    gain = reach[0] - reach[0]  # A zero as wide as the traits, which keeps the sum in vectors.
    for trait in range(len(reach)):
        gain += abs(traits[rival, trait] - traits[favourite, trait]) * reach[trait]
    return float(gain)


@kernel
def _find_winners(contests: Contests, worths: Floats, slots: Ints, rivalries: Ints) -> None:
    """In each column, the *leaders* of a contest are the entrants within rounding of the best, whose worth is `level`.

    Each is coded as 32 times its outcome, plus its slot. So the lowest code is the winner by the tie rule, and if the
    highest has another outcome, there was a tie, which leaves some bit set in `rivalries`. Each loop over columns is
    simple enough to be vectorised.
    """
    level, lowest, highest = np.empty(len(rivalries)), np.empty_like(rivalries), np.empty_like(rivalries)
    for contest in range(len(slots)):
        entrants = contests.entrants[contests.starts[contest] : contests.starts[contest + 1]]
        for column in range(len(level)):
            level[column], lowest[column], highest[column] = -np.inf, 1 << 60, 0
        for entrant in entrants:
            worth = worths[entrant]
            for column in range(len(level)):
                level[column] = max(level[column], worth[column] - TIED * abs(worth[column]))
        for slot in range(len(entrants)):
            worth, leader = worths[entrants[slot]], entrants[slot] * HOLDS + slot
            for column in range(len(level)):
                leads = worth[column] >= level[column]
                lowest[column] = min(lowest[column], leader if leads else 1 << 60)
                highest[column] = max(highest[column], leader if leads else 0)
        for column in range(len(level)):
            rivalries[column] |= (lowest[column] ^ highest[column]) & -HOLDS
            slots[contest, column] = lowest[column] & HOLDS - 1


@kernel
def _tally(contests: Contests, slots: Ints, weights: Floats, deals: Floats) -> None:
    for contest in range(len(slots)):
        own, weight = slots[contest], weights[contest]
        for slot in range(contests.starts[contest + 1] - contests.starts[contest]):
            total = deals[contests.entrants[contests.starts[contest] + slot]]
            for column in range(len(total)):
                total[column] += weight[column] if own[column] == slot else 0.0
