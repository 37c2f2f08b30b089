"""Ultimate X, solved. Its states are few, so it also has a chart, and at one play a chain for risk."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pipeline.engine.figures import Figures
from pipeline.engine.optimizer import optimize
from pipeline.engine.pricing import Pricing
from pipeline.engine.shortlist import Candidates, Shortlist
from pipeline.games.dealer import Dealer, Dealt, deal_class
from pipeline.games.memory import chart_pricing
from pipeline.games.multiplied import multipliers_showing
from pipeline.games.multiplied_solution import STAKE, MultipliedDetails, MultipliedSolution, QueueMachine, play_hands
from pipeline.games.odds import Chain, Odds, chances_of
from pipeline.games.solution import MOST_ACCOUNTS, OneStateHolds, Outline, Solution, StateAccount, States
from pipeline.games.ultimate_x.solver import BestX, XOutcomes, XRules, XStrategy, candidates, solve, solve_among
from pipeline.results import Number
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import kernel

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
    _candidates: Candidates | None = None

    @cached_property
    def best(self) -> BestX:
        return solve(self.bet.paytable)

    def outline(self, near: Solution | None) -> Outline:
        rules = XRules(self.bet.paytable)
        self._candidates = candidates(rules, near._candidates if isinstance(near, UltimateXSolution) else None)
        self.best = solve_among(rules, self._candidates)
        return super().outline(near)

    def listed(self) -> Mapping[str, int]:
        return {str(self.bet.plays + index): index for index in np.flatnonzero(self.best.strategy.chances).tolist()}

    def shortlist(self) -> tuple[Shortlist, Floats]:
        return self.best.shortlist, self.best.strategy.outcomes.line_chances

    def worths(self, line_chances: Floats) -> Callable[[int], Floats]:
        worths = XOutcomes(self.best.rules, line_chances).worths(self.best.values)
        return lambda index: worths[:, index]

    @property
    def _showing(self) -> tuple[int, ...]:
        return tuple(multipliers_showing(self.bet.showing))

    @property
    def index(self) -> int:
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
        is_charted = np.arange(len(rules.sums)) == self.index
        outcomes = XOutcomes(rules, np.vstack([lines, best.outcomes.line_chances]))
        return XStrategy(outcomes, np.vstack([np.outer(shares, is_charted), best.shares * ~is_charted]))

    def dealer(self, holds: Ints | None) -> Dealer:
        best = self.best
        if holds is not None:
            return self.dealer_with(self.figures_with(holds), _play, np.array([holds] * len(best.values), np.uint8))
        picks, _ = best.shortlist.contests.places(best.strategy.outcomes.worths(best.values))
        return self.dealer_with(self.figures, _play, np.array(list(map(best.shortlist.holds_in, picks.T)), np.uint8))

    def _outcomes_of(self, holds: Ints) -> tuple[Floats, Floats]:
        """Their line chances, and how often each is played."""
        rules = self.best.rules
        shares, lines = chances_of(rules.table, rules.pricing, rules.table.outcomes_of(holds))
        return lines, shares

    def _figures_of(self, strategy: XStrategy, rtp_error: float) -> Figures:
        ordinary, plays, left = self.best.rules.ordinary_rtp, self.bet.plays, None
        if self.bet.state is not None:
            win = ordinary * sum(self._showing)
            left = LeftMultipliers(self._showing, win / plays, win - plays, float(strategy.evaluated[1][self.index]))
        settings = self.bet.variant.settings_in_words()
        details = UltimateXDetails(
            self.bet.variant.name, plays, strategy.mean_multiplier, ordinary, left, settings=settings
        )
        return replace(strategy.figures(rtp_error), details=details)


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
