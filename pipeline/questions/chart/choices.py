"""What each deal offers a chart: its 32 holds, each with its shape, in the order in which a tie takes them.

Dealt Ks Qh Jd 5c 2c, the line "2 unsuited high cards" fits three holds: Ks Qh, Ks Jd and Qh Jd. A chart must say which
to keep without looking at their values, so one fixed rule, `tie_rule`, puts every deal's holds in order. All three keep
two cards, but Qh Jd can make three straights and the others only two, so it has the fewest gaps and comes first.

With that order stored, following a chart needs no cards at all. Each line is read once against the shapes (see
shapes.py). A deal is then played by the first line that fits any of its 32 shapes, with the first hold that it fits.

None of this depends on pays, so it is found once for a deck, in three steps: describe every hold of every deal, number
the distinct shapes, and sort each deal's holds.
"""

import functools
from dataclasses import dataclass

import numpy as np

from pipeline.cards.classify import deal_classes
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, JOKER, RANKS, SUIT_WORDS, TEN
from pipeline.cards.subsets import HOLD_ALL, HOLD_BITS, HOLD_SIZES, HOLDS
from pipeline.cards.symmetry import DealClasses
from pipeline.engine.scoring import are_wild, mask_of
from pipeline.runtime import cache
from pipeline.runtime.arrays import Bools, Ints

from .shapes import COUNT_BITS, MOST_FLUSH_PENALTIES, Shapes, neighbour_ranks, pack

_DEALS_AT_ONCE = 2048  # Few enough for their holds to stay in the processor's cache.


@dataclass(frozen=True)
class Choices:
    """Each deal's holds, in the order in which `tie_rule` takes them."""

    classes: DealClasses
    shapes: Shapes
    holds: Ints  # (classes, 32)
    shape_of: Ints  # (classes, 32)
    wild_holds: Ints  # (classes,) the hold of just the wild cards

    def shapes_of(self, holds: Ints) -> Ints:
        """The shape of one hold for each class."""
        return np.extract(self.holds == holds[:, None], self.shape_of)


def tie_rule(deck: Deck) -> str:
    rule = (
        "If a line fits in more than one way, keep the most cards; then the fewest gaps plus flush penalties "
        "(discards of a suited hold's suit, counting up to two); then the fewest such penalties; then the lowest "
        "cards, comparing the highest first. Of equal ranks, the lower is the one whose suit has fewer, then "
        "lower, cards in the deal"
    )
    groups = [" and ".join(SUIT_WORDS[suit].lower() for suit in group) for group in deck.suit_groups]
    return f"{rule}; after that, {' come below '.join(groups)}." if len(groups) > 1 else f"{rule}."


@functools.lru_cache(maxsize=2)
def load_choices(deck: Deck) -> Choices:
    return cache.cached(__name__, repr(deck), lambda: _list_choices(deck))


def _list_choices(deck: Deck) -> Choices:
    classes = deal_classes(deck)
    batches = [slice(start, start + _DEALS_AT_ONCE) for start in range(0, len(classes), _DEALS_AT_ONCE)]
    cards = classes.deals.T.astype(np.int32, order="C")
    # A key takes 8 bytes, so each batch keeps only its distinct ones, and which of them each hold has.
    seen, which = [], np.empty((HOLDS, len(classes)), np.uint16)
    for batch in batches:
        keys, which[:, batch] = np.unique(_describe_holds(deck, cards[:, batch]), return_inverse=True)
        seen.append(keys)
    shapes = Shapes(np.unique(np.concatenate(seen)), mask_of(deck.wild_ranks))

    # The tie rule as a number, the lowest first. Each factor leaves room for all that comes after it.
    flush = shapes.penalties["flush"]
    precedence = (((HAND_SIZE - shapes.size) * 16 + shapes.gaps + flush) * 4 + flush) * HOLDS
    holds = np.empty((len(classes), HOLDS), np.uint8)
    shape_of: Ints = np.empty(holds.shape, np.min_scalar_type(max(len(shapes.keys), 2**15)))
    for batch, keys in zip(batches, seen, strict=True):
        own = np.searchsorted(shapes.keys, keys)[which[:, batch]].T
        holds[batch] = np.argsort(precedence[own] + _heights(deck, cards[:, batch]).T)
        shape_of[batch] = np.take_along_axis(own, holds[batch], axis=1)
    return Choices(classes, shapes, holds, shape_of, (are_wild(deck, classes.deals) @ HOLD_BITS).astype(np.uint8))


