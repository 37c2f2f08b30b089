"""The lines that a derived chart may use: those that suit any game, and those that its paytable's own lines call for.

A paytable that pays "Four 7s" apart from other fours adds "three 7s", "pair of 7s", "a 7" and "two pair, with 7".
"""

import functools
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, groupby, product
from typing import NamedTuple

import numpy as np

from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, RANKS, TEN, rank_of
from pipeline.engine.scoring import STRAIGHTS
from pipeline.paytable.model import Game
from pipeline.paytable.pattern import ALL_RANKS, GROUP_SIZES, Pattern
from pipeline.runtime import cache
from pipeline.runtime.arrays import Bools, Ints

from .choices import load_choices
from .language import DRAWS, Language, rank_mask, ranks_in
from .wording import DISCARD_ALL, ONLY_WILDS

MADE_HANDS = (
    "royal flush", "five of a kind", "wild royal flush", "straight flush", "four of a kind", "full house", "flush",
    "straight", "three of a kind", "two pair",
)  # fmt: skip
_QUICK_DRAWS = (
    "three {} with a quick kicker",
    "three {} with a half kicker",
    "pair of {} with 2 quick kickers",
    "pair of {} with a quick kicker",
    "pair of {} with a half kicker",
)
QUICK_HOLDS = ("quick quad", *(draw.replace("of {} ", "").format("of a kind") for draw in _QUICK_DRAWS))
TWO_ROYAL_CARDS = [f"{suits} {high}{low}" for suits in ("suited", "unsuited") for high, low in combinations("AKQJT", 2)]
_BASIC_LINES = {
    *MADE_HANDS, *DRAWS[:7], *TWO_ROYAL_CARDS, *QUICK_HOLDS, "high pair", "pair", "2 to a royal", "1 high card",
    "4 to a natural royal", "natural royal flush",
}  # fmt: skip
_STRONGER = {"straight flush": "royal", "flush": "straight flush", "straight": "straight flush"}
_GROUP_RANKS = (
    "A", "K", "2-4", "A-4", "3-5", "A-5", "5-K", "6-K", "J-K", "J-A", "Q-A", "K-A", "T-A", "2-T", "5-T", "6-T",
)  # fmt: skip
_GAPS = ("no gaps", "up to 1 gap", "up to 2 gaps")
_HIGHS = ("1+ high cards", "2+ high cards", "3+ high cards", "4 high cards")
_BALANCES = ("no more gaps than high cards", "up to 1 more gap than high cards")
_RANK_LIMITS = (
    "with A", "no A", "with J", "no J", "no T", "with T", "with K", "no K", "no A or T", "with Q", "no Q",
    *(f"{rank}-high or lower" for rank in "QJT"),
    *(f"all {rank} or higher" for rank in "456789T"),
)  # fmt: skip

Bases = Iterator[tuple[str, list[tuple[str, ...]]]]  # Each base of a line, with the sets of conditions to try on it.


@dataclass(frozen=True)
class Vocabulary:
    """Candidate lines, the simplest first, of which no two fit the same shapes.

    Shapes that are alike to every one of them share a *cell*.
    """

    texts: list[str]
    is_basic: list[bool]  # A search starts from these.
    cell_of_shape: Ints  # (shapes,)
    fits: Bools  # (lines, cells)
    meant: Bools  # The same, less the holds that are also a stronger draw.


class _Ranks(NamedTuple):
    """Ranks that a paytable singles out, and the kickers that go with them."""

    ranks: tuple[int, ...]
    kickers: tuple[int, ...] = ()


@functools.lru_cache(maxsize=12)
def vocabulary(
    game: Game, high_cards: int, wilds: int, with_penalties: bool = False, with_quick_quads: bool = False
) -> Vocabulary:
    """For the deals with one number of wild cards."""
    key = game.deck, _own_ranks(game), high_cards, wilds, with_penalties, with_quick_quads
    return cache.cached(__name__, repr(key), lambda: _gather(*key))


def _own_ranks(game: Game) -> list[_Ranks]:
    """Those of each line, and each set of ranks that the lines and the deck treat alike."""
    lines = {_Ranks(pattern.ranks, pattern.kickers) for pattern in game.patterns}
    alike = defaultdict(list)
    for rank in ALL_RANKS:
        wild_cards = sum(rank_of(card) == rank for card in game.deck.wild_cards)
        alike[frozenset(line for line in lines if rank in line.ranks), wild_cards % 4].append(rank)
    return sorted({*lines, *(_Ranks(tuple(ranks)) for ranks in alike.values())} - {_Ranks(ALL_RANKS)})


