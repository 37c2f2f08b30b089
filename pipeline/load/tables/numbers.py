"""Numbers with decimal commas, thousands separators and the words that follow them."""

import re
from collections.abc import Iterable

from pipeline.errors import InputError, quoted

_UNIT = re.compile(r"(?<=\d)\s*(?:x|×|coins?|credits?|for 1|\*+|†)$", re.IGNORECASE)
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '’_\u00a0\u202f\u2009](?=\d{3}(?!\d))")
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_OTHER_MARK = {".": ",", ",": "."}


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+−]?[$€£]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?(?: ?[$€£])?", _bare(text)))


def percent_in(text: str) -> str | None:
    """The return in a label such as "9/6 (99,54%)"."""
    match = re.search(r"(?<![\d.,])(\d{2,3}(?:[.,]\d{1,20})?) ?%", text)
    return match[1].replace(",", ".") if match else None


def find_decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark, if the numbers of a table show which it is."""
    numbers = [_bare(cell) for cell in cells if is_number(cell)]
    doubtful = [_THOUSANDS_OR_DECIMAL.fullmatch(number) for number in numbers]
    if len(numbers) > 3 and all(doubtful):  # No paytable has only pays of a thousand or more.
        return next(match[1] for match in doubtful if match)
    shown = set()
    for number, doubt in zip(numbers, doubtful, strict=True):
        marks = re.findall("[.,]", number)
        if marks and not doubt:
            shown.add(_OTHER_MARK[marks[-1]] if marks.count(marks[-1]) > 1 else marks[-1])
    return shown.pop() if len(shown) == 1 else None


def plain_number(text: str, decimal_mark: str | None, is_jackpot: bool) -> str:
    """The number with a decimal point and no separators. Text that is no number passes through."""
    if not is_number(text):
        return text
    number = _bare(text).replace("−", "-")
    if re.search("[$€£]", number):
        raise InputError(f"{quoted(text)} is money. Give pays in coins: divide by the coin's value.")
    if not decimal_mark and (doubt := _THOUSANDS_OR_DECIMAL.fullmatch(number)):
        if not (is_jackpot and (doubt.start(1) == 1 or number.endswith("00"))):
            raise InputError(
                f"{quoted(text)} could have decimals or thousands. Say which with --decimal-mark '.' or ','."
            )
        decimal_mark = _OTHER_MARK[doubt[1]]
    decimal_mark = decimal_mark or find_decimal_mark([number]) or "."
    whole, mark, decimals = number.partition(decimal_mark)
    separator = _OTHER_MARK[decimal_mark]
    if separator in whole and not re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(?:\{separator}\d{{3}})+", whole):
        raise InputError(f"{quoted(text)} is not a number when the decimal mark is {decimal_mark!r}.")
    return whole.replace(separator, "") + ("." + decimals if mark else "")


def _bare(text: str) -> str:
    return _SPACED_THOUSANDS.sub("", _UNIT.sub("", text.removeprefix("'")))
