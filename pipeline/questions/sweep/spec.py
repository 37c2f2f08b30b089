"""A sweep spec: a paytable file in which any pay, or any number of a feature, may be a set of values."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from pipeline import notices
from pipeline.errors import InputError, Problems, located, quoted
from pipeline.games.registry import place_bet, solve
from pipeline.games.solution import Outline
from pipeline.games.variant import NO_FEATURE
from pipeline.paytable.amounts import parse_number, parse_pay
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.model import Game
from pipeline.paytable.section import Section
from pipeline.questions.sweep.games import (
    Dial,
    Games,
    Keep,
    at_lowest,
    feature_keys,
    find_dials,
    replaces_pays,
    with_features,
)
from pipeline.questions.sweep.ranges import Values, boxes, read_values
from pipeline.read.document import KEYS
from pipeline.read.files import read_text
from pipeline.read.formats import from_document
from pipeline.read.hints import Hints

MAX_PAYTABLES = 10**11
MAX_OTHER_GAMES = 10**8  # Of those that are solved one at a time.
MAX_INTEGER_PAY = 2 * 10**8  # Keeps every sum in the kernels below 2**53, where doubles are exact.
FIGURES = Outline._fields
COLUMNS_TAKEN = (*FIGURES, "run_id", "feature", "assumes")


@dataclass(frozen=True)
class Axis:
    line: int  # Its place among the game's patterns.
    pays: Sequence[int]  # Ascending, in ticks of a coin.


@dataclass(frozen=True)
class PayGrid:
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

    def boxes(self, most: int) -> Iterator["PayGrid"]:
        """The grid as consecutive runs of at most `most` paytables, each a grid itself."""
        for box in boxes(self.shape, most):
            cut = (Axis(axis.line, axis.pays[at.start : at.stop]) for axis, at in zip(self.axes, box, strict=True))
            yield replace(self, axes=tuple(cut))


@dataclass(frozen=True)
class Sweep:
    name: str
    origin: str
    games: Games
    grid: PayGrid | None  # The same in whole numbers, for the kernels that sweep ordinary games.
    keep: Keep


def load_sweep(path: str) -> Sweep:
    with located(path):
        document = Section.parse(read_text(path))
        document.allow_only([*(key for key in KEYS if key != "money"), "keep"])
        name = Path(path).name.partition(".")[0]
        if not name.strip() or not name.isprintable():
            raise InputError("a sweep takes its name from its file's, up to the first dot. Rename the file.")
        games = _read_games(document, name, path)
        lowest = games.paytable_at([0] * len(games.dials))
        if lowest.offered and not lowest.feature:
            notices.warn(
                f'{path}: its [{lowest.offered.key}] is not played. To play it, add feature = "{lowest.offered.name}".'
            )
        is_plain = solve(place_bet(lowest)).is_plain
        limit = MAX_PAYTABLES if is_plain else MAX_OTHER_GAMES
        if games.size > limit:
            raise InputError(f"the grid has {games.size:,} paytables, and the limit is {limit:,}. Use larger steps.")
        with located(games.describe(top := [length - 1 for length in games.shape])):
            games.bet_at(top)
        return Sweep(name, path, games, _grid(games) if is_plain else None, _read_keep(document.section("keep")))


def _read_games(document: Section, name: str, origin: str) -> Games:
    """Low pays come first. They move the return most, so neighbouring rows have similar returns."""
    pays, problems, ranges = document.section("pays"), Problems(), dict[str, Values]()
    for hand, value in pays.values.items():
        if isinstance(value, dict):
            with problems.gather(), located(pays.place(hand)):
                ranges[hand] = read_values(hand, value, parse_pay)
    problems.raise_any()
    features, settings = feature_keys(document), find_dials(document)
    lowest = {key: value for key, value in document.values.items() if key not in ("keep", "published", *features)}
    lowest["pays"] = {**pays.values, **{hand: values[0] for hand, values in ranges.items()}}
    # A title may name the feature that the file goes on to describe.
    ordinary = from_document(
        replace(document, values=lowest),
        name,
        origin,
        Hints(feature=NO_FEATURE if features.keys() - {"assumed"} else None),
    )
    first = with_features(ordinary, at_lowest(features, settings))
    if first.offered and settings:  # Only its own settings can be the ones that vary.
        features = {"feature": first.offered.name, **features}
    varied = {parse_hand(hand, ordinary.deck): values for hand, values in ranges.items()}
    only_helps = not replaces_pays(first)
    dials = [
        Dial(pattern.hand_id, (line,), varied.get(pattern, Values([1], pay)), only_helps)
        for line, (pattern, pay) in enumerate(zip(ordinary.game.patterns, ordinary.pays(), strict=True))
    ]
    dials = [*sorted(dials, key=lambda dial: (dial.values[-1], -int(dial.path[0]))), *settings]
    columns = Counter([*(dial.column for dial in dials), *COLUMNS_TAKEN])
    for column in (column for column, count in columns.items() if count > 1):
        raise InputError(f"two of the sweep's columns would be called {column}. Rename a rule.")
    return Games(ordinary, features, tuple(dials))


def _grid(games: Games) -> PayGrid:
    ticks = math.lcm(*(dial.values.unit.denominator for dial in games.dials))
    axes = tuple(Axis(int(dial.path[0]), dial.values.scaled(ticks)) for dial in games.dials)
    grid = PayGrid(games.ordinary.game, axes, ticks)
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
