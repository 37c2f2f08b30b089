"""What the player keeps of each deal: the total of its hands, perhaps doubled, less taxes and tips.

On a quarter machine a royal wins $1,000, which a tax from $1,200 never touches. At ten plays, two royals from one hold
of four to a royal win $2,000, and it does. So the hands are added up first.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

import numpy as np

from pipeline.engine.figures import Figures
from pipeline.errors import InputError
from pipeline.paytable.money import NO_DOUBLE_UP, DoubleUp, Money
from pipeline.runtime.arrays import Floats, Ints

from .odds import Chain, Odds, power
from .registry import solve
from .variant import Bet

TAIL = 1e-12  # The most chance that any one truncation leaves out.
MOST_POINTS = 2**24
FINEST_TICKS = 20  # Amounts that fit a grid of up to this many points to the bet are never rounded.

_MOST_TICKS = 100
_NEGLIGIBLE = 1e-5  # Of the mean win.
_MOST_TRANSFORMED = 4e8  # Points over all outcomes: about half a minute.
_SLACK = 1e-7  # Of a tick. An amount this near to a point of a grid is on it.

Rounding = Callable[[Floats], Ints]


def round_down(amounts: Floats) -> Ints:
    return np.asarray(np.floor(amounts + _SLACK), np.int64)


def round_up(amounts: Floats) -> Ints:
    return -round_down(-amounts)


def ticks_for(bets: Floats, chances: Floats, coarsest: int = 1) -> int:
    """Points to the bet, a multiple of `coarsest`, that hold these amounts; or else that leave only rare ones off."""

    @cache
    def rounding(ticks: int) -> float:
        """The most that it could move the mean."""
        return float(chances @ (round_down(bets * ticks) != round_up(bets * ticks))) / ticks

    grids = range(coarsest, _MOST_TICKS + 1, coarsest)
    exact = (ticks for ticks in grids if ticks <= FINEST_TICKS and not rounding(ticks))
    near = (ticks for ticks in grids if rounding(ticks) <= _NEGLIGIBLE * (chances @ bets))
    return next(exact, 0) or next(near, 0) or min(grids, key=rounding)


@dataclass(frozen=True)
class Wins:
    """Every way in which a deal can go. Each *move* starts in a state, wins an amount, and ends in a landing."""

    chain: Chain
    states: Ints  # (moves,)
    ends: Ints  # (moves,)
    amounts: Floats  # (moves,) in coins
    chances: Floats  # (moves,)

    @classmethod
    def of(cls, chain: Chain, bet_coins: float, rounded: Rounding = round_down) -> "Wins":
        """Before taxes and tips. Only with several plays are pays put on a grid, and `rounded` if they are off it."""
        # One grid for all steps, so that negative weights cancel.
        bets = np.array([pay for step in chain.steps for pay in step.odds.pays], float) / bet_coins
        weights = [np.abs(step.odds.outcome_chances) @ step.odds.pay_chances for step in chain.steps]
        ticks = ticks_for(bets, np.concatenate(weights))
        totals = [_total_of_hands(step.odds, bet_coins, ticks, rounded) for step in chain.steps]
        counts = [len(amounts) for amounts, _ in totals]
        states, ends = np.repeat([(step.state, step.landing) for step in chain.steps], counts, axis=0).T
        return cls(chain, states, ends, *map(np.concatenate, zip(*totals, strict=True)))._merged()

    def kept(self, money: Money | None, double_up: DoubleUp = NO_DOUBLE_UP) -> "Wins":
        """A win is doubled before it is paid, so taxes and tips go by where the doubling ends."""
        amounts, chances = self.amounts, self.chances
        largest = math.inf if double_up.largest_stake is None else float(double_up.largest_stake)
        for _ in range(double_up.doubles):
            is_doubled = (amounts > 0) & (amounts <= largest)
            amounts, chances = amounts * (1 + is_doubled), chances / (1 + is_doubled)
        states, ends = np.tile(self.states, 2), np.tile(self.ends, 2)
        amounts, chances = np.append(kept(money, amounts), 0 * amounts), np.append(chances, self.chances - chances)
        return Wins(self.chain, states, ends, amounts, chances)._merged()

    def by_state(self, values: Any) -> tuple[Ints, Ints, Any, Floats]:
        """Each move once for every state that it may lead to: its own state, that one, its value and its chance."""
        landings, totals = self.chain.landings, self.weighted(1).sum(axis=1)
        own, following = np.nonzero((landings > 0)[self.ends])
        # Many deals would magnify a shortfall from rounding. A larger one is the chance that play ends.
        chances = self.chances / np.where(totals > 1 - 1e-9, totals, 1)[self.states]
        return self.states[own], following.copy(), values[own], chances[own] * landings[self.ends[own], following]

    def weighted(self, weights: Any) -> Floats:
        """(states, landings): the chance of each landing, with every move multiplied by its weight."""
        landings, states = self.chain.landings.shape
        sums = np.bincount(self.states * landings + self.ends, self.chances * weights, states * landings)
        return np.asarray(sums, np.float64).reshape(states, landings)

    @cached_property
    def state_chances(self) -> Floats:
        """In the long run."""
        states = len(self.chain.stakes)
        balance = (self.weighted(1) @ self.chain.landings).T - np.eye(states)
        return np.asarray(np.linalg.lstsq(np.vstack([balance, np.ones(states)]), np.eye(states + 1)[-1])[0])

    def mean_of(self, values: Any) -> float:
        """Of a value for each move, in the long run."""
        return float(self.state_chances @ self.weighted(values).sum(axis=1))

    def variance_of(self, values: Floats) -> float:
        return self.mean_of((values - self.mean_of(values)) ** 2)

    def long_run_variance_of(self, values: Floats) -> float:
        """What a deal adds to the variance of a long sum: its own, and twice its covariance with all later deals.

        Those later deals are summed up in the *worth* of the state that it leads to.
        """
        excess, landings = values - self.mean_of(values), self.chain.landings
        onward = np.eye(landings.shape[1]) - self.weighted(1) @ landings + self.state_chances
        worths = np.linalg.lstsq(onward, self.weighted(excess).sum(axis=1))[0]
        return max(self.mean_of(excess * (excess + 2 * (landings @ worths)[self.ends])), 0)

    def session_moments(self, values: Any, deals: int) -> tuple[float, float]:
        """The mean and variance of a sum over the first deals. Powers of this block matrix carry both."""
        drift, landings = self.mean_of(values), self.chain.landings
        plain, once, twice = (self.weighted((values - drift) ** order) for order in range(3))
        step = np.block([[plain, once, twice], [0 * plain, plain, 2 * once], [0 * plain, 0 * plain, plain]])
        later = np.linalg.matrix_power(np.kron(np.eye(3), landings) @ step, deals - 1)
        total, first, second = (step[self.chain.start] @ later).reshape(3, -1).sum(axis=1).tolist()
        return deals * drift + first / total, max(second / total - (first / total) ** 2, 0)

    @property
    def stakes(self) -> Floats:
        """(moves,) in coins."""
        return np.array(self.chain.stakes, float)[self.states]

    def _merged(self) -> "Wins":
        """Moves that are alike become one, which also cancels any negative weights."""
        order = np.lexsort((self.amounts, self.ends, self.states))
        keys = np.array([self.states, self.ends, self.amounts])[:, order]
        firsts = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
        chances = np.add.reduceat(self.chances[order], firsts)
        is_real = chances > 1e-17  # Below that is the rounding of transforms.
        moves = order[firsts][is_real]
        return Wins(self.chain, self.states[moves], self.ends[moves], self.amounts[moves], chances[is_real])


def kept(money: Money | None, totals: Floats) -> Floats:
    """`Money.kept` of many deals' totals, in coins."""
    thresholds, shares, taken = np.array((money or Money()).bands, float).T
    band = np.searchsorted(thresholds, totals, side="right") - 1
    return np.asarray(np.maximum(totals * shares[band] - taken[band], 0))


