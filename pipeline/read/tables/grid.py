"""The rows of a printed paytable, and what the text of a cell may mean: a pay, a bet or another heading.

Pays are printed as `4.000`, `x25`, `25 coins`, `25-for-1` or `250 (800 at 5)`. The words of headings are in words.toml.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from pipeline.errors import InputError, quoted
from pipeline.paytable.amounts import OTHER_MARK, THOUSANDS_OR_DECIMALS, find_decimal_mark, with_point
from pipeline.paytable.grammar import find_hand, opening_hand
from pipeline.paytable.model import MAX_COINS, MAX_LINES
from pipeline.paytable.pattern import NOTHING, Pattern
from pipeline.paytable.words import bare_words
from pipeline.read.games import WORDS
from pipeline.read.titles import find_mention
from pipeline.spelling import option

MAX_ROWS = 20_000
MAX_COLUMNS = 200
MAX_CELLS = 200_000
MAX_TEXTS = 3_000
MAX_TAGS = 240_000  # Of a workbook or a web page.

_LEAST_JACKPOT = Fraction(2500)  # Coins. No royal pays so much for each coin of five.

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
NUMBERING = re.compile(  # Of a heading: "4.2 Prizes", "12 Payouts", "Table 3".
    r"(?:\b(?:(?:pay ?)?table|section|rule|article|schedule|appendix|annex|exhibit|figure|part|chapter)|§)"
    r" ?\d\d?\b[\d.]*"
    r"|^\(?\d\d?(?:(?:\.\d\d?)+\.?|\)|(?= +(?:prizes|payouts|pay ?table|awards)))(?= +[-–—: ]*(?-i:[A-Z]))",
    re.IGNORECASE,
)
_NO_PAYS = re.compile(
    rf"{NUMBERING.pattern}|"
    r"\b(?:1|one|once) (?:in|every) (?:every |about )?[\d.,]+|[\d.,]+ ?%|\d+(?:[-/]\d+)+|\b(?:19[89]|20[1-9])\d\b"
    r"|\d+[ -](?:cards?|hands?|deals?|plays?|decks?|jokers?)\b"
    r"|\b[jqka][-, ]+10\b|\b10(?=[-, ]+(?:to |through )?[jqka]|[♣♦♥♠])"
    r"|\b(?:1 to )?[1-5][ -]coins?(?= \w)|\b1 to 5\b|[$€£][\d.,]+|#\d+|\b(?:18|21)\+|\b(?:page|version) [\d.]+"
    r"|\b\d\d? [a-z]{3,9},? 20\d\d\b|\b[a-z]{3,9} \d\d?, 20\d\d\b",
    re.IGNORECASE,
)


_WORDS = {what: "|".join(words) for what, words in WORDS["tables"].items()}
_BET_WORD = r"(?:coins?|credits?|bets?|units?)"
_ORDINALS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "max": 5, "maximum": 5}
_BET = rf"(?:\d+(?:st|nd|rd|th)?|{'|'.join(_ORDINALS)})"

# Column headings that can be picked out of a line with only single spaces between them.
HEADINGS = re.compile(
    rf"\b(?:{_BET}[ -]?{_BET_WORD}\b|{_BET_WORD} ?\d\b(?! ?{_BET_WORD}s)|\d+[.,]\d+ ?%|\d+(?:/\d+)+"
    rf"|(?:{_WORDS['pays']}|{_WORDS['statistics']})\b)",
    re.IGNORECASE,
)


@dataclass(eq=False)
class GridRow:
    """A name, and the cells beside it."""

    line: int  # 0 if the format cannot say.
    cells: list[str]

    @property
    def name(self) -> str:
        return self.cells[0]

    @property
    def where(self) -> str:
        return f"line {self.line}" if self.line else quoted(self.name)

    @cached_property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))

    @property
    def text(self) -> str:
        return " ".join(self.filled)

    @cached_property
    def numbers(self) -> list[str]:
        return list(filter(is_number, self.cells[1:]))

    @property
    def figures(self) -> set[int]:
        """Its numbers that could be pays."""
        return set(map(digits_of, figures_in(" ; ".join(self.numbers))))

    @cached_property
    def sums_up(self) -> bool:
        """It is a total or the like, or a row for the hands that lose, by whatever name."""
        hand = find_hand(self.name)
        if not self.numbers:
            return is_summary(self.name) or hand == NOTHING
        pays_nothing = re.match(r"x?0+(?![.,]?\d*[1-9])", self.numbers[0])
        return is_summary(self.name) or bool(pays_nothing and hand in (None, NOTHING))

    @cached_property
    def hand(self) -> Pattern | None:
        """The hand whose pay it gives. `layout` clears it where the name turns out to be a title."""
        return None if self.sums_up else find_hand(self.name)


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"the table is too large. The limits are {MAX_ROWS:,} rows, {MAX_COLUMNS} columns and {MAX_CELLS:,} cells."
        )


def check_variety(texts: Iterable[str]) -> None:
    """Each different text is tried as a hand's name, which is the costly step."""
    if len({text.rstrip("0123456789.,% ") for text in texts}) > MAX_TEXTS:
        raise InputError(
            f"the table has more than the limit of {MAX_TEXTS:,} different names. "
            f"A paytable has at most {MAX_LINES} lines."
        )


