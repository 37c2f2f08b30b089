"""The language of hand names: from what a machine or a web page prints to a Pattern.

    hand   = plain | royal | group [ "with" ranks ]
    group  = size [ "of a kind" ] [ ranks ] | [ "pair" ] ranks "or better"
    ranks  = rank, rank "-" rank, or several of these in a list

A name is first rewritten into a few standard words, so that each rule is stated once.
"""

import difflib
import functools
import re
import unicodedata
from contextlib import suppress

from pipeline.cards.notation import ACE, JOKER_RANK, KING, TEN
from pipeline.errors import InputError, quoted
from pipeline.paytable.pattern import ALL_RANKS, GROUP_SIZES, RANK_WORDS, Kind, Pattern, plural_word

_MAX_NAME_LENGTH = 120

# Applied in order. They leave words, "-" for a range and "," for a list, with one space between.
_REWRITES = [
    (r"['’‘`´]", ""),
    (r"\bw/o\b|\bwithout\b|\bwith no\b", " no "),
    (r"(?<=[a-z0-9])\s*\+\s*$|\b(?:or|and|&) (?:better|higher|up|above)\b", " better "),
    (r"\bw/|\bw\b|\+|\bplus\b", " with "),
    (r"[_‐‑‒–—−]|\b(?:through|thru|to)\b", " - "),
    (r"[,/&]|\b(?:or|and)\b", " , "),
    (r"-", " - "),
    (r"[()\[\]:.*†]", " "),
    (r"\bof[\s-]+(?:a[\s-]+)?kind\b|(?<![a-z])oak\b", " kind "),
    (r"\b(?:any|an|all(?=\s+other\s+\w)|other(?=\s+\w)|of|kickers?|cards?(?<!high card))\b", " "),
    (r"\bquads?\b", "four kind"),
    (r"\btrips?\b", "three kind"),
    (r"\bquints?\b", "five kind"),
    (r"\bpairs\b|\bpr\b", "pair"),
    (r"\b(?:str|strt|str8)\b", "straight"),
    (r"\bnat\b", "natural"),
    (r"\b(royal|straight|full)(flush|house)\b", r"\1 \2"),
]

_NUMBERS = {"1": "one", "2": "two", "3": "three", "4": "four", "5": "five"}
_SIZES = {"pair": 2, "three": 3, "four": 4, "five": 5}
_KIND_OF_SIZE = {size: kind for kind, size in GROUP_SIZES.items()}
_SYMBOLS = ["2", "3", "4", "5", "6", "7", "8", "9", "t", "j", "q", "k", "a"]
_RANKS = {
    **{symbol + ending: rank for rank, symbol in enumerate(_SYMBOLS) for ending in ("", "s")},
    **{word.lower(): rank for rank, word in enumerate(RANK_WORDS)},
    **{plural_word(rank).lower(): rank for rank in range(len(RANK_WORDS))},
    **{"10": TEN, "10s": TEN, "two": 0, "twos": 0, "treys": 1},
}
_PLAIN = {
    r"nothing|no win|no pay|high card|(?:all )?others?|loss|loser": Kind.NOTHING,
    r"two pair(?: better)?": Kind.TWO_PAIR,
    r"straight": Kind.STRAIGHT,
    r"flush": Kind.FLUSH,
    r"full house": Kind.FULL_HOUSE,
    r"straight flush": Kind.STRAIGHT_FLUSH,
    r"five wilds?": Kind.FIVE_WILDS,
}
_WILD = r"(?:wilds?|deuces?|2s|jokers?|sevens?|7s|jacks?)"
_ROYAL = re.compile(
    rf"(?:(?P<natural>natural|no {_WILD})|(?P<wild>{_WILD}(?: wild)?))? ?royal(?: straight)?(?: flush)?"
    rf"(?: (?:(?P<natural_after>natural|no {_WILD})|(?P<wild_after>(?:with )?(?:a )?{_WILD}(?: wild)?)))?"
)
_VOCABULARY = [
    *("royal", "natural", "wild", "wilds", "straight", "flush", "full", "house", "kind", "pair", "quads"),
    *("trips", "better", "with", "through", "nothing", "two"),
    *(word for word in _RANKS if len(word) > 3),
]


def parse_hand(name: str) -> Pattern:
    """The pattern that a hand's name or `hand_id` means."""
    pattern = _parse(name)
    if pattern is None:
        raise InputError(f"unknown hand {quoted(name)}. {_advice(name)}")
    return pattern


def is_hand(name: str) -> bool:
    with suppress(InputError):
        return _parse(name) is not None
    return False


@functools.lru_cache(maxsize=4096)
def closest_hand(name: str) -> Pattern | None:
    """What a misspelt name would mean with each word corrected."""

    def correct(word: re.Match[str]) -> str:
        return (difflib.get_close_matches(word[0], _VOCABULARY, n=1, cutoff=0.7) or [word[0]])[0]

    with suppress(InputError):
        return _parse(re.sub(r"[a-z]{3,}", correct, name[: _MAX_NAME_LENGTH + 1].lower()))
    return None


