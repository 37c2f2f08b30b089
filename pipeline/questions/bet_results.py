"""What the results about a bet share.

`keys_of` is the one list of a bet's figures, by the names that users know. An analysis, a risk and a PAR sheet each
declare the keys that they have, and take those from it, so no two of them can work a figure out differently.
"""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from pipeline.blocks import Blocks, Fact
from pipeline.engine.figures import Details, Figures
from pipeline.games.variant import Bet
from pipeline.games.wins import kept_figures, net_figures
from pipeline.paytable.amounts import exact_or_none, format_percent
from pipeline.results import NOT_A_KEY, WITH_MONEY, Number, Result, Row
from pipeline.runtime.arrays import Ints

from .sections import AFTER_MONEY_RULES


def gross_and_net(bet: Bet, holds: Ints | None = None) -> tuple[Figures, Figures]:
    """Before taxes and tips, and after them: of the play that is best for each, or of a chart's holds."""
    gross = kept_figures(bet, holds)
    return gross, gross if bet.net == bet else net_figures(bet, holds)


def keys_of(bet: Bet, gross: Figures, net: Figures) -> Row:
    paytable, money, plays = bet.paytable, bet.paytable.money, bet.plays
    variance = gross.variance_at(plays)
    keys = vars(bet) | vars(gross)
    keys |= {
        "bet": bet,
        "figures": gross,
        "title": bet.title,
        "assumes": bet.assumes,
        "feature": gross.details,
        "paytable_id": paytable.id,
        "name": paytable.name,
        "game": paytable.game_id,
        "paytable_hash": paytable.hash,
        "is_max_bet": bet.is_largest,
        "rtp_exact": exact_or_none(gross.rtp),
        "ev": gross.ev,
        "house_edge": 1 - gross.rtp,
        "variance": variance,
        "single_play_variance": None if gross.covariance is None and plays > 1 else gross.variance,
        "long_run_variance": gross.long_run_variance_at(plays),
        "standard_deviation": None if variance is None else math.sqrt(variance),
        "volatility_index": gross.volatility_index_at(plays),
        "deals_per_game": gross.deals_per_game,
        "return_by_hand": gross.return_by_hand,
        "mean_pay_by_hand": gross.mean_pay_by_hand,
        "net_rtp": net.rtp + money.cashback if money else None,
    }
    if money:
        keys |= {
            "net_variance": net.variance_at(plays),
            "currency": money.currency,
            "bet_amount": money.amount(bet.coins * plays),
        }
    if money and money.hands_per_hour:
        coins = money.hands_per_hour * plays * bet.paid_coins  # Hands an hour count deals.
        lost = coins * net.stake * (1 - keys["net_rtp"])
        keys |= {
            "cost_per_hour_coins": lost,
            "cost_per_hour": money.amount(lost),
            "gross_cost_per_hour_coins": coins * gross.stake * (1 - gross.rtp),
        }
    return keys


@dataclass(frozen=True, repr=False, kw_only=True)
class BetResult(Result):
    title: str = field(default="", compare=False, metadata=NOT_A_KEY)
    feature: Details | None = None

    @property
    def split_card(self) -> Details | None:
        """The same as `feature`, in that game."""
        return self.feature if self.feature and self.feature.name == "split-card" else None

    def to_dict(self) -> Any:
        document = super().to_dict()
        return document | {"split_card": document["feature"]} if self.split_card else document


@dataclass(frozen=True, repr=False, kw_only=True)
class MoneyResult(BetResult):
    """A bet's own figures. Those of money are None without money rules, and no keys of the JSON."""

    bet: Bet = field(compare=False, metadata=NOT_A_KEY)
    figures: Figures = field(compare=False, metadata=NOT_A_KEY)  # Before taxes, tips and doubling.
    paytable_id: str
    coins: int
    plays: int
    rtp: Number
    variance: Number | None
    long_run_variance: Number | None
    single_play_variance: Number | None
    covariance: Number | None
    net_rtp: Number | None = field(default=None, metadata=WITH_MONEY)
    net_variance: Number | None = field(default=None, metadata=WITH_MONEY)
    currency: str | None = field(default=None, metadata=WITH_MONEY)
    bet_amount: Fraction | None = field(default=None, metadata=WITH_MONEY)
    cost_per_hour_coins: Number | None = field(default=None, metadata=WITH_MONEY)
    cost_per_hour: Fraction | None = field(default=None, metadata=WITH_MONEY)
    # What an hour would cost with no taxes, tips or cash back.
    gross_cost_per_hour_coins: Number | None = field(default=None, metadata=WITH_MONEY)

    def money_facts(self) -> Blocks:
        """Only what the money rules change."""
        if not (money := self.bet.paytable.money):
            return
        if money.denomination:
            yield Fact("A deal costs", money.show(self.coins * self.plays))
        if self.net_rtp is not None and self.net_rtp != self.rtp:
            yield Fact("Net return", format_percent(self.net_rtp), f"{AFTER_MONEY_RULES}, with play adjusted")
        if self.net_variance is not None and self.net_variance != self.variance:
            yield Fact("Net variance", f"{float(self.net_variance):,.6f}", "in the unit of the variance")
        net, gross = self.cost_per_hour_coins, self.gross_cost_per_hour_coins
        if net is not None and gross is not None:
            before = "" if net == gross else f"{money.show(gross)} before taxes, tips and cash back"
            yield Fact("An hour costs", money.show(net), before)
