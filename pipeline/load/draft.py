"""What a reader found, and the checks that make a Paytable of it. Every format ends here."""

import unicodedata
from dataclasses import dataclass, field
from fractions import Fraction

from pipeline.cards.deck import Deck
from pipeline.errors import InputError, Problems, located, quoted
from pipeline.paytable.amounts import parse_pay
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.model import MAX_COINS, Line, Paytable, Published, SplitCardFeature
from pipeline.paytable.money import Money
from pipeline.paytable.pattern import NOTHING, Pattern

MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class Entry:
    """A hand's name and its pay: one value per coin, or a list of the coins paid at each bet."""

    line_number: int | None
    hand: str
    pay: object

    @property
    def place(self) -> str:
        return f"line {self.line_number}" if self.line_number else quoted(self.hand)


@dataclass
class Draft:
    id: str
    origin: str
    entries: list[Entry]
    name: str | None = None
    coins: tuple[int, ...] | None = None
    published: Published | None = None
    split_card: SplitCardFeature | None = None
    money: Money | None = None
    lines: tuple[Line, ...] = field(init=False)
    bets: tuple[int, ...] = field(init=False)

    def __post_init__(self) -> None:
        columns = [len(entry.pay) for entry in self.entries if isinstance(entry.pay, list)]
        usual_length = min(max(columns, key=columns.count), MAX_COINS) if columns else 0
        self.bets = self.coins or tuple(range(1, usual_length + 1)) or (MAX_COINS,)
        self.lines = read_lines(self.entries, self.bets)
        if not self.lines:
            raise InputError('there are no pays. List each hand with its pay, as in "Full House" = 9.')

    def finish(self, game_id: str, deck: Deck) -> Paytable:
        name = self.name or self.id
        for what, text in (("id", self.id), ("name", name), ("game", game_id)):
            if not text.strip() or len(text) > MAX_NAME_LENGTH or any(map(_is_unprintable, text)):
                raise InputError(f"the {what} must be 1 to {MAX_NAME_LENGTH} printable characters: {quoted(text)}.")
        return Paytable(
            self.id,
            name,
            game_id,
            deck,
            self.bets,
            self.lines,
            self.published,
            self.split_card,
            self.money,
            origin=self.origin,
        )


def read_lines(entries: list[Entry], bets: tuple[int, ...]) -> tuple[Line, ...]:
    problems = Problems()
    lines: dict[Pattern, tuple[Entry, Line]] = {}
    for entry in entries:
        with problems.gather():
            with located(entry.place):
                line = _read_line(entry, bets)
            if line.pattern in lines:
                raise InputError(_repeated(*lines[line.pattern], entry, line))
            if line.pattern != NOTHING:
                lines[line.pattern] = entry, line
    problems.raise_any()
    return tuple(line for _, line in lines.values())


def _read_line(entry: Entry, bets: tuple[int, ...]) -> Line:
    pattern = parse_hand(entry.hand)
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
    both = f"{first.place} and {second.place}"
    if first.line_number and second.line_number:
        both = f"lines {first.line_number} and {second.line_number}"
    fault = "both give the pay" if first_line == second_line else "give different pays"
    return f"{both} {fault} for {first_line.pattern.name}. Keep one."


def _is_unprintable(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
