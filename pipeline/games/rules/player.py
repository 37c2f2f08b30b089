"""A game of rules played literally, with real dice: the one player behind both the simulator and the trainer.

It knows nothing of branches, marks or sets, so that playing it is a check on the solver. From the solver it takes only
a `Book`, in which it looks up the hold and the answer to each offer.
"""

from typing import Any, NamedTuple

import numpy as np

from pipeline.games.rules.book import Book, look_up
from pipeline.games.rules.model import Model
from pipeline.games.rules.program import (
    BET,
    CHANCE,
    DEALT,
    FINAL,
    FINAL_BIT,
    HAS_PAYS,
    IS_LATE,
    IS_OPTIONAL,
    IS_PER_PLAY,
    MULTIPLIES,
    Program,
)
from pipeline.games.rules.situations import EXTRA_PLAYS, MULTIPLY, PRIZE, onward
from pipeline.runtime.arrays import Bools, Floats, Ints
from pipeline.runtime.jit import inlined

LINE, WON, MULTIPLIER, PRIZES = range(4)  # A play's results.

_NO_PATH: Any = np.int64(0)  # After the hold, none is followed.
_onward = inlined(onward)


class Display(NamedTuple):
    """What the machine shows. The kernels change it in place."""

    places: Ints  # (counters,)
    pays: Floats  # (lines,)
    fired: Bools  # (rules,)
    amounts: Floats  # (rules, 3)
    results: Floats  # (plays, 4)
    are_multiplied: Bools  # (plays,)


def new_display(model: Model, program: Program) -> Display:
    extra = sum(max(rule.extra_plays.possible(model.counters)) for rule in model.rules if rule.extra_plays)
    rules, plays = len(model.rules), model.bet.plays + int(extra)
    places = np.zeros(len(model.sizes), np.int64)
    return Display(
        places,
        program.pays.copy(),
        np.zeros(rules, np.bool_),
        np.zeros((rules, 3)),
        np.zeros((plays, 4)),
        np.zeros(plays, np.bool_),
    )


@inlined
def code_of(program: Program, display: Display) -> int:
    code = 0
    for counter in range(len(display.places) - 1, -1, -1):
        code = code * (program.first_value[counter + 1] - program.first_value[counter]) + display.places[counter]
    return code


@inlined
def stake_of(program: Program, display: Display) -> int:
    bet = program.bet
    for rule in range(len(program.facts)):
        if program.facts[rule, BET] >= 0 and _is_allowed(program, display, rule):
            bet = int(program.facts[rule, BET])
    return bet * program.plays


@inlined
def open_deal(
    program: Program, book: Book, display: Display, dealt: int, rng: np.random.Generator
) -> tuple[int, int, int]:
    """Try the rules that come before the hold, on a deal of this class. Gives the path, the hold and the plays."""
    group, plays = program.group_of_class[dealt], program.plays
    path = _onward(_onward(np.int64(0), code_of(program, display)), group)
    for line in range(len(display.pays)):
        display.pays[line] = program.pays[line]
    dealt_line = _line_of(program, display, program.kind_of_class[dealt])
    for rule in range(len(program.facts)):
        is_met = (
            program.dealt_cards[rule, group]
            or program.lines[rule, DEALT, dealt_line, int(display.pays[dealt_line] > 0)]
        )
        fires = is_met and _is_allowed(program, display, rule)
        for which in range(3):
            counter = program.shown[rule, which]
            display.amounts[rule, which] = (
                program.values[program.first_value[counter] + display.places[counter]] if counter >= 0 else 0
            )
        is_early = not program.facts[rule, IS_LATE]
        if fires and is_early and program.facts[rule, CHANCE] < 1:
            fires = rng.random() < program.facts[rule, CHANCE]
            path = _onward(path, int(fires))
        if fires and program.facts[rule, IS_OPTIONAL]:
            fires = look_up(book, path, dealt)[0] == 1
            path = _onward(path, int(fires))
        display.fired[rule] = fires
        if fires and is_early:
            roll, path = _throw(program.first_roll, program.rolls, rule, path, rng)
            for which in range(3):
                display.amounts[rule, which] += program.rolls[roll, which]
            plays += int(display.amounts[rule, EXTRA_PLAYS])
            path = _move(program, display, rule, path, rng)
            if program.facts[rule, HAS_PAYS]:
                for line in range(len(display.pays)):
                    if not np.isnan(program.own_pays[rule, line]):
                        display.pays[line] = program.own_pays[rule, line]
                dealt_line = _line_of(program, display, program.kind_of_class[dealt])
    place, first_hold = look_up(book, path, dealt)
    return path, book.holds[first_hold + place], plays


