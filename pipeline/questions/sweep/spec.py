"""A sweep spec: a paytable file in which any pay, or any number of a feature, may be a set of values.

    [pays]
    "Full House" = { from = 6, to = 10 }
    "Flush" = { values = [5, 6] }

    [keep]
    rtp = [0.97, 0.98]

With its other lines, that is a grid of ten paytables, of which the sweep keeps those that return 97% to 98%.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pipeline import notices
from pipeline.errors import InputError, Problems, located, quoted
from pipeline.games.registry import place_bet, solve
from pipeline.games.solution import Outline
from pipeline.games.variant import NO_FEATURE
from pipeline.paytable.amounts import parse_number, parse_pay
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.section import Section
from pipeline.read.draft import KEYS
from pipeline.read.features import FEATURE_KEYS
from pipeline.read.files import read_text
from pipeline.read.formats import from_document
from pipeline.read.games import Hints

from .grid import Dial, Keep, Keys, SweepGrid
from .ranges import Values, read_setting, read_values

MAX_PAYTABLES = 10**11
MAX_OTHER_GAMES = 10**8  # Of those that are solved one at a time.
MAX_INTEGER_PAY = 2 * 10**8  # Keeps every sum in the kernels below 2**53, where doubles are exact.
FIGURES = Outline._fields
COLUMNS_TAKEN = (*FIGURES, "run_id", "feature", "assumes")


_NOT_NUMBERS = ("counters", "if", "dealt", "final")  # There, { from, to } means something already.
_GAINS = ("multiply", "prize", "extra_plays")


@dataclass(frozen=True)
class Sweep:
    name: str
    origin: str
    grid: SweepGrid
    is_plain: bool  # The game has no feature, so `descend` can solve its paytables together.
    keep: Keep


def load_sweep(path: str) -> Sweep:
    with located(path):
        document = Section.parse(read_text(path))
        document.allow_only([*(key for key in KEYS if key != "money"), "keep"])
        name = Path(path).name.partition(".")[0]
        if not name.strip() or not name.isprintable():
            raise InputError("a sweep takes its name from its file's, up to the first dot. Rename the file.")
        grid = _read_grid(document, name, path)
        lowest = grid.paytable_at([0] * len(grid.dials))
        if lowest.offered and not lowest.feature:
            notices.warn(
                f'{path}: its [{lowest.offered.key}] is not played. To play it, add feature = "{lowest.offered.name}".'
            )
        is_plain = solve(place_bet(lowest)).is_plain
        limit = MAX_PAYTABLES if is_plain else MAX_OTHER_GAMES
        if grid.size > limit:
            raise InputError(f"the grid has {grid.size:,} paytables, and the limit is {limit:,}. Use larger steps.")
        with located(grid.describe(top := [length - 1 for length in grid.shape])):
            grid.bet_at(top)
        if is_plain and grid.dials[-1].values[-1] * grid.ticks > MAX_INTEGER_PAY:
            most = MAX_INTEGER_PAY // grid.ticks
            raise InputError(f"with these decimals, the limit for a pay in a sweep is {most:,}.")
        return Sweep(name, path, grid, is_plain, _read_keep(document.section("keep")))


def _read_grid(document: Section, name: str, origin: str) -> SweepGrid:
    """Low pays come first. They move the return most, so neighbouring rows have similar returns."""
    pays, problems, ranges = document.section("pays"), Problems(), {}
    for hand, value in pays.values.items():
        if isinstance(value, dict):
            with problems.gather(), located(pays.where(hand)):
                ranges[hand] = read_values(hand, value, parse_pay)
    problems.raise_any()
    features = {key: value for key, value in document.values.items() if key in FEATURE_KEYS}
    settings = _find_dials(features)
    lowest = {key: value for key, value in document.values.items() if key not in ("keep", "published", *features)}
    lowest["pays"] = {**pays.values, **{hand: values[0] for hand, values in ranges.items()}}
    # A title may name the feature that the file goes on to describe.
    ordinary = from_document(
        replace(document, values=lowest),
        name,
        origin,
        Hints(feature=NO_FEATURE if features.keys() - {"assumed"} else None),
    )
    first = SweepGrid(ordinary, features, tuple(settings)).paytable_at([0] * len(settings))
    if first.offered and settings:  # Only its own settings can be the ones that vary.
        features = {"feature": first.offered.name, **features}
    varied = {parse_hand(hand, ordinary.deck): values for hand, values in ranges.items()}
    # Where a feature has pays of its own, the paytable's do not show where a hand changes its line.
    only_helps = not any("pays" in path for path, _ in _leaves(first.feature.document() if first.feature else {}))
    dials = [
        Dial(pattern.hand_id, (line,), varied.get(pattern, Values([pay.numerator], pay.denominator)), only_helps)
        for line, (pattern, pay) in enumerate(zip(ordinary.game.patterns, ordinary.pays(), strict=True))
    ]
    dials = [*sorted(dials, key=lambda dial: (dial.values[-1], -dial.path[0])), *settings]
    columns = Counter([*(dial.column for dial in dials), *COLUMNS_TAKEN])
    for column, count in columns.items():
        if count > 1:
            raise InputError(f"two of the sweep's columns would be called {column}. Rename a rule.")
    return SweepGrid(ordinary, features, tuple(dials))


def _find_dials(features: dict[str, Any]) -> list[Dial]:
    """Among the settings of a file's features."""
    problems, dials = Problems(), []
    for path, given in _leaves(features):
        if isinstance(given, dict):
            column = _column(features, path)
            with problems.gather():
                dials.append(Dial(column, path, read_values(column, given, read_setting), _only_helps(features, path)))
    problems.raise_any()
    return dials


def _leaves(setting: Any, path: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Every number, and every range."""
    if isinstance(setting, list):
        for index, member in enumerate(setting):
            yield from _leaves(member, (*path, index))
    elif isinstance(setting, dict) and not ({"from", "to"} <= setting.keys() or "values" in setting):
        for key in setting:
            if key not in _NOT_NUMBERS:
                yield from _leaves(setting[key], (*path, key))
    else:
        yield path, setting


def _column(features: dict[str, Any], path: Keys) -> str:
    """The `chance` of a rule named "Bonus Wheel" is the column bonus_wheel_chance."""
    words = path[1:] if path[0] == "modes" else path
    if path[0] == "rules" and len(path) > 2:
        words = (features["rules"][path[1]].get("name", f"Rule {path[1] + 1}"), *path[2:])
    return re.sub(r"[\W_]+", "_", " ".join(map(str, words)).lower()).strip("_")


def _only_helps(features: dict[str, Any], path: Keys) -> bool:
    """Turning this setting up never lowers the return. That holds of a rule's chance only if the rule is a gift."""
    match path:
        case ("rules", number, "chance"):
            rule = features["rules"][number]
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


def _read_keep(section: Section) -> dict[str, tuple[float, float]]:
    section.allow_only(FIGURES)
    keep = {}
    for figure, ends in section.values.items():
        with located(section.where(figure)):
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
