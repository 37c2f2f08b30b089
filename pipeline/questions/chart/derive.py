"""Deriving a chart: search each number of wild cards apart, then share the lines out among them.

A Deuces Wild chart has five lists, for no deuces up to four, and 2s 2h Ks Qs 7d is only ever played by the third. So
the lists' losses add up. Each search gives its best list of every length, and the chart takes one list from each, with
the least loss for the lines allowed.
"""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from pipeline.engine.shortlist import distinct_rows
from pipeline.errors import InputError
from pipeline.runtime import cache
from pipeline.runtime.arrays import Bools, Ints

from .chart import Chart, ChartLine, Judge, sections
from .choices import load_choices
from .search import Orders
from .situations import FINE, best_cells, find_situations
from .vocabulary import Vocabulary, vocabulary
from .wording import DISCARD_ALL, ONLY_WILDS

USUAL_LINES = 36
# Past USUAL_LINES a default chart grows only until it is this close to perfect play,
CLOSE_ENOUGH, CLOSE_ENOUGH_WITH_WILDS = 1.5e-4, 2.5e-4
LONG_LINES = 80
# and past LONG_LINES, until it is this close.
TOLERABLE, TOLERABLE_WITH_WILDS = 1.85e-4, 3.7e-4
MOST_LINES = 120
# A line, and each condition on it, must earn at least this much return.
_LINE_COST, _CONDITION_COST = 1e-7, 2e-8
# Lines may look at discards when a chart without them loses this many times what is close enough.
_PENALTIES_FROM = 1.23
_MOST_BASIC = 90
_SETTLED_SHARE = 0.08  # That search keeps the top lines, down to where they make this share of the loss.


@dataclass(frozen=True, order=True)
class _Draft:
    loss: float
    lines: tuple[ChartLine, ...] = field(compare=False)


def derive(judge: Judge, max_lines: int | None = None) -> Chart:
    """The best chart found with at most this many lines, the closing ones included."""
    worths = judge.table.categories.tolist(), judge.pricing.pays.tolist(), judge.pricing.ticks
    key = repr((judge.paytable.game, judge.solution.has_quick_quads, worths, judge.high_cards, max_lines))
    return Chart(judge.deck, judge.high_cards, cache.cached(__name__, key, lambda: find_lines(judge, max_lines)))


def find_lines(judge: Judge, max_lines: int | None = None) -> tuple[ChartLine, ...]:
    """A dealt royal is so rare that breaking it can be a good way to save a line. If so, the search is fined for it."""
    if max_lines is None or max_lines >= len(sections(judge.deck)):
        lines = _best_lines(judge, max_lines, with_fines=False)
        if not judge.losses(Chart(judge.deck, judge.high_cards, lines).follow()[1])[judge.are_top_hands].any():
            return lines
    return _best_lines(judge, max_lines, with_fines=True)


def _best_lines(judge: Judge, max_lines: int | None, with_fines: bool) -> tuple[ChartLine, ...]:
    deck, longest = judge.deck, max(max_lines or 0, USUAL_LINES)
    allowed, tolerable = (
        (CLOSE_ENOUGH_WITH_WILDS, TOLERABLE_WITH_WILDS) if deck.wild_count else (CLOSE_ENOUGH, TOLERABLE)
    )
    dealt_wilds = np.bitwise_count(load_choices(deck).wild_holds)
    searches = [_ListSearch(judge, wilds, np.flatnonzero(dealt_wilds == wilds), with_fines) for wilds in sections(deck)]
    options = [search.options(longest) for search in searches]
    plain = [min(each) for each in options]
    for reach, bar in ((longest, _PENALTIES_FROM * allowed), (LONG_LINES, tolerable)):
        if sum(min(each).loss for each in options) > bar:
            for search, each, start in zip(searches, options, plain, strict=True):
                each += search.options_with_penalties(start, reach) if start.loss > search.goal else []
    by_length = functools.reduce(_combined, options, {0: _Draft(0, ())})
    # Rules may pay for a hand that no line can name. No length then saves its fines.
    unsaved = min(by_length.values()).loss // FINE * FINE if with_fines else 0
    by_length = {length: replace(option, loss=option.loss - unsaved) for length, option in by_length.items()}

    def length_within(loss: float, most: int) -> int:
        return min([most, *(length for length, option in by_length.items() if option.loss <= loss)])

    if max_lines is None:
        max_lines = max(USUAL_LINES, length_within(allowed, LONG_LINES), length_within(tolerable, MOST_LINES))
    best = min((option for length, option in by_length.items() if length <= max_lines), default=None)
    if best is None or (with_fines and best.loss >= FINE):
        fewest = length_within(FINE, MOST_LINES)
        raise InputError(f"a chart for this game needs {fewest} lines, to play every deal and keep a dealt top hand.")
    return tuple(line for search in searches for line in search.tidied(best.lines))


