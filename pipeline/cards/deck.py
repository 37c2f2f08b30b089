"""A deck: 52 cards, its jokers, and which cards are wild."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pipeline.cards.notation import HAND_SIZE, JOKER, RANKS, TEN, card_name, parse_cards, rank_of, suit_of
from pipeline.errors import InputError, quoted

MAX_JOKERS = 2


@dataclass(frozen=True)
class Deck:
    wild_cards: tuple[int, ...] = ()  # Ascending. Jokers are always wild, and are not listed.
    jokers: int = 0

    @classmethod
    def from_names(cls, wild: Iterable[str] = (), jokers: int = 0) -> "Deck":
        """`wild` names whole ranks ("2") or single cards ("Js")."""
        if not 0 <= jokers <= MAX_JOKERS:
            raise InputError(f"a deck has 0 to {MAX_JOKERS} jokers, not {jokers}.")
        return cls(tuple(sorted({card for name in wild for card in _named_cards(name)})), jokers)

    @property
    def size(self) -> int:
        return JOKER + self.jokers

    @property
    def deal_count(self) -> int:
        return math.comb(self.size, HAND_SIZE)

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
        jokers = ("", " and a joker", " and two jokers")[self.jokers]
        wild = f", {' and '.join(self.wild_names)} wild" if self.wild_cards else ""
        return f"52 cards{jokers}{wild}"

    @property
    def suit_groups(self) -> list[list[int]]:
        """Groups of suits that play alike, because the same ranks are wild in each."""
        groups: dict[tuple[int, ...], list[int]] = {}
        for suit in range(4):
            wild_in_suit = tuple(rank_of(card) for card in self.wild_cards if suit_of(card) == suit)
            groups.setdefault(wild_in_suit, []).append(suit)
        return list(groups.values())

    @property
    def suitless_groups(self) -> list[range]:
        """Groups of cards that play alike: the jokers, and each wild rank that is in no natural royal."""
        groups = [range(4 * rank, 4 * rank + 4) for rank in self.wild_ranks if rank < TEN]
        return [*groups, range(JOKER, self.size)] if self.jokers else groups

    def take(self, cards: Sequence[int]) -> list[int]:
        """Check that the deck can supply these cards, and number the jokers among them apart."""
        jokers = iter(range(JOKER, self.size))
        if sum(card >= JOKER for card in cards) > self.jokers:
            raise InputError(f"too many jokers: this game has {self.jokers or 'none'}.")
        for card in cards:
            if card < JOKER and cards.count(card) > 1:
                raise InputError(f"{card_name(card)} is there twice, and the deck has only one.")
        return [next(jokers) if card >= JOKER else card for card in cards]

    def parse_deal(self, text: str) -> list[int]:
        cards = parse_cards(text)
        if len(cards) != HAND_SIZE:
            raise InputError(f"a deal has five cards, and {quoted(text)} has {len(cards)}.")
        return self.take(cards)


def _named_cards(name: str) -> Iterable[int]:
    rank = name.strip().upper().replace("10", "T")
    if len(rank) == 1 and rank in RANKS:
        return range(4 * RANKS.index(rank), 4 * RANKS.index(rank) + 4)
    cards = parse_cards(name)
    if len(cards) != 1 or cards[0] == JOKER:
        raise InputError(f"{quoted(name)} is not one rank ('2') or one card ('Js'). Jokers go in `jokers`.")
    return cards
