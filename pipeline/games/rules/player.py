"""A game of rules played literally, with real dice: the one player behind both the simulator and the trainer.

It knows nothing of branches, marks or sets, so that playing it is a check on the solver. From the solver it takes only
a `Book`, in which it looks up the hold and the answer to each offer.

A deal of Hot Roll goes like this. `stake_of` takes 10 coins. `open_deal` throws the one-in-six chance and then the
dice, say 7. Each throw adds its branch to a *path*, and the book has the hold of Jh Js 9s 4s 2s at that path. The
caller draws the cards, and `close_deal` tries the rules that waited for the draw, and pays each play seven times over.

These three are kernels, so all that they read is arrays: the rules as a `Program`, and the machine as a `Display`.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from pipeline.engine.shortlist import Shortlist, starts_of
from pipeline.errors import InputError
from pipeline.paytable.model import MAX_COINS
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import inlined

from .choices import Choice, Dreams
from .hands import Test
from .model import Model
from .rule import AMOUNTS, EXTRA_PLAYS, MULTIPLY, PRIZE, Rule
from .situations import onward
from .solver import Strategy

MOST_ANSWERS = 1_500_000_000


class Book(NamedTuple):
    """A strategy as arrays: the hold in each situation, and the answer to each offer. Each of those has a path."""

    paths: Ints  # Ascending.
    first_answer: Ints  # For each path: where its contests start in `answers`,
    first_class: Ints  # and where its group's classes start in the next two.
    contest_of: Ints
    first_hold: Ints
    holds: Ints
    answers: Ints  # The hold's pick, or 1 to take the offer.
    member_of_class: Ints  # Where each class stands in its group.


def write_book(strategy: Strategy, indexes: Ints | None = None) -> tuple[Book, dict[int, Dreams]]:
    """For these states, or all. Also gives the Dream Cards of each, by its code."""
    hands, dreams_by_code, states = strategy.model.hands, dict[int, Dreams](), len(strategy.values)
    entries, first_class_of = list[tuple[Ints, Ints, int]](), dict[Shortlist, int]()
    for block, choices in strategy.play(strategy.blocks(indexes)):
        dreams_by_code |= dict(zip(strategy.space.codes[block].tolist(), choices[0].dreams, strict=False))
        for choice in choices:
            classes_so_far = sum(len(each.contest_of) for each in first_class_of)
            first_class = first_class_of.setdefault(choice.listed.shortlist, classes_so_far)
            entries += [(paths, answers, first_class) for paths, answers in _answers(strategy.model, choice)]
        if indexes is None and sum(each[1].size for each in entries) * states / (block[-1] + 1) > MOST_ANSWERS:
            raise InputError(
                f"playing this game needs a list of its holds in all {states:,} states, which would pass the limit "
                f"of {MOST_ANSWERS / 1e9:g} GB."
            )
    paths, answers, first_classes = zip(*entries, strict=True)
    counts, order = list(map(len, paths)), np.argsort(np.concatenate(paths))
    member_of = np.empty(len(hands.group_of), np.int32)
    for members in hands.members:
        member_of[members] = np.arange(len(members))
    first_holds = zip(first_class_of, starts_of([len(each.holds) for each in first_class_of]), strict=False)
    book = Book(
        paths=np.concatenate(paths)[order],
        first_answer=starts_of(np.repeat([each.shape[1] for each in answers], counts))[order],
        first_class=np.repeat(first_classes, counts)[order],
        contest_of=np.concatenate([each.contest_of for each in first_class_of], dtype=np.int32),
        first_hold=np.concatenate([each.first_hold + first for each, first in first_holds], dtype=np.int32),
        holds=np.concatenate([each.holds for each in first_class_of]),
        answers=np.concatenate([each.ravel() for each in answers], dtype=np.uint8),
        member_of_class=member_of,
    )
    return book, dreams_by_code


def _answers(model: Model, choice: Choice) -> Iterator[tuple[Ints, Ints]]:
    """Paths, and an answer (paths, contests) at each."""
    rows = choice.rows
    yield rows.path, choice.picks.T
    for column, number in enumerate(model.optional):
        if choice.reached is not None and len(taken := np.flatnonzero(rows.fired[:, number])):
            firsts = np.flatnonzero(np.diff(rows.offers[taken, column], prepend=0))
            yield rows.offers[taken[firsts], column], np.logical_or.reduceat(choice.reached[:, taken], firsts, axis=1).T


@inlined
def look_up(book: Book, path: int, dealt: int) -> tuple[int, int]:
    """The answer for this deal, and where its holds start."""
    entry = np.searchsorted(book.paths, path)
    if entry == len(book.paths) or book.paths[entry] != path:
        raise RuntimeError("the solver did not foresee this situation")
    own = book.first_class[entry] + book.member_of_class[dealt]
    return book.answers[book.first_answer[entry] + book.contest_of[own]], book.first_hold[own]


DEALT, FINAL = range(2)
BY_THE_BOOK, UNANSWERED = -1, -2  # The other answers to an offer are 0 to decline it, and 1 to take it.

_RULE = [
    ("chance", float),
    ("bet", int),  # Or -1.
    ("final_bit", int),  # A kind has it if its cards meet the rule's `final`.
    ("is_optional", bool),
    ("is_per_play", bool),
    ("is_late", bool),
    ("has_pays", bool),
    ("multiplies", bool),
]
_RESULT = [("line", int), ("won", float), ("multiplier", float), ("prize", float), ("is_multiplied", bool)]

_NO_PATH: Any = np.int64(0)  # After the hold, none is followed.
_onward = inlined(onward)


class Dice(NamedTuple):
    """A die for each rule, with their faces laid end to end."""

    first_face: Ints  # (rules + 1,)
    up_to: Floats  # (faces,) the chance of this face or an earlier one of its die

    @classmethod
    def of(cls, dice: Sequence[Sequence[tuple[Any, ...]]]) -> "Dice":
        """Each face is a tuple that starts with its chance."""
        up_to = [chance for die in dice for chance in accumulate(face[0] for face in die)]
        return cls(starts_of(list(map(len, dice))), np.array(up_to, float))


class Program(NamedTuple):
    """The rules as arrays, in the order in which they are tried. Lists of lists are laid end to end."""

    rules: Any  # (rules,) records of _RULE
    allowed: Bools  # (rules, values) by its `if`
    lines: Bools  # (rules, dealt or final, lines, pays or not) what meets its condition
    dealt_cards: Bools  # (rules, groups)
    own_pays: Floats  # (rules, lines) in coins, or NaN
    shown: Ints  # (rules, 3) the counter that gives each amount, or -1
    rolls: Dice
    amounts: Floats  # (rolls, 3)
    ways: Dice  # Of moving the counters.
    first_move: Ints  # (ways + 1,)
    moves: Ints  # (moves, 3) the counter, the source, and where its rungs start in `targets`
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
    numbers, hands, lines = model.in_order, model.hands, range(len(model.paytable.lines) + 1)
    rules, groups = [model.rules[number] for number in numbers], range(len(hands.members))
    ways = [way for rule in rules for _, way in rule.moves]
    moves = [move for way in ways for move in way]
    first_targets = starts_of([len(move.rungs) for move in moves])

    def record(number: int, rule: Rule) -> tuple[Any, ...]:
        bit = model.final_bit(number)
        bet, is_late = -1 if rule.bet is None else rule.bet, number in model.late
        return rule.chance, bet, bit, rule.optional, rule.is_per_play, is_late, bool(rule.pays), bool(rule.multiply)

    def allowed(rule: Rule) -> list[bool]:
        when = dict(rule.when)
        return [n not in when or rung in when[n] for n, size in enumerate(model.sizes) for rung in range(size)]

    def meets(test: Test) -> list[list[bool]]:
        return [[test.met_by_line(line, Fraction(pay)) for pay in (0, 1)] for line in lines]

    def shown(rule: Rule) -> list[int]:
        return [amount.counter if amount and amount.counter is not None else -1 for amount in rule.amounts]

    own_pays = [[model.own_pays[number].get(line, math.nan) for line in lines] for number in numbers]
    return Program(
        rules=_records(list(map(record, numbers, rules)), _RULE),
        allowed=_array(list(map(allowed, rules)), bool, sum(model.sizes)),
        lines=_array([[meets(model.dealts[n]), meets(model.finals[n])] for n in numbers], bool, 2, len(lines), 2),
        dealt_cards=_array([[model.meets_cards(n, group) for group in groups] for n in numbers], bool, len(groups)),
        own_pays=_array(own_pays, float, len(lines)) * MAX_COINS,
        shown=_array(list(map(shown, rules)), int, 3),
        rolls=Dice.of([rule.rolls for rule in rules]),
        amounts=_array([roll[1:] for rule in rules for roll in rule.rolls], float, len(AMOUNTS)),
        ways=Dice.of([rule.moves for rule in rules]),
        first_move=starts_of(list(map(len, ways))),
        moves=_array([[*move[:2], first] for move, first in zip(moves, first_targets, strict=False)], int, 3),
        targets=_array([rung for move in moves for rung in move.rungs], int),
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


class Display(NamedTuple):
    """What the machine shows. The kernels change it."""

    rungs: Ints  # (counters,)
    pays: Floats  # (lines,)
    fired: Bools  # (rules,)
    amounts: Floats  # (rules, 3)
    results: Any  # (plays,) records of _RESULT
    answers: Ints  # (rules,) The player's, which the kernels only read.


def new_display(model: Model, program: Program, rungs: Ints) -> Display:
    """It has room for the most extra plays that the rules can give."""
    extra = sum(max(rule.extra_plays.possible(model.counters)) for rule in model.rules if rule.extra_plays)
    rules, results = len(model.rules), _records([(0,) * len(_RESULT)] * int(model.bet.plays + extra), _RESULT)
    fired, amounts, answers = np.zeros(rules, np.bool_), np.zeros((rules, 3)), np.full(rules, BY_THE_BOOK)
    return Display(rungs, program.pays.copy(), fired, amounts, results, answers)


def _records(rows: Sequence[tuple[Any, ...]], fields: Any) -> Any:
    return np.array(rows, np.dtype(fields, align=True)).view(np.recarray)


@inlined
def code_of(program: Program, display: Display) -> int:
    code = 0
    for counter in range(len(display.rungs) - 1, -1, -1):
        code = code * (program.first_value[counter + 1] - program.first_value[counter]) + display.rungs[counter]
    return code


@inlined
def stake_of(program: Program, display: Display) -> int:
    bet = program.bet
    for number in range(len(program.rules)):
        if program.rules[number].bet >= 0 and _is_allowed(program, display, number):
            bet = program.rules[number].bet
    return bet * program.plays


@inlined
def open_deal(
    program: Program, book: Book, display: Display, dealt: int, rng: np.random.Generator
) -> tuple[int, int, int]:
    """Try the rules that come before the hold, on a deal of this class. Gives the path, the hold and the plays.

    It stops at an offer that is UNANSWERED. It then gives the path so far, that rule in place of a hold, and no plays.
    """
    group, plays, pays, amounts = program.group_of_class[dealt], program.plays, display.pays, display.amounts
    path = _onward(_onward(np.int64(0), code_of(program, display)), group)
    for line in range(len(pays)):
        pays[line] = program.pays[line]
    dealt_line = _line_of(program, pays, program.kind_of_class[dealt])
    for number in range(len(program.rules)):
        rule = program.rules[number]
        is_met = (
            program.dealt_cards[number, group] or program.lines[number, DEALT, dealt_line, int(pays[dealt_line] > 0)]
        )
        fires = is_met and _is_allowed(program, display, number)
        for which in range(3):
            counter = program.shown[number, which]
            amounts[number, which] = (
                program.values[program.first_value[counter] + display.rungs[counter]] if counter >= 0 else 0
            )
        if fires and not rule.is_late and rule.chance < 1:
            fires = rng.random() < rule.chance
            path = _onward(path, int(fires))
        if fires and rule.is_optional:
            answer = display.answers[number]
            if answer == UNANSWERED:
                return path, number, 0
            fires = (look_up(book, path, dealt)[0] if answer == BY_THE_BOOK else answer) == 1
            path = _onward(path, int(fires))
        display.fired[number] = fires
        if fires and not rule.is_late:
            roll, path = _throw(program.rolls, number, path, rng)
            for which in range(3):
                amounts[number, which] += program.amounts[roll, which]
            plays += int(amounts[number, EXTRA_PLAYS])
            path = _move(program, display, number, path, rng)
            if rule.has_pays:
                for line in range(len(pays)):
                    if not np.isnan(program.own_pays[number, line]):
                        pays[line] = program.own_pays[number, line]
                dealt_line = _line_of(program, pays, program.kind_of_class[dealt])
    pick, first_hold = look_up(book, path, dealt)
    return path, book.holds[first_hold + pick], plays


@inlined
def close_deal(program: Program, display: Display, kinds: Ints, plays: int, rng: np.random.Generator) -> float:
    """Pay the plays, which ended in these kinds, and move the counters. Gives the whole win."""
    pays, total = display.pays, 0.0
    for play in range(plays):
        result = display.results[play]
        result.line = _line_of(program, pays, kinds[play])
        result.multiplier, result.prize, result.is_multiplied = 1, 0, False
    for number in range(len(program.rules)):
        rule, has_fired, fires, roll = program.rules[number], False, True, -1
        for play in range(plays if display.fired[number] else 0):
            if rule.is_late and (rule.is_per_play or play == 0):
                fires = rule.chance == 1 or rng.random() < rule.chance
                roll = _throw(program.rolls, number, _NO_PATH, rng)[0]
            result = display.results[play]
            by_cards = program.kinds[kinds[play]] & rule.final_bit > 0
            if not (fires and (by_cards or program.lines[number, FINAL, result.line, int(pays[result.line] > 0)])):
                continue
            if rule.multiplies:
                times = display.amounts[number, MULTIPLY] + (program.amounts[roll, MULTIPLY] if rule.is_late else 0)
                is_added = program.adds and result.is_multiplied
                result.multiplier = result.multiplier + times if is_added else result.multiplier * times
                result.is_multiplied = True
            if rule.is_per_play or not has_fired:
                result.prize += display.amounts[number, PRIZE] + (program.amounts[roll, PRIZE] if rule.is_late else 0)
            has_fired = True
        if rule.is_late and has_fired:
            _move(program, display, number, _NO_PATH, rng)
    for play in range(plays):
        result = display.results[play]
        result.won = pays[result.line] * result.multiplier + result.prize
        total += result.won
    return total


@inlined
def _is_allowed(program: Program, display: Display, rule: int) -> bool:
    is_allowed = True
    for counter in range(len(display.rungs)):
        is_allowed &= program.allowed[rule, program.first_value[counter] + display.rungs[counter]]
    return is_allowed


@inlined
def _line_of(program: Program, pays: Floats, kind: int) -> int:
    """The one that pays best. Of two that pay the same, the senior."""
    nothing = best = len(pays) - 1
    for line in range(nothing):
        if program.kinds[kind] >> line & 1 and (best == nothing or pays[line] > pays[best]):
            best = line
    return best


@inlined
def _throw(dice: Dice, rule: int, path: int, rng: np.random.Generator) -> tuple[int, int]:
    """The face that this rule's die shows, and the path after it. A die with one face is not thrown."""
    face, last = dice.first_face[rule], dice.first_face[rule + 1] - 1
    if face == last:
        return face, path
    luck = rng.random()
    while face < last and dice.up_to[face] <= luck:
        face += 1
    return face, _onward(path, face - dice.first_face[rule])


@inlined
def _move(program: Program, display: Display, rule: int, path: int, rng: np.random.Generator) -> int:
    """Move the counters as this rule does, in one of its ways. Gives the path after that."""
    way, path = _throw(program.ways, rule, path, rng)
    for move in range(program.first_move[way], program.first_move[way + 1]):
        counter, source, first = program.moves[move]
        display.rungs[counter] = program.targets[first + display.rungs[source]]
    return path
