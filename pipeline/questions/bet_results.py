"""What the results about a bet share: the feature that was played, and what the money rules add."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from pipeline.blocks import Blocks, Fact
from pipeline.engine.figures import Details, Figures
from pipeline.games.registry import solve
from pipeline.games.variant import Bet
from pipeline.games.wins import net_figures
from pipeline.paytable.amounts import format_percent
from pipeline.questions import sections
from pipeline.results import NOT_A_KEY, WITH_MONEY, Number, Result
from pipeline.runtime.arrays import Ints

if TYPE_CHECKING:
    from pipeline.paytable.money import Money


@dataclass(frozen=True, repr=False, kw_only=True)
class BetResult(Result):
    title: str = field(default="", compare=False, metadata=NOT_A_KEY)
    feature: Details | None = None

    def to_dict(self) -> Any:
        document = super().to_dict()
        return document | dict.fromkeys(self.feature.aliases if self.feature else (), document["feature"])

    def __getattr__(self, name: str) -> Any:
        feature = vars(self).get("feature")
        if feature and name in feature.aliases:
            return feature
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")


@dataclass(frozen=True, repr=False, kw_only=True)
class MoneyResult(BetResult):
    """Without money rules these are None, and no keys of the JSON."""

    net_rtp: Number | None = field(default=None, metadata=WITH_MONEY)
    net_variance: Number | None = field(default=None, metadata=WITH_MONEY)
    currency: str | None = field(default=None, metadata=WITH_MONEY)
    bet_amount: Fraction | None = field(default=None, metadata=WITH_MONEY)
    cost_per_hour_coins: Number | None = field(default=None, metadata=WITH_MONEY)
    cost_per_hour: Fraction | None = field(default=None, metadata=WITH_MONEY)
    # What an hour would cost with no taxes, tips or cash back.
    gross_cost_per_hour_coins: Number | None = field(default=None, metadata=WITH_MONEY)


def gross_and_net(bet: Bet, holds: Ints | None = None) -> tuple[Figures, Figures]:
    """Before taxes and tips, and after them: of the play that is best for each, or of a chart's holds."""
    solution = solve(bet)
    gross = solution.figures if holds is None else solution.figures_with(holds)
    return gross, gross if bet.net == bet else net_figures(bet, holds)


def money_fields(bet: Bet, gross: Figures, net: Figures) -> dict[str, Any]:
    money = bet.paytable.money
    if not money:
        return {}

    def hourly_loss(figures: Figures, rtp: Number) -> Number | None:
        """In coins. Hands an hour count deals."""
        return money.hands_per_hour and money.hands_per_hour * bet.plays * bet.paid_coins * figures.stake * (1 - rtp)

    coins_lost = hourly_loss(net, net.rtp + money.cashback)
    return {
        "net_rtp": net.rtp + money.cashback,
        "net_variance": net.variance_at(bet.plays),
        "currency": money.currency,
        "bet_amount": money.amount(bet.coins * bet.plays),
        "cost_per_hour_coins": coins_lost,
        "cost_per_hour": None if coins_lost is None else money.amount(coins_lost),
        "gross_cost_per_hour_coins": hourly_loss(gross, gross.rtp),
    }


def money_facts(found: Any, money: Money | None) -> Blocks:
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
