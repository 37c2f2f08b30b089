"""What the money rules add to a result. `net` is always the analysis of `paytable.net`."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Any

from pipeline.cli.output import print_heading, print_table
from pipeline.paytable.amounts import format_percent

if TYPE_CHECKING:
    from pipeline.engine.figures import Analysis


def money_figures(net: Analysis, plays: int = 1) -> dict[str, Any]:
    money = net.paytable.money
    if not money:
        return {}
    net_rtp = net.rtp + money.cashback
    coins_lost = _hourly_loss(net, net_rtp, plays)
    return {
        "net_rtp": net_rtp,
        "net_variance": net.variance_at(plays),
        "currency": money.currency,
        "bet_amount": money.amount(net.coins * plays),
        "cost_per_hour_coins": coins_lost,
        "cost_per_hour": None if coins_lost is None else money.amount(coins_lost),
    }


def print_money(gross: Analysis, net: Analysis, plays: int = 1) -> None:
    money = net.paytable.money
    if not money:
        return
    returns = (gross.rtp, net.rtp + money.cashback)
    rows = [
        ["Return", *map(format_percent, returns)],
        ["Variance", *(f"{float(each.variance_at(plays)):,.6f}" for each in (gross, net))],
    ]
    if money.hands_per_hour:
        rows.append(["Cost an hour", *(money.show(_hourly_loss(net, rtp, plays) or 0) for rtp in returns)])
    print_heading(f"At {money.show(net.coins * plays)} a deal, with taxes, tips and cash back (play adjusted to them)")
    print_table(["", "Before", "After"], rows)


def _hourly_loss(analysis: Analysis, rtp: Fraction, plays: int) -> Fraction | None:
    """In coins. Hands an hour count deals."""
    pace = analysis.paytable.money and analysis.paytable.money.hands_per_hour
    return pace * plays * analysis.coins * (1 - rtp) if pace else None
