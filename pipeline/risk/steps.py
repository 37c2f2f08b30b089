"""The ruin recursion, for a deal with few pays, and for a game with a few states."""

from typing import NamedTuple

import numpy as np

from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, kernel

_TILE = 1024


@kernel
def step_back(pays: Ints, chances: Floats, shifts: Ints, widths: Ints) -> Floats:
    """The chance of ruin by how far a player stands above what is needed, from the last deal back to the first.

    At each step what is needed falls by its shift, and chances past its width count as 0.
    """
    most_shift, width = (shifts.max(), widths.max()) if len(shifts) else (0, 0)
    later, earlier = np.ones(most_shift + width), np.ones(most_shift + width)
    known = 0
    for step in range(len(shifts)):
        source = later[most_shift - shifts[step] : most_shift + known]
        for start in range(0, widths[step], _TILE):
            target = earlier[most_shift + start : most_shift + min(start + _TILE, widths[step])]
            for index in range(len(target)):
                target[index] = 0
            for pay in range(len(pays)):
                after, chance = source[start + pays[pay] :], chances[pay]
                for index in range(min(len(target), len(after))):
                    target[index] += chance * after[index]
        later, earlier, known = earlier, later, widths[step]
    return later[most_shift : most_shift + known]


class ChainSteps(NamedTuple):
    """`chained.py` explains the words. Amounts are in ticks."""

    states: Ints  # (steps,)
    ends: Ints  # (steps,) its landing
    results: Ints  # (steps,)
    chances: Floats  # (steps,)
    landings: Floats  # (landings, states)
    stakes: Ints  # (states,)


@kernel
def step_chain_back(steps: ChainSteps, hands: int, width: int) -> Floats:
    """The chance of ruin from the first state, by bankroll. From `width` up it counts as 0."""
    ruin, landed = np.zeros((len(steps.stakes), width)), np.zeros((len(steps.landings), width))
    for _ in range(hands):
        ruin[:] = 0
        for step in range(len(steps.chances)):
            stake = steps.stakes[steps.states[step]]
            _add(
                ruin[steps.states[step], stake:],
                steps.chances[step],
                landed[steps.ends[step], stake + steps.results[step] :],
            )
        landed[:] = 0
        for state in range(len(ruin)):
            ruin[state, : steps.stakes[state]] = 1
            for landing in range(len(landed)):
                if steps.landings[landing, state]:
                    _add(landed[landing], steps.landings[landing, state], ruin[state])
    return ruin[0].copy()  # type: ignore[no-any-return]


@kernel
def step_between(moves: Ints, chances: Floats, start: int, width: int, hands: int) -> Floats:
    """A walk of at most `hands` moves that stops outside 0 to `width`: the mean number made from each place."""
    now, later, visits = np.zeros(width), np.zeros(width), np.zeros(width)
    now[start] = 1
    for _ in range(hands):
        _add(visits, 1.0, now)
        later[:] = 0
        for move in range(len(moves)):
            _add(later[max(moves[move], 0) :], chances[move], now[max(-moves[move], 0) :])
        now, later = later, now
    return visits


@inlined
def _add(target: Floats, weight: float, source: Floats) -> None:
    for index in range(min(len(target), len(source))):
        target[index] += weight * source[index]
