"""The language of hand names: from what a machine or a web page prints to a Pattern.

    line  = hand, with any of "dealt", "natural", "wild", "sequential", "reversible" and suits
    hand  = ranks "full" [ "of" ranks ] | "straight flush" ranks | plain | royal | group [ "with" ranks ]
          | [ "pair" ] rank "or better"
    group = size [ "of a kind" ] [ ranks ]
    ranks = rank, rank "-" rank, or several of these in a list

A name is first put into standard words (words.py), and then means what the first of `_RULES` that fits them says.
"FOUR ACES w/ 2,3,4" becomes `4 as with 2 , 3 , 4`, which fits the rule for a group: four of a kind, of aces, with those
kickers. A name that could mean two hands is an error, and one that fits no rule is unknown.
"""

import functools
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from pipeline.cards.deck import Deck
from pipeline.cards.notation import ACE, DEUCE, JOKER_RANK, KING, SUIT_WORDS, TEN
from pipeline.errors import InputError, located, quoted

from .pattern import ALL_RANKS, COLOURS, GROUP_SIZES, NOTHING, SUITED_KINDS, Kind, Order, Pattern
from .words import JOINERS, RANKS, bare_words, corrected, in_english, standard_words

_MAX_NAME_LENGTH = 120
_KIND_OF_SIZE = {"pair" if size == 2 else str(size): kind for kind, size in GROUP_SIZES.items()}
_TWO_TO_FOUR = ALL_RANKS[:3]
# What a bare "with kicker" means beside these ranks, as in Double Double Bonus and Deuces Wild Bonus.
_USUAL_KICKERS = {(ACE,): _TWO_TO_FOUR, _TWO_TO_FOUR: (*_TWO_TO_FOUR, ACE), (DEUCE,): (ACE,)}
_TELLING_WORDS = {
    "flush",
    "house",
    "straight",
    "kind",
    "pair",
    "quads",
    "trips",
    "better",
    "kicker",
    "jackpot",
    "jacks",
}
_FACES = ["js", "-", "ks"]

_RANK = r"(?:[2-9tjqka]|joker)s?"
_RANK_LIST = rf"{_RANK}(?: (?:(?:{'|'.join(JOINERS)}) )?{_RANK})*"
_LEADING_RANKS = rf"(?=\w+s |\w+ [-,]){_RANK_LIST}"  # Not one bare rank: in "9 Full House" it is a pay.
_WILD = r"(?:a )?(?:(?:wild )?(?:2|7|j|joker)s?(?: wild)?|wild)"
_WILDNESS = re.compile(
    rf"(?P<natural>\bnatural\b| no {_WILD}$)|(?:^|(?<=^dealt ))wild | (?:with )?(?:a )?wild$(?<!^[45] wild)"
)
_SUITS = [word.lower() for word in SUIT_WORDS]
_CONDITIONS = ("dealt", "sequential", "reversible", *_SUITS)
_KINDS_OF_ONE_WILDNESS = (Kind.NOTHING, Kind.FOUR_TO_A_ROYAL, Kind.WILD_ROYAL_FLUSH, Kind.ROYAL_FLUSH, Kind.FIVE_WILDS)
_WHICH_KICKERS = "does not say which kickers count. Name them, as in 'Four Js-Ks with J-A'."
_LOSS = (
    r"nothing(?: else)?|no[nt]? ?(?:win(?:ner|ning)?s?|pay(?:ing|out)?|pair|hand)(?: hands?)?|high ?card|none|bust|junk"
    r"|(?:all |any )?others?(?: hands?)?|(?:any|every)thing else|los(?:s|e|ers?|ing hands?)"
)


