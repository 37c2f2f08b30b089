"""Progressive jackpots."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from pipeline.paytable.amounts import format_number, format_percent, format_rate
from pipeline.report.blocks import Blocks, Cell, Fact, Heading, Held, Help, Note, Table
from pipeline.report.sections import AFTER_MONEY_RULES

if TYPE_CHECKING:
    from pipeline.api.meters import Breakeven
    from pipeline.api.progressives import MeterLife, Progressive
    from pipeline.paytable.money import Money
    from pipeline.progressives.breakeven import StrategyChange

_CHANGES_SHOWN = 15


def breakeven(found: Breakeven) -> Blocks:
    coins = found.meter_coins
    yield Heading(f"{found.title}: {found.hand}")
    yield Fact(f"Reaches {format_percent(found.target, 4)} at", f"{coins:,} coins", _in_money(coins, found.money))
    yield Fact("Return there", format_percent(found.rtp))
    if found.net_rtp is not None and found.net_rtp != found.rtp:
        yield Fact("Net return", format_percent(found.net_rtp), AFTER_MONEY_RULES)
    for low, high in found.falls_short_again:
        yield Fact("Falls short again", f"from {low:,} to {high:,} coins")
    if found.strategy_changes is not None:
        yield Heading(f"Where holds change, from {found.current_coins:,} to {coins:,} coins")
        yield from _changes(found.strategy_changes)


def progressive(found: Progressive) -> Blocks:
    yield Heading(f"{found.title}: total return")
    yield Fact("At the reset", format_percent(found.reset_rtp), key="reset")
    for label, player, key in (("Reset strategy", found.fixed, "fixed"), ("Adapting", found.adapting, "adapting")):
        is_same = player.net_rtp is None or player.net_rtp == player.rtp
        net = "" if is_same else f"{format_percent(player.net_rtp or 0)} {AFTER_MONEY_RULES}"
        yield Fact(label, format_percent(player.rtp), net, key)
    yield Help(
        "One player keeps the strategy that is best at the reset; the other plays each deal as is best for the meter "
        "showing. Every contribution is paid out in the end either way, so adapting lowers a machine's total, and "
        "only gets the jackpot sooner."
    )
    if len(found.meters) > 1:
        yield Note(f"Adapting is right to within about {found.adapting.rtp_error:.0e}.")
    for terms, *lives in zip(found.meters, found.fixed.meters, found.adapting.meters, strict=True):
        start = f"resets to {format_number(terms.reset, ',')} coins, gains {format_rate(terms.contribution)}"
        yield Heading(f"{terms.hand}: {start}", "half")
        if (coins := terms.breakeven_coins) is None:
            yield Fact("Breaks even at", "no meter", key="breakeven")
        else:
            yield Fact("Breaks even at", f"{coins:,} coins", _in_money(coins, found.money), "breakeven")
        yield _lives(lives[0], lives[1], found.money)
        yield Heading(f"Where holds change, up to {terms.changes_up_to:,} coins", "half")
        yield from _changes(terms.strategy_changes)


def _lives(fixed: MeterLife, adapting: MeterLife, money: Money | None) -> Table:
    figures: dict[str, Callable[[MeterLife], str]] = {
        "Mean jackpot": lambda life: _in_money(life.mean_jackpot, money),
        "Mean jackpot, coins": lambda life: f"{life.mean_jackpot:,.2f}",
        "Its standard deviation": lambda life: f"{life.jackpot_deviation:,.2f}",
        "Cycle, deals": lambda life: f"{life.cycle:,.1f}",
        "Cost of the reset": lambda life: format_percent(life.reset_cost, 4),
        "Cycles that reach break-even": lambda life: format_percent(life.cycles_past_breakeven, 4),
        "Deals played from there on": lambda life: format_percent(life.deals_past_breakeven, 4),
    }
    rows = [{"": label, "Reset strategy": of(fixed), "Adapting": of(adapting)} for label, of in figures.items()]
    return Table([row for row in rows if row["Adapting"]])


def _changes(changes: Sequence[StrategyChange]) -> Blocks:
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


def _in_money(coins: float, money: Money | None) -> str:
    return money.show(coins) if money and money.denomination else ""
