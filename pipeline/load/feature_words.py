"""The features that a title can name. A table with such a title must never pass for the ordinary game."""

import functools
import re
from typing import NamedTuple

from pipeline.load.games import FULL_WORDS, WORDS
from pipeline.paytable.model import MAX_NAME_LENGTH
from pipeline.variants.registry import FEATURES

# Capitals part words too, as in "jobUltimateXTen". Pays are one word, so that "Bonus 6/5" is not "Bonus Six".
_WORD = re.compile(r"(?i:pay ?(?:table|schedule))|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:[-/_.]\d+)*\+?|&")
_MOST_WORDS = 7
PLAYS = {"single": 1, "one": 1, "triple": 3, "three": 3, "five": 5, "ten": 10, "fifty": 50, "hundred": 100}


class Mention(NamedTuple):
    title: str
    feature: str | None  # None if it is not solved.
    rest: str  # The text without it.


@functools.lru_cache(maxsize=4096)
def find_mention(text: str) -> Mention | None:
    """The longest name in the text, however it is spaced: "UltimateX", "ultimate_x"."""
    words = [word for word in _WORD.finditer(text[: 5 * MAX_NAME_LENGTH]) if word[0].casefold() != "video"]
    runs = [words[start : start + size] for size in range(1, _MOST_WORDS + 1) for start in range(len(words))]
    found = [(key, run) for run in runs for key in _keys([word[0] for word in run]) if key in _names()]
    if not found:
        return None
    key, run = max(found, key=lambda each: len(each[0]))
    return Mention(*_names()[key], f"{text[: run[0].start()]} {text[run[-1].end() :]}")


def take_plays(text: str) -> tuple[int | None, str]:
    """The number in "10-play" or "Triple Play", and the text without it."""
    found = re.search(rf"(?i)(?<![^\W_])(\d{{1,3}}|{'|'.join(PLAYS)})[ _-]?(?:play|line|hand)s?(?![^\W_])", text)
    return (PLAYS.get(found[1].lower()) or int(found[1]), text.replace(found[0], " ")) if found else (None, text)


def _keys(words: list[str]) -> list[str]:
    """The words run together: in full, and also without plurals."""
    full = [FULL_WORDS.get(word, word) for word in map(str.casefold, words)]
    return ["".join(full), "".join(word.removesuffix("s") for word in full)]


@functools.cache
def _names() -> dict[str, tuple[str, str | None]]:
    """By key: the title, and the name that `feature` takes. Those that are solved replace those that are not."""
    meanings: list[tuple[str, str, str | None]] = [(title, title, None) for title in WORDS["machines"]]
    for feature in FEATURES:
        meanings += [(spelling, title, name) for name, title in feature.titles.items() for spelling in (name, title)]
    names = {key: (title, name) for spelling, title, name in meanings for key in _keys(_WORD.findall(spelling))}
    for title, spellings in WORDS["features"].items():
        meaning = names[_keys(_WORD.findall(title))[0]]
        names |= {key: meaning for spelling in spellings for key in _keys(_WORD.findall(spelling))}
    return names
