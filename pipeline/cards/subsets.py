"""Numbering sets of cards, so that a table can hold one row for each.

The sets of one size are numbered in colexicographic order: cards c0 < c1 < ... get the number
C(c0, 1) + C(c1, 2) + ... A hold is a 5-bit mask over the positions of a deal: of As Ks 9d 9c 2h, the hold
0b01100 keeps the nines.
"""

import math

import numpy as np

from pipeline.runtime.arrays import Ints

from .notation import HAND_SIZE, JOKER, MAX_JOKERS

HOLDS = 2**HAND_SIZE
HOLD_ALL = HOLDS - 1
HOLD_BITS = 1 << np.arange(HAND_SIZE)  # The bit of each position. `is_kept @ HOLD_BITS` is a hold.
KEEPS = np.arange(HOLDS)[:, None] & HOLD_BITS > 0  # (32, 5) whether each hold keeps each position
HOLD_SIZES = KEEPS.sum(axis=1)
# Where the tie rule cannot tell holds apart by their outcomes, the earlier one here is played: it keeps more cards.
HOLDS_BY_PREFERENCE = np.argsort(-HOLD_SIZES, kind="stable").astype(np.uint8)
BINOMIAL = np.array([[math.comb(n, k) for k in range(HAND_SIZE + 2)] for n in range(JOKER + MAX_JOKERS + 2)])


def hand_numbers(hands: Ints) -> Ints:
    """The number of each row of distinct cards, (n, size) -> (n,)."""
    ascending = np.sort(hands, axis=1)
    numbers: Ints = BINOMIAL[ascending, np.arange(1, hands.shape[1] + 1)].sum(axis=1)
    return numbers


def draw_counts(deck_size: int) -> list[int]:
    """How many draws there are after holding 0, 1, ... 5 cards."""
    return [math.comb(deck_size - HAND_SIZE, HAND_SIZE - held) for held in range(HAND_SIZE + 1)]


def all_subsets(deck_size: int, size: int) -> Ints:
    """Every set of `size` cards, ascending within a row, in the order of their numbers."""
    sets = np.empty((1, 0), np.int8)
    for smaller in range(size):
        lengths = BINOMIAL[:deck_size, smaller]
        highest = np.repeat(np.arange(deck_size, dtype=np.int8), lengths)
        sets = np.column_stack([np.concatenate([sets[:length] for length in lengths]), highest])
    return sets


def first_rows(deck_size: int) -> Ints:
    """Tables of subsets hold the empty set, then all single cards, and so on. Where sizes 0 to 5 start."""
    return np.concatenate([[0], np.cumsum(BINOMIAL[deck_size, :HAND_SIZE])])
