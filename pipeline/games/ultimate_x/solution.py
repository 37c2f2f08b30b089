"""The best play of Ultimate X, and what it comes to.

With 12, 1 and 4 showing, a deal wins what it would with 6, 4 and 7, and each hand then sets its multiplier afresh. So
a state is only the sum, which leaves 111 at ten plays. Each play draws on its own, so the next sum is that of `plays`
independent multipliers. Arrays run over sums from `plays` upwards.

With so few states it can also have a chart, and at one play a chain for risk.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, cast

import numpy as np

from pipeline.engine import long_run
from pipeline.engine.figures import Figures, best_figures
from pipeline.engine.optimizer import optimize
from pipeline.engine.pricing import Pricing, price_paytable
from pipeline.engine.shortlist import Box, Shortlist, shortlist_by_line
from pipeline.engine.tables import load_table
from pipeline.games.dealer import Dealer, Dealt, deal_class
from pipeline.games.memory import chart_pricing
from pipeline.games.multiplied import multipliers_showing
from pipeline.games.multiplied_solution import (
    STAKE,
    MultipliedDetails,
    MultipliedSolution,
    QueueMachine,
    StateMeans,
    line_pays,
    play_hands,
)
from pipeline.games.odds import Chain, Odds, Step, chances_of
from pipeline.games.solution import MOST_ACCOUNTS, StateAccount, States
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.results import Number
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import kernel

from .variant import UltimateX


@lru_cache(maxsize=1)  # The same pays come at three, five and ten plays, one after another.
def _ordinary_rtp(paytable: Paytable) -> Number:
    return best_figures(paytable, MAX_COINS).rtp


class XRules:
    """One paytable's numbers as arrays. `earned` is the multiplier that each line sets, with "nothing" last."""

    def __init__(self, paytable: Paytable) -> None:
        settings = cast(UltimateX, paytable.feature)
        self.paytable, self.plays, self.pays = paytable, settings.plays, line_pays(paytable)
        self.earned: Ints = np.ravel(settings.earned(paytable))
        self.multipliers: Ints = np.unique(self.earned)
        self.earns: Floats = np.equal.outer(self.earned, self.multipliers).astype(np.float64)  # (lines, multipliers)
        self.sums: Ints = np.arange(self.plays, self.plays * self.multipliers[-1] + 1)
        self.table = load_table(paytable.game)
        self.pricing = price_paytable(self.table.categories, paytable, MAX_COINS)
        self.ordinary_rtp = _ordinary_rtp(replace(paytable, id="", name="", feature=None, published=None))
        # One more on the sum is worth one more hand's pay, which is at most the ordinary return.
        self.most_gain = 1.001 * float(self.ordinary_rtp)


class XOutcomes:
    """Some outcomes, with where each leads."""

    def __init__(self, rules: XRules, line_chances: Floats) -> None:
        self.rules, self.line_chances, self.evs = rules, line_chances, line_chances @ rules.pays
        self.earning: Floats = rules.earns.T @ line_chances.T  # (multipliers, outcomes)
        self.other_sums: Floats = np.ones((1, len(line_chances)))  # (sums, outcomes) of all plays but one
        for _ in range(rules.plays - 1):
            self.other_sums = self.with_one_more(self.earning)
        self.next_sums = self.with_one_more(self.earning)

    def with_one_more(self, weights: Floats) -> Floats:
        """The sums after a further play, whose multipliers count by these weights (multipliers, outcomes)."""
        sums = np.zeros((len(self.other_sums) + self.rules.multipliers[-1] - 1, len(self.evs)))
        for multiplier, weight in zip(self.rules.multipliers, weights, strict=True):
            sums[multiplier - 1 :][: len(self.other_sums)] += weight * self.other_sums
        return sums

    def worths(self, values: Floats) -> Floats:
        """(outcomes, sums showing): the win now, and the value of what follows."""
        return np.outer(self.evs, self.rules.sums) + (values @ self.next_sums)[:, None]


@dataclass(frozen=True, eq=False)
class XStrategy:
    """One way to play, as a Markov chain over the sums."""

    outcomes: XOutcomes
    shares: Floats  # (outcomes, sums) how often each is played

    @cached_property
    def moves(self) -> Floats:
        return np.asarray((self.outcomes.next_sums @ self.shares).T)

    @property
    def wins(self) -> Floats:
        """(sums,) the mean of a deal, in five-coin bets."""
        return np.asarray(self.outcomes.rules.sums * (self.outcomes.evs @ self.shares))

    @cached_property
    def evaluated(self) -> tuple[float, Floats]:
        """The return, and the value of each sum."""
        stakes = np.full(len(self.moves), float(STAKE * self.outcomes.rules.plays))
        return long_run.evaluate(self.moves, self.wins, stakes)

    @cached_property
    def chances(self) -> Floats:
        """Of each sum, in the long run."""
        return long_run.stationary(self.moves)

    @property
    def mean_multiplier(self) -> float:
        return float(self.chances @ self.outcomes.rules.sums) / self.outcomes.rules.plays

    def figures(self, rtp_error: float) -> Figures:
        """A state is only a sum. Which multipliers make it up follows from the outcomes played on the deal before."""
        outcomes, rules, (rtp, values) = self.outcomes, self.outcomes.rules, self.evaluated
        lines, multipliers, played = outcomes.line_chances, rules.multipliers[:, None], self.shares @ self.chances
        paid_and_earning = rules.earns.T @ (lines * rules.pays).T
        means = StateMeans(
            self.chances,
            values,
            rules.sums,
            lines=lines.T @ self.shares,
            draw_variances=(lines @ rules.pays**2 - outcomes.evs**2) @ self.shares,
            squared_evs=outcomes.evs**2 @ self.shares,
            with_next=values @ outcomes.with_one_more(paid_and_earning) @ self.shares * rules.sums,
            squares=rules.plays * outcomes.with_one_more(multipliers**2 * outcomes.earning) @ played,
            showing_largest=outcomes.with_one_more((multipliers == multipliers[-1]) * outcomes.earning) @ played,
            largest=int(multipliers.max()),
        )
        return means.figures(rules.paytable, rtp, rtp_error)


