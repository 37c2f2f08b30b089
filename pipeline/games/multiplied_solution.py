"""One face for Ultimate X and Bonus Streak, which differ only in their states and in how those are solved.

All plays share the deal and the hold. So with 12, 1 and 4 showing, a hold that pays 0.8 on average wins 17 * 0.8: only
the *sum* of the multipliers bears on this deal. The hold is worth that, plus the value of the state that it leads to.
Amounts are in five-coin bets.
"""

import random
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from pipeline.engine.figures import Award, Details, Figures
from pipeline.engine.holds import RankedHolds, rank_deal
from pipeline.engine.pricing import price_paytable
from pipeline.engine.shortlist import Shortlist
from pipeline.engine.tables import categorize_hands
from pipeline.engine.ties import levelled
from pipeline.paytable.amounts import format_percent
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.paytable.pattern import NOTHING
from pipeline.results import Number
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import inlined

from .dealer import Dealer, Dealt, Shoe, coins_won, draw_category
from .memory import by_hand, frequencies
from .multiplied import Multiplied, Queue, multipliers_showing
from .settings import spread
from .solution import Cabinet, FinalHand, Solution, StateHolds

STAKE = 2  # On each play.


def line_pays(paytable: Paytable) -> Floats:
    """(lines,) with "nothing" last."""
    return np.array([*paytable.pays(MAX_COINS), 0], float)


class StateMeans(NamedTuple):
    """All that the figures need to know of a strategy. Each array has an entry for every state."""

    chances: Floats  # That a deal is played there, in the long run.
    values: Floats
    sums: Ints
    # These are means over the deals played there. The first three are for one play, before its multiplier.
    lines: Floats  # (lines, states) the chance of each
    draw_variances: Floats  # Of the pay, once the hold is made.
    squared_evs: Floats  # Of the hold.
    with_next: Floats  # The deal's win times the next state's value.
    # These are already multiplied by the state's chance.
    squares: Floats  # The sum of the squared multipliers.
    showing_largest: Floats  # The share of the plays that show the `largest` multiplier.
    largest: int

    def figures(self, paytable: Paytable, rtp: float, error: float) -> Figures:
        """Sums are taken without BLAS, whose last digits would depend on its threads."""
        plays, pays, chances = cast(Multiplied, paytable.feature).plays, line_pays(paytable), self.chances
        line_chances = np.einsum("ls,s->l", self.lines, chances)
        line_wins = np.einsum("ls,s->l", self.lines, chances * self.sums) * pays
        mean = line_wins.sum()
        # Each play draws on its own, so draws count by the sum of the squared multipliers. All share the deal, which
        # counts by the square of the sum.
        variance = np.sum(self.squares * self.draw_variances + chances * self.sums**2 * self.squared_evs) - mean**2
        # A win also earns multipliers. Its covariance with all later wins is that with the next state's value.
        carried = np.sum(chances * (self.with_next - mean * self.values))
        best_lines = np.flatnonzero(pays == pays[line_chances > 0].max())
        top_coins = [*paytable.pays(MAX_COINS), Fraction(0)][best_lines[0]] * self.largest * MAX_COINS
        return Figures(
            frequencies(paytable, line_chances.tolist()),
            rtp,
            hit_frequency=float(line_chances @ (pays > 0)),
            variance=float(variance) / plays,
            covariance=None,
            total_combinations=None,
            stake=Fraction(STAKE),
            rtp_error=error,
            top_award=Award(top_coins, float(np.sum(self.showing_largest * self.lines[best_lines]))),
            long_run_variance=float(variance + 2 * carried) / plays,
            line_wins=by_hand(paytable, (line_wins / plays).tolist()),
        )


@dataclass(frozen=True, repr=False)
class MultipliedDetails(Details):
    plays: int
    average_multiplier: float
    ordinary_rtp: Number

    def facts(self) -> list[tuple[str, str]]:
        return [
            *super().facts(),
            ("Average multiplier", f"{self.average_multiplier:.6f}"),
            ("Without the feature", format_percent(self.ordinary_rtp)),
        ]


