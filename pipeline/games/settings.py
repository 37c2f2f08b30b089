"""Reading a feature's settings: whole numbers, chances, and tables with a value for each line."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import fields, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeVar

from pipeline.errors import InputError, Problems, located, quoted, suggestion
from pipeline.paytable.amounts import parse_number, parse_pay, parse_rate
from pipeline.paytable.grammar import lowest_hand, parse_hand
from pipeline.paytable.model import MAX_COINS, Line, Paytable
from pipeline.paytable.pattern import Pattern
from pipeline.paytable.section import Section

T = TypeVar("T")

MOST_BET = 1000

ByLine = tuple[tuple[Pattern, T], ...]  # In the order of the paytable's lines.


def read_whole(value: object, what: str, least: int, most: int) -> int:
    """A multiplier may also be written "12x"."""
    digits = re.fullmatch(r"[x×]?(-?\d{1,9})(?:\.0*)?[x×]?", str(value).strip().lower())
    if not (digits and least <= int(digits[1]) <= most):
        raise InputError(f"{what} is {quoted(value)}. Give a whole number from {least} to {most:,}.")
    return int(digits[1])


def whole_setting(section: Section, key: str, least: int, most: int, default: int | None = None) -> int:
    if key not in section.values and default is None:
        raise InputError(f"`{key}` is missing. Give a whole number from {least} to {most:,}.")
    with located(section.where(key)):
        return read_whole(section.values.get(key, default), f"`{key}`", least, most)


def read_chance(value: object, what: str) -> Fraction:
    """0.25, "25%" or "1/4"."""
    if str(value).strip().endswith("%"):
        return parse_rate(value, what)
    numerator, slash, denominator = str(value).partition("/")
    top, bottom = parse_number(numerator, what), parse_number(denominator if slash else 1, what)
    if not bottom or top > bottom:
        raise InputError(f"{what} is {quoted(value)}. Give a chance from 0 to 1, such as 0.25, '25%' or '1/4'.")
    return top / bottom


def format_chance(chance: Fraction) -> Fraction | str:
    """For a file: a decimal where a short one is exact."""
    return chance if 10**8 % chance.denominator == 0 else str(chance)


def find_name(text: object, names: Collection[str], what: str = "mode") -> str:
    """In any letter case. Spaces may stand for underscores, as they do on a screen."""
    for spelt in (str.casefold, squeezed):
        if len(meant := [name for name in names if spelt(name) == spelt(str(text).strip())]) == 1:
            return meant[0]
    listed = ", ".join([*list(names)[:30], "..."] if len(names) > 30 else names)
    raise InputError(
        f"there is no {what} {quoted(text)}.{suggestion(str(text), names) or f' The {what}s are {listed}.'}"
    )


def squeezed(name: str) -> str:
    return re.sub(r"[\s_]", "", name.casefold())


def read_by_line(
    section: Section, paytable: Paytable, read: Callable[[Any, str], T], skip: Iterable[str] = ()
) -> ByLine[T]:
    """A table whose keys are hands, spread over the lines that they cover. `read` takes a value and its hand's name."""
    named, higher_than, problems = dict[Pattern, T](), dict[Pattern, list[Pattern]](), Problems()
    for key in [key for key in section.values if key not in skip]:
        with problems.gather(), located(section.where(key)):
            # A pay is one line's, and some machines call their lowest line "Two Pair or Better".
            is_open = read is not parse_pay and lowest_hand(key, paytable.deck)
            hand, *higher = paytable.hands_named(key) if is_open else [parse_hand(key)]
            if hand in named:
                raise InputError(f"{hand.name} is given twice. Keep one.")
            if not any(covers(hand, line) for line in paytable.game.patterns):
                lines = ", ".join(line.name for line in paytable.game.patterns)
                raise InputError(f"the paytable has no line for {hand.name}. Its lines: {lines}.")
            named[hand], higher_than[hand] = read(section.values[key], hand.name), higher
    problems.raise_any()
    # Of "Straight or better" and "Full House or better", the second is the narrower.
    implied = {each: named[hand] for hand in sorted(named, key=lambda hand: hand.kind) for each in higher_than[hand]}
    return tuple(spread((implied | named).items(), paytable).items())


def spread(named: Iterable[tuple[Pattern, T]], paytable: Paytable) -> Mapping[Pattern, T]:
    """For each line, the value of the narrowest hand that covers it: "Four Aces" before "Four of a Kind"."""
    values, by_line = dict(named), {}
    for line in paytable.game.patterns:
        covering = [hand for hand in values if covers(hand, line)]
        narrowest = [hand for hand in covering if not any(other != hand and covers(hand, other) for other in covering)]
        if any(values[hand] != values[narrowest[0]] for hand in narrowest):
            raise InputError(f"both {' and '.join(hand.name for hand in narrowest)} cover {line.name}. Name it too.")
        if narrowest:
            by_line[line] = values[narrowest[0]]
    return by_line


@lru_cache(maxsize=4096)
def covers(hand: Pattern, line: Pattern) -> bool:
    """The line is that hand, or a special case of it."""

    def allows(asked: Any, given: Any, anything: Any) -> bool:
        is_subset = isinstance(asked, tuple) and given != anything and set(given) <= set(asked)
        return bool(asked in (anything, given) or is_subset)

    return all(allows(getattr(hand, each.name), getattr(line, each.name), each.default) for each in fields(Pattern))


def at_five_coins(paytable: Paytable, pays: Mapping[Pattern, Fraction]) -> Paytable:
    """Its five-coin column alone, with these pays instead of its own or beside them."""
    usual = dict(zip(paytable.game.patterns, paytable.face_pays(MAX_COINS), strict=True))
    return replace(
        paytable, coins=(MAX_COINS,), lines=tuple(Line(line, (pay,)) for line, pay in {**usual, **pays}.items())
    )
