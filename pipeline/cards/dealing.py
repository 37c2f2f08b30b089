"""Pieces of kernels that play with real cards. A set of cards is a 64-bit mask."""

import hashlib

import numpy as np

from pipeline.cards.classify import classify
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import BINOMIAL, all_subsets, hand_numbers
from pipeline.runtime import cache
from pipeline.runtime.arrays import Bools, Ints
from pipeline.runtime.jit import inlined, kernel

# Shifting this de Bruijn sequence left by each of 0 to 63 places leaves a different top six bits.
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
        place = np.uint64(int(rng.random() * (last + 1)))
        card = deck[place]
        deck[place], deck[np.uint64(last)] = deck[np.uint64(last)], card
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
    for place in range(1, size + 1):
        number += BINOMIAL[lowest_card(cards), place]
        cards &= cards - 1
    return number


@inlined
def held_cards(cards: int, hold: int) -> int:
    """Bit 0 of `hold` keeps the lowest card, and so on up."""
    held = 0
    for place in range(HAND_SIZE):
        held |= (cards & -cards) * (hold >> place & 1)
        cards &= cards - 1
    return held


def spread_holds(deck: Deck, holds: Ints) -> Ints:
    """From a hold for each class of deals, one for each deal by its number, in the form that `held_cards` takes."""
    holds = holds.astype(np.uint8)
    return cache.cached(
        __name__, f"{deck} {hashlib.sha256(holds.tobytes()).hexdigest()}", lambda: _spread_holds(deck, holds)
    )


def gather_holds(deals: Ints, hold_of_deal: Ints) -> Ints:
    """The reverse of `spread_holds`, for these representatives."""
    held = hold_of_deal[hand_numbers(deals)][:, None] >> np.arange(HAND_SIZE) & 1
    return np.asarray(held[:, ::-1] @ (1 << np.arange(HAND_SIZE)))


def _spread_holds(deck: Deck, holds: Ints) -> Ints:
    suitless, suit_group = np.zeros(deck.size, np.bool_), np.empty((4, 4), np.int64)
    for group in deck.suitless_groups:
        suitless[group.start : group.stop] = True
    for suits in deck.suit_groups:
        suit_group[suits, : len(suits)] = suits
    hold_of_hand = holds[classify(deck)[1]]
    return _spread(all_subsets(deck.size, HAND_SIZE), hold_of_hand, suitless, suit_group)


@kernel
def _spread(deals: Ints, holds: Ints, suitless: Bools, suit_group: Ints) -> Ints:
    """Relabelling keeps ranks, so only cards of one rank can change places, by the strength of their suits."""
    spread = np.empty(len(deals), np.uint8)
    strengths = np.empty(4, np.int64)
    keys = np.empty(HAND_SIZE, np.int64)
    for deal in range(len(deals)):
        for suit in range(4):
            strengths[suit] = suit
        for card in deals[deal]:
            strengths[card & 3] += int(not suitless[card]) << (card >> 2) + 2
        for place in range(HAND_SIZE):
            card, weaker = deals[deal, place], 0
            for other in range(4):
                weaker += suit_group[other, 0] == suit_group[card & 3, 0] and strengths[other] < strengths[card & 3]
            keys[place] = card if suitless[card] else card & ~3 | suit_group[card & 3, weaker]
        hold = 0
        for place in range(HAND_SIZE):
            position = 0
            for other in range(HAND_SIZE):
                position += keys[other] > keys[place]
            hold |= (holds[deal] >> position & 1) << place
        spread[deal] = hold
    return spread
