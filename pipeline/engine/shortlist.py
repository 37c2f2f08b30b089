"""Dropping the holds that cannot win, and choosing among the rest for many sets of prices at once.

An outcome is worth the sum of its *traits*, such as its chance of a flush, each times a price. A *box* gives every
price a lowest and a highest value. Take the hold that is best in the middle of the box. Any other that is worse even in
the corner of the box that suits it most can never win or tie, and is dropped.

Dealt Js Jh 9c 5d 2c in Jacks or Better, only the jacks survive any sensible box. Dealt Jh Js 9s 4s 2s, the jacks and
the four spades both do, if a flush may also earn a multiplier: that is a *contest*, which the real prices must decide.
Thousands of deals are left with the same contest, since their holds have the same outcomes, and it is decided once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pipeline.cards.subsets import HOLD_SIZES, HOLDS
from pipeline.engine.pricing import Pricing
from pipeline.engine.tables import DrawTable
from pipeline.engine.ties import TIED, merits
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import inlined, kernel, vectorised

# Where the tie rule cannot tell holds apart by their outcomes, the earlier one here is played.
HOLDS_BY_PREFERENCE = np.argsort(-HOLD_SIZES, kind="stable").astype(np.uint8)

_ROUNDING = 1e-5  # Traits may be 32-bit floats, so a hold is dropped only if it loses by this share of its worth.
_COLUMNS_AT_ONCE = 32


class Box(NamedTuple):
    low: Floats  # (traits,)
    high: Floats

    def covers(self, other: "Box") -> bool:
        return bool(((self.low <= other.low) & (other.high <= self.high)).all())

    def joined(self, other: "Box") -> "Box":
        return Box(np.minimum(self.low, other.low), np.maximum(self.high, other.high))


class Contests(NamedTuple):
    """One after another. An entrant's *place* is where it stands in its own."""

    starts: Ints  # (contests + 1,) where each begins in `entrants`
    entrants: Ints  # Outcomes. Of two that are worth the same, the lower number wins.
    weights: Floats  # (contests,) the deals that have each

    @property
    def owners(self) -> Ints:
        """The contest of each entrant."""
        return np.repeat(np.arange(len(self.weights)), np.diff(self.starts))

    def places(self, worths: Floats) -> tuple[Ints, Bools]:
        """From worths (outcomes, columns): where each winner stands (contests, columns), and the columns with a tie."""
        places, tied = np.empty((len(self.weights), worths.shape[1]), np.uint8), np.zeros(worths.shape[1], np.bool_)
        _find_winners(self, np.ascontiguousarray(worths), places, tied)
        return places, tied

    def winners(self, places: Ints) -> Ints:
        return self.entrants.take(self.starts[:-1, None] + places)

    def are_tied(self, worths: Floats) -> Bools:
        """From worths (outcomes,): the contests in which another entrant is worth as much as the winner."""
        entered, firsts = worths[self.entrants], self.starts[:-1]
        best = np.maximum.reduceat(entered, firsts)[self.owners]
        return np.asarray(np.add.reduceat(entered >= best - TIED * np.abs(best), firsts) > 1)

    def tally(self, places: Ints, outcomes: int, weights: Floats | None = None) -> Floats:
        """(outcomes, columns) the deals that play each. `weights` may give each column its own."""
        deals = np.zeros((outcomes, places.shape[1]))
        _tally(
            self, places, np.broadcast_to(self.weights[:, None] if weights is None else weights, places.shape), deals
        )
        return deals

    def shares(self, worths: Floats) -> Floats:
        """(outcomes, columns) how often the best play has each outcome."""
        return self.tally(self.places(worths)[0], len(worths)) / float(self.weights.sum())

    def survivors(self, traits: Floats, box: Box, paired: int | None = None) -> Bools:
        """Of the entrants, given the traits (outcomes, traits).

        Only the first `paired` traits are compared hold against hold. The others, which should be small, are only
        allowed for, which is quicker.
        """
        middle, reach = (((box.high + sign * box.low) / 2).astype(traits.dtype) for sign in (1, -1))
        sizes, paired = np.abs(traits), paired or len(reach)
        worths, swings = traits @ middle, sizes[:, :paired] @ reach[:paired]
        allowances = _ROUNDING * (sizes @ np.abs(middle) + swings) + sizes[:, paired:] @ reach[paired:]
        survive, bounds = np.empty(len(self.entrants), np.bool_), np.column_stack([worths, swings, allowances])
        _sift(self.starts, self.entrants, np.ascontiguousarray(traits[:, :paired]), reach[:paired], bounds, survive)
        return survive

    def narrowed(self, traits: Floats, box: Box, paired: int | None = None) -> tuple["Contests", Ints, Floats]:
        """For a smaller box: the contests that are still open, the outcomes that their new numbers stand for, and the
        deals that play each outcome in all the others."""
        starts, weights, entrants = (
            np.zeros_like(self.starts),
            np.empty_like(self.weights),
            np.empty_like(self.entrants),
        )
        settled, still_open = np.zeros(len(traits)), Contests(starts, entrants, weights)
        count = _narrow(self, self.survivors(traits, box, paired), still_open, settled)
        is_open = np.bincount(entrants[: starts[count]], minlength=len(traits)) > 0
        numbers = (np.cumsum(is_open) - 1).take(entrants[: starts[count]])
        return Contests(starts[: count + 1], numbers, weights[:count]), np.flatnonzero(is_open), settled