def net_figures(bet: Bet, holds: Ints | None = None, double_up: DoubleUp = NO_DOUBLE_UP) -> Figures:
    """After taxes and tips: of a chart's holds, or else of those that would be best if each hand were taxed alone."""
    return kept_figures(bet.net, holds, double_up)


def kept_figures(bet: Bet, holds: Ints | None, double_up: DoubleUp = NO_DOUBLE_UP) -> Figures:
    """After doubling; and after taxes and tips, if the bet is `net`."""
    solution, money = solve(bet), bet.paytable.money if bet.paytable.is_net else None
    figures = solution.figures if holds is None else solution.figures_with(holds)
    if not (money or double_up.doubles):
        return figures
    if not (chain := solution.chain(holds)) and (bet.plays > 1 or double_up.doubles):
        raise InputError(
            f"taxes, tips and double up go by a deal's total win, and those of {bet.title} are too many to list. "
            "Leave them out, or simulate the game with them."
        )
    if not chain or not (double_up.doubles or any(step.odds.plays > 1 or step.odds.prize for step in chain.steps)):
        return figures  # The solver has taxed each hand, which is all that a deal wins.
    gross, unit = Wins.of(chain, bet.paid_coins), bet.plays * bet.paid_coins**2
    net = gross.kept(money, double_up)
    won = sum(gross.state_chances[step.state] * step.odds.mean for step in chain.steps)  # With no pay rounded.
    rtp = float(won - gross.mean_of(gross.amounts) + net.mean_of(net.amounts)) / net.mean_of(net.stakes)
    return replace(
        figures,
        rtp=rtp if money else figures.rtp,
        variance=net.variance_of(net.amounts) / unit,
        covariance=None,
        long_run_variance=None
        if chain.is_independent
        else net.long_run_variance_of(net.amounts - rtp * net.stakes) / unit,
    )


