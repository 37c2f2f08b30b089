"""The main part of a run: the returns, hit frequencies and strategy of every paytable with no feature.

It may be given one paytable or a million, and one core or a thousand, so the work can be cut in two ways.

**By paytable.** 9/6 and 8/5 Jacks or Better have the same deck and lines. The *draw table*, which counts how each hold
of each deal can end, is therefore the same for both, and only the pays differ. Building it takes as long as solving
fifteen paytables with it, so a unit takes as many paytables of one game as fit its share of the run's time.

**By deal.** One paytable with a large deck would keep one core busy while the rest stand idle. So its deals are cut
into *partitions*, with a unit for each. One unit meets Jh Js 9s 4s 2s, holds the jacks, and adds the draws to its count
of each line: so many two pairs, so many full houses. Those *totals* are whole numbers, so the partitions' totals add up
to exactly what one unit would have found.

A unit that has all the deals checks its results and writes all their rows, and the driver hears only of warnings. A
unit that has one partition writes its strategy and hands back its totals, which the driver adds up at the end.

A paytable is solved once for each distinct *column* of pays. Five coins differ from one to four only in the royal, so
that makes two columns. Taxes and tips make more: what the player keeps is a column too.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from pipeline.cards.many import cards_column, holds_column
from pipeline.cards.notation import HAND_SIZE
from pipeline.engine.figures import Totals, best_totals, conclude, doubts, total_up_best
from pipeline.engine.optimizer import expect, optimize
from pipeline.engine.places import in_every_order
from pipeline.engine.pricing import price
from pipeline.engine.shortlist import renumbered
from pipeline.engine.tables import common_scale, table_for_run
from pipeline.games.variant import ORDINARY
from pipeline.paytable.model import Paytable
from pipeline.results import Row
from pipeline.units.executors import even_slices
from pipeline.units.protocols import MOST_WARNINGS, Combined, Write, failed_check

from .each_paytable import (
    Findings,
    class_count,
    frequency_rows,
    paytable_row,
    return_row,
    write_findings,
)
from .reading import Batch

_PAYTABLES_PER_FILE = 48  # Of the strategy table.
_SMALLEST_GROUP = 8  # Below this, splitting the deals wastes less than building the table again.
_WORKER_BYTES = 200_000_000  # What a worker holds before it takes any unit.
_BYTES_PER_CLASS = 500  # Both are measured.
_ENOUGH_UNITS = 400  # Unless they would be too long: sending out more takes the driver longer than it saves.

# Seconds on one core, for planning only: their ratios are what matters.
_SHORTEST_UNIT_SECONDS = 0.4  # Each classifies deals and counts subsets, however few deals it has.
_LONGEST_UNIT_SECONDS = 4
_TABLE_SECONDS_PER_CLASS = 1.8e-6
_PAYTABLE_SECONDS_PER_CLASS = {True: 0.12e-6, False: 0.015e-6}  # With its strategy, and without.


class _PayColumns:
    """A paytable's distinct columns, and which of them each bet is paid from."""

    def __init__(self, paytable: Paytable) -> None:
        self.paytable = paytable
        # For each: the pays that the player keeps, and those on the glass, which decide the line that a hand counts as.
        self.pays: list[tuple[Sequence[Fraction], Sequence[Fraction]]] = []
        self.first_bets: list[tuple[Paytable, int]] = []  # For each: a paytable and coins that are paid from it.
        # By coins, the index of the column after the money rules, and before them.
        self.net = {coins: self._index(paytable.net, coins) for coins in paytable.coins}
        self.gross = {coins: self._index(paytable, coins) for coins in paytable.coins}
        self.top = self.gross[paytable.max_bet]  # The strategy is stored for this one.

    def _index(self, paytable: Paytable, coins: int) -> int:
        column = paytable.pays(coins), paytable.face_pays(coins)
        if column not in self.pays:  # Comparing Fractions is quicker than hashing them.
            self.pays.append(column)
            self.first_bets.append((paytable, coins))
            return len(self.pays) - 1
        return self.pays.index(column)