def _over_holds(combine: np.ufunc, by_card: Ints | Bools) -> Ints:
    """From a number for each card of some deals (5, deals), their sum or union over each hold (32, deals)."""
    by_hold = np.zeros((1, by_card.shape[1]), np.int8)
    for numbers in by_card:  # The holds with this card are those so far, and the card.
        by_hold = np.vstack([by_hold, combine(by_hold, numbers)])
    return by_hold


def _describe_holds(deck: Deck, cards: Ints) -> Ints:
    """The key of each hold's shape (32, deals). `Shapes` says what the fields mean. Sets are masks."""
    is_wild, rank, suit_bit = are_wild(deck, cards), cards >> 2, 1 << (cards & 3)
    natural_suit_bit = suit_bit * ~is_wild
    wilds = _over_holds(np.add, is_wild)
    ranks = _over_holds(np.bitwise_or, (1 << rank) * ~is_wild)
    suits = _over_holds(np.bitwise_or, natural_suit_bit)
    naturals, has_one_suit = HOLD_SIZES[:, None] - wilds, np.bitwise_count(suits) == 1

    # A card that belongs to no royal counts as every suit, which no hold can then narrow to one.
    royal_suits = _over_holds(np.bitwise_or, np.where((rank >= TEN) & (cards < JOKER), suit_bit, 0b1111))
    wilds_by_suit = np.bincount([card % 4 for card in deck.wild_cards], minlength=4)
    wild_suits = (wilds_by_suit > wilds_by_suit.min()) @ HOLD_BITS[:4]

    # What a hold throws is what its opposite keeps, and that is as far from the last hold as it is from the first.
    thrown_ranks = ranks[::-1] * (np.bitwise_count(ranks) == naturals)
    for_a_straight, *within_reach = (near.take(ranks) & thrown_ranks for near in neighbour_ranks())
    thrown_of_suit = sum(bit == suits for bit in natural_suit_bit) - naturals
    return pack(
        _over_holds(np.add, (1 << COUNT_BITS * rank.astype(np.int64)) * ~is_wild),
        dealt_wilds=wilds[HOLD_ALL],
        wilds=wilds,
        jokers=_over_holds(np.add, cards >= JOKER),
        bonus_cards=_over_holds(np.add, np.isin(cards, deck.bonus_cards)),
        suited=np.bitwise_count(suits) <= 1,
        natural_royal=np.bitwise_count(royal_suits) == 1,
        wild_suit=has_one_suit & (suits & wild_suits > 0),
        flush_penalties=np.minimum(thrown_of_suit, MOST_FLUSH_PENALTIES) * has_one_suit,
        straight_penalties=np.bitwise_count(for_a_straight),
        clearance=sum(near == 0 for near in within_reach),
    )


def _heights(deck: Deck, cards: Ints) -> Ints:
    """(32, deals) from 0 to 31, for the end of the tie rule: of two holds, the one with the lower cards has less.

    The lowest card of a deal counts 1, the next 2, then 4, 8 and 16, so that the highest cards are compared first.
    """
    rank, suit = cards >> 2, cards & 3
    has_suit = ~np.isin(cards, [card for group in deck.suitless_groups for card in group])
    # A suit is stronger for having more of the deal's cards, and then higher ones.
    adds = (2 ** len(RANKS) + (1 << rank)) * has_suit
    suit_strength = (adds * (suit == suit[:, None])).sum(axis=1)
    suit_order = np.argsort(np.concatenate(deck.suit_groups))[suit]
    lower_cards = np.lexsort((suit_order, suit_strength, rank), axis=0).argsort(axis=0)
    return _over_holds(np.add, 1 << lower_cards)
