"""A chart, and exactly what following it earns.

A chart is a list of *lines*, such as "4 to a flush" and then "low pair". A deal is played by the first line that fits
any of its holds, so with these two, 8s 8h 5s 3s 2s keeps the spades. That gives one hold for each class of deals, and
the game's own solver scores those holds.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, format_cards
from pipeline.cards.subsets import HOLD_ALL
from pipeline.cards.symmetry import kept_positions
from pipeline.engine.figures import Figures
from pipeline.engine.optimizer import BestHolds, optimize
from pipeline.engine.scoring import mask_of
from pipeline.errors import InputError, Problems, located, quoted
from pipeline.games.registry import solve
from pipeline.games.variant import Bet
from pipeline.paytable.pattern import Kind
from pipeline.results import Number
from pipeline.runtime.arrays import Bools, Floats, Ints

from .choices import load_choices
from .language import Language

COUNT_WORDS = ("no", "one", "two", "three", "four", "five")

_TOP_PAY = 19  # Times the mean pay. It takes in wild royals.


@dataclass(frozen=True)
class ChartLine:
    wilds: int  # It is for deals with this many wild cards.
    text: str
    where: str = field(default="", compare=False)  # Where it was read from, for messages.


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
        """The index of the line that plays a deal, and the cards that it keeps."""
        row, origins = load_choices(self.deck).classes.find(self.deck, deal)
        lines, holds = self.play
        return int(lines[row]), [deal[at] for at in kept_positions(holds[row], origins)]

    def follow(self) -> tuple[Ints, Ints]:
        """For each class of deals: the first line that fits, or one past the last, and the hold that it takes."""
        choices = load_choices(self.deck)
        lines = self._line_of_shape[choices.shape_of]
        firsts = np.arange(len(lines)), lines.argmin(axis=1)
        return lines[firsts], choices.holds[firsts]

    @cached_property
    def _line_of_shape(self) -> Ints:
        shapes, problems = load_choices(self.deck).shapes, Problems()
        first_line = np.full(len(shapes.wilds), len(self.lines), np.uint8)
        for wilds in sections(self.deck):
            rows = np.flatnonzero(shapes.dealt_wilds == wilds)
            language = Language(shapes[rows], self.high_cards)
            for number, line in enumerate(self.lines):
                if line.wilds == wilds:
                    with problems.gather(), located(line.where):
                        if not len(fitting := rows[language.line(line.text)]):
                            raise InputError(f"no deal with {section_title(wilds)} has {quoted(line.text)}.")
                        first_line[fitting] = np.minimum(first_line[fitting], number)
        problems.raise_any()
        return first_line


class Judge:
    """A bet as a chart sees it: what each hold is worth, and which is best.

    If the bet names a state, the chart is for that state alone.
    """

    def __init__(self, bet: Bet) -> None:
        self.bet, self.paytable, self.solution = bet, bet.paytable, solve(bet)
        self.pricing, self.table = self.solution.pricing, self.solution.table
        self.deck, self.classes, self.high_cards = bet.paytable.deck, self.table.classes, high_cards(bet)
        self.chances = self.classes.weights / self.deck.deal_count
        self._scored: dict[bytes, Figures] = {}  # By the holds. With many states, each takes a minute.

    @cached_property
    def best(self) -> BestHolds:
        return optimize(self.table, self.pricing)

    @cached_property
    def evs(self) -> Floats:
        """By outcome."""
        return self.best.values / (self.table.scale * self.pricing.ticks)

    @property
    def optimal_rtp(self) -> Number:
        return self.solution.figures.rtp

    def figures_with(self, holds: Ints) -> Figures:
        if (key := holds.tobytes()) not in self._scored:
            self._scored[key] = self.solution.figures_with(holds)
        return self._scored[key]

    def losses(self, holds: Ints) -> Floats:
        """The return that each class loses with these holds. In a feature game it is only an estimate."""
        shortfall = self.best.values[self.best.outcomes] - self.best.values[self.table.outcomes_of(holds)]
        return shortfall / (self.table.scale * self.pricing.ticks) * self.chances

    @cached_property
    def are_top_hands(self) -> Bools:
        """The classes that are dealt a large pay, or the best that there is, and that perfect play does not break."""
        pat = self.evs[self.table.hold_outcomes[HOLD_ALL]]
        best = self.evs[self.best.outcomes]
        is_large = pat - pat.min() >= min(np.ptp(pat), _TOP_PAY * (self.chances @ best - pat.min()))
        return np.asarray(is_large & (pat > pat.min()) & (pat == best))


def high_cards(bet: Bet) -> int:
    """The ranks whose pair pays, as a mask."""
    lines = zip(bet.paytable.game.patterns, bet.paytable.pays(bet.paid_coins), strict=True)
    ranks = {rank for pattern, pay in lines if pattern.kind == Kind.ONE_PAIR and pay for rank in pattern.ranks}
    return mask_of(ranks - set(bet.paytable.deck.wild_ranks))


def sections(deck: Deck) -> range:
    """The numbers of wild cards that a deal can have."""
    return range(min(deck.wild_count, HAND_SIZE) + 1)


def section_title(wilds: int) -> str:
    return f"{COUNT_WORDS[wilds]} wild {'card' if wilds == 1 else 'cards'}"
