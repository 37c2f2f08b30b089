"""Counting the draws of every hold without making one.

Count once, for every set of up to four cards, the hands of each category that contain it. The hands
that a hold can draw are those that contain it and none of the discards, and inclusion-exclusion
over the deal's 32 subsets gives that for all its holds at once.
"""

import numpy as np

from pipeline.arrays import Ints
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import BINOMIAL, HOLD_ALL, HOLD_SIZES, HOLDS
from pipeline.jit import inlined, kernel

_HASH_FACTORS = np.random.default_rng(0).integers(0, 2**31, 1024, np.int32) | 1


@inlined
def first_row(size: int, deck_size: int) -> int:
    """One of `first_rows`, for kernels."""
    row = 0
    for smaller in range(size):
        row += BINOMIAL[deck_size, smaller]
    return row


@inlined
def number_subsets(deals: Ints, deal: int, numbers: Ints) -> None:
    """Fill `numbers` (32,) with each hold's number among sets of its size. Deals run from high to low."""
    numbers[0] = 0
    for position in range(HAND_SIZE - 1, -1, -1):
        bit = 1 << position
        for lower_cards in range(0, HOLDS, 2 * bit):
            place = HOLD_SIZES[lower_cards] + 1
            numbers[lower_cards | bit] = numbers[lower_cards] + BINOMIAL[deals[deal, position], place]


@inlined
def exclude_discards(sums: Ints) -> None:
    """Turn sums (32, width) over the hands that contain each hold into sums over its draws.

    With 16 rows, it does the same for the holds of four cards.
    """
    flat = sums.reshape(-1)
    for position in range(HOLD_SIZES[len(sums) - 1]):
        # Holds without this card come in runs, each followed by the same holds with it.
        run = np.uint64(sums.shape[1] << position)
        for start in range(np.uint64(0), np.uint64(len(flat)), np.uint64(2 * run)):
            for index in range(start, start + run):
                flat[index] -= flat[index + run]


@inlined
def _drop_each_card(cards: Ints, size: int, numbers: Ints) -> None:
    """The numbers of the sets left by dropping each of `size` ascending cards."""
    number = 0
    for place in range(1, size):
        number += BINOMIAL[cards[place], place]
    for dropped in range(size):
        numbers[dropped] = number
        number += BINOMIAL[cards[dropped], dropped + 1] - BINOMIAL[cards[dropped + 1], dropped + 1]


@inlined
def _advance(cards: Ints, size: int) -> None:
    """Step to the set with the next number."""
    place = 0
    while place < size - 1 and cards[place] + 1 == cards[place + 1]:
        cards[place] = place
        place += 1
    cards[place] += 1


@kernel
def count_subsets(category_of_hand: Ints, categories: int, deck_size: int) -> Ints:
    """For each set of up to four cards, the hands of each category that contain it: (subsets, categories)."""
    counts = np.zeros((first_row(HAND_SIZE, deck_size), categories), np.int32)
    fours = first_row(4, deck_size)
    cards, smaller = np.arange(HAND_SIZE + 1), np.empty(HAND_SIZE, np.int64)
    for category in category_of_hand:
        _drop_each_card(cards, HAND_SIZE, smaller)
        for dropped in range(HAND_SIZE):
            counts[fours + smaller[dropped], category] += 1
        _advance(cards, HAND_SIZE)
    sum_into_smaller_sets(counts, deck_size)
    return counts


@kernel
def sum_into_smaller_sets(sums: Ints, deck_size: int) -> None:
    """Given the sums over hands for each set of four cards, fill in those for the smaller sets."""
    smaller = np.empty(HAND_SIZE, np.int64)
    for size in range(4, 0, -1):
        below, start = first_row(size - 1, deck_size), first_row(size, deck_size)
        cards = np.arange(HAND_SIZE + 1)
        for row in range(start, first_row(size + 1, deck_size)):
            _drop_each_card(cards, size, smaller)
            for dropped in range(size):
                source, target = sums[row], sums[below + smaller[dropped]]
                for column in range(len(source)):
                    target[column] += source[column]
            _advance(cards, size)
        # A hand reached each smaller set once through every card that it adds to the set.
        for row in range(below, start):
            for column in range(sums.shape[1]):
                sums[row, column] //= HAND_SIZE + 1 - size


def distinct_outcomes(
    deals: Ints, category_of_hand: Ints, counts: Ints, multipliers: Ints, deck_size: int
) -> tuple[Ints, Ints]:
    """The distinct outcomes (outcomes, categories), and that of each hold of each deal (32, deals).

    `multipliers` (6,) scales the counts of a hold of each size to the common scale.
    """
    hold_outcomes = np.empty((HOLDS, len(deals)), np.uint32)
    capacity = 1 << 18
    while True:
        outcomes = np.empty((capacity, counts.shape[1]), np.int32)
        found = _fill_outcomes(deals, category_of_hand, counts, multipliers, deck_size, outcomes, hold_outcomes)
        if found < capacity:
            return outcomes[:found].copy(), hold_outcomes
        capacity *= 4


@kernel
def _fill_outcomes(
    deals: Ints,
    category_of_hand: Ints,
    counts: Ints,
    multipliers: Ints,
    deck_size: int,
    outcomes: Ints,
    hold_outcomes: Ints,
) -> int:
    """Returns how many outcomes there are, or stops when `outcomes` is full."""
    capacity, categories = outcomes.shape
    slots = np.full(2 * capacity, -1, np.int32)
    starts = np.array([first_row(size, deck_size) for size in range(HAND_SIZE)])
    numbers = np.empty(HOLDS, np.int64)
    draws = np.empty((HOLDS, categories), np.int32)
    found = 0
    for deal in range(len(deals)):
        number_subsets(deals, deal, numbers)
        for hold in range(HOLD_ALL):
            row = starts[HOLD_SIZES[hold]] + numbers[hold]
            for category in range(categories):
                draws[hold, category] = counts[row, category]
        draws[HOLD_ALL] = 0
        draws[HOLD_ALL, category_of_hand[numbers[HOLD_ALL]]] = 1
        exclude_discards(draws)
        for hold in range(HOLDS):
            outcome, multiplier, digest = outcomes[found], multipliers[HOLD_SIZES[hold]], 0
            for category in range(categories):
                outcome[category] = draws[hold, category] * multiplier
                digest += outcome[category] * _HASH_FACTORS[category & 1023]
            slot = digest * 0x2545F4914F6CDD1D >> 32 & len(slots) - 1
            while slots[slot] >= 0 and _differ(outcomes, slots[slot], found):
                slot = slot + 1 & len(slots) - 1
            if slots[slot] < 0:
                slots[slot] = found
                found += 1
                if found == capacity:
                    return found
            hold_outcomes[hold, deal] = slots[slot]
    return found


@inlined
def _differ(outcomes: Ints, first: int, second: int) -> bool:
    difference = 0
    for category in range(outcomes.shape[1]):
        difference |= outcomes[first, category] ^ outcomes[second, category]
    return difference != 0
