"""The rules as arrays, which is the form that the literal player's kernels can read."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from pipeline.engine.shortlist import starts_of
from pipeline.games.rules.hands import Test
from pipeline.games.rules.model import Model
from pipeline.games.rules.rule import Rule
from pipeline.games.rules.situations import in_order
from pipeline.paytable.model import MAX_COINS
from pipeline.runtime.arrays import Bools, Floats, Ints

CHANCE, BET, IS_OPTIONAL, IS_PER_PLAY, IS_LATE, HAS_PAYS, MULTIPLIES, FINAL_BIT = FACTS = range(8)
DEALT, FINAL = range(2)


class Program(NamedTuple):
    """The rules as arrays, in the order in which they are tried. Lists of lists are laid end to end."""

    facts: Floats  # (rules, facts)
    allowed: Bools  # (rules, values) by its `if`
    lines: Bools  # (rules, dealt or final, lines, pays or not) what meets its condition
    dealt_cards: Bools  # (rules, groups)
    own_pays: Floats  # (rules, lines) in coins, or NaN
    shown: Ints  # (rules, 3) the counter that gives each amount, or -1
    first_roll: Ints
    rolls: Floats  # (rolls, 4) the amounts, and the chance of this roll or an earlier one
    first_way: Ints
    ways: Floats  # (ways, 1) the same chance for each way of moving the counters
    first_move: Ints
    moves: Ints  # (moves, 3) the counter, the source, and where its places start in `targets`
    targets: Ints
    first_value: Ints  # (counters + 1,)
    values: Floats
    pays: Floats  # (lines,) in coins, with "nothing" last
    kinds: Ints
    kind_of_class: Ints
    group_of_class: Ints
    plays: int
    bet: int
    adds: bool


def compile_rules(model: Model) -> Program:
    numbers, hands, lines = in_order(model), model.hands, range(len(model.paytable.lines) + 1)
    rules, groups = [model.rules[number] for number in numbers], range(len(hands.members))
    ways = [way for rule in rules for way in rule.moves]
    moves = [move for _, own in ways for move in own]
    first_targets = starts_of([len(move.places) for move in moves])

    def facts(rule: Rule, final: Test) -> list[Any]:
        bit = lines[-1] + model.scorer.tests.index(final.cards) if final.cards else -1
        flags = rule.optional, rule.is_per_play, model.is_late(rule), bool(rule.pays), bool(rule.multiply)
        return [rule.chance, -1 if rule.bet is None else rule.bet, *flags, bit]

    def allowed(rule: Rule) -> list[bool]:
        asked = [dict(rule.when).get(counter, range(size)) for counter, size in enumerate(model.sizes)]
        return [place in places for places, size in zip(asked, model.sizes, strict=True) for place in range(size)]

    def meets(test: Test) -> list[list[bool]]:
        return [[test.met_by_line(line, Fraction(pay)) for pay in (0, 1)] for line in lines]

    def shown(rule: Rule) -> list[int]:
        return [amount.counter if amount and amount.counter is not None else -1 for amount in rule.amounts]

    def rolls(rule: Rule) -> list[list[Fraction]]:
        up_to = accumulate(roll.chance for roll in rule.rolls)
        return [[*roll[1:], chance] for roll, chance in zip(rule.rolls, up_to, strict=True)]

    own_pays = [[model.own_pays[number].get(line, math.nan) for line in lines] for number in numbers]
    return Program(
        facts=_array([facts(model.rules[number], model.finals[number]) for number in numbers], float, len(FACTS)),
        allowed=_array(list(map(allowed, rules)), bool, sum(model.sizes)),
        lines=_array([[meets(model.dealts[n]), meets(model.finals[n])] for n in numbers], bool, 2, len(lines), 2),
        dealt_cards=_array([[model.meets_cards(n, group) for group in groups] for n in numbers], bool, len(groups)),
        own_pays=_array(own_pays, float, len(lines)) * MAX_COINS,
        shown=_array(list(map(shown, rules)), int, 3),
        first_roll=starts_of([len(rule.rolls) for rule in rules]),
        rolls=_array([roll for rule in rules for roll in rolls(rule)], float, 4),
        first_way=starts_of([len(rule.moves) for rule in rules]),
        ways=_array([up_to for rule in rules for up_to in accumulate(chance for chance, _ in rule.moves)], float, 1),
        first_move=starts_of([len(own) for _, own in ways]),
        moves=_array([[*move[:2], first] for move, first in zip(moves, first_targets, strict=False)], int, 3),
        targets=_array([place for move in moves for place in move.places], int),
        first_value=starts_of(model.sizes),
        values=_array([value for counter in model.counters for value in counter.values], float),
        pays=_array([*model.paytable.face_pays(MAX_COINS), 0], float) * MAX_COINS,
        kinds=hands.table.categories,
        kind_of_class=hands.kind_of_class,
        group_of_class=hands.group_of.astype(np.int16),
        plays=model.bet.plays,
        bet=model.settings.usual_bet,
        adds=model.settings.adds_multipliers,
    )


def ticks_of(model: Model) -> int:
    """So many to the coin make every win a whole number."""

    def unit(amounts: Iterable[Fraction]) -> int:
        return math.lcm(*(amount.denominator for amount in amounts))

    pays = [*model.paytable.face_pays(MAX_COINS), *(pay for own in model.own_pays for pay in own.values())]
    multipliers = [unit(rule.multiply.possible(model.counters)) for rule in model.rules if rule.multiply]
    prizes = [unit(rule.prize.possible(model.counters)) for rule in model.rules if rule.prize]
    multiplied = math.lcm(*multipliers) if model.settings.adds_multipliers else math.prod(multipliers)
    return math.lcm(unit(pay * MAX_COINS for pay in pays) * multiplied, *prizes)


def _array(items: Sequence[Any], dtype: type, *shape: int) -> Any:
    return np.array(items, dtype).reshape(len(items), *shape)
