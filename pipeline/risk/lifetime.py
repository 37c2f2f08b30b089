"""Play with no set end.

Suppose that one bet is lost for good with chance R. Two bets must be lost one after the other, so B bets are lost with
chance R**B, which is written exp(-decay * B). Playing a deal cannot change that chance on average, so the decay is the
one at which the mean of exp(-decay * result) is 1. Actuaries call it Lundberg's adjustment coefficient.

In 9/6 Jacks or Better with 1% cash back the decay is 0.000635, so 1,092 bets are lost half of the time.
"""

import math
from fractions import Fraction

import numpy as np
import scipy  # Loads scipy.optimize, which is slow to load, only when it is used.

from pipeline.risk.walk import Walk

_SMALLEST_DECAY = 1e-15
_CERTAIN_SURVIVAL = 200  # A decay of this much over one stake all but rules ruin out.


class LifetimeRuin:
    """A walk's chances may sum to less than 1. The rest is the chance that play ends safely, as when a meter hits."""

    def __init__(self, walk: Walk) -> None:
        self.walk, self.decay = walk, _decay(walk)
        # Where the machine has a memory, ruin is likelier from some states than others, by these factors.
        weights = walk.growth(-self.decay)[1]
        is_paid = np.array(walk.stakes) > 0
        self._factors = weights[walk.chain.start] / weights[is_paid]
        self._stakes = np.array(walk.stakes, float)[is_paid]

    def chances(self, bankroll: Fraction) -> tuple[float, float, float]:
        """The least that the chance of ruin can be, the chance if a ruined player has nothing left, and the most."""
        if not self.decay or bankroll < self.walk.stakes[self.walk.chain.start]:
            return 1, 1, 1
        amounts = np.concatenate([self.walk.results, self._stakes - 1, [float(bankroll)]])
        leaves_nothing = self._stakes.max() == 1 and not np.any(amounts % 1)
        left = 0 if leaves_nothing else self._stakes  # Otherwise almost a stake may be left.
        scale = math.exp(-self.decay * bankroll)
        most = (self._factors * np.exp(-self.decay * (float(bankroll) - left))).max()
        return float(self._factors.min()) * scale, min(self._factor * scale, 1), min(float(most), 1)

    def bankroll_for(self, ruin: Fraction) -> float | None:
        """None if ruin is certain."""
        first_stake = float(self.walk.stakes[self.walk.chain.start])
        return max(math.log(self._factor / ruin) / self.decay, first_stake) if self.decay else None

    @property
    def _factor(self) -> float:
        return float(self._factors.min() + self._factors.max()) / 2


def _decay(walk: Walk) -> float:
    """0 if ruin is certain."""
    wins, landings = walk.wins, walk.chain.landings
    values, vectors = np.linalg.eig((wins.weighted(1) @ landings).T)
    going_on, state_chances = values.real.max(), np.abs(vectors[:, values.real.argmax()])
    ending = 1 - going_on if going_on < 1 - 1e-11 else 0

    def excess(log_decay: float) -> float:
        """The growth less 1, found from the change in each move's weight, as a subtraction would lose its digits."""
        decay = math.exp(log_decay)
        weights = walk.growth(-decay)[1]
        change = state_chances @ wins.weighted(np.expm1(-decay * walk.results)) @ landings @ weights
        return float(change / (state_chances @ weights) - ending) / decay

    lowest, highest = math.log(_SMALLEST_DECAY), math.log(_CERTAIN_SURVIVAL / max(walk.stakes))
    if excess(lowest) >= 0:
        return 0
    return math.exp(highest if excess(highest) <= 0 else scipy.optimize.brentq(excess, lowest, highest))


def kelly_bankroll(walk: Walk) -> float | None:
    """The bankroll for which this stake makes the logarithm of wealth grow fastest. None unless the game wins.

    Deals must be independent. With a share `f` of the bankroll in each bet, wealth grows by the mean of
    log(1 + f * result), and the best share is where the slope of that is 0.
    """
    results, chances = walk.results, walk.wins.chances
    if chances @ results <= 0 or results.min() >= 0:
        return None

    def slope(share: float) -> float:
        return float(chances @ (results / (1 + share * results)))

    all_in = (1 - 1e-12) / -results.min()
    return float(1 / (all_in if slope(all_in) >= 0 else scipy.optimize.brentq(slope, 0, all_in, xtol=1e-300)))
