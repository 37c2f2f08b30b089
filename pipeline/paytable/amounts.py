"""The one grammar of amounts: pays, money and rates, read exactly and written back.

A number is digits, with one mark before its decimals and perhaps the other between its thousands: 1,234.50 or 1.234,50.
Most numbers show which mark is which, but 1.250 does not. What settles it depends on where it stands:

    typed in an option or a form    nothing can, so 1.250 is refused and 1,250 has thousands   `plain_digits`
    in a floor's export             the file's other numbers; failing those, it has thousands  `read_number`
    in a printed paytable           the other pays; failing those, only a jackpot has them     `tables.grid.plain_pay`

Nothing passes through a float.
"""

import functools
import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from pipeline import notices
from pipeline.errors import InputError, quoted

# Together these keep every sum in the optimizer inside 64 bits.
MAX_PAY = 10_000_000
MOST_DECIMALS = 4

_LIKELIER_A_PERCENTAGE = Fraction(5, 100)

OTHER_MARK = {".": ",", ",": "."}
THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
SCIENTIFIC = re.compile(r"-?\d(?:[.,]\d{1,20})?[eE][-+]\d\d?")  # As a spreadsheet writes it: 2.50E-01.

_NUMBER = {  # By its decimal mark.
    mark: re.compile(rf"[-+]?(?=.?\d)(?:(?!0[.,])\d{{1,3}}(?:\{other}\d{{3}}){{1,5}}|\d{{0,18}})(?:\{mark}\d{{0,20}})?")
    for mark, other in OTHER_MARK.items()
}
_CURRENCY_OR_SPACE = re.compile(r"(?:US|CA?|AU?|NZ)?\$|[€£]|\b(?:USD|CAD|AUD|EUR|GBP)\b|[\s'’]")
_NEGATIVE = re.compile(r"\(([^-]*)\)|-([^-]*)|([^-]*)-")
_COINS = {"penny": "1c", "nickel": "5c", "dime": "10c", "quarter": "25c", "half dollar": "50c", "dollar": "1"}


def with_point(number: str, mark: str) -> str | None:
    """The number as Python reads it, or None if it is no number with this decimal mark.

    >>> with_point("1.234,5", ","), with_point("1.234,5", ".")
    ('1234.5', None)
    """
    return number.replace(OTHER_MARK[mark], "").replace(mark, ".") if _NUMBER[mark].fullmatch(number) else None


def find_decimal_mark(numbers: Iterable[str]) -> str | None:
    """The decimal mark that some numbers show, if they agree.

    The point is shown by one that cannot part thousands (1.5, 1234.567, 0.125, 1,234.567), or by two commas that do.
    """
    text = ";".join(numbers)
    shown = [
        mark
        for mark, other in OTHER_MARK.items()
        if re.search(
            rf"\{mark}(?:(?!\d{{3}}(?!\d))|(?<=\d{{4}}.)|(?<=\b0.)|(?<!\d.)|(?<=\{other}\d{{3}}.))\d"
            rf"|\{other}\d{{3}}\{other}",
            text,
        )
    ]
    return shown[0] if len(shown) == 1 else None


def read_number(cell: str, what: str, mark: str | None = None) -> Fraction:
    """A number as slot systems and spreadsheets write it. `mark` is the decimal mark that its file has shown.

    >>> [float(read_number(cell, "the win")) for cell in ("$1,234.50", "($12.00)", "1.234,5 €", "20,000", "$ -")]
    [1234.5, -12.0, 1234.5, 20000.0, 0.0]
    """
    text = _CURRENCY_OR_SPACE.sub("", cell).replace("−", "-")
    if text in ("-", "–", "—"):  # How an accountant writes 0.
        return Fraction(0)
    if negative := _NEGATIVE.fullmatch(text):
        text = f"-{negative[1] or negative[2] or negative[3]}"
    if SCIENTIFIC.fullmatch(text):
        return Fraction(text.replace(",", "."))
    doubt = THOUSANDS_OR_DECIMALS.fullmatch(text.lstrip("+-"))
    if number := with_point(text, mark or OTHER_MARK[doubt[1]] if doubt else ".") or with_point(text, ","):
        return Fraction(number)
    raise InputError(f"{what} is {quoted(cell)}, which is not a number." if cell else f"{what} is missing.")


