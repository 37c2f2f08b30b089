"""The values that one number of a spec takes: `{ from = 6, to = 10, step = 2 }` or `{ values = [6, 9] }`."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from pipeline.errors import InputError, quoted
from pipeline.paytable.amounts import format_number, parse_number
from pipeline.runtime.arrays import Floats

MAX_VALUES = 10**6

Region = tuple[range, ...]  # Part of a grid: some indexes along each axis.


@dataclass(frozen=True)
class Values:
    """Ascending fractions over one denominator. A million of them in even steps are just a `range`."""

    numerators: Sequence[int]
    denominator: int

    def __len__(self) -> int:
        return len(self.numerators)

    def __getitem__(self, index: int) -> Fraction:
        return Fraction(self.numerators[index], self.denominator)

    def floats(self, indexes: range) -> Floats:
        return np.asarray(np.array(self.numerators[indexes.start : indexes.stop], float) / self.denominator)


def read_values(what: str, given: Mapping[str, Any], read: Callable[[object, str], Fraction]) -> Values:
    if given.keys() == {"values"} and isinstance(given["values"], list):
        listed = sorted(read(value, what) for value in given["values"])
        if not listed or len(set(listed)) < len(listed):
            raise InputError(f"the values for {what} must be one or more different numbers.")
        ticks = math.lcm(*(value.denominator for value in listed))
        return Values([int(value * ticks) for value in listed], ticks)
    if not {"from", "to"} <= given.keys() <= {"from", "to", "step"}:
        raise InputError(f"write the values for {what} as {{ from = 6, to = 10, step = 1 }} or {{ values = [6, 9] }}.")
    if read_setting(given.get("step", 1), f"the step for {what}") == 0:
        raise InputError(f"the step for {what} is zero. It must be above zero.")
    first, last, step = (read(given.get(key, 1), what) for key in ("from", "to", "step"))
    if last < first:
        raise InputError(f"the range for {what} is empty: `from` is above `to`.")
    if (last - first) % step:
        nearest = last - (last - first) % step
        advice = f"Use to = {format_number(nearest)}." if nearest > first else "Give a smaller `step`."
        raise InputError(f"steps of {format_number(step)} do not land on `to` for {what}. {advice}")
    if (last - first) / step >= MAX_VALUES:
        raise InputError(f"{what} has more than the limit of {MAX_VALUES:,} values.")
    ticks = math.lcm(first.denominator, step.denominator)
    return Values(range(int(first * ticks), int(last * ticks) + 1, int(step * ticks)), ticks)


def read_setting(value: object, what: str) -> Fraction:
    """2, 0.25, "25%" or "1/4"."""
    text = str(value).strip()
    top, slash, bottom = text.removesuffix("%").partition("/")
    if not (divisor := parse_number(bottom, what) if slash else 1):
        raise InputError(f"{what} is {quoted(value)}, which is not a number.")
    return parse_number(top, what) / divisor / (100 if text.endswith("%") else 1)


def boxes(shape: Sequence[int], most: int) -> Iterator[Region]:
    """A grid, whose last axis changes fastest, as consecutive runs of at most `most` points."""
    cut = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= most)
    pieces = math.ceil(shape[cut] / (most // math.prod(shape[cut + 1 :])))
    for *leading, piece in product(*map(range, shape[:cut]), range(pieces)):
        run = range(shape[cut] * piece // pieces, shape[cut] * (piece + 1) // pieces)
        yield (*(range(index, index + 1) for index in leading), run, *map(range, shape[cut + 1 :]))


def size_of(box: Region) -> int:
    return math.prod(map(len, box))
