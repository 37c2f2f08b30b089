"""What a line of a paytable asks of a hand, however its name was spelt."""

import re
from dataclasses import dataclass
from enum import IntEnum

from pipeline.cards.deck import Deck
from pipeline.cards.notation import ACE, DEUCE, KING, TEN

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
    ONE_PAIR = 1
    TWO_PAIR = 2
    THREE_OF_A_KIND = 3
    STRAIGHT = 4
    FLUSH = 5
    FULL_HOUSE = 6
    FOUR_OF_A_KIND = 7
    STRAIGHT_FLUSH = 8
    WILD_ROYAL_FLUSH = 9
    FIVE_OF_A_KIND = 10
    ROYAL_FLUSH = 11
    FIVE_WILDS = 12

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").title().replace(" Of A ", " of a ")


GROUP_SIZES = {Kind.ONE_PAIR: 2, Kind.THREE_OF_A_KIND: 3, Kind.FOUR_OF_A_KIND: 4, Kind.FIVE_OF_A_KIND: 5}


@dataclass(frozen=True)
class Pattern:
    kind: Kind
    ranks: tuple[int, ...] = ALL_RANKS  # Ascending: the ranks that the pair, three, four or five may have.
    kickers: tuple[int, ...] = ()  # Ascending: the ranks that the fifth card beside a four must have.

    @property
    def name(self) -> str:
        with_kicker = f" with {_name_kickers(self.kickers)}" if self.kickers else ""
        if self.ranks == ALL_RANKS:
            return self.kind.title + with_kicker
        if self.kind != Kind.ONE_PAIR:
            return f"{self.kind.title.split()[0]} {_name_ranks(self.ranks)}{with_kicker}"
        if len(self.ranks) > 1 and self.ranks == ALL_RANKS[self.ranks[0] :]:
            return f"{plural_word(self.ranks[0])} or Better"
        return f"Pair of {_name_ranks(self.ranks)}"

    @property
    def hand_id(self) -> str:
        return re.sub(r"[ -]", "_", self.name.lower())

    def seniority(self, deck: Deck) -> tuple[object, ...]:
        """Sorts the higher, then the more specific, hand last. It takes a hand that two lines pay alike."""
        all_wild = GROUP_SIZES.get(self.kind, 0) >= 4 and set(self.ranks) <= set(deck.wild_ranks)
        cases = len(self.ranks) * (len(self.kickers) or len(RANK_WORDS) + 1)
        return (self.kind >= Kind.ROYAL_FLUSH, all_wild, self.kind, -cases, self.ranks[::-1], self.kickers)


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
