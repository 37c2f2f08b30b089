"""What the words around a table mean."""

import re

from pipeline.paytable.words import bare_words
from pipeline.read.games import WORDS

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


def says(what: str, text: str) -> bool:
    """Whether a text has any of the words that words.toml lists for something."""
    return _matches(rf".*\b(?:{_WORDS[what]})\b.*", text)


def is_corner(text: str) -> bool:
    """A common heading of the column of hands. Headers are told by their place, so this is only for doubtful cases."""
    return text in ("", "#") or _matches(rf"(?:\w+ ){{0,2}}(?:{_WORDS['hands']})(?: \w+)?|name|pay ?table|game", text)


def is_summary(text: str) -> bool:
    """The name of a row that tells of a table as a whole."""
    return _matches(_WORDS["summaries"], text)


def is_statistic(heading: str) -> bool:
    """The heading of a column that holds something other than pays."""
    return heading.strip() in ("%", "#") or (not re.search(r"\d ?%", heading) and says("statistics", heading))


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
    return bool(re.fullmatch(pattern, bare_words(text)))