def parse_hand(name: str, deck: Deck | None = None) -> Pattern:
    """The pattern that a hand's name or `hand_id` means. Without a deck, the wild cards are taken to be deuces."""
    try:
        pattern = _parse(name, deck)
    except InputError as error:
        raise InputError(f"{quoted(name)} {error}") from None
    if pattern is None:
        closest = closest_hand(name)
        examples = "Hands have names such as 'Full House', 'Four Aces with 2-4' and 'Jacks or Better'."
        raise InputError(f"unknown hand {quoted(name)}. {f'Did you mean {closest.name!r}?' if closest else examples}")
    return pattern


@functools.lru_cache(maxsize=4096)
def find_hand(name: str) -> Pattern | None:
    """None if the name is unknown or unclear."""
    with suppress(InputError):
        return _parse(name, None)
    return None


def lowest_hand(name: str, deck: Deck) -> Pattern | None:
    """The flush of "Flush or better". None for any other sort of name, and for a pair's, such as "Jacks or Better"."""
    for english in in_english(name) if len(name) <= _MAX_NAME_LENGTH else ():
        words = standard_words(english)
        with located(quoted(name)):
            hand = _parse_words(words[:-1], deck) if words[-1:] == ["better"] else None
        if hand and hand.kind >= Kind.TWO_PAIR:
            return hand
    return None


def closest_hand(name: str) -> Pattern | None:
    """What a misspelt name would mean with each word corrected."""
    return find_hand(corrected(name)) if len(name) <= _MAX_NAME_LENGTH else None


def is_hand(name: str) -> bool:
    return find_hand(name) is not None


def says_natural_royal(name: str) -> bool:
    """In so many words. A plain "Royal Flush" is natural only by custom."""
    return find_hand(name) == Pattern(Kind.ROYAL_FLUSH) and any(
        {"natural", "no"} & set(standard_words(english)) for english in in_english(name)
    )


def resembles_hand(text: str) -> bool:
    """Whether a text that names no hand was probably meant to."""
    return bool(_TELLING_WORDS & set(re.findall(r"[^\W\d_]+", text.casefold())) or closest_hand(text))


def count_hand_words(text: str) -> int:
    """A quick sign of how many hands a long text names."""
    return sum(word in _TELLING_WORDS or is_hand(word) for word in re.findall(r"\w*[^\W\d]", text[:1000].casefold()))


def names_several_hands(text: str) -> bool:
    """As a table on one line does. A short text is not worth reading for that."""
    return len(re.findall(r"\w*[^\W\d]", text[:1000])) > 4 and count_hand_words(text) > 4


def opening_hand(text: str) -> Pattern | None:
    """The longest name of a hand that the text starts with."""
    words = text[:_MAX_NAME_LENGTH].split()[:12]
    return next(filter(None, (find_hand(" ".join(words[:end])) for end in range(len(words), 0, -1))), None)


@functools.lru_cache(maxsize=4096)
def _parse(name: str, deck: Deck | None) -> Pattern | None:
    # "4 2-4" and "10+" are hands, but "4", "4/3" and "4 3 2" are pays.
    if len(name) > _MAX_NAME_LENGTH or not re.search(r"[^\W\d_]|^10 ?\+|^[345][ (]+\d(?: ?[-–,/]|\d\d\b)", name):
        return None
    for english in in_english(name):
        if re.fullmatch(_LOSS, bare_words(english)):
            return NOTHING
        if pattern := _parse_words(standard_words(english), deck):
            return pattern
    return None


def _parse_words(words: list[str], deck: Deck | None) -> Pattern | None:
    bare = " ".join(word for word in words if word not in _CONDITIONS)
    if set(words) & set(_SUITS):
        bare = re.sub(r"(?: with)?(?: kicker)?$", "", bare)  # A kicker may be only a suit or a colour.
        bare = "5 1 colour" if bare == "5" else bare  # "Five Red Cards"
    for rule, meaning in _RULES if bare else ():
        if match := re.fullmatch(rule, bare):
            pattern = Pattern(meaning) if isinstance(meaning, Kind) else meaning(match, deck)
            return pattern and _with_conditions(pattern, words, deck)
    # "Natural" and "wild" name the two royals. Beside any other hand, they are conditions too.
    if wildness := _WILDNESS.search(" ".join(words)):
        pattern = _parse_words(_WILDNESS.sub("", " ".join(words), count=1).split(), deck)
        return pattern and _with_wildness(pattern, wildness["natural"] is not None, deck)
    return None


