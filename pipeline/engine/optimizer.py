"""The hold optimizer: the best hold of every deal, by integer arithmetic alone."""

from dataclasses import dataclass

import numpy as np

from pipeline.arrays import Bools, Ints
from pipeline.cards.subsets import HOLD_ALL, HOLD_SIZES, HOLDS
from pipeline.engine.pricing import Pricing
from pipeline.engine.tables import DrawTable
from pipeline.jit import inlined, kernel

TIE_RULE = (
    "Among holds of equal expected value: the lowest variance, then the best chance of the "
    "highest hand in which they differ, then the most cards held."
)

LIMB_BITS = 32
LIMBS = 3
_TILE = 8192  # Deals screened together: long enough for the prefetcher, short enough for the cache.


@dataclass(frozen=True)
class BestHolds:
    """One hold for each class of deals."""

    holds: Ints  # (classes,) masks over the positions of the representative
    outcomes: Ints  # (classes,) the outcome of that hold
    tied: Bools  # (classes,) another hold has the same expected value
    values: Ints  # (outcomes,) the expected pay of every outcome, times the scale, in ticks of a coin


def optimize(table: DrawTable, pricing: Pricing) -> BestHolds:
    values = _value_outcomes(table.outcomes, pricing.pays)
    # A grade is a value cut to 27 bits. Cutting keeps order, so a better grade proves a better
    # value, and only deals whose two best grades are equal need the exact comparison.
    grades = values.astype(np.float32).view(np.int32) & ~HOLD_ALL
    holds, outcomes, tied = _screen_holds(table.hold_outcomes, grades)
    close = np.flatnonzero(tied)
    contenders = np.ascontiguousarray(table.hold_outcomes[:, close].T)
    holds[close], tied[close] = _settle(contenders, values, table.outcomes, tie_breakers(pricing))
    outcomes[close] = table.hold_outcomes[holds[close], close]
    return BestHolds(holds, outcomes, tied, values)


def tie_breakers(pricing: Pricing) -> Ints:
    """Weights (3 + lines, categories) for `prefers`.

    Squared pays overflow 64 bits, so the first three rows hold them in 32-bit limbs, lowest first.
    Each further row picks out the categories of one line, from the senior line down.
    """
    squares = [pay**2 for pay in pricing.pays.tolist()]
    limbs = [[square >> LIMB_BITS * limb & 2**LIMB_BITS - 1 for square in squares] for limb in range(LIMBS)]
    return np.vstack([limbs, np.equal.outer(np.arange(pricing.lines), pricing.line_of)]).astype(np.int64)


@kernel
def _value_outcomes(outcomes: Ints, pays: Ints) -> Ints:
    values = np.empty(len(outcomes), np.int64)
    for outcome in range(len(outcomes)):
        value = 0
        for category in range(len(pays)):
            value += outcomes[outcome, category] * pays[category]
        values[outcome] = value
    return values


@kernel
def _screen_holds(hold_outcomes: Ints, grades: Ints) -> tuple[Ints, Ints, Bools]:
    """The hold with the best grade in each deal, its outcome, and whether another hold has that grade."""
    deals = hold_outcomes.shape[1]
    holds, chosen, close = np.empty(deals, np.uint8), np.empty(deals, np.uint32), np.empty(deals, np.bool_)
    tile, best, second = np.empty(_TILE, np.int32), np.empty(_TILE, np.int32), np.empty(_TILE, np.int32)
    for start in range(0, deals, _TILE):
        best[:] = second[:] = -1
        for hold in range(HOLDS):
            outcomes = hold_outcomes[hold, start : start + _TILE]
            for deal in range(len(outcomes)):  # Apart from the next loop, so that that one vectorises.
                tile[deal] = grades[outcomes[deal]]
            for deal in range(_TILE):
                entry = np.int32(tile[deal] | hold)
                second[deal] = max(second[deal], min(entry, best[deal]))
                best[deal] = max(best[deal], entry)
        for deal in range(min(_TILE, deals - start)):
            holds[start + deal] = best[deal] & HOLD_ALL
            chosen[start + deal] = hold_outcomes[best[deal] & HOLD_ALL, start + deal]
            close[start + deal] = best[deal] ^ second[deal] < HOLDS
    return holds, chosen, close


@kernel
def _settle(hold_outcomes: Ints, values: Ints, outcomes: Ints, breakers: Ints) -> tuple[Ints, Bools]:
    """The best hold of each deal (deals, 32) by exact value and the tie rule, and whether it was tied."""
    holds, tied = np.empty(len(hold_outcomes), np.uint8), np.empty(len(hold_outcomes), np.bool_)
    for deal in range(len(hold_outcomes)):
        best, tied[deal] = 0, False
        for hold in range(1, HOLDS):
            challenger, holder = hold_outcomes[deal, hold], hold_outcomes[deal, best]
            if values[challenger] > values[holder]:
                best, tied[deal] = hold, False
            elif values[challenger] == values[holder]:
                tied[deal] = True
                order = 0 if challenger == holder else prefers(outcomes, challenger, holder, breakers)
                if order > 0 or (order == 0 and HOLD_SIZES[hold] > HOLD_SIZES[best]):
                    best = hold
        holds[deal] = best
    return holds, tied


@kernel
def prefers(outcomes: Ints, first: int, second: int, breakers: Ints) -> int:
    """Of two outcomes of equal value: 1 if the tie rule takes the first, -1 the second, 0 neither."""
    carry = remainders = 0
    for limb in range(LIMBS):
        carry += _weigh_difference(outcomes, first, second, breakers, limb)
        remainders |= carry & (1 << LIMB_BITS) - 1
        carry >>= LIMB_BITS
    if carry != 0 or remainders != 0:
        return 1 if carry < 0 else -1
    for line in range(LIMBS, len(breakers)):
        difference = _weigh_difference(outcomes, first, second, breakers, line)
        if difference != 0:
            return 1 if difference > 0 else -1
    return 0


@inlined
def _weigh_difference(outcomes: Ints, first: int, second: int, weights: Ints, row: int) -> int:
    total = 0
    for category in range(outcomes.shape[1]):
        total += (outcomes[first, category] - outcomes[second, category]) * weights[row, category]
    return total
