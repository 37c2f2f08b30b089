"""What becomes of a win: taxes, tips and doubling up. No rate is built in.

With a tax of "2000:25%", a royal of $4,000 leaves $3,000, and a win of $1,999 is kept whole. The rules come from a
`[money]` section or from options, which have the same names.

To *double up* is to stake a win on one card against the house's. A tie is played again, so each double is even.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from pipeline.errors import InputError, quoted

from .amounts import (
    as_typed,
    format_rate,
    parse_number,
    parse_rate,
    parse_share_of_bet,
    plain_digits,
    read_denomination,
)

_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}


@dataclass(frozen=True, order=True)
class Deduction:
    """Taken from each deal whose total win is `threshold` or more: a rate of the whole win, or a fixed amount."""

    threshold: Fraction
    rate: Fraction = Fraction(0)
    amount: Fraction = Fraction(0)

    def __str__(self) -> str:
        taken = as_typed(self.amount) if self.amount else format_rate(self.rate)
        return f"{as_typed(self.threshold)}:{taken}"


@dataclass(frozen=True)
class Money:
    denomination: Fraction | None = None  # The value of one coin.
    currency: str | None = None
    cashback: Fraction = Fraction(0)  # A share of every bet.
    taxes: tuple[Deduction, ...] = ()  # Every tax whose threshold a win reaches is withheld.
    tips: tuple[Deduction, ...] = ()  # Only the tip with the highest threshold reached is paid.
    hands_per_hour: Fraction | None = None

    def __post_init__(self) -> None:
        if self.denomination == 0 or self.hands_per_hour == 0:
            raise InputError("the denomination and the hands an hour must be above zero.")
        if self.currency is not None and not re.fullmatch("[A-Z]{3}", self.currency):
            raise InputError(f"the currency is {quoted(self.currency)}. Give a three-letter code, such as USD.")
        if (self.taxes or self.tips) and not self.denomination:
            raise InputError("tax and tip thresholds are money, so they need a denomination, such as 0.25.")
        if len({tip.threshold for tip in self.tips}) < len(self.tips):
            raise InputError("two tips have the same threshold. Keep one.")
        if sum(tax.rate for tax in self.taxes) + max((tip.rate for tip in self.tips), default=0) > 1:
            raise InputError("the taxes and the tip together take more than 100% of a win.")

    @property
    def thresholds_in_coins(self) -> list[Fraction]:
        return [rule.threshold / (self.denomination or 1) for rule in self.taxes + self.tips]

    @property
    def bands(self) -> list[tuple[Fraction, Fraction, Fraction]]:
        """From 0 and from each threshold up, in coins: the least win, the share of it kept, and the coins taken too."""
        coin, bands = self.denomination or Fraction(1), []
        for least in sorted({Fraction(0), *(rule.threshold for rule in self.taxes + self.tips)}):
            rules = [tax for tax in self.taxes if least >= tax.threshold]
            rules += sorted(tip for tip in self.tips if least >= tip.threshold)[-1:]
            share = Fraction(1) - sum(rule.rate for rule in rules)
            bands.append((least / coin, share, sum(rule.amount for rule in rules) / coin))
        return bands

    def kept(self, coins_won: Fraction) -> Fraction:
        """The coins that the player keeps of a deal's total win. Nothing is rounded, and it is never below 0."""
        _, share, taken = max(band for band in self.bands if coins_won >= band[0])
        return max(coins_won * share - taken, Fraction(0))

    def amount(self, coins: Fraction | float) -> Fraction | None:
        return Fraction(coins) * self.denomination if self.denomination else None

    def show(self, coins: Fraction | float) -> str:
        """Coins as money, if a coin has a value."""
        amount = self.amount(coins)
        if amount is None:
            return f"{float(coins):,.2f} coins"
        sign, symbol = "-" if amount < 0 else "", _SYMBOLS.get(self.currency or "USD")
        figure = f"{abs(float(amount)):,.2f}"
        return f"{sign}{symbol}{figure}" if symbol else f"{sign}{figure} {self.currency}"


def parse_amount(value: object, what: str) -> Fraction:
    """Money, with or without its symbol and commas: "$1,220", 0.25."""
    return parse_number(plain_digits(value.strip().strip("$€£"), what) if isinstance(value, str) else value, what)