class BestX(NamedTuple):
    rules: XRules
    shortlist: Shortlist
    strategy: XStrategy
    values: Floats  # (sums,)
    rtp_error: float


@lru_cache(maxsize=2)
def _solve(paytable: Paytable) -> BestX:
    """One more on the sum is seldom worth much less than `most_gain`. Assuming so saves time, and is checked."""
    rules = XRules(paytable)
    most = rules.most_gain
    best = _solve_between(rules, 0.9 * most, most)
    return best if (np.diff(best.values) >= 0.9 * most).all() else _solve_between(rules, 0, most)


def _solve_between(rules: XRules, least: float, most: float) -> BestX:
    """The best play, if one more on the sum is worth between these amounts."""
    # A line's traits are its pay, priced at the multiplier showing, and each step up the multipliers that it earns.
    steps = np.diff(rules.multipliers)
    traits = np.column_stack([rules.pays, np.greater.outer(rules.earned, rules.multipliers[:-1]) * steps])
    box = Box(np.array([1, *[least] * len(steps)]), np.array([rules.multipliers[-1], *[most] * len(steps)]))
    shortlist, line_chances = shortlist_by_line(rules.table, rules.pricing, traits, box)
    outcomes, stake = XOutcomes(rules, line_chances), float(STAKE * rules.plays)

    def improve(values: Floats, error: float) -> long_run.Pass[XStrategy]:
        worths = outcomes.worths(values)
        strategy = XStrategy(outcomes, shortlist.contests.shares(worths))
        return long_run.Pass(np.einsum("os,os->s", worths, strategy.shares), strategy.moves, strategy)

    problem = long_run.Problem(rules.paytable.id, improve, np.full(len(rules.sums), stake), enough=0)
    best = long_run.iterate(problem, lambda: most * (rules.sums - rules.plays))
    return BestX(rules, shortlist, best.last.strategy, best.values, best.error)


_CHART_PASSES = 4


@dataclass(frozen=True)
class LeftMultipliers:
    """What a machine with multipliers showing is worth, in five-coin bets."""

    multipliers: tuple[int, ...]
    five_coin_rtp: Number  # Of one deal at five coins, which uses them up and earns none.
    five_coin_value: Number  # The expected profit of that deal.
    ten_coin_value: float  # What they add to playing on at ten coins, against a machine with none.


@dataclass(frozen=True, repr=False)
class UltimateXDetails(MultipliedDetails):
    state: LeftMultipliers | None

    headline = ("name", "plays", "average_multiplier")

    def facts(self) -> list[tuple[str, str]]:
        facts = super().facts()
        if left := self.state:
            profit = f"{float(left.five_coin_value):+.4f} five-coin bets, a return of {float(left.five_coin_rtp):.2%}"
            facts += [
                ("One deal at five coins", profit),
                ("Playing on at ten", f"{left.ten_coin_value:+.4f} five-coin bets against a machine with none"),
            ]
        return facts


