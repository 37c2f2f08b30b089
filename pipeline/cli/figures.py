"""Figures that several commands print."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pipeline.cli.output import print_heading, print_table
from pipeline.paytable.amounts import format_percent

if TYPE_CHECKING:
    from pipeline.api.bet_results import BetResult, MoneyResult
    from pipeline.engine.figures import Figures
    from pipeline.paytable.money import Money


def feature_facts(result: BetResult) -> list[tuple[str, str]]:
    """These go wherever a feature's return is shown."""
    return result.feature.facts() if result.feature else []


def print_money(result: MoneyResult, money: Money | None, gross: Figures, coins: int, plays: int) -> None:
    if not money or result.net_rtp is None:
        return
    rows = [
        ["Return", format_percent(gross.rtp), format_percent(result.net_rtp)],
        ["Variance", *(f"{float(each or 0):,.6f}" for each in (gross.variance_at(plays), result.net_variance))],
    ]
    if money.hands_per_hour:
        costs = result.gross_cost_per_hour_coins, result.cost_per_hour_coins
        rows.append(["Cost an hour", *(money.show(cost or 0) for cost in costs)])
    print_heading(f"At {money.show(coins * plays)} a deal, with taxes, tips and cash back (play adjusted to them)")
    print_table(["", "Before", "After"], rows)
