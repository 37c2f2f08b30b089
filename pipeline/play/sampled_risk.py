"""Choosing how a game's risk is worked out. Where no exact way is within reach, sessions are played and counted."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from pipeline.charts.chart import Chart
from pipeline.engine.figures import Figures
from pipeline.errors import InputError
from pipeline.paytable.double_up import NO_DOUBLE_UP, DoubleUp
from pipeline.play.simulation import Simulator
from pipeline.risk.lifetime import LifetimeRuin
from pipeline.risk.model import ComputedRisk, Exposure, RiskModel
from pipeline.risk.session import Results, Spread
from pipeline.risk.walk import Walk
from pipeline.runtime.arrays import Floats
from pipeline.spelling import command, option
from pipeline.units.executors import local_executor
from pipeline.units.protocols import directly
from pipeline.variants.odds import Chain, Odds
from pipeline.variants.registry import solve
from pipeline.variants.variant import Bet
from pipeline.variants.wins import net_figures

MOST_SAMPLED_SESSION = 500_000  # Hands, over all plays.
_HANDS_SAMPLED = 40_000_000
_FEWEST_SESSIONS, _MOST_SESSIONS = 400, 100_000
_STANDARD_ERRORS = 3  # A sampled figure's error is given as this many.
_LIFETIME_STRETCH = 500  # Deals.
_BATCHES = 10
_POINTS_PER_DEVIATION = 100
_SETTLED = 30  # Deals after which the starting state is forgotten.


def computed_risk(
    bet: Bet, hands: int | None, chart: Chart | None = None, double_up: DoubleUp = NO_DOUBLE_UP
) -> ComputedRisk | None:
    """After taxes and tips. None if sessions of so many deals can only be sampled."""
    chain = solve(bet.net).chain(chart.play[1] if chart else None)
    risk = ComputedRisk(Walk.bracket(chain, bet.paid_coins, bet.paytable.money, double_up)) if chain else None
    return risk if risk and risk.is_within_reach(hands) else None


def risk_model(
    bet: Bet, hands: int | None, chart: Chart | None = None, double_up: DoubleUp = NO_DOUBLE_UP
) -> RiskModel:
    """`hands` is the longest session that will be asked about."""
    if computed := computed_risk(bet, hands, chart, double_up):
        return computed
    if double_up.doubles:
        raise InputError(
            f"the risk of {bet.title} is sampled, and a sample misses the rare runs that {option('double-up')} "
            f"hangs on. Leave that out, or use {command('simulate')}."
        )
    return SampledRisk(bet.net, chart)


class SampledRisk(RiskModel):
    """The seed is fixed, so the same question gets the same answer."""

    def __init__(self, bet: Bet, chart: Chart | None) -> None:
        self._bet, self._chart = bet, chart

    def sessions_sampled(self, hands: int | None) -> int | None:
        if not hands and self._edge() <= 0:
            return None
        sessions = _HANDS_SAMPLED // ((hands or _LIFETIME_STRETCH) * self._bet.plays)
        return min(max(sessions, _FEWEST_SESSIONS), _MOST_SESSIONS)

    def spread(self, hands: int) -> Spread:
        return _spread(self._sample(hands)[0])

    def results(self, hands: int) -> Results:
        """A sample's mean and variance hang on a few royals. Past a few deals, the long run's are far closer."""
        spread = self.spread(hands)
        if hands < _SETTLED:
            return spread.summary(*spread.moments)
        return spread.summary(hands * self._edge() - self._left_behind(), hands * self._variance())

    def ruin_work(self, hands: int) -> float:
        return 0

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
        if self._edge() <= 0:
            return Exposure(*((None, None) if bankroll is None else (1, 0)))
        results = self._sample(_LIFETIME_STRETCH)[0]
        decay = self._decay(results)
        spread = np.std(list(map(self._decay, np.array_split(results, _BATCHES))), ddof=1)
        needed = max(-math.log(allowed) / decay, float(self._bet.stake))
        if bankroll is None:
            return Exposure(bankroll_needed=needed)
        lowest = max(decay - _STANDARD_ERRORS * float(spread) / math.sqrt(_BATCHES), 0)
        chance = math.exp(-decay * bankroll)
        most = math.exp(-lowest * max(float(bankroll - self._bet.stake), 0))
        return Exposure(chance, most - chance, needed) if bankroll >= self._bet.stake else Exposure(1, 0, needed)

    def stretch(self, deals: int) -> Chain:
        """So many deals as one independent step. Stretches of hundreds of deals are all but independent."""
        return self._as_step(self._sample(deals)[0], deals)

    def _as_step(self, results: Floats, deals: int) -> Chain:
        """Only the sample's shape is used: it is moved to the exact long-run mean and variance."""
        deviation = math.sqrt(deals * self._variance()) * self._bet.paid_coins
        scores = (results - results.mean()) / (results.std() or 1)
        points, point_of, counts = np.unique(
            np.round(scores * _POINTS_PER_DEVIATION), return_inverse=True, return_counts=True
        )
        coins = deals * self._edge() * self._bet.paid_coins + deviation * np.bincount(point_of, scores) / counts
        stake = max(math.ceil(-coins[0]), 1)
        pays = [Fraction(round((amount + stake) * 1024), 1024) for amount in coins]
        return Chain.independent(stake, Odds(pays, [0] * len(points), np.ones(1), counts[None] / len(results), 1))

    def _decay(self, results: Floats) -> float:
        return LifetimeRuin(Walk.bracket(self._as_step(results, _LIFETIME_STRETCH), self._bet.paid_coins)[0]).decay

    def _simulator(self, hands: int = 1, sessions: int = 1, bankroll: Fraction | None = None) -> Simulator:
        return Simulator(self._bet, self._chart, NO_DOUBLE_UP, hands, sessions, bankroll, None, 0, True, "sampling")

    def _figures(self) -> Figures:
        return (
            net_figures(self._bet, self._chart.play[1] if self._chart else None)
            if self._bet.paytable.is_net
            else self._simulator().dealer.expected
        )

    def _edge(self) -> float:
        """Of a deal."""
        figures = self._figures()
        return float((figures.rtp + self._bet.paytable.cashback - 1) * figures.stake * self._bet.plays)

    def _variance(self) -> float:
        return float((self._figures().long_run_variance_at(self._bet.plays) or 0) * self._bet.plays)

    def _left_behind(self) -> float:
        """What the state in which a long session ends is worth, on average, above its first."""
        solution = solve(self._bet)
        _, chances, values = solution.states()
        return float(np.dot(chances, values)) - solution.state_value

    def _sample(self, hands: int, bankroll: Fraction | None = None) -> Floats:
        """(2, sessions): the result of each, and the bankroll that it needed."""
        if hands * self._bet.plays > MOST_SAMPLED_SESSION:
            raise InputError(
                f"sessions of this game are sampled, and the limit is {MOST_SAMPLED_SESSION:,} hands over all plays. "
                f"That is {MOST_SAMPLED_SESSION // self._bet.plays:,} deals, and {command('simulate')} plays more."
            )
        return _play(self._simulator(hands, self.sessions_sampled(hands) or 0, bankroll))


@lru_cache(maxsize=8)  # The same sessions answer for any bankroll.
def _play(simulator: Simulator) -> Floats:
    with local_executor() as executor:
        return np.vstack([tally.sessions for tally in simulator(executor, directly).values()]).T / simulator.terms[1]


def _spread(results: Floats) -> Spread:
    return Spread(np.sort(results), np.full(len(results), 1 / len(results)), _error(0.5, len(results)))


def _error(chance: float, sessions: int) -> float:
    """Never 0, even where no session was ruined."""
    return _STANDARD_ERRORS * math.sqrt((chance * (1 - chance) + 1 / sessions) / sessions)
