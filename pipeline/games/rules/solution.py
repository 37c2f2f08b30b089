"""A solved game of rules."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, NamedTuple, cast

import numpy as np

from pipeline import notices
from pipeline.cards.notation import HAND_SIZE, card_name
from pipeline.cards.subsets import hand_numbers
from pipeline.engine import long_run
from pipeline.engine.figures import Award, Figures, PrizeChance, RuleShare, best_figures
from pipeline.engine.holds import RankedHolds
from pipeline.engine.pricing import Pricing
from pipeline.engine.tables import DrawTable
from pipeline.errors import InputError
from pipeline.games.dealer import Dealer
from pipeline.games.memory import SlowSolution, Stored, by_hand, chart_pricing, frequencies
from pipeline.games.odds import Chain
from pipeline.games.rules import moments, solver
from pipeline.games.rules.advice import advise
from pipeline.games.rules.chain import chain_of
from pipeline.games.rules.details import ModeShare, RulesDetails
from pipeline.games.rules.listing import holds_by_state
from pipeline.games.rules.model import Model
from pipeline.games.rules.playing import RulesCabinet, rules_dealer
from pipeline.games.rules.solver import SteadyState, Strategy
from pipeline.games.rules.states import Space
from pipeline.games.rules.variant import GameOfRules
from pipeline.games.solution import (
    MOST_ACCOUNTS,
    Cabinet,
    OneStateHolds,
    Outline,
    Solution,
    StateAccount,
    StateHolds,
    States,
)
from pipeline.games.variant import Bet
from pipeline.paytable.model import MAX_COINS
from pipeline.runtime import cache
from pipeline.runtime.arrays import Floats, Ints
from pipeline.units.rounds import Rounds


class Best(NamedTuple):
    space: Space
    steady: SteadyState
    figures: Figures


class RulesSolution(SlowSolution[Best]):
    hold_depends_on = "which suits its rules name"

    def __init__(self, bet: Bet) -> None:
        super().__init__(bet)
        self.settings = cast(GameOfRules, bet.variant)
        self.has_quick_quads = self.settings.quick_quads is not None

    @property
    def model(self) -> Model:
        return solver.chooser_for(self.game).model

    # Solving.

    def solve(self, rounds: Rounds | None, stored: Stored | None, guess: Floats | None = None) -> Best:
        """`guess` has a value for every code."""
        if stored:
            guess = np.zeros(self.settings.state_count)
            guess[list(map(self.settings.parse_state, stored.values))] = np.array([*stored.values.values()]) * MAX_COINS
        space, steady = solver.solve(self.game, rounds, guess)
        if stored and stored.bears_out(steady.rtp, steady.error):
            steady = steady._replace(rtp=stored.rtp, error=stored.error)
        return Best(space, steady, self._measure(Strategy(self.game, space, steady.values), steady, rounds))

    def wait_in_words(self) -> str:
        return f"up to {self.settings.state_count:,} states, which takes a while"

    @cached_property
    def strategy(self) -> Strategy:
        if self.settings.state_count == 1:  # Then no value is needed, and so no figure.
            return Strategy(self.game, solver.space_of(self.game), np.zeros(1))
        return Strategy(self.game, self.best.space, self.best.steady.values)

    @property
    def _place(self) -> int:
        place = self.strategy.space.place_of(cast(int, self.bet.showing or 0))
        if place is None:
            raise InputError(f"the rules never lead to the state {self.settings.format_state(self.bet.showing)}.")
        return place

    # Figures.

    @cached_property
    def figures(self) -> Figures:
        figures = self.best.figures
        details = self._in_own_words(figures)
        if self.bet.state is not None:
            profit = None if figures.rtp + self.bet.paytable.cashback >= 1 else float(self._profits()[self._place])
            details = replace(details, state_value=self.state_value, state_profit=profit, worth_playing=profit != 0)
        return replace(figures, details=details)

    def outline(self, near: Solution | None) -> Outline:
        if self.settings.state_count == 1:
            return moments.outline(solver.quick_chooser(self.game))
        is_alike = isinstance(near, RulesSolution) and near.settings.state_count == self.settings.state_count
        guess = cast(RulesSolution, near).strategy if is_alike else None
        self.keep(self.solve(None, None, guess.by_code(guess.values) if guess else None))
        return super().outline(near)

    def _in_own_words(self, figures: Figures) -> RulesDetails:
        """A solution is shared by all files that mean the same."""
        details, settings = cast(RulesDetails, figures.details), self.settings
        rules = (
            replace(rule, settings=words) for rule, words in zip(details.rules, settings.rules_in_words(), strict=True)
        )
        return replace(details, name=settings.name, rules=tuple(rules), settings=settings.settings_in_words())

    def _profits(self) -> Floats:
        def stop_at_the_best_time() -> Floats:
            steady, stakes = self.best.steady, self.model.stakes(self.best.space.codes)
            moves = self.strategy.make_pass(None).moves
            return (
                long_run.with_stopping(moves, steady.wins - stakes * float(1 - self.bet.paytable.cashback)) / MAX_COINS
            )

        if not self.settings.is_lengthy:
            return stop_at_the_best_time()
        return cache.cached(__name__, f"{self.cache_key} {self.bet.paytable.cashback} profits", stop_at_the_best_time)

    @property
    def state_value(self) -> float:
        return self._at_start(self.strategy.values) / MAX_COINS

    def _at_start(self, values: Floats) -> float:
        """The mean of these (states,) over the states that a session may start in."""
        space = self.strategy.space
        return sum(float(values[space.place_of(code)]) * chance for code, chance in self._opening())

    def head_start(self, holds: Ints | None = None) -> float:
        strategy = self._playing(holds)
        stakes = self.model.stakes(strategy.space.codes)
        if len(stakes) == 1 or (holds is None and stakes.min() == stakes.max()):
            return super().head_start()
        # The usual values are the best play's, and charge a stake only what it returns. A session pays it in full.
        worths, moves, _ = strategy.make_pass(None)
        profits = worths - moves @ strategy.values - stakes * float(1 - self.bet.paytable.cashback)
        _, values = long_run.evaluate(moves, profits, np.ones(len(stakes)))
        return (self._at_start(values) - float(long_run.stationary(moves) @ values)) / MAX_COINS

    def states(self) -> States:
        if self.settings.state_count == 1:
            return States()
        space, steady, _ = self.best
        return States(
            list(map(self.settings.format_state, space.codes.tolist())), steady.chances, steady.values / MAX_COINS
        )

    def accounts(self, holds: Ints | None) -> Iterator[StateAccount]:
        codes = self.strategy.space.codes
        if 1 < len(codes) <= MOST_ACCOUNTS:
            steady, names = self._steady(self._playing(holds)), map(self.settings.format_state, codes.tolist())
            yield from map(
                StateAccount, names, steady.chances.tolist(), self.model.stakes(codes).tolist(), steady.wins.tolist()
            )

    def game_hit_frequency(self, holds: Ints | None) -> float | None:
        strategy = self._playing(holds)
        if self.model.stakes(strategy.space.codes).all():
            return None
        from pipeline.games.rules.paid_games import game_hit_frequency

        return game_hit_frequency(strategy, self._steady(strategy).chances)

    def _steady(self, strategy: Strategy) -> SteadyState:
        is_known = self.model.is_exact or strategy is self.strategy
        return self.best.steady if is_known else solver.evaluate(strategy, None)

    def holds_by_state(self) -> Iterator[StateHolds]:
        return holds_by_state(self.strategy)

    def _measure(self, strategy: Strategy, steady: SteadyState, rounds: Rounds | None) -> Figures:
        model, plays, paytable = self.model, self.bet.plays, self.bet.paid_from
        work = partial(moments.measure, strategy, steady)
        places = strategy.by_likeness(np.flatnonzero(steady.chances))
        totals, award = moments.merge(strategy.spread(work, rounds, places))
        stakes = model.stakes(strategy.space.codes)
        stake = Fraction(int(stakes[0])) if stakes.min() == stakes.max() else float(steady.chances @ stakes)
        mean, unit = totals["win"], plays * MAX_COINS**2
        variance, covariance, long_run_variance = (totals["square"] - mean**2) / unit, None, totals.get("swing")
        if model.has_plays_alike:
            variance, covariance = ((totals[each] - (mean / plays) ** 2) / MAX_COINS**2 for each in ("own", "paired"))
        if model.unknown_distribution():
            variance = covariance = long_run_variance = None
        chances, total = totals["lines"].tolist(), None
        if model.is_exact:
            total = math.lcm(
                paytable.deck.deal_count * model.hands.table.scale, *(each.denominator for each in chances)
            )
        rtp = mean / stake if model.is_exact else steady.rtp
        is_top_known = not any(rule.has_mean for rule in model.rules)
        return Figures(
            frequencies(paytable, chances, total),
            _plain(rtp),
            _plain(totals["hits"]),
            _plain(variance),
            _plain(covariance),
            total,
            stake=stake / (plays * MAX_COINS),
            unpayable=model.unpayable(),
            details=self._details(strategy, steady, totals, stake),
            rtp_error=steady.error,
            long_run_variance=long_run_variance and float(long_run_variance) / unit,
            line_wins=by_hand(paytable, (totals["line wins"] / (plays * MAX_COINS)).tolist()),
            top_award=Award(_plain(award.coins), _plain(award.chance), award.hand_ids) if is_top_known else None,
            deals_per_game=Fraction(1) if stakes.all() else 1 / float(steady.chances @ (stakes > 0)),
        )

    def _details(self, strategy: Strategy, steady: SteadyState, totals: moments.Totals, stake: Any) -> RulesDetails:
        settings, won = self.settings, totals["win"]
        ordinary = win_with_card = None
        if settings.dream_rate and settings == GameOfRules(
            dream_rate=settings.dream_rate, own_bet=settings.own_bet, plays=settings.plays
        ):
            ordinary = best_figures(self.bet.paytable, MAX_COINS).rtp
            win_with_card = ordinary + (won / (self.bet.plays * MAX_COINS) - ordinary) / settings.dream_rate
        return RulesDetails(
            *(
                settings.name,
                tuple(self._rules(totals, stake)),
                tuple(self._modes(strategy.space, steady)),
                len(steady.values),
                stake / self.bet.plays,
            ),
            *(_plain(totals["plain"] / stake), ordinary, settings.dream_rate, win_with_card),
        )

    def _rules(self, totals: moments.Totals, stake: Any) -> Iterator[RuleShare]:
        model = self.model
        plays_are_known = not any(rule.extra_plays and rule.extra_plays.is_mean for rule in model.rules)
        for number, rule in enumerate(self.settings.rules, len(model.rules) - len(self.settings.rules)):
            share, times = totals["share", number], _plain(totals["times", number])
            prizes = rule.prize.chances if rule.prize and not rule.prize.is_mean else ()
            yield RuleShare(
                rule.name,
                "",
                _plain(totals["fires", number]) if plays_are_known or not model.is_late(rule) else None,
                _plain(share / stake),
                _plain(share / (totals["win"] or 1)),
                times,
                tuple(PrizeChance(coins, chance * times) for coins, chance in prizes),
            )

    def _modes(self, space: Space, steady: SteadyState) -> Iterator[ModeShare]:
        model, states, wins = self.model, self.settings.mode_states, steady.chances * steady.wins
        for mode in self.settings.modes if states else ():
            entry, places = states.index(mode.states[0]), model.places(space.codes, len(model.sizes) - 1)
            is_in = (entry <= places) & (places < entry + len(mode.states))
            value = steady.values[np.argmax(places == entry)] / MAX_COINS
            yield ModeShare(
                mode.name,
                mode.bet,
                float(steady.chances @ is_in),
                float(wins @ is_in / (wins.sum() or 1)),
                float(value),
            )
        for name, chance, share in self.settings.memoryless_shares():
            yield ModeShare(name, self.settings.usual_bet, chance, share, 0)

    # One deal.

    @property
    def depends_on_rolls(self) -> bool:
        early = (rule for rule in self.model.rules if not self.model.is_late(rule))
        return any(
            (rule.is_random or rule.has_mean) and (rule.multiply or rule.extra_plays or rule.pays) for rule in early
        )

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        if len(deal) < HAND_SIZE:
            net = RulesSolution(self.bet.net)
            ((_, _, (dreams,)),) = net.strategy.play([np.array([net._place])])
            deal = [*deal, int(dreams.cards[hand_numbers(np.array([deal]))[0]])]
            notices.tell(f"The Dream Card for these four is {card_name(deal[-1])}.")
        return advise(self.strategy, deal, cast(int, self.bet.showing or 0), self.bet.rolled)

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
        chances = np.eye(1, len(strategy.values), self._place)[0] if is_one else self.best.steady.chances
        for block, choices, _ in strategy.play(
            strategy.blocks(np.flatnonzero(chances > 1e-7 * chances.max())), strategy.for_totals
        ):
            for choice in choices:
                for batch, prices, shares in choice.played():
                    rows = shares.mean(np.ones((len(shares.outcomes), 1)))[:, 0] * chances[block][batch.rows.start]
                    worths += rows @ batch.endings.prices_apart(prices)[:, : len(worths)]
                    weight += rows @ batch.factors if self.bet.state is not None else 0
        stake = weight * MAX_COINS or float(chances @ self.model.stakes(strategy.space.codes))
        pays = self.model.pays(())
        return chart_pricing(
            Pricing(np.array(pays.line_of), np.zeros(0, int), 1, len(pays.by_line) + 1), worths / stake
        )

    def figures_with(self, holds: Ints) -> Figures:
        return self._figures_of(self._playing(holds))

    def _figures_of(self, strategy: Strategy) -> Figures:
        figures = self._measure(strategy, self._steady(strategy), None)
        return replace(figures, details=self._in_own_words(figures))

    def _playing(self, holds: Ints | None) -> Strategy:
        if holds is None:
            return self.strategy
        if len(holds) != len(self.table.classes):
            raise self.no_chart()
        only_state = self._place if isinstance(holds, OneStateHolds) else None
        return replace(self.strategy, chart=np.asarray(holds), charted_state=only_state)

    # What needs the whole distribution.

    def _with_distribution(self) -> Model:
        if unknown := self.model.unknown_distribution():
            raise unknown
        return self.model

    def chain(self, holds: Ints | None = None) -> Chain | None:
        self._with_distribution()
        return chain_of(self._playing(holds), self._opening())

    def _opening(self) -> list[tuple[int, Fraction]]:
        """The codes that a session may start in."""
        return (
            self.model.opening
            if self.bet.state is None
            else [(int(self.strategy.space.codes[self._place]), Fraction(1))]
        )

    def dealer(self, holds: Ints | None) -> Dealer:
        self._with_distribution()
        strategy = RulesSolution(self.bet.net)._playing(holds)
        if (
            self.bet.net != self.bet and self.model.is_single
        ):  # The holds that are best after tax, at the pays before it.
            expected = self._figures_of(replace(strategy, is_gross=True))
        else:
            expected = self.figures if holds is None else self.figures_with(holds)
        return rules_dealer(self.bet, expected, strategy, self._opening())

    def cabinet(self) -> Cabinet:
        self._with_distribution()
        return RulesCabinet(self, self.strategy, self._opening())


def _plain(number: Any) -> Any:
    """A Fraction, or one of Python's own floats."""
    return None if number is None else float(number) if isinstance(number, float | np.floating) else Fraction(number)
