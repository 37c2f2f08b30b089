"""How often a paid game wins anything. A *game* is one paid deal, with the free deals that follow it.

A game of Multi-Strike that misses on its first level is over, unless it has a Free Ride. Then it may yet win on the
second. So follow only the deals that miss: from each state, the chance of missing all the way to the next paid deal is

    the chance of a miss that leads to a paid state + that of a miss that leads to a free one * the same from there

As with every hit frequency, it is that of one play.
"""

from typing import Any

import numpy as np
from scipy import sparse

from pipeline.engine import long_run
from pipeline.games.rules.moments import Sums
from pipeline.games.rules.solver import Strategy
from pipeline.runtime.arrays import Floats


def game_hit_frequency(strategy: Strategy, state_chances: Floats) -> float:
    is_paid = strategy.model.stakes(strategy.space.codes) > 0
    misses = _moves_by_a_miss(strategy)
    never_winning = long_run.until_stopping(misses @ sparse.diags_array(1.0 - is_paid), misses @ is_paid)
    return 1 - float(np.average(never_winning, weights=state_chances * is_paid))


def _moves_by_a_miss(strategy: Strategy) -> Any:
    """(states, states) the chance that a play wins nothing, and that the deal leads from one to the other."""
    codes = strategy.space.codes
    moves: Any = sparse.csr_array((len(codes), len(codes)))
    for block, choices, _ in strategy.play(strategy.blocks(), strategy.for_totals):
        ways = []
        for choice in choices:
            for batch, _, shares in choice.played():
                misses = Sums(batch, shares, choice.listed.kinds(shares.outcomes, False)).misses()
                starts = block[batch.rows.start]
                ways += [(misses[:, marks] * chance, starts, to) for marks, chance, to in batch.ways_on]
        chances, starts, ends = map(np.concatenate, zip(*ways, strict=True))
        moves = moves + sparse.csr_array((chances, (starts, np.searchsorted(codes, ends))), moves.shape)
    return moves
