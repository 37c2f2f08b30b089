"""The exact figures of a paytable with the feature on.

Deals are of two kinds: *split* deals show the split card, and *plain* ones do not. The rate only says how often each
kind comes, and changes no hold. So each kind is solved and added up alone, and the two are mixed at the end: at a
rate of 25%, a line's chance is a quarter of its chance in split deals and three quarters of that in plain ones.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import cast

import numpy as np

from pipeline.cards.subsets import HOLD_SIZES
from pipeline.cards.symmetry import DealClasses
from pipeline.engine.figures import Details, Figures, PayDistribution, best_figures, hand_frequencies
from pipeline.engine.holds import RankedHolds, rank_holds
from pipeline.engine.optimizer import optimize
from pipeline.engine.pricing import price_paytable
from pipeline.engine.tables import DrawTable, common_scale, tabulate_classes
from pipeline.games.variant import Bet
from pipeline.paytable.amounts import format_percent
from pipeline.paytable.model import MAX_COINS, Game
from pipeline.results import NOT_A_KEY
from pipeline.runtime.arrays import Floats, Ints
from pipeline.spelling import option

from .rules import BET, SHOWN_NAMES
from .solver import HoldsPlayed, draws_of_holds, solve
from .symmetry import plain_deals, relabel_shown, split_deals, split_deals_in_turn
from .tables import tabulate
from .values import LIMB_BITS
from .variant import SplitCard

_STAKE = Fraction(BET, MAX_COINS)


@dataclass(frozen=True, repr=False)
class SplitCardDetails(Details):
    rate: Fraction
    rate_is_assumed: bool
    ordinary_rtp: Fraction
    dealt: PayDistribution = field(metadata=NOT_A_KEY)
    not_dealt: PayDistribution = field(metadata=NOT_A_KEY)

    derived = ("win_dealt", "win_not_dealt", "parity_rate")
    headline = ("rate", "rate_is_assumed", "parity_rate")
    beside_return = ("rate", "parity_rate")

    @property
    def win_dealt(self) -> Fraction:
        return self.dealt.ev

    @property
    def win_not_dealt(self) -> Fraction:
        return self.not_dealt.ev

    @property
    def parity_rate(self) -> Fraction | None:
        """None if no rate from 0 to 1 matches the ordinary game's return."""
        gain = self.win_dealt - self.win_not_dealt
        shortfall = self.ordinary_rtp * _STAKE - self.win_not_dealt
        return shortfall / gain if gain and 0 <= shortfall / gain <= 1 else None

    @property
    def is_assumed(self) -> bool:
        return True  # No machine's rate is published, whatever the user gives.

    def facts(self) -> list[tuple[str, str]]:
        source = (
            f"ASSUMED, not the machine's; set it with {option('split-rate')}" if self.rate_is_assumed else "as given"
        )
        parity = "none" if self.parity_rate is None else format_percent(self.parity_rate, 4)
        wins = f"{float(self.win_dealt):.6f} with the split card dealt, {float(self.win_not_dealt):.6f} without"
        return [
            ("At a split rate of", f"{format_percent(self.rate, 4)} ({source})"),
            (
                "Parity rate",
                f"{parity}, where the return equals the ordinary game's {format_percent(self.ordinary_rtp)}",
            ),
            ("Win per 5 coins", wins),
            ("Units", "The return counts the 5-coin fee. Pays and variance are per 5-coin bet."),
        ]


