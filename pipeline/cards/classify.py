"""Sorting every deal of a deck into its class, and every smaller set of cards too. Here a set is a 64-bit mask."""

import functools
from itertools import combinations
from typing import NamedTuple

import numpy as np

from pipeline.runtime import cache
from pipeline.runtime.arrays import Ints

from .deck import Deck
from .notation import HAND_SIZE
from .subsets import BINOMIAL, HOLD_ALL, HOLD_SIZES, HOLDS, first_rows
from .symmetry import DealClasses

NO_CLASS = -1  # That of a hand with a card that the deck lacks.

_CLUBS = 0x1111111111111
_MASKS_AT_ONCE = 16_384  # Few enough to stay in the processor's cache from one step to the next.


class SmallSets(NamedTuple):
    """The sets of up to four cards. Ah Kh and As Ks are in one class, whose weight is 4."""

    class_of: Ints  # (sets,) by their rows, as `first_rows` lays them out
    weights: Ints  # (classes,)


class DeckClasses(NamedTuple):
    deals: DealClasses
    small_sets: SmallSets
    subsets: Ints  # (31, classes) `subset_classes` of the representatives


@functools.lru_cache(maxsize=4)
def load_classes(deck: Deck) -> DeckClasses:
    return cache.cached(__name__, repr(deck), lambda: _find_classes(deck))


def deal_classes(deck: Deck) -> DealClasses:
    return load_classes(deck).deals


def _find_classes(deck: Deck) -> DeckClasses:
    *small, hands = _all_sets(deck.size)
    hands = hands[hands & deck.removed == 0] if deck.without else hands
    masks, weights = np.unique(_representatives(hands, deck), return_counts=True)
    deals = DealClasses(_cards_of(masks), weights.astype(np.int32))
    small_masks = _representatives(np.concatenate(small), deck)
    _, class_of, weights = np.unique(small_masks, return_inverse=True, return_counts=True)
    sets = SmallSets(class_of.astype(np.min_scalar_type(len(weights))), weights)
    return DeckClasses(deals, sets, subset_classes(deals.deals, sets, deck.size))


@functools.lru_cache(maxsize=4)
def class_of_hands(deck: Deck) -> Ints:
    """The class of each hand, by its number."""
    hands, masks = _all_sets(deck.size)[HAND_SIZE], (1 << deal_classes(deck).deals.astype(np.int64)).sum(axis=1)
    classes = np.searchsorted(masks, _representatives(hands, deck)).astype(np.int32)
    classes[hands & deck.removed != 0] = NO_CLASS
    return classes


def subset_classes(deals: Ints, sets: SmallSets, deck_size: int) -> Ints:
    """(31, deals) the class of what each hold keeps, but for holding all. Deals run from their highest card down."""
    numbers, starts = {0: np.zeros(len(deals), np.int32)}, first_rows(deck_size)
    for position in reversed(range(HAND_SIZE)):
        terms = BINOMIAL.T.astype(np.int32)[:, deals[:, position]]
        for lower_cards in range(0, HOLDS, 2 << position):
            numbers[lower_cards | 1 << position] = numbers[lower_cards] + terms[HOLD_SIZES[lower_cards] + 1]
    return np.array([sets.class_of[starts[HOLD_SIZES[hold]] :].take(numbers[hold]) for hold in range(HOLD_ALL)])


def _all_sets(deck_size: int) -> list[Ints]:
    """For each size up to five: in the order of their numbers, which is also that of their masks."""
    by_size: list[Ints] = [np.zeros(1, np.int64)]
    for size in range(HAND_SIZE):
        by_size.append(np.concatenate([by_size[size][: BINOMIAL[card, size]] | 1 << card for card in range(deck_size)]))
    return by_size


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