class UltimateXSolution(MultipliedSolution):
    @cached_property
    def best(self) -> BestX:
        return _solve(self.bet.paytable)

    @cached_property
    def listed(self) -> Mapping[str, int]:
        return {str(self.bet.plays + index): index for index in np.flatnonzero(self.best.strategy.chances).tolist()}

    def shortlist(self) -> tuple[Shortlist, Floats]:
        return self.best.shortlist, self.best.strategy.outcomes.line_chances

    def worths(self, line_chances: Floats) -> Callable[[int], Floats]:
        rules, outcomes = self.best.rules, self.best.strategy.outcomes
        outcomes = outcomes if line_chances is outcomes.line_chances else XOutcomes(rules, line_chances)
        following = self.best.values @ outcomes.next_sums
        return lambda index: outcomes.evs * rules.sums[index] + following

    @property
    def _showing(self) -> tuple[int, ...]:
        return tuple(multipliers_showing(self.bet.showing))

    @property
    def index(self) -> int:
        return sum(self._showing) - self.bet.plays

    @cached_property
    def figures(self) -> Figures:
        return self.figures_with(None)

    def states(self) -> States:
        occur = self.best.strategy.chances > 0
        return States(list(self.listed), self.best.strategy.chances[occur], self.best.values[occur])

    def accounts(self, holds: Ints | None) -> Iterator[StateAccount]:
        strategy, bet = self._playing(holds), self.bet
        occur, wins = np.flatnonzero(strategy.chances), strategy.wins * bet.paid_coins
        for index in occur if len(occur) <= MOST_ACCOUNTS else ():
            name = str(self.best.rules.sums[index])
            yield StateAccount(name, float(strategy.chances[index]), bet.coins * bet.plays, float(wins[index]))

    @property
    def state_value(self) -> float:
        return float(self.best.values[self.index])

    def head_start(self, holds: Ints | None = None) -> float:
        strategy = self._playing(holds)
        _, values = strategy.evaluated
        return float(values[self.index] - strategy.chances @ values)

    @cached_property
    def pricing(self) -> Pricing:
        """A chart for all states returns its mean multiplier times its mean pay, so each is worth the other's mean."""
        rules = self.best.rules
        multiplier = self.best.strategy.mean_multiplier
        pay = float(self.figures.ev) / multiplier

        def priced(multiplier: float, pay: float) -> Pricing:
            worths = (multiplier * rules.pays + pay * rules.earned) / STAKE
            return chart_pricing(rules.pricing, worths[rules.pricing.line_of])

        if self.bet.state is not None:
            return priced(sum(self._showing) / rules.plays, pay)
        for _ in range(_CHART_PASSES):  # The means depend on the holds, and the holds on the means.
            shares, lines = self._outcomes_of(optimize(rules.table, priced(multiplier, pay)).holds)
            multiplier, pay = float(shares @ lines @ rules.earned), float(shares @ lines @ rules.pays)
        return priced(multiplier, pay)

    def chain(self, holds: Ints | None = None) -> Chain | None:
        """With more plays, a deal's win depends on every multiplier showing, and not only on their sum."""
        if self.bet.plays > 1:
            return None
        rules, strategy, showing = self.best.rules, self._playing(holds), self.index + 1
        multipliers, steps = sorted({*rules.multipliers.tolist(), showing}), []
        for state, times in enumerate(multipliers):
            for earned in rules.multipliers.tolist():
                chances = strategy.shares[:, times - 1], strategy.outcomes.line_chances * (rules.earned == earned)
                odds = Odds.by_line(self.bet.paytable.face_pays(), MAX_COINS * times, chances, 1)
                steps.append(Step(state, multipliers.index(earned), odds))
        return Chain([self.bet.coins] * len(multipliers), steps, np.eye(len(multipliers)), multipliers.index(showing))

    def _playing(self, holds: Ints | None) -> XStrategy:
        """The best play, or a chart's holds: at every sum, or else at the one that the chart is for."""
        best, rules = self.best.strategy, self.best.rules
        if holds is None:
            return best
        shares, lines = self._outcomes_of(holds)
        if not self.bet.charts_its_state:
            return XStrategy(XOutcomes(rules, lines), np.outer(shares, np.ones(len(rules.sums))))
        is_charted = np.arange(len(rules.sums)) == self.index
        outcomes = XOutcomes(rules, np.vstack([lines, best.outcomes.line_chances]))
        return XStrategy(outcomes, np.vstack([np.outer(shares, is_charted), best.shares * ~is_charted]))

    def dealer(self, holds: Ints | None) -> Dealer:
        best = self.best
        if holds is None:
            picks, _ = best.shortlist.contests.picks(best.strategy.outcomes.worths(best.values))
            by_sum = list(map(best.shortlist.holds_in, picks.T))
        else:
            by_sum = [holds] * len(best.values)
        return self.dealer_with(self.figures_with(holds), _play, np.array(by_sum, np.uint8))

    def _outcomes_of(self, holds: Ints) -> tuple[Floats, Floats]:
        """How often each is played, and its line chances."""
        return chances_of(self.table, self.best.rules.pricing, self.table.outcomes_of(holds))

    def figures_with(self, holds: Ints | None) -> Figures:
        strategy = self._playing(holds)
        ordinary, plays, left = self.best.rules.ordinary_rtp, self.bet.plays, None
        if self.bet.state is not None:
            win = ordinary * sum(self._showing)
            left = LeftMultipliers(self._showing, win / plays, win - plays, float(strategy.evaluated[1][self.index]))
        settings = self.bet.variant.settings_in_words()
        details = UltimateXDetails(
            self.bet.variant.name, plays, strategy.mean_multiplier, ordinary, left, settings=settings
        )
        return replace(strategy.figures(self.best.rtp_error), details=details)


@kernel
def _play(machine: QueueMachine, holds: Ints, block: Dealt, queues: Ints, rng: np.random.Generator) -> None:
    """`holds` is (sums, classes)."""
    for deal in range(len(block.fresh)):
        state, dealt = 0, deal_class(machine.shoe, rng)
        for play in range(len(queues)):
            if block.fresh[deal]:
                queues[play] = machine.start[play]
            state += machine.taken[queues[play]] - 1
        play_hands(machine, queues, dealt, holds[state, dealt], block, deal, rng)
