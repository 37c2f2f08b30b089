"""Counting a hold's draws over every case of its deal, as a signed sum of a few rows of `Counts`: its *terms*.

A *case* is a choice of the card that is split and of its second face. The player sees only some of it. Dealt Jc/Qc Qh
Qd 7s 3c, there are two cases: the jack of clubs split upwards, or the queen split downwards. Dealt no split card, any
of the 47 other cards may be split in any of three ways, which makes 141.

A row counts the hands that contain some cards, whatever else they have. The draws to a hold are the hands that contain
it and no discard, so we subtract the hands with each discard, add back those with two, and so on. Holding Jc/Qc Qh Qd,
each case has four terms, all for hands with the split card:

    with Qh Qd  -  with Qh Qd 7s  -  with Qh Qd 3c  +  with Qh Qd 7s 3c

A hold that throws the split card away draws from the ordinary hands, less those that have that card whole.

With no split card in the deal, start from the ordinary hands, once for each case. Then add what splitting changes,
which one row sums for all the cards of a suit. That counts the cards in the deal too, so take their part out again.
"""

from typing import NamedTuple

import numpy as np

from pipeline.cards.notation import HAND_SIZE, JOKER
from pipeline.cards.subsets import BINOMIAL, HOLD_ALL, HOLD_SIZES, HOLDS
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import inlined

from .rules import FIRST_SPLIT, HIGHER, LOWER, SAME
from .tables import FIRST_LINE_ROW, WHOLE, Counts, split_row, split_sign

_MOST_TERMS = HOLDS * (1 + 4 + HAND_SIZE * (WHOLE + 1))


class InHand(NamedTuple):
    """The deal being played. Beside a split card, which comes first, subsets are those of the other four cards."""

    cards: Ints  # (1, 5) with FIRST_SPLIT for any split card
    card_set: Ints  # (1,) the others, as a mask
    numbers: Ints  # (32,) of each subset, among the sets of its size
    natural_rows: Ints  # (32,) the row of the ordinary hands that contain each subset
    classes: Ints  # (4, 32) the class of each subset, for each suit that the split card can have
    origins: Ints  # (2,) the column of each case of a split card that was dealt
    rows: Ints  # The terms of one hold,
    factors: Ints  # and how often each counts.

    @classmethod
    def empty(cls) -> "InHand":
        signed = (np.zeros(shape, np.int64) for shape in ((1, HAND_SIZE), 1, HOLDS))
        unsigned = (np.zeros(shape, np.uint32) for shape in (HOLDS, (4, HOLDS), 2, _MOST_TERMS))
        return cls._make([*signed, *unsigned, np.zeros(_MOST_TERMS, np.int64)])


