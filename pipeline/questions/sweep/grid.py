"""A grid of any game: a paytable file in which some numbers are *dials*, which each take several values.

Each point is solved by its game's own solver, which starts from the solution of the point before. Turning up a pay, a
prize or a multiplier cannot lower the return. So if even the highest corner of a box returns too little for `[keep]`,
or its lowest too much, nothing else in the box is solved.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, product
from typing import Any

from pipeline import notices
from pipeline.errors import InputError, located
from pipeline.games.registry import place_bet, solve, with_rules_off
from pipeline.games.solution import Outline, Solution
from pipeline.games.variant import Bet, assumes_text
from pipeline.paytable.amounts import format_number, to_decimal
from pipeline.paytable.model import Line, Paytable
from pipeline.paytable.section import Section
from pipeline.read.catalogue import catalogue
from pipeline.read.features import read_features

from .ranges import Region, Values, size_of

Point = tuple[int, ...]  # An index on each dial.
Keys = tuple[Any, ...]  # The way to a setting in a file, such as ("rules", 0, "chance").
Labels = dict[str, str | None]  # The columns of text.
Keep = Mapping[str, tuple[float, float]]  # Inclusive ranges, for any figure of an Outline.

_SLACK = 1e-8  # A return may be off by its proven bound.
_FEWEST_TO_SKIP = 4


@dataclass(frozen=True)
class Dial:
    column: str
    path: Keys  # Its keys in the file. A pay of the paytable has only its line's number.
    values: Values
    only_helps: bool  # Turning it up never lowers the return, as long as each hand keeps its line.

    @property
    def is_pay(self) -> bool:
        return isinstance(self.path[0], int)


@dataclass(frozen=True)
class SweepGrid:
    ordinary: Paytable  # With every dial at its lowest, and no feature.
    features: Mapping[str, Any]  # What the file says of features.
    dials: tuple[Dial, ...]  # Every pay, the lowest first, and then the settings that vary.

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(dial.values) for dial in self.dials)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def ticks(self) -> int:
        """Every value is a whole number of ticks, of which so many make 1."""
        return math.lcm(*(dial.values.denominator for dial in self.dials))

    @property
    def lowest(self) -> Bet:
        return self.bet_at([0] * len(self.dials))

    def paytable_at(self, point: Sequence[int]) -> Paytable:
        lines, features = list(self.ordinary.lines), self.features
        for dial, index in zip(self.dials, point, strict=True):
            if not isinstance(line := dial.path[0], int):
                features = _with_value(features, dial.path, dial.values[index])
            elif len(dial.values) > 1:
                lines[line] = Line(lines[line].pattern, (dial.values[index],) * len(self.ordinary.coins))
        return with_features(replace(self.ordinary, lines=tuple(lines)), features)

    def bet_at(self, point: Sequence[int]) -> Bet:
        with notices.held_back():  # The lowest point gave the same when the spec was read.
            return place_bet(self.paytable_at(point))

    def describe(self, point: Sequence[int]) -> str:
        return "with " + ", ".join(
            f"{dial.column} {format_number(dial.values[index])}"
            for dial, index in zip(self.dials, point, strict=True)
            if len(dial.values) > 1
        )

    def rises_across(self, box: Region) -> bool:
        """No point of the box returns less than its first, or more than its last."""
        if not all(dial.only_helps for dial, indexes in zip(self.dials, box, strict=True) if len(indexes) > 1):
            return False
        # A feature may go by a hand's line, which changes where one pay meets another, or meets 0.
        pays = [
            (dial.values[at[0]], dial.values[at[-1]]) for dial, at in zip(self.dials, box, strict=True) if dial.is_pay
        ]
        return all(
            high < other_low or other_high < low or (low == high and other_low == other_high)
            for (low, high), (other_low, other_high) in combinations([*pays, (Fraction(0), Fraction(0))], 2)
        )


class Solver:
    """It solves points of one grid, each from the solution of the one before."""

    def __init__(self, grid: SweepGrid) -> None:
        self._grid, self._solved = grid, dict[Point, Outline]()
        self._last: Solution | None = None
        self._labels: dict[Point, Labels] = {}  # Of each point solved.

    def outline(self, point: Point) -> Outline:
        if point not in self._solved:
            with located(self._grid.describe(point)), notices.held_back():
                solution = solve(self._grid.bet_at(point))
                self._labels[point] = _labels(solution.bet)
                self._solved[point], self._last = solution.outline(self._last), solution
        return self._solved[point]

    def kept(self, box: Region, keep: Keep) -> Iterator[Point]:
        """In the grid's order."""
        for point in sorted(self._candidates(box, *keep["rtp"]) if "rtp" in keep else product(*box)):
            figures = self.outline(point)._asdict()
            for name in keep:
                if figures[name] is None:
                    raise InputError(
                        f"only a mean is given for a rule, so the {name} is not known. Take it out of [keep]."
                    )
            if all(low <= figures[name] <= high for name, (low, high) in keep.items()):
                yield point

    def columns(self, points: Sequence[Point]) -> dict[str, Any]:
        """Of solved points: the pays from the highest down, the settings, any labels, and the figures."""
        dials = sorted(enumerate(self._grid.dials), key=lambda each: -each[0] if each[1].is_pay else 1)
        columns: dict[str, Any] = {dial.column: [float(dial.values[at[axis]]) for at in points] for axis, dial in dials}
        first = self._labels[points[0]] if points else _labels(self._grid.lowest)
        if any(first.values()):
            columns |= {name: [self._labels[point][name] for point in points] for name in first}
        return columns | {name: [getattr(self._solved[point], name) for point in points] for name in Outline._fields}

    def _candidates(self, box: Region, low: float, high: float) -> Iterator[Point]:
        if size_of(box) < _FEWEST_TO_SKIP:
            yield from product(*box)
            return
        if self._grid.rises_across(box):
            least, most = (self.outline(tuple(indexes[end] for indexes in box)).rtp for end in (0, -1))
            if most < low - _SLACK or least > high + _SLACK:
                return
        dials = self._grid.dials  # One that may do harm is halved first, since no box that spans it can be skipped.
        axis = max(range(len(box)), key=lambda at: (len(box[at]) > 1 and not dials[at].only_helps, len(box[at])))
        half = len(box[axis]) // 2
        for part in (box[axis][:half], box[axis][half:]):
            yield from self._candidates((*box[:axis], part, *box[axis + 1 :]), low, high)


def _labels(bet: Bet) -> Labels:
    """They differ from point to point, as only some may have a named machine's settings."""
    return {"feature": bet.variant.name if bet.paytable.feature else None, "assumes": assumes_text(bet)}


def with_features(ordinary: Paytable, features: Mapping[str, Any]) -> Paytable:
    """A rule with a chance of 0 is left out, so that a range of chances may start there."""
    rules = Section(features).get("rules", list) or []
    is_off = [isinstance(rule, dict) and rule.get("chance") == 0 for rule in rules]
    if not any(is_off):
        return read_features(Section(features), ordinary, catalogue)
    # It is read all the same, so that an error gives each rule the number that it has in the spec.
    readable = [{**rule, "chance": 1} if off else rule for rule, off in zip(rules, is_off, strict=True)]
    return with_rules_off(read_features(Section({**features, "rules": readable}), ordinary, catalogue), is_off)


def _with_value(setting: Any, path: Sequence[Any], value: Fraction) -> Any:
    if not path:  # As a file would have it.
        return int(value) if value.denominator == 1 else str(value) if 10**12 % value.denominator else to_decimal(value)
    changed = setting.copy()
    changed[path[0]] = _with_value(setting[path[0]], path[1:], value)
    return changed