def every_hold(table: DrawTable, rows: Ints | slice = slice(None)) -> Contests:
    """A contest of all 32 for each of these classes. An entry's number is then 32 times its class's place in `rows`,
    plus its hold's in HOLDS_BY_PREFERENCE."""
    entrants = table.hold_outcomes[:, rows][HOLDS_BY_PREFERENCE].T.ravel()
    return Contests(np.arange(0, len(entrants) + 1, HOLDS), entrants, np.empty(0))


def surviving_holds(table: DrawTable, traits: Floats, box: Box) -> Ints:
    """The entries of `every_hold` that can win in the box."""
    return np.flatnonzero(every_hold(table).survivors(traits, box))


class Candidates(NamedTuple):
    """The holds that can win in a box of prices for the categories. A shortlist inside it looks only at these."""

    box: Box
    holds: Ints  # As `surviving_holds` gives them.
    contests: Contests  # One for each class.

    @classmethod
    def within(cls, table: DrawTable, box: Box) -> "Candidates":
        kept = surviving_holds(table, table.outcomes.astype(np.float32), box)
        entrants = table.hold_outcomes[HOLDS_BY_PREFERENCE[kept % HOLDS], kept // HOLDS]
        return cls(box, kept, Contests(starts_of(np.bincount(kept // HOLDS)), entrants, np.empty(0)))


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The holds that are left for some classes of deals."""

    contests: Contests
    outcomes: Ints  # (outcomes,) for each number in the contests, one of the table's that it stands for
    contest_of: Ints  # (classes,)
    first_hold: Ints  # (classes,) where the class's holds start in `holds`
    holds: Ints  # For each class in turn, the hold in each place of its contest.

    @classmethod
    def of(cls, table: DrawTable, pricing: Pricing, kept: Ints, rows: Ints | slice = slice(None)) -> "Shortlist":
        """`kept` is as `surviving_holds` gives it. Outcomes that the pricing's lines cannot tell apart become one."""
        owners, holds = kept // HOLDS, HOLDS_BY_PREFERENCE[kept % HOLDS]
        own = table.hold_outcomes[holds, np.arange(len(table.classes))[rows][owners]]
        used = np.flatnonzero(np.bincount(own))
        counts = table.outcomes[used]
        squares = counts @ pricing.pays.astype(np.float64) ** 2
        merit = merits(np.zeros(len(used)).tolist(), squares.tolist(), pricing.by_line(counts).tolist())
        _, firsts, numbers = np.unique(-merit, return_index=True, return_inverse=True)
        number_of = np.zeros(len(table.outcomes), np.int32)
        number_of[used] = numbers
        sizes = np.bincount(owners)
        starts, entrants, contest_of = _distinct_contests(sizes, number_of[own])
        weights: Any = np.bincount(contest_of, table.classes.weights[rows])
        return cls(Contests(starts, entrants, weights), used[firsts], contest_of, starts_of(sizes)[:-1], holds)

    def holds_in(self, places: Ints) -> Ints:
        """Given a place for each contest, the hold there for each class."""
        return self.holds.take(self.first_hold + places.take(self.contest_of))


def shortlist_by_line(
    table: DrawTable, pricing: Pricing, traits_of_lines: Floats, box: Box, among: Candidates | None = None
) -> tuple[Shortlist, Floats]:
    """Where an outcome's traits are the means of its lines' (lines, traits). Also gives each outcome's line chances."""
    traits = table.outcomes.astype(np.float32) @ traits_of_lines[pricing.line_of].astype(np.float32)
    kept = among.holds[among.contests.survivors(traits, box)] if among else surviving_holds(table, traits, box)
    listed = Shortlist.of(table, pricing, kept)
    return listed, pricing.by_line(table.outcomes[listed.outcomes]) / table.scale


def distinct_rows(rows: Ints) -> tuple[Ints, Ints]:
    """As `np.unique(axis=0)` with its inverse, but ten times as fast for comparing rows as bytes."""
    as_bytes = np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, firsts, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
    return rows[firsts], inverse


def _distinct_contests(sizes: Ints, entrants: Ints) -> tuple[Ints, Ints, Ints]:
    """From a contest for each class: the starts and entrants of the distinct ones, longest first, and each class's."""
    firsts, contest_of, by_size = starts_of(sizes), np.empty(len(sizes), np.intp), list[Ints]()
    for size in np.flatnonzero(np.bincount(sizes))[::-1]:
        alike = np.flatnonzero(sizes == size)
        rows = entrants[firsts[alike, None] + np.arange(size)]
        if size > 1:
            distinct, which = distinct_rows(rows)
        else:  # Most classes, and this needs no sorting.
            is_used = np.bincount(rows[:, 0]) > 0
            distinct, which = np.flatnonzero(is_used)[:, None], (np.cumsum(is_used) - 1)[rows[:, 0]]
        contest_of[alike] = sum(map(len, by_size)) + which
        by_size.append(distinct)
    lengths = np.concatenate([np.full(*each.shape) for each in by_size])
    return starts_of(lengths), np.concatenate([each.ravel() for each in by_size], dtype=np.intp), contest_of


def starts_of(sizes: Ints | Sequence[int]) -> Ints:
    """Where lists of these sizes start when they are laid end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


@kernel
def _sift(starts: Ints, entrants: Ints, traits: Floats, reach: Floats, bounds: Floats, survive: Bools) -> None:
    """`bounds` has each outcome's worth in the middle of the box, how far that can swing, and its rounding."""
    for contest in range(len(starts) - 1):
        favourite = entrants[starts[contest]]
        for entry in range(starts[contest], starts[contest + 1]):
            if bounds[entrants[entry], 0] > bounds[favourite, 0]:
                favourite = entrants[entry]
        for entry in range(starts[contest], starts[contest + 1]):
            rival = entrants[entry]
            behind = bounds[favourite, 0] - bounds[rival, 0] - bounds[favourite, 2] - bounds[rival, 2]
            # Most holds at their best are below the favourite at its worst, which is quicker to see.
            is_near = behind <= bounds[favourite, 1] + bounds[rival, 1]
            survive[entry] = is_near and behind <= _most_gained(traits[rival], traits[favourite], reach)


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
def _most_gained(rival: Floats, favourite: Floats, reach: Floats) -> float:
    gain = reach[0] - reach[0]
    for trait in range(len(reach)):
        gain += abs(rival[trait] - favourite[trait]) * reach[trait]
    return float(gain)


@kernel
def _find_winners(contests: Contests, worths: Floats, places: Ints, tied: Bools) -> None:
    """Columns go in batches of a fixed size, which stay in the processor's cache."""
    outcomes, columns = worths.shape
    batch, level = np.zeros((outcomes, _COLUMNS_AT_ONCE)), np.empty(_COLUMNS_AT_ONCE)
    leaders = np.empty((3, _COLUMNS_AT_ONCE), np.int64)
    for first in range(0, columns, _COLUMNS_AT_ONCE):
        count = min(_COLUMNS_AT_ONCE, columns - first)
        for outcome in range(outcomes):
            for column in range(count):
                batch[outcome, column] = worths[outcome, first + column]
        leaders[2] = 0
        _find_in_batch(contests, batch, level, leaders, places[:, first : first + count])
        for column in range(count):
            tied[first + column] = leaders[2, column] != 0


@inlined
def _find_in_batch(contests: Contests, worths: Floats, level: Floats, leaders: Ints, places: Ints) -> None:
    """A leader is 32 times its outcome, plus its place. `leaders` has the lowest, the highest, and how they differ."""
    lowest, highest, differences = leaders[0], leaders[1], leaders[2]
    for contest in range(len(places)):
        entrants = contests.entrants[contests.starts[contest] : contests.starts[contest + 1]]
        for column in range(len(level)):
            level[column], lowest[column], highest[column] = -np.inf, 1 << 60, 0
        for entrant in entrants:
            worth = worths[entrant]
            for column in range(len(level)):
                level[column] = max(level[column], worth[column] - TIED * abs(worth[column]))
        for place in range(len(entrants)):
            worth, leader = worths[entrants[place]], entrants[place] * HOLDS + place
            for column in range(len(level)):
                leads = worth[column] >= level[column]
                lowest[column] = min(lowest[column], leader if leads else 1 << 60)
                highest[column] = max(highest[column], leader if leads else 0)
        for column in range(len(level)):
            differences[column] |= (lowest[column] ^ highest[column]) & -HOLDS
        for column in range(places.shape[1]):
            places[contest, column] = lowest[column] & HOLDS - 1


@kernel
def _tally(contests: Contests, places: Ints, weights: Floats, deals: Floats) -> None:
    for contest in range(len(places)):
        own, weight = places[contest], weights[contest]
        for place in range(contests.starts[contest + 1] - contests.starts[contest]):
            total = deals[contests.entrants[contests.starts[contest] + place]]
            for column in range(len(total)):
                total[column] += weight[column] if own[column] == place else 0.0
