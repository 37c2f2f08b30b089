"""What a line of a paytable asks of a hand, however its name was spelt.

"Four Aces with 2-4" is a kind of hand (four of a kind) narrowed to some ranks (aces) and kickers (2, 3, 4). Two names
mean the same line if their patterns are equal. A pattern has one standard `name`, which reads back as itself.
"""

import re
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property

from pipeline.cards.deck import Deck
from pipeline.cards.notation import ACE, DEUCE, KING, SUIT_WORDS, TEN

ALL_RANKS = tuple(range(ACE + 1))

_SYMBOLS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A", "Joker"]
_PLURALS = [f"{symbol}s" for symbol in _SYMBOLS]
RANK_WORDS = [
    "Deuce", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten", "Jack", "Queen", "King", "Ace",
    "Joker",
]  # fmt: skip


class Kind(IntEnum):
    """Kinds of hand, from low to high."""

    NOTHING = 0
    ONE_PAIR = auto()
    FIVE_OF_ONE_COLOUR = auto()
    FOUR_TO_A_ROYAL = auto()
    TWO_PAIR = auto()
    THREE_OF_A_KIND = auto()
    STRAIGHT = auto()
    FLUSH = auto()
    FULL_HOUSE = auto()
    FOUR_OF_A_KIND = auto()
    STRAIGHT_FLUSH = auto()
    WILD_ROYAL_FLUSH = auto()
    FIVE_OF_A_KIND = auto()
    ROYAL_FLUSH = auto()
    FIVE_WILDS = auto()

    @property
    def title(self) -> str:
        return " ".join(word.lower() if word in ("OF", "TO", "A") else word.title() for word in self.name.split("_"))


class Order(IntEnum):
    """How a hand's cards must lie, from the least demanding."""

    ANY = 0
    REVERSIBLE = auto()  # A royal, rising or falling.
    SEQUENTIAL = auto()  # A royal rising from left to right, or four aces side by side as ACE$ has them.


GROUP_SIZES = {Kind.ONE_PAIR: 2, Kind.THREE_OF_A_KIND: 3, Kind.FOUR_OF_A_KIND: 4, Kind.FIVE_OF_A_KIND: 5}
SUITED_KINDS = (
    Kind.FIVE_OF_ONE_COLOUR,
    Kind.FOUR_TO_A_ROYAL,
    Kind.FLUSH,
    Kind.STRAIGHT_FLUSH,
    Kind.WILD_ROYAL_FLUSH,
    Kind.ROYAL_FLUSH,
)
STRAIGHT_RANKS = ((*ALL_RANKS[:4], ACE), *(ALL_RANKS[lowest : lowest + 5] for lowest in range(TEN + 1)))
COLOURS: dict[tuple[int, ...], str] = {(0, 3): "Black", (1, 2): "Red"}