class _PartitionSums(NamedTuple):
    """One paytable over one partition of the deals."""

    totals: list[Row]  # The fields of a `Totals`, for each column.
    strategy_deals: int = 0  # How many deals its rows of the strategy table stand for,
    strategy_value: float = 0  # and the sum of their expected pays. Both are checked against the totals.


@dataclass(frozen=True)
class ReturnsUnit:
    """Some paytables of one game, over one partition of the deals."""

    paytables: Batch
    number: int  # That of the first. Rows go by game, then by paytable, then by deal, whatever the plan.
    with_strategy: bool
    partition: int
    partitions: int
    memory: int

    def compute(self, write: Write) -> Any:
        """Returns what `_conclude` does, or if the deals are split, what it needs."""
        paytables = list(map(_PayColumns, self.paytables))
        solved = self._solve(paytables, write)
        return solved if self.partitions > 1 else _conclude(paytables, [solved], write, self.number)

    def _solve(self, paytables: list[_PayColumns], write: Write) -> list[_PartitionSums]:
        game = self.paytables.first.game
        table = table_for_run(game, self.partition, self.partitions)
        if game.has_places:  # No one hold is best for a class of deals, so there is no strategy to write.

            def in_places(*column: Any) -> Row:
                situations = in_every_order(game, table, *column)
                return vars(best_totals(situations.table, situations.pricing))

            return [_PartitionSums([in_places(*column) for column in columns.pays]) for columns in paytables]
        priced = [[price(table.categories, *column) for column in columns.pays] for columns in paytables]
        expect(table, [pricing for pricings in priced for pricing in pricings])  # So it drops holds that win for none.
        if not self.with_strategy:
            return [_PartitionSums([vars(best_totals(table, pricing)) for pricing in pricings]) for pricings in priced]
        weights, deals, solved = table.classes.weights.astype(np.int64), cards_column(table.classes.deals), []

        def strategies(some: slice) -> Iterator[Row]:
            """Each is solved as the writer asks for it, so only one strategy is in memory at a time."""
            for columns, pricings in zip(paytables[some], priced[some], strict=True):
                by_column = [optimize(table, pricing) for pricing in pricings]
                best = by_column[columns.top]
                played, which = renumbered(best.winners)
                ticks_won = table.outcomes[played] @ best.pricing.pays
                evs = best.contests.by_class((ticks_won / (table.scale * best.pricing.ticks)).take(which))
                solved.append(
                    _PartitionSums([vars(total_up_best(each)) for each in by_column], weights.sum(), evs @ weights)
                )
                yield {
                    "paytable_id": columns.paytable.id,
                    "coins": columns.paytable.max_bet,
                    "deal": deals,
                    "weight": weights,
                    "hold": holds_column(table.classes.deals, best.holds),
                    "ev": evs,
                    "tied": best.tied,
                }

        # With partitions, each paytable has files of its own, so that its rows stay together in the table.
        for some in even_slices(len(paytables), _PAYTABLES_PER_FILE if self.partitions == 1 else 1):
            write.pieces("strategy", strategies(some), self.number + some.start, self.partition)
        return solved