class MultipliedSolution(Solution):
    """A game says what its states are, and what an outcome is worth in each. The rest follows."""

    @property
    @abstractmethod
    def index(self) -> int:
        """Of the bet's state."""

    @property
    @abstractmethod
    def listed(self) -> Mapping[str, int]:
        """The states that a user is shown, each by its name and with its index."""

    @abstractmethod
    def shortlist(self) -> tuple[Shortlist, Floats]:
        """The holds that can be best in some state, with the line chances (outcomes, lines) of their outcomes."""

    @abstractmethod
    def worths(self, line_chances: Floats) -> Callable[[int], Floats]:
        """From a state's index, what each of these outcomes is worth there."""

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        """Equal worths keep the tie rule's order."""
        ranked = rank_deal(self.bet.paytable, MAX_COINS, deal)
        lines = [line.hand_id for line in (*self.bet.paytable.game.patterns, NOTHING)]
        chances = np.array([[hold.outcomes[line] / hold.draws for line in lines] for hold in ranked.holds])
        worths = levelled(self.worths(chances)(self.index))
        holds = [
            replace(hold, cost=max(worths) - own, tied=worths.count(own) > 1)
            for hold, own in zip(ranked.holds, worths, strict=True)
        ]
        return ranked._replace(holds=tuple(sorted(holds, key=lambda hold: hold.cost)))

    def holds_by_state(self, of_first: bool) -> Iterator[StateHolds]:
        shortlist, line_chances = self.shortlist()
        contests, contest_of, worths_in = shortlist.contests, shortlist.contest_of, self.worths(line_chances)
        evs = line_chances @ line_pays(self.bet.paytable)
        for name, index in self.listed.items():
            if (index == 0) != of_first:
                continue
            worths = worths_in(index)
            picks, _ = contests.picks(worths[:, None])
            holds, winners = shortlist.holds_in(picks[:, 0]), contests.winners(picks)[contest_of, 0]
            tied = contests.are_tied(worths)[contest_of]
            yield StateHolds(name, self.table.classes, holds, evs[winners], tied, is_first=of_first)

    def cabinet(self) -> Cabinet:
        return MultipliedCabinet(self)

    def dealer_with(self, expected: Figures, play: Callable[..., None], strategy: object) -> Dealer:
        """`play` is a kernel that finds each deal's hold in `strategy`, and leaves the rest to `play_hands`."""
        paytable, settings = self.bet.paytable, cast(Multiplied, self.bet.variant)
        queues, earned = settings.queues, settings.earned(paytable)
        categories, category_of_hand = categorize_hands(paytable.game)
        following = [[queues.number[settings.following(queue, streak)] for streak in earned] for queue in queues.all]
        machine = QueueMachine(
            Shoe.of(paytable.deck, category_of_hand),
            line_of=price_paytable(categories, paytable, MAX_COINS).line_of,
            pays=coins_won(self.bet),
            taken=np.array(queues.taken),
            following=np.array(following),
            start=np.array([queues.number[queue] for queue in cast(tuple[Queue, ...], self.bet.showing)]),
        )
        return Dealer(self.bet, expected, partial(play, machine, strategy), memory_size=settings.plays)


class QueueMachine(NamedTuple):
    """The game as arrays, with queues by their numbers."""

    shoe: Shoe
    line_of: Ints  # (categories,)
    pays: Floats  # (lines,) in coins
    taken: Ints  # (queues,)
    following: Ints  # (queues, lines)
    start: Ints  # (plays,) the queues that a session starts with


@inlined
def play_hands(
    machine: QueueMachine, queues: Ints, dealt: int, hold: int, block: Dealt, deal: int, rng: np.random.Generator
) -> None:
    """Each play draws to this hold of the class `dealt`, is paid into row `deal` of the block, and moves its queue."""
    won = 0.0
    for play in range(len(queues)):
        line = block.lines[deal, play] = machine.line_of[draw_category(machine.shoe, dealt, hold, rng)]
        won += machine.taken[queues[play]] * machine.pays[line]
        queues[play] = machine.following[queues[play], line]
    block.wins[deal] = won


class MultipliedCabinet(Cabinet):
    """Each play has a multiplier of its own."""

    def settle(self, hands: Sequence[list[int]], are_dealt: bool, rng: random.Random) -> list[FinalHand]:
        settings, paid = cast(Multiplied, self.bet.variant), super().settle(hands, are_dealt, rng)
        streaks, before = dict[Any, Queue](spread(settings.streaks, self.paytable)), cast(tuple[Queue, ...], self.state)
        self.state = tuple(map(settings.following, before, (streaks.get(hand.line, settings.blank) for hand in paid)))
        return _multiplied(paid, before)

    def for_fewer_coins(self, ordinary: Cabinet) -> Cabinet:
        return _FewerCoins(ordinary.solution, self) if self.bet.variant.multiplier_left(self.state) else ordinary


class _FewerCoins(Cabinet):
    """It uses the multipliers showing, and earns none."""

    def __init__(self, solution: Solution, feature: Cabinet) -> None:
        super().__init__(solution)
        self._feature = feature

    @property
    def showing(self) -> str:
        return self._feature.showing

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        return super().rank(deal).multiplied(Fraction(sum(multipliers_showing(self._feature.state)), self.plays))

    def settle(self, hands: Sequence[list[int]], are_dealt: bool, rng: random.Random) -> list[FinalHand]:
        before, self._feature.state = self._feature.state, replace(self._feature.bet, state=None).showing
        return _multiplied(super().settle(hands, are_dealt, rng), before)


def _multiplied(hands: Sequence[FinalHand], state: Hashable) -> list[FinalHand]:
    pairs = zip(hands, multipliers_showing(state), strict=True)
    return [replace(hand, win=hand.win * times, multiplier=Fraction(times)) for hand, times in pairs]
