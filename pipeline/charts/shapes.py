"""Holds as a player sees them. A *shape* is all that a chart line may ask about a hold."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from pipeline import cache
from pipeline.arrays import Bools, Ints
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, JOKER, RANKS, SUITS, TEN
from pipeline.cards.subsets import HOLDS
from pipeline.cards.symmetry import DealClasses
from pipeline.engine.scoring import STRAIGHTS, are_wild

COUNT_BITS = 3
_FIELD_BITS = {
    **{"dealt_wilds": 3, "wilds": 3, "jokers": 2, "suited": 1, "natural_royal": 1, "wild_suit": 1},
    **{"flush_penalties": 2, "straight_penalties": 3, "clearance": 2},
}
MOST_FLUSH_PENALTIES, MOST_CLEARANCE = 2, 3
_SUIT_NAMES = dict(zip(SUITS, ("clubs", "diamonds", "hearts", "spades"), strict=True))


@dataclass(frozen=True)
class Shapes:
    """Arrays with an entry for each shape. "Naturals" are the held cards that are not wild."""

    wild_ranks: int  # As a mask.
    rank_counts: Ints  # (shapes, 13) of the naturals
    dealt_wilds: Ints
    wilds: Ints
    jokers: Ints
    suited: Bools  # The naturals have at most one suit.
    natural_royal: Bools  # Taken at face value, all the held cards belong to one royal flush.
    wild_suit: Bools  # They are suited, in a suit that has more wild cards than another.
    # These describe the natural discards, where the held naturals all differ in rank.
    flush_penalties: Ints  # How many have the suit of a suited hold, up to MOST_FLUSH_PENALTIES.
    straight_penalties: Ints  # How many of their ranks could make a straight with the hold.
    clearance: Ints  # None is within this many ranks of a held card, up to MOST_CLEARANCE.

    def __getitem__(self, rows: Ints) -> "Shapes":
        return replace(self, **{name: getattr(self, name)[rows] for name in ("rank_counts", *_FIELD_BITS)})

    @functools.cached_property
    def naturals(self) -> Ints:
        return np.asarray(self.rank_counts.sum(axis=1))

    @functools.cached_property
    def size(self) -> Ints:
        return np.asarray(self.naturals + self.wilds)

    @functools.cached_property
    def most_alike(self) -> Ints:
        return np.asarray(self.rank_counts.max(axis=1))

    @functools.cached_property
    def packed_counts(self) -> Ints:
        return np.asarray(self.rank_counts @ (1 << COUNT_BITS * np.arange(len(RANKS))))

    @functools.cached_property
    def ranks(self) -> Ints:
        """As a mask."""
        return np.asarray((self.rank_counts > 0) @ (1 << np.arange(len(RANKS))))

    @functools.cached_property
    def distinct(self) -> Ints:
        return np.asarray(np.count_nonzero(self.rank_counts, axis=1))

    @functools.cached_property
    def fits_straight(self) -> Bools:
        return np.asarray(self._straights(STRAIGHTS) > 0)

    @functools.cached_property
    def gaps(self) -> Ints:
        """The straights lost, of the most that so many cards can make. One that needs a wild rank is lost."""
        possible = self._straights(tuple(ranks for ranks in STRAIGHTS if not ranks & self.wild_ranks))
        return np.asarray(np.maximum(HAND_SIZE + 1 - self.naturals - possible, 0))

    def _straights(self, straights: tuple[int, ...]) -> Ints:
        fitting = (self.ranks[:, None] & ~np.array(straights, np.int64) == 0).sum(axis=1)
        return np.asarray(fitting * (self.distinct == self.naturals))


@dataclass(frozen=True)
class HoldShapes:
    """Each deal's holds, in the order in which `tie_rule` takes them."""

    classes: DealClasses
    shapes: Shapes
    holds: Ints  # (classes, 32)
    shape_of: Ints  # (classes, 32)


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


def _list_choices(deck: Deck) -> HoldShapes:
    from pipeline.cards.classify import classify

    classes = classify(deck)[0]
    deals = classes.deals.astype(np.int64)
    keys = _shape_keys(deck, deals)
    distinct = np.sort(np.unique(keys, sorted=False))
    shape_of = np.searchsorted(distinct, keys).astype(np.int32)
    rank_counts = distinct[:, None] >> COUNT_BITS * np.arange(len(RANKS)) & 2**COUNT_BITS - 1
    fields = {name: distinct >> _offset(name) & 2**bits - 1 for name, bits in _FIELD_BITS.items()}
    fields |= {name: fields[name] > 0 for name, bits in _FIELD_BITS.items() if bits == 1}
    shapes = Shapes(sum(1 << rank for rank in deck.wild_ranks), rank_counts, **fields)
    # Sorting one small integer that ends in the hold is much faster than sorting the holds by it.
    merit = (
        ((HAND_SIZE - shapes.size) * 16 + shapes.gaps + shapes.flush_penalties) * 4 + shapes.flush_penalties
    ).astype(np.int16)[shape_of]
    heights = _over_subsets(np.add, (1 << _heights(deck, deals)).astype(np.int16))
    holds = np.sort((merit * HOLDS + heights).astype(np.int32) * HOLDS + np.arange(HOLDS, dtype=np.int32)) % HOLDS
    return HoldShapes(
        classes,
        shapes,
        holds.astype(np.uint8),
        np.take_along_axis(shape_of, holds, axis=1).astype(np.min_scalar_type(len(distinct))),
    )


