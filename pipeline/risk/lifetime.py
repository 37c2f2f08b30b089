"""Play with no set end."""

import math

import numpy as np
from scipy.optimize import brentq

from pipeline.risk.wager import Wager

_SAFE = 700.0  # A decay at which a single bet all but rules ruin out.


def ruin_decay(wager: Wager) -> float:
    """The chance of ruin with a bankroll B is exp(-decay * B). A decay of 0 means certain ruin.

    That is exact when a ruined player has nothing left. Almost a stake may be, which makes ruin likelier.
    """
    results, chances = wager.results, wager.chances
    ending = 1 - chances.sum() if chances.sum() < 1 - 1e-11 else 0

    def excess(decay: float) -> float:
        return float((chances @ np.expm1(-decay * results) - ending) / decay)

    highest = _SAFE / float(wager.stake)
    if not ending and wager.mean <= 0:
        return 0
    return (
        highest if excess(highest) <= 0 else math.exp(brentq(lambda log: excess(math.exp(log)), -60, math.log(highest)))
    )


def kelly_bankroll(wager: Wager) -> float | None:
    """The bankroll for which this stake makes the logarithm of wealth grow fastest. None unless the game wins."""
    results, worst = wager.results, -wager.results.min()
    if wager.mean <= 0 or worst <= 0:
        return None

    def slope(stake: float) -> float:
        return float(wager.chances @ (results / (1 + stake * results)))

    largest = (1 - 1e-12) / worst
    return float(1 / (largest if slope(largest) >= 0 else brentq(slope, 0, largest, xtol=1e-300)))