def _parse_denomination(value: object) -> Fraction:
    """As any amount, or as a player says it: "25c", "quarters"."""
    is_said = isinstance(value, str) and re.search(r"(?i)[a-z¢]$", value.strip())
    return read_denomination(str(value).strip()) if is_said else parse_amount(value, "the denomination")


def parse_tax(text: object) -> Deduction:
    threshold, taken = _split_rule(text, "2000:25%")
    return Deduction(threshold, rate=parse_rate(taken, "the tax rate"))


def parse_tip(text: object) -> Deduction:
    threshold, taken = _split_rule(text, "1000:20 or 4000:1%")
    if taken.endswith("%"):
        return Deduction(threshold, rate=parse_rate(taken, "the tip"))
    amount = parse_amount(taken, "the tip")
    if 0 < amount < 1 or amount > threshold:
        raise InputError(
            f"a tip of {taken} is unclear. Write a rate as '1%', and an amount from 1 up to its threshold."
        )
    return Deduction(threshold, amount=amount)


def _split_rule(text: object, example: str) -> tuple[Fraction, str]:
    threshold, colon, taken = str(text).partition(":")
    if not colon:
        raise InputError(f"{quoted(text)} needs a threshold, a colon and what is taken, as in {example}.")
    return parse_amount(threshold, "the threshold"), taken.strip()


def _each(parse: Callable[[object], Deduction]) -> Callable[[Any], tuple[Deduction, ...]]:
    return lambda rules: tuple(sorted(map(parse, rules if isinstance(rules, list | tuple) else [rules])))


_SETTINGS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "denomination": ("denomination", _parse_denomination),
    "currency": ("currency", lambda value: str(value).upper()),
    "cashback": ("cashback", lambda value: parse_share_of_bet(value, "the cash back")),
    "tax": ("taxes", _each(parse_tax)),
    "tip": ("tips", _each(parse_tip)),
    "hands_per_hour": ("hands_per_hour", lambda value: parse_amount(value, "the hands an hour")),
}
MONEY_KEYS = tuple(_SETTINGS)


def read_money(settings: Mapping[str, Any], base: Money | None = None) -> Money | None:
    """`base` with each setting that is given instead of its own."""
    given = {
        field: parse(settings[key]) for key, (field, parse) in _SETTINGS.items() if settings.get(key) not in (None, ())
    }
    return replace(base or Money(), **given) if given else base


def money_settings(money: Money) -> dict[str, str | list[str]]:
    """Settings that read back as these rules."""
    settings: dict[str, Any] = {
        "denomination": money.denomination and as_typed(money.denomination),
        "currency": money.currency,
        "cashback": format_rate(money.cashback),
        "tax": list(map(str, money.taxes)),
        "tip": list(map(str, money.tips)),
        "hands_per_hour": money.hands_per_hour and as_typed(money.hands_per_hour),
    }
    return {key: value for key, value in settings.items() if value}


def describe_money(money: Money) -> str:
    """As in "denomination 5, tax 2000:25%"."""
    settings = money_settings(money)
    shown = {key: " and ".join(value) if isinstance(value, list) else value for key, value in settings.items()}
    return ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in shown.items() if value != "0%")


MOST_DOUBLES = 20


@dataclass(frozen=True)
class DoubleUp:
    """A player's policy within a machine's caps. Amounts are coins."""

    times: int = 0  # How often the player doubles a win...
    up_to: Fraction | None = None  # ... while it is at most this.
    most_doubles: int = MOST_DOUBLES
    cap: Fraction | None = None  # The machine offers no double that could win more.

    @property
    def doubles(self) -> int:
        return min(self.times, self.most_doubles)

    @property
    def largest_stake(self) -> Fraction | None:
        limits = [limit for limit in (self.up_to, None if self.cap is None else self.cap / 2) if limit is not None]
        return min(limits, default=None)

    def is_offered(self, win: Fraction, doubled: int) -> bool:
        return win > 0 and doubled < self.most_doubles and (self.cap is None or 2 * win <= self.cap)


NO_DOUBLE_UP = DoubleUp()
