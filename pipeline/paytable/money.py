"""Money rules: what a win is worth once taxes and tips are paid. No rate is built in."""

import re
from dataclasses import dataclass
from fractions import Fraction

from pipeline.errors import InputError, quoted
from pipeline.paytable.amounts import as_typed, format_rate, parse_number, parse_rate, plain_digits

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
