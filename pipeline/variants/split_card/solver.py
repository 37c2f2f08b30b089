"""The hold optimizer for Split Card.

Over all of a deal's cases, a hold's draws are a signed sum of a few rows of the paytable's `Counts`:
its *terms*. Holds are compared on what those rows pay, so only the one played is counted line by line.
"""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Bools, Ints
from pipeline.cards.notation import HAND_SIZE, JOKER
from pipeline.cards.subsets import HOLD_ALL, HOLD_SIZES, HOLDS
from pipeline.engine.draws import exclude_discards, number_subsets
from pipeline.engine.optimizer import prefers
from pipeline.jit import inlined, kernel
from pipeline.variants.split_card.rules import FIRST_SPLIT, HIGHER, LOWER, SAME
from pipeline.variants.split_card.tables import ALL_SPLITS, COLUMNS, FIRST_LINE_ROW, WHOLE, ZERO_ROW, Counts, split_sign

ANY_HOLD = -1
LIMB_BITS = 26

_MOST_TERMS = HOLDS * (1 + 4 + HAND_SIZE * (WHOLE + 1))
_NATURAL = COLUMNS  # One more column of `Scratch.block`, for hands without the split card.


class Played(NamedTuple):
    holds: Ints  # (deals,)
    tied: Bools  # (deals,)
    cases: Ints  # (deals,) how many the deal could be
    values: Ints  # (deals,) the hold's pay, summed over those and over scaled draws
    usage: Ints  # (rows,) the terms of all the holds played, weighted by their deals
    squares: Ints  # (6, 3, 2) by hold size, the squared pay of each case's draws: limbs, each in 32-bit halves


class Scratch(NamedTuple):
    """The deal in hand. Beside a split card, which comes first, subsets are those of the other four."""

    cards: Ints  # (1, 5)
    numbers: Ints  # (32,)
    natural_rows: Ints  # (32,) for each subset
    classes: Ints  # (4, 32) for each marked suit and subset
    origins: Ints  # (2,) the column of each case of a split card
    block: Ints  # (16, COLUMNS + 1) what the draws to each subset of the four pay, in each column
    values: Ints  # (32,)
    sums: Ints  # (COLUMNS,)
    rows: Ints  # The terms of one hold...
    factors: Ints  # ... and how often each counts.


@kernel
def solve(table: Counts, deals: Ints, weights: Ints, given: Ints) -> Played:
    """Play each deal with the hold in `given` (deals,), or with the best where that is ANY_HOLD.

    Deals that differ only in their split card share most of the work if they stand together.
    """
    count, scratch = len(deals), _new_scratch()
    holds, tied = np.empty(count, np.uint8), np.zeros(count, np.bool_)
    cases, best_values = np.empty(count, np.int64), np.empty(count, np.int64)
    usage, squares = np.zeros(len(table.counts), np.int64), np.zeros((HAND_SIZE + 1, 3, 2), np.int64)
    values, draws = scratch.values, np.empty((HOLDS, table.counts.shape[1]), np.int64)
    multipliers = np.array([table.multipliers[size] for size in HOLD_SIZES])
    for deal in range(count):
        is_split = deals[deal, 0] >= FIRST_SPLIT
        cases[deal] = _take_deal(table, deals, deal, scratch)
        if is_split:
            _value_split_deal(scratch, cases[deal])
        else:
            _value_plain_deal(table, scratch, cases[deal])
        top = best = rivals = 0
        for hold in range(HOLDS):
            values[hold] *= multipliers[hold]
            top = max(top, values[hold])
        for hold in range(HOLDS):
            is_best = values[hold] == top
            best, rivals = max(best, hold * is_best), rivals + is_best
        if given[deal] != ANY_HOLD:
            best = given[deal]
        elif rivals > 1:
            best, tied[deal] = _settle(table, scratch, cases[deal], top, draws), True
        holds[deal], best_values[deal] = best, values[best]
        weight = weights[deal] * multipliers[best]
        for term in range(_list_terms(table, scratch, cases[deal], best)):
            usage[scratch.rows[term]] += weight * scratch.factors[term]
        limbs = _square_split_deal(scratch, cases[deal], best) if is_split else _square_plain_deal(table, scratch, best)
        for limb in range(3):
            squares[HOLD_SIZES[best], limb, 0] += weights[deal] * (limbs[limb] & 0xFFFFFFFF)
            squares[HOLD_SIZES[best], limb, 1] += weights[deal] * (limbs[limb] >> 32)
    return Played(holds, tied, cases, best_values, usage, squares)


@kernel
def draws_of_holds(table: Counts, deals: Ints) -> Ints:
    """For the first deal: the draws of each hold over all its cases, on the common scale: (32, lines)."""
    scratch, draws = _new_scratch(), np.empty((HOLDS, table.counts.shape[1]), np.int64)
    cases = _take_deal(table, deals, 0, scratch)
    for hold in range(HOLDS):
        _count_draws(table, scratch, cases, hold, draws)
    return draws


