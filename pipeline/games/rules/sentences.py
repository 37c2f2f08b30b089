"""Rules, modes and counters in plain words, for a reader who does not know the file format.

Each function takes a setting as a paytable file has it, once it has been read without fault.

>>> rule_in_words({"final": "win", "multiply": "mult", "set": {"mult": 1}})
'If a play ends in a win, its pay is multiplied by the value of mult and mult becomes 1'
"""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import groupby
from typing import Any

from pipeline.paytable.amounts import format_number
from pipeline.paytable.pattern import Pattern

_OUTCOMES = {"win": "a win", "nothing": "a loss", "any": "any hand"}


def rule_in_words(rule: Mapping[str, Any]) -> str:
    """When it fires, and what it does. It has no full stop, as its figures may follow."""
    conditions = [f"{name} is {values_in_words(values)}" for name, values in rule.get("if", {}).items()]
    if "dealt" in rule:
        conditions.append(f"the deal is {_hands(rule['dealt'])}")
    if "final" in rule:
        conditions.append(f"a play ends in {_hands(rule['final'])}")
    sentence = f"If {_joined(conditions, 'and')}, " if conditions else "On every deal, "
    if "chance" in rule:
        sentence += f"with a chance of {_text(rule['chance'])}, "
    if rule.get("optional"):
        sentence += "the player may choose that "
    sentence += _joined(_effects(rule), "and")
    per = rule.get("per", "").strip().casefold()
    if per == "deal" and "final" in rule:
        sentence += ", once for the whole deal"
    if per == "play" and "final" not in rule:
        sentence += ", for each play by itself"
    return sentence


def mode_in_words(mode: Mapping[str, Any]) -> str:
    """What a deal in it costs and pays, and which mode follows."""
    as_rule = {"multiply" if key == "multiplier" else key: value for key, value in mode.items()}
    sentences = [rule_in_words(as_rule)]
    for hand, following in mode.get("next", {}).items():
        sentences.append(f"After {_hands(hand)} comes {_next_mode(following)}")
    if "lasts" in mode:
        sentences.append(f"Otherwise it lasts {mode['lasts']} deals, and then comes {_next_mode(mode['then'])}")
    return ". ".join(sentences)


def counter_in_words(values: Any) -> str:
    if isinstance(values, Mapping):
        first, last, step = (_text(values.get(key, 1)) for key in ("from", "to", "step"))
        return f"Starts at {first}, and runs to {last} in steps of {step}"
    return f"Starts at {_text(as_list(values)[0])}, and can be {values_in_words(values)}"


def values_in_words(values: Any) -> str:
    """A number, a list, or a range, of which one end is enough."""
    match values:
        case {"from": low, "to": high}:
            return f"{_text(low)} to {_text(high)}"
        case {"from": low}:
            return f"at least {_text(low)}"
        case {"to": high}:
            return f"at most {_text(high)}"
    return _joined(as_list(values), "or")


def as_list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def names_a_counter(amount: Any) -> bool:
    """Text that is no number, as "12x" is."""
    return isinstance(amount, str) and not re.match(r"\s*[x×]?[-+.\d]", amount)


def _effects(rule: Mapping[str, Any]) -> Iterable[str]:
    if "bet" in rule:
        yield f"a play costs {_text(rule['bet'])} coins" if rule["bet"] else "play is free"
    for hand, pay in rule.get("pays", {}).items():
        yield f"{_text(hand)} pays {_text(pay)} a coin"
    if "multiply" in rule:
        yield f"{'its' if 'final' in rule else 'the'} pay is multiplied by {_amount(rule['multiply'])}"
    if "prize" in rule:
        yield f"there is a prize of {_amount(rule['prize'], ' coins')}"
    if "extra_plays" in rule:
        yield f"the hold is played free on {_amount(rule['extra_plays'], ' more hands')}"
    for name, step in rule.get("step", {}).items():
        way, rungs = "back" if "-" in _text(step) else "on", _text(step).lstrip("-")
        yield f"{name} moves {way} {rungs} {'place' if rungs == '1' else 'places'} among its values"
    for name, amount in rule.get("set", {}).items():
        yield f"{name} becomes {_amount(amount)}"


def _amount(amount: Any, unit: str = "") -> str:
    match amount:
        case {"mean": mean}:
            return f"{_text(mean)}{unit} on average"
        case Mapping():
            return f"{_joined(amount, 'or')}{unit} (weighted {' : '.join(map(_text, amount.values()))})"
    if not names_a_counter(amount):
        return _text(amount) + unit
    return f"as many{unit} as {amount} shows" if unit else f"the value of {amount}"


def _hands(condition: Any) -> str:
    def in_words(hand: Any) -> str:
        if not isinstance(hand, Mapping):
            return _OUTCOMES.get(_text(hand).casefold(), _text(hand))
        alike = groupby(hand, lambda ranks: values_in_words(hand[ranks]))
        counts = (f"{count} of rank {_each(list(ranks))}" for count, ranks in alike)
        return f"a hand with {_joined(counts, 'and')}"

    return _joined(map(in_words, as_list(condition)), "or")


def _each(ranks: list[str]) -> str:
    return ranks[0] if len(ranks) == 1 else f"{_joined(ranks, 'and')} each"


def _next_mode(following: str | Mapping[str, Any]) -> str:
    if isinstance(following, str):
        return following
    return _joined((f"{name} (a chance of {_text(chance)})" for name, chance in following.items()), "or")


def _joined(items: Iterable[Any], word: str) -> str:
    *others, last = [*map(_text, items)] or ["nothing"]
    return f"{', '.join(others)} {word} {last}" if others else last


def _text(value: Any) -> str:
    if isinstance(value, Pattern):
        return value.name
    return format_number(value) if isinstance(value, Fraction) else str(value).strip()
