"""Ordering lines so that playing the first that fits loses least, for every length of chart.

Start from some order, and take the best *move* (see moves.py) until none helps. If "4 to a flush" stands above "high
pair", then Js Jh 9s 4s 2s keeps the spades and loses by it. Taking that line out and putting it back lower down is one
move. Lines are added while they gain, and then cut one by one, which gives a chart of every length on the way down.

Only the search works in floats. What it finds is scored exactly afterwards.
"""

import numpy as np

from pipeline.runtime.arrays import Bools, Floats

from .moves import SEATS, SMALLEST_GAIN, ChartMoves, Fits, PairSums, weigh_moves
from .situations import ChartSituations

_NOISE = 1e-13
_SHAKES = 8
_OVERSHOOT = 5  # Growing past the length wanted and cutting back escapes many local optima.


class Orders:
    """A local search. A line is a row of `fits` (lines, cells), and an order is a list of lines."""

    def __init__(self, situations: ChartSituations, fits: Bools, values: Floats) -> None:
        self._situations, self._fits, self._values = situations, Fits.of(fits), values
        self._sums = PairSums.empty(len(situations.starts) - 1, len(fits))
        self._seat_of: dict[int, int] = {}
        self._best: dict[int, tuple[float, list[int]]] = {}

    def best(self, start: list[int], longest: int, costs: Floats, goal: float) -> list[tuple[float, list[int]]]:
        """For each length from 0, until more lines gain nothing: the least loss found, and its order.

        Some lines only help together: "4 to a royal" needs "royal flush" above it. So the search first keeps
        every line of `start`, however idle, while it moves them and adds others. Then it cuts back line by line.
        """
        pinned = costs.copy()
        pinned[start] = -1
        order, _ = self._grow(start, min(len(start) + longest // 2, SEATS - 1), pinned)
        self._best.clear()
        # Lines that come together may turn out to be one.
        order, moves = self._grow(self._by_value(*self._settle(order, costs)), longest + _OVERSHOOT, costs)
        order, moves = self._shake(order, moves, longest + _OVERSHOOT, costs, goal)
        while order:
            order, moves = self._settle(_without(order, moves.removals.argmin()), costs)
        return [self._best[length] for length in sorted(self._best) if length <= longest]

    def tidied(self, order: list[int], lengths: Floats) -> list[int]:
        """The same play in the shortest words."""
        return self._by_value(*self._settle(order, lengths * 2 * SMALLEST_GAIN))

    def _by_value(self, order: list[int], moves: ChartMoves) -> list[int]:
        """The same play with the more valuable line first wherever order does not matter."""
        must_precede = np.triu(np.abs(moves.takeovers[:, order]) > _NOISE, 1)
        left = list(range(len(order)))
        result = []
        while left:
            free = [index for index in left if not must_precede[left, index].any()]
            left.remove(index := max(free, key=lambda index: self._values[order[index]]))
            result.append(order[index])
        return result

    def _shake(
        self, order: list[int], moves: ChartMoves, longest: int, costs: Floats, goal: float
    ) -> tuple[list[int], ChartMoves]:
        """Until the loss is down to `goal`, ban the line that loses most and grow again, keeping what helps.

        No single move breaks a full house for three aces while "full house or better" also plays four of them.
        """
        tried: set[int] = set()
        while moves.loss > goal and len(tried) < _SHAKES and set(order) - tried:
            losses = self._sums.losses[[self._seat_of[line] for line in order], :, 0].sum(axis=1)
            index = next(index for index in np.argsort(-losses).tolist() if order[index] not in tried)
            tried.add(order[index])
            banned = costs.copy()
            banned[order[index]] = np.inf
            other, other_moves = self._grow(self._grow(_without(order, index), longest, banned)[0], longest, costs)
            order = other if other_moves.loss < moves.loss else order
            moves = self._weigh(order, costs)
        return order, moves

    def _grow(self, order: list[int], longest: int, costs: Floats) -> tuple[list[int], ChartMoves]:
        order, moves = self._settle(order, costs)
        while len(order) < longest and moves.growths["change"].min() < -SMALLEST_GAIN:
            pushed = int(moves.growths["change"].argmin())
            _, line, index = moves.growths[pushed].item()
            if pushed < len(order):  # The new line takes that one's turn, and it is the old one that is inserted.
                order, line = [line if each == order[pushed] else each for each in order], order[pushed]
            order, moves = self._settle(_with(order, index, line), costs)
        return order, moves

    def _settle(self, order: list[int], costs: Floats) -> tuple[list[int], ChartMoves]:
        """Take the best removal or swap until none helps."""
        while True:
            moves = self._weigh(order, costs)
            if moves.loss < self._best.get(len(order), (np.inf,))[0]:
                self._best[len(order)] = moves.loss, order
            if order and moves.removals.min() < 0:
                order = _without(order, moves.removals.argmin())
            elif order and moves.swaps["change"].min() < -SMALLEST_GAIN:
                gone = int(moves.swaps["change"].argmin())
                _, line, index = moves.swaps[gone].item()
                order = _without(_with(order, index, line), gone + (index <= gone))
            else:
                return order, moves

    def _weigh(self, order: list[int], costs: Floats) -> ChartMoves:
        kept = {line: seat for line, seat in self._seat_of.items() if line in order}
        free_seats = iter(sorted(set(range(1, SEATS)) - set(kept.values())))
        self._seat_of = {line: kept.get(line) or next(free_seats) for line in order}
        seats, lines = np.array([*self._seat_of.values(), 0]), np.array(order, np.int64)
        return weigh_moves(self._situations, self._fits, self._sums, lines, seats, costs)


def _with(order: list[int], index: int, line: int) -> list[int]:
    return [*order[:index], line, *order[index:]]


def _without(order: list[int], index: int | np.intp) -> list[int]:
    return order[:index] + order[index + 1 :]
