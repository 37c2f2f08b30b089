"""The kernels that move a walk's chances on from deal to deal."""

from typing import Any

import numpy as np

from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, kernel

from .walk import Moves

_FORGOTTEN = 1e-15
_TILE = 1024  # Levels that stay in the processor's cache while every move is added to them.


@kernel
def step_all(moves: Moves, first: Floats, shifts: Ints, widths: Ints, short: Ints, fill: int) -> tuple[Floats, Floats]:
    """Values (states, levels) after some steps, each with its shift and its number of levels.

    In a step, [state, level] becomes the sum of chance * [following, level + pay - shift] over the state's moves. Then
    each state's `short` first levels are set to `fill`. Also returns what they held: (steps + 1, states, levels).
    """
    known, most = first.shape[1], max(first.shape[1], widths.max() if len(widths) else 0)
    values, later = np.zeros((len(first), most)), np.zeros((len(first), most))
    caught = np.zeros((len(shifts) + 1, len(first), short.max()))
    for state in range(len(first)):
        _add(values[state], 1.0, first[state])
    for step in range(len(shifts)):
        values, later = later, values
        for tile in range(0, widths[step], _TILE):
            end = min(tile + _TILE, widths[step])
            values[:, tile:end] = 0
            for move in range(len(moves.pays)):
                offset = moves.pays[move] - shifts[step]
                start = max(tile, -offset)
                source = later[moves.following[move]][start + offset : known]
                _add(values[moves.states[move]][start:end], moves.chances[move], source)
        for state in range(len(first)):
            _add(caught[step + 1, state], 1.0, values[state][: short[state]])
            values[state, : short[state]] = fill
        known = widths[step]
    return values[:, :known], caught


@kernel
def carry_on(waves: Any, states: Ints, following: Ints, firsts: Ints, chances: Floats, size: int) -> Any:
    """The Fourier transform of where some players end a session, who each play all the deals that are left.

    With chance `chances[deal, state, level]`, one stands in that state before that deal, having been paid
    `firsts[deal] + level`. `waves` (frequencies, pairs) has one deal's transform for each pair of states. At most
    frequencies a few dozen deals wipe out all that came before, so each is followed back from the end only that far.
    """
    transform, turns = np.zeros(len(waves), np.complex128), np.empty(chances.shape[2], np.complex128)
    rest, later = np.empty(chances.shape[1], np.complex128), np.empty(chances.shape[1], np.complex128)
    for frequency in range(len(waves)):
        angle = -2j * np.pi / size
        turns[0], turn = 1, np.exp(angle * frequency)
        for level in range(1, len(turns)):
            turns[level] = turns[level - 1] * turn
        rest[:] = 1
        for deal in range(len(firsts) - 1, -1, -1):
            rest, later = later, rest
            rest[:] = 0
            for pair in range(len(states)):
                rest[states[pair]] += waves[frequency, pair] * later[following[pair]]
            total, largest = 0j, 0.0
            for state in range(len(rest)):
                real = imaginary = 0.0
                for level in range(len(turns)):
                    real += chances[deal, state, level] * turns[level].real
                    imaginary += chances[deal, state, level] * turns[level].imag
                total += complex(real, imaginary) * rest[state]
                largest = max(largest, abs(rest[state].real) + abs(rest[state].imag))
            transform[frequency] += total * np.exp(angle * (frequency * firsts[deal] % size))
            if largest < _FORGOTTEN:
                break
    return transform


@kernel
def step_between(moves: Ints, chances: Floats, start: int, width: int, hands: int) -> Floats:
    """A walk of at most `hands` moves that stops outside 0 to `width`: the mean number made from each level."""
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
