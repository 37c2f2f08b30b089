"""Bonus Streak's states, and the steps between them.

A *state* is the plays' queues in ascending order, and has a number. A deal takes the first multiplier off each. After
that only their sum matters, and the *remainder*: the queues left, again in order. A *step* is one way for a remainder's
plays to meet their fates, such as "of the two with 4-7-12 left, one hits; the empty one earns 2-3-4".

Plays draw independently, so a step's chance is its number of ways times a *product* of its fates' chances, here
hit * miss * first streak. Many steps share a product, and so the expected value of the next state is a short
polynomial in a hold's chances. Remainders with the same products are grouped, and the groups cut into *blocks*.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pipeline.engine.shortlist import starts_of
from pipeline.games.multiplied import EITHER, FIRST_STREAK
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, kernel

from .variant import BonusStreak

_STATES_PER_BLOCK = 768


class QueueMoves(NamedTuple):
    """`Queues.moves` as arrays, for kernels.

    An ascending row is numbered by how many rows come before it. Of two plays, (0, 0) is 0, (0, 1) is 1, (1, 1) is 2
    and (0, 2) is 3. That is a sum with one of the `terms` for each column, so no table of states need be searched.
    """

    first: Ints  # (queues + 1,) where the moves of each queue left begin
    fates: Ints  # (moves,)
    following: Ints  # (moves,) the next queue
    terms: Ints  # (plays, kinds) how many ascending rows of 1, 2, 3... columns can be made of so many kinds


class Steps(NamedTuple):
    """Those of some remainders, laid end to end."""

    starts: Ints  # (remainders + 1,)
    following: Ints  # (steps,) the next state
    ways: Floats  # (steps,)
    fates: Ints  # (steps, plays)
    products: Ints  # (steps,) equal for equal products


class StateBlock(NamedTuple):
    """All that a worker needs to know of some states with the same products."""

    states: Ints  # (states,) their numbers
    queues: Ints  # (states, plays)
    remainders: Ints  # (remainders, plays)
    remainder_of: Ints  # (states,)


def ascending_rows(kinds: int, length: int) -> Ints:
    """All of them, in the order of their numbers."""
    rows = np.empty((1, 0), np.int16)
    for shorter in range(length):
        counts = [math.comb(last + shorter, shorter) for last in range(kinds)]
        lasts = np.repeat(np.arange(kinds, dtype=np.int16), counts)
        rows = np.column_stack([np.concatenate([rows[:count] for count in counts]), lasts])
    return rows


def number_rows(moves: QueueMoves, rows: Ints) -> Ints:
    return np.asarray(sum(terms[column] for terms, column in zip(moves.terms, np.sort(rows).T, strict=True)))


class QueueSpace:
    """Every state, in the order of their numbers, with the sum that a deal takes from it, and its remainder."""

    def __init__(self, settings: BonusStreak) -> None:
        self.settings, queues, plays = settings, settings.queues, settings.plays
        self.kinds = len(queues.all)
        self.taken, self.left = np.array(queues.taken), np.array(queues.left)
        lefts, fates, following = np.array(queues.moves).T.copy()
        kinds = range(self.kinds + FIRST_STREAK)  # Rows of fates are numbered too.
        terms = np.array([[math.comb(kind + column, column + 1) for kind in kinds] for column in range(plays)])
        self.moves = QueueMoves(np.searchsorted(lefts, np.arange(self.kinds + 1)), fates, following, terms)
        self.queues = ascending_rows(self.kinds, plays)  # (states, plays)
        self.sums: Ints = self.taken.astype(np.int16)[self.queues].sum(axis=1)
        left = number_rows(self.moves, self.left.astype(np.int16)[self.queues])
        numbers, self.remainder_of = np.unique(left, return_inverse=True)
        self.remainders = self.queues[numbers]

    @cached_property
    def blocks(self) -> list[StateBlock]:
        """They do not depend on the workers, so neither does any digit. Alike remainders go together."""
        queues, plays = self.settings.queues, self.settings.plays
        is_fixed = np.isin(self.remainders, [left for left, fate, _ in queues.moves if fate == EITHER])
        groups = (self.remainders == 0).sum(axis=1) * (plays + 1) + is_fixed.sum(axis=1)
        to_gain = np.array([self.settings.top * len(queue) - sum(queue) for queue in queues.all])[self.remainders]
        in_turn = np.argsort(np.lexsort([to_gain.sum(axis=1), groups]))
        states = np.argsort(in_turn[self.remainder_of], kind="stable")
        blocks = []
        for group in np.split(states, np.flatnonzero(np.diff(groups[self.remainder_of[states]])) + 1):
            for members in np.array_split(group, math.ceil(len(group) / _STATES_PER_BLOCK)):
                remainders, remainder_of = np.unique(self.remainder_of[members], return_inverse=True)
                blocks.append(StateBlock(members, self.queues[members], self.remainders[remainders], remainder_of))
        return blocks

    @cached_property
    def with_one_more(self) -> Ints:
        """(queues, rows): the state made of each queue and each row of the other plays."""
        others = ascending_rows(self.kinds, self.settings.plays - 1)
        states = [number_rows(self.moves, np.insert(others, 0, queue, axis=1)) for queue in range(self.kinds)]
        return np.array(states, np.int32)


def list_steps(moves: QueueMoves, remainders: Ints) -> Steps:
    """Three plays with the same queue left, which has two moves, can share them out in four ways: 0 to 3 of them hit.

    A remainder's steps are all the combinations of such ways, one for each queue that it has.
    """
    choices = np.diff(moves.first)  # (queues,)
    alike = np.equal.outer(remainders, np.arange(len(choices))).sum(axis=1)  # (remainders, queues) the plays with each
    starts = starts_of(np.where(alike, moves.terms[alike - 1, choices], 1).prod(axis=1))
    total = starts[-1]
    fates = np.empty((total, remainders.shape[1]), np.int8)
    steps = Steps(starts, np.empty(total, np.int32), np.empty(total), fates, np.empty(total, np.int64))
    _fill_steps(moves, remainders, steps)
    return steps


@kernel
def _fill_steps(moves: QueueMoves, remainders: Ints, steps: Steps) -> None:
    """An odometer of moves, in which plays with the same queue left take theirs in ascending order."""
    plays = remainders.shape[1]
    move, scratch = np.empty(plays, np.int64), np.empty(plays, np.int64)
    for row in range(len(remainders)):
        left, turned = remainders[row], -1
        for step in range(steps.starts[row], steps.starts[row + 1]):
            for play in range(turned + 1, plays):
                move[play] = move[play - 1] if play and left[play] == left[play - 1] else moves.first[left[play]]
            ways, alike, same = 1, 0, 0
            for play in range(plays):
                alike = alike + 1 if play and left[play] == left[play - 1] else 1
                same = same + 1 if play and move[play] == move[play - 1] else 1
                ways = ways * alike // same
                steps.fates[step, play] = scratch[play] = moves.fates[move[play]]
            steps.ways[step], steps.products[step] = ways, sort_and_number(moves, scratch)
            for play in range(plays):
                scratch[play] = moves.following[move[play]]
            steps.following[step] = sort_and_number(moves, scratch)
            turned = plays - 1
            while turned > 0 and move[turned] + 1 == moves.first[left[turned] + 1]:
                turned -= 1
            move[turned] += 1


@inlined
def sort_and_number(moves: QueueMoves, row: Ints) -> int:
    """`number_rows` for one row, which is left sorted."""
    for column in range(1, len(row)):
        kind, gap = row[column], column
        while gap and row[gap - 1] > kind:
            row[gap], gap = row[gap - 1], gap - 1
        row[gap] = kind
    number = 0
    for column in range(len(row)):
        number += moves.terms[column, row[column]]
    return number