@dataclass(frozen=True)
class Pattern:
    kind: Kind
    ranks: tuple[int, ...] = ALL_RANKS  # Ascending: those that a group, or a straight flush's cards, may have.
    kickers: tuple[int, ...] = ()  # Ascending: those of the fifth card beside a four, or of a full house's pair.
    suits: tuple[int, ...] = ()  # Ascending: those that a suited hand, or the kicker beside a four, must have.
    natural: bool | None = None  # True: it takes no wild card as another card. False: it cannot do without.
    dealt: bool = False  # It is the deal itself, and all five cards are held.
    order: Order = Order.ANY

    @cached_property
    def name(self) -> str:
        dealt = "Dealt " if self.dealt else ""
        if self.order and self.kind == Kind.FOUR_OF_A_KIND:
            return f"{dealt}ACE$"
        wildness = {None: "", True: "Natural ", False: "Wild "}[self.natural]
        order = f"{self.order.name.title()} " if self.order else ""
        hand = "Royal" if self.order else self._bare_name
        return dealt + wildness + order + hand + self._kickers_and_suits

    @cached_property
    def hand_id(self) -> str:
        return re.sub(r"[ -]", "_", self.name.lower().replace("ace$", "four aces in order"))

    @property
    def needs_more_than_ranks(self) -> bool:
        return self.kind == Kind.FIVE_OF_ONE_COLOUR or self != Pattern(self.kind, self.ranks, self.kickers)

    @property
    def suits_told_apart(self) -> tuple[int, ...]:
        """Suits that cannot be swapped with the others. Either colour may pay, but clubs go only with spades."""
        return self.suits or (min(COLOURS) if self.kind == Kind.FIVE_OF_ONE_COLOUR else ())

    @property
    def straights(self) -> list[tuple[int, ...]]:
        """The ranks of each straight that lies within its own."""
        return [ranks for ranks in STRAIGHT_RANKS if set(ranks) <= set(self.ranks)]

    @property
    def cards_named_by_suit(self) -> list[int]:
        """Its kickers of a colour, or every card of its suits."""
        return [4 * rank + suit for rank in self.kickers or ALL_RANKS for suit in self.suits]

    def is_all_wild(self, deck: Deck) -> bool:
        """It is four or five cards of a wild rank."""
        return GROUP_SIZES.get(self.kind, 0) >= 4 and set(self.ranks) <= set(deck.wild_ranks)

    def seniority(self, deck: Deck) -> tuple[object, ...]:
        """Sorts the higher, then the more specific, hand last. It takes a hand that two lines pay alike."""
        cases = len(self.ranks) * (len(self.kickers) or len(RANK_WORDS) + 1) * (len(self.suits) or 4)
        return (
            self.kind >= Kind.ROYAL_FLUSH,
            self.is_all_wild(deck),
            self.kind,
            self.order,  # From here on, the more demanding.
            self.dealt,
            -cases,
            (None, False, True).index(self.natural),
            self.ranks[::-1],  # The rest only breaks ties.
            self.kickers,
            self.suits,
        )

    @property
    def _bare_name(self) -> str:
        if self.kind == Kind.FULL_HOUSE and (self.ranks != ALL_RANKS or self.kickers):
            return f"{_name_ranks(self.ranks)} Full"
        if self.kind == Kind.FIVE_OF_ONE_COLOUR and self.suits:
            return f"Five {COLOURS[self.suits]} Cards"
        if self.ranks == ALL_RANKS:
            return self.kind.title
        if self.kind == Kind.STRAIGHT_FLUSH:
            return f"Straight Flush {_name_kickers(self.ranks)}"
        if self.kind != Kind.ONE_PAIR:
            return f"{self.kind.title.split()[0]} {_name_ranks(self.ranks)}"
        if len(self.ranks) > 1 and self.ranks == ALL_RANKS[self.ranks[0] :]:
            return f"{plural_word(self.ranks[0])} or Better"
        return f"Pair of {_name_ranks(self.ranks)}"

    @property
    def _kickers_and_suits(self) -> str:
        in_suits = f" in {' or '.join(SUIT_WORDS[suit] for suit in self.suits)}" if self.suits else ""
        if self.kind == Kind.FIVE_OF_ONE_COLOUR:
            return ""
        if self.kind == Kind.FULL_HOUSE and self.kickers:
            return f" of {_name_ranks(self.kickers)}"
        if self.kind != Kind.FOUR_OF_A_KIND or not (self.kickers or self.suits):
            return in_suits
        kicker = _name_kickers(self.kickers) or "Kicker"
        return f" with {COLOURS[self.suits]} {kicker}" if self.suits in COLOURS else f" with {kicker}{in_suits}"


NOTHING = Pattern(Kind.NOTHING)


def plural_word(rank: int) -> str:
    return RANK_WORDS[rank] + ("es" if RANK_WORDS[rank] == "Six" else "s")


def _name_ranks(ranks: tuple[int, ...]) -> str:
    def alone(rank: int) -> str:
        return plural_word(rank) if rank == DEUCE or rank > TEN else _PLURALS[rank]

    return " or ".join(alone(a) if a == b else f"{_PLURALS[a]}-{_PLURALS[b]}" for a, b in _runs(ranks))


def _name_kickers(kickers: tuple[int, ...]) -> str:
    def alone(rank: int) -> str:
        return RANK_WORDS[rank] if rank > TEN else _SYMBOLS[rank]

    return " or ".join(alone(a) if a == b else f"{_SYMBOLS[a]}-{_SYMBOLS[b]}" for a, b in _runs(kickers))


def _runs(ranks: tuple[int, ...]) -> list[tuple[int, int]]:
    """The first and last rank of each unbroken run. An ace without a king leads, as in A-4."""
    runs: list[tuple[int, int]] = []
    for rank in ranks:
        if runs and runs[-1][1] == rank - 1 and rank <= ACE:
            runs[-1] = (runs[-1][0], rank)
        else:
            runs.append((rank, rank))
    if ACE in ranks and KING not in ranks:
        runs.remove((ACE, ACE))
        joins_low_run = runs and runs[0][0] == DEUCE and runs[0][1] < TEN
        return [(ACE, runs[0][1]), *runs[1:]] if joins_low_run else [(ACE, ACE), *runs]
    return runs