def _with_conditions(pattern: Pattern, words: list[str], deck: Deck | None) -> Pattern | None:
    """Its suits, the order of its cards, and whether it must be dealt."""
    suits = tuple(suit for suit, word in enumerate(_SUITS) if word in words)
    order = Order.REVERSIBLE if "reversible" in words else Order.SEQUENTIAL if "sequential" in words else Order.ANY
    is_four, is_colour = pattern.kind == Kind.FOUR_OF_A_KIND, pattern.kind == Kind.FIVE_OF_ONE_COLOUR
    if suits and is_four and "with" in words[: min(words.index(_SUITS[suit]) for suit in suits)]:
        if JOKER_RANK in pattern.kickers:
            return None
    elif suits and (pattern.kind not in SUITED_KINDS or (is_colour and suits not in COLOURS)):
        return None
    elif not suits and is_four and pattern.kickers:  # A fifth card cannot have the four's own rank.
        if not (kickers := tuple(rank for rank in pattern.kickers if (rank,) != pattern.ranks)):
            raise InputError(_WHICH_KICKERS)
        pattern = replace(pattern, kickers=kickers)
    is_aces = pattern == Pattern(Kind.FOUR_OF_A_KIND, (ACE,)) and order == Order.SEQUENTIAL and not suits
    if len(suits) == len(_SUITS) or (order and not (is_aces or pattern.kind == Kind.ROYAL_FLUSH)):
        return None
    wilds = deck and deck.wild_ranks + (JOKER_RANK,) * bool(deck.jokers)
    if wilds and not suits and pattern == Pattern(Kind.FOUR_OF_A_KIND, kickers=wilds):  # "Four of a Kind with Deuces"
        pattern = Pattern(pattern.kind, natural=False)
    return replace(pattern, suits=suits, order=order, dealt="dealt" in words)


def _with_wildness(pattern: Pattern, is_natural: bool, deck: Deck | None) -> Pattern | None:
    if pattern.natural is not None or pattern.order or pattern.kind in _KINDS_OF_ONE_WILDNESS:
        return None
    # Four of a wild rank are natural anyway, as is any hand of a deck without wild cards.
    wild_ranks = deck.wild_ranks if deck else (DEUCE,)
    is_all_wild = GROUP_SIZES.get(pattern.kind, 0) >= 4 and set(pattern.ranks) <= set(wild_ranks)
    if is_all_wild or (is_natural and deck and not deck.wild_count):
        return pattern
    return replace(pattern, natural=is_natural)


def _full_house(match: re.Match[str], deck: Deck | None) -> Pattern | None:
    three = _ranks(match["three"].split())
    pair = _ranks(match["pair"].split()) if match["pair"] else ()
    pair = tuple(rank for rank in pair if (rank,) != three)
    is_possible = JOKER_RANK not in three + pair and bool(pair) == bool(match["pair"])
    return Pattern(Kind.FULL_HOUSE, three, pair) if is_possible else None


def _straight_flush(match: re.Match[str], deck: Deck | None) -> Pattern | None:
    """By the ranks that its cards may have, or by its highest card."""
    ranks = _ranks(match["ranks"].split())
    if match["high"]:
        ranks = tuple(sorted(rank % len(ALL_RANKS) for rank in range(ranks[0] - 4, ranks[0] + 1)))
    pattern = Pattern(Kind.STRAIGHT_FLUSH, ranks)
    return pattern if ranks and set(ranks) == set(chain(*pattern.straights)) else None


