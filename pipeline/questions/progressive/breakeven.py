"""The smallest meter that reaches a return, and how the strategy changes on the way there.

8/5 Jacks or Better returns 97.3% with a royal of 4,000 coins, and 100% from 8,666. The game is solved afresh at each
meter tried, since a higher one changes holds: dealt Js Jh Qs Ks 3d, it makes the three spades better than the jacks.

Any one hold's value is a straight line in the meter. So a deal with the same best hold at two meters has it all the way
between them, and the search for changes cuts that range again and again, with only the deals that differ at its ends.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from pipeline.blocks import Blocks, Cell, Fact, Heading, Held, Note, Table
from pipeline.cards.notation import format_held
from pipeline.engine.optimizer import optimize
from pipeline.engine.pricing import price_paytable
from pipeline.engine.tables import DrawTable, load_table
from pipeline.errors import InputError
from pipeline.games.registry import place_bet, solve
from pipeline.games.solution import Solution
from pipeline.games.variant import Bet
from pipeline.games.wins import net_figures
from pipeline.paytable.amounts import format_percent, parse_return
from pipeline.paytable.money import Money
from pipeline.questions.bet_results import BetResult
from pipeline.questions.choosing import Source, choose_bet
from pipeline.questions.options import Amount, question
from pipeline.questions.sections import AFTER_MONEY_RULES
from pipeline.results import NOT_A_KEY, WITH_MONEY, Number, Row, plain
from pipeline.runtime.arrays import Floats, Ints
from pipeline.spelling import command, option

_MODEST = 20_000  # Coins.
_MOST_GUESSES = 16  # Then halving takes over.


@dataclass(frozen=True)
class StrategyChange:
    meter_coins: int  # The lowest meter at which the new hold is best.
    deals: int  # How many deals change there.
    deal: str  # The commonest of them.
    hold_before: str
    hold_after: str


class Trial(NamedTuple):
    rtp: Number  # Net, with cash back.
    slope: Number  # About what a coin more on the meter would add.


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
        last: Solution | None = None

        def trial(coins: int) -> Trial:
            nonlocal last
            last = solve(self.at(coins).net).starting_from(last)
            figures = net_figures(last.bet)  # It finds that solution at hand.
            share = figures.return_by_hand[self.bet.paid_from.line(self.hand).pattern.hand_id]
            return Trial(figures.rtp + self.bet.paytable.cashback, share / max(coins, 1))

        for bracket in self._brackets():
            # No deduction starts inside a bracket, so there the return never falls as the meter climbs.
            reached = range(_first_reaching(trial, target, bracket, self.current), bracket.stop)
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
        """All the meters allowed, cut wherever a tax or a tip starts."""
        limit = self.bet.variant.most_pay * self.bet.paid_coins + 1
        thresholds = self.bet.paytable.money.thresholds_in_coins if self.bet.paytable.money else []
        starts = sorted({0, limit, *(min(math.ceil(threshold), limit) for threshold in thresholds)})
        return [range(start, stop) for start, stop in pairwise(starts)]


def _first_reaching(trial: Callable[[int], Trial], target: Fraction, meters: range, first: int) -> int:
    """The first meter that reaches the target, or one past the last. The search starts near `first`.

    The return is nearly a straight line, so the line through the last two meters tried points close to the answer.
    """
    low, high = meters.start - 1, meters.stop  # The one falls short and the other reaches it, or they lie outside.
    guess, tried = first, list[tuple[int, Number]]()
    while high - low > 1:
        coins = min(max(guess, low + 1), high - 1)
        rtp, slope = trial(coins)
        low, high = (low, coins) if rtp >= target else (coins, high)
        if tried:
            slope = (rtp - tried[-1][1]) / (coins - tried[-1][0])
        tried.append((coins, rtp))
        if slope > 0 and len(tried) <= _MOST_GUESSES:
            guess = math.ceil(coins + (target - rtp) / slope)
        else:
            guess = high if high == meters.stop else low if low < meters.start else (low + high) // 2
        guess = min(guess, max(4 * coins, _MODEST))  # An absurd meter is slow to solve where the cards' places count.
    return high


def _only(table: DrawTable, rows: Ints) -> DrawTable:
    used, hold_outcomes = np.unique(table.hold_outcomes[:, rows], return_inverse=True)
    hold_outcomes = np.ascontiguousarray(hold_outcomes, np.uint32)
    return replace(table, classes=table.classes[rows], outcomes=table.outcomes[used], hold_outcomes=hold_outcomes)


@dataclass(frozen=True, repr=False)
class Breakeven(BetResult):
    hand_id: str
    hand: str
    target: Fraction
    meter_coins: int
    meter_amount: Fraction | None
    current_coins: int  # What the line pays now.
    rtp: Number
    falls_short_again: tuple[tuple[int, int], ...]  # The first and last of each run of meters, as past a tax threshold.
    strategy_changes: tuple[StrategyChange, ...] | None  # None for a feature game.
    money: Money | None = field(metadata=NOT_A_KEY)
    net_rtp: Number | None = field(default=None, metadata=WITH_MONEY)

    headline = ("hand_id", "meter_coins", "rtp")
    empty_columns = tuple(each.name for each in fields(StrategyChange))

    def rows(self) -> list[Row]:
        return super().rows() if self.strategy_changes is None else list(plain(self.strategy_changes))

    def layout(self) -> Blocks:
        coins = self.meter_coins
        yield Heading(f"{self.title}: {self.hand}")
        yield Fact(f"Reaches {format_percent(self.target, 4)} at", f"{coins:,} coins", in_money(coins, self.money))
        yield Fact("Return there", format_percent(self.rtp))
        if self.net_rtp is not None and self.net_rtp != self.rtp:
            yield Fact("Net return", format_percent(self.net_rtp), AFTER_MONEY_RULES)
        for low, high in self.falls_short_again:
            yield Fact("Falls short again", f"from {low:,} to {high:,} coins")
        if self.strategy_changes is not None:
            yield Heading(f"Where holds change, from {self.current_coins:,} to {coins:,} coins")
            yield from change_blocks(self.strategy_changes)


@question
def find_breakeven(paytable: Source, line: str, *, target: Amount = "100%", **options: Any) -> Breakeven:
    """The smallest meter on a `line` that reaches the `target` return, with play adjusted.

    Cash back, taxes and tips count towards the target. `load_paytable` lists the other options.

    >>> find_breakeven("8/5 job", line="Royal Flush").meter_coins
    8666
    """
    bet = choose_bet(paytable, **options)
    # A number in Python cannot be a percentage that has lost its sign, unless it is far too large.
    is_ratio = not isinstance(target, str) and 1 <= target < 2
    goal = Fraction(str(target)) if is_ratio else parse_return(target, "the target")
    pattern, money = bet.paid_from.line(line).pattern, bet.paytable.money
    if not bet.is_largest:
        raise InputError(f"a meter is paid only at the largest bet. Leave out {option('coins')}.")
    if bet.variant.is_lengthy:
        raise InputError(
            f"finding a meter solves the game a dozen times, and {bet.variant.title} has too many states for that. "
            f"Try a few with {command('analyze')} and {option('meter')}."
        )
    solution, meter = solve(bet), Meter(bet, line)
    reached = meter.reaching(goal)
    coins = reached[0].start
    there = solve(meter.at(coins)).figures
    changes = tuple(meter.strategy_changes(*sorted((meter.current, coins)))) if solution.is_plain else None
    return Breakeven(
        hand_id=pattern.hand_id,
        hand=pattern.name,
        target=goal,
        meter_coins=coins,
        meter_amount=money.amount(coins) if money else None,
        current_coins=meter.current,
        rtp=there.rtp,
        falls_short_again=tuple((earlier.stop, later.start - 1) for earlier, later in pairwise(reached)),
        strategy_changes=changes,
        money=money,
        net_rtp=meter.net_return(coins) if money else None,
        title=bet.title,
        feature=there.details,
    )


_CHANGES_SHOWN = 15


def change_blocks(changes: Sequence[StrategyChange]) -> Blocks:
    if not changes:
        yield Note("No hold changes.")
        return
    by_meter = sorted(changes, key=lambda change: change.meter_coins)
    largest = sorted(range(len(changes)), key=lambda at: -by_meter[at].deals)[:_CHANGES_SHOWN]
    rows: list[dict[str, Cell]] = [
        {
            "From meter": f"{each.meter_coins:,}",
            "Deals": f"{each.deals:,}",
            "Example": each.deal,
            "Hold below it": Held.of(each.deal, each.hold_before),
            "Hold from it": Held.of(each.deal, each.hold_after),
        }
        for each in by_meter
    ]
    excerpt, chosen = [rows[at] for at in sorted(largest)], "the levels that touch the most deals"
    yield Table(rows, "misplays", wide=("Deals",), text_only=("Example",), excerpt=excerpt, excerpt_is=chosen)


def in_money(coins: float, money: Money | None) -> str:
    return money.show(coins) if money and money.denomination else ""
