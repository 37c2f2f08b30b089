"""What five cards are worth for high and for low."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pipeline.cards.notation import ACE, HAND_SIZE, RANKS, rank_of, suit_of
from pipeline.errors import InputError
from pipeline.questions.high_low.rules import BUG, NO_LOW, WHOLE_POT, Rules, divide_pot, parse_holds

HIGH_KINDS = (
    "High Card", "Pair", "Two Pair", "Three of a Kind", "Straight", "Flush", "Full House", "Four of a Kind",
    "Straight Flush", "Five Aces",
)  # fmt: skip
LOW_KINDS = (
    "No Low", "Five Aces", "Four of a Kind", "Full House", "Three of a Kind", "Two Pair", "Pair", "8 Low", "7 Low",
    "6 Low", "5 Low",
)  # fmt: skip

_GROUPINGS = {
    (1, 1, 1, 1, 1): "High Card",
    (2, 1, 1, 1): "Pair",
    (2, 2, 1): "Two Pair",
    (3, 1, 1): "Three of a Kind",
    (3, 2): "Full House",
    (4, 1): "Four of a Kind",
    (5,): "Five Aces",
}
_LOW_RANKS = (ACE, *range(RANKS.index("8") + 1))  # Best first.
_WHEEL = (3, 2, 1, 0, ACE)
_STRAIGHTS = (*(tuple(range(top, top - HAND_SIZE, -1)) for top in range(ACE, 3, -1)), _WHEEL)  # Best first.


@dataclass(frozen=True)
class Ranking:
    kind: str
    ranks: tuple[int, ...]  # In the order that they are compared.
    value: int  # Larger wins.
    bug: int | None  # The rank that the bug played as.

    def __str__(self) -> str:
        return f"{self.kind} ({'-'.join(RANKS[rank] for rank in self.ranks)})"


@dataclass(frozen=True)
class SeatShowdown:
    cards: list[int]
    high: Ranking
    low: Ranking | None
    high_share: Fraction
    low_share: Fraction
    chips: int | None


def rank_high(cards: Sequence[int]) -> Ranking:
    ranks = [rank_of(card) for card in cards if card != BUG]
    suited = len({suit_of(card) for card in cards if card != BUG}) == 1
    straight = next((run for run in _STRAIGHTS if len(set(ranks) & set(run)) == len(ranks)), None)
    bug = None
    if BUG in cards:
        bug = max(set(straight or range(ACE + 1)) - set(ranks)) if straight or suited else ACE
        ranks.append(bug)
    kind, ordered = _group(ranks)
    if straight or suited:
        kind = "Straight Flush" if straight and suited else "Straight" if straight else "Flush"
    compared = straight[:1] * HAND_SIZE if straight else ordered
    return Ranking(kind, straight or ordered, _pack(HIGH_KINDS.index(kind), compared), bug)


def rank_low(cards: Sequence[int], rules: Rules) -> Ranking | None:
    """None if the hand does not qualify."""
    ranks, bug = [rank_of(card) for card in cards if card != BUG], rank_high(cards).bug
    if bug is not None:
        bug = next(rank for rank in _LOW_RANKS if rank not in ranks) if rules == Rules.CARDROOM else bug
        ranks.append(bug)
    if not set(ranks) <= set(_LOW_RANKS) or (rules == Rules.CARDROOM and len(set(ranks)) < HAND_SIZE):
        return None
    kind, places = _group([_LOW_RANKS.index(rank) for rank in ranks])
    kind = f"{places[0] + 1} Low" if kind == "High Card" else kind
    value = _pack(LOW_KINDS.index(kind), [ACE - place for place in places])
    return Ranking(kind, tuple(_LOW_RANKS[place] for place in places), value, bug)


def kind_number(value: Any) -> Any:
    """The place in HIGH_KINDS or LOW_KINDS of a ranking's value, or of each in an array."""
    return value >> 4 * HAND_SIZE


def showdown(hands: Sequence[str], rules: Rules, pot: int | None = None) -> list[SeatShowdown]:
    """`hands` are in seat order, from the dealer's left."""
    seats, _ = parse_holds(hands)
    for player, cards in enumerate(seats, 1):
        if len(cards) != HAND_SIZE:
            raise InputError(f"a showdown takes five cards from each player, and player {player} has {len(cards)}.")
    highs, lows = [rank_high(cards) for cards in seats], [rank_low(cards, rules) for cards in seats]

    def divide(chips: int) -> list[tuple[int, int]]:
        won = [0] * len(seats), [0] * len(seats)
        divide_pot(chips, [high.value for high in highs], [low.value if low else NO_LOW for low in lows], *won)
        return list(zip(*won, strict=True))

    return [
        SeatShowdown(
            cards, high, low, Fraction(shares[0], WHOLE_POT), Fraction(shares[1], WHOLE_POT), pot and sum(chips)
        )
        for cards, high, low, shares, chips in zip(seats, highs, lows, divide(WHOLE_POT), divide(pot or 0), strict=True)
    ]


def _group(ranks: Sequence[int]) -> tuple[str, tuple[int, ...]]:
    """The kind that the ranks make by themselves, and the ranks with the largest group first."""
    counts = Counter(ranks)
    ordered = sorted(ranks, key=lambda rank: (counts[rank], rank), reverse=True)
    return _GROUPINGS[tuple(sorted(counts.values(), reverse=True))], tuple(ordered)


def _pack(kind: int, ranks: Sequence[int]) -> int:
    for rank in ranks:
        kind = kind << 4 | rank
    return kind
