"""The main part of a run: every paytable's returns, hit frequencies and strategy."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.text_columns import cards_column
from pipeline.engine.doubts import doubts
from pipeline.engine.figures import Figures, Totals, best_totals, conclude, total_up_best
from pipeline.engine.optimizer import optimize
from pipeline.engine.places import in_every_order
from pipeline.engine.pricing import price
from pipeline.engine.tables import DrawTable, common_scale, table_for_run
from pipeline.paytable.model import Game, Paytable
from pipeline.units.grouping import WORKER_BYTES, Numbered, by_game, class_count
from pipeline.units.protocols import Combined, Write, failed_check
from pipeline.variants.ordinary.variant import ORDINARY
from pipeline.variants.rows import frequency_rows, return_row

PAYTABLES_PER_UNIT = 48
_SMALLEST_GROUP = 8  # Below this, splitting the deals wastes less than building the table again.
_BYTES_PER_CLASS = 500  # Measured, as is WORKER_BYTES.

# Seconds on one core, for planning only: their ratios are what matters.
_SHORTEST_UNIT_SECONDS = 0.4  # Each classifies deals and counts subsets, however few deals it has.
_TABLE_SECONDS_PER_CLASS = 1.8e-6
_PAYTABLE_SECONDS_PER_CLASS = 0.3e-6


@dataclass(frozen=True)
class ReturnsUnit:
    """Some paytables of one game, over one partition of the deals."""

    paytables: tuple[Numbered, ...]
    game_number: int  # The strategy's rows go by game, then by paytable, then by deal, whatever the plan.
    partition: int
    partitions: int

    @property
    def memory(self) -> int:
        classes = class_count(self.paytables[0].paytable.deck) / self.partitions
        return WORKER_BYTES + int(classes * _BYTES_PER_CLASS)

    def compute(self, write: Write) -> list[dict[str, Any]]:
        table = table_for_run(game := self.paytables[0].paytable.game, self.partition, self.partitions)
        if game.has_places:  # No one hold is best for a class of deals, so there is no strategy to write.
            return [{"totals": _totals_with_places(numbered.paytable, table)} for numbered in self.paytables]
        deals, summaries = cards_column(table.classes.deals), []

        def strategies(paytables: Sequence[Numbered]) -> Iterator[dict[str, Any]]:
            for numbered in paytables:
                columns, summary = self._solve(numbered.paytable, table, deals)
                summaries.append(summary)
                yield columns

        for file in [self.paytables] if self.partitions == 1 else [(each,) for each in self.paytables]:
            write.pieces("strategy", strategies(file), self.game_number, file[0].number, self.partition)
        return summaries

    def _solve(self, paytable: Paytable, table: DrawTable, deals: pa.Array) -> tuple[dict[str, Any], dict[str, Any]]:
        """Its columns of the strategy table, and its summary."""
        totals = {}
        for pays, face_pays in dict.fromkeys(_columns(paytable)):  # Equal columns are solved once.
            pricing = price(table.categories, pays, face_pays)
            strategy = optimize(table, pricing)
            totals[pays, face_pays] = asdict(total_up_best(strategy))
            if pays == face_pays == paytable.pays():
                best = strategy
                ev = strategy.values[strategy.outcomes] / (table.scale * pricing.ticks)
        columns = {
            "paytable_id": paytable.id,
            "coins": paytable.max_bet,
            "deal": deals,
            "weight": table.classes.weights,
            "hold": cards_column(table.classes.deals, best.holds),
            "ev": ev,
            "tied": best.tied,
        }
        return columns, {
            "totals": [totals[column] for column in _columns(paytable)],
            "strategy_deals": int(table.classes.weights.sum()),
            "strategy_value": float(np.sum(ev * table.classes.weights)),
        }


@dataclass(frozen=True)
class ReturnsPart:
    paytables: Sequence[Paytable]
    deal_partitions: int | None = None  # By default the planner chooses.
    name: str = "returns"

    def plan(self, slots: int) -> list[ReturnsUnit]:
        """Paytables of a game share a unit, and so its table. A unit that would finish last splits its deals."""
        total = sum(map(_seconds, by_game(self.paytables, PAYTABLES_PER_UNIT)))
        fair_share = max(total / (2 * slots), _SHORTEST_UNIT_SECONDS)

        def group_size(deck: Deck) -> int:
            fitting = (fair_share / class_count(deck) - _TABLE_SECONDS_PER_CLASS) / _PAYTABLE_SECONDS_PER_CLASS
            return min(max(int(fitting), _SMALLEST_GROUP), PAYTABLES_PER_UNIT)

        units, games = {}, dict[Game, int]()
        for group in by_game(self.paytables, group_size):
            game, seconds = games.setdefault(group[0].paytable.game, len(games)), _seconds(group)
            count = self.deal_partitions or (math.ceil(seconds / fair_share) if slots > 1 else 1)
            units.update({ReturnsUnit(group, game, each, count): seconds / count for each in range(count)})
        return sorted(units, key=lambda unit: -units[unit])

    def combine(self, units: Sequence[ReturnsUnit], summaries: Sequence[Any], write: Write) -> Combined:
        partitions = defaultdict(list)
        for unit, summary in zip(units, summaries, strict=True):
            for numbered, solved in zip(unit.paytables, summary, strict=True):
                partitions[numbered.number].append(solved)
        returns, frequencies, warnings, top_bet_returns = [], [], list[str](), {}
        for number, paytable in enumerate(self.paytables):
            solved = list(_checked_figures(paytable, partitions[number]))
            for coins, net, gross in zip(paytable.coins, solved[::2], solved[1::2], strict=True):
                bet = ORDINARY.bet(paytable, coins, None)
                returns.append(return_row(bet, gross, net))
                frequencies += frequency_rows(bet, gross)
            warnings += doubts(paytable, gross)
            top_bet_returns[paytable.id] = gross.rtp
        write.rows("returns", returns)
        write.rows("hit_frequencies", frequencies)
        return Combined(warnings, top_bet_returns)


def _totals_with_places(paytable: Paytable, table: DrawTable) -> list[dict[str, Any]]:
    totals = {}
    for column in dict.fromkeys(_columns(paytable)):
        situations = in_every_order(paytable.game, table, *column)
        totals[column] = asdict(best_totals(situations.table, situations.pricing))
    return [totals[column] for column in _columns(paytable)]


def _bets(paytable: Paytable) -> list[tuple[Paytable, int]]:
    """Each bet after the money rules, and then before them."""
    return [(version, coins) for coins in paytable.coins for version in (paytable.net, paytable)]


def _columns(paytable: Paytable) -> list[tuple[tuple[Fraction, ...], tuple[Fraction, ...]]]:
    return [(version.pays(coins), version.face_pays(coins)) for version, coins in _bets(paytable)]


def _seconds(group: tuple[Numbered, ...]) -> float:
    per_class = _TABLE_SECONDS_PER_CLASS + _PAYTABLE_SECONDS_PER_CLASS * len(group)
    return class_count(group[0].paytable.deck) * per_class


def _checked_figures(paytable: Paytable, partitions: list[dict[str, Any]]) -> Iterator[Figures]:
    game, cards = paytable.game, paytable.deck.card_count
    deals = game.deal_count
    draws = math.perm(cards - HAND_SIZE, HAND_SIZE) if game.has_places else common_scale(cards)
    for column, (version, coins) in enumerate(_bets(paytable)):
        totals = Totals.merge([Totals(**partition["totals"][column]) for partition in partitions])
        if sum(totals.combinations) != deals * draws or min(totals.combinations) < 0:
            raise failed_check(f"{paytable.id}: the probabilities at {coins} coins do not sum to 1.")
        figures = conclude(version, coins, totals)
        yield figures
    if game.has_places:
        return
    strategy_return = Fraction(math.fsum(partition["strategy_value"] for partition in partitions)) / deals
    covers_every_deal = sum(partition["strategy_deals"] for partition in partitions) == deals
    if not (covers_every_deal and math.isclose(strategy_return, figures.rtp, rel_tol=1e-12)):
        raise failed_check(f"{paytable.id}: the strategy table does not add up to the return.")
