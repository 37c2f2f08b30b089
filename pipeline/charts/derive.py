"""Deriving a chart: search each number of wild cards apart, then share the lines out among them."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from pipeline import cache
from pipeline.arrays import Bools, Ints
from pipeline.charts.chart import Chart, ChartLine, Judge, sections
from pipeline.charts.shapes import load_choices
from pipeline.charts.vocabulary import BASIC_LINES, Candidate, vocabulary
from pipeline.charts.wording import DISCARD_ALL, ONLY_WILDS
from pipeline.errors import InputError

USUAL_LINES = 36
MOST_LINES = 80
# Past USUAL_LINES a default chart grows only until it is this close to perfect play.
CLOSE_ENOUGH, CLOSE_ENOUGH_WITH_WILDS = 1.5e-4, 2.5e-4
# A line, and each condition on it, must earn at least this much return.
_LINE_COST, _CONDITION_COST = 1e-7, 2e-8
# Lines may look at discards when a chart without them loses this many times what is close enough.
_PENALTIES_FROM = 1.3
_SETTLED_SHARE = 0.08  # That search keeps the top lines, down to where they make this share of the loss.


@dataclass(frozen=True, order=True)
class _Option:
    loss: float
    lines: tuple[ChartLine, ...] = field(compare=False)


def derive(judge: Judge, max_lines: int | None = None) -> Chart:
    """The best chart found with at most this many lines, the closing ones included."""
    deck = judge.paytable.deck
    if max_lines is not None and max_lines < len(sections(deck)):
        raise InputError(f"a chart for this game needs {len(sections(deck))} lines: one for each number of wild cards.")
    key = repr((judge.paytable.game, judge.pricing.pays.tolist(), judge.pricing.ticks, judge.high_cards, max_lines))
    return Chart(deck, judge.high_cards, cache.cached(__name__, key, lambda: find_lines(judge, max_lines)))


def find_lines(judge: Judge, max_lines: int | None = None) -> tuple[ChartLine, ...]:
    deck, longest = judge.paytable.deck, max(max_lines or 0, USUAL_LINES)
    allowed = CLOSE_ENOUGH_WITH_WILDS if deck.wild_count else CLOSE_ENOUGH
    choices = load_choices(deck)
    dealt_wilds = choices.shapes.dealt_wilds[choices.shape_of[:, 0]]
    searches = [_Search(judge, wilds, np.flatnonzero(dealt_wilds == wilds)) for wilds in sections(deck)]
    options = [search.options(longest) for search in searches]
    if sum(min(each).loss for each in options) > _PENALTIES_FROM * allowed:
        for search, each in zip(searches, options, strict=True):
            each += search.options_with_penalties(min(each), longest) if min(each).loss > allowed / 3 else []
    by_length = functools.reduce(_combined, options, {0: _Option(0, ())})
    if max_lines is None:
        enough = [length for length, option in by_length.items() if option.loss <= allowed]
        max_lines = max(USUAL_LINES, min([*enough, MOST_LINES]))
    lines = min(option for length, option in by_length.items() if length <= max_lines).lines
    return tuple(line for search in searches for line in search.tidied(lines))


def _combined(by_length: dict[int, _Option], options: list[_Option]) -> dict[int, _Option]:
    longer: dict[int, _Option] = {}
    for first, second in product(by_length.values(), options):
        both = _Option(first.loss + second.loss, first.lines + second.lines)
        longer[len(both.lines)] = min(longer.get(len(both.lines), both), both)
    return longer


class _Search:
    """The search for some classes of deals, which all have the same number of wild cards."""

    def __init__(self, judge: Judge, wilds: int, rows: Ints, with_penalties: bool = False) -> None:
        from pipeline.charts.moves import group_deals
        from pipeline.charts.search import Orders

        self.judge, self.wilds, self.rows = judge, wilds, rows
        self.closing = ChartLine(wilds, ONLY_WILDS if wilds else DISCARD_ALL)
        choices = load_choices(judge.paytable.deck)
        shapes, shape_of, chances = choices.shapes, choices.shape_of[rows], judge.chances[rows]
        evs = judge.evs[np.take_along_axis(judge.table.hold_outcomes.T[rows], choices.holds[rows], axis=1)]
        losses = (evs.max(axis=1, keepdims=True) - evs) * chances[:, None]
        # How often each shape is a best hold, and what it is worth when it is.
        best = np.nonzero(losses == 0)
        need = np.bincount(shape_of[best], chances[best[0]], len(shapes.size))
        worth = np.bincount(shape_of[best], chances[best[0]] * evs[best], len(shapes.size))

        candidates = _worth_trying(vocabulary(judge.paytable.deck, judge.high_cards, wilds, with_penalties), need > 0)
        self.lines = [ChartLine(wilds, candidate.text) for candidate in candidates]
        self.values = np.array([worth[each.meant].sum() / need[each.meant].sum() for each in candidates])
        # Of lines that play alike the broader is a little cheaper, as it may make another line idle.
        breadth = np.log2([np.count_nonzero(need[each.shapes]) for each in candidates]) / 20
        self.costs = _LINE_COST + _CONDITION_COST * (np.array([each.conditions for each in candidates]) - breadth)
        cell_of_shape, cell_fits = _cells(candidates, len(need))
        only_wilds = ((shapes.naturals == 0) & (shapes.wilds == wilds))[shape_of]
        self.orders = Orders(
            group_deals(cell_of_shape[shape_of], losses, losses[only_wilds], cell_fits), cell_fits, self.values
        )

    def options(self, longest: int, start: Sequence[ChartLine] = ()) -> list[_Option]:
        """One for each length."""
        basic = [line for line in np.argsort(-self.values).tolist() if self.lines[line].text in BASIC_LINES]
        orders = self.orders.best(self._numbers(start) or basic, longest, self.costs)
        return [_Option(loss, (*(self.lines[line] for line in order), self.closing)) for loss, order in orders]

    def options_with_penalties(self, plain: _Option, longest: int) -> list[_Option]:
        """Keep the lines above where the loss gathers, and search the rest again, looking at discards too."""
        played, holds = Chart(self.judge.paytable.deck, self.judge.high_cards, plain.lines).follow()
        losses = np.bincount(played[self.rows], self.judge.losses(holds)[self.rows], len(plain.lines))
        kept = int(np.argmax(np.cumsum(losses) > losses.sum() * _SETTLED_SHARE))
        rest = _Search(self.judge, self.wilds, self.rows[played[self.rows] >= kept], with_penalties=True)
        head = _Option(losses[:kept].sum() + kept * _LINE_COST, plain.lines[:kept])
        return list(_combined({kept: head}, rest.options(longest, plain.lines[kept:])).values())

    def tidied(self, chart_lines: Sequence[ChartLine]) -> list[ChartLine]:
        lines = [line for line in chart_lines if line.wilds == self.wilds]
        if len(order := self._numbers(lines[:-1])) < len(lines) - 1:
            return lines  # Some look at discards, which this search cannot weigh.
        lengths = np.array([len(line.text) for line in self.lines], np.float64)
        return [*(self.lines[line] for line in self.orders.tidied(order, lengths)), self.closing]

    def _numbers(self, lines: Sequence[ChartLine]) -> list[int]:
        return [self.lines.index(line) for line in lines if line in self.lines]


def _worth_trying(candidates: Sequence[Candidate], is_needed: Bools) -> list[Candidate]:
    """Of the lines that are meant for the same needed shapes: the simplest, and the narrowest."""
    alike = defaultdict(list)
    for candidate in candidates:
        alike[candidate.meant[is_needed[candidate.meant]].tobytes()].append(candidate)
    alike.pop(b"", None)
    kept = [each for group in alike.values() for each in (group[0], min(group, key=lambda one: len(one.shapes)))]
    return list({candidate.text: candidate for candidate in kept}.values())


def _cells(candidates: Sequence[Candidate], shape_count: int) -> tuple[Ints, Bools]:
    """Shapes that the same lines fit are one cell. Returns each shape's cell, and each cell's lines."""
    marks = np.zeros(shape_count, np.uint64)
    random_bits = np.random.default_rng(0).bit_generator
    for candidate in candidates:
        marks[candidate.shapes] ^= np.uint64(random_bits.random_raw())
    cell_of_shape = np.unique(np.append(marks, np.uint64(0)), return_inverse=True)[1][:-1].astype(np.uint16)
    fits = np.zeros((cell_of_shape.max() + 1, len(candidates)), np.bool_)
    for line, candidate in enumerate(candidates):
        fits[cell_of_shape[candidate.shapes], line] = True
    return cell_of_shape, fits
