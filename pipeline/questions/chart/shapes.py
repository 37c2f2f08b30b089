"""Holds as a player sees them. A *shape* is all that a chart line may ask about a hold.

Dealt Ks Ts 9h 3s 2d, the hold Ks Ts has the shape: a king and a ten, suited, part of a royal, with one discard of its
suit and one that could have made a straight. Millions of holds share some thousands of shapes, so a line is read once
against the shapes, and never against a deal.
"""

import functools
from itertools import accumulate
from typing import Any

import numpy as np

from pipeline.cards.notation import HAND_SIZE, RANKS
from pipeline.engine.scoring import STRAIGHTS
from pipeline.runtime.arrays import Ints

COUNT_BITS = 3
MOST_FLUSH_PENALTIES, MOST_CLEARANCE = 2, 3

# A shape is packed into one integer, its *key*: the count of each rank, and then these fields, of so many bits each.
_FIELD_BITS = {
    "dealt_wilds": 3,
    "wilds": 3,
    "jokers": 3,
    "bonus_cards": 3,
    "suited": 1,
    "natural_royal": 1,
    "wild_suit": 1,
    "flush_penalties": 2,  # From here on they describe the discards.
    "straight_penalties": 3,
    "clearance": 2,
}
_OFFSETS = dict(zip(_FIELD_BITS, accumulate(_FIELD_BITS.values(), initial=COUNT_BITS * len(RANKS)), strict=False))


def pack(packed_counts: Ints, **fields: Any) -> Ints:
    """The keys of shapes with these counts of ranks, and these fields."""
    return sum((values.astype(np.int64) << _OFFSETS[name] for name, values in fields.items()), packed_counts)


class Shapes:
    """Arrays with an entry for each shape. *Naturals* are the held cards that are not wild."""

    def __init__(self, keys: Ints, wild_ranks: int) -> None:
        field: dict[str, Ints] = {
            name: (keys >> _OFFSETS[name] & 2**bits - 1).astype(np.int8) for name, bits in _FIELD_BITS.items()
        }
        self.keys, self.wild_ranks = keys, wild_ranks  # Sets of ranks are masks.
        self.dealt_wilds, self.wilds = field["dealt_wilds"], field["wilds"]
        self.jokers, self.bonus_cards = field["jokers"], field["bonus_cards"]
        self.suited = field["suited"] > 0  # The naturals have at most one suit.
        self.natural_royal = field["natural_royal"] > 0  # At face value, all the held cards belong to one royal.
        self.wild_suit = field["wild_suit"] > 0  # They are suited, in a suit that has more wild cards than another.

        # Of the natural discards, where the naturals all differ in rank: how many have the suit of a suited hold, how
        # many of their ranks could make a straight with it, and within how many ranks of a held card there is none.
        self.penalties = {"flush": field["flush_penalties"], "straight": field["straight_penalties"]}
        self.clearance = field["clearance"]

        every_rank = np.arange(len(RANKS))
        self.packed_counts = keys % 2 ** _OFFSETS["dealt_wilds"]
        self.rank_counts = (keys[:, None] >> COUNT_BITS * every_rank & 2**COUNT_BITS - 1).astype(np.int8)  # Naturals.
        self.ranks: Ints = (self.rank_counts > 0) @ (1 << every_rank)
        self.naturals: Ints = self.rank_counts.sum(axis=1)
        self.most_alike = self.rank_counts.max(axis=1)
        self.size: Ints = self.naturals + self.wilds
        self.distinct = np.bitwise_count(self.ranks)

        # A *gap* is a straight lost, of the most that so many cards can make. One that needs a wild rank is lost.
        straights = np.array(STRAIGHTS)[:, None]
        can_make = (self.ranks & ~straights == 0) & (self.distinct == self.naturals)
        self.fits_straight = can_make.any(axis=0)
        possible = (can_make & (straights & wild_ranks == 0)).sum(axis=0)
        self.gaps = np.maximum(HAND_SIZE + 1 - self.naturals - possible, 0)

    def __getitem__(self, rows: Ints) -> "Shapes":
        return Shapes(self.keys[rows], self.wild_ranks)

    def as_seen(self, rows: Ints, with_discards: bool) -> tuple["Shapes", Ints]:
        """The shapes that lines with or without conditions on discards can tell apart, and which each of `rows` is."""
        keys = self.keys[rows] if with_discards else self.keys[rows] % 2 ** _OFFSETS["flush_penalties"]
        distinct, which = np.unique(keys, return_inverse=True)
        return Shapes(distinct, self.wild_ranks), which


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
