"""Contests (see shortlist.py) for when only totals are wanted: how many deals play each outcome, and not which.

Of 9d 9c Ts Js Qd, either 9 makes the same straight draw, so the two are one entrant here. And once smaller boxes have
dropped their other holds, Ah Kh 9c 5d 2s and Ah Kh 8c 6d 3s may be left with the same two outcomes, and become one
contest. That leaves about a tenth as many to weigh.
"""

from typing import NamedTuple

import numpy as np

from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import kernel

from .shortlist import Box, Contests, renumbered, starts_of
from .ties import TIED

_HASH_FACTOR = 0x1E3779B97F4A7C15  # Any large odd number would do.


class Settled(NamedTuple):
    outcomes: Ints
    deals: Floats  # That play each, at any of the prices in question.


class Rivalries(NamedTuple):
    """Distinct contests of two or more different outcomes, each in ascending order."""

    contests: Contests
    outcomes: Ints  # For each number in the contests, the one that it had at first.

    @classmethod
    def of(cls, contests: Contests) -> tuple["Rivalries", Settled]:
        count = int(contests.entrants.max()) + 1
        entries = np.sort(contests.owners * count + contests.entrants)
        owners, entrants = np.divmod(entries[np.diff(entries, prepend=-1) > 0], count)
        sizes = np.bincount(owners)
        is_alone = sizes[owners] == 1
        deals = np.bincount(entrants[is_alone], contests.weights[sizes == 1], count).astype(float)
        outcomes, entrants = renumbered(entrants[~is_alone])
        still_open = Contests(starts_of(sizes[sizes > 1]), entrants, contests.weights[sizes > 1])
        return cls(_merged(still_open), outcomes), Settled(np.flatnonzero(deals), deals[deals > 0])

    def narrowed(self, traits: Floats, box: Box, paired: int | None = None) -> tuple["Rivalries", Settled]:
        """Those that a box leaves open. `traits` are those of `outcomes`, and the rest is as in `survivors`."""
        contests, still_open, deals = self.contests.narrowed(traits, box, paired)
        settled = Settled(self.outcomes[deals > 0], deals[deals > 0])
        return Rivalries(_merged(contests), self.outcomes[still_open]), settled

    def decided(self, worths: Floats) -> tuple[Floats, Bools]:
        """From worths (outcomes, columns): the deals that play each, in that shape, and the columns with a tie."""
        deals, leaders = np.zeros(worths.shape), np.zeros(worths.shape[1])
        _play_the_best(self.contests, worths, deals, leaders)
        return deals, leaders > len(self.contests.weights)

    def typical_gaps(self, traits: Floats) -> Floats:
        """(traits,) by how much rivals differ in each, in a sample of the contests."""
        starts, entrants, weights = self.contests
        some = starts[:-1][:: 1 + len(weights) // 200]
        return np.asarray(np.abs(traits[entrants[some]] - traits[entrants[some + 1]]).mean(axis=0))


def _merged(contests: Contests) -> Contests:
    room = Contests(np.zeros_like(contests.starts), np.empty_like(contests.entrants), np.zeros_like(contests.weights))
    count = _merge(contests, np.full(2 << len(contests.weights).bit_length(), -1, np.int32), room)
    return Contests(room.starts[: count + 1], room.entrants[: room.starts[count]], room.weights[:count])


@kernel
def _merge(contests: Contests, table: Ints, distinct: Contests) -> int:
    """Gives the number of distinct ones. Each is entered in a hash table, at its digest or the next free place."""
    count, last = 0, len(table) - 1
    for contest in range(len(contests.weights)):
        first, start = contests.starts[contest], distinct.starts[count]
        size, digest = contests.starts[contest + 1] - first, 0
        for slot in range(size):
            distinct.entrants[start + slot] = contests.entrants[first + slot]
            digest = (digest + contests.entrants[first + slot] + 1) * _HASH_FACTOR
        place, is_found = digest >> 32, False
        while not is_found:
            place = place + 1 & last
            if table[place] < 0:
                table[place], distinct.starts[count + 1], count = count, start + size, count + 1
            known = distinct.starts[table[place]]
            is_found = distinct.starts[table[place] + 1] - known == size
            for slot in range(size if is_found else 0):
                is_found &= distinct.entrants[known + slot] == distinct.entrants[start + slot]
        distinct.weights[table[place]] += contests.weights[contest]
    return count


@kernel
def _play_the_best(contests: Contests, worths: Floats, deals: Floats, leaders: Floats) -> None:
    """A contest's deals go to its first *leader*, an entrant within rounding of the best. Leaders are counted too."""
    level, unplayed = np.empty(len(leaders)), np.empty(len(leaders))
    for contest in range(len(contests.weights)):
        first, stop, weight = contests.starts[contest], contests.starts[contest + 1], contests.weights[contest]
        for column in range(len(level)):
            level[column], unplayed[column] = -np.inf, weight
        for entry in range(first, stop):
            outcome = np.uint64(contests.entrants[entry])
            for column in range(len(level)):
                own, so_far = worths[outcome, column] - TIED * abs(worths[outcome, column]), level[column]
                level[column] = own if own > so_far else so_far
        for entry in range(first, stop):
            outcome = np.uint64(contests.entrants[entry])
            for column in range(len(level)):
                leads = 1.0 if worths[outcome, column] >= level[column] else 0.0
                played = leads * unplayed[column]
                deals[outcome, column] += played
                unplayed[column] -= played
                leaders[column] += leads
