"""Reading `[counters]` and `[[rules]]` into the values of rule.py. docs/features.md has the keys.

    [counters]
    free = { from = 0, to = 5 }         Counter("free", (0, 1, 2, 3, 4, 5))

    [[rules]]
    final = "Flush"                     a condition with one hand
    if = { free = 0 }                   counter 0 must be on rung 0
    set = { free = 5 }                  one sure move, from every rung to rung 5

Names and values stop here: after this a counter is known by its number, and a value by its rung. Every counter or rule
with a fault is reported, not only the first. Whether a rule can ever fire is known only later, in `solver.survey`.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from pipeline.cards.notation import ACE, HAND_SIZE, JOKER_RANK, RANKS
from pipeline.errors import InputError, Problems, concerning, located, quoted
from pipeline.games.settings import MOST_BET, find_name, read_by_line, read_chance, read_whole
from pipeline.paytable.amounts import MAX_PAY, format_number, parse_number, parse_pay
from pipeline.paytable.grammar import find_hand
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.paytable.pattern import NOTHING as NO_LINE
from pipeline.paytable.pattern import Pattern
from pipeline.paytable.section import Section

from .rule import (
    AMOUNTS,
    NOTHING,
    ONE,
    WORDS,
    Amount,
    Condition,
    Counter,
    Counts,
    Move,
    Moves,
    OrBetter,
    Rule,
)
from .sentences import as_list, names_a_counter, values_in_words

MOST_RULES = 64
MOST_COUNTERS = 24
MOST_VALUES = 10_000  # Of one counter.
MOST_ROLLS = 1000  # Of one rule.

_CONDITIONS = ("dealt", "final", "if", "chance", "optional")
_EFFECTS = (*AMOUNTS, "pays", "bet", "step", "set")
_MOST = {"multiply": 10_000, "prize": MAX_PAY * MAX_COINS, "extra_plays": 100}


def read_counters(section: Section) -> tuple[Counter, ...]:
    if len(section.values) > MOST_COUNTERS:
        raise InputError(f"there are {len(section.values):,} counters, and the limit is {MOST_COUNTERS}.")
    counters, problems = list[Counter](), Problems()
    for index, (name, values) in enumerate(section.values.items()):
        with problems.gather(f"counters.{index}.values"), located(f"counter {quoted(name)}"):
            if not re.fullmatch(r"[^\W\d]([\w -]{0,38}\w)?", name):
                raise InputError("a counter's name starts with a letter, and has up to 40 letters, digits and dashes.")
            if name.casefold() in (counter.name.casefold() for counter in counters):
                raise InputError("it is given twice (letter case does not count). Keep one.")
            counters.append(Counter(name, _counter_values(values)))
    problems.raise_any()
    return tuple(counters)


def _counter_values(given: Any) -> tuple[Fraction, ...]:
    """From a list, or from a range, which may run downwards."""
    if isinstance(given, Mapping):
        Section(given).allow_only(("from", "to", "step"))
        if not {"from", "to"} <= given.keys() or not (step := abs(_number(given.get("step", 1), "`step`"))):
            raise InputError("a range needs both ends, as in { from = 0, to = 20 }, and any `step` is above 0.")
        first, last = _number(given["from"], "`from`"), _number(given["to"], "`to`")
        count, step = abs(last - first) // step + 1, step if first <= last else -step
        values = [first + step * rung for rung in range(min(count, MOST_VALUES + 1))]
    else:
        values = [_number(value, "a value") for value in as_list(given)]
    if not 1 <= len(values) <= MOST_VALUES:
        raise InputError(f"give it 1 to {MOST_VALUES:,} values, as in [50, 100, 200] or {{ from = 0, to = 20 }}.")
    if len(set(values)) < len(values):
        raise InputError("it has the same value twice. Keep one, or count the places with a second counter.")
    return tuple(values)


def read_rules(tables: Any, counters: Sequence[Counter], paytable: Paytable) -> tuple[Rule, ...]:
    if not (isinstance(tables, list) and all(isinstance(table, Mapping) for table in tables)):
        raise InputError("`rules` is a list of tables. Start each rule with [[rules]], in double brackets.")
    if len(tables) > MOST_RULES:
        raise InputError(f"there are {len(tables):,} rules, and the limit is {MOST_RULES}.")
    rules, problems = list[Rule](), Problems()
    for number, table in enumerate(tables, 1):
        name = str(table.get("name", f"Rule {number}")).strip()
        with (
            problems.gather(f"rules.{number - 1}"),
            located(f"rule {number} ({quoted(name)})" if "name" in table else f"rule {number}"),
        ):
            if not (0 < len(name) <= 60 and name.isprintable()):
                raise InputError("a name has 1 to 60 printable characters.")
            rules.append(_read_rule(name, table, counters, paytable))
    problems.raise_any()
    return tuple(rules)


def _read_rule(name: str, table: Mapping[str, Any], counters: Sequence[Counter], paytable: Paytable) -> Rule:
    """First its keys are checked against each other, then each is read, and then the rule is checked as a whole."""
    section = Section(table)
    section.allow_only(("name", *_CONDITIONS, *_EFFECTS, "per"))
    per = str(table.get("per", "play" if "final" in table else "deal")).strip().casefold()
    if per not in ("deal", "play"):
        raise InputError(f'`per` is {quoted(table["per"])}. Give "deal" or "play".')
    if not isinstance(table.get("optional", False), bool):
        raise InputError(f"`optional` is {quoted(table['optional'])}. Give true or false.")
    given = [key for key in table if table[key] is not False]
    if not any(key in table and table[key] != {} for key in _EFFECTS):
        raise InputError(f"it does nothing. Give it one of {', '.join(_EFFECTS)}.")
    for key in ("optional", "pays", "bet", "extra_plays"):
        if "final" in table and key in given:
            raise InputError(f"a rule with a `final` is tried after the draw, which is too late for `{key}`.")
    for key in ("dealt", "chance", "optional"):
        if "bet" in table and key in given:
            raise InputError(f"the bet is made before the deal, so a rule with a `bet` cannot have `{key}`.")

    def read(key: str, reader: Callable[..., Any], *context: object) -> Any:
        with located(f"`{key}`", f".{key}"):
            return reader(table[key], *context) if key in table else None

    with concerning(".chance"):
        chance = read_chance(table.get("chance", 1), "`chance`")
    with concerning(".bet"):
        bet = read_whole(table["bet"], "`bet`", 0, MOST_BET) if "bet" in table else None
    rule = Rule(
        name,
        dealt=read("dealt", _condition, paytable) or (),
        final=read("final", _condition, paytable) or (),
        when=tuple(_when(section.section("if"), counters)),
        chance=chance,
        optional=table.get("optional", False),
        is_per_play=per == "play",
        **{key: read(key, _checked_amount, key, counters) for key in AMOUNTS},
        pays=read_by_line(section.section("pays"), paytable, parse_pay),
        bet=bet,
        moves=_moves(section, counters),
    )
    is_rolled_apart = rule.is_per_play and not rule.final
    if is_rolled_apart and (rule.extra_plays or (rule.is_random and (rule.optional or rule.pays or rule.has_moves))):
        raise InputError(
            "a rule that each play rolls before the draw can only multiply or add a prize. Take out `per`."
        )
    if not rule.chance:
        raise InputError("it can never fire, as its chance is 0. Raise that, or take it out.")
    _check_rolls(len(amount.chances) or 1 for amount in rule.amounts if amount)
    return rule


def _check_rolls(sizes: Iterable[int]) -> None:
    if (rolls := math.prod(sizes)) > MOST_ROLLS:
        raise InputError(f"its tables can fall in {rolls:,} ways together, and the limit is {MOST_ROLLS:,}.")


def _condition(given: Any, paytable: Paytable) -> Condition:
    if not as_list(given) or {} in as_list(given):
        raise InputError("it is empty, so the rule can never fire.")
    return tuple(_counts(each) if isinstance(each, Mapping) else _hand(each, paytable) for each in as_list(given))


def _hand(text: Any, paytable: Paytable) -> Pattern | OrBetter | str:
    if (word := str(text).strip().casefold()) in WORDS:
        return word
    hand, *higher = paytable.hands_named(str(text))
    if hand.order or hand.dealt:
        raise InputError(f"{hand.name} depends on more than five cards. Name the plain hand, under `dealt` if need be.")
    if higher:
        return OrBetter((hand, *higher))
    # With no wild card in the deck, "natural" still says that the cards are tested, and not the line.
    as_written = None if paytable.deck.wild_count else find_hand(str(text))
    return NOTHING if hand == NO_LINE else as_written if as_written and as_written.natural else hand


def _counts(given: Mapping[str, Any]) -> Counts:
    """As in { "J-K" = 0, A = { from = 1 } }: no court card, and at least one ace."""
    sizes = [Fraction(count) for count in range(HAND_SIZE + 1)]
    return tuple((_ranks(ranks), _matching(counts, sizes, f"the count of {ranks}")) for ranks, counts in given.items())


def _ranks(text: str) -> tuple[int, ...]:
    """ "J-K", "A-4" with the ace low, "2,7" or "joker"."""
    ranks = set()
    for item in re.split(r"[\s,]+", re.sub(r"\s*[-–]\s*", "-", text.strip().upper().replace("10", "T"))):
        ends = re.fullmatch(f"([{RANKS}])S?(?:-([{RANKS}])S?)?", item)
        first, last = (RANKS.index(ends[1]), RANKS.index(ends[2] or ends[1])) if ends else (0, -1)
        if item in ("JOKER", "JOKERS"):
            ranks.add(JOKER_RANK)
        elif first <= last or first == ACE:
            ranks |= {*range(first, last + 1)} or {ACE, *range(last + 1)}
        else:
            raise InputError(f"{quoted(text)} is not a rank ('A') or a range of them from low to high ('J-K').")
    return tuple(sorted(ranks))


def _matching(given: Any, values: Sequence[Fraction], what: str) -> tuple[int, ...]:
    """The rungs of the values that are this number, in this list, or in this range."""
    if isinstance(given, Mapping):
        Section(given).allow_only(("from", "to"))
        low, high = sorted(_number(given.get(*end), what) for end in (("from", min(values)), ("to", max(values))))
        rungs = tuple(rung for rung, value in enumerate(values) if low <= value <= high)
    else:
        rungs = tuple(sorted({_rung(_number(value, what), values, what) for value in as_list(given)}))
    if not rungs:
        raise InputError(f"{what} is never {values_in_words(given)}, so the rule can never fire.")
    return rungs


def _rung(value: Fraction, values: Sequence[Fraction], what: str) -> int:
    if value not in values:
        shown = ", ".join(map(format_number, values)) if len(values) <= 12 else f"{values[0]} to {values[-1]}"
        raise InputError(f"{what} is never {format_number(value)}. It can be {shown}.")
    return values.index(value)


def find_counter(name: object, counters: Sequence[Counter]) -> int:
    names = [counter.name for counter in counters]
    if not names:
        raise InputError(f"there is no counter {quoted(name)}. List its values under [counters].")
    return names.index(find_name(name, names, "counter"))


def read_rung(text: object, counter: Counter) -> int:
    return _rung(_number(text, counter.name), counter.values, counter.name)


def _when(section: Section, counters: Sequence[Counter]) -> Iterable[tuple[int, frozenset[int]]]:
    for name, given in section.values.items():
        number = find_counter(name, counters)
        yield number, frozenset(_matching(given, counters[number].values, name))


def _amount(given: Any, counters: Sequence[Counter]) -> Amount:
    """A number, a counter's name, { mean = 4.05 }, or a table of value = weight."""
    if names_a_counter(given):
        return Amount(counter=find_counter(given, counters))
    if not isinstance(given, Mapping):
        return Amount.of(_number(given, "the amount"))
    if list(given) == ["mean"]:
        return Amount.of(_number(given["mean"], "the mean"), is_mean=True)
    weights: dict[Fraction, Fraction] = {}
    for text, weight in given.items():
        if isinstance(weight, Mapping):
            raise InputError('put a value with a decimal point in quotes, as in { "1.5" = 3 }.')
        if (value := _number(text, "a value")) in weights:
            raise InputError(f"the value {format_number(value)} is given twice. Add its weights up.")
        is_share = isinstance(weight, str) and re.search("[%/]", weight)
        weights[value] = (read_chance if is_share else parse_number)(weight, f"the weight of {text}")
    if not (total := sum(weights.values())):
        raise InputError("the table needs a weight above 0, as in { 100 = 5, 250 = 26 }.")
    return Amount(tuple((value, weight / total) for value, weight in sorted(weights.items()) if weight))