def _total_of_hands(odds: Odds, bet_coins: float, ticks: int, rounded: Rounding) -> tuple[Floats, Floats]:
    """Amounts and their chances. Given the outcome the hands are independent, so mix each outcome's own power."""
    if odds.plays == 1:
        return np.array([pay + odds.prize for pay in odds.pays], float), odds.outcome_chances @ odds.pay_chances
    pays = rounded(np.array(odds.pays, float) / bet_coins * ticks) * odds.pay_chances.any(axis=0)
    spacing = int(np.gcd.reduce(pays)) or 1
    pays //= spacing
    sizes = 2 ** np.ceil(np.log2(_largest_totals(pays, odds) + 2)).astype(np.int64)
    if sizes.max() > MOST_POINTS or sizes.sum() > _MOST_TRANSFORMED:
        raise InputError(f"these pays are too large to combine over {odds.plays} plays. Use fewer plays.")
    total = np.zeros(sizes.max())
    for size in np.unique(sizes).tolist():
        waves = np.exp(-2j * np.pi / size * (np.outer(pays % size, np.arange(size // 2 + 1)) % size))
        members = np.flatnonzero(sizes == size)
        transform = sum(
            odds.outcome_chances[rows] @ power(odds.pay_chances[rows] @ waves, odds.plays)
            for rows in np.array_split(members, 1 + len(members) * size // 2**17)
        )
        total[:size] += np.fft.irfft(transform, size)
    # One division, so that a total that is exactly at a threshold compares as equal to it.
    prize = Fraction(odds.prize)
    numerators = np.arange(len(total)) * float(spacing * bet_coins * prize.denominator) + prize.numerator * ticks
    return numerators / (ticks * prize.denominator), total


def _largest_totals(pays: Ints, odds: Odds) -> Floats:
    """(outcomes,) a total that each passes with a chance below a hundredth of TAIL, by Chernoff's bound."""
    slopes = np.geomspace(1e-3, 600, 60) / max(pays.max(), 1)
    growths = np.log(np.maximum(odds.pay_chances @ np.exp(np.outer(pays, slopes)), 1))
    bounds = ((odds.plays * growths - math.log(TAIL / 100)) / slopes).min(axis=1)
    return np.asarray(np.minimum(bounds, odds.plays * (pays * (odds.pay_chances > 0)).max(axis=1)))
