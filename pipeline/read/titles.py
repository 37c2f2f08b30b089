"""What a title says of the game, its deck and its feature: "Sevens and Joker Wild", "9/6 Jacks Ultimate X".

A table whose title names a feature must never pass for the ordinary game. A *mention* is the name of a feature or a
machine within some text. It is found however it is spaced or shortened, and even where that machine is not solved here,
so that its paytable can be refused. The longest name counts, so "Super Draw 6" is not Super Draw. Two names make a
machine of their own, which is not solved: "Wheel Poker with Quick Quads".
"""

import functools
import re
from typing import NamedTuple

from pipeline.cards.deck import Deck
from pipeline.cards.notation import RANKS
from pipeline.errors import InputError, quoted
from pipeline.games.registry import FEATURES
from pipeline.paytable.model import MAX_NAME_LENGTH
from pipeline.paytable.pattern import plural_word
from pipeline.paytable.words import bare_words

from .games import FULL_WORDS, WORDS, KnownGame, known_games, plain_words

_WILD_CARDS = {
    **{plural_word(rank).lower(): [symbol] for rank, symbol in enumerate(RANKS)},
    **{f"{symbol.lower()}s": [symbol] for symbol in [*RANKS[:8], "10", "J", "Q", "K"]},
    **{"twos": ["2"], "deuce": ["2"], "ducks": ["2"], "treys": ["3"], "seven": ["7"]},
    **{"one eyed jacks": ["Js", "Jh"], "one eyed jack": ["Js", "Jh"], "jokers": [], "joker": []},
}
# These are compiled only when used, as a paytable of the catalogue needs none.
_CARD = rf"\b(?:{'|'.join(sorted(_WILD_CARDS, key=len, reverse=True))})\b(?! or better)"
_ALWAYS_WILD = r"\b(?:deuces|jokers?|one eyed jacks)\b"
_NAMED_WILD = (
    rf"(?:{_CARD} (?:and )?)+(?:are |is |all )*wilds?\b|\bwilds?(?: cards?)?(?: are)?(?: (?:and )?{_CARD})+"
    rf"|(?:{_CARD} and )*{_ALWAYS_WILD}(?: and {_CARD})*"
)
_NOT_OF_THE_DECK = (
    r"\b(?:no|non|not|nothing(?: is)?|without) (?:wilds?|jokers?|deuces)\b|\b(?:four|4) deuces\b(?! wild)"
)
_UNCLEAR = (
    rf"\b(?:red|black|suicide|two eyed) {_CARD}"
    rf"|{_CARD} (?:to|thru|through) {_CARD} (?:are )?wild|\bwilds? (?:cards? )?(?:are )?(?:\d|10) (?:and )?joker\b"
    r"|\b(?:clubs|diamonds|hearts|spades|\d) (?:is |are )?wild\b(?! card| joker)"
)
_36_CARDS = r"(?i)(?<![\d/])36[ _-]?cards?|\bsix[ _-]?plus|(?<![\w/-])6(?:\+|[ _-]?plus)(?! ?\w*joker)"
_SHORT_DECK = (
    r"(?:short|stripped|spanish|piquet|reduced|royal) ?(?:deck|pack)|(?<![\d/])(?:[234]\d|1[26]) ?cards?\b|\bmanila\b"
    r"|\b(?:no|without)(?: the)? (?:\d+'?s|(?:two|three|four|five|seven|eight|nine|ten)s|sixes)\b"
    r"|[s\d] (?:are )?(?:removed|taken out|stripped)"
)
PERCENT = re.compile(r"(?<![\d.,])(\d{2,3}(?:[.,]\d{1,20})?) ?%")
_LONGEST_TITLE = 70
_JOKER_COUNTS = {"one": 1, "two": 2, "double": 2, "three": 3, "triple": 3, "four": 4, "five": 5}
# Capitals part words too, as in "jobUltimateXTen". Pays are one word, so that "Bonus 6/5" is not "Bonus Six".
# They fall, so the first 6 of "draw-6-9-6" is none of them.
_WORD = re.compile(
    r"(?i:pay ?(?:table|schedule))|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|6(?=[-_](?:[7-9]|1\d)[-/_]\d)|\d+(?:[-/_.]\d+)*\+?|&"
)
_MOST_WORDS = 7
PLAYS = {"single": 1, "one": 1, "triple": 3, "three": 3, "five": 5, "ten": 10, "fifty": 50, "hundred": 100}


@functools.lru_cache(maxsize=4096)
def game_in_title(title: str) -> KnownGame | None:
    """The game with the longest name in the title."""
    words = f" {plain_words(title[:MAX_NAME_LENGTH])} "
    named = [(alias, game) for game in known_games().values() for alias in game.aliases if f" {alias} " in words]
    return max(named, key=lambda pair: len(pair[0]))[1] if named else None


def names_a_game(text: str) -> bool:
    """As a title does. "Four Deuces" and "Royal with Jokr" are attempts at hands."""
    if re.match(r"(?i)\W*(?:four|five(?! joker)|[45] (?!joker)|quad|pair|(?:wild |natural )?royal(?! aces))", text):
        return False
    return bool(game_in_title(text) or re.search(_NAMED_WILD, _words(text)))


def is_a_title(text: str) -> bool:
    """Whether it says what is played. That outweighs all else that its words could be, as in "Good Times Pay"."""
    return bool(names_a_game(text) or find_mention(text) or mentions_short_deck(text))


