"""The long run of a machine that moves between a few states, once the holds for each state are fixed.

A state's *value* is how much better it is to start there than in the first state, over all the play that follows.
It solves `value = win - rtp * stake + the next state's expected value`.

Choosing the holds that make `win + next value` largest gives a better strategy, and a few such passes reach the best.
They also prove it: whatever the values, no strategy gains more on a deal than a pass adds to some state's value.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import RunError
from pipeline.runtime.arrays import Bools, Floats

MOST_PASSES = 60
ROUNDING = 2.0**-40  # Allowed for in every bound, as a share of the largest value: thousands of last digits.
_RESTART = 1e-10


def stationary(moves: NDArray[Any]) -> NDArray[Any]:
    """The share of deals played in each state, from the chance (states, states) of going from each to each.

    States are folded into the others one by one, with no subtraction. So rare states keep all their digits, and
    Fractions stay exact.
    """
    moves = _joined(moves)
    order = np.argsort(~reachable(moves > 0).all(axis=0), kind="stable")  # First, one that all play comes back to.
    folded = moves[np.ix_(order, order)]
    for last in range(len(order) - 1, 0, -1):
        sources = np.flatnonzero(folded[:last, last])
        folded[sources, last] /= folded[last, :last].sum()
        folded[sources, :last] += np.outer(folded[sources, last], folded[last, :last])
    shares = moves.sum(axis=1)  # Ones, of the right type.
    for state in range(1, len(order)):
        shares[state] = shares[:state] @ folded[:state, state]
    return np.asarray((shares / shares.sum())[np.argsort(order)])


def evaluate(moves: Floats, wins: Floats, stakes: Floats) -> tuple[float, Floats]:
    """The return, and each state's value."""
    equations = np.eye(len(wins)) - _joined(moves)
    equations[:, 0] = stakes  # The first state's value is 0, which leaves its place for the return.
    rtp, *values = np.linalg.solve(equations, wins).tolist()
    return rtp, np.array([0, *values])


def bound(gains: Floats, values: Floats) -> float:
    """How far a strategy's gain on a deal can be from the best, given what a pass would add to each value."""
    return float(max(gains.max(), 0) - min(gains.min(), 0) + ROUNDING * (1 + np.abs(values).max()))


def reachable(steps: Bools) -> Bools:
    """(states, states): play can get from one to the other, in any number of steps or none."""
    reach = steps.astype(bool) | np.eye(len(steps), dtype=bool)
    for _ in range(len(steps).bit_length()):
        reach = reach.astype(np.float32) @ reach > 0
    return np.asarray(reach)


def unsettled(title: str) -> RunError:
    return RunError(f"{title}: the strategy was still changing after {MOST_PASSES} passes, so there is no result.")


def _joined(moves: NDArray[Any]) -> NDArray[Any]:
    """A strategy may trap play in either of two sets of states. A tiny chance of a restart gives it one long run."""
    if reachable(moves > 0).all(axis=0).any():
        return moves
    return np.asarray(moves * (1 - _RESTART) + _RESTART * (np.arange(len(moves)) == 0))
