"""The return, variance and hit frequency of every paytable in a box, each under its own best strategy."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pipeline.cards.subsets import HOLDS
from pipeline.engine.shortlist import distinct_rows
from pipeline.engine.tables import load_table
from pipeline.paytable.model import Game
from pipeline.questions.sweep.descend import descend
from pipeline.questions.sweep.narrow import Choices, PayBox, narrow
from pipeline.questions.sweep.spec import FIGURES, PayGrid
from pipeline.questions.sweep.tile import Axes, Scale
from pipeline.runtime.arrays import Floats, Ints

_LANES = 16  # Vectors are padded to a multiple of this, so that no loop over them has a scalar tail.


@dataclass(frozen=True)
class Columns:
    """For each category, the lines that pay it somewhere in a grid. Categories that agree share a column."""

    game: Game
    lowest: tuple[int, ...]  # For each line, over the whole grid.
    highest: tuple[int, ...]

    @classmethod
    def of(cls, grid: PayGrid) -> "Columns":
        axes = sorted(grid.axes, key=lambda axis: axis.line)
        return cls(grid.game, tuple(axis.pays[0] for axis in axes), tuple(axis.pays[-1] for axis in axes))

    def payers(self, category: int) -> tuple[int, ...]:
        lines = [line for line in range(len(self.lowest)) if category >> line & 1]
        return tuple(
            line
            for line in lines
            if not any((self.lowest[other], line) > (self.highest[line], other) for other in lines)
        )


def evaluate(box: PayGrid, columns: Columns, keep: Mapping[str, tuple[float, float]]) -> tuple[Ints, Floats]:
    """The numbers in the box (n,), ascending, and the figures (3, n) of the paytables that `keep` lets through."""
    vectors, choices, column_lines, total = _all_choices(columns)
    low, high = (np.array([*pays, 0], np.float64) for pays in (Columns.of(box).lowest, Columns.of(box).highest))
    whole = PayBox.of(column_lines, low, high)
    narrowed = Choices(
        np.empty_like(choices.weights), np.zeros_like(choices.starts), np.empty(len(choices.members) + 1, np.uint32)
    )
    settled = np.zeros(len(column_lines), np.int64)
    count = narrow(
        vectors, choices, len(choices.weights), whole, narrowed, settled, np.empty(len(settled)), np.empty(2)
    )
    vectors, choices = _merge_alike(vectors, narrowed, count, settled)

    axis_pays = np.zeros((len(box.axes), max(box.shape)))
    for row, axis in zip(axis_pays, box.axes, strict=True):
        row[: len(axis.pays)] = axis.pays
    axes = Axes(np.array([axis.line for axis in box.axes]), axis_pays, np.array(box.shape))
    ranges = np.array([keep.get(figure, (-math.inf, math.inf)) for figure in FIGURES], np.float64)
    numbers, figures = descend(vectors, choices, settled, whole, axes, Scale(ranges, box.ticks, total))
    order = np.argsort(numbers.astype(np.int32))
    return numbers[order], figures[:, order]


@functools.lru_cache(maxsize=1)
def _all_choices(columns: Columns) -> tuple[Ints, Choices, Ints, int]:
    """One choice for each class of deals; the lines of each column; and the count of all combinations."""
    table = load_table(columns.game)
    payers = [columns.payers(category) for category in table.categories.tolist()]
    distinct = sorted(set(payers) - {()})
    nothing, width = len(columns.lowest), max(map(len, payers), default=1) or 1
    padded = distinct + [(nothing,)] * (-len(distinct) % _LANES if distinct else _LANES)
    vectors = np.zeros((len(table.outcomes), len(padded)), np.int32)
    for category, lines in enumerate(payers):
        if lines:
            vectors[:, distinct.index(lines)] += table.outcomes[:, category]
    starts = np.arange(len(table.classes) + 1, dtype=np.uint32) * np.uint32(HOLDS)
    choices = Choices(table.classes.weights.astype(np.int64), starts, table.hold_outcomes.T.flatten())
    column_lines = np.array([(lines * width)[:width] for lines in padded], np.uint32)
    return vectors, choices, column_lines, table.scale * columns.game.deck.deal_count


def _merge_alike(vectors: Ints, choices: Choices, count: int, settled: Ints) -> tuple[Ints, Choices]:
    """Only the differences between a choice's vectors decide it, and many choices have the same ones.

    So each choice's first vector goes into `settled`, and choices with equal differences become one.
    """
    starts = choices.starts[: count + 1].astype(np.int64)
    sizes, weights = np.diff(starts), choices.weights[:count]
    owner = np.repeat(np.arange(count), sizes)
    members = vectors[choices.members[: starts[-1]]]
    # Any order that subtraction preserves will do, and a dot product is one.
    members = members[np.lexsort((members @ np.arange(1, members.shape[1] + 1) ** 7, owner))]
    settled += weights @ members[starts[:-1]]
    differences, ids = distinct_rows(members - members[starts[owner]])
    listed = np.full((count, sizes.max(initial=1)), -1, np.int32)
    listed[owner, np.arange(len(owner)) - starts[owner]] = ids
    distinct, merged_into = distinct_rows(listed)
    merged_starts = np.concatenate([[0], np.cumsum((distinct >= 0).sum(axis=1))]).astype(np.uint32)
    merged_weights = np.bincount(merged_into, weights, len(distinct)).astype(np.int64)
    return differences, Choices(merged_weights, merged_starts, distinct[distinct >= 0].astype(np.uint32))
