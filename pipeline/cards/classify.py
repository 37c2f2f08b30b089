"""Sorting every deal of a deck into its class. Here a set of cards is a 64-bit mask."""

import functools
from itertools import combinations

import numpy as np

from pipeline.arrays import Ints
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import HOLDS
from pipeline.cards.symmetry import DealClasses
from pipeline.jit import inlined, kernel

_CLUBS = 0x1111111111111
# Room for the classes when all suits play alike, and for the 3,162,510 of the least symmetric deck.
_FEW_SLOT_BITS, _MANY_SLOT_BITS = 19, 22


@functools.lru_cache(maxsize=4)
def classify(deck: Deck) -> tuple[DealClasses, Ints]:
    """The deck's classes, and the class of each hand by its number."""
    masks = _representatives(deck.size, deck.deal_count, *_symmetries(deck))
    distinct, class_of_hand = _sort_distinct(masks, deck)
    return DealClasses(_cards_of(distinct), np.bincount(class_of_hand).astype(np.int32)), class_of_hand


def classify_subsets(deck: Deck) -> Ints:
    """(32, classes): each subset of each representative, numbered so that those that play alike are equal."""
    held = np.arange(HOLDS)[:, None] >> np.arange(HAND_SIZE) & 1
    masks = held @ (1 << classify(deck)[0].deals.T.astype(np.int64))
    _replace_by_representatives(masks.reshape(-1), *_symmetries(deck))
    return _sort_distinct(masks.reshape(-1), deck)[1].reshape(masks.shape)


def _symmetries(deck: Deck) -> tuple[Ints, Ints]:
    suit_pairs = [pair for suits in deck.suit_groups for pair in combinations(suits, 2)]
    suitless = [sum(1 << card for card in group) for group in deck.suitless_groups]
    return np.array(suit_pairs, np.int64).reshape(-1, 2), np.array(suitless, np.int64)


@kernel
def _replace_by_representatives(masks: Ints, suit_pairs: Ints, suitless: Ints) -> None:
    suits = np.empty(4, np.int64)
    for index in range(len(masks)):
        masks[index] = _representative(masks[index], suit_pairs, suitless, suits)


@kernel
def _representatives(deck_size: int, deal_count: int, suit_pairs: Ints, suitless: Ints) -> Ints:
    masks = np.empty(deal_count, np.int64)
    suits = np.empty(4, np.int64)
    number = 0
    for e in range(4, deck_size):
        for d in range(3, e):
            for c in range(2, d):
                for b in range(1, c):
                    for a in range(b):
                        deal = 1 << a | 1 << b | 1 << c | 1 << d | 1 << e
                        masks[number] = _representative(deal, suit_pairs, suitless, suits)
                        number += 1
    return masks


@inlined
def _representative(deal: int, suit_pairs: Ints, suitless: Ints, suits: Ints) -> int:
    result = 0
    for index in range(len(suitless)):
        group = suitless[index]
        dealt, first = deal & group, group & -group
        deal ^= dealt
        while dealt:
            result |= first
            first <<= 1
            dealt &= dealt - 1
    for suit in range(4):
        suits[suit] = deal >> suit & _CLUBS
    for index in range(len(suit_pairs)):  # A sorting network within each group of suits.
        low, high = suit_pairs[index, 0], suit_pairs[index, 1]
        suits[low], suits[high] = min(suits[low], suits[high]), max(suits[low], suits[high])
    for suit in range(4):
        result |= suits[suit] << suit
    return result


def _sort_distinct(masks: Ints, deck: Deck) -> tuple[Ints, Ints]:
    """The distinct masks, ascending, and where each mask stands among them. Hashing first spares most of the sort."""
    distinct, rows = _number_distinct(masks, _FEW_SLOT_BITS if len(deck.suit_groups) == 1 else _MANY_SLOT_BITS)
    order, places = np.argsort(distinct), np.empty(len(distinct), np.int32)
    places[order] = np.arange(len(order))
    return distinct[order], places[rows]


@kernel
def _number_distinct(masks: Ints, bits: int) -> tuple[Ints, Ints]:
    slots, distinct = np.full(1 << bits, -1, np.int32), np.empty(1 << bits, np.int64)
    rows, count = np.empty(len(masks), np.int32), 0
    for index in range(len(masks)):
        slot = _find_slot(slots, bits, distinct, masks[index])
        if slots[slot] < 0:
            slots[slot], distinct[count], count = count, masks[index], count + 1
        rows[index] = slots[slot]
    return distinct[:count], rows


@inlined
def _find_slot(slots: Ints, bits: int, distinct: Ints, mask: int) -> int:
    last = (1 << bits) - 1
    slot = (mask ^ mask >> 29) * 0x2545F4914F6CDD1D >> 64 - bits & last
    while slots[slot] >= 0 and distinct[slots[slot]] != mask:
        slot = slot + 1 & last
    return slot


def _cards_of(masks: Ints) -> Ints:
    cards = np.empty((len(masks), HAND_SIZE), np.int8)
    for position in reversed(range(HAND_SIZE)):
        lowest = masks & -masks
        cards[:, position] = np.bitwise_count(lowest - 1)
        masks = masks ^ lowest
    return cards
