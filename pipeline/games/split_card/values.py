"""What holds are worth. These are the sums of terms.py, with each row's total pay instead of its counts.

That makes a term one number, so all 32 holds of a deal can be valued for about the cost of counting one.

Beside Qh Qd 7s 3c, any club may be the split card, and all those deals have the same four other cards. So a *block*
values the draws to each subset of the four once, with a column for each split card, and a deal only adds up the
columns of its one or two cases.
"""

from typing import NamedTuple

import numpy as np

from pipeline.cards.notation import HAND_SIZE, JOKER
from pipeline.cards.subsets import HOLD_ALL, HOLD_SIZES, HOLDS
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import inlined

from .tables import COLUMNS, WHOLE, Counts, split_row, split_sign
from .terms import InHand, is_dealt, sign_of

Lead = tuple[int, int, int]  # The best hold, its value, and the next best value.
Limbs = tuple[int, int, int]  # Squares pass 64 bits, so their sum is kept in parts LIMB_BITS apart, lowest first.

LIMB_BITS = 26

# A block has two more columns: the ordinary hands, and zeros for the second case of a deal that has only one.
_NATURAL, _NO_CASE, _BLOCK_WIDTH = COLUMNS, COLUMNS | WHOLE, 64
_CASES_AT_ONCE = 192  # Room for all 156, in a length that leaves vector loops no tail.


