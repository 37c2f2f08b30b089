from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import cast

import numpy as np

from pipeline.engine.figures import Details, Figures
from pipeline.engine.holds import RankedHolds
from pipeline.engine.optimizer import optimize
from pipeline.engine.pricing import Pricing
from pipeline.engine.shortlist import Candidates
from pipeline.games.cabinet import Cabinet, FinalHand, Solved
from pipeline.games.dealer import Dealer
from pipeline.games.memory import MultipliedCabinet, chart_pricing, listed_holds, multiplied, rank_by_worth
from pipeline.games.odds import Chain, Odds, chances_of
from pipeline.games.solution import MOST_ACCOUNTS, OneStateHolds, Outline, Solution, StateAccount, StateHolds, States
from pipeline.games.ultimate_x.dealer import UltimateXDealer
from pipeline.games.ultimate_x.solver import STAKE, BestX, XOutcomes, XRules, XStrategy, candidates, solve, solve_among
from pipeline.paytable.amounts import format_percent
from pipeline.results import Number
from pipeline.runtime.arrays import Floats, Ints

_CHART_PASSES = 4


@dataclass(frozen=True)
class LeftMultipliers:
    """What a machine with multipliers showing is worth, in five-coin bets."""

    multipliers: tuple[int, ...]
    five_coin_rtp: Number  # Of one deal at five coins, which uses them up and earns none.
    five_coin_value: Number  # The expected profit of that deal.
    ten_coin_value: float  # What they add to playing on at ten coins, against a machine with none.


@dataclass(frozen=True, repr=False)
class UltimateXDetails(Details):
    plays: int
    average_multiplier: float
    ordinary_rtp: Number
    state: LeftMultipliers | None

    headline = ("name", "plays", "average_multiplier")

    def facts(self) -> list[tuple[str, str]]:
        facts = [
            *super().facts(),
            ("Average multiplier", f"{self.average_multiplier:.6f}"),
            ("Without the feature", format_percent(self.ordinary_rtp)),
        ]
        if left := self.state:
            profit = f"{float(left.five_coin_value):+.4f} five-coin bets, a return of {float(left.five_coin_rtp):.2%}"
            facts += [
                ("One deal at five coins", profit),
                ("Playing on at ten", f"{left.ten_coin_value:+.4f} five-coin bets against a machine with none"),
            ]
        return facts


