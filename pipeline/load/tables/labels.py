"""What the words around a table mean."""

import re

from pipeline.paytable.words import bare_words

_BET_WORD = r"(?:coins?|credits?|bets?|units?)"
_ORDINALS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "max": 5, "maximum": 5}
_BET = rf"(?:\d+(?:st|nd|rd|th)?|{'|'.join(_ORDINALS)})"

# Column headings that can be picked out of a line with only single spaces between them.
HEADINGS = re.compile(
    rf"\b(?:{_BET}[ -]?{_BET_WORD}\b|{_BET_WORD} ?\d\b(?! ?{_BET_WORD}s)|\d+[.,]\d+ ?%|\d+(?:/\d+)+"
    r"|(?:pay(?:s|outs?|offs?)?|prize|win|combinations|probability|frequency|odds|return)\b)",
    re.IGNORECASE,
)


def is_corner(text: str) -> bool:
    """A common heading of the column of hands. Headers are told by their place, so this is only for doubtful cases."""
    return _matches(rf"|(?:\w+ ){{0,2}}(?:hands?|combinations?|{_BET_WORD})(?: \w+)?|name|pay ?table|game", text)


def is_summary(text: str) -> bool:
    """The name of a row that tells of a table as a whole."""
    return _matches(
        r"(?:(?:grand|sub) ?)?totals?|sum|average|mean|variance|(?:std|standard) dev\w*|house edge"
        r"|(?:(?:total|expected|optimal|max) )?(?:return|payback|rtp|e[rv])(?: percent(?:age)?| to player)?"
        r"|hit (?:frequency|rate)|denom\w*|id|year|date|page|machines|notes?|comments?|source",
        text,
    )


def is_statistic(heading: str) -> bool:
    """The heading of a column that holds something other than pays."""
    return heading.strip() in ("%", "#") or (
        not re.search(r"\d ?%", heading)
        and _matches(
            r".*\b(?:comb\w*|prob\w*|freq\w*|occur\w*|returns?|odds|variance|contrib\w*|cycle|1 in|one in|share"
            r"|notes?|comments?|rank|id|index|examples?|descriptions?|rtp|payback|ev)\b.*",
            heading,
        )
    )


def is_pay(heading: str) -> bool:
    return _matches(r"(?:pay(?:s|outs?|offs?)?|prizes?|wins?|awards?)(?: .*)?|coins|credits|amount|value", heading)


def is_per_coin(heading: str) -> bool:
    return _matches(rf".*\b(?:per {_BET_WORD}|multiplier|for 1)\b.*", heading)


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
