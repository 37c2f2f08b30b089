"""A chart, and exactly what following it earns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, format_cards
from pipeline.cards.symmetry import relabel
from pipeline.charts.language import Language
from pipeline.charts.shapes import load_choices
from pipeline.engine.figures import Figures
from pipeline.engine.optimizer import optimize
from pipeline.engine.tables import load_table
from pipeline.errors import InputError, Problems, located
from pipeline.paytable.pattern import Kind
from pipeline.results import Number
from pipeline.variants.solution import Charted, require
from pipeline.variants.variant import Bet


@dataclass(frozen=True)
class ChartLine:
    wilds: int  # It is for deals with this many wild cards.
    text: str
    place: str = field(default="", compare=False)  # Where it was read from, for messages.


@dataclass(frozen=True)
class Chart:
    deck: Deck
    high_cards: int  # A mask of ranks.
    lines: tuple[ChartLine, ...]

    @cached_property
    def play(self) -> tuple[Ints, Ints]:
        """`follow`, for a chart that must cover every deal."""
        lines, holds = self.follow()
        if (uncovered := lines == len(self.lines)).any():
            deal = format_cards(load_choices(self.deck).classes.deals[uncovered.argmax()])
            raise InputError(f"no line fits {deal}. End each list with 'discard all' or 'only the wild cards'.")
        return lines, holds

    def line_for(self, deal: Sequence[int]) -> tuple[int, list[int]]:
        """The place of the line that plays a deal, and the cards that it keeps."""
        relabelled, (lines, holds) = relabel(self.deck, deal), self.play
        representative = sorted(relabelled, reverse=True)
        row = load_choices(self.deck).classes.row_of(representative)
        return int(lines[row]), [
            card for card, new in zip(deal, relabelled, strict=True) if holds[row] >> representative.index(new) & 1
        ]

    def follow(self) -> tuple[Ints, Ints]:
        """For each class of deals: the first line that fits, or one past the last, and the hold that it takes."""
        choices, problems = load_choices(self.deck), Problems()
        language, first_line = (
            Language(choices.shapes, self.high_cards),
            np.full(len(choices.shapes.size), len(self.lines)),
        )
        for number, line in enumerate(self.lines):
            with problems.gather(), located(line.place):
                fits = language.line(line.text) & (choices.shapes.dealt_wilds == line.wilds)
                first_line[fits] = np.minimum(first_line[fits], number)
        problems.raise_any()
        fitting = first_line.astype(np.uint8)[choices.shape_of]
        rows, places = np.arange(len(fitting)), fitting.argmin(axis=1)
        return fitting[rows, places], choices.holds[rows, places]


class Judge:
    """A bet as a chart sees it: what each hold is worth, and which is best."""

    def __init__(self, bet: Bet) -> None:
        self.bet, self.paytable, self.solution = bet, bet.paytable, require(bet, Charted)
        self.table, self.pricing = load_table(bet.paytable.game), self.solution.pricing
        self.classes, self.best = self.table.classes, optimize(self.table, self.pricing)
        self.evs: Floats = self.best.values / (self.table.scale * self.pricing.ticks)  # By outcome.
        self.high_cards = high_cards(bet)

    @property
    def optimal_rtp(self) -> Number:
        return self.solution.figures.rtp

    def figures_with(self, holds: Ints) -> Figures:
        return self.solution.figures_with(holds)

    def losses(self, holds: Ints) -> Floats:
        """The return that each class loses with these holds."""
        shortfall = self.best.values[self.best.outcomes] - self.best.values[self.table.outcomes_of(holds)]
        return np.asarray(shortfall / (self.table.scale * self.pricing.ticks) * self.chances)

    @cached_property
    def chances(self) -> Floats:
        return self.classes.weights / self.paytable.deck.deal_count


def high_cards(bet: Bet) -> int:
    """The ranks whose pair pays, as a mask."""
    lines = zip(bet.paytable.game.patterns, bet.paytable.pays(bet.paid_coins), strict=True)
    ranks = {rank for pattern, pay in lines if pattern.kind == Kind.ONE_PAIR and pay for rank in pattern.ranks}
    return sum(1 << rank for rank in ranks - set(bet.paytable.deck.wild_ranks))


def sections(deck: Deck) -> range:
    """The numbers of wild cards that a deal can have."""
    return range(min(deck.wild_count, HAND_SIZE) + 1)