def _combined(by_length: dict[int, _Draft], options: list[_Draft]) -> dict[int, _Draft]:
    longer: dict[int, _Draft] = {}
    for first, second in product(by_length.values(), options):
        both = _Draft(first.loss + second.loss, first.lines + second.lines)
        longer[len(both.lines)] = min(longer.get(len(both.lines), both), both)
    return longer


class _ListSearch:
    """The search for some classes of deals, which all have the same number of wild cards."""

    def __init__(self, judge: Judge, wilds: int, rows: Ints, with_fines: bool, with_penalties: bool = False) -> None:
        self.judge, self.wilds, self.rows, self.with_fines = judge, wilds, rows, with_fines
        # The loss above which this list gets more effort.
        self.goal = (CLOSE_ENOUGH_WITH_WILDS if judge.deck.wild_count else CLOSE_ENOUGH) / 3
        self.closing = ChartLine(wilds, ONLY_WILDS if wilds else DISCARD_ALL)
        words = vocabulary(judge.paytable.game, judge.high_cards, wilds, with_penalties, judge.solution.has_quick_quads)
        need, worth = best_cells(judge, rows, words.cell_of_shape)
        kept = _worth_trying(words, need > 0)
        fits, meant = words.fits[kept], words.meant[kept]
        self.lines = [ChartLine(wilds, words.texts[line]) for line in kept]
        self.values = meant @ worth / (meant @ need)
        self.basic = [line for line in np.argsort(-self.values).tolist() if words.is_basic[kept[line]]][:_MOST_BASIC]
        # Of lines that play alike the broader is a little cheaper, as it may make another line idle.
        breadth = np.log2(fits[:, need > 0].sum(axis=1)) / 20
        self.costs = _LINE_COST + _CONDITION_COST * (np.array([line.text.count(",") for line in self.lines]) - breadth)
        # With fewer lines there are fewer cells. The first, which no line fits, stays the first.
        packed, merged_into = distinct_rows(np.packbits(fits, axis=0).T)
        situations = find_situations(judge, rows, merged_into.astype(np.uint16)[words.cell_of_shape], with_fines)
        self.orders = Orders(situations, np.unpackbits(np.uint8(packed.T), axis=0, count=len(kept)) > 0, self.values)

    def options(self, longest: int, start: Sequence[ChartLine] = ()) -> list[_Draft]:
        """One for each length."""
        orders = self.orders.best(self._numbers(start) or self.basic, longest, self.costs, self.goal)
        return [_Draft(loss, (*(self.lines[line] for line in order), self.closing)) for loss, order in orders]

    def options_with_penalties(self, plain: _Draft, longest: int) -> list[_Draft]:
        """Keep the lines above where the loss gathers, and search the rest again, looking at discards too."""
        played, holds = Chart(self.judge.deck, self.judge.high_cards, plain.lines).follow()
        losses = np.bincount(played[self.rows], self.judge.losses(holds)[self.rows], len(plain.lines))
        kept = int(np.argmax(np.cumsum(losses) > losses.sum() * _SETTLED_SHARE))
        rest = _ListSearch(
            self.judge, self.wilds, self.rows[played[self.rows] >= kept], self.with_fines, with_penalties=True
        )
        head = _Draft(losses[:kept].sum() + kept * _LINE_COST, plain.lines[:kept])
        return list(_combined({kept: head}, rest.options(longest, plain.lines[kept:])).values())

    def tidied(self, chart_lines: Sequence[ChartLine]) -> list[ChartLine]:
        lines = [line for line in chart_lines if line.wilds == self.wilds]
        if len(order := self._numbers(lines[:-1])) < len(lines) - 1:
            return lines  # Some look at discards, which this search cannot weigh.
        lengths = np.array([len(line.text) for line in self.lines], np.float64)
        return [*(self.lines[line] for line in self.orders.tidied(order, lengths)), self.closing]

    def _numbers(self, lines: Sequence[ChartLine]) -> list[int]:
        return [self.lines.index(line) for line in lines if line in self.lines]


def _worth_trying(words: Vocabulary, is_needed: Bools) -> list[int]:
    """Of the lines that are meant for the same needed cells, and name the same draw: the simplest and narrowest."""
    alike, widths = defaultdict(list), np.einsum("lc,c", words.fits, np.bincount(words.cell_of_shape))
    for line, meant in enumerate(np.packbits(words.meant[:, is_needed], axis=1)):
        if meant.any():
            alike[meant.tobytes(), words.texts[line].partition(",")[0].partition(" to a ")[2]].append(line)
    return sorted({line for lines in alike.values() for line in (lines[0], min(lines, key=widths.__getitem__))})
