"""A grid of any game: a paytable file in which some numbers are *dials*, which each take several values.

Each point is solved by its game's own solver, which starts from the solution of the point before. Turning up a pay, a
prize or a multiplier cannot lower the return. So if even the highest corner of a box returns too little for `[keep]`,
or its lowest too much, nothing else in the box is solved.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, product
from typing import Any

from pipeline import notices
from pipeline.errors import InputError, Problems, located
from pipeline.games.registry import place_bet, solve, with_rules_off
from pipeline.games.solution import Outline, Solution
from pipeline.games.variant import Bet, assumes_text
from pipeline.paytable.amounts import format_number, to_decimal
from pipeline.paytable.model import Line, Paytable
from pipeline.paytable.section import Section
from pipeline.questions.sweep.ranges import Region, Values, read_setting, read_values
from pipeline.read.catalogue import catalogue
from pipeline.read.features import FEATURE_KEYS, read_features

Point = tuple[int, ...]  # A place on each dial.
Labels = dict[str, str | None]  # The columns of text.
Keep = Mapping[str, tuple[float, float]]  # Inclusive ranges, for any figure of an Outline.

_NOT_NUMBERS = ("counters", "if", "dealt", "final")  # There, { from, to } means something already.
_GAINS = ("multiply", "prize", "extra_plays")
_SLACK = 1e-8  # A return may be off by its proven bound.
_FEWEST_TO_SKIP = 4


@dataclass(frozen=True)
class Dial:
    column: str
    path: tuple[str | int, ...]  # Its keys in the file. A pay of the paytable has only its line's number.
    values: Values
    only_helps: bool  # Turning it up never lowers the return, as long as each hand keeps its line.

    @property
    def is_pay(self) -> bool:
        return isinstance(self.path[0], int)


@dataclass(frozen=True)
class Games:
    ordinary: Paytable  # With every dial at its lowest, and no feature.
    features: Mapping[str, Any]  # What the file says of features.
    dials: tuple[Dial, ...]  # Every pay, the lowest first, and then the settings that vary.

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(dial.values) for dial in self.dials)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def paytable_at(self, point: Sequence[int]) -> Paytable:
        lines, features = list(self.ordinary.lines), self.features
        for dial, place in zip(self.dials, point, strict=True):
            if not isinstance(line := dial.path[0], int):
                features = _with_value(features, dial.path, dial.values[place])
            elif len(dial.values) > 1:
                lines[line] = Line(lines[line].pattern, (dial.values[place],) * len(self.ordinary.coins))
        return with_features(replace(self.ordinary, lines=tuple(lines)), features)

    def bet_at(self, point: Sequence[int]) -> Bet:
        with notices.held_back():  # The lowest point gave the same when the spec was read.
            return place_bet(self.paytable_at(point))

    def describe(self, point: Sequence[int]) -> str:
        varied = ((dial, place) for dial, place in zip(self.dials, point, strict=True) if len(dial.values) > 1)
        return "with " + ", ".join(f"{dial.column} {format_number(dial.values[place])}" for dial, place in varied)

    def rises_across(self, box: Region) -> bool:
        """No point of the box returns less than its first, or more than its last."""
        if not all(dial.only_helps for dial, places in zip(self.dials, box, strict=True) if len(places) > 1):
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

    def __init__(self, games: Games) -> None:
        self._games, self._solved = games, dict[Point, Outline]()
        self._last: Solution | None = None
        self.labels: dict[Point, Labels] = {}  # Of each point solved.

    def outline(self, point: Point) -> Outline:
        if point not in self._solved:
            try:
                with notices.held_back():
                    solution = solve(self._games.bet_at(point))
                    self.labels[point] = labels_of(solution.bet)
                    self._solved[point], self._last = solution.outline(self._last), solution
            except InputError:
                with located(self._games.describe(point)):
                    raise
        return self._solved[point]

    def kept(self, box: Region, keep: Keep) -> Iterator[tuple[Point, Outline]]:
        """In the grid's order."""
        for point in sorted(self._candidates(box, *keep["rtp"]) if "rtp" in keep else product(*box)):
            figures = self.outline(point)
            for name in (name for name in keep if getattr(figures, name) is None):
                raise InputError(f"only a mean is given for a rule, so the {name} is not known. Take it out of [keep].")
            if all(low <= getattr(figures, name) <= high for name, (low, high) in keep.items()):
                yield point, figures

    def _candidates(self, box: Region, low: float, high: float) -> Iterator[Point]:
        if math.prod(map(len, box)) < _FEWEST_TO_SKIP:
            yield from product(*box)
            return
        if self._games.rises_across(box):
            least, most = (self.outline(tuple(places[end] for places in box)).rtp for end in (0, -1))
            if most < low - _SLACK or least > high + _SLACK:
                return
        dials = self._games.dials  # One that may do harm is halved first, since no box that spans it can be skipped.
        axis = max(range(len(box)), key=lambda at: (len(box[at]) > 1 and not dials[at].only_helps, len(box[at])))
        half = len(box[axis]) // 2
        for part in (box[axis][:half], box[axis][half:]):
            yield from self._candidates((*box[:axis], part, *box[axis + 1 :]), low, high)


