"""The features that a title can name. A table with such a title must never pass for the ordinary game."""

import functools
import re
from typing import NamedTuple

from pipeline.variants.registry import FEATURES

_OTHER_SPELLINGS = {
    "Ultimate X Bonus Streak": "bonus-streak",
    "Bonus Streak Ultimate X": "bonus-streak",
    "UXBS": "bonus-streak",
    "UX": "ultimate-x",
    "Ult X": "ultimate-x",
    "Shock Wave": "shockwave",
    "STP": "super-times-pay",
    "Super X Pay": "super-times-pay",
    "Quick Quad": "quick-quads",
    "Pick Them": "pick-em",
    "Pick a Pair": "pick-em",
}
# Real machines whose rules are not built in.
_UNSOLVED = """
    Spin Poker, Triple Spin, Spin Fever, Ultimate X Spin, Ultimate X Gold, Ultimate X Wheel, Double Super Times Pay,
    DSTP, Super Times Pay Spin, Super Times Pay Super Stacks, Super Hot Roll, Multi-Strike 16X, Super Triple Play,
    Wheel Poker, Wheel of Fortune, Powerhouse, Extra Draw Frenzy, Extra Action, Good Times Pay, Peek and Play,
    Pyramid Poker, Chase the Royal, Big Split, Double Pay Poker, Double Down Stud, Magic Deal, Barnyard Poker,
    Stack the Deck, Hyper Bonus, Moving Multipliers, Fast Fours, Super Draw, Lucky Suit, Flip and Pay, Flip n Pay,
    Atomic Fever, Second Chance, Guaranteed Play, Ace Invaders, Ace on the Deal, Dealt Draw, Deal Draw, Haywire,
    Multiplier Rising, Max Action, Trade Up, Three Way Action, 3 Way Action, Build a Wheel, Hot Pursuit, Look Ahead,
    Stack Em, Stack em High, Triple Wheel, Power Quads, Lucky 8s Wheel, Fortune X, Pay the Aces, Money Fever,
    Two Deck, Two Decks, Double Deck, Five Deck, 5 Deck, Multi Deck
"""
_HUMP = "(?-i:(?<=[a-z])(?=[A-Z][a-z])|(?<=X)(?=[A-Z][a-z]))"  # As in "jobUltimateXTen".
_PLAYS = {"single": 1, "one": 1, "triple": 3, "three": 3, "five": 5, "ten": 10}


class Mention(NamedTuple):
    title: str
    feature: str | None  # None if it is not solved.
    rest: str  # The text without it.


@functools.lru_cache(maxsize=4096)
def find_mention(text: str) -> Mention | None:
    """The longest name in the text, however it is spaced: "UltimateX", "ultimate_x"."""
    for title, feature, pattern in _names():
        if found := pattern.search(text):
            return Mention(title, feature, f"{text[: found.start()]} {text[found.end() :]}")
    return None


def take_plays(text: str) -> tuple[int | None, str]:
    """The number in "10-play" or "Triple Play", and the text without it."""
    found = re.search(rf"(?i)(?<![^\W_])(\d{{1,3}}|{'|'.join(_PLAYS)})[ _-]?(?:play|line|hand)s?(?![^\W_])", text)
    return (_PLAYS.get(found[1].lower()) or int(found[1]), text.replace(found[0], " ")) if found else (None, text)


@functools.cache
def _names() -> list[tuple[str, str | None, re.Pattern[str]]]:
    """An optional feature's name is no cause for doubt: its tables are read as the ordinary game with an extra line."""
    titles = {name: title for each in FEATURES if not each.is_optional for name, title in each.titles.items()}
    names: list[tuple[str, str, str | None]] = [(title, title, name) for name, title in titles.items()]
    names += [(spelling, titles[name], name) for spelling, name in _OTHER_SPELLINGS.items()]
    names += [(title, title, None) for title in re.split(r",\s*", _UNSOLVED.strip())]

    def pattern(spelling: str) -> re.Pattern[str]:
        words = r"[\W_]*".join(re.findall(r"\w+", spelling)).replace("and", "(?:and|&)")
        return re.compile(rf"(?:(?<![a-z])|{_HUMP}){words}(?:(?![a-z])|{_HUMP})", re.IGNORECASE)

    return [(title, name, pattern(spelling)) for spelling, title, name in sorted(names, key=lambda each: -len(each[0]))]
