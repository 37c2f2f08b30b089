"""A game of rules as the chain of odds that risk reads.

Figures need only means, but risk needs each win together with where it leads. If a flush wins five free deals, a paid
deal has two *steps*: the deals with a flush, which land on "free=5", and all the others, which land where they began.
In general a state has a step for each situation, branch, set of marks and total of the deal's prizes.

At three plays, "some play makes a flush" is no product of three draws. So it is written as all deals, less those in
which no play does. Each of those two is such a product, and the second gets a negative weight.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import cast

import numpy as np

from pipeline.games.odds import Chain, Odds, Step, stand_ins
from pipeline.runtime.arrays import Floats

from .batches import Batch
from .model import Opening
from .rule import ZERO, as_fraction, reached_from
from .shares import Shares
from .solver import MOST_STATES_IN_DETAIL, Strategy

_MOST_CHANCES = 10_000_000  # In all the steps together.
_MOST_PLAYS_STOOD_IN = 4  # With more, negative weights cost too many digits.

Landing = tuple[tuple[int, float], ...]  # Codes, with their chances.


def chain_of(strategy: Strategy, opening: Opening) -> Chain | None:
    """It has only the states that this play reaches. None if it would be too large to work with."""
    codes = strategy.space.codes.tolist()
    if len(codes) > MOST_STATES_IN_DETAIL:
        return None
    steps, size = defaultdict[int, list[tuple[Landing, Odds]]](list), 0  # By the code that they start from.
    for block, batch, _, shares in strategy.played(strategy.blocks()):
        for row, (weights, kinds) in enumerate(_mixtures(shares, int(batch.endings.plays))):
            for marks, odds in _odds_of(batch, row, weights, kinds):
                landing = sorted((int(to[row]), chance) for index, chance, to in batch.ways_on if index == marks)
                steps[codes[block[batch.rows.start[row]]]].append((tuple(landing), odds))
                if (size := size + odds.pay_chances.size) > _MOST_CHANCES:
                    return None
    start, stake_of = opening[0][0], dict(zip(codes, strategy.stakes.tolist(), strict=True))
    if len(opening) > 1:  # One more state stands for a session's first deal.
        start = codes[-1] + 1
        stake_of[start] = stake_of[0]
        for code, chance in opening:
            for ends, odds in steps[code]:
                steps[start].append((ends, replace(odds, outcome_chances=odds.outcome_chances * float(chance))))
    reached = sorted(
        reached_from(start, {code: {to for ends, _ in steps[code] for to, _ in ends} for code in stake_of})
    )
    landings = dict[Landing, int]()
    numbered = [
        Step(state, landings.setdefault(ends, len(landings)), odds)
        for state, code in enumerate(reached)
        for ends, odds in steps[code]
    ]
    following = np.zeros((len(landings), len(reached)))
    for ends, number in landings.items():
        for code, share in ends:
            following[number, reached.index(code)] += share
    return Chain([stake_of[code] for code in reached], numbered, following, reached.index(start))


def _mixtures(shares: Shares, plays: int) -> Iterator[tuple[Floats, Floats]]:
    """For each row: the weights (outcomes,) and the chances (outcomes, kinds) of as few outcomes as give its odds."""
    kinds, by_row = cast(Floats, shares.kinds()), shares.by_row()
    points = math.comb(kinds.shape[1] + plays - 1, plays)
    if 1 < plays <= _MOST_PLAYS_STOOD_IN and points < np.count_nonzero(by_row) / len(by_row):
        runs = np.array_split(np.arange(len(kinds)), 1 + len(kinds) * points // 2**17)
        by_row = cast(Floats, sum(by_row[:, run] @ stand_ins(kinds[run], plays)[1] for run in runs))
        kinds = stand_ins(kinds[:0], plays)[0]
    return ((own[own != 0], kinds[own != 0]) for own in by_row)


def _odds_of(batch: Batch, row: int, shares: Floats, kinds: Floats) -> Iterator[tuple[int, Odds]]:
    """For each branch, set of marks and total of the deal's prizes: that set, and the odds."""
    endings, sets, plays = batch.endings, batch.endings.sets, int(batch.endings.plays)
    if plays == 1 and len(shares):  # Then only the mean outcome matters.
        shares, kinds = shares.sum(keepdims=True), (shares @ kinds)[None] / shares.sum()
    events = kinds[:, endings.kind_of] * endings.event_chances.astype(float)
    lines = np.array(endings.pays.line_of)[endings.kind_of]
    for branch, branch_chance in enumerate(endings.branch_chances.astype(float)):
        within, pays = sets.within[endings.atom_of[branch]], list(map(as_fraction, batch.face_wins[row, branch]))
        for marks in np.flatnonzero(shares @ endings.set_chances(kinds, branch, plays) > 1e-15).tolist():
            if plays == 1:  # Keep the events that make just these marks.
                weights, chances = shares, events * (sets.joined[endings.atom_of[branch], 0] == marks)
            else:  # Add and take away the deals whose plays all stay within each part of the set.
                parts = np.flatnonzero(sets.exactly[:, marks])
                weights = np.outer(sets.exactly[parts, marks], shares).ravel()
                chances = np.vstack([events * within[:, part] for part in parts])
            for prize, chance in _prizes(batch, row, marks).items():
                yield marks, Odds(pays, lines.tolist(), weights * (branch_chance * chance), chances, plays, prize)


def _prizes(batch: Batch, row: int, marks: int) -> dict[Fraction, float]:
    """Each total of the prizes that are paid once for the deal, with its chance."""
    totals = {ZERO: 1.0}
    for prize in batch.deal_prizes.values():
        if prize.is_paid[row, marks]:
            before, totals = totals, defaultdict(float)
            for (total, chance), (coins, its_chance) in product(before.items(), prize.table):
                totals[total + as_fraction(prize.showing[row]) + coins] += chance * its_chance
    return totals
