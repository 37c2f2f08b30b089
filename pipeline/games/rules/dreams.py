"""Dream Card changes which deals come, and nothing about how to play one.

To As Ks Qs 4d the machine adds the card that makes the deal worth most: Js, for four to a royal. So each set of four
cards is one more deal of some class.
"""

import math
from typing import NamedTuple

import numpy as np

from pipeline.cards.classify import NO_CLASS, classify
from pipeline.cards.dealing import number_of
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import all_subsets
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import kernel


class Dreams(NamedTuple):
    cards: Ints  # For each set of four cards by its number: the fifth,
    classes: Ints  # and the class of the deal that they make, or NO_CLASS if the deck lacks one of them.
    weights: Ints  # (classes,) the sets of four that make each


def sets_of_four(deck: Deck) -> int:
    return math.comb(deck.card_count, HAND_SIZE - 1)


def choose_dreams(deck: Deck, ranks: Ints) -> Dreams:
    """`ranks` (classes,) is highest for the deal that is worth most."""
    fours = (1 << all_subsets(deck.size, HAND_SIZE - 1).astype(np.int64)).sum(axis=1)
    cards, classes = _best_fifths(fours, deck.size, classify(deck)[1], ranks)
    return Dreams(cards, classes, np.bincount(classes[classes != NO_CLASS], minlength=len(ranks)))


@kernel
def _best_fifths(fours: Ints, deck_size: int, class_of_hand: Ints, ranks: Ints) -> tuple[Ints, Ints]:
    cards, classes = np.empty(len(fours), np.int8), np.full(len(fours), NO_CLASS, np.int32)
    for four in range(len(fours)):
        best = -1
        for card in range(deck_size):
            if not fours[four] >> card & 1:
                deal = class_of_hand[number_of(fours[four] | 1 << card)]
                if deal != NO_CLASS and ranks[deal] > best:
                    best, cards[four], classes[four] = ranks[deal], card, deal
    return cards, classes
