"""The best play of Ultimate X, and what it comes to.

With 12, 1 and 4 showing, a deal wins what it would with 6, 4 and 7, and each hand then sets its multiplier afresh. So
a state is only the sum, which leaves 111 at ten plays. Each play draws on its own, so the next sum is that of `plays`
independent multipliers. Arrays run over sums from `plays` upwards.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, cast

import numpy as np

from pipeline.engine import long_run
from pipeline.engine.figures import Figures, best_figures
from pipeline.engine.pricing import price_paytable
from pipeline.engine.shortlist import Box, Candidates, Shortlist, shortlist_by_line
from pipeline.engine.tables import load_table
from pipeline.games.multiplied_solution import STAKE, StateMeans, line_pays
from pipeline.games.ultimate_x.variant import UltimateX
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.runtime.arrays import Floats, Ints

_MARGIN = 0.1  # Candidates serve games whose numbers differ by this share.


class XRules:
    def __init__(self, paytable: Paytable) -> None:
        settings = cast(UltimateX, paytable.feature)
        self.paytable, self.plays, self.pays = paytable, settings.plays, line_pays(paytable)
        self.earned: Ints = np.ravel(settings.earned(paytable))
        self.multipliers: Ints = np.unique(self.earned)
        self.earns: Floats = np.equal.outer(self.earned, self.multipliers).astype(np.float64)  # (lines, multipliers)
        self.sums: Ints = np.arange(self.plays, self.plays * self.multipliers[-1] + 1)
        self.table = load_table(paytable.game)
        self.pricing = price_paytable(self.table.categories, paytable, MAX_COINS)
        self.ordinary_rtp = best_figures(paytable, MAX_COINS).rtp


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


def candidates(rules: XRules, known: Candidates | None) -> Candidates:
    """For this game and those like it. Their box has what a category is worth for each multiplier showing."""
    pays, earned = rules.pays[rules.pricing.line_of], rules.earned[rules.pricing.line_of]
    needed = Box(pays, pays + _most_gain(rules) * (earned - 1))
    if known and known.box.covers(needed):
        return known
    box = Box((1 - _MARGIN) * needed.low, (1 + _MARGIN) * needed.high)
    return Candidates.within(rules.table, box.joined(known.box) if known else box)


def _most_gain(rules: XRules) -> float:
    return 1.001 * float(rules.ordinary_rtp)


@lru_cache(maxsize=2)
def solve(paytable: Paytable) -> BestX:
    return solve_among(XRules(paytable), None)


def solve_among(rules: XRules, holds: Candidates | None) -> BestX:
    """One more on the sum is worth one more hand's pay, which is at most the ordinary return and seldom much less."""
    most = _most_gain(rules)
    best = _solve_between(rules, 0.9 * most, most, holds)
    return best if (np.diff(best.values) >= 0.9 * most).all() else _solve_between(rules, 0, most, holds)


def _solve_between(rules: XRules, least: float, most: float, among: Candidates | None) -> BestX:
    """The best play, if one more on the sum is worth between these amounts."""
    steps = np.diff(rules.multipliers)
    traits = np.column_stack([rules.pays, np.greater.outer(rules.earned, rules.multipliers[:-1]) * steps])
    box = Box(np.array([1, *[least] * len(steps)]), np.array([rules.multipliers[-1], *[most] * len(steps)]))
    shortlist, line_chances = shortlist_by_line(rules.table, rules.pricing, traits, box, among)
    outcomes, stake = XOutcomes(rules, line_chances), float(STAKE * rules.plays)

    def improve(values: Floats, error: float) -> long_run.Pass[XStrategy]:
        worths = outcomes.worths(values)
        strategy = XStrategy(outcomes, shortlist.contests.shares(worths))
        return long_run.Pass(np.einsum("os,os->s", worths, strategy.shares), strategy.moves, strategy)

    problem = long_run.Problem(rules.paytable.id, improve, np.full(len(rules.sums), stake), enough=0)
    best = long_run.iterate(problem, lambda: most * (rules.sums - rules.plays))
    return BestX(rules, shortlist, best.last.strategy, best.values, best.error)
