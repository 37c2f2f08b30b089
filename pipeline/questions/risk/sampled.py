"""Choosing how a game's risk is worked out. Where no exact way is within reach, sessions are played and counted.

Three-play Ultimate X has no chain, as its win depends on which play shows which multiplier. So we simulate thousands of
sessions with no bankroll, and note two things of each: its result, and its *need*, the least bankroll that would have
covered every deal. The chance of ruin with 200 bets is then the share of the sessions that needed more than 200, and
one sample answers for every bankroll. The long run's mean and variance are never sampled, as the solver knows them.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from pipeline.errors import InputError
from pipeline.games.odds import Chain, Odds
from pipeline.games.registry import solve
from pipeline.games.variant import Bet
from pipeline.games.wins import net_figures
from pipeline.paytable.money import NO_DOUBLE_UP, DoubleUp
from pipeline.questions.chart.chart import Chart
from pipeline.runtime.arrays import Floats
from pipeline.spelling import command, option
from pipeline.units.executors import local_executor
from pipeline.units.protocols import directly

from .by_odds import net_chain
from .cycles import edge
from .lifetime import LifetimeRuin
from .model import MOST_LIFETIME_ERROR, ComputedRisk, Exposure, TooLooseError
from .session import Results, Spread
from .simulator import Simulator
from .walk import Walk

MOST_SAMPLED_SESSION = 500_000  # Hands, over all plays.
_HANDS_SAMPLED = 40_000_000
_FEWEST_SESSIONS, _MOST_SESSIONS = 400, 100_000
_STANDARD_ERRORS = 3  # A sampled figure's error is given as this many.
_LIVES = 10_000  # Sessions, for ruin without end. Three standard errors of a chance are then at most 1.5 points.
_RAREST_SEEN = 0.01  # So many lives show this chance well. The bankroll for a smaller one follows from the decay.
_BATCHES = 10
_POINTS_PER_DEVIATION = 100
_SETTLED = 30  # Deals after which the starting state is forgotten.


def computed_risk(
    bet: Bet, hands: int | None, chart: Chart | None = None, double_up: DoubleUp = NO_DOUBLE_UP
) -> ComputedRisk | None:
    """After taxes and tips. None if sessions of so many deals can only be sampled."""
    chain = net_chain(bet, chart)
    risk = ComputedRisk(Walk.bracket(chain, bet.paid_coins, bet.paytable.money, double_up)) if chain else None
    return risk if risk and risk.is_within_reach(hands) else None


class SampledRisk:
    """The seed is fixed, so the same question gets the same answer.

    `decay` is that of `risk/lifetime.py`, where the game's chain gives it. Otherwise it is estimated.
    """

    def __init__(self, bet: Bet, chart: Chart | None, decay: float | None = None) -> None:
        self._bet, self._known_decay = bet, decay
        self._simulator = Simulator(bet, chart, keeps_sessions=True, name="sampling", by_odds=True)
        self._holds = chart.play[1] if chart else None
        figures = net_figures(bet, self._holds) if bet.paytable.is_net else self._simulator.dealer.expected
        # The long run's mean and variance of a deal's result, which the solver knows.
        self._edge = float(edge(bet, figures))
        self._variance = float((figures.long_run_variance_at(bet.plays) or 0) * bet.plays)

    def sessions_sampled(self, hands: int | None) -> int | None:
        if not hands:
            return _LIVES if self._edge > 0 else None
        sessions = _HANDS_SAMPLED // (hands * self._bet.plays)
        return min(max(sessions, _FEWEST_SESSIONS), _MOST_SESSIONS)

    def results(self, hands: int) -> Results:
        """A sample's mean and variance hang on a few royals. Once the start is forgotten, the long run's are closer."""
        spread = _spread(self._sample(hands)[0])
        if hands < _SETTLED or self._unsettled(spread.results, hands):
            return spread.summary(*spread.moments)
        return spread.summary(self._settled_mean(hands), hands * self._variance)

    def over_hands(self, hands: int, bankroll: Fraction | None, allowed: Fraction) -> Exposure:
        needs = np.sort(self._sample(hands)[1])
        if allowed * len(needs) < 2:
            raise InputError(
                f"ruin here is sampled, and {len(needs):,} sessions cannot show a chance of {float(allowed):g}. "
                f"Use a larger {option('ruin')}, or fewer hands."
            )
        whole = 1 - np.searchsorted(needs, np.arange(math.ceil(needs[-1]) + 1), side="right") / len(needs)
        exposure = Exposure.by_bankroll(whole, allowed)
        if bankroll is None:
            return exposure
        chance, can_start = float(np.mean(needs > float(bankroll))), bankroll >= self._bet.stake
        stopped = _spread(self._sample(hands, bankroll)[0] if can_start else np.zeros(len(needs)))
        results = stopped.summary(*stopped.moments) if chance else self.results(hands)
        error = _error(chance, len(needs))
        return replace(exposure, ruin_probability=chance, ruin_error=error, results_within_bankroll=results)

    def without_end(self, bankroll: Fraction | None, allowed: Fraction) -> Exposure:
        if self._edge <= 0:
            return Exposure() if bankroll is None else Exposure(ruin_probability=1, ruin_error=0)
        shortest = max(_HANDS_SAMPLED // (_LIVES * self._bet.plays), _SETTLED)
        for deals in (shortest, 3 * shortest, 9 * shortest):
            lives = self._lives(deals)
            needed = lives.bankroll_for(float(allowed))
            chance, error = (None, 0) if bankroll is None else lives.ruin(float(bankroll))
            if needed is not None and max(error, lives.ruin(needed)[1]) <= MOST_LIFETIME_ERROR:
                return Exposure(chance, None if bankroll is None else error, needed)
        raise TooLooseError

    def _lives(self, deals: int) -> "_Lives":
        results, needs = _play(replace(self._simulator, hands=deals, sessions=_LIVES))
        decay = self._known_decay or self._decay(results, deals)
        slowest = fastest = decay
        if not self._known_decay:
            batches = [self._decay(batch, deals) for batch in np.array_split(results, _BATCHES)]
            error = _STANDARD_ERRORS * float(np.std(batches, ddof=1)) / math.sqrt(_BATCHES)
            if not 0.7 < results.var() / (deals * self._variance) < 1.4:  # The sample lacks some rare, large win.
                error = math.inf
            # Results that were normal would have the decay 2 * edge / variance, and large wins only raise it.
            slowest, fastest = max(decay - error, min(self._edge / self._variance, decay)), decay + error
        _, chances, values = solve(self._bet).states()
        deviation = math.sqrt(np.cov(values, aweights=chances, ddof=0)) if len(values) else 0
        stake = float(self._bet.stake)
        doubt = 2 * deviation + stake / 2 + self._unsettled(results, deals)
        return _Lives(results - stake / 2, needs, doubt, slowest, decay, fastest)

    def _settled_mean(self, deals: int) -> float:
        """Of a session that is long enough to forget where it began."""
        return deals * self._edge + solve(self._bet).head_start(self._holds)

    def _unsettled(self, results: Floats, deals: int) -> float:
        """How far these sessions' mean is from the settled one, beyond what chance explains."""
        error = (_STANDARD_ERRORS + 1) * math.sqrt(max(results.var(), deals * self._variance) / len(results))
        return max(abs(float(results.mean()) - self._settled_mean(deals)) - error, 0)

    def stretch(self, deals: int) -> Chain:
        """So many deals as one independent step. Stretches of hundreds of deals are all but independent."""
        return self._as_step(self._sample(deals)[0], deals)

    def _as_step(self, results: Floats, deals: int) -> Chain:
        """Only the sample's shape is used: it is moved to the exact long-run mean and variance."""
        deviation = math.sqrt(deals * self._variance) * self._bet.paid_coins
        scores = (results - results.mean()) / (results.std() or 1)
        points, point_of, counts = np.unique(
            np.round(scores * _POINTS_PER_DEVIATION), return_inverse=True, return_counts=True
        )
        coins = deals * self._edge * self._bet.paid_coins + deviation * np.bincount(point_of, scores) / counts
        stake = max(math.ceil(-coins[0]), 1)
        pays = [Fraction(round((amount + stake) * 1024), 1024) for amount in coins]
        return Chain.independent(stake, Odds(pays, [0] * len(points), np.ones(1), counts[None] / len(results), 1))

    def _decay(self, results: Floats, deals: int) -> float:
        return LifetimeRuin(Walk.bracket(self._as_step(results, deals), self._bet.paid_coins)[0]).decay

    def _sample(self, hands: int, bankroll: Fraction | None = None) -> Floats:
        """(2, sessions): the result of each, and the bankroll that it needed."""
        if hands * self._bet.plays > MOST_SAMPLED_SESSION:
            raise InputError(
                f"sessions of this game are sampled, and the limit is {MOST_SAMPLED_SESSION:,} hands over all plays. "
                f"That is {MOST_SAMPLED_SESSION // self._bet.plays:,} deals, and {command('simulate')} plays more."
            )
        return _play(
            replace(self._simulator, hands=hands, sessions=self.sessions_sampled(hands) or 0, bankroll=bankroll)
        )


