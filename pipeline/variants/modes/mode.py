"""One mode: what is bet and paid in it, and what follows each hand."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from pipeline.errors import InputError, located, quoted, suggestion
from pipeline.paytable.amounts import MAX_PAY, format_number, parse_pay
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.paytable.pattern import Pattern
from pipeline.paytable.section import Section
from pipeline.variants.settings import ByLine, format_chance, read_by_line, read_chance, spread, whole_setting

MOST_BET = 1000
MOST_DEALS = 100

Chances = tuple[tuple[str, Fraction], ...]  # Of each mode, by name. They add up to 1.

_WIN, _NOTHING, _ANY = _WORDS = ("win", "nothing", "any")


@dataclass(frozen=True)
class Mode:
    name: str
    bet: int
    multiplier: Fraction
    pays: ByLine[Fraction]
    after_lines: ByLine[Chances]
    after_words: tuple[tuple[str, Chances], ...]
    lasts: int  # 0 if it has no count of deals.
    then: Chances

    @classmethod
    def read(cls, name: str, section: Section, names: list[str], paytable: Paytable) -> Self:
        def read_chances(value: Any, _: str = "") -> Chances:
            return _read_chances(value, names)

        if not re.fullmatch(r"\w([\w +.'-]{0,38}\w)?", name):
            raise InputError("a mode's name has up to 40 letters, digits, spaces and dashes.")
        section.allow_only(("bet", "multiplier", "pays", "next", "lasts", "then"))
        if "then" in section.values and "lasts" not in section.values:
            raise InputError("`then` follows a count of deals. Add `lasts`, or use `next`.")
        if not (multiplier := parse_pay(section.values.get("multiplier", 1), "the multiplier")):
            raise InputError("the multiplier is 0. Give one above zero.")
        following = section.values.get("next")
        after = Section({_ANY: following}) if isinstance(following, str) else section.section("next")
        words = {key: key.strip().casefold() for key in after.values if key.strip().casefold() in _WORDS}
        if len(set(words.values())) < len(words):
            raise InputError("`next` has the same key twice. Keep one.")
        after_words = []
        for key, word in words.items():
            with located(f"after {word}"):
                after_words.append((word, read_chances(after.values[key])))
        return cls(
            name,
            whole_setting(section, "bet", 0, MOST_BET, MAX_COINS),
            multiplier,
            read_by_line(section.section("pays"), paytable, parse_pay),
            read_by_line(after, paytable, read_chances, skip=words),
            tuple(sorted(after_words)),
            whole_setting(section, "lasts", 1, MOST_DEALS) if "lasts" in section.values else 0,
            read_chances(section.values.get("then", names[0])),
        )

    def section(self) -> dict[str, Any]:
        following = {key: _written(chances) for key, chances in (*self.after_lines, *self.after_words)}
        settings = {"multiplier": self.multiplier * (self.multiplier != 1), "pays": dict(self.pays), "next": following}
        counted = {"lasts": self.lasts, "then": _written(self.then)} if self.lasts else {}
        return {"bet": self.bet, **{key: value for key, value in settings.items() if value}, **counted}

    @property
    def states(self) -> list[str]:
        """The first is the one that play enters by."""
        return [f"{self.name}:{left}" for left in range(self.lasts, 0, -1)] or [self.name]

    def face_pays(self, paytable: Paytable) -> list[Fraction]:
        """Of each line, multiplied."""
        own = spread(self.pays, paytable)
        usual = zip(paytable.game.patterns, paytable.face_pays(MAX_COINS), strict=True)
        pays = [own.get(line, pay) * self.multiplier for line, pay in usual]
        if max(pays) > MAX_PAY:
            raise InputError(f"in mode {quoted(self.name)}, a multiplied pay is above the limit of {MAX_PAY:,} a coin.")
        return pays

    def following(self, paytable: Paytable, first: str) -> list[Chances]:
        """The modes that each line names, and then those that "nothing" does."""
        by_line, by_word = spread(self.after_lines, paytable), dict(self.after_words)
        otherwise = by_word.get(_ANY, ((self.name if self.lasts else first, Fraction(1)),))
        lines: list[tuple[Pattern | None, Fraction]] = [
            *zip(paytable.game.patterns, self.face_pays(paytable), strict=True)
        ]
        return [
            (by_line.get(line) if line else None) or by_word.get(_WIN if pay else _NOTHING, otherwise)
            for line, pay in (*lines, (None, Fraction(0)))
        ]


def find_name(text: object, names: Collection[str], what: str = "mode") -> str:
    for name in names:
        if name.casefold() == str(text).strip().casefold():
            return name
    listed = ", ".join(list(names)[:30]) + ", ..." * (len(names) > 30)
    raise InputError(
        f"there is no {what} {quoted(text)}.{suggestion(str(text), names) or f' The {what}s are {listed}.'}"
    )


def _read_chances(value: Any, names: list[str]) -> Chances:
    chances = dict.fromkeys(sorted(names), Fraction(0))
    for name, chance in (value if isinstance(value, Mapping) else {str(value): 1}).items():
        chances[find_name(name, names)] += read_chance(chance, f"the chance of {quoted(name)}")
    if (total := sum(chances.values(), Fraction(0))) != 1:
        raise InputError(f'the chances add up to {format_number(total)}, not to 1. A fraction such as "1/3" is exact.')
    return tuple((name, chance) for name, chance in chances.items() if chance)


def _written(chances: Chances) -> str | dict[str, Fraction | str]:
    return chances[0][0] if len(chances) == 1 else {name: format_chance(chance) for name, chance in chances}
