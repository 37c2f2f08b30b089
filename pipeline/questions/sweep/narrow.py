"""Narrowing the contests that a box of pays leaves open, exactly, and without leaving the kernel.

This sifts as engine/shortlist.py does, where the idea is explained. But a sweep sifts millions of small boxes, and its
whole-number pays make exact ties common. So here all sums are exact, and the tie rule drops a hold that can only tie.

Dealt Ks Qs Js Ts 9s, the contest is between the straight flush and the draw to the royal. With the royal anywhere from
800 to 1,000 it is settled, and with the royal from 2,000 to 3,000 it stays open.

A *column* is a group of categories that always pay alike, and a *vector* is an outcome, counted by column.
"""

from typing import NamedTuple

import numpy as np

from pipeline.engine.shortlist import Contests
from pipeline.engine.ties import LIMB_BITS, LIMBS, prefers
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, vectorised


class PayBox(NamedTuple):
    column_lines: Ints  # (columns, n) the lines that may pay each column, senior first, padded by repeats
    line_low: Floats  # (lines + 1,) the last is "nothing"
    line_high: Floats
    low: Floats  # (columns,)
    high: Floats
    breakers: Ints  # (LIMBS + lines + 1, columns) room for `fill_breakers`

    @classmethod
    def of(cls, column_lines: Ints, line_low: Floats, line_high: Floats) -> "PayBox":
        low, high = (pays[column_lines].max(axis=1) for pays in (line_low, line_high))
        return cls(column_lines, line_low, line_high, low, high, np.zeros((LIMBS + len(line_low), len(low)), np.int64))


@inlined
def pay_columns(column_lines: Ints, line_pays: Floats, pays: Floats) -> None:
    for column in range(len(pays)):
        best = 0.0
        for index in range(column_lines.shape[1]):
            best = max(best, line_pays[column_lines[column, index]])
        pays[column] = best


@vectorised
def narrow(
    vectors: Ints, contests: Contests, box: PayBox, narrowed: Contests, settled: Floats, doubt: Floats
) -> tuple[int, float, float]:
    """Copy the contests that stay open into `narrowed`, and add the winners of the others to `settled` (columns,).

    Gives how many stay open, and the least and most total value anywhere in the box. `doubt` (columns,) gains how
    much each column's range of pays does to keep contests open.
    """
    starts, entrants, weights = contests
    low, high = box.low, box.high
    still_open = end = rules = 0
    least = most = 0.0
    for contest in range(len(weights)):
        own = entrants[starts[contest] : starts[contest + 1]]
        favourite = own[0]
        favourite_low = favourite_high = best_high = -np.inf
        for vector in own:
            at_low, at_high = _value(vectors, vector, low), _value(vectors, vector, high)
            best_high = max(best_high, at_high)
            lead = at_low + at_high - favourite_low - favourite_high
            if lead == 0 and vector != favourite:
                rules = rules or fill_breakers(box)
                lead = prefers(vectors, vector, favourite, box.breakers[:rules])
            if lead > 0:
                favourite, favourite_low, favourite_high = vector, at_low, at_high
        start = end
        narrowed.entrants[end] = favourite
        end += 1
        for vector in own:
            margin, swing, distance = _compare(vectors, favourite, vector, low, high)
            if margin > swing or distance == 0:
                continue
            if swing == 0:  # They tie all over the box. If the tie rule cannot tell them apart yet, keep both.
                rules = rules or fill_breakers(box)
                if rules > LIMBS or prefers(vectors, favourite, vector, box.breakers[:rules]) > 0:
                    continue
            else:
                for column in range(len(doubt)):
                    doubt[column] += abs(vectors[favourite, column] - vectors[vector, column]) * (1 / swing)
            narrowed.entrants[end] = vector
            end += 1
        if end - start == 1:
            end = start
            for column in range(len(settled)):
                settled[column] += weights[contest] * vectors[favourite, column]
        else:
            narrowed.weights[still_open] = weights[contest]
            still_open += 1
            narrowed.starts[still_open] = end
            least += weights[contest] * favourite_low
            most += weights[contest] * best_high
    for column in range(len(settled)):
        least += settled[column] * low[column]
        most += settled[column] * high[column]
    return still_open, least, most


@vectorised
def _value(vectors: Ints, vector: int, pays: Floats) -> float:
    value = 0.0
    for column in range(len(pays)):
        value += vectors[vector, column] * pays[column]
    return value


@vectorised
def _compare(vectors: Ints, first: int, second: int, low: Floats, high: Floats) -> tuple[float, float, float]:
    """Twice the first's lead at the centre of the box, twice the most it can swing, and how unlike they are."""
    margin = swing = distance = 0.0
    for column in range(len(low)):
        difference = np.float64(vectors[first, column]) - np.float64(vectors[second, column])
        margin += difference * (low[column] + high[column])
        swing += abs(difference) * (high[column] - low[column])
        distance += abs(difference)
    return margin, swing, distance


@inlined
def fill_breakers(box: PayBox) -> int:
    """As `ties.tie_breakers`, for the columns whose pay is the same all over the box.

    Returns how many rows count. Those for lines do not if such a column is paid by one line here and another there.
    """
    breakers, rows = box.breakers, len(box.breakers)
    for column in range(len(box.low)):
        for row in range(len(breakers)):
            breakers[row, column] = 0
        pay = box.low[column]
        square = np.int64(pay) ** 2
        breakers[0, column], breakers[1, column] = square & (1 << LIMB_BITS) - 1, square >> LIMB_BITS
        for line in box.column_lines[column]:
            if box.line_high[line] == pay == box.high[column]:
                breakers[LIMBS + line, column] = 1
                rows = rows if box.line_low[line] == pay else LIMBS
                break
    return rows
