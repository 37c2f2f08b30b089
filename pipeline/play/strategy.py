"""From a paytable and a strategy to the simulator's tables, and to the exact figures that it should find."""

import functools
import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from pipeline.arrays import Ints
from pipeline.cards.dealing import gather_holds, spread_holds
from pipeline.charts.chart import Chart, Judge
from pipeline.engine.tables import categorize_hands
from pipeline.errors import InputError
from pipeline.paytable.double_up import DoubleUp
from pipeline.paytable.model import Paytable
from pipeline.play.sessions import Machine
from pipeline.variants.split_card.analysis import SplitGame
from pipeline.variants.split_card.rules import PAID_COINS, feature_paytable, rate_of
from pipeline.variants.split_card.symmetry import spread_split_holds, symmetry_deck
from pipeline.variants.split_card.tables import ALL_SPLITS, FIRST_LINE_ROW

_LARGEST_WIN = 2**52


@dataclass(frozen=True)
class Strategy:
    """What is played, and how. Perfect play is perfect for what the player keeps."""

    paytable: Paytable
    coins: int
    split_card: bool
    plays: int
    double_up: DoubleUp
    chart: Chart | None  # In Split Card, for the deals without the split card.

    @property
    def paid_from(self) -> Paytable:
        return feature_paytable(self.paytable) if self.split_card else self.paytable

    @property
    def paid_coins(self) -> int:
        return PAID_COINS if self.split_card else self.coins

    @property
    def stake(self) -> Fraction:
        """Of a deal, in the bets that wins are paid on."""
        return Fraction(self.plays * self.coins, self.paid_coins)

    @property
    def cost(self) -> Fraction:
        return self.stake * (1 - self.paytable.cashback)

    @functools.cached_property
    def pays(self) -> list[list[Fraction]]:
        return [[*version.pays(self.paid_coins), Fraction(0)] for version in (self.paid_from, self.paid_from.net)]

    @functools.cached_property
    def ticks(self) -> int:
        ticks = math.lcm(self.cost.denominator, *(pay.denominator for pays in self.pays for pay in pays))
        if max(self.pays[0]) * ticks * self.plays * 2**self.double_up.doubles > _LARGEST_WIN:
            raise InputError("a win could be too large to count exactly. Use fewer doubles, or rounder pays and rates.")
        return ticks

    @functools.cached_property
    def analyses(self) -> list[Any]:
        """Of this play, before and after taxes and tips."""
        if not self.split_card:
            return [Judge(version, self.coins).analyze(self.holds()) for version in (self.paytable, self.paytable.net)]
        net = _split_game(self.paytable.net)
        holds = gather_holds(net.plain[0].deals, machine_for(self).hold_of_deal), net.split[1].holds
        kept = net.analyze(*holds)
        return [kept if self.paytable.net == self.paytable else SplitGame(self.paytable).analyze(*holds), kept]

    def holds(self) -> Ints:
        """For each class of deals, with the feature off."""
        return self.chart.play[1] if self.chart else Judge(self.paytable.net, self.paid_coins).best.holds


_split_game = functools.lru_cache(maxsize=1)(SplitGame)


@functools.lru_cache(maxsize=1)
def machine_for(strategy: Strategy) -> Machine:
    deck, stake = strategy.paytable.deck, strategy.double_up.largest_stake
    machine = Machine(
        deck_size=deck.size,
        line_of_hand=np.empty(0, np.uint8),
        hold_of_deal=_hold_of_deal(strategy),
        pays=np.array([[int(pay * strategy.ticks) for pay in pays] for pays in strategy.pays]),
        plays=strategy.plays,
        doubles=strategy.double_up.doubles,
        largest_stake=_LARGEST_WIN
        if stake is None
        else min(int(stake * strategy.ticks / strategy.paid_coins), _LARGEST_WIN),
        split_rate=-1.0,
        four_classes=np.empty((0, 0), np.int32),
        split_lines=np.empty((0, 0), np.uint8),
        split_holds=np.empty((0, 0, 0), np.uint8),
    )
    if not strategy.split_card:
        line_of = Judge(strategy.paytable, strategy.coins).pricing.line_of.astype(np.uint8)
        return machine._replace(line_of_hand=line_of[categorize_hands(strategy.paytable.game)[1]])
    game = _split_game(strategy.paytable.net)
    table = game.table
    return machine._replace(
        line_of_hand=table.line_of_hand.astype(np.uint8),
        split_rate=float(rate_of(strategy.paytable)),
        four_classes=np.ascontiguousarray(table.class_of[:, table.first_rows[4] : -1]),
        split_lines=(table.split_rows[:, :ALL_SPLITS] - FIRST_LINE_ROW).astype(np.uint8),
        split_holds=spread_split_holds(deck, game.split[1].holds),
    )


def _hold_of_deal(strategy: Strategy) -> Ints:
    deck = strategy.paytable.deck
    if strategy.split_card and not strategy.chart:
        return spread_holds(symmetry_deck(deck), _split_game(strategy.paytable.net).plain[1].holds)
    return spread_holds(deck, strategy.holds())
