"""The kernels that move a walk's chances on from deal to deal."""

from typing import Any

import numpy as np

from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, kernel

from .walk import Moves

_FORGOTTEN = 1e-15
_STEPS_UNSCALED, _DEALS_UNCHECKED = 64, 16
_TOGETHER = 64  # Frequencies that are stepped at once.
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
def carry_on(waves: Any, states: Ints, following: Ints, start: int, firsts: Ints, chances: Floats, size: int) -> Any:
    """Two Fourier transforms: of a whole session from `start`, and of where those who stop early would have ended it.

    With chance `chances[deal, state, level]`, one stops in that state before that deal, having been paid
    `firsts[deal] + level`. `waves` (pairs, frequencies) has one deal's transform for each pair of states. At most
    frequencies a few dozen deals wipe out all that came before, so each is followed back from the end only that far.
    """
    transforms, angle = np.zeros((2, waves.shape[1]), np.complex128), -2j * np.pi / size
    for first in range(0, waves.shape[1], _TOGETHER):
        own_waves = _apart(waves[:, first : first + _TOGETHER])
        count = own_waves.shape[2]
        rest, later = np.zeros((2, chances.shape[1], count)), np.zeros((2, chances.shape[1], count))
        players, turns = np.zeros((2, chances.shape[2], count)), np.exp(angle * np.arange(first, first + count))
        rest[0] = 1
        for deal in range(len(firsts) - 1, -1, -1):
            rest, later = later, rest
            _step_waves(states, following, own_waves, later, rest)
            for index in range(count if _by_level(chances[deal], rest, players) else 0):
                total = 0j
                for level in range(chances.shape[2] - 1, -1, -1):
                    total = total * turns[index] + complex(players[0, level, index], players[1, level, index])
                transforms[1, first + index] += total * np.exp(angle * ((first + index) * firsts[deal] % size))
            if deal % _DEALS_UNCHECKED == 0 and _is_forgotten(rest.ravel()):
                break
        for index in range(count):
            transforms[0, first + index] = complex(rest[0, start, index], rest[1, start, index])
    return transforms


@kernel
def step_scaled(states: Ints, following: Ints, waves: Any, values: Any, steps: int) -> tuple[Any, Any, Floats]:
    """Complex values (states, frequencies) before the last of some steps along these waves, and after it.

    They are scaled now and then to stay in range, so the logarithm of each frequency's scale is returned too.
    """
    waves, now, before, scales = _apart(waves), _apart(values), _apart(values), np.zeros(values.shape[1])
    for step in range(steps):
        for index in range(0 if step % _STEPS_UNSCALED else len(scales)):
            size = _FORGOTTEN
            for state in range(len(values)):
                size = max(size, abs(now[0, state, index]) + abs(now[1, state, index]))
            for state in range(len(values)):
                now[0, state, index], now[1, state, index] = now[0, state, index] / size, now[1, state, index] / size
            scales[index] += np.log(size)
        now, before = before, now
        _step_waves(states, following, waves, before, now)
    return before[0] + 1j * before[1], now[0] + 1j * now[1], scales


@kernel
def _apart(numbers: Any) -> Floats:
    """Real parts and then imaginary ones, so that the processor can multiply several at once."""
    parts = np.empty((2, len(numbers), numbers.shape[1]))
    for row in range(len(numbers)):
        for column, number in enumerate(numbers[row]):
            parts[0, row, column], parts[1, row, column] = number.real, number.imag
    return parts


@inlined
def _step_waves(states: Ints, following: Ints, waves: Floats, old: Floats, new: Floats) -> None:
    """Each state gets the sum of its pairs' waves times the following states' values. A state's pairs come together."""
    for pair in range(len(states)):
        state, other = np.uint64(states[pair]), np.uint64(following[pair])
        kept = 1.0 if pair and states[pair] == states[pair - 1] else 0.0
        for index in range(waves.shape[2]):
            cosine, sine = waves[0, pair, index], waves[1, pair, index]
            real, imaginary = old[0, other, index], old[1, other, index]
            new[0, state, index] = kept * new[0, state, index] + cosine * real - sine * imaginary
            new[1, state, index] = kept * new[1, state, index] + cosine * imaginary + sine * real


@inlined
def _by_level(chances: Floats, values: Floats, sums: Floats) -> bool:
    """Sums (2, levels, frequencies) over the states of chances (states, levels) times values. False if all are 0."""
    has_any = False
    for level in range(chances.shape[1]):
        sums[0, level], sums[1, level] = 0, 0
        for state in range(len(chances)):
            if chances[state, level]:
                has_any = True
                _add(sums[0, level], chances[state, level], values[0, state])
                _add(sums[1, level], chances[state, level], values[1, state])
    return has_any


@inlined
def _is_forgotten(values: Floats) -> bool:
    index = 0
    while index < len(values) and abs(values[index]) < _FORGOTTEN:
        index += 1
    return index == len(values)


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
