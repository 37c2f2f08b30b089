"""The meter at which a progressive becomes worth playing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from pipeline.blocks import Blocks, Cell, Fact, Heading, Held, Note, Table
from pipeline.errors import InputError
from pipeline.games.registry import solve
from pipeline.paytable.amounts import format_percent, parse_return
from pipeline.paytable.money import Money
from pipeline.questions.arguments import Amount, with_notices
from pipeline.questions.bet_results import BetResult
from pipeline.questions.choosing import Source, choose_bet
from pipeline.questions.progressive.breakeven import Meter, StrategyChange
from pipeline.questions.sections import AFTER_MONEY_RULES
from pipeline.results import NOT_A_KEY, WITH_MONEY, Number, Row, plain
from pipeline.spelling import command, option

if TYPE_CHECKING:
    from pipeline.paytable.money import Money
    from pipeline.questions.progressive.breakeven import StrategyChange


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


@with_notices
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
        *(pattern.hand_id, pattern.name, goal, coins, money.amount(coins) if money else None, meter.current, there.rtp),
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
    largest = sorted(changes, key=lambda change: -change.deals)[:_CHANGES_SHOWN]
    rows: list[dict[str, Cell]] = [
        {
            "From meter": f"{each.meter_coins:,}",
            "Deals": f"{each.deals:,}",
            "Example": each.deal,
            "Hold below it": Held.of(each.deal, each.hold_before),
            "Hold from it": Held.of(each.deal, each.hold_after),
        }
        for each in sorted(largest, key=lambda change: change.meter_coins)
    ]
    yield Table(rows, "misplays", wide=("Deals",), text_only=("Example",))
    if len(changes) > len(rows):
        yield Note(f"Holds change at {len(changes):,} levels. These {len(rows)} touch the most deals.")


def in_money(coins: float, money: Money | None) -> str:
    return money.show(coins) if money and money.denomination else ""