def _advice(name: str) -> str:
    if closest := closest_hand(name):
        return f"Did you mean {closest.name!r}?"
    return "Hands have names such as 'Full House', 'Four Aces with 2-4' and 'Jacks or Better'."


@functools.lru_cache(maxsize=4096)
def _parse(name: str) -> Pattern | None:
    words = _standard_words(name) if len(name) <= _MAX_NAME_LENGTH else []
    if not words:
        return None
    phrase = " ".join([_NUMBERS.get(words[0], words[0]), *words[1:]])
    for rule, kind in _PLAIN.items():
        if re.fullmatch(rule, phrase):
            return Pattern(kind)
    if royal := _ROYAL.fullmatch(phrase):
        natural, wild = royal["natural"] or royal["natural_after"], royal["wild"] or royal["wild_after"]
        return None if natural and wild else Pattern(Kind.WILD_ROYAL_FLUSH if wild else Kind.ROYAL_FLUSH)
    if high_pair := re.fullmatch(r"(?:(?:one |1 )?pair )?(\w+) better(?: pair)?", " ".join(words)):
        lowest = _RANKS.get(high_pair[1], JOKER_RANK)
        return Pattern(Kind.ONE_PAIR, ALL_RANKS[lowest:]) if lowest <= ACE else None
    return _parse_group(phrase, name)


def _standard_words(name: str) -> list[str]:
    # In "with a 2, 3 or 4" the "a" is an article; in "with A,2,3,4" it is an ace.
    text = re.sub(r"(?<=[ /+])a (?=\w+ ?(?:[,/–-]|or |$))(?!or |to |thr|kind|Kind)", "", name)
    text = unicodedata.normalize("NFKC", text.replace("´", "'")).casefold()
    text = re.sub(r"(?<=[a-z0-9])_(or|of|a_kind|card)_?", lambda m: f" {m[1].replace('_', ' ')} ", text)
    for old, new in _REWRITES:
        text = re.sub(old, new, text)
    words = text.split()
    if words and re.fullmatch(r"[2-5][a-z]{4,}", words[0]):
        words[:1] = [words[0][0], words[0][1:]]
    if len(words) > 2 and words[-1] in ("-", ",") and words[-2] in _RANKS:
        return []  # "Four Aces with 2, 3 or" has lost its end.

    def joins_ranks(index: int) -> bool:
        after = [word for word in words[index + 1 :] if word != ","][:1]
        return index > 1 and words[index - 1] in _RANKS and bool(after) and after[0] in _RANKS

    return [word for index, word in enumerate(words) if word not in ("-", ",") or joins_ranks(index)]


def _parse_group(phrase: str, name: str) -> Pattern | None:
    group = re.fullmatch(r"(?:one (?=pair))?(pair|three|four|five)( kind)?(.*?)(?: with (.+))?", phrase)
    if not group:
        return None
    size, rank_words, kicker_words = _SIZES[group[1]], group[3].split(), (group[4] or "").split()
    if not (rank_words or group[2] or size == 2) or (kicker_words and size != 4):
        return None
    if size == 4 and not group[2] and rank_words == ["k"]:
        raise InputError(f"{quoted(name)} could mean Four Kings or Four of a Kind. Write it out.")
    ranks = _parse_ranks(rank_words, name) if rank_words else ALL_RANKS
    if not ranks or JOKER_RANK in ranks:
        return None
    if not kicker_words:
        return Pattern(_KIND_OF_SIZE[size], ranks)
    if ranks == (ACE,) and kicker_words[0] == "a" and kicker_words[1:2] not in (["-"], [","]):
        kicker_words = kicker_words[1:]
    kickers = tuple(rank for rank in _parse_ranks(kicker_words, name) if (rank,) != ranks)
    return Pattern(Kind.FOUR_OF_A_KIND, ranks, kickers) if kickers else None


def _parse_ranks(words: list[str], name: str) -> tuple[int, ...]:
    """The ranks of a list such as `2 - 4 , a`; none if it holds another word."""
    ranks: set[int] = set()
    for item in filter(str.strip, " ".join(words).split(",")):
        named = [_RANKS.get(word, -1) for word in item.replace("-", " ").split()]
        if -1 in named or not named:
            return ()
        if len(named) != 2:  # "2-3-4" and "2 3 4" are lists.
            ranks.update(named)
        elif "-" in item and JOKER_RANK not in named and named != [ACE, KING]:
            ranks.update(_rank_range(*named))
        else:
            raise InputError(
                f"the ranks in {quoted(name)} could be a range or a list. "
                "Write a range from low to high ('2s-4s'), and a list with 'or' ('Aces or 8s')."
            )
    return tuple(sorted(ranks))


def _rank_range(first: int, last: int) -> list[int]:
    if first == ACE and last < TEN:
        return [ACE, *range(last + 1)]
    return list(range(min(first, last), max(first, last) + 1))
