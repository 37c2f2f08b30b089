"""A game of rules as the chain of odds that risk reads."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np

from pipeline.games.odds import Chain, Odds, Step
from pipeline.games.rules.endings import Batch
from pipeline.games.rules.situations import PRIZE
from pipeline.games.rules.solver import MOST_STATES_IN_DETAIL, Strategy
from pipeline.runtime.arrays import Floats

_MOST_CHANCES = 10_000_000  # In all the steps together.

Landing = tuple[tuple[int, float], ...]  # States, with their chances.


def chain_of(strategy: Strategy, opening: Sequence[tuple[int, Fraction]]) -> Chain | None:
    """`opening` has the codes that play may start in. None if it would be too large to work with."""
    codes, model = strategy.space.codes, strategy.model
    if len(codes) > MOST_STATES_IN_DETAIL:
        return None
    landings, steps, size = dict[Landing, int](), list[Step](), 0
    for block, choices, _ in strategy.play(strategy.blocks()):
        for choice in choices:
            for batch, _, shares in choice.played():
                kinds = choice.listed.kinds(shares.outcomes, False)
                for row, own in enumerate(shares.pieces[0].deals * shares.weights[:, None]):
                    for marks, odds in _odds_of(batch, row, own[own > 0], kinds[own > 0]):
                        ways = [
                            (int(np.searchsorted(codes, to[row])), chance)
                            for s, chance, to in batch.ways_on
                            if s == marks
                        ]
                        landing = landings.setdefault(tuple(sorted(ways)), len(landings))
                        steps.append(Step(int(block[batch.rows.start[row]]), landing, odds))
                        if (size := size + odds.pay_chances.size) > _MOST_CHANCES:
                            return None
    stakes = model.stakes(codes).tolist()
    chances = {int(np.searchsorted(codes, code)): float(chance) for code, chance in opening}
    if len(chances) > 1:  # One more state stands for a session's first deal.
        steps += [
            Step(
                len(codes),
                each.landing,
                replace(each.odds, outcome_chances=each.odds.outcome_chances * chances[each.state]),
            )
            for each in steps
            if each.state in chances
        ]
        stakes.append(stakes[0])
    following = np.zeros((len(landings), len(stakes)))
    for ends, landing in landings.items():
        for state, chance in ends:
            following[landing, state] += chance
    return _from_start(Chain(stakes, steps, following, len(codes) if len(chances) > 1 else min(chances)))


def _odds_of(batch: Batch, row: int, shares: Floats, kinds: Floats) -> Iterator[tuple[int, Odds]]:
    """For each branch, set of marks and total of the deal's prizes: that set, and the odds."""
    endings, sets, plays = batch.endings, batch.endings.sets, int(batch.endings.plays)
    if plays == 1 and len(shares):  # Then only the mean outcome matters.
        shares, kinds = shares.sum(keepdims=True), (shares @ kinds)[None] / shares.sum()
    events = kinds[:, endings.kind_of] * endings.event_chances.astype(float)
    lines = np.array(endings.pays.line_of)[endings.kind_of]
    for branch, branch_chance in enumerate(endings.branch_chances.astype(float)):
        within, pays = sets.within[endings.atom_of[branch]], list(map(_exact, batch.face_wins[row, branch]))
        for marks in np.flatnonzero(shares @ endings.set_chances(kinds, branch, plays) > 1e-15).tolist():
            if plays == 1:
                weights, chances = shares, events * (sets.joined[endings.atom_of[branch], 0] == marks)
            else:
                parts = np.flatnonzero(sets.exactly[:, marks])
                weights = np.outer(sets.exactly[parts, marks], shares).ravel()
                chances = np.vstack([events * within[:, part] for part in parts])
            for prize, chance in _prizes(batch, row, marks).items():
                yield marks, Odds(pays, lines.tolist(), weights * (branch_chance * chance), chances, plays, prize)


def _prizes(batch: Batch, row: int, marks: int) -> dict[Fraction, float]:
    tables = []
    for number in (number for number, (pays, _, _) in batch.deal_prizes.items() if pays[row, marks]):
        prize, fixed = batch.model.rules[number].prize, _exact(batch.rows.amounts[row, number, PRIZE])
        is_rolled = prize and prize.chances and number in batch.endings.late
        tables.append(prize.chances if prize and is_rolled else [(fixed, Fraction(1))])
    totals: dict[Fraction, float] = {}
    for falls in product(*tables):
        total = sum((value for value, _ in falls), Fraction(0))
        totals[total] = totals.get(total, 0) + float(math.prod(chance for _, chance in falls))
    return totals


def _exact(amount: Fraction | float) -> Fraction:
    return amount if isinstance(amount, Fraction) else Fraction(amount).limit_denominator(10**8)


def _from_start(chain: Chain) -> Chain:
    """Without the states that this play never reaches."""
    links = np.eye(len(chain.stakes), dtype=np.bool_)
    for step in chain.steps:
        links[step.state] |= chain.landings[step.landing] > 0
    reached = links[chain.start]
    while (links[reached].any(axis=0) != reached).any():
        reached = links[reached].any(axis=0)
    numbers = (np.cumsum(reached) - 1).tolist()
    steps = [step for step in chain.steps if reached[step.state]]
    used = sorted({step.landing for step in steps})
    landing_of = {landing: place for place, landing in enumerate(used)}
    return Chain(
        np.array(chain.stakes)[reached].tolist(),
        [Step(numbers[step.state], landing_of[step.landing], step.odds) for step in steps],
        chain.landings[used][:, reached],
        numbers[chain.start],
    )
