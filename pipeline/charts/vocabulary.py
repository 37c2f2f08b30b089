"""The lines that a derived chart may use."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations, combinations_with_replacement, product

import numpy as np

from pipeline.arrays import Ints
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, RANKS
from pipeline.charts.language import Language, rank_mask
from pipeline.charts.shapes import load_choices
from pipeline.charts.wording import DISCARD_ALL, ONLY_WILDS
from pipeline.paytable.pattern import GROUP_SIZES, Pattern

MADE_HANDS = (
    "royal flush", "five of a kind", "wild royal flush", "straight flush", "four of a kind", "full house", "flush",
    "straight", "three of a kind", "two pair",
)  # fmt: skip
_DRAWS = [f"{size} to a {hand}" for size in (4, 3, 2) for hand in ("royal", "straight flush", "flush", "straight")]
# A search starts from these.
BASIC_LINES = {*MADE_HANDS, *_DRAWS[:7], "high pair", "pair", "2 to a royal", "1 high card", "4 to a natural royal"}
BASIC_LINES |= {f"{suits} {high}{low}" for suits in ("suited", "unsuited") for high, low in combinations("AKQJT", 2)}
_STRONGER = {"straight flush": "royal", "flush": "straight flush", "straight": "straight flush"}
_GROUP_RANKS = (
    *("A", "K", "2-4", "A-4", "3-5", "A-5", "5-K", "6-K"),
    *("J-K", "J-A", "Q-A", "K-A", "T-A", "2-T", "5-T", "6-T"),
)
_GAPS = ("no gaps", "up to 1 gap", "up to 2 gaps")
_HIGHS = ("1+ high cards", "2+ high cards", "3+ high cards", "4 high cards")
_BALANCES = ("no more gaps than high cards", "up to 1 more gap than high cards")
_RANK_LIMITS = (
    *("with A", "no A", "with J", "no J", "no T", "with T", "with K", "no K", "no A or T", "with Q"),
    *(f"{rank}-high or lower" for rank in "QJT"),
    *(f"all {rank} or higher" for rank in "456789T"),
)


@dataclass(frozen=True)
class Candidate:
    text: str
    shapes: Ints  # Those that it fits.
    meant: Ints  # The same, less those that are also a stronger draw.

    @property
    def conditions(self) -> int:
        return self.text.count(",")


@functools.lru_cache(maxsize=12)
def vocabulary(deck: Deck, high_cards: int, wilds: int, with_penalties: bool = False) -> list[Candidate]:
    """For the deals with one number of wild cards. No two lines fit the same shapes; the simplest come first."""
    every_shape = load_choices(deck).shapes
    rows = np.flatnonzero(every_shape.dealt_wilds == wilds)
    language = Language(every_shape[rows], high_cards)
    condition = functools.cache(language.condition)
    extras = ["with the joker", "no joker"] if deck.jokers and deck.wild_cards and wilds else []
    extras += ["not in a wild suit"] if len(deck.suit_groups) > 1 else []
    candidates = []
    for base, condition_sets in chain(_bases(high_cards, wilds), _penalty_bases(wilds) if with_penalties else ()):
        fitting, (size, _, hand) = np.flatnonzero(language.base(base)), base.partition(" to a ")
        stronger = language.base(f"{size} to a {_STRONGER[hand]}") if hand in _STRONGER else np.zeros(len(rows), bool)
        with_extras = [(*each, extra) for each in condition_sets if len(each) < 3 for extra in extras]
        for conditions in [*condition_sets, *with_extras]:
            fits = functools.reduce(lambda left, words: left[condition(words)[left]], conditions, fitting)
            candidates.append(Candidate(", ".join([base, *conditions]), rows[fits], rows[fits[~stronger[fits]]]))
    distinct: dict[bytes, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: candidate.conditions):
        distinct.setdefault(candidate.shapes.tobytes(), candidate)
    return list(distinct.values())


def _bases(high_cards: int, wilds: int) -> Iterator[tuple[str, list[tuple[str, ...]]]]:
    """Each base, with the sets of conditions worth trying on it."""
    alone: list[tuple[str, ...]] = [()]
    highs, balances = (_HIGHS, _BALANCES) if high_cards else ((), ())
    measures = (*_GAPS, *highs, *balances)
    conditions = [*alone, *zip((*measures, *_RANK_LIMITS)), *product(_GAPS, highs), *product(measures, _RANK_LIMITS)]
    plain = [*MADE_HANDS, *(f"{hand} or better" for hand in MADE_HANDS[1:]), *_high_card_holds(high_cards, wilds)]
    plain += [ONLY_WILDS, DISCARD_ALL, "4 to a natural royal", "3 to a natural royal"] if wilds else ["pair"]
    plain += ["high pair", "low pair"] if high_cards and not wilds else []
    for (kind, size), ranks in product(GROUP_SIZES.items(), _GROUP_RANKS):
        if size > wilds + 1:
            members = tuple(rank for rank in range(len(RANKS)) if rank_mask(ranks) >> rank & 1)
            plain.append(group := _lower_words(Pattern(kind, members).name))
            if size < HAND_SIZE and ranks in ("A", "2-4", "A-4", "J-K", "J-A"):
                plain += [f"{group} with {kicker} kicker" for kicker in ("a 2-4", "an A-4", "an A", "a J-A")]
    yield from ((line, alone) for line in plain)
    yield "two pair", [("with A",), ("no A",), ("with J-A",), ("with A-4",), ("no A-4",), ("no J-A",)]
    yield from ((draw, conditions) for draw in _DRAWS if int(draw[0]) > wilds + 1)


def _penalty_bases(wilds: int) -> Iterator[tuple[str, list[tuple[str, ...]]]]:
    """Weak holds, with conditions on their discards."""
    flush = [(), ("no flush penalty",), ("up to 1 flush penalty",)]
    straight = [(), ("no straight penalty",), ("up to 1 straight penalty",), ("up to 2 straight penalties",)]
    straight += [(f"no discard within {ranks}",) for ranks in ("1 rank", "2 ranks", "3 ranks")]
    penalties = [first + second for first, second in product(flush, straight)]
    singles = [*map(one_card, "TJQKA")]
    singles += [f"one card from {ranks}" for ranks in ("7-8", "6-9", "5-T", "4-J", "5-7", "T-Q", "T-A")]
    yield from ((single, penalties) for single in singles)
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
    rectangles = product(combinations_with_replacement(royal, 2), repeat=2)
    for (lowest_top, top), (bottom, highest_bottom) in rectangles:
        tops, bottoms = (
            royal[royal.index(a) : royal.index(b) + 1] for a, b in ((lowest_top, top), (bottom, highest_bottom))
        )
        pairs = [high + low for high in tops[::-1] for low in bottoms[::-1] if royal.index(high) > royal.index(low)]
        if 0 < len(pairs) <= HAND_SIZE:
            yield from (f"{suits} {' or '.join(pairs)}" for suits in ("suited", "unsuited"))
    for size in (3, 4):
        for cards in map("".join, combinations(royal[::-1], size)):
            yield from (f"suited {cards}", f"unsuited {cards}")


def one_card(rank: str) -> str:
    return f"{'an' if rank in 'A8' else 'a'} {rank}"


def _lower_words(name: str) -> str:
    """Lower case, but for the ranks in such as "pair of Js-Ks"."""
    return " ".join(word if len(word) < 3 or "-" in word else word.lower() for word in name.split())
