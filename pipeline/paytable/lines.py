"""From hands and pays as they were written to checked lines."""

from fractions import Fraction
from typing import NamedTuple

from pipeline.cards.deck import Deck
from pipeline.errors import InputError, Problems, located, quoted
from pipeline.paytable.amounts import parse_pay
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.model import Line
from pipeline.paytable.pattern import NOTHING, Pattern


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
