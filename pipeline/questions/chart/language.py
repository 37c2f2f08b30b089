"""The words of a chart line, and the shapes that they fit.

line = kind { ";" kind }
kind = base { "," condition }

In "4 to a straight, no gaps; suited QJ", the first kind has the base "4 to a straight" and the condition "no gaps". A
hold fits a kind if it fits the base and every condition, and it fits the line if it fits either kind.

A line is first put into these words by wording.py. Each reader gives a truth for every shape, or None for words that it
does not know.
"""

# mypy: no-warn-return-any
# (NumPy types a comparison of arrays as Any.)

import difflib
import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from pipeline.cards.notation import HAND_SIZE, RANKS, TEN
from pipeline.engine.scoring import ROYAL_RANKS, mask_of
from pipeline.errors import InputError, quoted
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.pattern import GROUP_SIZES, Kind, Pattern
from pipeline.runtime.arrays import Bools, Ints

from .shapes import COUNT_BITS, MOST_CLEARANCE, MOST_FLUSH_PENALTIES, Shapes
from .wording import DISCARD_ALL, ONLY_WILDS, RANK, in_chart_words

DRAWS = [f"{size} to a {hand}" for size in (4, 3, 2) for hand in ("royal", "straight flush", "flush", "straight")]

_RANK_LIST = rf"{RANK}(?:-{RANK})?(?: or {RANK}(?:-{RANK})?)*"
_RESTATED = r"(?i)\b((?:high|low) pair|high cards?) ?[(\[](?!\d+\))([^()]+?)[)\]]"  # A lone number is a value.
_COUNT = r"(no|\d\+?|up to \d)"
_MADE_KINDS = [kind for kind in Kind if kind not in (Kind.NOTHING, Kind.FIVE_OF_ONE_COLOUR, Kind.FOUR_TO_A_ROYAL)]
_PIPS = np.array([*range(2, 11), 99, 99, 99, 1])  # By rank. Court cards never count in a Quick Quad.
_EXAMPLES = (
    DISCARD_ALL, ONLY_WILDS, "high pair", "low pair", "two pair", "straight or better", "three of a kind",
    "four of a kind", "full house", "flush", "straight", "straight flush", "royal flush", "wild royal flush", *DRAWS,
    "4 to an outside straight", "4 to an inside straight", "4 to a natural royal", "2 suited high cards",
    "2 unsuited high cards", "1 high card", "suited QJ", "unsuited KQ or KJ", "three aces with a 2-4 kicker",
    "no gaps", "1 gap", "up to 1 gap", "2 gaps", "no high cards", "2+ high cards", "no more gaps than high cards",
    "with A", "no A or T", "Q-high or lower", "all 5 or higher", "with the joker", "no joker", "with a bonus card",
    "no flush penalty", "no straight penalty", "up to 1 straight penalty", "no discard within 2 ranks",
)  # fmt: skip


