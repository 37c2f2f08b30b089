"""The figures of a game of rules, from its totals: those that all games have, and each rule's and mode's part.

Totals are coins for a whole deal. Here they become what a user reads: the return is the mean win over the mean stake,
and a variance is for one play, in five-coin bets. Super Times Pay takes 6 coins and pays from the five-coin column, so
its paytable alone returns five sixths of the ordinary game's return, and its one rule adds the rest.

A figure is None where it needs more than is known, as the variance does if a wheel has only a mean.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from pipeline.engine.figures import Details, Figures, PrizeChance, RuleShare, best_figures
from pipeline.games.memory import by_hand, frequencies
from pipeline.paytable.amounts import format_percent
from pipeline.paytable.model import MAX_COINS
from pipeline.results import Number
from pipeline.units.executors import Rounds

from .model import Model
from .modes import drawn_afresh
from .moments import RuleTotals, largest, measure, plain_number
from .rule import ONE
from .solver import SteadyState, Strategy
from .variant import GameOfRules


@dataclass(frozen=True)
class ModeShare:
    mode: str
    bet: int
    share_of_deals: Number
    share_of_return: Number
    value: float  # Of entering it, in five-coin bets above the first mode.


@dataclass(frozen=True, repr=False)
class RulesDetails(Details):
    rules: tuple[RuleShare, ...]
    modes: tuple[ModeShare, ...]
    states: int
    mean_bet: Number  # In coins a deal, on each play.
    paytable_rtp: Number  # What the lines' own pays add to the return. The rules and the modes add the rest.
    ordinary_rtp: Number | None  # Without the feature. Only for Dream Card, as are the next two.
    rate: Fraction | None
    win_with_card: Number | None  # The mean of a play that has one, in five-coin bets.
    # These three are for the state asked about. Amounts are in five-coin bets.
    state_value: float | None = None  # To one who plays on for ever, against the first state.
    state_profit: float | None = None  # To one who stops at the best time. None if the game is always worth playing.
    worth_playing: bool | None = None

    headline = ("name", "states", "mean_bet")

    def facts(self) -> list[tuple[str, str]]:
        facts = [*super().facts(), *((rule.name, f"{rule.settings}{_firing(rule)}") for rule in self.rules)]
        for mode in self.modes:
            deals, share = (format_percent(each, 4) for each in (mode.share_of_deals, mode.share_of_return))
            facts.append((f"Mode {mode.mode}", f"{deals:>9} of deals, {share:>9} of the return"))
        if self.states > 1:
            facts += [("States", f"{self.states:,}"), ("Mean bet", f"{float(self.mean_bet):.6g} coins a deal")]
        if self.win_with_card is not None and self.ordinary_rtp is not None:
            facts.append(("With a Dream Card", f"a play wins {float(self.win_with_card):.6f} five-coin bets"))
            facts.append(("Without the feature", format_percent(self.ordinary_rtp)))
        if self.state_value is not None:
            facts.append(("This state", f"{self.state_value:+.4f} five-coin bets against the first"))
            facts.append(("Worth playing", self._advice()))
        return facts

    def _advice(self) -> str:
        if self.state_profit is None:
            return "yes, as the game returns at least 100%"
        if not self.worth_playing:
            return "no: with the best time to stop, playing on still loses"
        return f"yes, for a profit of {self.state_profit:.4f} five-coin bets, stopping at a state that is not"


def _firing(rule: RuleShare) -> str:
    fires = "" if rule.chance is None else f"fires in {format_percent(rule.chance, 4)} of deals"
    adds = f"adds {format_percent(rule.rtp, 4)} to the return" if rule.rtp else ""
    return f". It {', and '.join(filter(None, [fires, adds]))}" if fires or adds else ""


def figures_of(strategy: Strategy, steady: SteadyState, rounds: Rounds | None) -> Figures:
    """The rules are not yet in words, as a solution is shared by all files that mean the same."""
    model, plays, stakes = strategy.model, strategy.bet.plays, strategy.stakes
    occur = strategy.by_likeness(np.flatnonzero(steady.chances))
    parts, awards = zip(*strategy.spread(partial(measure, strategy, steady), rounds, occur), strict=True)
    totals, paytable, unit = RuleTotals.sum(parts), model.paytable, plays * MAX_COINS**2
    stake = Fraction(int(stakes[0])) if stakes.min() == stakes.max() else float(steady.chances @ stakes)
    variance, covariance = (totals.square - totals.win**2) / unit, None
    long_run_variance = float(totals.swing) / unit if model.state_count > 1 else None
    if model.has_plays_alike:  # Then one play's variance, and the covariance of two, serve any number of plays.
        variance, covariance = (
            (each - (totals.win / plays) ** 2) / MAX_COINS**2 for each in (totals.own, totals.paired)
        )
    if model.unknown_distribution():
        variance = covariance = long_run_variance = None
    chances, combinations = totals.lines.tolist(), None
    if model.is_exact:
        draws = paytable.deck.deal_count * model.hands.table.scale
        combinations = math.lcm(draws, *(each.denominator for each in chances))
    is_top_known = not any(rule.has_mean for rule in model.rules)
    return Figures(
        frequencies(paytable, chances, combinations),
        plain_number(totals.win / stake if model.is_exact else steady.rtp),
        plain_number(totals.hits),
        plain_number(variance),
        plain_number(covariance),
        combinations,
        stake=stake / (plays * MAX_COINS),
        unpayable=model.unpayable(),
        details=_details(strategy, steady, totals, stake),
        rtp_error=steady.error,
        long_run_variance=long_run_variance,
        line_wins=by_hand(paytable, (totals.line_wins / (plays * MAX_COINS)).tolist()),
        top_award=largest([award for some in awards for award in some]) if is_top_known else None,
        deals_per_game=ONE if stakes.all() else 1 / float(steady.chances @ (stakes > 0)),
    )


def _details(strategy: Strategy, steady: SteadyState, totals: RuleTotals, stake: Any) -> RulesDetails:
    bet, settings = strategy.bet, strategy.model.settings
    rate, ordinary, win_with_card = settings.dream_rate, None, None
    # If the Dream Card is all that it has, the deals without one are ordinary, and the rest of the win is the card's.
    if rate and settings == GameOfRules(dream_rate=rate, own_bet=settings.own_bet, plays=settings.plays):
        ordinary = best_figures(bet.paytable, MAX_COINS).rtp
        win_with_card = ordinary + (totals.win / (bet.plays * MAX_COINS) - ordinary) / rate
    return RulesDetails(
        settings.name,
        rules=tuple(_rule_shares(strategy.model, totals, stake)),
        modes=tuple(_mode_shares(strategy, steady)),
        states=len(steady.values),
        mean_bet=stake / bet.plays,
        paytable_rtp=plain_number(totals.plain / stake),
        ordinary_rtp=ordinary,
        rate=rate,
        win_with_card=win_with_card,
    )


def _rule_shares(model: Model, totals: RuleTotals, stake: Any) -> Iterator[RuleShare]:
    plays_are_known = not any(rule.extra_plays and rule.extra_plays.is_mean for rule in model.rules)
    for number, rule in enumerate(model.settings.rules, len(model.modes.rules)):
        added, fires, times = (plain_number(each[number]) for each in (totals.added, totals.fires, totals.times))
        prizes = rule.prize.chances if rule.prize and not rule.prize.is_mean else ()
        yield RuleShare(
            rule.name,
            "",
            fires if plays_are_known or number in model.early else None,
            added / stake,
            added / plain_number(totals.win or 1),
            times,
            tuple(PrizeChance(coins, chance * times) for coins, chance in prizes),
        )


def _mode_shares(strategy: Strategy, steady: SteadyState) -> Iterator[ModeShare]:
    model, wins = strategy.model, steady.chances * steady.wins
    modes = model.settings.modes
    if afresh := dict(drawn_afresh(modes) or ()):  # They have no counter, and differ only in their multipliers.
        mean_multiplier = sum(afresh[mode.name] * mode.multiplier for mode in modes)
        for mode in modes:
            chance = afresh[mode.name]
            yield ModeShare(mode.name, mode.bet, chance, chance * mode.multiplier / mean_multiplier, 0)
    for mode, own in zip(modes, model.states.mode_rungs.values(), strict=False):
        rungs = model.rungs(strategy.space.codes, -1)
        is_in, value = np.isin(rungs, own), steady.values[np.argmax(rungs == own[0])] / MAX_COINS
        yield ModeShare(
            mode.name, mode.bet, float(steady.chances @ is_in), float(wins @ is_in / (wins.sum() or 1)), float(value)
        )