def _gather(
    deck: Deck, own: list[_Ranks], high_cards: int, wilds: int, with_penalties: bool, with_quick_quads: bool
) -> Vocabulary:
    """Read every base with each of its sets of conditions, keep the simplest of those that fit alike, and find cells.

    "4 to a royal, up to 2 gaps" fits just what "4 to a royal" does, so only the second is kept.
    """
    every_shape = load_choices(deck).shapes
    rows = np.flatnonzero(every_shape.dealt_wilds == wilds)
    shapes, row_of = every_shape.as_seen(rows, with_penalties)
    language = Language(shapes, high_cards)
    condition = functools.cache(language.condition)
    extras = ["with the joker", "no joker"] if deck.jokers and deck.wild_cards and wilds else []
    extras += ["not in a wild suit"] if len(deck.suit_groups) > 1 else []
    extras += ["with a bonus card"] if deck.bonus_cards else []
    bases = [*_bases(high_cards, wilds, own), *(_penalty_bases(wilds) if with_penalties else ())]
    bases += [(line, [()]) for line in _quick_lines() if with_quick_quads]
    candidates = []
    for base, condition_sets in bases:
        fitting = np.flatnonzero(language.base(base))
        size, _, hand = base.partition(" to a ")
        # "4 to a flush" also fits four to a straight flush, but is not meant for it.
        is_stronger = language.base(f"{size} to a {_STRONGER[hand]}")[fitting] if hand in _STRONGER else fitting < 0
        with_extras = [(*each, extra) for each in condition_sets if len(each) < 3 for extra in extras]
        for conditions in condition_sets + with_extras:
            meets = np.ones(len(fitting), np.bool_)
            for words in conditions:
                meets &= condition(words)[fitting]
            candidates.append((", ".join([base, *conditions]), fitting[meets], fitting[meets & ~is_stronger]))
    distinct: dict[bytes, tuple[str, Ints, Ints]] = {}
    for candidate in sorted(candidates, key=lambda candidate: candidate[0].count(",")):
        distinct.setdefault(candidate[1].tobytes(), candidate)
    texts, fitted, meant = zip(*distinct.values(), strict=True)
    sets = fitted + meant
    cells = _cells(sets, len(shapes.keys))
    cell_of_shape = np.zeros(len(every_shape.wilds), np.uint16)
    cell_of_shape[rows] = cells[row_of]
    fits = np.zeros((len(sets), cells.max() + 1), np.bool_)
    for line, members in zip(fits, sets, strict=True):
        line[cells[members]] = True
    basic = {*_BASIC_LINES, *_groups(wilds, own)}
    basic_sets = {fitted.tobytes() for text, fitted, _ in candidates if text in basic}
    return Vocabulary(list(texts), [key in basic_sets for key in distinct], cell_of_shape, *np.split(fits, 2))


def _cells(sets: tuple[Ints, ...], count: int) -> Ints:
    """A number for each of `count` things, the same for those that are in the same sets, and 0 for those in none.

    Each set has a random mark, and a thing's marks are combined, so that no two different choices of sets agree.
    """
    marks = np.zeros(count + 1, np.uint64)
    for members, mark in zip(sets, np.random.PCG64(0).random_raw(len(sets)), strict=True):
        marks[members] ^= mark
    return np.unique(marks, return_inverse=True)[1][:-1]


def _bases(high_cards: int, wilds: int, own: list[_Ranks]) -> Bases:
    alone: list[tuple[str, ...]] = [()]
    highs, balances = (_HIGHS, _BALANCES) if high_cards else ((), ())
    measures = (*_GAPS, *highs, *balances)
    named = list(dict.fromkeys(rank_list(each.ranks) for each in own if each.ranks != ALL_RANKS))
    limits = (*_RANK_LIMITS, *(f"with {ranks}" for ranks in named))
    conditions = [*alone, *zip((*measures, *limits)), *product(_GAPS, highs), *product(measures, limits)]
    kicked = [(rank_list(ranks), rank_list(kickers)) for ranks, kickers in own]
    conditions += [(f"with {ranks}", f"with {kickers}") for ranks, kickers in kicked if kickers]
    plain = [
        *made_hands(wilds),
        *(f"{hand} or better" for hand in MADE_HANDS[1:]),
        *_high_card_holds(high_cards, wilds),
    ]
    plain += [ONLY_WILDS, DISCARD_ALL, "4 to a natural royal", "3 to a natural royal"] if wilds else ["pair"]
    plain += ["high pair", "low pair"] if high_cards and not wilds else []
    usual = [_Ranks(ranks_in(rank_mask(ranks))) for ranks in _GROUP_RANKS]
    plain += _groups(wilds, [*usual, *own, *(_Ranks(ALL_RANKS, each.ranks) for each in own)])
    plain += [one_card(ranks) if len(ranks) == 1 else f"one card from {ranks}" for ranks in named]
    yield from ((line, alone) for line in plain)
    yield "two pair", [(f"{word} {ranks}",) for ranks in ("A", "J-A", "A-4", *named) for word in ("with", "no")]
    yield from ((draw, conditions) for draw in DRAWS if int(draw[0]) > wilds + 1)


