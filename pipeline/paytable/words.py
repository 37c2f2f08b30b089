"""A hand's name in a few standard words, so that the grammar states each rule once.

    FOUR DEUCES + ONE ACE   ->  4 2s with a
    FourOfAKind, 4K, Quads  ->  4 kind
    Four Js thru Ks         ->  4 js - ks

Numbers become digits, and ranks become symbols that keep their plural "s". Between two ranks, "-" is a range,
and ",", "or" and "and" make a list. To teach the grammar a word, add it to words.toml.
"""

import difflib
import functools
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from .pattern import RANK_WORDS, plural_word

SYMBOLS = [*"23456789tjqka", "joker"]  # By rank.
RANKS = {symbol + ending: rank for rank, symbol in enumerate(SYMBOLS) for ending in ("", "s")}
JOINERS = ("or", "and", ",", "-")  # Of several in a row, the first of these counts.

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_ABBREVIATIONS = {short: words for words, shorts in _DATA["abbreviations"].items() for short in shorts.split()}
_ORDER = "a23456789tjqka"
_WORDS: dict[str, str] = {
    **{symbol: symbol for symbol in RANKS},
    **{word.lower(): SYMBOLS[rank] for rank, word in enumerate(RANK_WORDS)},
    **{plural_word(rank).lower(): f"{symbol}s" for rank, symbol in enumerate(SYMBOLS)},
    **{  # Ranks in a row, such as "234" and "JQKs".
        _ORDER[start:end] + ending: " , ".join(rank + ending for rank in _ORDER[start:end])
        for start in range(len(_ORDER))
        for end in range(start + 3, len(_ORDER) + 1)
        for ending in ("", "s")
    },
    **{spelling: word for word, spellings in _DATA["spellings"].items() for spelling in spellings.split()},
}
_LONG_WORDS = [word for word in _WORDS if len(word) > 3 and word.isalpha() and "-" not in _WORDS[word]]
_BEGINNINGS = {word[:length] for word in _WORDS for length in range(1, len(word) + 1)}

_TOKEN = re.compile(r"""[^\W_]+|[^\s()\[\]:=.*†"“”!]""")
# In "with a 2, 3 or 4" the "a" is an article. In "with A,2,3,4" and "with a 2 3 4" it is an ace.
_ARTICLE = re.compile(
    r"(?<=[ /+])(?:a (?!or |to |thr)(?=\w+ ?(?:[,/–-]|or |kicker|$))"
    r"|(?i:a (?=joker|wild|face|red|black|club|diamond|heart|spade)))"
    r"|^(?i:a (?=royal|straight|flush|full h|pair|wild|natural|four|three|two|five|jacks))"
)
# Names whose words do not add up to their meaning. Applied in order, to the name as it was written.
_IDIOMS = {
    r"(?i)\bace\$|\ba-c-e-s\b": "four aces in order",
    r"(?i)(4|four)[ _-]*(?:cards?[ _-]*)?(?:to|card)[ _-]*(?:a|the)?[ _-]*(?=royal)": "short of ",
    r"(?i)(?<=deuces)[_ -](?=joker$)": " with ",  # "four_deuces_joker"
    r"(?i)(2s?[_ -]?(?:3s?[_ -]?)?4s?)[_ -](?=a(?:ce)?[_ -]?(?:2.?3.?)?4$)": r"\1 with ",  # "four_2_4_a_4"
    r"(?i)^all (?=(?:red|black)\b)": "five ",
    r"(?i)^(\w+s) over (\w+s)\b": r"\1 full of \2",
}
# Applied in order, to standard words with a space on each side.
_PHRASES = [
    (r" (?:- )*a (?:- )*kind ", " kind "),
    (r" (?:(?:[-,]|or|and) )*better | plus $", " better "),
    (r" plus ", " with "),
    (r" with (?:[-,] )*(?:1 |(no) )?", r" with \1 "),
    (r" with no | no (?:- )*", " no "),
]


