"""A deck: 52 cards less any ranks removed, its jokers, and which cards are wild."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pipeline.errors import InputError, quoted

from .notation import HAND_SIZE, JOKER, MAX_JOKERS, RANKS, TEN, card_name, parse_cards, rank_of, suit_of

FEWEST_RANKS = 3  # A deal and a draw take ten cards.


@dataclass(frozen=True)
class Deck:
    """Every deck numbers its cards alike, so a short one has gaps in its numbers."""

    wild_cards: tuple[int, ...] = ()  # Ascending. Jokers are always wild, and are not listed.
    jokers: int = 0
    without: tuple[int, ...] = ()  # Ascending: the ranks removed.
    # What a paytable's lines tell apart, beyond that. It leaves fewer deals that play alike.
    named_suits: tuple[tuple[int, ...], ...] = ()
    wilds_have_suits: bool = False
    bonus_cards: tuple[int, ...] = ()  # The cards that are not wild and that a line asks for by their suit.

    @classmethod
    def from_names(cls, wild: Iterable[str] = (), jokers: int = 0, without: Iterable[str] = ()) -> "Deck":
        """`wild` names whole ranks ("2") or single cards ("Js"), and `without` ranks or ranges of them ("2-5")."""
        if not 0 <= jokers <= MAX_JOKERS:
            raise InputError(f"a deck has 0 to {MAX_JOKERS} jokers, not {jokers}.")
        wild_cards = sorted({card for name in wild for card in _named_cards(name)})
        removed = sorted({rank for name in without for rank in _named_ranks(name)})
        if len(RANKS) - len(removed) < FEWEST_RANKS:
            raise InputError(f"a deck needs at least {FEWEST_RANKS} ranks, to deal five cards and draw five more.")
        for rank in set(map(rank_of, wild_cards)) & set(removed):
            raise InputError(f"the rank {RANKS[rank]} cannot be both wild and removed from the deck.")
        return cls(tuple(wild_cards), jokers, tuple(removed))

    @property
    def plain(self) -> "Deck":
        """Just its cards."""
        return Deck(self.wild_cards, self.jokers, self.without)

    @property
    def size(self) -> int:
        """One past the highest card's number."""
        return JOKER + self.jokers

    @property
    def cards(self) -> list[int]:
        return [card for card in range(self.size) if rank_of(card) not in self.without]

    @property
    def card_count(self) -> int:
        return self.size - 4 * len(self.without)

    @property
    def removed(self) -> int:
        """The cards of the ranks that it lacks, as a mask."""
        return sum(0b1111 << 4 * rank for rank in self.without)

    @property
    def deal_count(self) -> int:
        return math.comb(self.card_count, HAND_SIZE)

    @property
    def without_names(self) -> list[str]:
        return [RANKS[rank] for rank in self.without]

    @property
    def wild_count(self) -> int:
        return len(self.wild_cards) + self.jokers

    @property
    def wild_ranks(self) -> tuple[int, ...]:
        """The ranks that are wild in all four suits."""
        ranks = [rank_of(card) for card in self.wild_cards]
        return tuple(rank for rank in range(len(RANKS)) if ranks.count(rank) == 4)

    @property
    def wild_names(self) -> list[str]:
        singles = [card_name(card) for card in self.wild_cards if rank_of(card) not in self.wild_ranks]
        return [RANKS[rank] for rank in self.wild_ranks] + singles

    def is_wild(self, card: int) -> bool:
        return card >= JOKER or card in self.wild_cards

    def describe(self) -> str:
        without = f" (no {', '.join(self.without_names)})" if self.without else ""
        count = ("", "a joker", "two jokers", "three jokers", "four jokers", "five jokers")[self.jokers]
        wild = f", {' and '.join(self.wild_names)} wild" if self.wild_cards else ""
        jokers = f" and {count}" if count else ""
        return f"{self.card_count - self.jokers} cards{without}{jokers}{wild}"

    @property
    def suit_groups(self) -> list[list[int]]:
        """Groups of suits that play alike: the same ranks are wild in each, and no line tells them apart."""
        groups: dict[object, list[int]] = {}
        for suit in range(4):
            wild_in_suit = tuple(rank_of(card) for card in self.wild_cards if suit_of(card) == suit)
            groups.setdefault((wild_in_suit, *(suit in suits for suits in self.named_suits)), []).append(suit)
        return list(groups.values())

    @property
    def suitless_groups(self) -> list[range]:
        """Groups of cards that play alike: the jokers, and each wild rank whose suit no line asks for."""
        ranks = [] if self.wilds_have_suits else [rank for rank in self.wild_ranks if rank < TEN]
        groups = [range(4 * rank, 4 * rank + 4) for rank in ranks]
        return [*groups, range(JOKER, self.size)] if self.jokers else groups

    def take(self, cards: Sequence[int]) -> list[int]:
        """Check that the deck can supply these cards, and number the jokers among them apart."""
        jokers = iter(range(JOKER, self.size))
        if sum(card >= JOKER for card in cards) > self.jokers:
            raise InputError(f"too many jokers: this game has {self.jokers or 'none'}.")
        for card in cards:
            if rank_of(card) in self.without:
                raise InputError(f"{card_name(card)} is not in this deck of {self.describe()}.")
            if card < JOKER and cards.count(card) > 1:
                raise InputError(f"{card_name(card)} is there twice, and the deck has only one.")
        return [next(jokers) if card >= JOKER else card for card in cards]

    def parse_deal(self, text: str) -> list[int]:
        cards = parse_cards(text)
        if len(cards) != HAND_SIZE:
            raise InputError(f"a deal has five cards, and {quoted(text)} has {len(cards)}.")
        return self.take(cards)


def _named_ranks(name: str) -> Iterable[int]:
    ranks: list[int] = []
    for item in re.split("[ ,]+", name.strip().upper().replace("10", "T")):
        ends = re.fullmatch(f"([{RANKS}])S?(?:-([{RANKS}])S?)?", item)
        span = ends and range(RANKS.index(ends[1]), RANKS.index(ends[2] or ends[1]) + 1)
        if not span:
            raise InputError(f"{quoted(name)} is not a rank ('2') or a range of them from low to high ('2-5').")
        ranks += span
    return ranks


def _named_cards(name: str) -> Iterable[int]:
    rank = name.strip().upper().replace("10", "T")
    if len(rank) == 1 and rank in RANKS:
        return range(4 * RANKS.index(rank), 4 * RANKS.index(rank) + 4)
    cards = parse_cards(name)
    if len(cards) != 1 or cards[0] == JOKER:
        raise InputError(f"{quoted(name)} is not one rank ('2') or one card ('Js'). Jokers go in `jokers`.")
    return cards