def title_above(text: str) -> list[str]:
    """The last line of the text before a table, if it says what game that is and is no sentence."""
    line = " ".join(text.strip().rpartition("\n")[2].strip("#*_: ").split())
    return [line] if len(line) <= _LONGEST_TITLE and not line.endswith((".", "?")) and is_a_title(line) else []


def deck_in_title(title: str) -> Deck | None:
    """The wild cards that the title names, and otherwise those of its game."""
    game, words = game_in_title(title), _words(title)
    phrases, jokers = re.findall(_NAMED_WILD, words), _joker_count(words)
    if not (phrases or jokers):
        return game.deck if game else None
    if re.search(_UNCLEAR, words):
        raise InputError(f"cannot tell which cards are wild from the title {quoted(title)}.")
    usual = game.deck if game else Deck()
    cards = [card for phrase in phrases for name in re.findall(_CARD, phrase) for card in _WILD_CARDS[name]]
    return Deck.from_names(cards or usual.wild_names, jokers or usual.jokers or int("joker" in words))


def percent_in(title: str) -> str | None:
    """The return in a label such as "9/6 (99,54%)"."""
    found = PERCENT.search(title)
    return found and found[1].replace(",", ".")


def mentions_wilds(title: str) -> bool:
    return bool(re.search(r"\bwilds?\b", _words(title)))


def mentions_short_deck(title: str) -> bool:
    return names_36_cards(title) or bool(
        re.search(_SHORT_DECK, re.sub("[-_]", " ", title[:MAX_NAME_LENGTH].casefold()))
    )


def names_36_cards(title: str) -> bool:
    """The usual short deck, from the sixes up."""
    return bool(re.search(_36_CARDS, title[:MAX_NAME_LENGTH]))


def _joker_count(words: str) -> int | None:
    if cards := re.search(r"\b5([3-9]) cards?\b", words):
        return int(cards[1]) - 2
    # A digit elsewhere numbers the table, as in "Table 2 Joker Poker".
    count = re.search(rf"(?:\b({'|'.join(_JOKER_COUNTS)})|(?:^|with |and |poker |wild )(\d)) (?:wild )?joker", words)
    return count and (_JOKER_COUNTS[count[1]] if count[1] else int(count[2]))


def _words(title: str) -> str:
    """Without its pays, its hands, or what it denies."""
    text = re.sub(r"['’]|\d+(?:[-/.]\d+)+", "", re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", title[:MAX_NAME_LENGTH]))
    text = re.sub(r"(?<=\ds)-(?=\d+s)", " to ", text.casefold())
    return re.sub(_NOT_OF_THE_DECK, "", bare_words(re.sub("[&+]", " and ", text)))


class Mention(NamedTuple):
    title: str
    feature: str | None  # None if it is not solved.
    rest: str  # The text without it.


@functools.lru_cache(maxsize=4096)
def find_mention(text: str) -> Mention | None:
    """The machine that the text names, however it is spaced: "UltimateX", "ultimate_x"."""
    text = text[: 5 * MAX_NAME_LENGTH]
    whole = " ".join(_keys(text))
    if not any(key in whole for key in _names()):  # Most texts end here, at little cost.
        return None
    words = list(_WORD.finditer(text))
    runs = [words[start : start + size] for size in range(1, _MOST_WORDS + 1) for start in range(len(words))]
    found = [(key, run) for run in runs for key in _keys(text[run[0].start() : run[-1].end()]) if key in _names()]
    if not found:
        return None
    key, run = max(found, key=lambda each: len(each[0]))
    mention = Mention(*_names()[key], f"{text[: run[0].start()]} {text[run[-1].end() :]}")
    if not (other := find_mention(mention.rest)):
        return mention
    both = _names().get(_keys(f"{mention.title} {other.title}")[0])  # Ultimate X, and then Bonus Streak.
    if other.title == mention.title:
        return other
    return Mention(*both or (f"{mention.title} with {other.title}", None), other.rest)


def take_plays(text: str) -> tuple[int | None, str]:
    """The number in "10-play" or "Triple Play", and the text without it."""
    found = re.search(rf"(?i)(?<![^\W_])(\d{{1,3}}|{'|'.join(PLAYS)})[ _-]?(?:play|line|hand)s?(?![^\W_])", text)
    return (PLAYS.get(found[1].lower()) or int(found[1]), text.replace(found[0], " ")) if found else (None, text)


def _keys(name: str) -> list[str]:
    """The words run together: in full, without plurals, and as they stand."""
    words = [word for word in map(str.casefold, _WORD.findall(name)) if word != "video"]
    full = [FULL_WORDS.get(word, word) for word in words]
    return ["".join(full), "".join(word.removesuffix("s") for word in full), "".join(words)]


@functools.cache
def _names() -> dict[str, tuple[str, str | None]]:
    """By key: the title, and the name that `feature` takes. Those that are solved replace those that are not."""
    meanings: list[tuple[str, str | None]] = [(title, None) for title in WORDS["machines"]]
    for feature in FEATURES:
        meanings += [(title, name) for name, title in feature.titles.items()]
    names = {key: (title, name) for title, name in meanings for key in _keys(title)}
    for title, spellings in WORDS["features"].items():
        meaning = names[_keys(title)[0]]
        names |= {key: meaning for spelling in spellings for key in _keys(spelling)}
    return names
