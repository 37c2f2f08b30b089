"""The PAYTABLE argument, with the options that change it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.options import hint_options, option_group
from pipeline.errors import InputError, located, quoted
from pipeline.load.hints import Hints
from pipeline.paytable.amounts import parse_rate
from pipeline.paytable.model import Paytable
from pipeline.paytable.money import parse_amount
from pipeline.variants.split_card import rules as split_rules

if TYPE_CHECKING:
    from pipeline.engine.figures import Analysis
    from pipeline.engine.holds import HandAnalysis


@dataclass(frozen=True)
class Chosen:
    paytable: Paytable
    bets: tuple[int, ...]  # One, unless the user asked for all.
    split_card: bool = False

    @property
    def coins(self) -> int:
        if len(self.bets) > 1:
            raise InputError("only `analyze` takes --coins all. Choose one bet.")
        return self.bets[0]

    @property
    def paid_coins(self) -> int:
        return split_rules.PAID_COINS if self.split_card else self.coins

    @property
    def title(self) -> str:
        if self.split_card:
            return f"{self.paytable.name}, Split Card"
        return f"{self.paytable.name}, {self.bets[-1]} coin{'s' * (self.bets[-1] > 1)}"

    @property
    def net(self) -> "Chosen":
        """The same after taxes and tips."""
        return replace(self, paytable=self.paytable.net)

    def analyze(self) -> list["Analysis"]:
        """One analysis for each bet."""
        if self.split_card:
            from pipeline.variants.split_card.game import SplitGame

            return [SplitGame(self.paytable).analyze()]
        from pipeline.engine.figures import analyze

        return [analyze(self.paytable, coins) for coins in self.bets]

    def analyze_hand(self, cards: str) -> "HandAnalysis":
        coins = self.coins
        if self.split_card:
            from pipeline.variants.split_card.game import SplitGame

            return SplitGame(self.paytable).analyze_hand(cards)
        if "/" in cards:
            raise InputError("this deal has a split card. Add --split-card.")
        from pipeline.engine.holds import analyze_hand

        return analyze_hand(self.paytable, cards, coins)


def _choose(
    source: str,
    coins: str | None,
    pay: tuple[str, ...],
    meter: tuple[str, ...],
    hints: Hints,
    money: dict[str, Any],
    split_card: bool = False,
    split_rate: str | None = None,
) -> Chosen:
    from pipeline.load.money import read_money
    from pipeline.load.sources import load_one

    paytable = load_one(source, hints)
    paytable = replace(paytable, money=read_money(money, paytable.money))
    if split_rate is not None:
        paytable, split_card = split_rules.with_rate(paytable, parse_rate(split_rate, "the split rate")), True
    with_pay = split_rules.with_pay if split_card else Paytable.with_pay
    with_meter = split_rules.with_meter if split_card else Paytable.with_meter
    for setting in pay:
        with located(f"--pay {quoted(setting)}"):
            paytable = with_pay(paytable, *_pay(setting))
    for setting in meter:
        with located(f"--meter {quoted(setting)}"):
            paytable = with_meter(paytable, *_meter(setting, paytable))
    if split_card:
        if coins not in (None, str(split_rules.PAID_COINS), str(split_rules.BET)):
            raise InputError("Split Card is a bet of 10 coins, paid from the 5-coin column. Leave out --coins.")
        split_rules.feature_paytable(paytable)
        return Chosen(paytable, (split_rules.BET,), split_card)
    if coins == "all":
        return Chosen(paytable, paytable.coins)
    if coins is not None and not (coins.isdecimal() and len(coins) < 9):
        raise InputError(f"--coins is {quoted(coins)}. Give a bet from 1 to 5.")
    return Chosen(paytable, (paytable.bet(None if coins is None else int(coins)),))


def _hand_and_amount(setting: str) -> tuple[str, str]:
    hand, equals, amount = setting.rpartition("=")
    if not equals:
        raise InputError("write the hand, '=' and the amount, as in 'Full House=8'.")
    return hand, amount


def _pay(setting: str) -> tuple[str, Fraction]:
    hand, amount = _hand_and_amount(setting)
    if is_money(amount):
        raise InputError("a pay is in coins for each coin bet. For an amount of money, use --meter.")
    return hand, parse_amount(amount, "the amount")


def _meter(setting: str, paytable: Paytable) -> tuple[str, Fraction]:
    hand, amount = _hand_and_amount(setting)
    return hand, in_coins(amount, "the meter", paytable)


def in_coins(text: str, what: str, paytable: Paytable) -> Fraction:
    """A number of coins, or an amount of money with its symbol."""
    amount = parse_amount(text, what)
    if not is_money(text):
        return amount
    if not (paytable.money and paytable.money.denomination):
        raise InputError(f"{what} is money, so it needs the value of a coin. Add --denomination, as in 0.25.")
    return amount / paytable.money.denomination


def is_money(text: str) -> bool:
    return any(symbol in text for symbol in "$€£")


_money = option_group(
    "money",
    lambda denomination, currency, cashback, tax, tip, hands_per_hour: locals(),
    click.option("--denomination", metavar="AMOUNT", help="The value of a coin, such as 0.25."),
    click.option("--currency", metavar="CODE", help="Such as USD."),
    click.option("--cashback", metavar="RATE", help="Cash back on every bet, such as 0.5%."),
    click.option("--tax", multiple=True, metavar="FROM:RATE", help="Withhold from wins this large: 1200:25%."),
    click.option("--tip", multiple=True, metavar="FROM:TIP", help="Tip on wins this large: 1000:20 or 4000:1%."),
    click.option("--hands-per-hour", metavar="N", help="Gives the cost of an hour."),
)
_chosen = option_group(
    "chosen",
    _choose,
    click.argument("source", metavar="PAYTABLE"),
    click.option("--coins", metavar="N", help="The bet.  [default: the largest]"),
    click.option("--pay", multiple=True, metavar="HAND=PAY", help="Set a line's pay per coin, at every bet."),
    click.option("--meter", multiple=True, metavar="HAND=COINS", help="Set what a line pays at the largest bet."),
)


def paytable_options(command: Callable[..., Any]) -> Callable[..., Any]:
    return hint_options(_money(_chosen(command)))


def split_card_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Goes above `paytable_options`, which takes their values."""
    rate_help = "The chance that the split card is dealt.  [default: the file's, or an assumed 25%]"
    flag = click.option("--split-card", is_flag=True, help="Play Split Card: a bet of 10 coins.")
    return flag(click.option("--split-rate", metavar="RATE", help=rate_help)(command))
