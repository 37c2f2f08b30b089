"""The meter at which a progressive becomes worth playing."""

from dataclasses import dataclass, field, fields
from fractions import Fraction
from itertools import pairwise
from typing import Any

from pipeline.api.arguments import Amount, with_notices
from pipeline.api.bet_results import BetResult
from pipeline.api.choosing import Source, choose_bet
from pipeline.errors import InputError
from pipeline.paytable.amounts import parse_return
from pipeline.paytable.money import Money
from pipeline.progressives.breakeven import Meter, StrategyChange
from pipeline.results import NOT_A_KEY, WITH_MONEY, Number, Row, plain
from pipeline.spelling import command, option
from pipeline.variants.registry import solve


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