class UltimateXSolution(Solution):
    _candidates: Candidates | None = None

    @cached_property
    def best(self) -> BestX:
        return solve(self.bet.paytable)

    def outline(self, near: Solution | None) -> Outline:
        rules = XRules(self.bet.paytable)
        self._candidates = candidates(rules, near._candidates if isinstance(near, UltimateXSolution) else None)
        self.best = solve_among(rules, self._candidates)
        return super().outline(near)

    def holds_by_state(self) -> Iterator[StateHolds]:
        best, outcomes = self.best, self.best.strategy.outcomes
        worths = outcomes.worths(best.values)
        for place in np.flatnonzero(best.strategy.chances):
            yield listed_holds(str(best.rules.sums[place]), self.table, best.shortlist, worths[:, place], outcomes.evs)

    @property
    def _showing(self) -> tuple[int, ...]:
        return cast(tuple[int, ...], self.bet.showing)

    @property
    def _place(self) -> int:
        """Of the sum showing."""
        return sum(self._showing) - self.bet.plays

    @cached_property
    def figures(self) -> Figures:
        return self._figures_of(self.best.strategy, self.best.rtp_error)

    def states(self) -> States:
        chances = self.best.strategy.chances
        occur = np.flatnonzero(chances)
        return States(list(map(str, self.best.rules.sums[occur])), chances[occur], self.best.values[occur])

    def accounts(self, holds: Ints | None) -> Iterator[StateAccount]:
        strategy, bet = self._playing(holds), self.bet
        occur, wins = np.flatnonzero(strategy.chances), strategy.wins * bet.paid_coins
        for place in occur if len(occur) <= MOST_ACCOUNTS else ():
            name = str(self.best.rules.sums[place])
            yield StateAccount(name, float(strategy.chances[place]), bet.coins * bet.plays, float(wins[place]))

    @property
    def state_value(self) -> float:
        return float(self.best.values[self._place])

    def head_start(self, holds: Ints | None = None) -> float:
        strategy = self._playing(holds)
        _, values = strategy.evaluated
        return float(values[self._place] - strategy.chances @ values)

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        rules, values = self.best.rules, self.best.values
        return rank_by_worth(
            self.bet.paytable, deal, lambda chances: XOutcomes(rules, chances).worths(values)[:, self._place]
        )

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
        for _ in range(_CHART_PASSES):
            lines, shares = self._outcomes_of(optimize(rules.table, priced(multiplier, pay)).holds)
            multiplier, pay = float(shares @ lines @ rules.earned), float(shares @ lines @ rules.pays)
        return priced(multiplier, pay)

    def figures_with(self, holds: Ints) -> Figures:
        return self._figures_of(self._playing(holds), self.best.rtp_error)

    def chain(self, holds: Ints | None = None) -> Chain | None:
        """With more plays, a deal's win depends on every multiplier showing, and not only on their sum."""
        if self.bet.plays > 1:
            return None
        rules, strategy = self.best.rules, self._playing(holds)
        pays, coins, lines = self.bet.paytable.face_pays(), self.bet.paid_coins, strategy.outcomes.line_chances
        multipliers = sorted({*rules.multipliers.tolist(), *self._showing})
        odds = [Odds.by_line(pays, coins * times, (strategy.shares[:, times - 1], lines), 1) for times in multipliers]
        follows = np.array([np.equal.outer(rules.earned, multipliers)] * len(odds), float)
        return Chain.led_by_lines([self.bet.coins] * len(odds), odds, follows, multipliers.index(self._showing[0]))

    def _playing(self, holds: Ints | None) -> XStrategy:
        best, rules = self.best.strategy, self.best.rules
        if holds is None:
            return best
        lines, shares = self._outcomes_of(np.asarray(holds))
        if not isinstance(holds, OneStateHolds):
            return XStrategy(XOutcomes(rules, lines), np.outer(shares, np.ones(len(rules.sums))))
        is_charted = np.arange(len(rules.sums)) == self._place
        outcomes = XOutcomes(rules, np.vstack([lines, best.outcomes.line_chances]))
        return XStrategy(outcomes, np.vstack([np.outer(shares, is_charted), best.shares * ~is_charted]))

    def dealer(self, holds: Ints | None) -> Dealer:
        best = self.best
        if holds is None:
            places, _ = best.shortlist.contests.places(best.strategy.outcomes.worths(best.values))
            by_sum = list(map(best.shortlist.holds_in, places.T))
            figures = self.figures
        else:
            by_sum, figures = [holds] * len(best.values), self.figures_with(holds)
        return UltimateXDealer(self.bet, figures, best.rules, np.array(by_sum, np.uint8))

    def cabinet(self) -> Cabinet:
        return UltimateXCabinet(self)

    def _outcomes_of(self, holds: Ints) -> tuple[Floats, Floats]:
        """Their line chances, and how often each is played."""
        rules = self.best.rules
        shares, lines = chances_of(rules.table, rules.pricing, rules.table.outcomes_of(holds))
        return lines, shares

    def _figures_of(self, strategy: XStrategy, rtp_error: float) -> Figures:
        ordinary, plays, left = self.best.rules.ordinary_rtp, self.bet.plays, None
        if self.bet.state is not None:
            win = ordinary * sum(self._showing)
            left = LeftMultipliers(self._showing, win / plays, win - plays, float(strategy.evaluated[1][self._place]))
        settings = self.bet.variant.settings_in_words()
        details = UltimateXDetails(
            self.bet.variant.name, plays, strategy.mean_multiplier, ordinary, left, settings=settings
        )
        return replace(strategy.figures(rtp_error), details=details)


class UltimateXCabinet(MultipliedCabinet):
    def for_fewer_coins(self, ordinary: Cabinet) -> Cabinet:
        return _FewerCoins(ordinary.solution, self)


class _FewerCoins(Cabinet):
    """It uses the multipliers showing, and earns none."""

    def __init__(self, solution: Solved, feature: UltimateXCabinet) -> None:
        super().__init__(solution)
        self._feature = feature

    @property
    def showing(self) -> str:
        return self._feature.showing

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        return super().rank(deal).multiplied(Fraction(sum(self._multipliers), self.bet.plays))

    def settle(self, hands: Sequence[list[int]], are_dealt: bool, rng: random.Random) -> list[FinalHand]:
        paid = multiplied(super().settle(hands, are_dealt, rng), self._multipliers)
        self._feature.state = self._feature.bet.variant.first_state
        return paid

    @property
    def _multipliers(self) -> tuple[int, ...]:
        return cast(tuple[int, ...], self._feature.state)