class SplitGame:
    """A bet's table, and the best play that follows from it."""

    def __init__(self, bet: Bet) -> None:
        self.bet, self.paytable, self.settings = bet, bet.paytable, cast(SplitCard, bet.variant)
        self.table, self._pays = tabulate(bet.paid_from)
        self._unit = common_scale(self.paytable.deck.size) * self._pays.ticks  # The value of a hold that pays 1.

    @cached_property
    def plain(self) -> tuple[DealClasses, HoldsPlayed]:
        """The deals without the split card, and their best play."""
        classes = plain_deals(self.paytable.deck)
        return classes, self.play(classes)

    @cached_property
    def split(self) -> tuple[DealClasses, HoldsPlayed]:
        """The same for the deals with it."""
        classes = split_deals(self.paytable.deck)
        return classes, self.play(classes)

    def play(self, classes: DealClasses, holds: Ints | None = None) -> HoldsPlayed:
        return solve(self.table, self._pays, classes, holds)

    @cached_property
    def ordinary_play(self) -> tuple[Ints, Ints]:
        """For the deals without the split card: the best hold with the feature off, and its value with it on."""
        (classes, best), table = self.plain, _ordinary_table(self.paytable.game)
        holds = optimize(table, price_paytable(table.categories, self.paytable, MAX_COINS)).holds
        differ, values = np.flatnonzero(holds != best.holds), best.values.copy()
        values[differ] = self.play(classes[differ], holds[differ]).values
        return holds, values

    def ordinary_holds_cost(self) -> Fraction:
        """The return lost by playing those holds."""
        (classes, best), values = self.plain, self.ordinary_play[1]
        lost = int((best.values - values).astype(object) @ classes.weights.astype(object))
        share = Fraction(lost, int(classes.weights @ best.cases.astype(np.int64)) * self._unit)
        return share * (1 - self.settings.rate_played) / _STAKE

    def evs(self, values: Ints, cases: Ints) -> Floats:
        return np.asarray(values / (cases.astype(np.int64) * self._unit))

    def totals(self, played: HoldsPlayed) -> Ints:
        """The draws that make each line, and last the sum of the squared values. Python's integers cannot overflow."""
        combinations = np.einsum("r,rl", played.usage, self.table.counts).tolist()
        squared_values = sum(
            multiplier**2 * (low + (high << 32)) << LIMB_BITS * limb
            for multiplier, limbs in zip(self.table.multipliers.tolist(), played.squares.tolist(), strict=True)
            for limb, (low, high) in enumerate(limbs)
        )
        return np.array([*combinations, squared_values], object)

    def figures(self) -> Figures:
        """Of the best play. This keeps no holds for the deals with the split card, which may be very many."""
        dealt = [self.totals(self.play(classes)) for classes in split_deals_in_turn(self.paytable.deck)]
        return self.figures_of(self.totals(self.plain[1]), np.sum(dealt, axis=0))

    def figures_with(self, plain_holds: Ints, split_holds: Ints) -> Figures:
        """Of these holds for the deals without and with the split card."""
        plain, split = plain_deals(self.paytable.deck), split_deals(self.paytable.deck)
        return self.figures_of(self.totals(self.play(plain, plain_holds)), self.totals(self.play(split, split_holds)))

    def figures_of(self, not_dealt: Ints, dealt: Ints) -> Figures:
        """From the `totals` of each kind of deal."""
        rate, paid_from = self.settings.rate_played, self.bet.paid_from

        def distribution(totals: Ints) -> PayDistribution:
            *combinations, _ = map(int, totals)
            return PayDistribution(hand_frequencies(paid_from.game.patterns, paid_from.pays(), combinations))

        with_it, without = distribution(dealt), distribution(not_dealt)
        # The chance of one draw of each kind.
        first, second = rate / with_it.total_combinations, (1 - rate) / without.total_combinations
        means = np.array([first, second]) @ [dealt, not_dealt]
        mixed = distribution(means * math.lcm(first.denominator, second.denominator))
        covariance = means[-1] / (self._unit * self._pays.ticks) - mixed.ev**2
        ordinary_rtp = Fraction(best_figures(self.paytable, MAX_COINS).rtp)
        details = SplitCardDetails(self.settings.name, rate, self.settings.rate is None, ordinary_rtp, with_it, without)
        return replace(Figures.exact(mixed, covariance, _STAKE), details=details)

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        relabelled, paid_from = relabel_shown(self.paytable.deck, deal), self.bet.paid_from
        representative = sorted(relabelled, reverse=True)
        scaled = draws_of_holds(self.table, np.array(representative, np.uint8))
        counts = (scaled // self.table.multipliers[HOLD_SIZES, None]).tolist()
        positions = [relabelled.index(card) for card in representative]
        dealt = [SHOWN_NAMES[card] for card in deal]
        holds = rank_holds(paid_from.game, paid_from.pays(), counts, dealt, positions, self.bet.plays)
        return RankedHolds(" ".join(SHOWN_NAMES[card] for card in representative), holds)


@lru_cache(maxsize=1)
def _ordinary_table(game: Game) -> DrawTable:
    classes = plain_deals(game.deck)
    return tabulate_classes(game, DealClasses(classes.deals.astype(np.int8), classes.weights))