@kernel
def _new_scratch() -> Scratch:
    return Scratch(
        np.zeros((1, HAND_SIZE), np.int64),
        np.empty(HOLDS, np.int64),
        np.empty(HOLDS, np.uint32),
        np.empty((4, HOLDS), np.uint32),
        np.empty(2, np.uint32),
        np.empty((HOLDS // 2, COLUMNS + 1), np.int64),
        np.empty(HOLDS, np.int64),
        np.empty(COLUMNS, np.int64),
        np.empty(_MOST_TERMS, np.uint32),
        np.empty(_MOST_TERMS, np.int64),
    )


@inlined
def _take_deal(table: Counts, deals: Ints, deal: int, scratch: Scratch) -> int:
    """Returns how many cases the deal has."""
    shown = deals[deal, 0]
    card, differs = (shown - FIRST_SPLIT) >> 1, (shown - FIRST_SPLIT) & 1
    is_new = shown < FIRST_SPLIT or deal == 0 or (deals[deal - 1, 0] - FIRST_SPLIT) >> 1 & 3 != card & 3
    for position in range(1, HAND_SIZE):
        is_new |= scratch.cards[0, position] != deals[deal, position]
        scratch.cards[0, position] = deals[deal, position]
    scratch.cards[0, 0] = min(shown, FIRST_SPLIT)
    if is_new:
        _number_subsets(table, scratch)
    if shown < FIRST_SPLIT:
        cases = 3 * JOKER
        for position in range(HAND_SIZE):
            cases -= 3 * (deals[deal, position] < JOKER)
        return cases
    if is_new:
        _fill_block(table, scratch, card & 3)
    cases, other = 0, (card + 4) % JOKER
    if not _has(scratch, card):
        scratch.origins[0], cases = card & ~3 | (HIGHER if differs else SAME), 1
    if differs and not _has(scratch, other):
        scratch.origins[cases] = other & ~3 | LOWER
        cases += 1
    return cases


@inlined
def _number_subsets(table: Counts, scratch: Scratch) -> None:
    number_subsets(scratch.cards, 0, scratch.numbers)
    is_split = scratch.cards[0, 0] == FIRST_SPLIT
    for subset in range(HOLDS // 2 if is_split else HOLD_ALL):
        row = table.first_rows[HOLD_SIZES[subset]] + scratch.numbers[subset << is_split]
        scratch.natural_rows[subset] = table.first_natural_row + row
        for suit in range(4):
            scratch.classes[suit, subset] = table.class_of[suit, row]
    if not is_split:
        scratch.natural_rows[HOLD_ALL] = FIRST_LINE_ROW + table.line_of_hand[scratch.numbers[HOLD_ALL]]
        for suit in range(4):
            scratch.classes[suit, HOLD_ALL] = len(table.split_rows) - 1


@inlined
def _fill_block(table: Counts, scratch: Scratch, suit: int) -> None:
    for subset in range(HOLDS // 2):
        member = scratch.classes[suit, subset]
        scratch.classes[0, subset] = member  # From here on, the only suit that matters.
        for column in range(COLUMNS):
            scratch.block[subset, column] = table.split_values[member, column]
        scratch.block[subset, _NATURAL] = table.values[scratch.natural_rows[subset]]
    exclude_discards(scratch.block)


@inlined
def _has(scratch: Scratch, card: int) -> bool:
    found = False
    for position in range(HAND_SIZE):
        found |= scratch.cards[0, position] == card
    return found


@inlined
def _value_of_case(scratch: Scratch, case: int, hold: int) -> int:
    """A hold with the split card draws to it. One without can draw any natural hand that lacks it."""
    block, column, others = scratch.block, scratch.origins[case], np.uint64(hold >> 1)
    return int(
        block[others, column] if hold & 1 else block[others, _NATURAL] - block[others, np.uint32(column | WHOLE)]
    )


@inlined
def _value_split_deal(scratch: Scratch, cases: int) -> None:
    for others in range(HOLDS // 2):
        discarded = held = 0
        for case in range(cases):
            discarded += _value_of_case(scratch, case, 2 * others)
            held += _value_of_case(scratch, case, 2 * others + 1)
        scratch.values[2 * others], scratch.values[2 * others + 1] = discarded, held


@inlined
def _value_plain_deal(table: Counts, scratch: Scratch, cases: int) -> None:
    """The natural hands in every case, plus what splitting adds, less what it would for the cards dealt."""
    for subset in range(HOLDS):
        value = cases * table.values[scratch.natural_rows[subset]]
        for suit in range(4):
            value += table.split_values[scratch.classes[suit, subset], ALL_SPLITS]
        for position in range(HAND_SIZE):
            card = scratch.cards[0, position]
            if card < JOKER and not subset >> position & 1:
                member = scratch.classes[card & 3, subset]
                for face in range(WHOLE + 1):
                    value -= split_sign(face) * table.split_values[member, np.uint64(card & ~3 | face)]
        scratch.values[subset] = value
    for position in range(HAND_SIZE):  # `exclude_discards`, without its loops over a row.
        for hold in range(HOLDS):
            if not hold >> position & 1:
                scratch.values[hold] -= scratch.values[hold | 1 << position]


@inlined
def _list_terms(table: Counts, scratch: Scratch, cases: int, hold: int) -> int:
    """Returns how many terms the hold has. They mirror the two `_value_` functions."""
    is_split, count = scratch.cards[0, 0] == FIRST_SPLIT, 0
    subset = kept = hold >> is_split
    while subset < HOLDS >> is_split:
        sign = 1 - 2 * (HOLD_SIZES[subset ^ kept] & 1)
        if is_split and hold & 1:
            for case in range(cases):
                count = _add(scratch, count, table.split_rows[scratch.classes[0, subset], scratch.origins[case]], sign)
        elif is_split:
            count = _add(scratch, count, scratch.natural_rows[subset], sign * cases)
            for case in range(cases):
                whole = scratch.origins[case] | WHOLE
                count = _add(scratch, count, table.split_rows[scratch.classes[0, subset], whole], -sign)
        else:
            count = _add(scratch, count, scratch.natural_rows[subset], sign * cases)
            for suit in range(4):
                count = _add(scratch, count, table.split_rows[scratch.classes[suit, subset], ALL_SPLITS], sign)
            for position in range(HAND_SIZE):
                card = scratch.cards[0, position]
                for face in range(WHOLE + 1 if card < JOKER and not subset >> position & 1 else 0):
                    row = table.split_rows[scratch.classes[card & 3, subset], card & ~3 | face]
                    count = _add(scratch, count, row, -sign * split_sign(face))
        subset = subset + 1 | kept
    return count


@inlined
def _add(scratch: Scratch, count: int, row: int, factor: int) -> int:
    scratch.rows[count], scratch.factors[count] = row, factor
    return count + (row != ZERO_ROW)


@kernel
def _count_draws(table: Counts, scratch: Scratch, cases: int, hold: int, draws: Ints) -> None:
    """Fill in one hold's row of `draws` (32, lines), on the common scale."""
    for line in range(draws.shape[1]):
        draws[hold, line] = 0
    for term in range(_list_terms(table, scratch, cases, hold)):
        row, factor = scratch.rows[term], scratch.factors[term] * table.multipliers[HOLD_SIZES[hold]]
        for line in range(draws.shape[1]):
            draws[hold, line] += factor * table.counts[row, line]


@inlined
def _settle(table: Counts, scratch: Scratch, cases: int, value: int, draws: Ints) -> int:
    """The tie rule's choice among the holds with this value."""
    best = -1
    for hold in range(HOLDS):
        if scratch.values[hold] == value:
            _count_draws(table, scratch, cases, hold, draws)
            order = 1 if best < 0 else prefers(draws, hold, best, table.breakers)
            if order > 0 or (order == 0 and HOLD_SIZES[hold] > HOLD_SIZES[best]):
                best = hold
    return best


@inlined
def _square_split_deal(scratch: Scratch, cases: int, hold: int) -> tuple[int, int, int]:
    limbs = (0, 0, 0)
    for case in range(cases):
        limbs = _add_square(limbs, _value_of_case(scratch, case, hold))
    return limbs


@inlined
def _square_plain_deal(table: Counts, scratch: Scratch, hold: int) -> tuple[int, int, int]:
    limbs, sums = (0, 0, 0), scratch.sums
    for suit in range(4):
        natural, subset = 0, hold
        for column in range(COLUMNS):
            sums[column] = 0
        while subset < HOLDS:
            sign, member = 1 - 2 * (HOLD_SIZES[subset ^ hold] & 1), scratch.classes[suit, subset]
            natural += sign * table.values[scratch.natural_rows[subset]]
            for column in range(COLUMNS):
                sums[column] += sign * table.split_values[member, column]
            subset = subset + 1 | hold
        for column in range(0, JOKER, 4):
            for face in range(0 if _has(scratch, column | suit) else WHOLE):
                limbs = _add_square(limbs, natural + sums[column | face] - sums[column | WHOLE])
    return limbs


@inlined
def _add_square(limbs: tuple[int, int, int], value: int) -> tuple[int, int, int]:
    """Squares pass 64 bits, so their sum is kept as three limbs of LIMB_BITS, lowest first."""
    high, low = value >> LIMB_BITS, value & (1 << LIMB_BITS) - 1
    return limbs[0] + low * low, limbs[1] + 2 * high * low, limbs[2] + high * high