def standard_words(name: str) -> list[str]:
    """No words at all if one of the name's is unknown."""
    text = unicodedata.normalize("NFKC", re.sub("['’‘`´\ufe0f]", "", name))
    for idiom, meaning in _IDIOMS.items():
        text = re.sub(idiom, meaning, text)
    text = _ARTICLE.sub("", text.lower() if text.isupper() else text).casefold().replace("w/o ", "no ")
    text = re.sub(r"\b([2-9tjqka])\1{3}\b", lambda four: f"{'' if four.start() else '4 '}{four[1]}s", text)  # AAAA
    words = [_ABBREVIATIONS.get(token) or _split_run_together(token) for token in _TOKEN.findall(text)]
    if None in words:
        return []
    phrase = re.sub(" +", " ", f" {' '.join(filter(None, words))} ")
    for old, new in _PHRASES:
        phrase = re.sub(old, new, phrase).replace("  ", " ")
    if phrase.endswith(" with k ") and text.rstrip(" )*").endswith("k"):
        phrase = phrase.removesuffix("k ") + "kicker"  # As in "4A+k".
    return _with_joiners_between_ranks(phrase.split())


def in_english(name: str) -> Iterator[str]:
    """The name itself, and then as from each language that has some of its words: "Carré d'as" is "quads of as"."""
    yield name
    text = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    text = " ".join(re.sub(r"(?<=\bd)['’]|_", " ", text).split())
    for phrases, meanings in _languages():
        if (english := phrases.sub(lambda phrase: meanings[phrase[0]], text)) != text:  # noqa: B023 - called at once.
            yield english


@functools.cache
def _languages() -> list[tuple[re.Pattern[str], dict[str, str]]]:
    languages = []
    for language in _DATA["languages"].values():
        meanings = {phrase: english for english, phrases in language.items() for phrase in phrases.split(", ")}
        # A lone "a" means "to" only between two ranks. Elsewhere it is an ace.
        phrases = [r"(?<=[\ds] )a(?= \w)" if phrase == "a" else phrase for phrase in sorted(meanings, key=len)[::-1]]
        languages.append((re.compile(rf"\b(?:{'|'.join(phrases)})\b"), meanings))
    return languages


def bare_words(text: str) -> str:
    """Any text in lower case, with one space for whatever stands between its words."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def corrected(name: str) -> str:
    """The name with the closest known word for each unknown one."""
    return re.sub(r"[a-z]{3,}", lambda word: _closest_word(word[0]), name.lower())


@functools.lru_cache(maxsize=4096)
def _closest_word(word: str) -> str:
    is_known = word in _ABBREVIATIONS or _split_run_together(word) is not None
    return word if is_known else (difflib.get_close_matches(word, _LONG_WORDS, n=1, cutoff=0.7) or [word])[0]


@functools.lru_cache(maxsize=4096)
def _split_run_together(token: str) -> str | None:
    if token in _WORDS:
        return _WORDS[token]
    longest = next((length for length in range(len(token)) if token[: length + 1] not in _BEGINNINGS), len(token))
    for length in range(min(longest, len(token) - 1), 0, -1):
        first, rest = token[:length], token[length:]
        if first in _WORDS and not token.isdecimal() and (words := _split_run_together(rest)) is not None:
            return f"{_WORDS[first]} {words}"
    return None


def _with_joiners_between_ranks(words: list[str]) -> list[str]:
    """Elsewhere they are only punctuation, as in "4-of-a-kind, Aces"."""
    kept: list[str] = []
    joiners: set[str] = set()
    for word in words:
        if word in JOINERS:
            joiners.add(word)
            continue
        # The number is a count in "4-Aces", but a rank in "5-K Quads".
        is_first_number = kept[-1:] in (["3"], ["4"], ["5"]) and not set(kept[:-1]) & {*RANKS, "kind", "pair"}
        is_count = is_first_number and words[-1] != "kind" and "straight" not in words
        is_after_rank = bool(kept) and kept[-1] in RANKS and not is_count
        if joiners and is_after_rank and word in RANKS:
            kept.append(min(joiners, key=JOINERS.index))
        elif "and" in joiners and word == "kicker":
            kept.append("with")
        kept.append(word)
        joiners = set()
    has_lost_its_end = joiners - {"-"} and kept and kept[-1] in RANKS  # "Four Aces with 2, 3 or"
    return [] if has_lost_its_end else kept
