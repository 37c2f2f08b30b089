"""Which lines a final hand qualifies for. Pays play no part, so one scoring serves a whole game."""

import functools

import numpy as np

from pipeline.arrays import Bools, Ints
from pipeline.cards.deck import Deck
from pipeline.cards.notation import ACE, HAND_SIZE, JOKER, JOKER_RANK, TEN
from pipeline.paytable.model import Game
from pipeline.paytable.pattern import GROUP_SIZES, Kind, Pattern

# Sets of ranks, as masks.
ROYAL_RANKS = 0b11111 << TEN
STRAIGHTS = (1 << ACE | 0b1111, *(0b11111 << lowest for lowest in range(TEN + 1)))


def are_wild(deck: Deck, cards: Ints) -> Bools:
    return np.asarray(np.array([deck.is_wild(card) for card in range(deck.size)])[cards])


def line_sets(game: Game, hands: Ints) -> Ints:
    """For each hand (n, 5), a mask whose bit i says that it qualifies for the game's line i.

    A hand may show one card twice, as it can in Split Card.
    """
    features = _Hands(game.deck, hands)
    sets = np.zeros(len(hands), np.int64)
    for line, pattern in enumerate(game.patterns):
        sets |= features.qualify_for(pattern).astype(np.int64) << line
    return sets


class _Hands:
    """Many hands at once. Here "natural" means not wild; "shown" takes each card at face value."""

    def __init__(self, deck: Deck, hands: Ints) -> None:
        cards = np.ascontiguousarray(hands.T, np.int16)
        ranks = cards >> 2
        natural = ~are_wild(deck, cards)
        self.wild_ranks = deck.wild_ranks
        self.wilds = HAND_SIZE - _count(natural)
        self.shown = np.array([_count(ranks == rank) for rank in range(JOKER_RANK + 1)])
        self.naturals = np.array([_count((ranks == rank) & natural) for rank in range(ACE + 1)])
        self.natural_ranks = np.bitwise_or.reduce((1 << ranks) * natural)
        self.flush = np.bitwise_count(np.bitwise_or.reduce((1 << (cards & 3)) * natural)) <= 1
        self.natural_royal = (
            (np.bitwise_or.reduce(1 << ranks) == ROYAL_RANKS)
            & ((cards & 3) == (cards[0] & 3)).all(axis=0)
            & (cards < JOKER).all(axis=0)
        )

    def qualify_for(self, pattern: Pattern) -> Bools:
        match pattern.kind:
            case Kind.FIVE_WILDS:
                return np.equal(self.wilds, HAND_SIZE)
            case Kind.ROYAL_FLUSH:
                return np.asarray(self.natural_royal)
            case Kind.WILD_ROYAL_FLUSH:
                return np.asarray(self.flush & self._fit(ROYAL_RANKS) & ~self.natural_royal)
            case Kind.STRAIGHT_FLUSH:
                return np.asarray(self.flush & self._straight)
            case Kind.FULL_HOUSE:
                return self._two_groups(3, 2)
            case Kind.FLUSH:
                return np.asarray(self.flush)
            case Kind.STRAIGHT:
                return self._straight
            case Kind.TWO_PAIR:
                return self._two_groups(2, 2)
        if pattern.kickers:
            pairs = [(rank, kicker) for rank in pattern.ranks for kicker in pattern.kickers if kicker != rank]
            return _any([self._four_with(rank, kicker) for rank, kicker in pairs])
        return _any([self._group(rank, GROUP_SIZES[pattern.kind]) for rank in pattern.ranks])

    def _group(self, rank: int, size: int) -> Bools:
        if size >= 4 and rank in self.wild_ranks:  # Four Deuces takes four actual deuces.
            return np.asarray(self.shown[rank] >= size)
        return np.asarray(self.naturals[rank] + self.wilds >= size)

    def _four_with(self, rank: int, kicker: int) -> Bools:
        """A wild card can be the kicker as itself, but then it is no part of the four."""
        natural_kickers = self.naturals[kicker] if kicker <= ACE else 0
        wild_kicker = self.shown[kicker] > natural_kickers
        spare_wild = self._group(rank, 4 if rank in self.wild_ranks else 5)
        return np.asarray((natural_kickers > 0) & self._group(rank, 4) | wild_kicker & spare_wild)

    def _two_groups(self, larger: int, smaller: int) -> Bools:
        most, next_most = self._two_commonest
        missing = np.maximum(larger - most, 0) + np.maximum(smaller - next_most, 0)
        return np.asarray(missing <= self.wilds)

    def _fit(self, ranks: int) -> Bools:
        """The natural cards are all different, and all among these ranks."""
        return np.asarray((self.natural_ranks & ~ranks == 0) & (self._two_commonest[0] <= 1))

    @functools.cached_property
    def _straight(self) -> Bools:
        return _any([self._fit(ranks) for ranks in STRAIGHTS])

    @functools.cached_property
    def _two_commonest(self) -> tuple[Ints, Ints]:
        most = next_most = np.zeros_like(self.wilds)
        for count in self.naturals:
            most, next_most = np.maximum(most, count), np.maximum(next_most, np.minimum(most, count))
        return most, next_most


def _count(cards: Bools) -> Ints:
    return np.asarray(cards.sum(axis=0, dtype=np.int8))


def _any(conditions: list[Bools]) -> Bools:
    return functools.reduce(np.logical_or, conditions)
