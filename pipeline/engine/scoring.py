"""Which lines a final hand qualifies for. Pays play no part, so one scoring serves a whole game.

Ks Kh Kd 9c 9s qualifies for a full house, and also for three of a kind, two pair and a pair of kings. Which of them
pays it is left to pricing.py. With deuces wild, 2c Ks Kh 9c 9s qualifies for those too: each test asks how many cards
are missing from its hand, and whether the wild cards are enough to stand for them.
"""

# mypy: no-warn-return-any
# (NumPy types a comparison of arrays as Any.)

import functools
from collections.abc import Iterable

import numpy as np

from pipeline.cards.deck import Deck
from pipeline.cards.notation import ACE, HAND_SIZE, JOKER, JOKER_RANK, TEN
from pipeline.paytable.model import Game
from pipeline.paytable.pattern import ALL_RANKS, COLOURS, GROUP_SIZES, STRAIGHT_RANKS, Kind, Pattern
from pipeline.runtime.arrays import Bools, Ints


def mask_of(bits: Iterable[int]) -> int:
    """A set of ranks, suits or cards as one integer. Ranks 0 and 2, a deuce and a four, are 0b101."""
    return sum(1 << bit for bit in bits)


ROYAL_RANKS = 0b11111 << TEN
STRAIGHTS = tuple(map(mask_of, STRAIGHT_RANKS))


def are_wild(deck: Deck, cards: Ints) -> Bools:
    return np.array([deck.is_wild(card) for card in range(deck.size)])[cards]


def line_sets(game: Game, hands: Ints, are_dealt: Bools | bool = False) -> Ints:
    """For each hand (n, 5), a mask whose bit i says that it qualifies for the game's line i.

    The order of its cards is not looked at: see places.py. A hand may show one card twice, as it can in Split Card.
    """
    with_wilds = as_shown = _FinalHands(game.deck, hands)
    if any(pattern.order or pattern.natural is not None for pattern in game.patterns):
        as_shown = _FinalHands(game.deck, hands, are_wilds_used=False)
    sets = np.zeros(len(hands), np.int64)
    for line, pattern in enumerate(game.patterns):
        qualify = (as_shown if pattern.order else with_wilds).qualify_for(pattern)
        if pattern.natural is not None:
            qualify = qualify & (as_shown.qualify_for(pattern) == pattern.natural)
        sets |= (qualify & are_dealt if pattern.dealt else qualify).astype(np.int64) << line
    return sets


