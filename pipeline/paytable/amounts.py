"""Pays and rates: read exactly, checked against the limits, and written back."""

import re
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from pipeline import notices
from pipeline.errors import InputError, quoted

# Together these keep every sum in the optimizer inside 64 bits.
MAX_PAY = 10_000_000
DECIMAL_PLACES = 4

_LIKELIER_A_PERCENTAGE = Fraction(5, 100)
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


def parse_number(value: object, what: str) -> Fraction:
    """A number that is not negative, from a file or from text, without passing through a float."""
    if isinstance(value, Fraction):
        number = value
    else:
        try:
            decimal = Decimal(str(value))
        except InvalidOperation:
            raise InputError(f"{what} is {quoted(value)}, which is not a number.") from None
        if not decimal.is_finite() or (decimal and abs(decimal.adjusted()) > 30):
            raise InputError(f"{what} is {quoted(value)}, which is out of range.")
        number = Fraction(decimal) if decimal else Fraction(0)
    if number < 0:
        raise InputError(f"{what} is {format_number(number)}, and cannot be negative.")
    return number


def plain_digits(typed: str, what: str) -> str:
    """A typed number without the commas between its thousands. Half the world writes 8.000 for 8,000, so it is refused.

    >>> plain_digits("1,220.50", "the meter")
    '1220.50'
    """
    text = typed.strip()
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise InputError(
            f"{what} is {quoted(text)}, which could have thousands or decimals. "
            f"Write {text.replace('.', '')} or {as_typed(Fraction(text))}."
        )
    return text.replace(",", "") if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text) else text


def as_typed(number: Fraction) -> str:
    """As `plain_digits` takes it: a fourth decimal shows that 1.125 has no thousands."""
    text = format_number(number)
    return f"{text}0" if _THOUSANDS_OR_DECIMALS.fullmatch(text) else text


def parse_pay(value: object, hand: str, coins: int = 1) -> Fraction:
    """The coins that `hand` pays for a bet of `coins`."""
    pay = parse_number(value, f"the pay for {hand}")
    if pay > MAX_PAY * coins:
        raise InputError(f"the pay for {hand} is above the limit of {MAX_PAY:,} for each coin bet.")
    if (pay * 10**DECIMAL_PLACES).denominator != 1:
        raise InputError(f"the pay for {hand} has more than {DECIMAL_PLACES} decimal places. Round it.")
    return pay


def rounded_pay(value: object, hand: str) -> object:
    """A file's pay, with no more decimals than a pay may have. Any other fault is left for `parse_pay` to name."""
    with suppress(InputError):
        pay = parse_number(value, hand)
        if (rounded := round(pay, DECIMAL_PLACES)) not in (pay, 0):
            notices.tell(f"the pay of {quoted(value)} for {hand} is rounded to {format_number(rounded)}.")
            return rounded
    return value


def parse_rate(value: object, what: str) -> Fraction:
    """`1%` or `0.01`. A bare 1 or more is refused, as it was probably meant as a percentage."""
    text = str(value).strip()
    if text.endswith("%"):
        rate = parse_number(text[:-1], what) / 100
        if rate > 1:
            raise InputError(f"{what} is {text}, which is more than 100%.")
        return rate
    rate = parse_number(value, what)
    if rate >= 1:
        raise InputError(f"{what} is {text}. Write a percentage with its sign ('{text}%'), or a fraction of 1.")
    return rate


def parse_share_of_bet(value: object, what: str) -> Fraction:
    """A rate that is seldom above a few percent, such as cash back. A bare 0.5 is far more likely 0.5% than 50%."""
    rate = parse_rate(value, what)
    if rate >= _LIKELIER_A_PERCENTAGE and not str(value).strip().endswith("%"):
        raise InputError(
            f"{what} is {format_number(rate)}, which would be {format_rate(rate)} of each bet. "
            f"Write it with its sign: '{format_number(rate)}%', or '{format_rate(rate)}' if that is meant."
        )
    return rate


def parse_return(value: object, what: str) -> Fraction:
    """`100.5%` or `0.995`. Unlike a rate, it may pass 100%."""
    text = str(value).strip()
    return parse_number(text[:-1], what) / 100 if text.endswith("%") else parse_rate(value, what)


def to_decimal(number: Fraction) -> Decimal:
    return Decimal(number.numerator) / Decimal(number.denominator)


def format_number(number: Fraction, grouping: str = "") -> str:
    """In decimals: exact up to eight places, and rounded there."""
    if number.denominator == 1:
        return f"{number.numerator:{grouping}}"
    return f"{to_decimal(round(number, 8)):{grouping}f}"


def format_rate(rate: Fraction) -> str:
    """As `parse_rate` reads it."""
    return f"{format_number(rate * 100)}%"


def format_percent(share: Fraction | float, places: int = 6) -> str:
    return f"{to_decimal(round(Fraction(share) * 100, places)):.{places}f}%"


def format_exact(number: Fraction) -> str:
    return f"{number.numerator}/{number.denominator}"


def exact_or_none(number: Fraction | float) -> str | None:
    return format_exact(number) if isinstance(number, Fraction) else None
