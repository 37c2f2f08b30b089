"""The keys of a TOML or JSON table, and the hands and pays among them as checked lines.

Every error says on which line of the file its key stands.
"""

import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

from pipeline.cards.deck import Deck
from pipeline.errors import InputError, Problems, located, quoted, suggestion

from .amounts import parse_pay
from .grammar import parse_hand
from .model import Line, check_line_count
from .pattern import NOTHING, Pattern

T = TypeVar("T")

MAX_DEPTH = 10  # Parsing a key takes time and memory by the square of its parts.

_MOST_KEYS_REPORTED = 10
_TEXT_OR_COMMENT = re.compile(r"""(?s:("{3}|'{3}).*?(?:\1|\Z))|"(?:\\.|[^"\\\n])*+"?|'[^'\n]*'?|#.*""")
_TYPE_NAMES = {str: "text in quotes", int: "a whole number", list: "a list in brackets", dict: "a [section]"}


@dataclass(frozen=True)
class Section:
    """A table of a parsed file, with the file's text at hand to say where a key stands."""

    values: Mapping[str, Any]
    text: str = ""
    start: int = 0

    @classmethod
    def parse(cls, text: str) -> "Section":
        text = re.sub(r"(?m)[^\S\n\t]|^```\w*$", " ", text)  # Pasted text has no-break spaces, and fences.
        text = text if '"' in text or "'" in text else re.sub("[“”„]", '"', text)  # A word processor curls every quote.
        if re.search(rf"(?:\.[^.,=\n]*){{{MAX_DEPTH}}}", _TEXT_OR_COMMENT.sub("", text)):
            raise InputError(f"a key has more than the limit of {MAX_DEPTH} parts with dots between them.")
        try:
            return cls(tomllib.loads(text, parse_float=Decimal), text)
        except (ValueError, RecursionError, ArithmeticError) as error:
            line = re.search(r"at line (\d+)", str(error))
            if not line:
                raise InputError(f"this is not valid TOML: {error}.") from None
            shown = quoted(text.split("\n")[int(line[1]) - 1].strip())
            cause = "this key is given twice; keep one" if "overwrite" in str(error) else f"not valid TOML: {error}"
            raise InputError(f"line {line[1]}: {shown}: {cause}.") from None

    def line_number(self, key: str) -> int | None:
        offset = self._offset(key)
        return None if offset is None else self.text.count("\n", 0, offset) + 1

    def where(self, key: str) -> str:
        number = self.line_number(key)
        return f"line {number}" if number else quoted(key)

    def allow_only(self, keys: Collection[str]) -> None:
        unknown = [
            f"{self.where(key)}: unknown key {quoted(key)}."
            + (suggestion(key.lower(), keys) or f" The keys here are {', '.join(keys)}.")
            for key in [key for key in self.values if key not in keys][:_MOST_KEYS_REPORTED]
        ]
        if unknown:
            raise InputError(*unknown)

    def get(self, key: str, expected: type[T]) -> T | None:
        value = self.values.get(key)
        if value is not None and type(value) is not expected:
            raise InputError(f"{self.where(key)}: {key} must be {_TYPE_NAMES[expected]}, not {quoted(value)}.")
        return value

    def section(self, key: str) -> "Section":
        return Section(self.get(key, dict) or {}, self.text, self._offset(key) or self.start)

    def entries(self) -> list["Entry"]:
        check_line_count(len(self.values), spare=1)
        return [Entry(self.line_number(hand), hand, pay) for hand, pay in self.values.items()]

    def _offset(self, key: str) -> int | None:
        if key not in self.values:
            return None
        written = re.compile(rf"""(?:^|[\[{{,.])[ \t]*(["']?){re.escape(key)}(\1)[ \t]*[=:\].]""", re.MULTILINE)
        match = written.search(self.text, self.start)
        return match.start(1) if match else None


class Entry(NamedTuple):
    """A hand's name and its pay: one value per coin, or a list of the coins paid at each bet."""

    line_number: int | None
    hand: str
    pay: object

    @property
    def where(self) -> str:
        return f"line {self.line_number}" if self.line_number else quoted(self.hand)


def read_lines(entries: list[Entry], bets: tuple[int, ...], deck: Deck | None = None) -> tuple[Line, ...]:
    problems = Problems()
    lines: dict[Pattern, tuple[Entry, Line]] = {}
    for entry in entries:
        with problems.gather():
            with located(entry.where):
                line = _read_line(entry, bets, deck)
            if line.pattern in lines:
                raise InputError(_repeated(*lines[line.pattern], entry, line))
            if line.pattern != NOTHING:
                lines[line.pattern] = entry, line
    problems.raise_any()
    return tuple(line for _, line in lines.values())


def _read_line(entry: Entry, bets: tuple[int, ...], deck: Deck | None) -> Line:
    pattern = parse_hand(entry.hand, deck)
    if entry.pay in (None, "", []):
        raise InputError(f"{pattern.name} has no pay. Give it one, or take the line out.")
    if not isinstance(entry.pay, list):
        pays: tuple[Fraction, ...] = (parse_pay(entry.pay, pattern.name),) * len(bets)
    elif len(entry.pay) == len(bets):
        pays = tuple(parse_pay(paid, pattern.name, bet) / bet for paid, bet in zip(entry.pay, bets, strict=True))
    else:
        raise InputError(
            f"{pattern.name} has {len(entry.pay)} pays, but the bets are {', '.join(map(str, bets))} coins. "
            "Give one pay for each bet."
        )
    if pattern == NOTHING and any(pays):
        raise InputError("a hand that makes no line cannot be paid. Take this line out.")
    return Line(pattern, pays)


def _repeated(first: Entry, first_line: Line, second: Entry, second_line: Line) -> str:
    both = f"{first.where} and {second.where}"
    if first.line_number and second.line_number:
        both = f"lines {first.line_number} and {second.line_number}"
    fault = "both give the pay" if first_line == second_line else "give different pays"
    return f"{both} {fault} for {first_line.pattern.name}. Keep one."