class Worth(NamedTuple):
    of_rows: Ints  # (rows,) what the hands of each row of `Counts` pay in all
    of_holds: Ints  # (32,) over all the cases of the deal in hand, on the common scale
    block: Ints  # (16, columns)
    best_without: Ints  # (columns,) for each WHOLE one, the most that a hold without that split card is worth
    sums: Ints  # (columns,)
    of_cases: Ints

    @classmethod
    def empty(cls, of_rows: Ints) -> "Worth":
        shapes = HOLDS, (HOLDS // 2, _BLOCK_WIDTH), _BLOCK_WIDTH, _BLOCK_WIDTH, _CASES_AT_ONCE
        return cls._make([of_rows, *(np.zeros(shape, np.int64) for shape in shapes)])


@inlined
def fill_block(table: Counts, hand: InHand, worth: Worth) -> None:
    block = worth.block
    for subset in range(HOLDS // 2):
        row = block[subset]
        for column in range(len(row)):
            row[column] = 0
        _add_columns(table, worth, hand.classes[0, subset], 1, row)
        row[_NATURAL] = worth.of_rows[hand.natural_rows[subset]]
    for position in range(HAND_SIZE - 1):
        for other in range(HOLDS // 4):
            hold = _without(position, other)
            fewer, more = block[hold], block[hold + (1 << position)]
            for column in range(len(fewer)):
                fewer[column] -= more[column]
    for column in range(WHOLE, COLUMNS, WHOLE + 1):
        best = 0
        for kept in range(HOLDS // 2):
            best = max(best, (block[kept, _NATURAL] - block[kept, column]) * table.multipliers[HOLD_SIZES[kept]])
        worth.best_without[column] = best


@inlined
def _without(position: int, number: int) -> int:
    """Counts through the holds that lack a card. Taking from each the same hold with the card excludes that discard."""
    return number + (number & -(1 << position))


@inlined
def _add_columns(table: Counts, worth: Worth, member: int, sign: int, sums: Ints) -> None:
    """Add, or subtract, what the hands with a class's cards and each column's card pay."""
    if member < table.first_four:
        start = table.first_split_row + member * COLUMNS
        values = worth.of_rows[start : start + COLUMNS]
        for column in range(COLUMNS):
            sums[column] += sign * values[column]
    else:
        rows = table.hand_rows[member]
        for column in range(COLUMNS):
            sums[column] += sign * worth.of_rows[rows[column]]


@inlined
def value_split_deal(table: Counts, hand: InHand, worth: Worth, cases: int, is_free: bool) -> Lead:
    """If the player `is_free` to choose, the holds without the split card are left at -1 where none can win or tie."""
    block = worth.block
    first = hand.origins[0]
    second = np.uint32(hand.origins[1] if cases > 1 else _NO_CASE)
    lead = (0, -1, -1)
    for kept in range(HOLDS // 2):
        value = (block[kept, first] + block[kept, second]) * table.multipliers[HOLD_SIZES[kept] + 1]
        worth.of_holds[2 * kept], lead = -1, _enter(worth, 2 * kept + 1, value, lead)
    first, second = np.uint32(first | WHOLE), np.uint32(second | WHOLE)
    if not is_free or lead[1] <= worth.best_without[first] + worth.best_without[second]:
        for kept in range(HOLDS // 2):
            value = cases * block[kept, _NATURAL] - block[kept, first] - block[kept, second]
            lead = _enter(worth, 2 * kept, value * table.multipliers[HOLD_SIZES[kept]], lead)
    return lead


@inlined
def value_plain_deal(table: Counts, hand: InHand, worth: Worth, cases: int) -> Lead:
    values, of_rows, lead = worth.of_holds, worth.of_rows, (0, -1, -1)
    for subset in range(HOLDS):
        value = cases * of_rows[hand.natural_rows[subset]]
        for suit in range(4):
            value += of_rows[np.uint64(table.first_suit_row + hand.classes[suit, subset])]
        values[subset] = value
    for position in range(HAND_SIZE):
        card = hand.cards[0, position]
        for other in range(HOLDS // 2 if card < JOKER else 0):
            lacking = np.uint64(_without(position, other))
            member, change = hand.classes[card & 3, lacking], 0
            for face in range(WHOLE + 1):
                change += split_sign(face) * of_rows[split_row(table, member, card & ~3 | face)]
            values[lacking] -= change
    for position in range(HAND_SIZE):
        for other in range(HOLDS // 2):
            hold = _without(position, other)
            values[hold] -= values[hold + (1 << position)]
    for hold in range(HOLDS):
        lead = _enter(worth, hold, values[hold] * table.multipliers[HOLD_SIZES[hold]], lead)
    return lead


@inlined
def _enter(worth: Worth, hold: int, value: int, lead: Lead) -> Lead:
    leader, best, next_best = lead
    worth.of_holds[hold] = value
    return hold if value > best else leader, max(best, value), max(next_best, min(best, value))


@inlined
def square_split_deal(hand: InHand, worth: Worth, cases: int, hold: int) -> Limbs:
    """The sum over cases of the square of what the hold's draws pay. Multi-play's covariance needs it."""
    row, limbs = worth.block[np.uint64(hold >> 1)], (0, 0, 0)
    for case in range(2):
        column = hand.origins[case]
        value = row[column] if hold & 1 else row[_NATURAL] - row[np.uint32(column | WHOLE)]
        limbs = _add_square(limbs, value * (case < cases))
    return limbs


@inlined
def square_plain_deal(table: Counts, hand: InHand, worth: Worth, hold: int) -> Limbs:
    limbs, sums, of_cases = (0, 0, 0), worth.sums, worth.of_cases
    for suit in range(4):
        natural, subset = 0, hold
        for column in range(len(sums)):
            sums[column] = 0
        while subset < HOLDS:
            natural += sign_of(subset, hold) * worth.of_rows[hand.natural_rows[subset]]
            if subset != HOLD_ALL:
                _add_columns(table, worth, hand.classes[suit, subset], sign_of(subset, hold), sums)
            subset = subset + 1 | hold
        for column in range(0, COLUMNS, 4):
            unsplit, is_possible = natural - sums[column | WHOLE], 1 - is_dealt(hand, column | suit)
            for face in range(WHOLE):
                of_cases[WHOLE * (column | suit) + face] = (unsplit + sums[column | face]) * is_possible
    for case in range(len(of_cases)):
        limbs = _add_square(limbs, of_cases[case])
    return limbs


@inlined
def _add_square(limbs: Limbs, value: int) -> Limbs:
    high, low = value >> LIMB_BITS, value & (1 << LIMB_BITS) - 1
    return limbs[0] + low * low, limbs[1] + 2 * high * low, limbs[2] + high * high
