"""A worker's share of one pass: the best holds in some blocks of states, given the value of every state.

`space.py` explains the words. In a state, an outcome is worth its expected pay times the sum taken, plus a polynomial
in its chances. So one matrix product values all outcomes in all of a block's states.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pipeline.engine.shortlist import Box, Contests
from pipeline.games.multiplied import FIRST_STREAK
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import kernel

from .space import QueueMoves, StateBlock, Steps, list_steps


@dataclass(frozen=True)
class StreakOutcomes:
    line_chances: Floats  # (outcomes, lines)
    pays: Floats  # (lines,)
    meets: Floats  # (lines, fates) 1 if a hand of that line meets that fate

    @cached_property
    def evs(self) -> Floats:
        return self.line_chances @ self.pays

    @cached_property
    def fate_chances(self) -> Floats:
        return self.line_chances @ self.meets

    @property
    def traits_of_lines(self) -> Floats:
        """Its pay; and for each streak, that it earns that one or a better."""
        return np.column_stack([self.pays, np.cumsum(self.meets[:, : FIRST_STREAK - 1 : -1], axis=1)[:, ::-1]])

    def products(self, fates: Ints) -> Floats:
        """(outcomes, rows) for rows of fates."""
        return np.asarray(self.fate_chances.T[fates.T].prod(axis=0).T)


class BlockPlay(NamedTuple):
    """The best play in each of a block's states."""

    worths: Floats  # (states,) of this deal's win and the next state
    products: Floats  # (states, products) the mean of each
    # Only when measuring: (states, lines + 3) each line's chance; the variance of a draw, and the mean squared value
    # of a hold, before multipliers; and the mean of the win times the next state's value.
    measures: Floats | None


@dataclass(frozen=True)
class StreakPass:
    contests: Contests
    outcomes: StreakOutcomes
    moves: QueueMoves
    taken: Ints  # (queues,)
    left: Ints  # (queues,)
    values: Floats  # (states,)
    gains: Box  # (queues, streaks) with that queue left, what each trait after the pay adds to the next value
    is_measuring: bool

    def play(self, blocks: Sequence[StateBlock]) -> list[BlockPlay]:
        """Blocks that follow each other mostly have the same products, and then share their features."""
        traits, known, plays = self.outcomes.line_chances @ self.outcomes.traits_of_lines, None, []
        for block in blocks:
            steps = list_steps(self.moves, block.remainders)
            numbers, examples, columns = np.unique(steps.products, return_index=True, return_inverse=True)
            if not np.array_equal(numbers, known):  # type: ignore[arg-type]
                known = numbers
                # In one order of factors, whichever block is a task's first: rounding must not depend on the workers.
                features = self._features(self.outcomes.products(np.sort(steps.fates[examples])))
            plays.append(self._play_block(block, steps._replace(products=columns), features, traits))
        return plays

    def _features(self, products: Floats) -> Floats:
        """(outcomes, features): everything of which a mean is wanted."""
        outcomes, evs = self.outcomes, self.outcomes.evs
        if not self.is_measuring:
            return np.column_stack([evs, products])
        fate_pays = outcomes.line_chances * outcomes.pays @ outcomes.meets / np.maximum(outcomes.fate_chances, 1e-300)
        paid_products = (fate_pays[:, :, None] * products[:, None]).reshape(len(evs), -1)
        variances = outcomes.line_chances @ outcomes.pays**2 - evs**2
        return np.column_stack([evs, products, outcomes.line_chances, variances, evs**2, paid_products])

    def _play_block(self, block: StateBlock, steps: Steps, features: Floats, traits: Floats) -> BlockPlay:
        """A state's *weights* are its sum and its polynomial. Times an outcome's first features, they give its worth.

        A block's states are so alike that most deals have one best hold in all of them. Only the rest are weighed.
        """
        width, sums = int(steps.products.max()) + 1, self.taken[block.queues].sum(axis=1)
        step_values = steps.ways * self.values[steps.following]
        polynomials = np.bincount(coefficient_indexes(steps, width), step_values).reshape(-1, width)
        weights = np.column_stack([sums, polynomials[block.remainder_of]])
        contests, contested, settled = self.contests.narrowed(traits, worth_of_traits(self.gains, block, sums))
        always, features = settled @ features, features[contested]
        picks, _ = contests.picks(features[:, : 1 + width] @ weights.T)
        means = (contests.tally(picks, len(features)).T @ features + always) / self.contests.weights.sum()
        measures = None
        if self.is_measuring:
            paid = np.zeros((len(sums), self.outcomes.meets.shape[1], width))
            _weigh_by_multipliers(block, steps, step_values, self.taken, self.left, paid)
            with_next = np.einsum("sp,sp->s", paid.reshape(len(sums), -1), means[:, -paid[0].size :])
            measures = np.column_stack([means[:, 1 + width : -paid[0].size], with_next])
        worths = np.einsum("sp,sp->s", weights, means[:, : 1 + width])
        # Until the last pass they only guide the next guess, and they are most of what the driver is sent.
        return BlockPlay(
            worths, means[:, 1 : 1 + width].astype(np.float64 if self.is_measuring else np.float32), measures
        )


def coefficient_indexes(steps: Steps, width: int) -> Ints:
    """Where each step adds to its block's polynomials, laid end to end. `steps.products` must be columns."""
    return np.repeat(np.arange(len(steps.starts) - 1) * width, np.diff(steps.starts)) + steps.products


def worth_of_traits(gains: Box, block: StateBlock, sums: Ints) -> Box:
    """Over a block's states, counting the pay as worth 1."""
    low, high = (each[block.remainders].sum(axis=1)[block.remainder_of] / sums[:, None] for each in gains)
    return Box(np.append(1, low.min(axis=0)), np.append(1, high.max(axis=0)))


@kernel
def _weigh_by_multipliers(
    block: StateBlock, steps: Steps, step_values: Floats, taken: Ints, left: Ints, paid: Floats
) -> None:
    """Into `paid` (states, fates, products): each step's value times the multipliers of its plays with that fate.

    Plays with the same queue left are alike from here on, so each counts with their mean multiplier.
    """
    plays = block.queues.shape[1]
    multipliers = np.empty(plays)
    for state in range(len(paid)):
        row = block.remainder_of[state]
        for play in range(plays):
            total = count = 0
            for queue in block.queues[state]:
                if left[queue] == block.remainders[row, play]:
                    total, count = total + taken[queue], count + 1
            multipliers[play] = total / count
        for step in range(steps.starts[row], steps.starts[row + 1]):
            for play in range(plays):
                paid[state, steps.fates[step, play], steps.products[step]] += multipliers[play] * step_values[step]
