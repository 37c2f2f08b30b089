"""Narrowing the choices that a box of pays leaves open.

A *column* is a group of categories that always pay alike, and a *vector* an outcome by column. A
*choice* is a weight and a few vectors, of which the player takes the most valuable. A vector is dropped
when another is worth more everywhere in the box, and a choice with one vector left is *settled*.

Dealt Ks Qs Js Ts 9s, the choice is between the straight flush and the draw to the royal. With the royal anywhere from
800 to 1,000 it is settled, and with the royal from 2,000 to 3,000 it stays open.
"""

from typing import NamedTuple

import numpy as np

from pipeline.engine.ties import LIMB_BITS, LIMBS, prefers
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined, vectorised


class Choices(NamedTuple):
    """Choice i has the vectors `members[starts[i] : starts[i + 1]]`."""

    weights: Ints
    starts: Ints
    members: Ints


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
        for place in range(column_lines.shape[1]):
            best = max(best, line_pays[column_lines[column, place]])
        pays[column] = best


@vectorised
def narrow(
    vectors: Ints,
    choices: Choices,
    count: int,
    box: PayBox,
    narrowed: Choices,
    settled: Ints,
    doubt: Floats,
    bounds: Floats,
) -> int:
    """Copy the first `count` choices that stay open into `narrowed`, and add the others to `settled`.

    Returns how many stay open. `bounds` gets the least and most total value anywhere in the box, and `doubt`
    (columns,) how much each column's range of pays does to keep choices open.
    """
    weights, starts, members = choices
    low, high = box.low, box.high
    for column in range(len(doubt)):
        doubt[column] = 0
    still_open = end = rules = 0
    least = most = 0.0
    for choice in range(count):
        champion = members[starts[choice]]
        champion_low = -np.inf
        champion_high = -np.inf
        best_high = -np.inf
        for place in range(starts[choice], starts[choice + 1]):
            vector = members[place]
            at_low, at_high = _value(vectors, vector, low), _value(vectors, vector, high)
            best_high = max(best_high, at_high)
            lead = at_low + at_high - champion_low - champion_high
            if lead == 0 and vector != champion:
                rules = rules or fill_breakers(box)
                lead = prefers(vectors, vector, champion, box.breakers[:rules])
            if lead > 0:
                champion, champion_low, champion_high = vector, at_low, at_high
        start = end
        narrowed.members[end] = champion
        end += 1
        for place in range(starts[choice], starts[choice + 1]):
            vector = members[place]
            margin, swing, distance = _compare(vectors, champion, vector, low, high)
            if margin > swing or distance == 0:
                continue
            if swing == 0:  # They tie all over the box. If the tie rule cannot tell them apart yet, keep both.
                rules = rules or fill_breakers(box)
                if rules > LIMBS or prefers(vectors, champion, vector, box.breakers[:rules]) > 0:
                    continue
            else:
                for column in range(len(doubt)):
                    doubt[column] += abs(vectors[champion, column] - vectors[vector, column]) * (1 / swing)
            narrowed.members[end] = vector
            end += 1
        if end - start == 1:
            end = start
            for column in range(len(settled)):
                settled[column] += weights[choice] * vectors[champion, column]
        else:
            narrowed.weights[still_open] = weights[choice]
            still_open += 1
            narrowed.starts[still_open] = end
            least += weights[choice] * champion_low
            most += weights[choice] * best_high
    for column in range(len(settled)):
        least += settled[column] * low[column]
        most += settled[column] * high[column]
    bounds[0], bounds[1] = least, most
    return still_open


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
    """As `optimizer.tie_breakers`, for the columns whose pay is the same all over the box.

    Returns how many rows count. Those for lines do not if such a column is paid by one line here and another there.
    """
    breakers, rows = box.breakers, len(box.breakers)
    for column in range(len(box.low)):
        for row in range(len(breakers)):
            breakers[row, column] = 0
        pay = box.low[column]
        square = np.int64(pay) ** 2
        breakers[0, column], breakers[1, column] = square & (1 << LIMB_BITS) - 1, square >> LIMB_BITS
        for place in range(box.column_lines.shape[1] if pay == box.high[column] else 0):
            line = box.column_lines[column, place]
            if box.line_high[line] == pay:
                breakers[LIMBS + line, column] = 1
                rows = rows if box.line_low[line] == pay else LIMBS
                break
    return rows
