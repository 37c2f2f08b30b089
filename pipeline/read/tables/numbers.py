"""Pays as they are printed: `4.000`, `x25`, `25 coins`, `25-for-1`, `250 (800 at 5)`."""

import re
from collections.abc import Iterable

from pipeline.errors import InputError, quoted
from pipeline.spelling import option

NOT_OFFERED = ("-", "–", "—", "n/a", "na", "none")

_NUMBER = r"[-+−]?[$€£]?[.,]?\d(?:[\d.,'’_]*\d)?(?: 0\d\d)*(?:e[-+]?\d+)?(?: ?[$€£])?"
_UNIT = r" ?(?:[x×]|times|(?:coin|credit|cr|unit|point|pt|jeton|moneda|moeda)s?|münzen?|getton[ei]|(?=per))"
_UNIT += r"(?: ?(?:per|the|your|a|for (?:each|every))? ?(?:coin(?: bet)?|credit|bet|wager))?"
_ODDS = r"(?:[- ]?(?:for|to)[- ]?| ?[:/] ?)(?:1|one)"
_AT_FIVE = r" ?(?:at|with|w/|for|on|if|@)? ?(?:a )?(?:5|five|max)[a-z -]{0,20}"
PAY = re.compile(
    rf"'?(?P<bracket>\()?(?:[x×] ?)?(?P<number>{_NUMBER})(?:{_UNIT}|(?P<odds>{_ODDS}))?[*†]*(?(bracket)\))"
    rf"(?:(?: ?[(\[](?:{_AT_FIVE}[:= ] ?)?[x×]?| ?/ ?(?=[\d.,]{{3}}))"
    rf"(?P<at_five>{_NUMBER})(?:{_UNIT}|{_ODDS})?(?:{_AT_FIVE})?[*†]*[)\]]?)?",
    re.IGNORECASE,
)
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_NO_PAYS = re.compile(
    r"\b(?:1|one|once) (?:in|every) (?:every |about )?[\d.,]+|[\d.,]+ ?%|\d+(?:[-/]\d+)+|\b(?:19[89]|20[1-9])\d\b"
    r"|\d+[ -](?:cards?|hands?|deals?|plays?|decks?|jokers?)\b"
    r"|\b[jqka][-, ]+10\b|\b10(?=[-, ]+(?:to |through )?[jqka]|[♣♦♥♠])"
    r"|\b(?:1 to )?[1-5][ -]coins?(?= \w)|\b1 to 5\b|[$€£][\d.,]+|#\d+|\b(?:18|21)\+|\b(?:page|version) [\d.]+"
    r"|\b\d\d? [a-z]{3,9},? 20\d\d\b|\b[a-z]{3,9} \d\d?, 20\d\d\b",
    re.IGNORECASE,
)
_OTHER_MARK = {".": ",", ",": "."}


def match_pay(text: str) -> re.Match[str] | None:
    """In a cell of its own, any space before three digits can only mark thousands."""
    return PAY.fullmatch(re.sub(r"^(\d\d?) (?=\d{3}\b)", r"\1", text))


def is_number(text: str) -> bool:
    return text.isdecimal() or bool(match_pay(text))


def figures_in(text: str, least: int = 1) -> list[str]:
    """The numbers in some words that could be pays: not years, chances, percentages, cards, bets or such as 9/6."""
    numbers = re.findall(r"(?<![^\W_x])\d(?:[\d.,]*\d)?(?![^\W_x])", _NO_PAYS.sub(" ", text))
    return [number for number in numbers if len(number) > 9 or int(re.sub("[.,]", "", number)) >= least]


def percent_in(text: str) -> str | None:
    """The return in a label such as "9/6 (99,54%)"."""
    match = re.search(r"(?<![\d.,])(\d{2,3}(?:[.,]\d{1,20})?) ?%", text)
    return match[1].replace(",", ".") if match else None


def find_decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark, if the numbers of a table show which it is."""
    numbers = [_bare(pay["number"]) for pay in map(match_pay, cells) if pay]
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
    """The number with a decimal point and no separators."""
    number = _bare(text).replace("−", "-")
    if re.search("[$€£]", number):
        raise InputError(f"{quoted(text)} is money. Give pays in coins: divide by the coin's value.")
    if not decimal_mark and (doubt := _THOUSANDS_OR_DECIMAL.fullmatch(number)):
        if not (is_jackpot and (doubt.start(1) == 1 or number.endswith("00"))):
            raise InputError(
                f"{quoted(text)} could have decimals or thousands. Set {option('decimal-mark')} to '.' or ','."
            )
        decimal_mark = _OTHER_MARK[doubt[1]]
    decimal_mark = decimal_mark or find_decimal_mark([number]) or "."
    whole, mark, decimals = number.partition(decimal_mark)
    separator = _OTHER_MARK[decimal_mark]
    if separator in whole and not re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(?:\{separator}\d{{3}})+", whole):
        raise InputError(f"{quoted(text)} is not a number when the decimal mark is {decimal_mark!r}.")
    return whole.replace(separator, "") + ("." + decimals if mark else "")


def _bare(text: str) -> str:
    return re.sub(r"['’_ ](?=\d{3}(?!\d))", "", text)
