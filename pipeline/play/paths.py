"""Simulated sessions followed deal by deal, for a plot."""

import numpy as np

from pipeline.play.simulation import Simulator
from pipeline.runtime.arrays import Floats


def session_path(simulator: Simulator, number: int) -> Floats:
    """The result in bets after 0, 1, 2... deals, counting taxes, tips and cash back. It ends early at ruin."""
    (terms, ticks), rng = simulator.terms, np.random.default_rng([simulator.seed, number])
    wins, stakes = [], []
    for block in simulator.dealer.deal(rng):
        wins.append(terms.prize_pays[1, block.prizes].sum(axis=1))
        stakes.append(terms.stakes[:, block.stakes])
        if sum(len(each) for each in wins) >= simulator.hands:
            break
    won = np.concatenate(wins)[: simulator.hands]
    staked, spent = np.hstack(stakes)[:, : simulator.hands]
    results = np.append(0, np.cumsum(won - spent))
    is_short = np.append(terms.bankroll + results[:-1] < staked, True)
    return np.asarray(results[: is_short.argmax() + 1] / ticks)