class Language:
    """Reads lines against some shapes. `high_cards` is a mask of ranks."""

    def __init__(self, shapes: Shapes, high_cards: int) -> None:
        self.shapes, self.high_cards = shapes, high_cards
        self.highs = shapes.rank_counts @ (high_cards >> np.arange(len(RANKS)) & 1)
        self.keeps_wilds = shapes.wilds == shapes.dealt_wilds

    def line(self, text: str) -> Bools:
        fits = np.zeros_like(self.keeps_wilds)
        for kind in text.split(";"):
            base, *rest = in_chart_words(re.sub(_RESTATED, self._check_restated, kind)).split(",")
            current = self.base(base)
            for words in map(str.strip, rest):
                if self._starts_a_kind(words, base.strip()):
                    fits, current, base = fits | current, self.base(words), words
                else:
                    current = current & self.condition(words)
            fits |= current
        return fits

    def _check_restated(self, found: re.Match[str]) -> str:
        """The words of "high pair (J-A)" without the brackets, whose ranks must be just those that the words mean."""
        words, listed = found[1], in_chart_words(found[2])
        listed = re.sub(" ?- ?| to | through ", "-", re.sub(rf"\b({RANK})(?:\1|'?s)\b", r"\1", listed))
        listed = " or ".join(listed) if re.fullmatch(f"{RANK}+", listed) else listed
        if not re.fullmatch(_RANK_LIST, listed):
            return found[0]
        natural = int(np.bitwise_or.reduce(self.shapes.ranks))
        meant = natural & (self.high_cards if words.lower().startswith("high") else ~self.high_cards)
        if rank_mask(listed) & natural != meant:
            ranks = " ".join(RANKS[rank] for rank in ranks_in(meant)) or "no rank"
            raise InputError(
                f"{quoted(words)} means {ranks} here, and not {quoted(found[2])}. "
                "Change the brackets, or start the chart with a line such as 'high cards: T J Q K A'."
            )
        return words

    def _starts_a_kind(self, words: str, base: str) -> bool:
        """Published charts list kinds with commas. "4 to a straight, flush" could be either, and is refused."""
        if self._condition(words) is not None:
            return False
        are_made = all(self._made_hand(each) is not None for each in (base, words))
        return are_made or bool(re.match(r"[2-4] to |(?:un)?suited \w", words))

    def base(self, text: str) -> Bools:
        shapes, words = self.shapes, in_chart_words(text)
        if words == DISCARD_ALL:
            return shapes.size == 0
        if natural := re.fullmatch("([2-4]) to a natural royal(?: flush)?", words):
            return shapes.natural_royal & (shapes.size == int(natural[1]))
        return self.keeps_wilds & _read(text, self._kept_beside_wilds)

    def condition(self, text: str) -> Bools:
        return _read(text, self._condition)

    def _kept_beside_wilds(self, words: str) -> Bools | None:
        shapes = self.shapes
        if words == ONLY_WILDS:
            return shapes.naturals == 0
        if draw := re.fullmatch(
            "([2-4]) to an? (outside |inside )?(royal(?: flush)?|straight flush|flush|straight)", words
        ):
            width = {None: True, "outside ": shapes.gaps == 0, "inside ": shapes.gaps > 0}[draw[2]]
            return (shapes.size == int(draw[1])) & (shapes.naturals > 0) & self._towards(draw[3]) & width
        if high := re.fullmatch("([1-4]) (suited |unsuited )?high cards?", words):
            all_high = (self.highs == int(high[1])) & (shapes.naturals == self.highs)
            return all_high & (shapes.most_alike == 1) & self._suits(high[2])
        if listed := re.fullmatch(rf"(suited |unsuited )?({RANK}{{2,4}}(?: or {RANK}{{2,4}})*)", words):
            packed = [
                sum(1 << COUNT_BITS * RANKS.index(rank) for rank in cards) for cards in listed[2].upper().split(" OR ")
            ]
            return np.isin(shapes.packed_counts, packed) & self._suits(listed[1])
        if single := re.fullmatch(f"(?:an? |one card from )?({_RANK_LIST})", words):
            return (shapes.naturals == 1) & (shapes.ranks & rank_mask(single[1]) > 0)
        return self._made_hand(words)

    def _made_hand(self, words: str) -> Bools | None:
        if words in ("high pair", "low pair"):
            return self._group(2, self.high_cards if words == "high pair" else ~self.high_cards)
        if quick := re.fullmatch("quick quads?|(.+) with (an? quick|a half|(?:2|two) quick) kickers?", words):
            group = _pattern(quick[1] or "three of a kind")
            return (
                self._quick(group, quick[2] or "2 quick") if group and GROUP_SIZES.get(group.kind) in (2, 3) else None
            )
        if kicked := re.fullmatch(f"(.+) with an? ({_RANK_LIST}) kicker", words):
            group = _pattern(kicked[1])
            if not group or group.kickers or GROUP_SIZES.get(group.kind, HAND_SIZE) == HAND_SIZE:
                return None
            return self._group(GROUP_SIZES[group.kind], mask_of(group.ranks), rank_mask(kicked[2]))
        lowest = _pattern(words.removesuffix(" or better")) if words.endswith(" or better") else None
        if lowest and lowest == Pattern(lowest.kind):
            return np.logical_or.reduce([self._hand(Pattern(kind)) for kind in _MADE_KINDS if kind >= lowest.kind])
        pattern = _pattern(words)
        if pattern == Pattern(Kind.ROYAL_FLUSH) and not re.search(r"\b(?:nat|pure|no |without)", words):
            pattern = Pattern(Kind.WILD_ROYAL_FLUSH)  # In a list for wild cards it is any royal.
        return self._hand(pattern) if pattern else None

    def _hand(self, pattern: Pattern) -> Bools:
        """Just the cards that make the hand."""
        shapes, most = self.shapes, self.shapes.most_alike
        whole, two_ranks = shapes.size == HAND_SIZE, shapes.distinct == 2
        if pattern.kind in GROUP_SIZES:
            return self._group(GROUP_SIZES[pattern.kind], mask_of(pattern.ranks), mask_of(pattern.kickers))
        match pattern.kind:
            case Kind.TWO_PAIR:
                return (shapes.size == 4) & two_ranks & (most + shapes.wilds == 2)
            case Kind.FULL_HOUSE:
                return whole & two_ranks & (most + shapes.wilds == 3)
            case Kind.ROYAL_FLUSH:
                return whole & shapes.natural_royal
            case Kind.WILD_ROYAL_FLUSH:
                return whole & self._towards("royal")
            case Kind.FIVE_WILDS:
                return shapes.wilds == HAND_SIZE
        return whole & self._towards(pattern.kind.title.lower())

    def _towards(self, hand: str) -> Bools:
        shapes = self.shapes
        if hand.startswith("royal"):
            return shapes.suited & (shapes.ranks & ~ROYAL_RANKS == 0)
        return (shapes.suited | ("flush" not in hand)) & (shapes.fits_straight | ("straight" not in hand))

    def _group(self, size: int, ranks: int, kickers: int = 0) -> Bools:
        shapes, fits = self.shapes, np.zeros_like(self.keeps_wilds)
        rows = np.flatnonzero((shapes.size == size + bool(kickers)) & (shapes.distinct <= 2))
        for rank in ranks_in(ranks):
            count, others = shapes.rank_counts[rows, rank], shapes.ranks[rows] & ~(1 << rank)
            # Four Deuces is all wild cards; any other group has a natural.
            is_group = (count + shapes.wilds[rows] == size) & ((count > 0) | (ranks == ranks & shapes.wild_ranks))
            fits[rows] |= is_group & ((others & kickers > 0) | (kickers == 0))
        return fits

    def _quick(self, group: Pattern, which: str) -> Bools:
        """Two kickers add up to the group's rank, as in 8 8 8 5 3. One is low enough to be among two that do.

        A half kicker, such as a 4 with 8s, is worse: it needs one of only three cards.
        """
        size, kickers = GROUP_SIZES[group.kind], 1 if which.startswith("a") else 2
        counts, fits = self.shapes.rank_counts, np.zeros_like(self.keeps_wilds)
        for rank in set(group.ranks) & set(range(TEN + 1)):
            rest = counts @ _PIPS - size * _PIPS[rank]
            is_low = (rest < _PIPS[rank]) & ((2 * rest == _PIPS[rank]) == (which == "a half"))
            adds_up = rest == _PIPS[rank] if kickers == 2 else is_low
            fits |= (counts[:, rank] == size) & (self.shapes.size == size + kickers) & adds_up
        return fits

    def _suits(self, word: str | None) -> Bools:
        return (self.shapes.suited == (word == "suited ")) | (word is None)

    def _condition(self, words: str) -> Bools | None:
        shapes = self.shapes
        if counted := re.fullmatch(f"{_COUNT} (gap|high card)s?", words):
            return _count_fits(counted[1], shapes.gaps if counted[2] == "gap" else self.highs)
        if balance := re.fullmatch(r"(?:no|up to (\d)) more gaps? than high cards", words):
            return shapes.gaps - self.highs <= int(balance[1] or 0)
        if penalties := re.fullmatch(r"(?:no|up to (\d)) (flush|straight) penalt(?:y|ies)", words):
            counts, most = shapes.penalties[penalties[2]], int(penalties[1] or 0)
            return counts <= most if penalties[2] == "straight" or most < MOST_FLUSH_PENALTIES else None
        if clear := re.fullmatch(f"no discard within ([1-{MOST_CLEARANCE}]) ranks?", words):
            return shapes.clearance >= int(clear[1])
        for has, lacks, count in (
            ("in a wild suit", "not in a wild suit", shapes.wild_suit),
            ("with the joker", "no joker", shapes.jokers),
            ("with a bonus card", "no bonus card", shapes.bonus_cards),
        ):
            if words in (has, lacks):
                return (count > 0) == (words == has)
        if present := re.fullmatch(f"(with|no) (?:an? )?({_RANK_LIST})", words):
            return (shapes.ranks & rank_mask(present[2]) > 0) == (present[1] == "with")
        if top := re.fullmatch(f"({RANK})-high or lower", words):
            return shapes.ranks < 2 * rank_mask(top[1])
        if top := re.fullmatch(f"({RANK}(?: or {RANK})*)[- ]high", words):
            return shapes.ranks & rank_mask(top[1]) > shapes.ranks & ~rank_mask(top[1])
        if bottom := re.fullmatch(f"all ({RANK}) or higher", words):
            return shapes.ranks % rank_mask(bottom[1]) == 0
        return None


