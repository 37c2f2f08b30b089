"""Counting the draws of every hold without making one.

Count once, for every set of up to four cards, the hands of each category that contain it. The hands
that a hold can draw are those that contain it and none of the discards, and inclusion-exclusion
over the deal's 32 subsets gives that for all its holds at once. Dealt As Ks Qs Js 2c, the draws to the four spades are
the 48 hands that contain them, less the one that also has 2c.

A user's first command waits for these kernels to compile, so they are given their arrays and make none.
"""

import math

import numpy as np

from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import BINOMIAL, HOLD_ALL, HOLD_SIZES, HOLDS, first_rows
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import inlined, kernel


@inlined
def number_subsets(deals: Ints, deal: int, numbers: Ints) -> None:
    """Fill `numbers` (32,) with each hold's number among sets of its size. Deals run from high to low."""
    numbers[0] = 0
    for position in range(HAND_SIZE - 1, -1, -1):
        bit = 1 << position
        for lower_cards in range(0, HOLDS, 2 * bit):
            size = HOLD_SIZES[lower_cards] + 1
            numbers[lower_cards | bit] = numbers[lower_cards] + BINOMIAL[deals[deal, position], size]


@inlined
def exclude_discards(sums: Ints) -> None:
    """Turn sums (32, width) over the hands that contain each hold into sums over its draws."""
    for position in range(HAND_SIZE):
        # Holds without this card come in runs, each followed by the same holds with it.
        run = np.uint64(sums.shape[1] << position)
        for pair in range(np.uint64(len(sums) >> position + 1)):
            for index in range((pair + pair) * run, (pair + pair) * run + run):
                sums.flat[index] -= sums.flat[index + run]


def count_subsets(category_of_hand: Ints, categories: int, deck: Deck) -> Ints:
    """For each set of up to four cards, the hands of each category that contain it: (subsets, categories)."""
    counts = np.zeros((first_rows(deck.size)[HAND_SIZE], categories), np.int32)
    by_size = np.split(counts, first_rows(deck.size)[1:])
    binomials = BINOMIAL[[*deck.cards, deck.size]]

    def walk(size: int) -> tuple[int, Ints, Ints, Ints]:
        return math.comb(deck.card_count, size), binomials, np.arange(size + 1), np.empty(size, np.int64)

    _count_in_fours(category_of_hand, by_size[4], *walk(HAND_SIZE))
    for size in range(4, 0, -1):
        _add_to_subsets(by_size[size], by_size[size - 1], *walk(size))
        # A hand reached each smaller set once through every card that it adds to the set.
        by_size[size - 1] //= HAND_SIZE + 1 - size
    return counts


@kernel
def _count_in_fours(
    category_of_hand: Ints, counts: Ints, hands: int, binomials: Ints, cards: Ints, smaller: Ints
) -> None:
    for _ in range(hands):
        category = category_of_hand[_drop_each_card_and_advance(binomials, cards, smaller)]
        for dropped in range(HAND_SIZE):
            counts[smaller[dropped], category] += 1


@kernel
def _add_to_subsets(sums: Ints, subset_sums: Ints, sets: int, binomials: Ints, cards: Ints, smaller: Ints) -> None:
    for _ in range(sets):
        row = _drop_each_card_and_advance(binomials, cards, smaller)
        for dropped in range(len(smaller)):
            subset = smaller[dropped]
            for column in range(sums.shape[1]):
                subset_sums[subset, column] += sums[row, column]


@inlined
def _drop_each_card_and_advance(binomials: Ints, cards: Ints, smaller: Ints) -> int:
    """Number the sets left by dropping each of the ascending cards, step to the next set, and return this one's number.

    `cards` are indexes into the deck, with one spare at the end, and `binomials` has a row for each index.
    """
    size, number, index = len(smaller), 0, 0
    for kept in range(1, size):
        number += binomials[cards[kept], kept]
    for dropped in range(size):
        smaller[dropped] = number
        number += binomials[cards[dropped], dropped + 1] - binomials[cards[dropped + 1], dropped + 1]
    own_number: int = smaller[size - 1] + binomials[cards[size - 1], size]
    while index < size - 1 and cards[index] + 1 == cards[index + 1]:
        cards[index] = index
        index += 1
    cards[index] += 1
    return own_number


def distinct_outcomes(
    deals: Ints, category_of_hand: Ints, counts: Ints, multipliers: Ints, deck_size: int
) -> tuple[Ints, Ints]:
    """The distinct outcomes (outcomes, categories), and that of each hold of each deal (32, deals).

    `multipliers` (6,) scales the counts of a hold of each size to the common scale.
    """
    categories, hold_outcomes = counts.shape[1], np.empty((HOLDS, len(deals)), np.uint32)
    factors = np.random.default_rng(0).integers(0, 2**31, categories, np.int32) | 1  # Of each count in the hash.
    inputs = deals, category_of_hand, counts, first_rows(deck_size), multipliers[HOLD_SIZES], factors
    capacity = 1 << max(len(deals).bit_length() - 2, 18)
    while True:  # A small table is quick, and is enough for most games.
        outcomes, buckets = np.empty((capacity, categories), np.int32), np.full(2 * capacity, -1, np.int32)
        scratch = np.empty(HOLDS, np.int64), np.empty((HOLDS, categories), np.int32), buckets
        found = _fill_outcomes(inputs, scratch, outcomes, hold_outcomes)
        if found < capacity:
            return outcomes[:found].copy(), hold_outcomes
        capacity *= 4


@kernel
def _fill_outcomes(inputs: tuple[Ints, ...], scratch: tuple[Ints, ...], outcomes: Ints, hold_outcomes: Ints) -> int:
    """Returns how many outcomes there are, or stops when `outcomes` is full. `buckets` is a hash table of them."""
    deals, category_of_hand, counts, starts, multipliers, factors = inputs
    numbers, draws, buckets = scratch
    capacity, categories = outcomes.shape
    found = 0
    for deal in range(len(deals)):
        number_subsets(deals, deal, numbers)
        for hold in range(HOLD_ALL):
            row = starts[HOLD_SIZES[hold]] + numbers[hold]
            for category in range(categories):
                draws[hold, category] = counts[row, category]
        for category in range(categories):
            draws[HOLD_ALL, category] = category == category_of_hand[numbers[HOLD_ALL]]
        exclude_discards(draws)
        for hold in range(HOLDS):  # All the buckets first, so that the processor can fetch several at once.
            digest = 0
            for category in range(categories):
                draws[hold, category] *= multipliers[hold]
                digest += draws[hold, category] * factors[category]
            numbers[hold] = digest * 0x2545F4914F6CDD1D >> 32 & len(buckets) - 1
        for hold, bucket in enumerate(numbers):
            while buckets[bucket] >= 0 and _differ(outcomes[buckets[bucket]], draws[hold]):
                bucket = bucket + 1 & len(buckets) - 1
            if buckets[bucket] < 0:
                for category in range(categories):
                    outcomes[found, category] = draws[hold, category]
                buckets[bucket] = found
                found += 1
                if found == capacity:
                    return found
            hold_outcomes[hold, deal] = buckets[bucket]
    return found


@inlined
def _differ(outcome: Ints, draws: Ints) -> bool:
    difference = 0
    for category in range(len(outcome)):
        difference |= outcome[category] ^ draws[category]
    return difference != 0