@functools.lru_cache(maxsize=256)
def read_denomination(cell: str) -> Fraction:
    """The value of a coin, from `$0.25`, `25¢`, `25c` or `Quarters`."""
    text = _COINS.get(cell.casefold().replace("pennies", "penny").removesuffix("s"), cell)
    plain_digits(_CURRENCY_OR_SPACE.sub("", text), "the denomination")  # A coin of 1.000 may be worth 1, or 1,000.
    number, in_cents = re.subn(r"(?i)(?<=\d) ?(?:¢|c|cents?|p)$|^¢", "", text)
    value = read_number(number, "the denomination") / (100 if in_cents else 1)
    if value <= 0:
        raise InputError(f"the denomination is {quoted(cell)}, and must be above zero.")
    return value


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
    if "." in text and THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise InputError(
            f"{what} is {quoted(text)}, which could have thousands or decimals. "
            f"Write {text.replace('.', '')} or {as_typed(Fraction(text))}."
        )
    return with_point(text, ".") or text


def as_typed(number: Fraction) -> str:
    """As `plain_digits` takes it: a fourth decimal shows that 1.125 has no thousands."""
    text = format_number(number)
    return f"{text}0" if THOUSANDS_OR_DECIMALS.fullmatch(text) else text


def parse_pay(value: object, hand: str, coins: int = 1) -> Fraction:
    """The coins that `hand` pays for a bet of `coins`."""
    pay = parse_number(value, f"the pay for {hand}")
    if pay > MAX_PAY * coins:
        raise InputError(f"the pay for {hand} is above the limit of {MAX_PAY:,} for each coin bet.")
    if (pay * 10**MOST_DECIMALS).denominator != 1:
        raise InputError(f"the pay for {hand} has more than {MOST_DECIMALS} decimal places. Round it.")
    return pay


def rounded_pay(value: object, hand: str) -> object:
    """A file's pay, with no more decimals than a pay may have. Any other fault is left for `parse_pay` to name."""
    with suppress(InputError):
        pay = parse_number(value, hand)
        if (rounded := round(pay, MOST_DECIMALS)) not in (pay, 0):
            notices.tell(f"the pay of {quoted(value)} for {hand} is rounded to {format_number(rounded)}.")
            return rounded
    return value


def parse_rate(value: object, what: str) -> Fraction:
    """`1%` or `0.01`, such as a tax's rate. Unlike a return, it cannot pass 100%."""
    rate = parse_return(value, what)
    if rate > 1:
        raise InputError(f"{what} is {str(value).strip()}, which is more than 100%.")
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
    """`100.5%` or `0.995`. A bare 1 or more is refused, as it was probably meant as a percentage."""
    text = str(value).strip()
    if text.endswith("%"):
        return parse_number(text[:-1], what) / 100
    share = parse_number(value, what)
    if share >= 1:
        raise InputError(f"{what} is {text}. Write a percentage with its sign ('{text}%'), or a fraction of 1.")
    return share


def to_decimal(number: Fraction) -> Decimal:
    return Decimal(number.numerator) / number.denominator


def format_number(number: Fraction, grouping: str = "") -> str:
    """In decimals: exact up to eight, and rounded there."""
    if number.denominator == 1:
        return f"{number.numerator:{grouping}}"
    return f"{to_decimal(round(number, 8)):{grouping}f}"


def format_rate(rate: Fraction) -> str:
    """As `parse_rate` reads it."""
    return f"{format_number(rate * 100)}%"


def format_percent(share: Fraction | float, decimals: int = 6) -> str:
    return f"{to_decimal(round(Fraction(share) * 100, decimals)):.{decimals}f}%"


def format_exact(number: Fraction) -> str:
    return f"{number.numerator}/{number.denominator}"


def exact_or_none(number: Fraction | float) -> str | None:
    return format_exact(number) if isinstance(number, Fraction) else None
