"""Pieces of kernels that play with real cards. A set of cards is a 64-bit mask."""

from __future__ import annotations  # Or naming `np.random` would import it.

import hashlib

import numpy as np

from pipeline.runtime import cache
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import inlined

from .classify import class_of_hands
from .deck import Deck
from .notation import HAND_SIZE
from .subsets import BINOMIAL, HOLD_BITS, KEEPS, all_subsets, hand_numbers
from .symmetry import relabel_many

# Shifting this de Bruijn sequence left by each of 0 to 63 bits leaves a different top six bits.
_DE_BRUIJN = 0x03F79D71B4CB0A89
_CARD_OF_TOP_BITS = np.argsort([_DE_BRUIJN << card >> 58 & 63 for card in range(64)]).astype(np.uint8)


@inlined
def lowest_card(cards: int) -> int:
    return _CARD_OF_TOP_BITS[(cards & -cards) * _DE_BRUIJN >> 58 & 63]  # type: ignore[no-any-return]


@inlined
def draw_cards(deck: Ints, left: int, count: int, rng: np.random.Generator) -> int:
    """Take cards at random from the first `left` of the deck, and move them behind those that remain."""
    cards = 0
    for last in range(left - 1, left - 1 - count, -1):
        index = np.uint64(int(rng.random() * (last + 1)))
        card = deck[index]
        deck[index], deck[np.uint64(last)] = deck[np.uint64(last)], card
        cards |= 1 << card
    return cards


@inlined
def draw_unseen(deck_size: int, seen: int, count: int, rng: np.random.Generator) -> int:
    cards = seen
    while count:
        card = 1 << int(rng.random() * deck_size)
        cards, count = cards | card, count - (cards & card == 0)
    return cards ^ seen


@inlined
def number_of(cards: int, size: int = HAND_SIZE) -> int:
    number = 0
    for index in range(1, size + 1):
        number += BINOMIAL[lowest_card(cards), index]
        cards &= cards - 1
    return number


@inlined
def held_cards(cards: int, hold: int) -> int:
    """Bit 0 of `hold` keeps the lowest card, and so on up."""
    held = 0
    for index in range(HAND_SIZE):
        held |= (cards & -cards) * (hold >> index & 1)
        cards &= cards - 1
    return held


def spread_holds(deck: Deck, holds: Ints) -> Ints:
    """From a hold for each class of deals, one for each deal by its number, in the form that `held_cards` takes."""
    holds = holds.astype(np.uint8)
    return cache.cached(
        __name__, f"{deck} {hashlib.sha256(holds.tobytes()).hexdigest()}", lambda: _spread_holds(deck, holds)
    )


def gather_holds(deals: Ints, hold_of_deal: Ints) -> Ints:
    """The reverse of `spread_holds`, for these representatives, whose cards run from high to low."""
    return np.asarray(KEEPS[hold_of_deal[hand_numbers(deals)]] @ HOLD_BITS[::-1])


def _spread_holds(deck: Deck, holds: Ints) -> Ints:
    _, origins = relabel_many(deck, all_subsets(deck.size, HAND_SIZE))
    class_holds = holds[class_of_hands(deck)]
    moved = [(class_holds >> bit & 1) << origins[:, bit].view(np.uint8) for bit in range(HAND_SIZE)]
    return np.asarray(sum(moved))