def _low_royal(match: re.Match[str], deck: Deck | None) -> Pattern:
    """2-3-4-5-6 of one suit. Like any royal, it is natural."""
    return Pattern(Kind.STRAIGHT_FLUSH, ALL_RANKS[:5], natural=True if deck and deck.wild_count else None)


def _high_pair(match: re.Match[str], deck: Deck | None) -> Pattern:
    return Pattern(Kind.ONE_PAIR, ALL_RANKS[RANKS[match["lowest"]] :])


def _group(match: re.Match[str], deck: Deck | None) -> Pattern | None:
    """Some cards of one rank, and perhaps a kicker: the fifth card beside a four."""
    parts = match.groupdict("")
    kind = _KIND_OF_SIZE[parts["size"]]
    words = parts["ranks"].split()
    kicker_words = parts["kickers"].split()
    is_general = kind == Kind.ONE_PAIR or bool(parts["kind"])
    if words == ["k"] and not is_general:
        raise InputError(f"could mean kings or {kind.title}. Write it out.")
    if kind == Kind.FOUR_OF_A_KIND and not kicker_words and words != ["wild"]:
        words, kicker_words = _part_at_kickers(words)
    ranks = _wild_rank(deck) if words == ["wild"] else _ranks(words) if words else ALL_RANKS
    has_kicker = kicker_words or parts.get("kicker")
    if not (words or is_general) or JOKER_RANK in ranks or (has_kicker and kind != Kind.FOUR_OF_A_KIND):
        return None
    return Pattern(kind, ranks, _kickers(kicker_words, ranks) if has_kicker else ())


def _wild_rank(deck: Deck | None) -> tuple[int, ...]:
    if deck and not (deck.wild_ranks and deck.wild_count == 4):
        raise InputError(f"is unclear with {deck.describe()}. Name the rank, as in 'Four Deuces'.")
    return deck.wild_ranks if deck else (DEUCE,)


def _part_at_kickers(words: list[str]) -> tuple[list[str], list[str]]:
    """Without "with", kickers are told by being singular: "Four Aces & 2,3,4", but "Four Aces & 8s"."""
    indexes = [index for index, word in enumerate(words) if word in RANKS]
    for count, index in enumerate(indexes[1:], 1):
        before, joiner, is_last = words[indexes[count - 1]], words[index - 1], index == indexes[-1]
        follows_on = is_last and count > 1 and RANKS[words[index]] == RANKS[before] + 1  # "Four 2, 3 & 4"
        if joiner == "or" or follows_on or (joiner == "-" and is_last):
            continue
        if words[index].endswith("s"):
            is_unclear = joiner == "and" and not is_last and words.count("and") == 1 and words[index:] != _FACES
        elif before.endswith("s") and (joiner == "and" or not is_last or before == "2s"):
            return words[: indexes[count - 1] + 1], words[index:]
        elif joiner == "and" and not is_last and words.count("and") == 1:
            return words[: index - 1], words[index:]
        else:
            is_unclear = joiner == "and" or before.endswith("s")
        if is_unclear:
            raise InputError("could list more ranks or name a kicker. Join ranks with 'or', and a kicker with 'with'.")
    return words, []


def _kickers(words: list[str], ranks: tuple[int, ...]) -> tuple[int, ...]:
    if ranks == (ACE,) and words[:1] == ["a"] and words[1:2] != ["-"]:
        words = words[1:]  # "Four Aces With A 2, 3 Or 4"
    kickers = _ranks(words) if words else _USUAL_KICKERS.get(ranks, ())
    if not kickers:
        raise InputError(_WHICH_KICKERS)
    return kickers