def labels_of(bet: Bet) -> Labels:
    """They differ from point to point, as only some may have a named machine's settings."""
    return {"feature": bet.variant.name if bet.paytable.feature else None, "assumes": assumes_text(bet)}


def find_dials(document: Section) -> list[Dial]:
    """Among the settings of its features."""
    problems, dials = Problems(), []
    for path, given in _leaves(feature_keys(document)):
        if isinstance(given, dict):
            column = _column(document, path)
            with problems.gather():
                dials.append(Dial(column, path, read_values(column, given, read_setting), _only_helps(document, path)))
    problems.raise_any()
    return dials


def replaces_pays(paytable: Paytable) -> bool:
    """Then its own pays do not show where a hand changes its line."""
    return any("pays" in path for path, _ in _leaves(paytable.feature.document() if paytable.feature else {}))


def feature_keys(document: Section) -> dict[str, Any]:
    return {key: value for key, value in document.values.items() if key in FEATURE_KEYS}


def at_lowest(features: Mapping[str, Any], dials: Sequence[Dial]) -> Any:
    for dial in dials:
        features = _with_value(features, dial.path, dial.values[0])
    return features


def with_features(ordinary: Paytable, features: Mapping[str, Any]) -> Paytable:
    """A rule with a chance of 0 is left out, so that a range of chances may start there."""
    rules = Section(features).get("rules", list) or []
    is_off = [isinstance(rule, dict) and rule.get("chance") == 0 for rule in rules]
    if not any(is_off):
        return read_features(Section(features), ordinary, catalogue)
    # It is read all the same, so that an error gives each rule the number that it has in the spec.
    readable = [{**rule, "chance": 1} if off else rule for rule, off in zip(rules, is_off, strict=True)]
    return with_rules_off(read_features(Section({**features, "rules": readable}), ordinary, catalogue), is_off)


def _leaves(setting: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    """Every number, and every range."""
    if isinstance(setting, list):
        for place, member in enumerate(setting):
            yield from _leaves(member, (*path, place))
    elif isinstance(setting, dict) and not ({"from", "to"} <= setting.keys() or "values" in setting):
        for key in (key for key in setting if key not in _NOT_NUMBERS):
            yield from _leaves(setting[key], (*path, key))
    else:
        yield path, setting


def _with_value(setting: Any, path: Sequence[Any], value: Fraction) -> Any:
    if not path:  # As a file would have it.
        return int(value) if value.denominator == 1 else str(value) if 10**12 % value.denominator else to_decimal(value)
    changed = setting.copy()
    changed[path[0]] = _with_value(setting[path[0]], path[1:], value)
    return changed


def _column(document: Section, path: tuple[Any, ...]) -> str:
    words = path[1:] if path[0] == "modes" else path
    if path[0] == "rules" and len(path) > 2:
        words = (document.values["rules"][path[1]].get("name", f"Rule {path[1] + 1}"), *path[2:])
    return re.sub(r"[\W_]+", "_", " ".join(map(str, words)).lower()).strip("_")


def _only_helps(document: Section, path: tuple[Any, ...]) -> bool:
    match path:
        case ("rules", number, "chance"):
            rule = document.values["rules"][number]
            is_a_gift = rule.keys() <= {"name", "per", "chance", "optional", *_NOT_NUMBERS, *_GAINS}
            return is_a_gift and _is_at_least_one(rule.get("multiply", 1))
        case ("rules", _, key) | ("rules", _, key, "mean"):
            return key in _GAINS
        case ("modes", _, "multiplier") | ("dream_card", "rate") | ("ultimate_x", "multipliers", _):
            return True
    return False


def _is_at_least_one(amount: Any) -> bool:
    """In any form that `multiply` may take. What a counter shows is not known here."""
    if isinstance(amount, dict):
        amount = amount.get("values") or [amount[key] for key in ("from", "mean") if key in amount] or list(amount)
    return (
        all(map(_is_at_least_one, amount))
        if isinstance(amount, list)
        else bool(re.fullmatch(r"[1-9][\d.]*", str(amount)))
    )
