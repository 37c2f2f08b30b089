"""Rolls as a screen shows them, "Dice: 7x", and as a player types them back.

A typed roll becomes a rule that is sure to fire and to show that value. It may be written as it was shown, as "Dice=7",
or as "7" in a game with only one rule that is rolled. A name alone says that its rule fired.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

from pipeline.errors import InputError, located, quoted
from pipeline.games.settings import find_name
from pipeline.paytable.amounts import format_number, parse_number
from pipeline.spelling import option

from .rule import AMOUNTS, ONE, Amount, Rule

_UNITS = dict(zip(AMOUNTS, ("x", " coins", " extra plays"), strict=True))
_ON_AVERAGE, _OWN_PAYS = " on average", "its own pays"
_YES, _NO = ("", "yes", "true", "on", "offered", _OWN_PAYS), ("no", "false", "off", "none")
_BEFORE_AN_EFFECT = rf",(?=\s*(?:[\d.]+\s*(?:coin|extra)|{_OWN_PAYS}))"  # Any other comma parts two rolls.


def label_of(rule: Rule) -> str:
    return rule.name if rule.is_written else "This mode"


def effects_of(rule: Rule, values: Sequence[Fraction]) -> str:
    """Such as "2x, 100 coins". There is a value for each of AMOUNTS."""
    effects = [
        format_number(Fraction(value)) + unit + _ON_AVERAGE * amount.is_mean
        for amount, value, unit in zip(rule.amounts, values, _UNITS.values(), strict=True)
        if amount
    ]
    return ", ".join([*effects, _OWN_PAYS] if rule.pays else effects)


def read_rolls(rules: Sequence[Rule], texts: Iterable[str]) -> dict[int, Rule]:
    """By its number, each rule that was seen to fire."""
    numbers = {name: n for n, rule in enumerate(rules) if rule.shows_a_roll for name in (rule.name, label_of(rule))}
    names, seen = "|".join(map(re.escape, sorted(numbers, key=len, reverse=True))), dict[int, Rule]()
    for roll in filter(str.strip, re.findall(rf"(?i)(?:{names}|[^;,]|{_BEFORE_AN_EFFECT})+", ";".join(texts))):
        with located(option("rolled", roll.strip()), "rolled"):
            if not numbers:
                raise InputError("no rule of this game is rolled before the hold.")
            named = re.fullmatch(rf"(?is)\s*({names})(?:\s*[=:]|\s|$)(.*)", roll)
            name, effects = named.groups() if named else _unnamed(roll, numbers, rules)
            number = numbers[find_name(name, numbers, "rolled rule")]
            if effects.strip().casefold() not in _NO:
                seen[number] = replace(rules[number], chance=ONE)
                for effect in effects.split(","):
                    seen[number] = _showing(seen[number], effect.strip().casefold())
    return seen


def _unnamed(roll: str, numbers: dict[str, int], rules: Sequence[Rule]) -> tuple[str, str]:
    """A number is the value of the only rule that is rolled, if that has a value to give. Otherwise it is a rule's."""
    name, *effects = map(str.strip, re.split("[=:]", roll, maxsplit=1))
    rolled, *others = (rules[number] for number in dict.fromkeys(numbers.values()))
    if re.match(r"[x×]?\d", name) and not effects:
        if not others and (len(rolled.rolls) > 1 or rolled.has_mean or f"Rule {name}" not in numbers):
            return rolled.name, name
        if f"Rule {name}" not in numbers:
            raise InputError(f"several rules are rolled. Say which, as in {rolled.name}={name}.")
    return f"Rule {name}" if name.isdecimal() else name, "".join(effects)


def _showing(rule: Rule, effect: str) -> Rule:
    """With this one value. Without a unit, it is for the first of the rule's amounts that can vary."""
    own = {key: amount for key, amount in zip(AMOUNTS, rule.amounts, strict=True) if amount and amount.chances}
    if effect in _YES or not own:
        return rule
    text = effect.removesuffix(_ON_AVERAGE).replace("×", "x").removeprefix("x")
    by_unit = [key for key in own if re.search(rf"[\d ]{_UNITS[key].strip().removesuffix('s')}s?$", text)]
    varying = [key for key, amount in own.items() if amount.is_mean or len(amount.chances) > 1]
    key = [*by_unit, *varying, *own][0]
    value = parse_number(re.sub(r"[a-z ]+$", "", text) if by_unit else text, "the roll")
    if not own[key].is_mean and value not in dict(own[key].chances):
        possible = ", ".join(format_number(value) for value, _ in own[key].chances)
        raise InputError(f"{quoted(rule.name)} never shows {format_number(value)}. It can show {possible}.")
    return replace(rule, **{key: Amount.of(value)})  # type: ignore[arg-type]