def rank_mask(text: str) -> int:
    """From ranks and ranges, as in "A or 2-4". An ace may start a range."""
    mask = 0
    for item in text.upper().split(" OR "):
        first, last = RANKS.index(item[0]), RANKS.index(item[-1])
        if first > last and item[0] != "A":
            raise InputError(f"write the range {quoted(item)} from low to high.")
        mask |= 1 << first | mask_of(range(first if first <= last else 0, last + 1))
    return mask


def ranks_in(mask: int) -> tuple[int, ...]:
    return tuple(rank for rank in range(len(RANKS)) if mask >> rank & 1)


def _pattern(words: str) -> Pattern | None:
    with suppress(InputError):
        pattern = parse_hand(words)
        is_plain = not pattern.needs_more_than_ranks and (
            pattern.kind in GROUP_SIZES or pattern == Pattern(pattern.kind)
        )
        return pattern if is_plain and pattern.kind in _MADE_KINDS else None
    return None


def _count_fits(count: str, values: Ints) -> Bools:
    number = 0 if count == "no" else int(count.strip("upto+ "))
    return values >= number if "+" in count else values <= number if "up" in count else values == number


def _read(text: str, reader: Callable[[str], Bools | None]) -> Bools:
    fits = reader(in_chart_words(text))
    if fits is None:
        closest = difflib.get_close_matches(text.strip(), _EXAMPLES, n=1, cutoff=0)[0]
        raise InputError(f"cannot read {quoted(text.strip())}. Did you mean something like {closest!r}?")
    return fits
