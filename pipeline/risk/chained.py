"""Risk in a game with a few states, where a win may also lead to a state that pays more.

A deal is one of a list of *steps*: from a state, with a result, to a *landing*, which is a set of chances for the next
state. Weigh each step by exp(s * result) and they form a matrix. Its powers describe a session as the powers of one
number do when deals are independent, so the methods of `session.py` and `lifetime.py` carry over.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
import scipy.fft

from pipeline.errors import InputError
from pipeline.risk.assess import Exposure, bankroll_for, ruin_curve
from pipeline.risk.prospects import Prospects
from pipeline.risk.session import Spread
from pipeline.risk.steps import ChainSteps, step_chain_back
from pipeline.risk.wager import FINEST_TICKS, MOST_POINTS, TAIL, Play
from pipeline.runtime.arrays import Floats
from pipeline.variants.solution import Chain
from pipeline.variants.variant import Bet

_MOST_LANDINGS = 16
_MOST_WORK = 1e11  # Multiplications.
_FREQUENCIES_AT_ONCE = 2048


class ChainedDeals(Prospects):
    def __init__(self, bet: Bet, chain: Chain, ticks: int) -> None:
        self._ticks, self._plays = ticks, bet.plays
        landings, landing_of = np.unique(chain.follows.reshape(-1, len(chain.odds)), axis=0, return_inverse=True)
        steps = []
        for state, (odds, by_line) in enumerate(zip(chain.odds, landing_of.reshape(len(chain.odds), -1), strict=True)):
            cost = int(chain.stakes[state] * bet.plays * (1 - bet.paytable.cashback) * ticks)
            for landing in np.unique(by_line):
                wager = Play.of(bet, replace(odds, line_chances=odds.line_chances * (by_line == landing))).wager(ticks)
                steps += [
                    (state, landing, pay - cost, chance) for pay, chance in zip(wager.pays, wager.chances, strict=True)
                ]
        stakes = np.array([math.ceil(stake * bet.plays * ticks) for stake in chain.stakes])
        states, ends, results, chances = map(np.array, zip(*steps, strict=True))
        self._steps = ChainSteps(states, ends, results, chances, landings, stakes)

    @classmethod
    def within_limits(cls, bet: Bet, chain: Chain, hands: int | None) -> "ChainedDeals | None":
        """None if its amounts do not lie on a grid, or its ruin over so many hands would take too long."""
        costs = [stake * bet.plays * share for stake in chain.stakes for share in (1, 1 - bet.paytable.cashback)]
        ticks = math.lcm(
            *(amount.denominator for amount in (*costs, *(pay for odds in chain.odds for pay in odds.pays)))
        )
        if ticks > FINEST_TICKS and (hands or bet.plays > 1):
            return None
        chained = cls(bet, chain, ticks)
        is_large = hands and (len(chained._steps.landings) > _MOST_LANDINGS or chained.ruin_work(hands) > _MOST_WORK)
        return None if is_large else chained

    def spread(self, hands: int) -> Spread:
        steps = self._steps
        first, last = -math.ceil(self._reach(-1, hands)), math.ceil(self._reach(1, hands))
        if last - first > MOST_POINTS // len(steps.landings):
            raise InputError(
                f"the results of {hands:,} hands of this game spread over too many values. Use fewer hands."
            )
        size = scipy.fft.next_fast_len(last - first + 1, real=True)
        pairs, pair_of = np.unique(steps.states * len(steps.landings) + steps.ends, return_inverse=True)
        waves = [
            scipy.fft.rfft(np.bincount(steps.results[own] % size, steps.chances[own], size))
            for own in (pair_of == pair for pair in range(len(pairs)))
        ]
        transform = np.empty(size // 2 + 1, complex)
        for start in range(0, len(transform), _FREQUENCIES_AT_ONCE):
            some = slice(start, start + _FREQUENCIES_AT_ONCE)
            weights: Any = np.zeros((len(transform[some]), steps.landings.size), complex)
            weights[:, pairs] = np.transpose([wave[some] for wave in waves])
            weights = weights.reshape(len(weights), -1, len(steps.landings))
            later = np.linalg.matrix_power(steps.landings @ weights, hands - 1).sum(axis=2)
            transform[some] = (weights[:, 0] * later).sum(axis=1)
        chances = np.roll(scipy.fft.irfft(transform, size), -(first % size))
        return Spread(
            (first + np.arange(size)) / self._ticks, np.maximum.accumulate(np.cumsum(chances)), self._error(hands)
        )

    def ruin_work(self, hands: int) -> float:
        return hands * self._reach(-1, hands) * (len(self._steps.chances) + np.count_nonzero(self._steps.landings))

    def over_hands(self, hands: int, bankroll: Fraction | None, ruin: Fraction) -> Exposure:
        width = math.ceil(self._reach(-1, hands)) + int(self._steps.stakes.max()) + 1
        chances = np.clip(step_chain_back(self._steps, hands, width), 0, 1)
        whole = chances[:: self._ticks]
        if bankroll is None:
            return Exposure(None, None, bankroll_for(whole, ruin), ruin_curve(whole))
        chance = float(np.append(chances, 0)[min(math.floor(bankroll * self._ticks), width)])
        return Exposure(chance, self._error(hands) + hands * TAIL, bankroll_for(whole, ruin), ruin_curve(whole))

    def without_end(self, bankroll: Fraction | None, ruin: Fraction) -> Exposure:
        """exp(-decay * bankroll) times a state's weight is a martingale, which brackets the chance of ruin."""
        from scipy.optimize import brentq

        slopes = np.geomspace(1e-9, 30 / self._steps.stakes.max() * self._ticks, 60) / self._ticks
        growths = np.array([self._growth(-slope)[0] for slope in slopes])
        if growths[0] >= 0:
            return Exposure(*((None, None) if bankroll is None else (1, 0)))
        past = int(np.argmax(growths > 0))
        decay = (
            brentq(lambda slope: self._growth(-slope)[0], slopes[past - 1], slopes[past], xtol=1e-300)
            if past
            else slopes[-1]
        )
        weights, stakes = self._growth(-decay)[1], self._steps.stakes
        most = (weights[0] / weights * np.exp(decay * (stakes - 1)))[stakes > 0].max()
        least = weights[0] / weights[stakes > 0].max()
        middle = (most + least) / 2
        needed = max(math.log(middle / ruin) / decay, stakes[0]) / self._ticks
        if bankroll is None:
            return Exposure(bankroll_needed=needed)
        if bankroll * self._ticks < stakes[0]:
            return Exposure(1, 0, needed)
        scale = math.exp(-decay * math.floor(bankroll * self._ticks))
        return Exposure(min(middle * scale, 1), (most - middle) * scale, needed)

    def _growth(self, slope: float) -> tuple[float, Floats]:
        """Of the weighted matrix: the logarithm of its largest eigenvalue, and that eigenvector."""
        steps, matrix = self._steps, np.zeros(self._steps.landings.shape[::-1])
        np.add.at(matrix, (steps.states, steps.ends), steps.chances * np.exp(slope * steps.results))
        values, vectors = np.linalg.eig(matrix @ steps.landings)
        return math.log(values.real.max()), np.abs(vectors[:, values.real.argmax()])

    def _reach(self, sign: int, hands: int) -> float:
        """In ticks: how far down or up a session ever gets, but for a chance of TAIL (Chernoff and Doob)."""
        largest: Any = max((sign * self._steps.results).max(), 1)
        levels = [float(hands * largest)]
        for slope in np.geomspace(1e-6, 30, 40) / largest:
            growth, weights = self._growth(sign * slope)
            if weights.min() > 1e-9:
                levels.append((hands * max(growth, 0) + math.log(weights[0] / weights.min() / TAIL)) / slope)
        return min(levels)

    def _error(self, hands: int) -> float:
        return 2 * TAIL + hands * (1e-14 + (self._plays > 1) * TAIL / 10)
