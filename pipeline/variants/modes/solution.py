from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import cast

import numpy as np

from pipeline.engine.figures import Details, Figures
from pipeline.engine.holds import RankedHolds, rank_deal
from pipeline.engine.pricing import Pricing
from pipeline.paytable.amounts import format_percent
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.results import Number
from pipeline.runtime.arrays import Ints
from pipeline.variants.cabinet import Cabinet
from pipeline.variants.dealer import Dealer
from pipeline.variants.memory import MemoryCabinet, chart_pricing, rank_by_worth
from pipeline.variants.modes.dealer import ModesDealer
from pipeline.variants.modes.solver import ModeRules, ModeStrategy, solve
from pipeline.variants.modes.variant import Modes
from pipeline.variants.odds import Chain, Odds, chances_of
from pipeline.variants.solution import Charted, Metered, Simulated, States, Trained


@dataclass(frozen=True)
class ModeShare:
    mode: str
    bet: int
    share_of_deals: Number
    share_of_return: Number
    value: float  # Of entering it, in five-coin bets above the first mode.


@dataclass(frozen=True, repr=False)
class ModesDetails(Details):
    modes: tuple[ModeShare, ...]
    mean_bet: Number  # In coins a deal, on each play.
    note: str | None
    state_value: float | None  # Of the state asked about.

    headline = ("name", "modes", "mean_bet")

    def facts(self) -> list[tuple[str, str]]:
        facts = [
            (
                f"Mode {each.mode}",
                f"{format_percent(each.share_of_deals, 4):>9} of deals, "
                f"{format_percent(each.share_of_return, 4):>9} of the return",
            )
            for each in self.modes
        ]
        facts.append(("Mean bet", f"{float(self.mean_bet):.6g} coins a deal"))
        if self.state_value is not None:
            facts.append(("This mode", f"{self.state_value:+.4f} five-coin bets against the first"))
        return facts + [("Note", self.note or "")] * bool(self.note)


class ModesSolution(Charted, Simulated, Trained, Metered):
    @property
    def best(self) -> ModeStrategy:
        return solve(self.bet.paytable).strategy

    @property
    def rules(self) -> ModeRules:
        return self.best.rules

    @property
    def _state(self) -> int:
        return self.rules.states.index(str(self.bet.showing))

    @cached_property
    def figures(self) -> Figures:
        return self._figures_of(self.best)

    def states(self) -> States:
        return States(self.rules.states, self.best.chances.astype(float), self.best.values * self.bet.plays)

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        paytable = self.rules.paytables[self._state]
        worths = self.rules.worths(self.best.values)[self._state]
        if self.rules.is_exact:
            return rank_deal(paytable, MAX_COINS, deal, self.bet.plays)
        return rank_by_worth(paytable, deal, lambda line_chances: line_chances @ worths)

    @cached_property
    def pricing(self) -> Pricing:
        """For one state, as if its multiplier were 1. For all, their mean."""
        rules, state = self.rules, self._state
        by_line = rules.worths(self.best.values)
        worths = np.array([row[pricing.line_of] for row, pricing in zip(by_line, rules.pricings, strict=True)])
        if self.bet.state is not None:
            return chart_pricing(rules.pricings[state], worths[state] / float(rules.modes[state].multiplier))
        return chart_pricing(rules.pricings[0], self.best.chances.astype(float) @ worths / float(self.figures.stake))

    def figures_with(self, holds: Ints) -> Figures:
        return self._figures_of(self._playing(holds))

    def chain(self, holds: Ints | None = None) -> Chain:
        rules, strategy = self.rules, self._playing(holds)
        odds = [
            Odds.by_line(
                paytable.face_pays(),
                MAX_COINS,
                chances_of(rules.table, pricing, rules.table.outcomes_of(held)),
                self.bet.plays,
            )
            for pricing, paytable, held in zip(rules.pricings, rules.paytables, strategy.holds, strict=True)
        ]
        stakes = [mode.bet * self.bet.plays for mode in rules.modes]
        return Chain.led_by_lines(stakes, odds, rules.follows.astype(float), self._state)

    def dealer(self, holds: Ints | None) -> Dealer:
        net = ModesSolution(self.bet.net)
        strategy = net._playing(holds)
        gross = self._figures_of(ModeStrategy(self.rules, strategy.holds))
        return ModesDealer(self.bet, (gross, net._figures_of(strategy)), strategy)

    def cabinet(self) -> Cabinet:
        return ModesCabinet(self)

    def _playing(self, holds: Ints | None) -> ModeStrategy:
        """These holds in the bet's state, with the best play in others; or with no state, in all."""
        if holds is None:
            return self.best
        charted = range(len(self.rules.states)) if self.bet.state is None else [self._state]
        return ModeStrategy(self.rules, [holds if n in charted else best for n, best in enumerate(self.best.holds)])

    def _figures_of(self, strategy: ModeStrategy) -> Figures:
        settings, plays = cast(Modes, self.bet.variant), self.bet.plays
        figures = strategy.figures(plays, solve(self.bet.paytable).rtp_error)
        values = strategy.values * plays
        chances = strategy.chances.tolist()
        wins = (strategy.chances * strategy.wins).tolist()
        shares = []
        for mode in settings.modes:
            own = slice(first := self.rules.states.index(mode.states[0]), first + len(mode.states))
            of_return = sum(wins[own]) / (sum(wins) or 1)
            shares.append(ModeShare(mode.name, mode.bet, sum(chances[own]), of_return, float(values[first])))
        value = None if self.bet.state is None else float(values[self._state])
        details = ModesDetails(settings.name, tuple(shares), figures.stake * MAX_COINS, settings.note, value)
        return replace(figures, details=details)


class ModesCabinet(MemoryCabinet):
    def __init__(self, solution: ModesSolution) -> None:
        super().__init__(solution)
        self._settings = cast(Modes, self.bet.variant)

    @property
    def stake(self) -> int:
        return self._settings.mode_of[str(self.state)].bet * self.bet.plays

    @property
    def paytable(self) -> Paytable:
        rules = solve(self.bet.paytable).strategy.rules
        return rules.paytables[rules.states.index(str(self.state))]

    def settle(self, lines: Sequence[int], rng: random.Random) -> list[Fraction]:
        pays = super().settle(lines, rng)
        following = self._settings.following(self.bet.paytable)[str(self.state)][lines[0]]
        self.state = rng.choices(list(following), list(map(float, following.values())))[0]
        return pays
