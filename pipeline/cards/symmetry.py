"""Classes of deals: two deals are in one class when relabelling suits turns one into the other.

Ah Kh 9c 9d 2c plays just as As Ks 9h 9d 2h does, so only one of them is solved. That leaves 134,459 of the 2,598,960.

A class's *representative* is the deal whose suits, within each group that plays alike, are ordered by their ranks
(spades strongest), and whose suitless cards, such as jokers, are the first of their kind.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, rank_of, suit_of
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import kernel


@dataclass(frozen=True)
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
        relabelled = relabel(deck, deal)
        return self.row_of(relabelled), [relabelled.index(card) for card in sorted(relabelled, reverse=True)]


def kept_positions(hold: int, origins: Sequence[int]) -> tuple[int, ...]:
    """Where the cards that a representative's hold keeps are in a real deal. `origins` is as `find` gives it."""
    return tuple(sorted(position for bit, position in enumerate(origins) if hold >> bit & 1))


def relabel(deck: Deck, deal: Sequence[int]) -> list[int]:
    """What each card of the deal becomes in its class's representative."""
    becomes: dict[int, int] = {}
    for group in deck.suitless_groups:
        becomes.update(zip([card for card in deal if card in group], group, strict=False))
    suited = [card for card in deal if card not in becomes]
    strength = [sum(1 << rank_of(card) for card in suited if suit_of(card) == suit) for suit in range(4)]
    for suits in deck.suit_groups:
        new_suit = dict(zip(sorted(suits, key=strength.__getitem__), suits, strict=True))
        becomes.update({c: 4 * rank_of(c) + new_suit[suit_of(c)] for c in suited if suit_of(c) in suits})
    return [becomes[card] for card in deal]


def relabel_many(deck: Deck, deals: Ints) -> tuple[Ints, Ints]:
    """As `find`, for many deals: their representatives (n, 5), and the origin of each card of those."""
    first_alike, suit_group = np.full(deck.size, -1), np.zeros((4, 4), np.int64)
    for group in deck.suitless_groups:
        first_alike[group.start : group.stop] = group.start
    for suits in deck.suit_groups:
        suit_group[suits, : len(suits)] = suits
    return _relabel(deals, first_alike, suit_group)


@kernel
def _relabel(deals: Ints, first_alike: Ints, suit_group: Ints) -> tuple[Ints, Ints]:
    """A suited card takes the suit that is as far up its group as its own suit is by strength."""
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
