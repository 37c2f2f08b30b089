"""A solved game of rules, behind the interface that every game has.

Only `solve` is slow. It gives each state's value, and those make the `Strategy` from which every other answer is read:
figures by details.py, the holds of a deal by advice.py, odds for risk by chain.py, and real play by playing.py.
A game with no counters has one state whose value is 0, so its holds can be ranked without solving anything.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from pipeline import notices
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, card_name
from pipeline.engine import long_run
from pipeline.engine.figures import Figures
from pipeline.engine.holds import RankedHolds
from pipeline.engine.pricing import Pricing
from pipeline.engine.tables import DrawTable
from pipeline.errors import InputError
from pipeline.games.dealer import Dealer
from pipeline.games.memory import SlowSolution, Stored, chart_pricing
from pipeline.games.odds import Chain
from pipeline.games.solution import (
    MOST_ACCOUNTS,
    Cabinet,
    Outline,
    Solution,
    StateAccount,
    StateHolds,
    States,
)
from pipeline.games.variant import Bet
from pipeline.paytable.model import MAX_COINS
from pipeline.results import Number
from pipeline.runtime import cache
from pipeline.runtime.arrays import Floats, Ints
from pipeline.units.executors import Rounds

from . import moments, solver
from .advice import advise, holds_by_state
from .chain import chain_of
from .details import RulesDetails, figures_of
from .model import Model, Opening
from .playing import RulesCabinet, rules_dealer
from .rule import ONE
from .solver import Space, SteadyState, Strategy
from .variant import GameOfRules


class Best(NamedTuple):
    space: Space
    steady: SteadyState
    figures: Figures


class RulesSolution(SlowSolution[Best]):
    hold_depends_on = "which suits its rules name"

    def __init__(self, bet: Bet) -> None:
        super().__init__(bet)
        self.settings = cast(GameOfRules, bet.variant)
        self.counters = self.settings.states
        self._code = cast(int, bet.showing or 0)
        self.has_quick_quads = self.settings.quick_quads is not None

    @property
    def model(self) -> Model:
        return solver.chooser_for(self.game).model

    # Solving.

    def solve(self, rounds: Rounds | None, stored: Stored | None, guess: Floats | None = None) -> Best:
        """`guess` has a value for every code."""
        if stored:
            guess = np.zeros(self.counters.state_count)
            guess[list(map(self.counters.parse_state, stored.values))] = np.array([*stored.values.values()]) * MAX_COINS
        space, steady = solver.solve(self.game, rounds, guess)
        if stored and stored.bears_out(steady.rtp, steady.error):
            steady = steady._replace(rtp=stored.rtp, error=stored.error)
        return Best(space, steady, figures_of(Strategy(self.game, space, steady.values), steady, rounds))

    def wait_in_words(self) -> str:
        return f"up to {self.counters.state_count:,} states, which takes a while"

    @cached_property
    def strategy(self) -> Strategy:
        if self.counters.state_count == 1:  # Then no value is needed, and so no figure.
            return Strategy(self.game, solver.space_of(self.game), np.zeros(1))
        return Strategy(self.game, self.best.space, self.best.steady.values)

    @property
    def _index(self) -> int:
        """Of the bet's state, among those that play can reach."""
        index = self.strategy.space.index_of(self._code)
        if index is None:
            raise InputError(f"the rules never lead to the state {self.counters.format_state(self.bet.showing)}.")
        return index

    # Figures.

    @cached_property
    def figures(self) -> Figures:
        figures = self._in_own_words(self.best.figures)
        if self.bet.state is None:
            return figures
        profit = None if figures.rtp + self.bet.paytable.cashback >= 1 else float(self._profits()[self._index])
        details = cast(RulesDetails, figures.details)
        details = replace(details, state_value=self.state_value, state_profit=profit, worth_playing=profit != 0)
        return replace(figures, details=details)

    def outline(self, near: Solution | None) -> Outline:
        if self.counters.state_count == 1:
            return moments.outline(solver.chooser_for(self.game, is_exact=False))
        self.keep(self.solve(None, None, self._guess_from(near)))
        return super().outline(near)

    def rtp_from(self, near: Solution | None) -> Number:
        if self.counters.state_count == 1 or self.settings.is_lengthy:
            return super().rtp_from(near)
        best = solver.iterate(self.game, None, self._guess_from(near), only_rtp=True)
        self.strategy = Strategy(self.game, solver.space_of(self.game), best.values)
        return best.rtp

    def _guess_from(self, near: Solution | None) -> Floats | None:
        """The values of a like game, whose shortlists are borrowed too where their order settles no tie."""
        if not isinstance(near, RulesSolution) or near.counters.state_count != self.counters.state_count:
            return None
        if self.counters.state_count <= solver.MOST_STATES_IN_DETAIL:
            solver.chooser_for(self.game).shortlists.borrow(solver.chooser_for(near.game).shortlists)
        return near.strategy.by_code(near.strategy.values)

    def _in_own_words(self, figures: Figures) -> Figures:
        """A solution is shared by all files that mean the same."""
        details, settings = cast(RulesDetails, figures.details), self.settings
        rules = (
            replace(rule, settings=words) for rule, words in zip(details.rules, settings.rules_in_words(), strict=True)
        )
        details = replace(details, name=settings.name, rules=tuple(rules), settings=settings.settings_in_words())
        return replace(figures, details=details)

    def _profits_and_moves(self, strategy: Strategy) -> tuple[Floats, Any]:
        """A deal's mean win in each state, less its stake after cashback; and where it leads."""
        wins, moves = strategy.one_deal()
        return wins - strategy.stakes * float(1 - self.bet.paytable.cashback), moves

    def _profits(self) -> Floats:
        """(states,) in five-coin bets, to a player who finds the machine so and leaves at the best time."""

        def stop_at_the_best_time() -> Floats:
            profits, moves = self._profits_and_moves(self.strategy)
            return long_run.with_stopping(moves, profits) / MAX_COINS

        if not self.settings.is_lengthy:
            return stop_at_the_best_time()
        return cache.cached(__name__, f"{self.cache_key} {self.bet.paytable.cashback} profits", stop_at_the_best_time)

    @property
    def state_value(self) -> float:
        return self._at_start(self.strategy.values) / MAX_COINS

    def _at_start(self, values: Floats) -> float:
        """The mean of these (states,) over the states that a session may start in."""
        space = self.strategy.space
        return sum(float(values[space.index_of(code)]) * chance for code, chance in self._opening())

    def head_start(self, holds: Ints | None = None) -> float:
        strategy = self._playing(holds)
        stakes = strategy.stakes
        if len(stakes) == 1 or (holds is None and stakes.min() == stakes.max()):
            return super().head_start()
        # The usual values are the best play's, and charge a stake only what it returns. A session pays it in full.
        profits, moves = self._profits_and_moves(strategy)
        _, values = long_run.evaluate(moves, profits, np.ones(len(stakes)))
        return (self._at_start(values) - float(long_run.stationary(moves) @ values)) / MAX_COINS

    def states(self) -> States:
        if self.counters.state_count == 1:
            return States()
        space, steady, _ = self.best
        return States(
            list(map(self.counters.format_state, space.codes.tolist())), steady.chances, steady.values / MAX_COINS
        )

    def accounts(self, holds: Ints | None) -> Iterator[StateAccount]:
        codes = self.strategy.space.codes
        if 1 < len(codes) <= MOST_ACCOUNTS:
            steady, names = self._steady(self._playing(holds)), map(self.counters.format_state, codes.tolist())
            yield from map(
                StateAccount, names, steady.chances.tolist(), self.strategy.stakes.tolist(), steady.wins.tolist()
            )

    def game_hit_frequency(self, holds: Ints | None) -> float | None:
        strategy = self._playing(holds)
        if strategy.stakes.all():
            return None
        return moments.game_hit_frequency(strategy, self._steady(strategy).chances)

    def _steady(self, strategy: Strategy) -> SteadyState:
        is_known = self.model.is_exact or strategy is self.strategy
        return self.best.steady if is_known else solver.evaluate(strategy)

    def holds_by_state(self, of_first: bool) -> Iterator[StateHolds]:
        return holds_by_state(self.strategy, of_first)

    @property
    def deck(self) -> Deck:
        return self.model.scorer.game.deck

    # One deal.

    @property
    def depends_on_rolls(self) -> bool:
        rolled = (rule for rule in self.model.early.values() if rule.shows_a_roll)
        return any(rule.multiply or rule.extra_plays or rule.pays for rule in rolled)

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        """Four cards are first given their Dream Card."""
        if len(deal) < HAND_SIZE:
            net = RulesSolution(self.bet.net)
            ((_, choices),) = net.strategy.play([np.array([net._index])])
            deal = [*deal, choices[0].dreams[0].fifth(deal)]
            notices.tell(f"The Dream Card for these four is {card_name(deal[-1])}.")
        return advise(self.strategy, deal, self._code, self.bet.rolled)

    # By a chart.

    @property
    def table(self) -> DrawTable:
        if self.model.scorer.game.deck != self.bet.paytable.deck:
            raise self.no_chart()
        return self.model.hands.table

    @cached_property
    def pricing(self) -> Pricing:
        """The mean, over all situations or those of the bet's state, of what each kind of hand adds on one play."""
        strategy, worths, weight = self.strategy, np.zeros(len(self.table.categories)), 0.0
        is_one = self.bet.state is not None or len(strategy.values) == 1
        chances = np.eye(1, len(strategy.values), self._index)[0] if is_one else self.best.steady.chances
        for block, batch, prices, shares in strategy.played(
            strategy.blocks(np.flatnonzero(chances > 1e-7 * chances.max()))
        ):
            rows = shares.mean(np.ones((len(shares.outcomes), 1)))[:, 0] * batch.origins.total(chances[block])
            worths += rows @ batch.endings.prices_apart(prices)[:, : len(worths)]
            weight += rows @ batch.factors if self.bet.state is not None else 0
        stake = weight * MAX_COINS or float(chances @ strategy.stakes)
        pays = self.model.pays(())
        return chart_pricing(
            Pricing(np.array(pays.line_of), np.zeros(0, int), 1, len(pays.by_line) + 1), worths / stake
        )

    def figures_with(self, holds: Ints) -> Figures:
        return self._figures_of(self._playing(holds))

    def _figures_of(self, strategy: Strategy) -> Figures:
        return self._in_own_words(figures_of(strategy, self._steady(strategy), None))

    def _playing(self, holds: Ints | None) -> Strategy:
        """The strategy with a chart's holds, or else the best."""
        if holds is None:
            return self.strategy
        if len(holds) != len(self.table.classes):
            raise self.no_chart()
        only_state = self._index if self.bet.charts_its_state else None
        return replace(self.strategy, chart=np.asarray(holds), charted_state=only_state)

    # What needs the whole distribution.

    def chain(self, holds: Ints | None = None) -> Chain | None:
        self.model.need_distribution()
        return chain_of(self._playing(holds), self._opening())

    def _opening(self) -> Opening:
        return self.model.opening if self.bet.state is None else [(int(self.strategy.space.codes[self._index]), ONE)]

    def dealer(self, holds: Ints | None) -> Dealer:
        self.model.need_distribution()
        strategy = RulesSolution(self.bet.net)._playing(holds)
        if self.bet.net != self.bet and self.model.is_single:  # The holds that are best after tax, paid before it.
            expected = self._figures_of(replace(strategy, is_gross=True))
        else:
            expected = self.figures if holds is None else self.figures_with(holds)
        return rules_dealer(self.bet, expected, strategy, self._opening())

    def cabinet(self) -> Cabinet:
        self.model.need_distribution()
        return RulesCabinet(self, self.strategy, self._opening())