def _checked_amount(given: Any, key: str, counters: Sequence[Counter]) -> Amount:
    amount = _amount(given, counters)
    for value in amount.possible(counters):
        if not 0 <= value <= _MOST[key]:
            raise InputError(f"it can be {format_number(value)}. Give 0 to {_MOST[key]:,}.")
        if key == "extra_plays" and value.denominator > 1 and not amount.is_mean:
            raise InputError(f"it can be {format_number(value)}. Give a whole number, or {{ mean = ... }}.")
    return amount


def _moves(section: Section, counters: Sequence[Counter]) -> Moves:
    """Each way that `step` and `set` may fall together. A step stops at the counter's first or last rung."""
    tables = list[list[tuple[Fraction, Move]]]()  # For each counter named: its possible moves, with their chances.
    for name, given in section.section("step").values.items():
        number, step = find_counter(name, counters), read_whole(given, f"the step of {name}", -MOST_VALUES, MOST_VALUES)
        last = len(counters[number].values) - 1
        rungs = tuple(min(max(rung + step, 0), last) for rung in range(last + 1))
        tables.append([(ONE, Move(number, number, rungs))])
    for name, given in section.section("set").values.items():
        number, amount = find_counter(name, counters), _amount(given, counters)
        if amount.is_mean:
            raise InputError(f"a mean is not enough to set {name}. Give a table of value = weight.")
        values = counters[number].values
        rungs = tuple(_rung(value, values, name) for value in amount.possible(counters))
        if amount.counter is None:
            falls = zip(amount.chances, rungs, strict=True)
            tables.append([(chance, Move(number, number, (to,) * len(values))) for (_, chance), to in falls])
        else:
            tables.append([(ONE, Move(number, amount.counter, rungs))])
    _check_rolls(map(len, tables))
    ways = product(*tables)
    return tuple((math.prod((chance for chance, _ in way), start=ONE), tuple(move for _, move in way)) for way in ways)


def _number(given: Any, what: str) -> Fraction:
    """It may be negative, and a multiplier may be written "12x"."""
    text = str(given).strip().strip("x×X")
    number = parse_number(given if isinstance(given, Fraction) and given >= 0 else text.removeprefix("-"), what)
    if (number * 10**8).denominator > 1:
        raise InputError(f"{what} has more than 8 decimal places. Round it.")
    return -number if text.startswith("-") else number
