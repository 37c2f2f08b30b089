"""The long run of one strategy. Too many states for a matrix: it is stepped forward until nothing changes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.jit import inlined, kernel
from pipeline.variants.bonus_streak.passes import BlockPlay, polynomial_places
from pipeline.variants.bonus_streak.space import Space, list_steps

_MOST_STEPS = 2000
_STEPS_COMBINED = 8


class _Links(NamedTuple):
    """One block's steps, and its states' polynomials."""

    states: Ints
    remainder_of: Ints
    places: Ints
    following: Ints
    ways: Floats
    polynomials: Floats  # (remainders, products) room to work in


class StreakChain:
    def __init__(self, space: Space) -> None:
        self._links = []
        for block in space.blocks:
            steps = list_steps(space.moves, block.remainders)
            numbers, columns = np.unique(steps.products, return_inverse=True)
            places = polynomial_places(steps._replace(products=columns), len(numbers)).astype(np.int32)
            room = np.empty((len(block.remainders), len(numbers)))
            self._links.append(_Links(block.states, block.remainder_of, places, steps.following, steps.ways, room))

    def values(self, plays: Sequence[BlockPlay], wins: Floats, guess: Floats, tolerance: float) -> Floats:
        """Of each state, above the first."""

        def step(values: Floats) -> Floats:
            earlier = wins.copy()
            for links, play in zip(self._links, plays, strict=True):
                _add_expected(links, play.products, values, earlier)
            return np.asarray(earlier - earlier[0])

        return _fixed_point(step, guess, tolerance)

    def chances(self, plays: Sequence[BlockPlay], states: int) -> Floats:
        def step(chances: Floats) -> Floats:
            later = np.zeros(states)
            for links, play in zip(self._links, plays, strict=True):
                _add_flow(links, play.products, chances, later)
            return np.asarray(later / later.sum())

        # Plain steps add only what is positive, so that rare states keep their digits.
        chances: Floats = np.eye(1, states)[0]
        for _ in range(_MOST_STEPS):
            before, chances = chances, step(chances)
            if np.abs(chances - before).sum() < 1e-13:
                break
        return chances


def _fixed_point(step: Callable[[Floats], Floats], guess: Floats, tolerance: float) -> Floats:
    """Anderson's method: go on from the mixture of the last few steps whose changes cancel best."""
    results, changes = np.zeros((2, _STEPS_COMBINED, len(guess)))
    overlaps = np.zeros((_STEPS_COMBINED, _STEPS_COMBINED))
    for count in range(_MOST_STEPS):
        slot, used = count % _STEPS_COMBINED, min(count + 1, _STEPS_COMBINED)
        results[slot] = step(guess)
        changes[slot] = results[slot] - guess
        if np.ptp(changes[slot]) <= tolerance:
            break
        overlaps[slot] = overlaps[:, slot] = np.einsum("ks,s", changes, changes[slot])
        lengths = np.sqrt(overlaps.diagonal()[:used])
        angles = overlaps[:used, :used] / np.outer(lengths, lengths) + 1e-10 * np.eye(used)
        mixture = np.linalg.solve(angles, 1 / lengths) / lengths
        guess = np.einsum("k,ks", mixture / mixture.sum(), results[:used])
    return np.array(results[slot])


@kernel
def _add_expected(links: _Links, products: Floats, values: Floats, totals: Floats) -> None:
    """To each state's total, the expected value of the next."""
    flat = links.polynomials.reshape(-1)
    for place in range(len(flat)):
        flat[place] = 0
    for step in range(len(links.ways)):
        flat[np.uint32(links.places[step])] += links.ways[step] * values[np.uint32(links.following[step])]
    for state in range(len(links.states)):
        totals[links.states[state]] += _dot(products[state], links.polynomials[links.remainder_of[state]])


@kernel
def _add_flow(links: _Links, products: Floats, chances: Floats, later: Floats) -> None:
    """The same backwards: where each state's chance goes."""
    flat = links.polynomials.reshape(-1)
    for place in range(len(flat)):
        flat[place] = 0
    for state in range(len(links.states)):
        chance, means, total = (
            chances[links.states[state]],
            products[state],
            links.polynomials[links.remainder_of[state]],
        )
        for product in range(len(means)):
            total[product] += chance * means[product]
    for step in range(len(links.ways)):
        later[np.uint32(links.following[step])] += links.ways[step] * flat[np.uint32(links.places[step])]


@inlined
def _dot(first: Floats, second: Floats) -> float:
    """In two halves, so that one addition need not wait for the last."""
    even, odd = first[-1] * second[-1] * (len(first) & 1), 0.0
    for pair in range(len(first) // 2):
        even += first[2 * pair] * second[2 * pair]
        odd += first[2 * pair + 1] * second[2 * pair + 1]
    return float(even + odd)