def _quick_lines() -> Iterator[str]:
    yield from QUICK_HOLDS
    for low, high in combinations_with_replacement(range(TEN + 1), 2):
        ranks = rank_list(range(low, high + 1), "s").replace("T", "10")
        yield from (draw.format(ranks) for draw in _QUICK_DRAWS)


def _groups(wilds: int, sets: list[_Ranks]) -> Iterator[str]:
    """Pairs, threes, fours and fives of some ranks, and those with a kicker."""
    for (kind, size), (ranks, kickers) in product(GROUP_SIZES.items(), sets):
        group = _lower_words(Pattern(kind, ranks).name)
        group = f"pair of {rank_list(ranks, 's').replace('T', '10')}" if group.endswith("better") else group
        if size > wilds + 1:
            yield group
        if wilds < size < HAND_SIZE and (listed := rank_list(kickers)):
            yield f"{group} with {one_card(listed)} kicker"


def rank_list(ranks: Container[int], ending: str = "") -> str:
    """As in "7 or J-K". The joker is left out."""
    runs = [list(run) for is_in, run in groupby(RANKS, lambda name: RANKS.index(name) in ranks) if is_in]
    return " or ".join("-".join(name + ending for name in dict.fromkeys([run[0], run[-1]])) for run in runs)


def _penalty_bases(wilds: int) -> Bases:
    """Weak holds, with conditions on their discards, and each small straight flush draw by name."""
    flush = [(), ("no flush penalty",), ("up to 1 flush penalty",)]
    straight = [(), ("no straight penalty",), ("up to 1 straight penalty",), ("up to 2 straight penalties",)]
    straight += [(f"no discard within {ranks}",) for ranks in ("1 rank", "2 ranks", "3 ranks")]
    penalties = [first + second for first, second in product(flush, straight)]
    singles = [*map(one_card, RANKS)]
    singles += [f"one card from {ranks}" for ranks in ("7-8", "6-9", "5-T", "4-J", "5-7", "T-Q", "T-A")]
    yield from ((single, penalties) for single in singles)
    runs = [[RANKS[rank] for rank in ranks_in(ranks)[::-1]] for ranks in STRAIGHTS]
    draws = {"".join(cards) for run in runs for size in (2, 3) for cards in combinations(run, size)}
    yield from ((f"suited {cards}", flush[:1]) for cards in sorted(draws))
    if wilds < 3:
        yield f"{wilds + 2} to a royal", penalties
        widths = [(), *zip(_GAPS), *product(_GAPS, ["T-high or lower"])]
        yield f"{wilds + 2} to a straight flush", [a + b for a, b in product(widths, penalties) if len(a + b) < 4]


def _high_card_holds(high_cards: int, wilds: int) -> Iterator[str]:
    royal = RANKS[-HAND_SIZE:]
    if high_cards:
        yield from ("1 high card", "2 suited high cards", "2 unsuited high cards", "2 high cards", "3 high cards")
    for low, high in combinations_with_replacement(RANKS, 2):
        if low in royal or wilds:
            yield f"one card from {low}-{high}" if low != high else one_card(low)
    yield from ("an A or J", "a J or Q or A")
    # Lists that a player can remember: a run of top cards, each with a run of second cards.
    runs = [royal[low : high + 1][::-1] for low, high in combinations_with_replacement(range(HAND_SIZE), 2)]
    for tops, bottoms in product(runs, runs):
        pairs = [high + low for high, low in product(tops, bottoms) if royal.index(high) > royal.index(low)]
        if 0 < len(pairs) <= HAND_SIZE:
            yield from (f"{suits} {' or '.join(pairs)}" for suits in ("suited", "unsuited"))
    for size in (3, 4):
        for cards in map("".join, combinations(royal[::-1], size)):
            yield from (f"suited {cards}", f"unsuited {cards}")


def made_hands(wilds: int) -> tuple[str, ...]:
    """Among wild cards, a plain "royal flush" is any royal."""
    return ("natural royal flush" if wilds else "royal flush", *MADE_HANDS[1:])


def one_card(rank: str) -> str:
    return f"{'an' if rank[0] in 'A8' else 'a'} {rank}"


def _lower_words(name: str) -> str:
    """Lower case, but for the ranks in such as "pair of Js-Ks"."""
    return " ".join(word if len(word) < 3 or "-" in word else word.lower() for word in name.split())
