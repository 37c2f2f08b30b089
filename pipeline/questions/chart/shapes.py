"""Holds as a player sees them. A *shape* is all that a chart line may ask about a hold.

Dealt Ks Ts 9h 3s 2d, the hold Ks Ts has the shape: a king and a ten, suited, part of a royal, with one discard of its
suit and one that could have made a straight. Millions of holds share some thousands of shapes, so a line is read once
against the shapes, and never against a deal.
"""

import functools
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from pipeline.cards.notation import HAND_SIZE, RANKS
from pipeline.engine.scoring import STRAIGHTS
from pipeline.runtime.arrays import Bools, Ints

COUNT_BITS = 3
FIELD_BITS = {
    **{"dealt_wilds": 3, "wilds": 3, "jokers": 3, "bonus_cards": 3, "suited": 1, "natural_royal": 1, "wild_suit": 1},
    **{"flush_penalties": 2, "straight_penalties": 3, "clearance": 2},
}
# A shape is packed into one key: the count of each rank, and then these fields, which start at these bits.
OFFSETS = tuple(accumulate(FIELD_BITS.values(), initial=COUNT_BITS * len(RANKS)))[:-1]
MOST_FLUSH_PENALTIES, MOST_CLEARANCE = 2, 3


@dataclass(frozen=True)
class Shapes:
    """Arrays with an entry for each shape. "Naturals" are the held cards that are not wild."""

    wild_ranks: int  # As a mask.
    rank_counts: Ints  # (shapes, 13) of the naturals
    dealt_wilds: Ints
    wilds: Ints
    jokers: Ints
    bonus_cards: Ints
    suited: Bools  # The naturals have at most one suit.
    natural_royal: Bools  # Taken at face value, all the held cards belong to one royal flush.
    wild_suit: Bools  # They are suited, in a suit that has more wild cards than another.
    # These describe the natural discards, where the held naturals all differ in rank.
    flush_penalties: Ints  # How many have the suit of a suited hold, up to MOST_FLUSH_PENALTIES.
    straight_penalties: Ints  # How many of their ranks could make a straight with the hold.
    clearance: Ints  # None is within this many ranks of a held card, up to MOST_CLEARANCE.

    def __getitem__(self, rows: Ints) -> "Shapes":
        return replace(self, **{name: getattr(self, name)[rows] for name in ("rank_counts", *FIELD_BITS)})

    def as_seen(self, with_discards: bool) -> tuple["Shapes", Ints]:
        """The shapes that lines with or without conditions on discards can tell apart, and which of them each is."""
        key, on_discards = self.packed_counts, ("flush_penalties", "straight_penalties", "clearance")
        for name, offset in zip(FIELD_BITS, OFFSETS, strict=True):
            if with_discards or name not in on_discards:
                key = key | getattr(self, name).astype(np.int64) << offset
        _, firsts, inverse = np.unique(key, return_index=True, return_inverse=True)
        return self[firsts], inverse

    @functools.cached_property
    def naturals(self) -> Ints:
        return np.asarray(self.rank_counts.sum(axis=1))

    @functools.cached_property
    def size(self) -> Ints:
        return np.asarray(self.naturals + self.wilds)

    @functools.cached_property
    def most_alike(self) -> Ints:
        return np.asarray(self.rank_counts.max(axis=1), np.int64)

    @functools.cached_property
    def packed_counts(self) -> Ints:
        return np.asarray(self.rank_counts @ (1 << COUNT_BITS * np.arange(len(RANKS))))

    @functools.cached_property
    def ranks(self) -> Ints:
        """As a mask."""
        return np.asarray((self.rank_counts > 0) @ (1 << np.arange(len(RANKS))))

    @functools.cached_property
    def distinct(self) -> Ints:
        return np.asarray(np.count_nonzero(self.rank_counts, axis=1))

    @functools.cached_property
    def fits_straight(self) -> Bools:
        return np.asarray(self._straights(STRAIGHTS) > 0)

    @functools.cached_property
    def gaps(self) -> Ints:
        """The straights lost, of the most that so many cards can make. One that needs a wild rank is lost."""
        possible = self._straights(tuple(ranks for ranks in STRAIGHTS if not ranks & self.wild_ranks))
        return np.asarray(np.maximum(HAND_SIZE + 1 - self.naturals - possible, 0))

    def _straights(self, straights: tuple[int, ...]) -> Ints:
        fitting = (self.ranks[:, None] & ~np.array(straights, np.int64) == 0).sum(axis=1)
        return np.asarray(fitting * (self.distinct == self.naturals))


@functools.cache
def neighbour_ranks() -> list[Ints]:
    """For each mask of ranks: the others that could make a straight with them, then those within 1, 2 and 3."""
    masks = np.arange(2 ** len(RANKS))
    near = [np.bitwise_or.reduce([straight * ((masks & ~straight == 0) & (masks > 0)) for straight in STRAIGHTS])]
    spread = masks << 1 | masks >> len(RANKS) - 1  # With the ace at both ends.
    for _ in range(MOST_CLEARANCE):
        spread = spread | spread << 1 | spread >> 1
        near.append(spread >> 1 | (spread & 1) << len(RANKS) - 1)
    return [(each & ~masks & masks[-1]).astype(np.uint16) for each in near]
