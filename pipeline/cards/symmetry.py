"""Classes of deals: two deals are in one class when relabelling suits turns one into the other.

A class's representative is the deal whose suits, within each group that plays alike, are ordered by
their ranks (spades strongest), and whose suitless cards are the first of their kind.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.cards.deck import Deck
from pipeline.cards.notation import rank_of, suit_of
from pipeline.runtime.arrays import Ints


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
