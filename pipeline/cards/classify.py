"""Sorting every deal of a deck into its class. Here a set of cards is a 64-bit mask."""

import functools
from itertools import combinations

import numpy as np

from pipeline.runtime.arrays import Ints

from .deck import Deck
from .notation import HAND_SIZE
from .subsets import BINOMIAL, KEEPS
from .symmetry import DealClasses

NO_CLASS = -1  # That of a hand with a card that the deck lacks.

_CLUBS = 0x1111111111111
_MASKS_AT_ONCE = 16_384  # Few enough to stay in the processor's cache from one step to the next.


@functools.lru_cache(maxsize=4)
def classify(deck: Deck) -> tuple[DealClasses, Ints]:
    """The deck's classes, and the class of each hand by its number."""
    hands = _all_hands(deck.size)
    representatives = _representatives(hands, deck)
    in_deck = hands & deck.removed == 0
    distinct = hands[(hands == representatives) & in_deck]
    class_of_hand = np.searchsorted(distinct, representatives).astype(np.int32)
    weights = np.bincount(class_of_hand[in_deck] if deck.without else class_of_hand)
    class_of_hand[~in_deck] = NO_CLASS
    return DealClasses(_cards_of(distinct), weights.astype(np.int32)), class_of_hand


def classify_subsets(deck: Deck) -> Ints:
    """(32, classes): each subset of each representative, numbered so that those that play alike are equal."""
    masks = KEEPS @ (1 << classify(deck)[0].deals.T.astype(np.int64))
    _, numbers = np.unique(_representatives(masks.reshape(-1), deck), return_inverse=True)
    return numbers.astype(np.int32).reshape(masks.shape)


def _all_hands(deck_size: int) -> Ints:
    """In the order of their numbers, which is also that of their masks."""
    masks = np.zeros(1, np.int64)
    for size in range(HAND_SIZE):
        masks = np.concatenate([masks[: BINOMIAL[card, size]] | 1 << card for card in range(deck_size)])
    return masks


def _representatives(masks: Ints, deck: Deck) -> Ints:
    suit_pairs = [pair for suits in deck.suit_groups for pair in combinations(suits, 2)]
    suitless = [sum(1 << card for card in group) for group in deck.suitless_groups]
    representatives = np.zeros_like(masks)
    for start in range(0, len(masks), _MASKS_AT_ONCE):
        cards = masks[start : start + _MASKS_AT_ONCE]
        result = representatives[start : start + _MASKS_AT_ONCE]
        for group in suitless:  # However many of them are there, they become the first so many.
            first = group & -group
            result |= (first << np.bitwise_count(cards & group).astype(np.int64)) - first
            cards = cards & ~group
        suits = [cards >> suit & _CLUBS for suit in range(4)]
        for low, high in suit_pairs:  # A sorting network within each group of suits.
            suits[low], suits[high] = np.minimum(suits[low], suits[high]), np.maximum(suits[low], suits[high])
        for suit in range(4):
            result |= suits[suit] << suit
    return representatives


def _cards_of(masks: Ints) -> Ints:
    cards = np.empty((len(masks), HAND_SIZE), np.int8)
    for position in reversed(range(HAND_SIZE)):
        lowest = masks & -masks
        cards[:, position] = np.bitwise_count(lowest - 1)
        masks = masks ^ lowest
    return cards