def _ranks(words: list[str]) -> tuple[int, ...]:
    """The ranks of a list such as `2 - 4 or a`."""
    ranks: list[int] = []
    for item in (items := re.split(",|or|and", " ".join(words))):
        named, dashes = [RANKS[word] for word in item.split() if word != "-"], item.count("-")
        is_range = len(named) == 2 and dashes and JOKER_RANK not in named and named != [ACE, KING]
        # "2 3 4", "2-3-4" and "2 3 or 4" are lists. "2 4" alone is unclear.
        is_list = dashes in (0, len(named) - 1) if len(named) != 2 else not dashes and len(items) > 1
        if is_range and named[0] == ACE and named[1] < TEN:
            ranks += [ACE, *range(named[1] + 1)]
        else:
            ranks += range(min(named), max(named) + 1) if is_range else named
        if not (is_range or is_list) or len(set(ranks)) < len(ranks):
            raise InputError(
                "has ranks that could be a range or a list. Write a range from low to high ('2s-4s'), "
                "a list with 'or' ('Aces or 8s'), and a kicker after 'with'."
            )
    return tuple(sorted(ranks))


_ROYAL = r"royal(?: straight)?(?: flush)?"
_RUN = rf"{_RANK} - {_RANK}|{_RANK}(?: (?:[-,] )?{_RANK}){{4}}"
_NATURAL = rf"(?:natural|no {_WILD})"
_KICKERS = rf"(?: no (?:kicker|a)|(?: with(?: kicker)? (?P<kickers>{_RANK_LIST}))?(?P<kicker>(?: with)? kicker)?)"
_RULES: list[tuple[str, Kind | Callable[[re.Match[str], Deck | None], Pattern | None]]] = [
    (r"2 pair(?: better)?", Kind.TWO_PAIR),
    (r"3 kind better", Kind.THREE_OF_A_KIND),
    (r"straight", Kind.STRAIGHT),
    (r"flush", Kind.FLUSH),
    (r"full house", Kind.FULL_HOUSE),
    (rf"(?P<three>{_LEADING_RANKS}) full(?: house)?(?: (?P<pair>{_RANK_LIST}))?", _full_house),
    (rf"full house (?P<three>{_RANK_LIST})(?: full(?: (?P<pair>{_RANK_LIST}))?)?", _full_house),
    (r"(?:natural )?short royal(?: flush)?", Kind.FOUR_TO_A_ROYAL),
    (r"straight flush", Kind.STRAIGHT_FLUSH),
    (rf"straight flush (?P<ranks>{_RUN}|{_RANK}(?= high))(?P<high> high)?", _straight_flush),
    (rf"(?P<ranks>{_RUN}|{_RANK}(?= high))(?P<high> high)? straight flush", _straight_flush),
    (rf"(?:low {_ROYAL}|{_ROYAL} low)(?: 2 - 6| 2(?: [-,])? 3(?: [-,])? 4(?: [-,])? 5(?: [-,])? 6)?", _low_royal),
    (r"(?:5 (?:a |1 )?|1 |(?=same))(?:same )?colour", Kind.FIVE_OF_ONE_COLOUR),
    (r"5 wild", Kind.FIVE_WILDS),
    (rf"(?:{_NATURAL} |high )?{_ROYAL}(?: {_NATURAL}| high)*", Kind.ROYAL_FLUSH),
    (rf"(?:{_WILD} )?{_ROYAL}(?: (?:with )?{_WILD})?", Kind.WILD_ROYAL_FLUSH),
    (r"(?:(?:1 )?pair )?(?P<lowest>[2-9tjqka])(?:s| (?P=lowest))?(?: pair)? better(?: pair)?", _high_pair),
    (
        rf"(?:other |1 (?=pair))?(?P<size>pair|[345])(?P<kind>(?: kind| other)*)"
        rf"(?: (?P<ranks>{_RANK_LIST}|(?<=4 )wild))?{_KICKERS}",
        _group,
    ),
    (rf"(?P<ranks>{_LEADING_RANKS}) (?P<size>[345])(?P<kind> kind){_KICKERS}", _group),  # "2-4 Quads"
]