def match_pay(text: str) -> re.Match[str] | None:
    """In a cell of its own, any space before three digits can only mark thousands."""
    return PAY.fullmatch(re.sub(r"^(\d\d?) (?=\d{3}\b)", r"\1", text))


def is_number(text: str) -> bool:
    return text.isdecimal() or bool(match_pay(text))


def figures_in(text: str, least: int = 1) -> list[str]:
    """The numbers in some words that could be pays: not years, chances, percentages, cards, bets, names or 9/6."""
    text = mention.rest if (mention := find_mention(text)) else text
    numbers = re.findall(r"(?<![^\W_x])\d(?:[\d.,]*\d)?(?![^\W_x])", _NO_PAYS.sub(" ", text))
    return [number for number in numbers if digits_of(number) >= least]


def digits_of(figure: str) -> int:
    """Enough to tell whether two figures are the same pay, whatever their marks."""
    return int(re.sub("[.,]", "", figure)[:20])


def pay_at_five(pay: Fraction, figure: Fraction) -> Fraction | None:
    """Per coin, from a figure "at five coins" beside a pay: beside 250, both 800 and 4000 mean 800. None if unclear."""
    if figure == pay * MAX_COINS or figure >= max(pay * MAX_COINS, _LEAST_JACKPOT):
        return figure / MAX_COINS
    return figure if pay <= figure < pay * MAX_COINS else None


def hand_within(text: str) -> Pattern | None:
    words = text.split()
    return next(filter(None, (opening_hand(" ".join(words[start:])) for start in range(len(words)))), None)


def decimal_mark_of_pays(cells: Iterable[str]) -> str | None:
    """The decimal mark, if the pays of a table show which it is."""
    numbers = [_bare(pay["number"]) for pay in map(match_pay, cells) if pay]
    if len(numbers) > 3 and all(map(THOUSANDS_OR_DECIMALS.fullmatch, numbers)):
        return numbers[0][-4]  # No paytable has only pays of a thousand or more, so these are decimals.
    return find_decimal_mark(numbers)


def plain_pay(text: str, mark: str | None, is_jackpot: bool) -> str:
    """A pay with a decimal point and no separators. With no `mark`, only a jackpot's 4.000 has thousands."""
    number = _bare(text).replace("−", "-")
    if re.search("[$€£]", number):
        raise InputError(f"{quoted(text)} is money. Give pays in coins: divide by the coin's value.")
    if not mark and (doubt := THOUSANDS_OR_DECIMALS.fullmatch(number)):
        if not (is_jackpot and (doubt.start(1) == 1 or number.endswith("00"))):
            raise InputError(
                f"{quoted(text)} could have decimals or thousands. Set {option('decimal-mark')} to '.' or ','."
            )
        mark = OTHER_MARK[doubt[1]]
    mark = mark or find_decimal_mark([number]) or "."
    if not (plain := with_point(number, mark)) and OTHER_MARK[mark] in number:
        raise InputError(f"{quoted(text)} is not a number when the decimal mark is {mark!r}.")
    return plain or number  # Such as 1e3, or what `parse_pay` will refuse.


def _bare(text: str) -> str:
    return re.sub(r"['’_ ](?=\d{3}(?!\d))", "", text)


def says(what: str, text: str) -> bool:
    """Whether a text has any of the words that words.toml lists for something."""
    return bool(re.search(rf"\b(?:{_WORDS[what]})\b", bare_words(text)))


def is_corner(text: str) -> bool:
    """A common heading of the column of hands. Most headers are told by where they stand, whatever their words."""
    return text in ("", "#") or _matches(rf"(?:\w+ ){{0,2}}(?:{_WORDS['hands']})(?: \w+)?|name|pay ?table|game", text)


def is_summary(text: str) -> bool:
    """The name of a row that tells of a table as a whole."""
    return _matches(_WORDS["summaries"], text)


def is_statistic(heading: str) -> bool:
    """The heading of a column that holds something other than pays."""
    is_label = re.search(r"\d ?%", heading) or find_mention(heading)
    return heading.strip() in ("%", "#") or (says("statistics", heading) and not is_label)


def is_pay(heading: str) -> bool:
    return _matches(rf"(?:{_WORDS['pays']})(?: .*)?|coins|credits|amount|value", heading)


def is_per_coin(heading: str) -> bool:
    return says("per coin", heading)


def bet_in(heading: str) -> int | None:
    """The bet that "5 coins", "Coin 5", "Max Bet" or a bare "5" names."""
    words = bare_words(heading)
    match = re.fullmatch(r"x?(\d{1,2}|max)x?(?: 0+)?", words) or re.search(
        rf"(?<!\d )\b({_BET}) ?{_BET_WORD}\b|\b{_BET_WORD} ?({_BET})$", words
    )
    if not match:
        return None
    bet = match[match.lastindex or 1]
    return _ORDINALS.get(bet) or int(bet.rstrip("stndrh"))


def _matches(pattern: str, text: str) -> bool:
    """The words of a machine's name mean nothing else: "Super Hand" heads no hands, and "Pay the Aces" no pays."""
    return bool(re.fullmatch(pattern, bare_words(text))) and not find_mention(text)


def are_bets(cells: list[str]) -> bool:
    """As in a header of "1 2 3 4 5". Some features take up to ten coins."""
    return all(0 < (bet_in(cell) or 0) <= 2 * MAX_COINS for cell in cells)
