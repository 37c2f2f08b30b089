"""A line as published charts word it, put into the chart language.

Suited 10/J, 10/Q, or 10/K              ->  suited tj or tq or tk
Any pat straight, flush, or full house  ->  straight, flush, full house
4 to an inside straight with 3 high cards (0.53)  ->  4 to an inside straight, 3 high cards
"""

import re

DISCARD_ALL = "discard all"
ONLY_WILDS = "only the wild cards"
RANK = "[2-9tjqka]"

_NUMBERS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_RANKS = rf"{RANK}{{2,4}}"
_WILDS = r"(?:deuces?|jokers?|wilds?|wild cards?)"
_HANDS = r"(?:straight flush|royal flush|full house|straight|flush|\w+ of a kind|two pair)"
_SIZE = "[2-4]|two|three|four"
_DRAW = (
    r"(?:(?:open(?:[ -]ended)?|outside|inside|gutshot|natural) )?(?:royal flush|straight flush|royal|straight|flush)"
)
_NOTHING = r"(?:garbage|junk|trash|(?:hold |keep )?(?:nothing|none)|no hand|(?:every|any)thing else)"
_REDRAW = (
    r"(?:(?:discard|toss|redraw|draw|throw away) (?:all|everything|(?:all )?(?:5|five))(?: new)?(?: cards)?|redraw)"
)
_REWRITES = [  # Applied in order.
    (r" ?\((?:[\d.]+|[^()]*\b(?:the )?lowest(?: 2| two)?)\)|\.$", ""),  # A value, or what every chart does on a tie.
    (r"10", "t"),
    (r"[\u2010-\u2015\u2212]|--", "-"),
    (r"^(?:hold|keep) (?:an? (?=\w{3}))?(?!no)", ""),
    (r"\brf\b", "royal"),
    (r"\bsf\b", "straight flush"),
    (r" ?\(([^()]*)\)$", r", \1"),
    (r"(^|, )(?:(?:any|all other|a|pat|made|dealt) (?=[a-z]{3}|\d[ -][toc]))+(?!(?:or|suited|unsuited)\b)", r"\1"),
    (rf"^(?:otherwise,? )?(?:{_NOTHING}(?:(?:,| -) {_REDRAW})?|{_REDRAW})$", DISCARD_ALL),
    (rf"^(?:(?:just|only) the {_WILDS}|(?:(?:the|\d|one|two|three|four) )?{_WILDS} (?:only|alone))$", ONLY_WILDS),
    (rf"\b{RANK}(?:/{RANK})+\b|\b{RANK}(?:-{RANK}){{2,3}}\b", lambda ranks: re.sub("[-/]", "", ranks[0])),
    (rf"(?<=suited ){RANK}-{RANK}\b|\b{RANK}-{RANK}(?= (?:un)?suited)", lambda ranks: ranks[0].replace("-", "")),
    (rf"\b({_RANKS}), ?(?:or )?(?={_RANKS}\b)", r"\1 or "),
    (rf"(?:^|(?<=, )){RANK}(?:, ?(?:or )?{RANK}\b(?! to))+", lambda ranks: re.sub(", ?(?:or )?", " or ", ranks[0])),
    (r"\boff-?suit\b", "unsuited"),
    (rf"^({_RANKS}(?: or {_RANKS})*) ((?:un)?suited)", r"\2 \1"),
    (rf"^({RANK}(?: or {RANK})*) only$", r"\1"),
    (r"^4(?:,| or) ?5 to a royal(?: flush)?$", "royal flush, 4 to a royal"),
    (r"^(\w+) cards? to ", r"\1 to "),
    (
        rf"^({_SIZE})(?:[ -]?cards?(?: (?:of|for|towards?))?| to| of|)(?: an?| the)? ({_DRAW})(?: draw)?\b",
        r"\1 to a \2",
    ),
    (r"\bto a (?=open|outside|inside|gutshot)", "to an "),
    (r"\bgutshot(?: straight)?", "inside straight"),
    (r"^(?:an? )?(?:single|lone|one|1) high cards?$|^high card$", "1 high card"),
    (r"\bopen(?:[ -]ended)? straight", "outside straight"),
    (r" with (?=(?:no|\d\+?) (?:high card|gap))", ", "),
    (rf"({_HANDS}),? or (?={_HANDS})", r"\1, "),
    (r"(?<= )or higher$(?<!all . or higher)(?<!s or higher)", "or better"),
    (rf"(?:^|(?<=, ))({'|'.join(_NUMBERS)})(?= to | high| suited| unsuited| gap)", lambda word: _NUMBERS[word[1]]),
]


def in_chart_words(text: str) -> str:
    words = " ".join(text.lower().split())
    for old, new in _REWRITES:
        words = re.sub(old, new, words)  # type: ignore[call-overload]
    return words
