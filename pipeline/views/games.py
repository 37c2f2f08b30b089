"""Paytables, and what they return."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pipeline.paytable.amounts import format_percent
from pipeline.report import sections
from pipeline.report.blocks import Blocks, Fact, Heading, Note, Table

if TYPE_CHECKING:
    from pipeline.api.analysis import Analysis
    from pipeline.api.paytables import Catalogue, Imported
    from pipeline.api.risks import Risk
    from pipeline.paytable.money import Money


def analysis(found: Analysis) -> Blocks:
    yield Heading(f"{found.title} ({found.paytable.deck.describe()})")
    yield from sections.main_figures(found.figures, found.paid_coins, found.plays)
    yield sections.volatility_fact(found.volatility_index)
    if found.covariance is not None and found.plays > 1:
        yield Fact("Covariance", f"{float(found.covariance):,.6f}", "between two hands of one deal")
    yield from money_facts(found, found.paytable.money)
    if (published := found.paytable.published) and found.is_max_bet:
        yield sections.published_fact(found.rtp, published)
    yield Fact("Paytable hash", found.paytable_hash)
    if bands := [each for each in found.confidence_bands if each.low is not None]:
        yield Heading(f"{bands[0].confidence:.0%} range of the return")
        yield Table([{"Games": f"{it.games:,}", "Low": f"{it.low:.2%}", "High": f"{it.high:.2%}"} for it in bands])
    if found.smaller_bets:
        yield Heading("By bet, each with its own best strategy")
        rows = [
            {
                "Coins": str(bet.coins),
                "Return": format_percent(bet.rtp),
                "Variance, in squared bets": "-" if bet.variance is None else f"{float(bet.variance):,.6f}",
                "Hit frequency": format_percent(bet.hit_frequency),
            }
            for bet in found.by_coins
        ]
        yield Table(rows)


def money_facts(found: Analysis | Risk, money: Money | None) -> Blocks:
    """Only what the money rules change."""
    if not money:
        return
    if money.denomination:
        yield Fact("A deal costs", money.show(found.coins * found.plays))
    if found.net_rtp is not None and found.net_rtp != found.rtp:
        yield Fact("Net return", format_percent(found.net_rtp), f"{sections.AFTER_MONEY_RULES}, with play adjusted")
    if found.net_variance is not None and found.net_variance != found.variance:
        yield Fact("Net variance", f"{float(found.net_variance):,.6f}", "in the unit of the variance")
    net, gross = found.cost_per_hour_coins, found.gross_cost_per_hour_coins
    if net is not None and gross is not None:
        before = "" if net == gross else f"{money.show(gross)} before taxes, tips and cash back"
        yield Fact("An hour costs", money.show(net), before)


def catalogue(entries: Catalogue) -> Blocks:
    published = [f"{each.published_percent}%" if each.published_percent else "" for each in entries]
    rows = zip(entries, published, strict=True)
    yield Table([{"Id": each.paytable_id, "Name": each.name, "Published": percent} for each, percent in rows])
    if not entries:
        yield Note("No paytable matches.")


def imported(written: Imported) -> Blocks:
    yield Table([{"Wrote": each.path, "Name": each.name, "Return": format_percent(each.rtp, 4)} for each in written])
