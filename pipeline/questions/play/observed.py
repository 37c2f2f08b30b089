"""What a simulation saw, beside what it should have seen."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from pipeline.errors import InputError
from pipeline.paytable.pattern import NOTHING
from pipeline.questions.risk.sampled import computed_risk
from pipeline.questions.risk.simulator import Piece, Simulator
from pipeline.questions.risk.tally import AHEAD, REACHED_GOAL, RUINED, Tally
from pipeline.results import Number

_MOST_RUIN_WORK = 6e10  # Multiplications. Beyond it, the exact chance of ruin is left to `risk`.


class ObservedReturn(NamedTuple):
    rtp: float
    expected_rtp: Number | None  # None where taxes on a total of many hands can only be sampled.
    standard_error: float
    variance: float
    expected_variance: Number | None  # None with doubling.


@dataclass(frozen=True)
class ObservedHand:
    hand_id: str
    hand: str
    pay: Fraction
    count: int
    probability: float
    expected_probability: Number
    standard_error: float


@dataclass(frozen=True)
class ObservedSessions:
    """The share of the sessions that ended each way."""

    count: int
    expected_ruined: float | None
    ahead: float
    ahead_standard_error: float
    ruined: float
    ruined_standard_error: float
    reached_goal: float
    reached_goal_standard_error: float


class Observed:
    def __init__(self, simulator: Simulator, tallies: Mapping[Piece, Tally]) -> None:
        self._simulator, self._bet, self._tallies = simulator, simulator.bet, tallies
        self._total = Tally(*(np.sum(each, axis=0) for each in zip(*tallies.values(), strict=True)))
        self.deals, self._coins_staked = self._total.played.tolist()

    def returns(self, is_net: bool) -> ObservedReturn:
        """Before taxes, tips and cash back, or after them."""
        simulator, plays = self._simulator, self._bet.plays
        ticks, gross = simulator.terms[1], simulator.dealer.expected
        expected, cashback = (simulator.expected_net, self._bet.paytable.cashback) if is_net else (gross, 0)
        mean, mean_square = (self._total.wins[int(is_net)] / [ticks, ticks**2] / self.deals).tolist()
        stake, variance = self._coins_staked / self._bet.paid_coins / self.deals, max(mean_square - mean**2, 0) / plays
        exact = None if simulator.double_up.doubles or not expected else expected.variance_at(plays)
        # Doubling is an even bet, so what it adds to the variance does not carry over from deal to deal.
        known = expected or gross
        carried = (known.long_run_variance_at(plays) or 0) - (known.variance_at(plays) or 0)
        error = math.sqrt(max((exact or variance) + carried, 0) * plays / self.deals) / stake
        return ObservedReturn(
            mean / stake + cashback, expected.rtp + cashback if expected else None, error, variance, exact
        )

    def hands(self) -> tuple[ObservedHand, ...]:
        order = [pattern.hand_id for pattern in (*self._bet.paid_from.game.patterns, NOTHING)]
        deals, plays, observed = self.deals, self._bet.plays, []
        for hand in self._simulator.dealer.expected.hands:
            count, squares = self._total.lines[:2, order.index(hand.hand_id)].tolist()
            spread = max(squares / deals - (count / deals) ** 2, plays * hand.probability * (1 - hand.probability))
            seen = count, count / (deals * plays), hand.probability, math.sqrt(spread / deals) / plays
            observed.append(ObservedHand(hand.hand_id, hand.hand, hand.pay, *seen))
        return tuple(observed)

    def sessions(self) -> ObservedSessions:
        endings, count = self._total.endings.tolist(), self._simulator.sessions
        if any(deal for _, deal in self._tallies):  # Each session was cut into pieces.
            results = Counter[int]()
            for (session, _), tally in self._tallies.items():
                results[session] += int(tally.result[0])
            endings[AHEAD] = sum(result > 0 for result in results.values())
        shares = [endings[ending] / count for ending in (AHEAD, RUINED, REACHED_GOAL)]
        with_errors = [each for share in shares for each in (share, math.sqrt(share * (1 - share) / count))]
        return ObservedSessions(count, self._exact_ruin(), *with_errors)

    def _exact_ruin(self) -> float | None:
        simulator = self._simulator
        if simulator.bankroll is None or simulator.goal is not None:
            return None
        try:
            risk = computed_risk(self._bet, simulator.hands, simulator.chart, simulator.double_up)
            if not risk or risk.ruin_work(simulator.hands) > _MOST_RUIN_WORK:
                return None
            return risk.ruin(simulator.hands, simulator.bankroll, Fraction(1))[0].ruin_probability
        except InputError:  # It is only a figure beside the answer.
            return None