@dataclass(frozen=True)
class _Lives:
    """Sessions that stand for play without end. Amounts are in bets.

    The first deals are where the starting state matters, so they are played. One who survives them with B bets is
    ruined later with chance exp(-decay * B), give or take what the states of the machine are worth.
    """

    results: Floats  # Of each session, less the half of a stake that a ruined player has left.
    needs: Floats  # The bankroll that each needed.
    doubt: float  # What the states may add to B, or take from it.
    slowest: float  # The least that the decay may be,
    decay: float
    fastest: float  # and the most.

    def ruin(self, bankroll: float) -> tuple[float, float]:
        """The chance, and its error. That joins two which are independent: the formula's, and the sample's."""

        def chances(decay: float, worth: float) -> Floats:
            later = np.exp(-decay * np.maximum(bankroll + self.results + worth, 1e-9))
            return np.where(self.needs > bankroll, 1, later)

        each = chances(self.decay, 0)
        least, most = chances(self.fastest, self.doubt).mean(), chances(self.slowest, -self.doubt).mean()
        sampling = _STANDARD_ERRORS * math.sqrt((each.var() + 1 / len(each)) / len(each))
        return float(each.mean()), math.hypot(max(most - each.mean(), each.mean() - least), sampling)

    def bankroll_for(self, ruin: float) -> float | None:
        """None if the chance is too small to be seen, and the decay too uncertain to give it."""
        seen = max(ruin, _RAREST_SEEN)
        if ruin < seen and self.slowest < 0.8 * self.decay:
            return None
        enough = math.ceil(self.needs.max() - math.log(seen) / self.decay - min(self.results.min(), 0))
        bankroll = bisect_left(range(enough), True, key=lambda bets: self.ruin(bets)[0] <= seen)
        return bankroll + math.log(seen / ruin) / self.decay


@lru_cache(maxsize=8)  # The same sessions answer for any bankroll.
def _play(simulator: Simulator) -> Floats:
    with local_executor() as executor:
        return (
            np.vstack([tally.sessions for tally in simulator(executor, directly).values()]).T / simulator.ticks_per_bet
        )


def _spread(results: Floats) -> Spread:
    return Spread(np.sort(results), np.full(len(results), 1 / len(results)), _error(0.5, len(results)))


def _error(chance: float, sessions: int) -> float:
    """Never 0, even where no session was ruined."""
    return _STANDARD_ERRORS * math.sqrt((chance * (1 - chance) + 1 / sessions) / sessions)