def _offset(field: str) -> int:
    names = list(_FIELD_BITS)
    return COUNT_BITS * len(RANKS) + sum(_FIELD_BITS[name] for name in names[: names.index(field)])


def _shape_keys(deck: Deck, deals: Ints) -> Ints:
    """(classes, 32) each hold's rank counts and fields, packed."""
    wild = are_wild(deck, deals)
    counted = np.where(wild, 1 << _offset("wilds"), 1 << COUNT_BITS * (deals >> 2)) + (deals >= JOKER) * (
        1 << _offset("jokers")
    )
    keys = _over_subsets(np.add, counted) + (wild.sum(axis=1, keepdims=True) << _offset("dealt_wilds"))

    suit_bits = (1 << (deals & 3)).astype(np.uint8)
    suits, ranks = (
        _over_subsets(np.bitwise_or, bits * ~wild) for bits in (suit_bits, (1 << (deals >> 2)).astype(np.uint16))
    )
    unmatched = np.bitwise_count(ranks) == _over_subsets(np.add, (~wild).astype(np.uint8))
    one_suit, thrown_ranks = np.bitwise_count(suits) == 1, ranks[:, ::-1] * unmatched
    suit_mates = sum(((suits & (suit_bits * ~wild)[:, [at]]) > 0).astype(np.uint8) for at in range(HAND_SIZE))
    wild_counts = [sum(card % 4 == suit for card in deck.wild_cards) for suit in range(4)]
    wild_suits = sum(1 << suit for suit in range(4) if wild_counts[suit] > min(wild_counts))
    royal_suits = np.where((deals >> 2 >= TEN) & (deals < JOKER), suit_bits, 0b1111)
    wanted, *within = neighbour_ranks()
    fields = {
        "suited": np.bitwise_count(suits) <= 1,
        "natural_royal": np.bitwise_count(_over_subsets(np.bitwise_or, royal_suits)) == 1,
        "wild_suit": one_suit & (suits & wild_suits > 0),
        "flush_penalties": np.minimum(suit_mates - np.bitwise_count(ranks), MOST_FLUSH_PENALTIES) * one_suit,
        "straight_penalties": np.bitwise_count(wanted[ranks] & thrown_ranks),
        "clearance": sum((near[ranks] & thrown_ranks == 0).astype(np.uint8) for near in within),
    }
    small = sum(np.asarray(value, np.uint32) << _offset(name) - _offset("suited") for name, value in fields.items())
    return np.asarray(keys + (np.asarray(small, np.int64) << _offset("suited")))


@functools.cache
def neighbour_ranks() -> list[Ints]:
    """For each mask of ranks: the others that could make a straight with them, then those within 1, 2 and 3."""
    masks = np.arange(2 ** len(RANKS))
    near = [np.bitwise_or.reduce([straight * ((masks & ~straight == 0) & (masks > 0)) for straight in STRAIGHTS])]
    spread = masks << 1 | masks >> len(RANKS) - 1  # With the ace at both ends.
    for _ in range(MOST_CLEARANCE):
        spread = spread | spread << 1 | spread >> 1
        near.append(spread >> 1 | (spread & 1) << len(RANKS) - 1)
    return [(each & ~masks & masks[-1]).astype(np.uint16) for each in near]


def _heights(deck: Deck, deals: Ints) -> Ints:
    """(classes, 5) each card's place in its deal, 0 for the lowest. Suit labels play no part."""
    has_suit = np.array([not any(card in group for group in deck.suitless_groups) for card in range(deck.size)])[deals]
    same_suit = (deals[:, :, None] & 3 == deals[:, None, :] & 3) & has_suit[:, None, :]
    strength = (same_suit * (2 ** len(RANKS) + (1 << (deals >> 2)))[:, None, :]).sum(axis=2)
    suit_places = np.argsort(np.concatenate(deck.suit_groups))
    return np.asarray(((deals >> 2 << 20 | strength) * 4 + suit_places[deals & 3]).argsort(axis=1).argsort(axis=1))


def _over_subsets(combine: np.ufunc, cards: Ints) -> Ints:
    """From a value for each card (classes, 5), one for each hold (classes, 32)."""
    holds = np.zeros((HOLDS, len(cards)), cards.dtype)
    for position in range(HAND_SIZE):
        combine(holds[: 1 << position], cards[:, position], out=holds[1 << position : 2 << position])
    return np.ascontiguousarray(holds.T)
