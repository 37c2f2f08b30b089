"""What each deal offers a chart: its 32 holds, each with its shape, in the order in which a tie takes them.

Dealt Ks Qh Jd 5c 2c, the line "2 unsuited high cards" fits three holds. A chart must say which to keep without looking
at their values, so one fixed rule puts every deal's holds in order, and a line takes the first that it fits: Qh Jd.
"""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pipeline.cards.classify import classify
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, JOKER, RANKS, SUITS, TEN
from pipeline.cards.subsets import HOLD_ALL, HOLD_SIZES, HOLDS
from pipeline.cards.symmetry import DealClasses
from pipeline.engine.scoring import STRAIGHTS, are_wild
from pipeline.questions.chart.shapes import (
    COUNT_BITS,
    FIELD_BITS,
    MOST_CLEARANCE,
    MOST_FLUSH_PENALTIES,
    OFFSETS,
    Shapes,
    neighbour_ranks,
)
from pipeline.runtime import cache
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import inlined, kernel

_DEALT_WILDS, _WILDS, _JOKERS, _BONUS, _SUITED, _NATURAL_ROYAL, _WILD_SUIT, _FLUSH, _STRAIGHT, _CLEARANCE = OFFSETS
_SUIT_NAMES = dict(zip(SUITS, ("clubs", "diamonds", "hearts", "spades"), strict=True))


@dataclass(frozen=True)
class HoldShapes:
    """Each deal's holds, in the order in which `tie_rule` takes them."""

    classes: DealClasses
    shapes: Shapes
    holds: Ints  # (classes, 32)
    shape_of: Ints  # (classes, 32)
    wild_holds: Ints  # (classes,) the hold of just the wild cards

    def shapes_of(self, holds: Ints) -> Ints:
        """The shape of one hold for each class."""
        shapes = np.empty(len(holds), np.int32)
        _find_shapes(self.holds, self.shape_of, holds.astype(np.uint8), shapes)
        return shapes


def tie_rule(deck: Deck) -> str:
    rule = (
        "If a line fits in more than one way, keep the most cards; then the fewest gaps plus flush penalties "
        "(discards of a suited hold's suit, counting up to two); then the fewest such penalties; then the lowest "
        "cards, comparing the highest first. Of equal ranks, the lower is the one whose suit has fewer, then "
        "lower, cards in the deal"
    )
    groups = [" and ".join(_SUIT_NAMES[SUITS[suit]] for suit in group) for group in deck.suit_groups]
    return f"{rule}; after that, {' come below '.join(groups)}." if len(groups) > 1 else f"{rule}."


@functools.lru_cache(maxsize=2)
def load_choices(deck: Deck) -> HoldShapes:
    return cache.cached(__name__, repr(deck), lambda: _list_choices(deck))


class _CardFacts(NamedTuple):
    """By card. A wild card has no bit for its rank or its suit."""

    counted: Ints  # What it adds to a key.
    rank_bits: Ints
    suit_bits: Ints
    royal_suits: Ints  # The bit of the suit whose royal it belongs to, or else every bit.
    strengths: Ints  # What it adds to its suit, for the tie rule: more cards, and then higher ones.
    suit_places: Ints
    wild_suits: int


class _RankFacts(NamedTuple):
    """By mask of ranks."""

    neighbours: Ints  # (4, masks) as `neighbour_ranks` gives them
    straights: Ints  # How many they can make, of those without a wild rank.
    sizes: Ints


def _list_choices(deck: Deck) -> HoldShapes:
    classes, masks = classify(deck)[0], np.arange(2 ** len(RANKS))
    wild_ranks = sum(1 << rank for rank in deck.wild_ranks)
    straights = sum((masks & ~ranks == 0) * (not ranks & wild_ranks) for ranks in STRAIGHTS)
    facts = _card_facts(deck), _RankFacts(np.array(neighbour_ranks()), np.asarray(straights), np.bitwise_count(masks))
    holds, scratch = np.empty((len(classes), HOLDS), np.uint8), tuple(np.zeros((7, HOLDS), np.int64))
    for capacity in (2**16, 2**20):
        shape_of = np.empty(holds.shape, np.min_scalar_type(capacity - 1))
        keys, slots = np.empty(capacity, np.int64), np.full(4 * capacity, -1, np.int32)
        if (found := _fill_choices(classes.deals, *facts, scratch, keys, slots, holds, shape_of)) < capacity:
            break
    rank_counts = (keys[:found, None] >> COUNT_BITS * np.arange(len(RANKS)) & 2**COUNT_BITS - 1).astype(np.int8)
    fields = {
        name: (keys[:found] >> offset & 2**bits - 1).astype(np.int8 if bits > 1 else bool)
        for (name, bits), offset in zip(FIELD_BITS.items(), OFFSETS, strict=True)
    }
    wild_holds = np.packbits(are_wild(deck, classes.deals), axis=1, bitorder="little").ravel()
    return HoldShapes(classes, Shapes(wild_ranks, rank_counts, **fields), holds, shape_of, wild_holds)


