"""All that can happen between the deal and the hold.

Start with one row for each state, and go through the rules in order. A chance splits a row in two, and so does an
offer; a table of amounts splits it once for each value. Hot Roll ends with twelve rows: no roll, and 2 to 12. Each row
is a *situation*: all that the player knows when holding, but for the cards, of which it knows only the group.

A row's *path* is a hash of the branches that led to it. The literal player takes the same branches with real dice,
and finds its situation by the same hash.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from pipeline.engine.shortlist import distinct_rows
from pipeline.runtime.arrays import Bools, Ints

from .model import Model
from .rule import AMOUNTS, ONE

MOST_SITUATIONS = 2000  # For one state and one group.

PATH_FACTOR = 0x1E3779B97F4A7C15  # Any large odd number would do.


class Situations(NamedTuple):
    start: Ints  # Where its state stands among those asked about.
    chance: Any  # Given that state, the group, and the player's answers to offers.
    state: Ints  # The code of the counters at the hold,
    shown: Ints  # and before the first offer.
    path: Ints
    fired: Bools  # (rows, rules) For a late rule: the state and the deal allow it.
    amounts: Any  # (rows, rules, 3) For a late rule, only those that a counter gives.
    offers: Ints  # (rows, optional rules) the path at which each was offered, or 0

    def take(self, rows: Ints | Bools) -> "Situations":
        return Situations._make(each[rows] for each in self)


def onward(path: Any, branch: Any) -> Any:
    """A path starts at 0, and its first two branches are the state's code and the group."""
    return (path + branch + 1) * PATH_FACTOR


def expand(model: Model, codes: Ints, group: int) -> Situations:
    """The situations that a group of deals can be in, from each of these states."""
    count, rules = len(codes), model.rules
    rows = Situations(
        np.arange(count),
        model.numbers([ONE]).repeat(count),
        codes.copy(),
        codes.copy(),
        onward(onward(0, codes.astype(np.int64)), group),
        np.zeros((count, len(rules)), np.bool_),
        np.zeros((count, len(rules), len(AMOUNTS)), model.numbers([]).dtype),
        np.zeros((count, len(model.optional)), np.int64),
    )
    for number in model.in_order:
        rule, fires = rules[number], model.allows(rules[number], rows.state)
        for paying, some in by_pattern(rows.fired, model.paying) if rule.dealt else ():
            fires[some] &= model.meets_dealt(number, group, model.pays(paying))
        rows.fired[:, number] = fires
        if fires.any():
            for which, amount in enumerate(rule.amounts):
                if amount and amount.counter is not None:
                    rows.amounts[:, number, which] = model.showing(amount.counter)[
                        model.rungs(rows.state, amount.counter)
                    ]
            rows = rows if number in model.late else _fire(model, number, rows)
            rows.shown[:] = np.where(rows.offers.any(axis=1), rows.shown, rows.state)
    return rows


def by_pattern(fired: Bools, numbers: Sequence[int], *others: Ints) -> Iterator[tuple[tuple[int, ...], Ints]]:
    """Rows that agree on which of these rules fired, and on any other columns: the rules that did, and the rows."""
    columns = np.column_stack([fired[:, numbers], *others, np.zeros(len(fired), np.int64)])
    are_alike = (columns == columns[0]).all()
    patterns, which = (columns[:1], np.zeros(len(fired), np.intp)) if are_alike else distinct_rows(columns)
    for index, pattern in enumerate(patterns.tolist()):
        yield (
            tuple(number for number, did in zip(numbers, pattern, strict=False) if did),
            np.flatnonzero(which == index),
        )


def _fire(model: Model, number: int, rows: Situations) -> Situations:
    """Its chance, its offer, its amounts and its moves, in that order."""
    rule = model.rules[number]
    if rule.chance < 1:
        rows, fires = _split(model, number, rows, [1 - rule.chance, rule.chance])
        rows.fired[:, number] = fires == 1
    if rule.optional:
        rows.offers[:, model.optional.index(number)] = np.where(rows.fired[:, number], rows.path, 0)
        rows, takes = _split(model, number, rows, [ONE] * 2)
        rows.fired[:, number] = takes == 1
    rolls = rule.rolls
    rows, roll = _split(model, number, rows, [each.chance for each in rolls])
    rows.amounts[roll >= 0, number] += model.numbers([each[1:] for each in rolls])[roll[roll >= 0]]
    if rule.has_moves:
        rows, way = _split(model, number, rows, [chance for chance, _ in rule.moves])
        for index, (_, moves) in enumerate(rule.moves):
            rows.state[way == index] = model.after(moves)[rows.state[way == index]]
    return rows


def _split(model: Model, number: int, rows: Situations, chances: list[Fraction]) -> tuple[Situations, Ints]:
    """Copy each row in which this rule fires, once for each chance. Also gives each new row's branch, or else -1."""
    among = rows.fired[:, number]
    if len(chances) == 1:
        return rows, np.where(among, 0, -1)
    copies = np.where(among, len(chances), 1)
    if np.bincount(rows.start, copies).max() > MOST_SITUATIONS:
        raise model.error(
            number,
            f"with it, one deal's rolls can fall in more ways than the limit of {MOST_SITUATIONS:,}. Merge some.",
        )
    parents = np.repeat(np.arange(len(among)), copies)
    branches = np.where(among[parents], np.arange(len(parents)) - (np.cumsum(copies) - copies)[parents], -1)
    rows, split = rows.take(parents), branches >= 0
    rows.chance[split] *= model.numbers(chances)[branches[split]]
    rows.path[split] = onward(rows.path[split], branches[split])
    return rows, branches