class _FinalHands:
    """Many hands at once. Here "natural" means not wild; "shown" takes each card at face value.

    Where wild cards are not used, each stands for itself, and a joker for nothing.
    """

    def __init__(self, deck: Deck, hands: Ints, are_wilds_used: bool = True) -> None:
        cards = np.ascontiguousarray(hands.T, np.int16)
        self.ranks, self.suits = ranks, suits = np.minimum(cards >> 2, JOKER_RANK), cards & 3
        self.natural = natural = ~are_wild(deck, cards) if are_wilds_used else cards < JOKER
        self.deck, self.are_wilds_used = deck, are_wilds_used
        self.wilds = (HAND_SIZE - _count(natural)) * are_wilds_used
        self.are_whole = self.wilds + _count(natural) == HAND_SIZE
        self.shown = np.array([_count(ranks == rank) for rank in range(JOKER_RANK + 1)])
        self.naturals = np.array([_count((ranks == rank) & natural) for rank in range(ACE + 1)])
        self.natural_ranks = np.bitwise_or.reduce((1 << ranks) * natural)
        self.natural_suits = np.bitwise_or.reduce((1 << suits) * natural)
        self.natural_royal = (np.bitwise_or.reduce(1 << ranks) == ROYAL_RANKS) & (suits == suits[0]).all(axis=0)

    def qualify_for(self, pattern: Pattern) -> Bools:
        suits = pattern.suits or range(4)
        ranks = [rank for rank in pattern.ranks if rank not in self.deck.without]
        match pattern.kind:
            case Kind.FIVE_WILDS:
                return self.wilds == HAND_SIZE
            case Kind.ROYAL_FLUSH:
                return self.natural_royal & np.isin(self.suits[0], suits)
            case Kind.FOUR_TO_A_ROYAL:
                in_suit = [np.bitwise_or.reduce((1 << self.ranks) * (self.suits == suit)) for suit in suits]
                return self._any(np.bitwise_count(shown & ROYAL_RANKS) >= 4 for shown in in_suit)
            case Kind.WILD_ROYAL_FLUSH:
                return self._flush(suits) & self._fit([ROYAL_RANKS]) & ~self.natural_royal
            case Kind.STRAIGHT_FLUSH:
                return self._flush(suits) & self._fit(map(mask_of, pattern.straights))
            case Kind.FULL_HOUSE if pattern.ranks != ALL_RANKS or pattern.kickers:
                pairs = [rank for rank in pattern.kickers or ALL_RANKS if rank not in self.deck.without]
                return self._any(self._full_house(three, pair) for three in ranks for pair in pairs if pair != three)
            case Kind.FULL_HOUSE:
                return self._two_groups(3, 2)
            case Kind.FLUSH:
                return self._flush(suits)
            case Kind.STRAIGHT:
                return self._fit(STRAIGHTS)
            case Kind.FIVE_OF_ONE_COLOUR:
                return self._suits_within(mask_of(colour) for colour in COLOURS if set(colour) <= set(suits))
            case Kind.TWO_PAIR:
                return self._two_groups(2, 2)
        if pattern.kickers or pattern.suits:
            # A named card may be one of the four: four jacks always hold a black jack.
            may_be_inside = bool(pattern.kickers and pattern.suits)
            cases = [(rank, kicker) for kicker in pattern.kickers or ALL_RANKS for rank in ranks]
            held = {kicker: (self.ranks == kicker) & np.isin(self.suits, suits) for _, kicker in cases}
            return self._any(
                self._four_with(rank, kicker, held[kicker]) for rank, kicker in cases if rank != kicker or may_be_inside
            )
        return self._any(self._group(rank, GROUP_SIZES[pattern.kind]) for rank in ranks)

    def _group(self, rank: int, size: int) -> Bools:
        if size >= 4 and rank in self.deck.wild_ranks:  # Four Deuces takes four actual deuces.
            return self.shown[rank] >= size
        return self.naturals[rank] + self.wilds >= size

    def _four_with(self, rank: int, kicker: int, is_kicker: Bools) -> Bools:
        """A wild card can be the kicker as itself, but then it is no part of the four. `is_kicker` is (5, n)."""
        takes_a_wild = self.are_wilds_used and rank != kicker and rank not in self.deck.wild_ranks
        spare_wild = self._group(rank, 4 + takes_a_wild)
        natural_kicker = (is_kicker & self.natural).any(axis=0)
        wild_kicker = (is_kicker & ~self.natural).any(axis=0)
        return natural_kicker & self._group(rank, 4) | wild_kicker & spare_wild

    def _full_house(self, three: int, pair: int) -> Bools:
        return np.minimum(self.naturals[three], 3) + np.minimum(self.naturals[pair], 2) + self.wilds == 5

    def _two_groups(self, larger: int, smaller: int) -> Bools:
        most, next_most = self._two_commonest
        missing = np.maximum(larger - most, 0) + np.maximum(smaller - next_most, 0)
        return missing <= self.wilds

    def _flush(self, suits: Iterable[int]) -> Bools:
        return self._suits_within(1 << suit for suit in suits)

    def _suits_within(self, masks: Iterable[int]) -> Bools:
        """One of these sets of suits has all the natural cards."""
        return self.are_whole & self._any(self.natural_suits & ~mask == 0 for mask in masks)

    def _fit(self, straights: Iterable[int]) -> Bools:
        """The natural cards are all different, and lie within one of these straights whose ranks the deck has."""
        possible = (ranks for ranks in straights if not ranks & mask_of(self.deck.without))
        are_within = self._any(self.natural_ranks & ~ranks == 0 for ranks in possible)
        return are_within & self.are_whole & (self._two_commonest[0] <= 1)

    def _any(self, conditions: Iterable[Bools]) -> Bools:
        return functools.reduce(np.logical_or, conditions, np.zeros_like(self.are_whole))

    @functools.cached_property
    def _two_commonest(self) -> tuple[Ints, Ints]:
        most = next_most = np.zeros_like(self.wilds)
        for count in self.naturals:
            most, next_most = np.maximum(most, count), np.maximum(next_most, np.minimum(most, count))
        return most, next_most


def _count(cards: Bools) -> Ints:
    return cards.sum(axis=0, dtype=np.int8)
