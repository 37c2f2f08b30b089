"""A sweep spec: a paytable file in which any pay may be a set of values."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from pathlib import Path
from typing import Any

from pipeline import notices
from pipeline.errors import InputError, Problems, located, quoted
from pipeline.load.document import KEYS
from pipeline.load.files import read_text
from pipeline.load.formats import from_document
from pipeline.load.hints import NO_HINTS
from pipeline.paytable.amounts import format_number, parse_number, parse_pay
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.model import Game
from pipeline.paytable.pattern import Pattern
from pipeline.paytable.section import Section
from pipeline.spelling import command
from pipeline.variants.registry import place_bet, variant_of

MAX_PAYTABLES = 10**11
MAX_VALUES = 10**6  # For one line.
MAX_INTEGER_PAY = 2 * 10**8  # Keeps every sum in the kernels below 2**53, where doubles are exact.
FIGURES = ("rtp", "variance", "hit_frequency")


@dataclass(frozen=True)
class Axis:
    line: int  # Its place among the game's patterns.
    pays: Sequence[int]  # Ascending, in ticks of a coin.


@dataclass(frozen=True)
class Grid:
    """Every combination of pays, in the order in which the last axis changes fastest."""

    game: Game
    axes: tuple[Axis, ...]
    ticks: int  # Ticks to the coin.

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis.pays) for axis in self.axes)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def pays_at(self, index: Sequence[int]) -> list[Fraction]:
        """One paytable's pays, in the order of the game's patterns."""
        pays = {axis.line: axis.pays[place] for axis, place in zip(self.axes, index, strict=True)}
        return [Fraction(pays[line], self.ticks) for line in sorted(pays)]

    def boxes(self, most: int) -> Iterator["Grid"]:
        """The grid as consecutive runs of at most `most` paytables, each a grid itself."""
        cut = next(axis for axis in range(len(self.axes)) if math.prod(self.shape[axis + 1 :]) <= most)
        length = self.shape[cut]
        pieces = math.ceil(length / (most // math.prod(self.shape[cut + 1 :])))
        runs = [slice(length * piece // pieces, length * (piece + 1) // pieces) for piece in range(pieces)]
        for *leading, run in product(*map(range, self.shape[:cut]), range(pieces)):
            slices = [*(slice(place, place + 1) for place in leading), runs[run]]
            cut_axes = [Axis(axis.line, axis.pays[part]) for axis, part in zip(self.axes, slices, strict=False)]
            yield replace(self, axes=(*cut_axes, *self.axes[cut + 1 :]))


@dataclass(frozen=True)
class Sweep:
    name: str
    origin: str
    grid: Grid
    keep: dict[str, tuple[float, float]]  # Inclusive ranges, for any of FIGURES.


def load_sweep(path: str) -> Sweep:
    with located(path):
        document = Section.parse(read_text(path))
        document.allow_only([*(key for key in KEYS if key != "money"), "keep"])
        pays = document.section("pays")
        problems, sets = Problems(), dict[str, _Values]()
        for hand, value in pays.values.items():
            if isinstance(value, dict):
                with problems.gather(), located(pays.place(hand)):
                    sets[hand] = _read_values(hand, value)
        problems.raise_any()
        lowest = {**pays.values, **{hand: values.lowest for hand, values in sets.items()}}
        plain = {key: lowest if key == "pays" else value for key, value in document.values.items() if key != "keep"}
        name = Path(path).name.partition(".")[0]
        if not name.strip() or not name.isprintable():
            raise InputError("a sweep takes its name from its file's, up to the first dot. Rename the file.")
        paytable = from_document(replace(document, values=plain), name, path, NO_HINTS)
        if not (bet := place_bet(paytable)).solve().is_plain:
            raise bet.refusal(command("sweep"))
        if paytable.offered:
            refusal = variant_of(paytable.with_feature(paytable.offered)).inability(command("sweep"))
            notices.warn(f"{path}: {refusal} Its [{paytable.offered.key}] section is left out of these returns.")
        values = {
            pattern: _Values([1], pay) for pattern, pay in zip(paytable.game.patterns, paytable.pays(), strict=True)
        }
        values.update({parse_hand(hand): each for hand, each in sets.items()})
        return Sweep(name, path, _grid(paytable.game, values), _read_keep(document.section("keep")))


@dataclass(frozen=True)
class _Values:
    multiples: Sequence[int]
    unit: Fraction

    @property
    def lowest(self) -> Fraction:
        return self.multiples[0] * self.unit

    def scaled(self, ticks: int) -> Sequence[int]:
        factor = int(self.unit * ticks)
        if isinstance(self.multiples, range):
            return range(self.multiples.start * factor, self.multiples.stop * factor, self.multiples.step * factor)
        return tuple(multiple * factor for multiple in self.multiples)


def _read_values(hand: str, given: dict[str, Any]) -> _Values:
    if given.keys() == {"values"} and isinstance(given["values"], list):
        listed = sorted(parse_pay(value, hand) for value in given["values"])
        if not listed or len(set(listed)) < len(listed):
            raise InputError(f"the values for {hand} must be one or more different pays.")
        ticks = math.lcm(*(value.denominator for value in listed))
        return _Values([int(value * ticks) for value in listed], Fraction(1, ticks))
    if not {"from", "to"} <= given.keys() <= {"from", "to", "step"}:
        raise InputError(f"write the pays for {hand} as {{ from = 6, to = 10, step = 1 }} or {{ values = [6, 9] }}.")
    if parse_number(given.get("step", 1), f"the step for {hand}") == 0:
        raise InputError(f"the step for {hand} is zero. It must be above zero.")
    first, last, step = (parse_pay(given.get(key, 1), hand) for key in ("from", "to", "step"))
    if last < first:
        raise InputError(f"the range for {hand} is empty: `from` is above `to`.")
    if (last - first) % step:
        nearest = format_number(last - (last - first) % step)
        raise InputError(f"steps of {format_number(step)} do not land on `to` for {hand}. Use to = {nearest}.")
    if (last - first) / step >= MAX_VALUES:
        raise InputError(f"{hand} has more than the limit of {MAX_VALUES:,} values.")
    ticks = math.lcm(first.denominator, step.denominator)
    return _Values(range(int(first * ticks), int(last * ticks) + 1, int(step * ticks)), Fraction(1, ticks))


def _grid(game: Game, values: dict[Pattern, _Values]) -> Grid:
    """Low pays come first. They move the return most, so neighbouring rows have similar returns."""
    ticks = math.lcm(*(each.unit.denominator for each in values.values()))
    axes = [Axis(line, values[pattern].scaled(ticks)) for line, pattern in enumerate(game.patterns)]
    grid = Grid(game, tuple(sorted(axes, key=lambda axis: (axis.pays[-1], -axis.line))), ticks)
    if grid.size > MAX_PAYTABLES:
        raise InputError(f"the grid has {grid.size:,} paytables, and the limit is {MAX_PAYTABLES:,}. Use larger steps.")
    if grid.axes[-1].pays[-1] > MAX_INTEGER_PAY:
        raise InputError(f"with these decimals, the limit for a pay in a sweep is {MAX_INTEGER_PAY // ticks:,}.")
    return grid


def _read_keep(section: Section) -> dict[str, tuple[float, float]]:
    section.allow_only(FIGURES)
    keep = {}
    for figure, ends in section.values.items():
        with located(section.place(figure)):
            if not isinstance(ends, list) or len(ends) != 2:
                raise InputError(f"{figure} is {quoted(ends)}. Give its lowest and highest value, as in [0.97, 0.975].")
            low, high = (_read_end(end, figure) for end in ends)
            if low > high:
                raise InputError(f"the range for {figure} is empty: it starts above its end.")
            if figure != "variance" and low >= 10:
                raise InputError(f'{figure} is a fraction of 1. For a percentage write "{low:g}%".')
            keep[figure] = (low, high)
    return keep


def _read_end(end: object, figure: str) -> float:
    text = str(end)
    if text == "Infinity":
        return math.inf
    return float(parse_number(text.removesuffix("%"), figure) / (100 if text.endswith("%") else 1))
