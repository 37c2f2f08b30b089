"""Numbers as slot systems and spreadsheets write them: `$1,234.50`, `1.234,50 €`, `(12.00)`, `25¢`."""

import functools
import re
from collections.abc import Iterable
from fractions import Fraction

from pipeline.errors import InputError, quoted
from pipeline.paytable.amounts import plain_digits

_SIGNS = re.compile(r"(?:US|CA?|AU?|NZ)?\$|[€£]|\b(?:USD|CAD|AUD|EUR|GBP)\b|[\s'’]")
_NUMBER = {
    mark: re.compile(rf"(?:\d{{1,3}}(?:\{other}\d{{3}}){{1,5}}|\d{{0,18}})(?:\{mark}\d{{0,20}})?")
    for mark, other in (".,", ",.")
}
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SHOWS_MARK = {".": re.compile(r"\.(?:\d\d?|\d{4,})\b|,\d{3},"), ",": re.compile(r",(?:\d\d?|\d{4,})\b|\.\d{3}\.")}
_COINS = {"penny": "1c", "nickel": "5c", "dime": "10c", "quarter": "25c", "half dollar": "50c", "dollar": "1"}


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The one that these cells show, if they agree."""
    text = ";".join(cells)
    shown = [mark for mark, pattern in _SHOWS_MARK.items() if pattern.search(text)]
    return shown[0] if len(shown) == 1 else None


def read_number(cell: str, what: str, mark: str | None = None) -> Fraction:
    """`1.234` is in thousands, unless the file has shown that its `mark` is the point.

    >>> [float(read_number(cell, "the win")) for cell in ("$1,234.50", "($12.00)", "1.234,5 €", "20,000", "$ -")]
    [1234.5, -12.0, 1234.5, 20000.0, 0.0]
    """
    text = _SIGNS.sub("", cell).replace("−", "-")
    if text in ("-", "–", "—"):  # How an accountant writes 0.
        return Fraction(0)
    signed = re.fullmatch(r"\((.*)\)|-(.*)|(.*)-", text)
    digits = signed[signed.lastindex or 0] if signed else text.removeprefix("+")
    marks = [each for each, pattern in _NUMBER.items() if pattern.fullmatch(digits)]
    if not marks or not digits.strip(".,"):
        raise InputError(f"{what} is {quoted(cell)}, which is not a number." if cell else f"{what} is missing.")
    if _THOUSANDS_OR_DECIMALS.fullmatch(digits):
        marks = [mark or ("." if "," in digits else ",")]
    whole, _, decimals = digits.partition("," if "," in digits and digits.startswith("0,") else marks[0])
    number = Fraction(int(re.sub("[.,]", "", whole) + decimals), 10 ** len(decimals))
    return -number if signed else number


@functools.lru_cache(maxsize=256)
def read_denomination(cell: str) -> Fraction:
    """From `$0.25`, `25¢`, `25c` or `Quarters`."""
    text = cell.casefold().replace("pennies", "penny")
    text = _COINS.get(text.removesuffix("s"), cell)
    plain_digits(_SIGNS.sub("", text), "the denomination")  # A coin of 1.000 may be worth 1, or 1,000.
    cents = re.fullmatch(r"(?i)(.*\d) ?(?:¢|c|cents?|p)|¢(.*)", text)
    value = read_number(cents[cents.lastindex or 0] if cents else text, "the denomination") / (100 if cents else 1)
    if value <= 0:
        raise InputError(f"the denomination is {quoted(cell)}, and must be above zero.")
    return value