@inlined
def take_cards(table: Counts, deals: Ints, deal: int, hand: InHand) -> bool:
    """Look up a deal's subsets. Returns False if they are the last deal's, as only the split card's rank differs."""
    shown = deals[deal, 0]
    is_split, suit = shown >= FIRST_SPLIT, shown - FIRST_SPLIT >> 1 & 3
    is_new = not is_split or deal == 0 or deals[deal - 1, 0] - FIRST_SPLIT >> 1 & 3 != suit
    for position in range(1, HAND_SIZE):
        is_new |= hand.cards[0, position] != deals[deal, position]
    if not is_new:
        return False
    hand.card_set[0] = 0
    for position in range(HAND_SIZE):
        card = hand.cards[0, position] = min(deals[deal, position], FIRST_SPLIT)
        hand.card_set[0] |= 1 << card
    number_subsets(hand.cards, 0, hand.numbers)
    for subset in range(HOLDS // 2 if is_split else HOLD_ALL):
        row = np.uint64(table.first_rows[HOLD_SIZES[subset]] + hand.numbers[subset << is_split])
        hand.natural_rows[subset] = table.first_natural_row + np.int64(row)
        for each in range(4):
            hand.classes[each, subset] = table.class_of[row, suit if is_split else each]
    if not is_split:
        hand.natural_rows[HOLD_ALL] = FIRST_LINE_ROW + table.line_of_hand[hand.numbers[HOLD_ALL]]
        for each in range(4):
            hand.classes[each, HOLD_ALL] = len(table.hand_rows) - 1
    return True


@inlined
def find_cases(shown: int, hand: InHand) -> int:
    """How many cases the deal has, given its first card."""
    if shown < FIRST_SPLIT:
        cases = 3 * JOKER
        for position in range(HAND_SIZE):
            cases -= 3 * (hand.cards[0, position] < JOKER)
        return cases
    card, differs = shown - FIRST_SPLIT >> 1, shown - FIRST_SPLIT & 1
    other = card + 4 - JOKER * (card + 4 >= JOKER)
    hand.origins[0], cases = card & ~3 | (HIGHER if differs else SAME), 1 - is_dealt(hand, card)
    hand.origins[np.uint64(cases)] = other & ~3 | LOWER
    return cases + (differs & ~is_dealt(hand, other))


@inlined
def is_dealt(hand: InHand, card: int) -> int:
    return int(hand.card_set[0] >> card & 1)


@inlined
def list_terms(table: Counts, hand: InHand, cases: int, hold: int) -> int:
    """Returns how many terms the hold has.

    `subset + 1 | hold` is the next set of the deal's cards that contains the hold, so the loops visit each just once.
    """
    count = 0
    if hand.cards[0, 0] == FIRST_SPLIT:
        kept, is_held = hold >> 1, hold & 1
        for case in range(cases):
            subset, column = kept, hand.origins[case] | (0 if is_held else WHOLE)
            while subset < HOLDS // 2:
                sign = sign_of(subset, kept)
                row = split_row(table, hand.classes[0, np.uint64(subset)], column)
                count = _add(hand, count, row, sign if is_held else -sign)
                if not is_held:
                    count = _add(hand, count, hand.natural_rows[subset], sign)
                subset = subset + 1 | kept
        return count
    subset = hold
    while subset < HOLDS:
        sign = sign_of(subset, hold)
        count = _add(hand, count, hand.natural_rows[subset], sign * cases)
        for suit in range(4):
            count = _add(hand, count, table.first_suit_row + hand.classes[suit, subset], sign)
        for position in range(HAND_SIZE):
            card = hand.cards[0, position]
            if card < JOKER and not subset >> position & 1:
                for face in range(WHOLE + 1):
                    row = split_row(table, hand.classes[card & 3, subset], card & ~3 | face)
                    count = _add(hand, count, row, -sign * split_sign(face))
        subset = subset + 1 | hold
    return count


@inlined
def sign_of(subset: int, hold: int) -> int:
    """Hands with an odd number of the discards are subtracted."""
    return int(1 - 2 * (HOLD_SIZES[np.uint64(subset ^ hold)] & 1))


@inlined
def _add(hand: InHand, count: int, row: np.uint32, factor: int) -> int:
    hand.rows[np.uint64(count)], hand.factors[np.uint64(count)] = row, factor
    return count + 1


@inlined
def count_draws(table: Counts, hand: InHand, cases: int, hold: int, draws: Ints) -> None:
    """Fill in one hold's row of `draws` (32, lines), on the common scale."""
    own = draws[hold]
    for line in range(len(own)):
        own[line] = 0
    for term in range(list_terms(table, hand, cases, hold)):
        row, factor = hand.rows[term], hand.factors[term] * table.multipliers[HOLD_SIZES[hold]]
        for line in range(len(own)):
            own[line] += factor * table.counts[row, line]


@inlined
def number_subsets(deals: Ints, deal: int, numbers: Ints) -> None:
    """Fill `numbers` (32,) with each hold's number among sets of its size. Deals run from high to low."""
    numbers[0] = 0
    for position in range(HAND_SIZE - 1, -1, -1):
        bit = 1 << position
        for lower_cards in range(0, HOLDS, 2 * bit):
            size = HOLD_SIZES[lower_cards] + 1
            numbers[lower_cards | bit] = numbers[lower_cards] + BINOMIAL[deals[deal, position], size]
