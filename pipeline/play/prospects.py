"""Choosing how a game's risk is worked out. Where no exact way is within reach, sessions are played and counted."""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np

from pipeline.charts.chart import Chart
from pipeline.errors import InputError
from pipeline.paytable.double_up import NO_DOUBLE_UP, DoubleUp
from pipeline.play.simulation import Simulator
from pipeline.risk.assess import Exposure, bankroll_for, ruin_curve
from pipeline.risk.chained import ChainedDeals
from pipeline.risk.prospects import IndependentDeals, Prospects
from pipeline.risk.session import Results, Spread
from pipeline.risk.wager import Play
from pipeline.runtime.arrays import Floats
from pipeline.spelling import command, option
from pipeline.units.executors import local_executor
from pipeline.units.protocols import directly
from pipeline.variants.solution import Chained, Risked, Simulated
from pipeline.variants.variant import Bet

MOST_SAMPLED_SESSION = 500_000  # Hands, over all plays.
_HANDS_SAMPLED = 40_000_000
_FEWEST_SESSIONS, _MOST_SESSIONS = 400, 100_000
_STANDARD_ERRORS = 3  # A sampled figure's error is given as this many.
_LIFETIME_STRETCH = 500  # Deals. Stretches this long are all but independent.
_BATCHES = 10
_SETTLED = 30  # Deals after which the starting state is forgotten.


def exact_prospects(
    bet: Bet, hands: int | None, chart: Chart | None = None, double_up: DoubleUp = NO_DOUBLE_UP
) -> Prospects | None:
    solution, holds = bet.solve(), chart.play[1] if chart else None
    if isinstance(solution, Risked) and (odds := solution.odds(holds)):
        return IndependentDeals(Play.of(bet, odds, double_up))
    if isinstance(solution, Chained) and not double_up.doubles and (chain := solution.chain(holds)):
        return ChainedDeals.within_limits(bet, chain, hands)
    return None


def prospects_of(
    bet: Bet, hands: int | None, chart: Chart | None = None, double_up: DoubleUp = NO_DOUBLE_UP
) -> Prospects:
    """`hands` is the longest session that will be asked about."""
    if exact := exact_prospects(bet, hands, chart, double_up):
        return exact
    if double_up.doubles:
        raise bet.variant.refusal(f"{option('double-up')} in {command('risk')}")
    if not isinstance(bet.solve(), Simulated):
        raise bet.variant.refusal(command("risk"))
    return SampledSessions(bet, chart)


class SampledSessions(Prospects):
    """The seed is fixed, so the same question gets the same answer."""

    def __init__(self, bet: Bet, chart: Chart | None) -> None:
        self._bet, self._chart = bet, chart

    def sessions_sampled(self, hands: int | None) -> int | None:
        if not hands and self._edge() <= 0:
            return None
        sessions = _HANDS_SAMPLED // ((hands or _LIFETIME_STRETCH) * self._bet.plays)
        return min(max(sessions, _FEWEST_SESSIONS), _MOST_SESSIONS)

    def spread(self, hands: int) -> Spread:
        results = np.sort(self._sample(hands)[0])
        return Spread(results, np.arange(1, len(results) + 1) / len(results), _error(0.5, len(results)))

    def results(self, hands: int) -> Results:
        """A sample's mean and variance hang on a few royals. Past a few deals, the long run's are far closer."""
        if hands < _SETTLED:
            return super().results(hands)
        return self.spread(hands).summary(hands * self._edge() - self._left_behind(), hands * self._variance())

    def ruin_work(self, hands: int) -> float:
        return 0

    def over_hands(self, hands: int, bankroll: Fraction | None, ruin: Fraction) -> Exposure:
        needs = np.sort(self._sample(hands)[1])
        if ruin * len(needs) < 2:
            raise InputError(
                f"ruin in this game is sampled, and {len(needs):,} sessions cannot show a chance of {float(ruin):g}. "
                f"Use a larger {option('ruin')}, or fewer hands."
            )
        whole = 1 - np.searchsorted(needs, np.arange(math.ceil(needs[-1]) + 1), side="right") / len(needs)
        chance = None if bankroll is None else float(np.mean(needs > float(bankroll)))
        error = None if chance is None else _error(chance, len(needs))
        return Exposure(chance, error, bankroll_for(whole, ruin), ruin_curve(whole))

    def without_end(self, bankroll: Fraction | None, ruin: Fraction) -> Exposure:
        if self._edge() <= 0:
            return Exposure(*((None, None) if bankroll is None else (1, 0)))
        results = self._sample(_LIFETIME_STRETCH)[0]
        decay = self._decay(results)
        spread = np.std(list(map(self._decay, np.array_split(results, _BATCHES))), ddof=1)
        needed = max(-math.log(ruin) / decay, float(self._bet.stake))
        if bankroll is None:
            return Exposure(bankroll_needed=needed)
        lowest = max(decay - _STANDARD_ERRORS * float(spread) / math.sqrt(_BATCHES), 0)
        chance = math.exp(-decay * bankroll)
        most = math.exp(-lowest * max(float(bankroll - self._bet.stake), 0))
        return Exposure(chance, most - chance, needed) if bankroll >= self._bet.stake else Exposure(1, 0, needed)

    def _decay(self, results: Floats) -> float:
        """As `lifetime.ruin_decay`. Only the sample's shape is used: it is moved to the exact mean and variance."""
        from scipy.optimize import brentq

        mean = _LIFETIME_STRETCH * self._edge()
        deviation = math.sqrt(_LIFETIME_STRETCH * self._variance())
        moved = mean + deviation * (results - results.mean()) / results.std()
        most = 500 / max(-moved.min(), deviation)

        def excess(decay: float) -> float:
            return float(np.mean(np.expm1(-decay * moved)) / decay)

        return most if excess(most) <= 0 else float(brentq(excess, 1e-12 * most, most, xtol=1e-300))

    def _simulator(self, hands: int = 1, sessions: int = 1) -> Simulator:
        return Simulator(self._bet, self._chart, NO_DOUBLE_UP, hands, sessions, None, None, 0, True, "sampling")

    def _edge(self) -> float:
        """Of a deal."""
        figures = self._simulator().dealer.expected[1]
        return float((figures.rtp + self._bet.paytable.cashback - 1) * figures.stake * self._bet.plays)

    def _variance(self) -> float:
        return float(self._simulator().dealer.expected[1].long_run_variance_at(self._bet.plays) * self._bet.plays)

    def _left_behind(self) -> float:
        """What the state in which a long session ends is worth, on average."""
        _, chances, values = self._bet.solve().states()
        return float(np.dot(chances, values))

    def _sample(self, hands: int) -> Floats:
        """(2, sessions): the result of each, and the bankroll that it needed."""
        if hands * self._bet.plays > MOST_SAMPLED_SESSION:
            raise InputError(
                f"sessions of this game are sampled, and the limit is {MOST_SAMPLED_SESSION:,} hands over all plays. "
                f"That is {MOST_SAMPLED_SESSION // self._bet.plays:,} deals, and {command('simulate')} plays more."
            )
        return _play(self._simulator(hands, self.sessions_sampled(hands) or 0))


@lru_cache(maxsize=8)  # The same sessions answer for any bankroll.
def _play(simulator: Simulator) -> Floats:
    with local_executor() as executor:
        return np.vstack([tally.sessions for tally in simulator(executor, directly).values()]).T / simulator.terms[1]


def _error(chance: float, sessions: int) -> float:
    """Never 0, even where no session was ruined."""
    return _STANDARD_ERRORS * math.sqrt((chance * (1 - chance) + 1 / sessions) / sessions)
