"""What five cards are worth for high and for low.

A ranking's value packs its kind and then its five ranks, four bits each, so that hands compare as integers. The bug
completes a straight or a flush, and is otherwise an ace: Jk 2c 3d 4h 5s is a 6-high straight, and by the standard rules
a 6 low too.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pipeline.cards.notation import ACE, HAND_SIZE, RANKS, rank_of, suit_of

from .rules import BUG, Rules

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

    @property
    def bug_name(self) -> str | None:
        return None if self.bug is None else RANKS[self.bug]

    def __str__(self) -> str:
        return f"{self.kind} ({'-'.join(RANKS[rank] for rank in self.ranks)})"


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
    kind, heights = _group([_LOW_RANKS.index(rank) for rank in ranks])
    kind = f"{heights[0] + 1} Low" if kind == "High Card" else kind
    value = _pack(LOW_KINDS.index(kind), [ACE - height for height in heights])
    return Ranking(kind, tuple(_LOW_RANKS[height] for height in heights), value, bug)


def kind_number(value: Any) -> Any:
    """The index in HIGH_KINDS or LOW_KINDS of a ranking's value, or of each in an array."""
    return value >> 4 * HAND_SIZE


def _group(ranks: Sequence[int]) -> tuple[str, tuple[int, ...]]:
    """The kind that the ranks make by themselves, and the ranks with the largest group first."""
    counts = Counter(ranks)
    ordered = sorted(ranks, key=lambda rank: (counts[rank], rank), reverse=True)
    return _GROUPINGS[tuple(sorted(counts.values(), reverse=True))], tuple(ordered)


def _pack(kind: int, ranks: Sequence[int]) -> int:
    for rank in ranks:
        kind = kind << 4 | rank
    return kind