def _card_facts(deck: Deck) -> _CardFacts:
    cards = np.arange(deck.size)
    ranks, suit_bits, wild = cards >> 2, 1 << (cards & 3), are_wild(deck, cards)
    has_suit = [not any(card in group for group in deck.suitless_groups) for card in range(deck.size)]
    wild_counts = [sum(card % 4 == suit for card in deck.wild_cards) for suit in range(4)]
    marks = (cards >= JOKER) * (1 << _JOKERS) + np.isin(cards, deck.bonus_cards) * (1 << _BONUS)
    return _CardFacts(
        np.where(wild, 1 << _WILDS, 1 << COUNT_BITS * ranks) + marks,
        (1 << ranks) * ~wild,
        suit_bits * ~wild,
        np.where((ranks >= TEN) & (cards < JOKER), suit_bits, 0b1111),
        (2 ** len(RANKS) + (1 << ranks)) * has_suit,
        np.argsort(np.concatenate(deck.suit_groups))[cards & 3],
        sum(1 << suit for suit in range(4) if wild_counts[suit] > min(wild_counts)),
    )


@kernel
def _fill_choices(
    deals: Ints,
    cards: _CardFacts,
    ranks: _RankFacts,
    scratch: tuple[Ints, ...],
    keys: Ints,
    slots: Ints,
    holds: Ints,
    shape_of: Ints,
) -> int:
    """Returns how many shapes there are, or stops when `keys` is full. `slots` is a hash table of them."""
    hold_keys, merits, found = scratch[0], scratch[1], 0
    for deal in range(len(deals)):
        _describe_holds(deals[deal], cards, ranks, scratch)
        for hold in range(HOLDS):
            key, place = hold_keys[hold], 0
            slot = (key ^ key >> 29) * 0x2545F4914F6CDD1D >> 32 & len(slots) - 1
            while slots[slot] >= 0 and keys[slots[slot]] != key:
                slot = slot + 1 & len(slots) - 1
            if slots[slot] < 0:
                slots[slot], keys[found], found = found, key, found + 1
                if found == len(keys):
                    return found
            for other in range(HOLDS):
                place += merits[other] < merits[hold]
            holds[deal, place], shape_of[deal, place] = hold, slots[slot]
    return found


@inlined
def _describe_holds(deal: Ints, cards: _CardFacts, ranks: _RankFacts, scratch: tuple[Ints, ...]) -> None:
    """Fill in each hold's key, and its merit: `tie_rule` takes the lowest."""
    keys, merits, rank_sets, suit_sets, royal_suits, suit_counts, heights = scratch
    for position in range(HAND_SIZE):
        strength = 0
        for other in deal:
            strength += cards.strengths[other] * (other & 3 == deal[position] & 3)
        height = (deal[position] >> 2 << 20 | strength) * 4 + cards.suit_places[deal[position]]
        heights[position] = height * 8 + position
    keys[0] = merits[0] = 0
    for position in range(HAND_SIZE):  # The holds with this card are those before it, and the card.
        card, bit, lower = np.uint64(deal[position]), 1 << position, 0
        for other in range(HAND_SIZE):
            lower += heights[other] < heights[position]
        for hold in range(bit):
            keys[bit + hold], merits[bit + hold] = keys[hold] + cards.counted[card], merits[hold] + (1 << lower)
            rank_sets[bit + hold] = rank_sets[hold] | cards.rank_bits[card]
            suit_sets[bit + hold] = suit_sets[hold] | cards.suit_bits[card]
            royal_suits[bit + hold] = royal_suits[hold] | cards.royal_suits[card]
    for suits in range(16):  # The deal's natural cards in each suit. No cards, for several suits.
        suit_counts[suits] = 0
    for card in deal:
        suit_counts[cards.suit_bits[card]] += cards.suit_bits[card] > 0
    dealt_wilds = keys[HOLD_ALL] >> _WILDS & 7
    for hold in range(HOLDS):
        held = np.uint64(rank_sets[hold])
        suits = suit_sets[hold]
        naturals = HOLD_SIZES[hold] - (keys[hold] >> _WILDS & 7)
        unmatched, one_suit = ranks.sizes[held] == naturals, HOLD_SIZES[suits] == 1
        thrown = rank_sets[HOLD_ALL - hold] * unmatched
        flush = min(suit_counts[suits] - naturals, MOST_FLUSH_PENALTIES) * one_suit
        key = dealt_wilds << _DEALT_WILDS | flush << _FLUSH | int(HOLD_SIZES[suits] <= 1) << _SUITED
        key |= int(HOLD_SIZES[royal_suits[hold]] == 1) << _NATURAL_ROYAL
        key |= int(one_suit & (suits & cards.wild_suits > 0)) << _WILD_SUIT
        key |= np.int64(ranks.sizes[ranks.neighbours[0, held] & thrown]) << _STRAIGHT
        for reach in range(1, MOST_CLEARANCE + 1):
            key += int(ranks.neighbours[reach, held] & thrown == 0) << _CLEARANCE
        gaps = max(HAND_SIZE + 1 - naturals - ranks.straights[held] * unmatched, 0)
        keys[hold] += key
        merits[hold] += (((HAND_SIZE - HOLD_SIZES[hold]) * 16 + gaps + flush) * 4 + flush) * HOLDS


@kernel
def _find_shapes(holds: Ints, shape_of: Ints, chosen: Ints, shapes: Ints) -> None:
    for deal in range(len(chosen)):
        place = 0
        for other in range(HOLDS):
            place += other * (holds[deal, other] == chosen[deal])
        shapes[deal] = shape_of[deal, place]
