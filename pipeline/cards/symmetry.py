"""Classes of deals: two deals are in one class when relabelling suits turns one into the other.

Ah Kh 9c 9d 2c plays just as As Ks 9h 9d 2h does, so only one of them is solved. That leaves 134,459 of the 2,598,960.

A class's *representative* is the deal whose suits, within each group that plays alike, are ordered by their ranks
(spades strongest), and whose suitless cards, such as jokers, are the first of their kind.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import kernel

from .deck import Deck
from .notation import HAND_SIZE


@dataclass(frozen=True, eq=False)
class DealClasses:
    deals: Ints  # (classes, 5) representatives, each from its highest card down; rows ascend
    weights: Ints  # (classes,) how many deals each stands for

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, rows: slice | Ints) -> "DealClasses":
        return DealClasses(self.deals[rows], self.weights[rows])

    def partition(self, index: int, count: int) -> "DealClasses":
        return self[len(self) * index // count : len(self) * (index + 1) // count]

    def row_of(self, representative: Sequence[int]) -> int:
        return bisect_left(self.deals, sorted(representative, reverse=True), key=np.ndarray.tolist)

    def find(self, deck: Deck, deal: Sequence[int]) -> tuple[int, list[int]]:
        """The row of a deal's class, and for each card of the representative, the position of the deal's own."""
        (representative,), (origins,) = relabel_many(deck, np.array([deal]))
        return self.row_of(representative.tolist()), origins.tolist()


def kept_positions(hold: int, origins: Sequence[int]) -> tuple[int, ...]:
    """Where the cards that a representative's hold keeps are in a real deal. `origins` is as `find` gives it."""
    return tuple(sorted(position for bit, position in enumerate(origins) if hold >> bit & 1))


def relabel(deck: Deck, deal: Sequence[int]) -> list[int]:
    """What each card of the deal becomes in its class's representative."""
    (representative,), (origins,) = relabel_many(deck, np.array([deal]))
    return list(representative[origins.argsort()].tolist())


def relabel_many(deck: Deck, deals: Ints) -> tuple[Ints, Ints]:
    """As `find`, for many deals: their representatives (n, 5), and the origin of each card of those."""
    first_alike, suit_group = np.full(deck.size, -1), np.zeros((4, 4), np.int64)
    for group in deck.suitless_groups:
        first_alike[group.start : group.stop] = group.start
    for suits in deck.suit_groups:
        suit_group[suits, : len(suits)] = suits
    if len(deals) == 1:  # That is not worth waiting for Numba.
        return _relabel(deals.astype(int), first_alike, suit_group)
    return _relabel_compiled(deals, first_alike, suit_group)


def _relabel(deals: Ints, first_alike: Ints, suit_group: Ints) -> tuple[Ints, Ints]:
    """A suited card takes the suit that is as far up its group as its own suit is by strength.

    `first_alike` has the first card of its kind for each suitless card, and -1 for the others. `suit_group` lists the
    suits that play like each.
    """
    representatives, origins = np.empty(deals.shape, np.int8), np.empty(deals.shape, np.int8)
    strengths, cards = np.empty(4, np.int64), np.empty(HAND_SIZE, np.int64)
    for row in range(len(deals)):
        for suit in range(4):
            strengths[suit] = suit
        for card in deals[row]:
            strengths[card & 3] += int(first_alike[card] < 0) << (card >> 2) + 2
        for position in range(HAND_SIZE):
            card, before = deals[row, position], 0
            if first_alike[card] < 0:
                for other in range(4):
                    before += suit_group[other, 0] == suit_group[card & 3, 0] and strengths[other] < strengths[card & 3]
                cards[position] = card & ~3 | suit_group[card & 3, before]
            else:
                for other in range(position):
                    before += first_alike[deals[row, other]] == first_alike[card]
                cards[position] = first_alike[card] + before
        for position in range(HAND_SIZE):
            higher = 0
            for other in range(HAND_SIZE):
                higher += cards[other] > cards[position]
            representatives[row, higher], origins[row, higher] = cards[position], position
    return representatives, origins


_relabel_compiled = kernel(_relabel)
