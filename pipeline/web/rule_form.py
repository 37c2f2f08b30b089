"""Rules and counters as the editor holds them: a text for each key of the file.

A text may be TOML, but needs none of its quotes and brackets:

    Flush; Straight        ["Flush", "Straight"]
    50, 100, 200           [50, 100, 200]
    0 to 20                { from = 0, to = 20 }
    100 = 5, 250 = 26      { 100 = 5, 250 = 26 }
    free = 1 to 20         { free = { from = 1, to = 20 } }

A wheel may also be typed as a page shows it, "100 or 250 coins (weighted 5 : 26)"; with colons, "100: 5, 250: 26";
or as a plain list of its slices, which are equally likely.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

import tomlkit
from pydantic import Field

from pipeline.errors import InputError, Problems, quoted
from pipeline.paytable.amounts import plain_digits
from pipeline.paytable.section import Section

from .reply import Form

_MAY_BE_WHEELS = ("multiply", "prize", "extra_plays")
_NUMBER = r"[-+]?\d+(?:\.\d+)?"
_BEFORE_A_KEY = re.compile(r",(?![^\[{]*[\]}])(?=[^,=]*=)")  # A comma outside brackets.


Setting = Annotated[str, Field(max_length=20_000)]
RuleForm = Annotated[dict[str, Setting], Field(max_length=20, examples=[{"final": "Flush", "prize": "10"}])]


class CounterForm(Form):
    name: str
    values: Setting


def read_rules(rules: Sequence[RuleForm], counters: Sequence[CounterForm]) -> dict[str, Any]:
    """The keys `rules` and `counters` of a paytable file, as far as there are any."""
    problems, tables, values = Problems(), [dict[str, Any]() for _ in rules], dict[str, Any]()
    for number, rule in enumerate(rules):
        for key, text in rule.items():
            with problems.gather(f"table.rules.{number}.{key}"):
                if key != "name" or text.strip():
                    tables[number][key] = (
                        text if key == "name" else (_read_amount if key in _MAY_BE_WHEELS else read_setting)(text)
                    )
    for number, counter in enumerate(counters):
        with problems.gather(f"table.counters.{number}.values"):
            if counter.name.strip() in values:
                raise InputError(f"two counters are called {quoted(counter.name)}. Rename one.")
            values[counter.name.strip()] = read_setting(counter.values)
    problems.raise_any()
    return {key: given for key, given in (("rules", tables), ("counters", values)) if given}


def write_rule(table: Mapping[str, Any]) -> RuleForm:
    return {key: str(value) if key == "name" else write_setting(value) for key, value in table.items()}


def read_setting(text: str) -> Any:
    if not (text := text.strip()):
        raise InputError("fill this in, or remove it.")
    # Nobody ends three decimals with a 0, so TOML must not take 4.000 for 4.
    for number in re.findall(r"(?<![\d.])\d+\.\d\d0(?![\d%])", text):
        plain_digits(number, "this number")
    with suppress(InputError):
        if "\n" not in text and "#" not in text:
            return Section.parse(f"value = {text}").values["value"]
    if re.search(r"\d,\d{3}\b", text):
        raise InputError("a comma here parts two numbers. Put a space after it, or write 4000 for 4,000.")
    if ";" in text:
        return [read_setting(item) for item in text.split(";") if item.strip()]
    text = text if "=" in text else text.replace(":", "=")
    if "=" in text:
        return _read_pairs(text.removeprefix("{").removesuffix("}") if text.startswith("{") else text)
    if ends := re.fullmatch(rf"({_NUMBER})\s+to\s+({_NUMBER})", text):
        return {"from": read_setting(ends[1]), "to": read_setting(ends[2])}
    if re.fullmatch(rf"{_NUMBER}([\s,]+{_NUMBER})+,?", text):
        return [read_setting(item) for item in re.findall(_NUMBER, text)]
    return text


def _read_amount(text: str) -> Any:
    """A multiplier, a prize or a number of plays. It may be a wheel."""
    plain = re.sub(r"(?i)(?<=\d)(?:x| *coins?| *more hands)\b|(?<=\d)×", "", text.replace(";", ", ")).strip()
    if mean := re.fullmatch(rf"({_NUMBER}) on average", plain):
        return {"mean": read_setting(mean[1])}
    if shown := re.fullmatch(r"([^()]*)\(weighted ([^()]*)\)", plain):
        values, weights = re.split(r",\s| or ", shown[1]), shown[2].split(":")
        if len(values) != len(weights):
            raise InputError(f"there are {len(values)} values and {len(weights)} weights. Give one weight for each.")
        plain = ", ".join(f"{value} = {weight}" for value, weight in zip(values, weights, strict=True))
    setting = read_setting(re.sub(r"(?<=\d) or (?=\d)", ", ", plain))
    return dict(Counter(map(str, setting))) if isinstance(setting, list) else setting


def _read_pairs(text: str) -> dict[str, Any]:
    table = {}
    for pair in _BEFORE_A_KEY.split(text.strip(" ,\n").replace(",\n", ",").replace("\n", ",")):
        key, _, value = (part.strip() for part in pair.partition("="))
        key = key.strip("\"'")
        if not (key and value) or ("=" in value and not value.startswith("{")):
            raise InputError(f"{quoted(pair.strip())} is not one pair. Write them as in 100 = 5, 250 = 26.")
        if key in table:
            raise InputError(f"{quoted(key)} is given twice. Keep one.")
        table[key] = read_setting(value)
    return table


def write_setting(value: Any) -> str:
    """Plainly, if that reads back the same, and otherwise as TOML. `value` is part of a document of tomlkit's."""
    in_toml = str(tomlkit.item(value).as_string()).strip()
    with suppress(InputError):
        if read_setting(plain := _plainly(value)) == read_setting(in_toml):
            return plain
    return in_toml


def _plainly(value: Any) -> str:
    if isinstance(value, Mapping) and list(value) == ["from", "to"]:
        return f"{_plainly(value['from'])} to {_plainly(value['to'])}"
    if isinstance(value, Mapping):
        return ", ".join(f"{key}={_plainly(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ("; " if any(isinstance(each, str | Mapping) for each in value) else ", ").join(map(_plainly, value))
    return str(value if isinstance(value, str) else tomlkit.item(value).as_string().strip())
