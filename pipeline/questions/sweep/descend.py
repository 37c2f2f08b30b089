"""The return, variance and hit frequency of every paytable in a box of an ordinary game, found by halving the box.

Each half has fewer open contests (see engine/shortlist.py) than the whole, and one that misses `keep` is skipped. A box
that is small enough is a *tile*, whose paytables decide the contests that are left side by side.

With the royal paying from 500 to 3,000, Ks Qs Js Ts 9s is open: the royal draw overtakes the straight flush at
2,275. Halve the box at 1,750. In the lower half that deal is settled, and none of its paytables looks at it again.
"""

import functools
import math
from fractions import Fraction

import numpy as np

from pipeline.engine.shortlist import Box, Contests, distinct_rows, every_hold, merge_contests
from pipeline.engine.tables import load_table
from pipeline.paytable.model import Game
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, kernel

from .narrow import PayBox, narrow, pay_columns
from .ranges import Region, size_of
from .spec import FIGURES, Sweep
from .tile import TILE_SIZE, Sweeping, Tile, evaluate_tile, lay_out

_SLACK = 1e-9  # Bounds are rounded doubles, so a box is skipped only if it misses by more than this.
_LANES = 16  # Vectors are padded to a multiple of this, so that no loop over them has a scalar tail.


def solve_together(sweep: Sweep, box: Region) -> tuple[Ints, Floats]:
    """The numbers in the box (n,), ascending, and the figures (3, n) of the paytables that the sweep keeps."""
    grid, game = sweep.grid, sweep.grid.ordinary.game
    lines = len(grid.dials) + 1  # The last is "nothing".
    pays, (last, strides) = np.zeros((lines, max(map(len, box)))), np.zeros((2, lines), np.int64)
    extremes = {}
    for axis, (dial, indexes) in enumerate(zip(grid.dials, box, strict=True)):
        (line,) = dial.path
        pays[line, : len(indexes)] = np.rint(dial.values.floats(indexes) * grid.ticks)
        last[line], strides[line] = len(indexes) - 1, size_of(box[axis + 1 :])
        extremes[line] = dial.values[0], dial.values[-1]

    table = load_table(game)
    payers = tuple(_payers(category, extremes) for category in table.categories.tolist())
    vectors, column_lines, every_contest = _by_column(game, payers)
    whole = PayBox.of(column_lines, pays[:, 0].copy(), pays[range(lines), last])
    vectors, contests, settled = _open_contests(vectors, every_contest, Box(whole.low, whole.high))

    keep = np.array([sweep.keep.get(figure, (-math.inf, math.inf)) for figure in FIGURES])
    search = Sweeping(pays, strides, keep, grid.ticks, table.scale * game.deck.deal_count)
    kept = np.empty((size_of(box), 1 + len(FIGURES)))  # Pages never touched take no memory.
    found = _descend(vectors, contests, settled, last, whole, search, Tile.empty(len(settled), lines), kept)
    numbers = kept[:found, 0].astype(np.int32)
    order = np.argsort(numbers)
    return numbers[order], kept.take(order, axis=0).T[1:]


def _payers(category: int, extremes: dict[int, tuple[Fraction, Fraction]]) -> tuple[int, ...]:
    """The lines that pay a category somewhere in the grid, given each one's lowest and highest pay.

    A full house is also three of a kind, but is never paid as one if that line's highest is below its own lowest.
    """
    lines = [line for line in sorted(extremes) if category >> line & 1]
    # Of equal pays the senior line, which has the lower number, is the one that counts.
    sure = max(((extremes[line][0], -line) for line in lines), default=())
    return tuple(line for line in lines if (extremes[line][1], -line) >= sure)


