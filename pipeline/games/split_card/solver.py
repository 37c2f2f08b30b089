"""Choosing the best hold of each deal in Split Card, and adding up what those holds draw.

Dealt Jc/Qc Qh Qd 7s 3c, the player cannot tell whether the split card was the jack or the queen, so the best hold is
the one worth most over both *cases* together. values.py gives that worth for all 32 holds, and here it is Jc/Qc Qh Qd.

Hit frequencies need the draws of that hold line by line. terms.py lists them as a few rows of the table, each added or
subtracted. Those rows are not added up deal by deal: we only note how often each is used, and multiply the table by
that once, at the end. Only holds that tie are counted on the spot, for the tie rule.
"""

from typing import NamedTuple

import numpy as np

from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import HOLD_SIZES, HOLDS
from pipeline.cards.symmetry import DealClasses
from pipeline.engine.ties import prefers
from pipeline.runtime.arrays import Bools, Ints
from pipeline.runtime.jit import inlined, kernel

from . import values
from .rules import FIRST_SPLIT
from .tables import Counts, Pays
from .terms import InHand, count_draws, find_cases, list_terms, take_cards
from .values import Worth


class HoldsPlayed(NamedTuple):
    holds: Ints  # (deals,)
    tied: Bools  # (deals,)
    cases: Ints  # (deals,) how many the deal could be
    values: Ints  # (deals,) the hold's pay, summed over those and over scaled draws
    usage: Ints  # (rows,) the terms of all the holds played, weighted by their deals
    squares: Ints  # (6, 3, 2) by hold size, the squared pay of each case's draws: limbs, each in 32-bit halves


def solve(table: Counts, pays: Pays, classes: DealClasses, given: Ints | None = None) -> HoldsPlayed:
    """Play each deal with the best hold, or with the one in `given` (deals,).

    All the deals show the split card, or none does. Those that differ only in it share work if they stand together.
    """
    count, draws = len(classes), np.empty((HOLDS, table.counts.shape[1]), np.int64)
    played = HoldsPlayed(
        np.zeros(count, np.uint8) if given is None else given.astype(np.uint8),
        np.zeros(count, np.bool_),
        np.empty(count, np.uint8),
        np.empty(count, np.int64),
        np.zeros(len(table.counts), np.int64),
        np.zeros((HAND_SIZE + 1, 3, 2), np.int64),
    )
    scratch = InHand.empty(), Worth.empty(pays.of_rows), draws
    _play(table, pays.breakers, classes.deals, classes.weights, given is None, scratch, played)
    return played


def draws_of_holds(table: Counts, deal: Ints) -> Ints:
    """The draws of each hold of one deal over all its cases, on the common scale: (32, lines)."""
    draws = np.empty((HOLDS, table.counts.shape[1]), np.int64)
    _count_every_hold(table, deal[None], InHand.empty(), draws)
    return draws


@kernel
def _count_every_hold(table: Counts, deals: Ints, hand: InHand, draws: Ints) -> None:
    take_cards(table, deals, 0, hand)
    cases = find_cases(deals[0, 0], hand)
    for hold in range(HOLDS):
        count_draws(table, hand, cases, hold, draws)


@kernel
def _play(
    table: Counts,
    breakers: Ints,
    deals: Ints,
    weights: Ints,
    is_free: bool,
    scratch: tuple[InHand, Worth, Ints],
    played: HoldsPlayed,
) -> None:
    hand, worth, _ = scratch
    for deal in range(len(deals)):
        is_split = deals[deal, 0] >= FIRST_SPLIT
        if take_cards(table, deals, deal, hand) and is_split:
            values.fill_block(table, hand, worth)
        cases = find_cases(deals[deal, 0], hand)
        if is_split:
            hold, best, next_best = values.value_split_deal(table, hand, worth, cases, is_free)
        else:
            hold, best, next_best = values.value_plain_deal(table, hand, worth, cases)
        if not is_free:
            hold = played.holds[deal]
        elif best == next_best:
            hold, played.tied[deal] = _settle(table, breakers, scratch, cases, best), True
        played.holds[deal] = hold
        played.cases[deal] = cases
        played.values[deal] = worth.of_holds[hold]

        size, weight = np.uint64(HOLD_SIZES[hold]), weights[deal]
        scaled_weight = weight * table.multipliers[size]
        for term in range(list_terms(table, hand, cases, hold)):
            played.usage[hand.rows[term]] += scaled_weight * hand.factors[term]
        if is_split:
            limbs = values.square_split_deal(hand, worth, cases, hold)
        else:
            limbs = values.square_plain_deal(table, hand, worth, hold)
        for limb in range(3):
            played.squares[size, limb, 0] += weight * (limbs[limb] & 0xFFFFFFFF)
            played.squares[size, limb, 1] += weight * (limbs[limb] >> 32)


@inlined
def _settle(table: Counts, breakers: Ints, scratch: tuple[InHand, Worth, Ints], cases: int, value: int) -> int:
    """The tie rule's choice among the holds with this value."""
    (hand, worth, draws), best = scratch, -1
    for hold in range(HOLDS):
        if worth.of_holds[hold] == value:
            count_draws(table, hand, cases, hold, draws)
            order = 1 if best < 0 else prefers(draws, hold, best, breakers)
            if order > 0 or (order == 0 and HOLD_SIZES[hold] > HOLD_SIZES[best]):
                best = hold
    return best
