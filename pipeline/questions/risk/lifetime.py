"""Play with no set end.

Suppose that one bet is lost for good with chance R. Two bets must be lost one after the other, so B bets are lost with
chance R**B, which is written exp(-decay * B). Playing a deal cannot change that chance on average, so the decay is the
one at which the mean of exp(-decay * result) is 1. Actuaries call it Lundberg's adjustment coefficient.

In 9/6 Jacks or Better with 1% cash back the decay is 0.000635, so 1,092 bets are lost half of the time.

The formula is exact only if a ruined player is left with nothing. One may be left with most of a stake, or with a
machine that was about to pay 1,000 coins, so it gives a least and a most. They are close when the decay is small. When
it is large they are far apart, but then ruin comes early or never, and a long session tells the whole story.
"""

import math
from fractions import Fraction

import numpy as np
import scipy  # Loads scipy.optimize, which is slow to load, only when it is used.

from .walk import Walk

_SMALLEST_DECAY = 1e-15
_CERTAIN_SURVIVAL = 200  # A decay of this much over one stake all but rules ruin out.


class LifetimeRuin:
    """A walk's chances may sum to less than 1. The rest is the chance that play ends safely, as when a meter hits."""

    def __init__(self, walk: Walk) -> None:
        self.walk, self.decay = walk, _decay(walk)
        stakes = np.array(walk.stakes, float)
        self._first_stake, self._largest_stake = stakes[walk.chain.start], stakes.max()
        # Where the machine has a memory, ruin is likelier from some states than others. Each factor is for being
        # ruined in one of them; nobody is ruined before a free deal.
        weights = walk.growth(-self.decay)[1]
        factors = weights[walk.chain.start] / weights[stakes > 0]
        self._least, self._most = float(factors.min()), float(factors.max())
        self._usual = (self._least + self._most) / 2 * math.exp(self.decay * max(self._largest_stake - 1, 0) / 2)

    @property
    def looseness(self) -> float:
        """The most that the chance of ruin can be, over the least."""
        return self._most / self._least * math.exp(self.decay * self._largest_stake)

    def chances(self, bankroll: Fraction) -> tuple[float, float, float]:
        """The least that the chance of ruin can be, the likeliest, and the most."""
        if not self.decay or bankroll < self._first_stake:
            return 1, 1, 1
        is_whole = not np.any(np.concatenate([self.walk.results, self.walk.stakes, [bankroll]]) % 1)
        most_left = self._largest_stake - is_whole  # With a ruined player. In whole bets it is one short of a stake.
        scale = math.exp(-self.decay * bankroll)
        most = self._most * math.exp(self.decay * most_left)
        return self._least * scale, min(self._usual * scale, 1), min(most * scale, 1)

    def bankroll_for(self, ruin: Fraction) -> float | None:
        """None if ruin is certain."""
        return max(math.log(self._usual / ruin) / self.decay, float(self._first_stake)) if self.decay else None

    def deals_to_settle(self, late_ruin: float) -> float:
        """A session so long that ruin after its end has less than this chance, whatever the bankroll.

        Ruin needs a result below one stake. By Markov's inequality the chance of that after a deal is at most the
        mean of exp(slope * (stake - result)). At half the decay these means shrink, so those of all later deals
        have a sum.
        """
        slope, chain = self.decay / 2, self.walk.chain
        onward = self.walk.wins.weighted(np.exp(-slope * self.walk.results)) @ chain.landings
        for_ever = np.linalg.solve(
            np.eye(len(onward)) - onward, np.full(len(onward), np.exp(slope * self._largest_stake))
        )
        with np.errstate(all="ignore"):
            for doublings in range(1, 22):
                onward = onward @ onward
                if abs(onward[chain.start] @ for_ever) < late_ruin:
                    return 2.0**doublings
        return math.inf


def _decay(walk: Walk) -> float:
    """0 if ruin is certain."""
    wins, landings = walk.wins, walk.chain.landings
    values, vectors = np.linalg.eig((wins.weighted(1) @ landings).T)
    going_on, state_chances = values.real.max(), np.abs(vectors[:, values.real.argmax()])
    ending = 1 - going_on if going_on < 1 - 1e-11 else 0

    def excess(log_decay: float) -> float:
        """The growth less 1. Near 1 a subtraction would lose its digits, so each move's change is added up."""
        decay = math.exp(log_decay)
        factor, weights = walk.growth(-decay)
        if abs(factor - 1) > 1e-6:
            return (factor - 1) / decay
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