@functools.lru_cache(maxsize=1)
def _by_column(game: Game, payers: tuple[tuple[int, ...], ...]) -> tuple[Ints, Ints, Contests]:
    """Categories with the same payers share a column. Gives the vectors, each column's lines, and every contest."""
    table, nothing = load_table(game), (len(game.patterns),)
    columns = sorted(set(payers) - {()}) or [nothing]
    columns += [nothing] * (-len(columns) % _LANES)
    is_in_column = np.array([[own == column for column in columns] for own in payers])
    width = max(map(len, columns))
    column_lines = np.array([(lines * width)[:width] for lines in columns], np.uint32)
    return table.outcomes @ is_in_column, column_lines, every_hold(table)._replace(weights=table.classes.weights * 1.0)


def _open_contests(vectors: Ints, contests: Contests, box: Box) -> tuple[Ints, Contests, Floats]:
    """The contests that the box leaves open, with vectors of their own, and the combinations of all the others.

    Only the differences between a contest's vectors decide it, and many contests have the same ones. So each one's
    first vector is counted as settled, and contests with equal differences become one. That makes a large box
    up to a fifth quicker.
    """
    contests, outcomes, deals = contests.narrowed(vectors.astype(np.float32), box)
    owners, entered = contests.owners, vectors[outcomes[contests.entrants]]
    # Any order that subtraction preserves will do, and a dot product is one.
    entered = entered[np.lexsort((entered @ np.arange(1, len(box.low) + 1) ** 7, owners))]
    firsts = entered[contests.starts[:-1]]
    differences, entrants = distinct_rows(entered - firsts[owners])
    (starts, entrants, weights), _ = merge_contests(np.diff(contests.starts), entrants, contests.weights)
    unsigned = Contests(starts.astype(np.uint32), entrants.astype(np.uint32), weights)  # They index fastest.
    return differences, unsigned, deals @ vectors + contests.weights @ firsts


@kernel
def _descend(
    vectors: Ints,
    contests: Contests,
    settled: Floats,
    last: Ints,
    box: PayBox,
    search: Sweeping,
    tile: Tile,
    kept: Floats,
) -> int:
    """Fill rows of `kept` as `evaluate_tile` does, for all corners up to `last`, and return how many they are."""
    lowest, highest = search.keep[0]
    found, waiting = 0, [(np.zeros_like(last), last, contests, settled)]
    while waiting:
        first, last, contests, settled = waiting.pop()
        paytables = 1
        for line in range(len(first)):
            box.line_low[line], box.line_high[line] = search.pays[line, first[line]], search.pays[line, last[line]]
            paytables *= last[line] - first[line] + 1
        pay_columns(box.column_lines, box.line_low, box.low)
        pay_columns(box.column_lines, box.line_high, box.high)

        room = Contests(contests.starts.copy(), contests.entrants.copy(), contests.weights.copy())
        settled, doubt = settled.copy(), np.zeros_like(settled)
        count, least, most = narrow(vectors, contests, box, room, settled, doubt)
        contests = Contests(room.starts[: count + 1], room.entrants[: room.starts[count]], room.weights[:count])
        least, most = least / search.total / search.ticks, most / search.total / search.ticks
        if least > highest + _SLACK or most < lowest - _SLACK:
            continue
        if paytables <= TILE_SIZE:
            lay_out(first, last, first.copy(), box, search, tile, paytables)
            found += evaluate_tile(vectors, contests, settled, box, search, tile, paytables, kept[found:])
            continue
        # Where part of the box misses `keep`, halve where the return moves most, so as to skip a half.
        line = _line_to_halve(box, settled if least < lowest or most > highest else doubt)
        lower_last, upper_first = last.copy(), first.copy()
        lower_last[line] = (first[line] + last[line]) // 2
        upper_first[line] = lower_last[line] + 1
        waiting.append((upper_first, last, contests, settled))
        waiting.append((first, lower_last, contests, settled))
    return found


@inlined
def _line_to_halve(box: PayBox, importance: Floats) -> int:
    """The one whose range of pays does most to move the columns that matter."""
    best, best_score = 0, -1.0
    for line, high in enumerate(box.line_high):
        score = 0.0
        for column, lines in enumerate(box.column_lines):
            if line in lines:
                score += abs(importance[column]) * max(high - box.low[column], 0.0)
        if high > box.line_low[line] and score > best_score:
            best, best_score = line, score
    return best
