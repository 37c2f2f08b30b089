"""The smallest meter that reaches a return, and how the strategy changes on the way there."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pipeline.cards.notation import format_held
from pipeline.engine.optimizer import optimize
from pipeline.engine.pricing import price_paytable
from pipeline.engine.tables import DrawTable, load_table
from pipeline.errors import InputError
from pipeline.games.registry import place_bet
from pipeline.games.variant import Bet
from pipeline.games.wins import net_figures
from pipeline.paytable.amounts import format_percent
from pipeline.results import Number
from pipeline.runtime.arrays import Floats, Ints

_FIRST_GUESS = 20_000  # Coins.
_MOST_GUESSES = 16  # Then halving takes over.


@dataclass(frozen=True)
class StrategyChange:
    meter_coins: int  # The lowest meter at which the new hold is best.
    deals: int  # How many deals change there.
    deal: str  # The commonest of them.
    hold_before: str
    hold_after: str


class _Played(NamedTuple):
    coins: int  # On the meter.
    pays: Floats  # (categories,)
    holds: Ints  # (classes,) the best


@dataclass(frozen=True)
class Meter:
    """One line of a paytable as a progressive meter, in whole coins at the largest bet."""

    bet: Bet
    hand: str

    @property
    def current(self) -> int:
        return math.floor(self.bet.paid_from.line(self.hand).pays[-1] * self.bet.paid_coins)

    def at(self, coins: int) -> Bet:
        paytable = self.bet.variant.with_meter(self.bet.paytable, self.hand, Fraction(coins))
        return replace(place_bet(paytable, None, self.bet.plays), is_trial=True)

    def net_return(self, coins: int) -> Number:
        return net_figures(self.at(coins)).rtp + self.bet.paytable.cashback

    def reaching(self, target: Fraction) -> list[range]:
        """The runs of meters whose return is at least the target. A tax threshold can end one."""
        runs: list[range] = []
        for bracket in self._brackets():
            # No deduction starts inside a bracket, so there the return never falls as the meter climbs.
            reached = range(_first_reaching(lambda coins: self.net_return(coins) - target, bracket), bracket.stop)
            if runs and reached and runs[-1].stop == reached.start:
                reached = range(runs.pop().start, reached.stop)
            runs += [reached] if reached else []
        if not runs:
            best = max(self.net_return(bracket[-1]) for bracket in self._brackets())
            raise InputError(
                f"no meter on {self.bet.paid_from.line(self.hand).pattern.name} reaches {format_percent(target, 4)}. "
                f"Up to the limit of {self.bet.variant.most_pay:,} a coin, "
                f"the best return is {format_percent(best, 4)}."
            )
        return runs

    def strategy_changes(self, low: int, high: int) -> list[StrategyChange]:
        """Every meter above `low`, up to `high`, at which some deal's best hold changes."""
        table = load_table(self.bet.paytable.game)
        # Values are straight lines except at a threshold, or where the meter passes another line's pay.
        bends = {bracket.start for bracket in self._brackets()}
        bends |= {math.ceil(pay * self.bet.paid_coins) for pay in self.bet.paytable.pays()}
        stops = sorted({low, high} | {near for bend in bends for near in (bend - 1, bend) if low < near < high})
        played = [self._played(table, coins) for coins in stops]
        return [change for low, high in pairwise(played) for change in self._changes(table, low, high)]

    def _changes(self, table: DrawTable, low: _Played, high: _Played) -> Iterator[StrategyChange]:
        """On straight lines, a hold that is best at both ends is best between them."""
        before, after = table.outcomes_of(low.holds), table.outcomes_of(high.holds)
        rows = np.flatnonzero(before != after)
        if len(rows) and high.coins - low.coins > 1:
            # Cut where a middling deal's two holds are worth the same, which is often the very meter sought.
            lead = table.outcomes[before[rows]] - table.outcomes[after[rows]]
            first, last = lead @ low.pays, lead @ high.pays
            share = np.quantile(first / np.maximum(first - last, 1e-9), 0.5, method="lower")
            cut = int(np.clip(low.coins + share * (high.coins - low.coins), low.coins + 1, high.coins - 1))
            changing = _only(table, rows)
            middle = self._played(changing, cut)
            yield from self._changes(changing, low._replace(holds=low.holds[rows]), middle)
            yield from self._changes(changing, middle, high._replace(holds=high.holds[rows]))
        elif len(rows):
            weights = table.classes.weights[rows]
            row = rows[weights.argmax()]
            deal = table.classes.deals[row].tolist()
            holds = format_held(deal, low.holds[row]), format_held(deal, high.holds[row])
            yield StrategyChange(high.coins, int(weights.sum()), format_held(deal), *holds)

    def _played(self, table: DrawTable, coins: int) -> _Played:
        pricing = price_paytable(table.categories, self.at(coins).paytable.net)
        return _Played(coins, pricing.pays / pricing.ticks, optimize(table, pricing).holds)

    def _brackets(self) -> list[range]:
        limit = self.bet.variant.most_pay * self.bet.paid_coins + 1
        thresholds = self.bet.paytable.money.thresholds_in_coins if self.bet.paytable.money else []
        starts = sorted({0, limit, *(min(math.ceil(threshold), limit) for threshold in thresholds)})
        return [range(start, stop) for start, stop in pairwise(starts)]


def _first_reaching(excess: Callable[[int], Number], meters: range) -> int:
    """The first meter whose excess is not negative, or one past the last.

    The excess is nearly a straight line, so the line through the last two meters tried points close to it.
    """
    low = high = meters[0]
    tried = [(low, excess(low))]
    while tried[-1][1] < 0:  # From below, as an absurd meter is slow to solve where the cards' places count.
        if high == meters[-1]:
            return meters.stop
        low, high = high, min(max(4 * high, _FIRST_GUESS), meters[-1])
        tried.append((high, excess(high)))
    while high - low > 1:
        (before, earlier), (last, latest) = tried[-2:]
        is_stuck = latest == earlier or len(tried) > _MOST_GUESSES
        guess = (low + high) // 2 if is_stuck else math.ceil(last - latest * (last - before) / (latest - earlier))
        guess = min(max(guess, low + 1), high - 1)
        tried.append((guess, excess(guess)))
        low, high = (low, guess) if tried[-1][1] >= 0 else (guess, high)
    return high


def _only(table: DrawTable, rows: Ints) -> DrawTable:
    used, hold_outcomes = np.unique(table.hold_outcomes[:, rows], return_inverse=True)
    hold_outcomes = np.ascontiguousarray(hold_outcomes, np.uint32)
    return replace(table, classes=table.classes[rows], outcomes=table.outcomes[used], hold_outcomes=hold_outcomes)
