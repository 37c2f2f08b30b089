"""Loss rebates, for games whose deals are independent. Amounts are in bets.

A rebate of 10% makes the first deals worth playing even in a losing game: from breaking even, a win is kept whole and a
loss costs only 90%. Far up or down that no longer helps, and one should stop. Between two such points the session is a
random walk, and everything follows from the mean number of deals that it plays at each result.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
from scipy.linalg import solve_toeplitz

from pipeline import notices
from pipeline.errors import InputError

from .session import spreads_of
from .steps import step_between
from .walk import Grid, Walk

MOST_LEVELS = 20_000  # Between the two points to stop.
_MOST_WORK = 2e8  # Multiplications, for one pair of points with a limit on the deals.


@dataclass(frozen=True)
class Stopping:
    """A session that ends once it is this far down or up, or further."""

    stop_loss: int
    stop_win: int
    expected_result: float  # With the rebate.
    expected_rebate: float
    expected_deals: float
    most_deals: int | None  # The limit on the deals that these points are best for.


@dataclass(frozen=True)
class Rebate:
    rate: Fraction
    # For a session that plays all its hands.
    expected_rebate: float | None
    expected_result: float | None
    best: Stopping | None  # None if the game does not lose, as then it is best never to stop.


def assess_rebate(walk: Walk, edge: float, rate: Fraction, hands: int | None, bankroll: Fraction | None) -> Rebate:
    """`edge` is a deal's exact mean result. Cash back is part of it, but does not lessen the loss that is rebated."""
    grid, rebate = replace(walk, cashback=Fraction(0)).grids()[0], None
    if hands:
        spread, _ = spreads_of(grid, hands)
        rebate = float(rate) * float(spread.chances @ np.maximum(-spread.results, 0))
    best = _best_stopping(grid, edge, float(rate), hands, bankroll) if edge < 0 else None
    return Rebate(rate, rebate, None if rebate is None else rebate + (hands or 0) * edge, best)


def _best_stopping(grid: Grid, edge: float, rate: float, hands: int | None, bankroll: Fraction | None) -> Stopping:
    (stake,), chances = grid.stakes, grid.wins.chances
    ticks = math.lcm(grid.ticks, stake.denominator)
    moves = grid.pays * (ticks // grid.ticks) - int(stake * ticks)
    deepest = math.inf if bankroll is None else math.floor(bankroll - stake + Fraction(1, ticks))
    if deepest < 1:
        raise InputError("the bankroll does not cover a deal after any loss, so there are no points to choose.")
    deepest = min(deepest, math.ceil(hands * stake)) if hands else deepest
    too_far = InputError(
        f"the points to stop are more than {MOST_LEVELS // ticks:,} bets apart, which is the limit. "
        "Give a smaller rebate, or a bankroll."
    )
    if rate == 1 and deepest * ticks > MOST_LEVELS:  # Losing is then free, so one never stops for it.
        raise too_far

    def stopping(down: int, up: int, deals: int | None) -> Stopping:
        """Play goes on at the `width` levels between the two points. `visits` has the mean deals played at each."""
        start, width = down * ticks - 1, (down + up) * ticks - 1
        if width > MOST_LEVELS:
            raise too_far
        near = np.abs(moves) < width
        if deals:
            visits = step_between(moves[near], chances[near], start, width, deals)
        else:
            # A level's visits are the start, plus those that each move brings to it. The chance of a move is the same
            # from every level, so each diagonal of these equations is constant, and they are quick to solve.
            diagonals = -np.bincount(moves[near] + width - 1, chances[near], 2 * width - 1).astype(float)
            diagonals[width - 1] += 1
            visits = solve_toeplitz((diagonals[width - 1 :], diagonals[width - 1 :: -1]), np.eye(1, width, start)[0])
        # The mean loss at the end is the sum of what each deal adds to it.
        results, losses = np.arange(width) - start, np.zeros(width)
        for move, chance in zip(np.minimum(moves, width).tolist(), chances.tolist(), strict=True):
            losses += chance * (np.maximum(-results - move, 0) - np.maximum(-results, 0))
        rebate, length = rate * float(visits @ losses) / ticks, float(visits.sum())
        return Stopping(down, up, rebate + edge * length, rebate, length, deals)

    # Were results normal, each point would be about this far away.
    guess = max(min(round(rate * grid.wins.variance_of(grid.results) / (-4 * edge)), MOST_LEVELS // ticks // 8), 1)
    best = _climb(lambda down, up: stopping(down, up, None), int(min(guess, deepest)), guess, deepest)
    if not hands:
        return best
    levels = (best.stop_loss + best.stop_win) * ticks
    if hands * levels * np.sum(moves < levels) > _MOST_WORK:
        notices.tell("The session is long, so the points to stop are those for no limit on the deals.")
        return best
    return _climb(lambda down, up: stopping(down, up, hands), best.stop_loss, best.stop_win, deepest)


def _climb(stopping: Callable[[int, int], Stopping], down: int, up: int, deepest: float) -> Stopping:
    """The result has one peak. Go to the best neighbour, in ever shorter strides."""
    known, stride = cache(stopping), max(min(down, up) // 2, 1)
    best = known(down, up)
    while stride:
        near = product(*((point - stride, point, point + stride) for point in (best.stop_loss, best.stop_win)))
        better = max(
            (known(int(min(max(down, 1), deepest)), max(up, 1)) for down, up in near),
            key=lambda each: each.expected_result,
        )
        if better.expected_result > best.expected_result + 1e-12:
            best = better
        else:
            stride //= 2
    return best
