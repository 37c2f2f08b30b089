"""Where one strategy leads, without a matrix: at ten plays it would have a million rows of thousands of chances each.

Policy iteration only ever multiplies by that matrix, from one side or the other. That is cheap, because the chance of
a step (see `space.py`) comes in two factors. Say that two plays both have 4-7-12 left:

    step        ways  product        next state
    both miss     1   miss * miss    4-7-12, 4-7-12
    one hits      2   hit * miss     4-7-12, 12-12-12
    both hit      1   hit * hit      12-12-12, 12-12-12

The ways and the next states follow from the rules alone. They are listed once, and serve every state with that
remainder. The strategy only sets the mean of each product over the deals, a few numbers for each state, which a pass
has found.

So for the expected value of the next state, first add up ways times value under each product. These sums are the
coefficients of the remainder's *polynomial*. Each state then weighs them by its own means of the products.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator

from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, kernel
from pipeline.units.executors import Rounds

from .passes import BlockPlay, coefficient_indexes
from .space import QueueMoves, QueueSpace, StateBlock, list_steps

_LANES, _FEWEST_FOR_LANES = 4, 20_000  # With fewer states than that, a step is too short to share.


class _Links(NamedTuple):
    """One block's steps, and its states' polynomials."""

    states: Ints  # (states,) their numbers
    remainder_of: Ints  # (states,)
    coefficients: Ints  # (steps,) the one that each adds to, in `polynomials` laid flat
    following: Ints  # (steps,) the next state
    ways: Floats  # (steps,)
    polynomials: Floats  # (remainders, products) room to work in


class StreakChain:
    """Its blocks are dealt into a fixed number of lanes, so that no digit depends on how many threads take them."""

    def __init__(self, space: QueueSpace, threads: Rounds) -> None:
        self._threads = threads
        self._links = threads.spread([partial(_link, space.moves, block) for block in space.blocks])
        lanes = _LANES if len(space.sums) > _FEWEST_FOR_LANES else 1
        self._lanes = [range(lane, len(self._links), lanes) for lane in range(lanes)]

    def moves(self, plays: Sequence[BlockPlay], states: int) -> LinearOperator:
        """The matrix (states, states) of the play that a pass found. Times values it gives the next state's expected
        value, and its transpose times chances gives the chances one deal later.
        """
        forwards, backwards = (partial(self._sum_over_blocks, add, plays) for add in (_add_expected, _add_flow))
        return LinearOperator((states, states), forwards, backwards, dtype=float)

    def _sum_over_blocks(self, add: Callable[..., None], plays: Sequence[BlockPlay], amounts: Floats) -> Floats:
        def sum_lane(blocks: range) -> Floats:
            totals = np.zeros(len(amounts))
            for block in blocks:
                add(self._links[block], plays[block].products, amounts, totals)
            return totals

        return reduce(np.add, self._threads.spread([partial(sum_lane, lane) for lane in self._lanes]))


def _link(moves: QueueMoves, block: StateBlock) -> _Links:
    steps = list_steps(moves, block.remainders)
    numbers, columns = np.unique(steps.products, return_inverse=True)
    coefficients = coefficient_indexes(steps._replace(products=columns), len(numbers)).astype(np.int32)
    room = np.empty((len(block.remainders), len(numbers)))
    return _Links(block.states, block.remainder_of, coefficients, steps.following, steps.ways, room)


@kernel
def _add_expected(links: _Links, products: Floats, values: Floats, totals: Floats) -> None:
    """To each state's total, the expected value of the next."""
    flat = links.polynomials.reshape(-1)
    for index in range(len(flat)):
        flat[index] = 0
    for step in range(len(links.ways)):
        flat[np.uint32(links.coefficients[step])] += links.ways[step] * values[np.uint32(links.following[step])]
    for state in range(len(links.states)):
        totals[links.states[state]] += _dot(products[state], links.polynomials[links.remainder_of[state]])


@kernel
def _add_flow(links: _Links, products: Floats, chances: Floats, later: Floats) -> None:
    """The same backwards: where each state's chance goes."""
    flat = links.polynomials.reshape(-1)
    for index in range(len(flat)):
        flat[index] = 0
    for state in range(len(links.states)):
        chance = chances[links.states[state]]
        means = products[state]
        total = links.polynomials[links.remainder_of[state]]
        for product in range(len(means)):
            total[product] += chance * means[product]
    for step in range(len(links.ways)):
        later[np.uint32(links.following[step])] += links.ways[step] * flat[np.uint32(links.coefficients[step])]


@inlined
def _dot(first: Floats, second: Floats) -> float:
    """In two halves, so that one addition need not wait for the last."""
    even, odd = first[-1] * second[-1] * (len(first) & 1), 0.0
    for pair in range(len(first) // 2):
        even += first[2 * pair] * second[2 * pair]
        odd += first[2 * pair + 1] * second[2 * pair + 1]
    return float(even + odd)