@dataclass(frozen=True)
class ReturnsPart:
    games: Sequence[Batch]
    with_strategy: bool = True
    deal_partitions: int | None = None  # By default the planner chooses.
    name: str = "returns"

    def plan(self, slots: int) -> list[ReturnsUnit]:
        """Paytables of a game share a unit, and so its table. A unit that would finish last splits its deals."""
        per_paytable = _PAYTABLE_SECONDS_PER_CLASS[self.with_strategy]
        games = [(batch, class_count(batch.first.deck)) for batch in self.games]
        total = sum(classes * (_TABLE_SECONDS_PER_CLASS + per_paytable * len(batch)) for batch, classes in games)
        # The seconds that a unit should take. With two for each slot, a slow one does not hold up the end.
        share = min(max(total / min(2 * slots, _ENOUGH_UNITS), _SHORTEST_UNIT_SECONDS), _LONGEST_UNIT_SECONDS)
        units, number = [], 0
        for batch, classes in games:
            fitting = max(int((share / classes - _TABLE_SECONDS_PER_CLASS) / per_paytable), _SMALLEST_GROUP)
            for some in even_slices(len(batch), fitting):
                group = batch[some]
                seconds = classes * (_TABLE_SECONDS_PER_CLASS + per_paytable * len(group))
                partitions = self.deal_partitions or (math.ceil(seconds / share) if slots > 1 else 1)
                memory = _WORKER_BYTES + int(classes / partitions * _BYTES_PER_CLASS)
                for partition in range(partitions):
                    unit = ReturnsUnit(group, number + some.start, self.with_strategy, partition, partitions, memory)
                    units.append((seconds / partitions, unit))
            number += len(batch)
        return [unit for _, unit in sorted(units, key=lambda timed: -timed[0])]

    def combine(self, units: Sequence[ReturnsUnit], summaries: Sequence[Any], write: Write) -> Combined:
        by_number = defaultdict(list)  # The partitions of one group of paytables have the same number.
        for unit, summary in zip(units, summaries, strict=True):
            by_number[unit.number].append(summary)
        warnings, untold = list[str](), 0
        for number, unit in sorted({unit.number: unit for unit in units}.items()):
            if unit.partitions > 1:
                told, more = _conclude(list(map(_PayColumns, unit.paytables)), by_number[number], write, number)
            else:
                ((told, more),) = by_number[number]
            warnings += told
            untold += more
        return Combined(warnings, untold_warnings=untold)


def _conclude(
    paytables: list[_PayColumns], partitions: list[list[_PartitionSums]], write: Write, number: int
) -> tuple[Sequence[str], int]:
    """Write the small tables from what each partition solved. Returns the first warnings, and a count of the rest."""
    findings = map(_findings, paytables, zip(*partitions, strict=True))
    warnings = write_findings(findings, write, 0, number).warnings
    return warnings[:MOST_WARNINGS], len(warnings[MOST_WARNINGS:])


def _findings(columns: _PayColumns, partitions: Sequence[_PartitionSums]) -> Findings:
    """Add up one paytable's partitions, and check that every deal and every draw was counted once."""
    paytable = columns.paytable
    game, cards = paytable.game, paytable.deck.card_count
    draws = math.perm(cards - HAND_SIZE, HAND_SIZE) if game.has_places else common_scale(cards)
    by_partition, strategy_deals, strategy_values = zip(*partitions, strict=True)
    figures = []
    for (version, coins), *shares in zip(columns.first_bets, *by_partition, strict=True):
        totals = Totals.merge([Totals(**share) for share in shares])
        if sum(totals.combinations) != game.deal_count * draws or min(totals.combinations) < 0:
            raise failed_check(f"{paytable.id}: the probabilities at {coins} coins do not sum to 1.")
        figures.append(conclude(version, coins, totals))
    top = figures[columns.top]
    deals = sum(strategy_deals)  # 0 if no strategy was written.
    if deals and not (
        deals == game.deal_count and math.isclose(math.fsum(strategy_values) / deals, top.rtp, rel_tol=1e-12)
    ):
        raise failed_check(f"{paytable.id}: the strategy table does not add up to the return.")
    returns, frequencies = [], []
    for coins in paytable.coins:
        bet, gross = ORDINARY.bet(paytable, coins, None), figures[columns.gross[coins]]
        returns.append(return_row(bet, gross, figures[columns.net[coins]]))
        frequencies += frequency_rows(bet, gross)
    rows = {"paytables": [paytable_row(paytable, top.rtp)], "returns": returns, "hit_frequencies": frequencies}
    return Findings(rows, list(doubts(paytable, top)))