@inlined
def close_deal(program: Program, display: Display, kinds: Ints, plays: int, rng: np.random.Generator) -> float:
    """Pay the plays, which ended in these kinds, and move the counters. Gives the whole win."""
    results, total = display.results, 0.0
    for play in range(plays):
        results[play, LINE], results[play, MULTIPLIER], results[play, PRIZES] = (
            _line_of(program, display, kinds[play]),
            1,
            0,
        )
        display.are_multiplied[play] = False
    for rule in range(len(program.facts)):
        if not display.fired[rule]:
            continue
        is_late, is_per_play, has_fired, fires, roll = (
            program.facts[rule, IS_LATE],
            program.facts[rule, IS_PER_PLAY],
            False,
            True,
            -1,
        )
        for play in range(plays):
            if is_late and (is_per_play or play == 0):
                fires = program.facts[rule, CHANCE] == 1 or rng.random() < program.facts[rule, CHANCE]
                roll = _throw(program.first_roll, program.rolls, rule, _NO_PATH, rng)[0]
            line, bit = int(results[play, LINE]), int(program.facts[rule, FINAL_BIT])
            by_cards = bit >= 0 and program.kinds[kinds[play]] >> bit & 1 > 0
            if not (fires and (by_cards or program.lines[rule, FINAL, line, int(display.pays[line] > 0)])):
                continue
            if program.facts[rule, MULTIPLIES]:
                times = display.amounts[rule, MULTIPLY] + (program.rolls[roll, MULTIPLY] if is_late else 0)
                is_added = program.adds and display.are_multiplied[play]
                results[play, MULTIPLIER] = (
                    results[play, MULTIPLIER] + times if is_added else results[play, MULTIPLIER] * times
                )
                display.are_multiplied[play] = True
            if is_per_play or not has_fired:
                results[play, PRIZES] += display.amounts[rule, PRIZE] + (program.rolls[roll, PRIZE] if is_late else 0)
            has_fired = True
        display.fired[rule] = has_fired
        if is_late and has_fired:
            _move(program, display, rule, _NO_PATH, rng)
    for play in range(plays):
        results[play, WON] = display.pays[int(results[play, LINE])] * results[play, MULTIPLIER] + results[play, PRIZES]
        total += results[play, WON]
    return total


@inlined
def _is_allowed(program: Program, display: Display, rule: int) -> bool:
    is_allowed = True
    for counter in range(len(display.places)):
        is_allowed &= program.allowed[rule, program.first_value[counter] + display.places[counter]]
    return is_allowed


@inlined
def _line_of(program: Program, display: Display, kind: int) -> int:
    """The one that pays best. Of two that pay the same, the senior."""
    nothing = best = len(display.pays) - 1
    for line in range(nothing):
        if program.kinds[kind] >> line & 1 and (best == nothing or display.pays[line] > display.pays[best]):
            best = line
    return best


@inlined
def _throw(firsts: Ints, table: Floats, rule: int, path: int, rng: np.random.Generator) -> tuple[int, int]:
    """One of a rule's rows, whose last column has the chance of it or an earlier one; and the path after it."""
    row, last = firsts[rule], firsts[rule + 1] - 1
    if row == last:
        return row, path
    luck = rng.random()
    while row < last and table[row, -1] <= luck:
        row += 1
    return row, _onward(path, row - firsts[rule])


@inlined
def _move(program: Program, display: Display, rule: int, path: int, rng: np.random.Generator) -> int:
    way, path = _throw(program.first_way, program.ways, rule, path, rng)
    for move in range(program.first_move[way], program.first_move[way + 1]):
        display.places[program.moves[move, 0]] = program.targets[
            program.moves[move, 2] + display.places[program.moves[move, 1]]
        ]
    return path
