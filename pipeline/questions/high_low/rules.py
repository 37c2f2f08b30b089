"""The table, the draw and the pot.

The game is five-card draw with one joker, the *bug*. Half the pot goes to the best high hand, and half to the best low
of five cards up to 8. So Kc Kd Ks 9c 9d and Ac 2d 3h 4s 7c split it, and with no such low the full house takes it all.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pipeline.cards.deck import Deck
from pipeline.cards.notation import ACE, HAND_SIZE, JOKER, format_cards, parse_cards, rank_of
from pipeline.errors import InputError

DECK = Deck(jokers=1)
BUG = JOKER
TABLE_SIZES = range(3, 9)
WHOLE_POT = 1680  # Half of it divides evenly among any number of players.
NO_LOW = 0


class Rules(StrEnum):
    STANDARD = "standard"
    CARDROOM = "cardroom"


class Policy(StrEnum):
    """How a seat plays in a simulation."""

    SHARE = "share"  # The computed draw; bets, raises and folds by pot share.
    CALL = "call"  # The computed draw; always checks or calls.
    NAIVE = "naive"  # Draws for high alone; always checks or calls.


@dataclass(frozen=True)
class SeatResult:
    """How a policy fared in a simulation."""

    policy: Policy
    chips_per_game: float
    standard_error: float
    chips: int
    folds: int
    bets_and_raises: int


def standard_error(count: int, total: float, squares: float) -> float:
    """Of the mean of so many samples, from their sum and the sum of their squares."""
    return math.sqrt(max(count * squares - total**2, 0) / (count - 1)) / count


def check_players(players: int, fewest: int = TABLE_SIZES.start) -> None:
    if not fewest <= players <= TABLE_SIZES[-1]:
        raise InputError(f"this takes {fewest} to {TABLE_SIZES[-1]} players, not {players}.")


def parse_holds(texts: Sequence[str], dead: str = "") -> tuple[list[list[int]], list[int]]:
    """Each player's cards, and the rest of the deck."""
    check_players(len(texts), fewest=2)
    holds = [parse_cards(text) for text in texts]
    seen = DECK.take([card for cards in (*holds, parse_cards(dead)) for card in cards])
    for player, hold in enumerate(holds, 1):
        if not (2 <= len(hold) <= HAND_SIZE or (len(hold) == 1 and rank_of(hold[0]) >= ACE)):
            raise InputError(
                f"player {player} cannot hold {format_cards(hold) or 'nothing'}. "
                "A player keeps two to five cards, or one if it is an ace or the bug."
            )
    return holds, [card for card in range(DECK.size) if card not in seen]


def divide_pot(pot: int, highs: Any, lows: Any, high_chips: Any, low_chips: Any) -> None:
    """Fill in each seat's chips, from the dealer's left. Larger values win. Kernels compile this too."""
    best_high, best_low, high_ties, low_ties = -1, NO_LOW, 0, 0
    for seat in range(len(highs)):
        best_high, best_low = max(best_high, highs[seat]), max(best_low, lows[seat])
    for seat in range(len(highs)):
        high_ties += highs[seat] == best_high
        low_ties += lows[seat] == best_low
    low_pot = 0 if best_low == NO_LOW else pot // 2
    high_pot = pot - low_pot
    for seat in range(len(highs)):
        high_chips[seat] = low_chips[seat] = 0
        if highs[seat] == best_high:  # Rounding up gives the odd chips to the first seats.
            high_chips[seat] = high_pot if high_ties == 1 else (high_pot + high_ties - 1) // high_ties
            high_pot, high_ties = high_pot - high_chips[seat], high_ties - 1
        if lows[seat] == best_low and low_pot:
            low_chips[seat] = low_pot if low_ties == 1 else (low_pot + low_ties - 1) // low_ties
            low_pot, low_ties = low_pot - low_chips[seat], low_ties - 1
