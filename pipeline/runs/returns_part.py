"""The main part of a run: the returns, hit frequencies and strategy of every paytable with no feature.

A unit solves its paytables, checks the results and writes all their rows, so the driver hears only of warnings. If a
game's deals are split among units, each hands back its totals, and those are concluded when the part is combined.
"""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.text_columns import HoldColumns, cards_column
from pipeline.engine.doubts import doubts, published_mismatch
from pipeline.engine.figures import Figures, Totals, best_totals, conclude, total_up_best
from pipeline.engine.optimizer import BestHolds, expect, optimize
from pipeline.engine.places import in_every_order
from pipeline.engine.pricing import Pricing, price
from pipeline.engine.tables import DrawTable, common_scale, table_for_run
from pipeline.games.ordinary.variant import ORDINARY
from pipeline.games.registry import place_bet
from pipeline.games.variant import assumes_text
from pipeline.paytable.model import Paytable
from pipeline.read.catalogue import is_from_catalogue
from pipeline.read.money import money_settings
from pipeline.read.toml_writer import to_toml
from pipeline.results import Number, Row
from pipeline.runs.reading import Batch
from pipeline.runs.rows import frequency_rows, return_row
from pipeline.units.grouping import WORKER_BYTES, class_count, even_slices
from pipeline.units.protocols import MOST_WARNINGS, Combined, Write, failed_check

T = TypeVar("T")
U = TypeVar("U")

_PAYTABLES_PER_FILE = 48  # Of the strategy table.
_SMALLEST_GROUP = 8  # Below this, splitting the deals wastes less than building the table again.
_BYTES_PER_CLASS = 500  # Measured, as is WORKER_BYTES.
_ENOUGH_UNITS = 400  # Unless they would be too long: sending out more takes the driver longer than it saves.

# Seconds on one core, for planning only: their ratios are what matters.
_SHORTEST_UNIT_SECONDS = 0.4  # Each classifies deals and counts subsets, however few deals it has.
_LONGEST_UNIT_SECONDS = 4
_TABLE_SECONDS_PER_CLASS = 1.8e-6
_PAYTABLE_SECONDS_PER_CLASS = {True: 0.12e-6, False: 0.015e-6}  # With its strategy, and without.

_Column = tuple[tuple[Fraction, ...], tuple[Fraction, ...]]  # The pays that the player keeps, and those on the glass.


@dataclass(frozen=True)
class ReturnsUnit:
    """Some paytables of one game, over one partition of the deals."""

    paytables: Batch
    number: int  # That of the first. Rows go by game, then by paytable, then by deal, whatever the plan.
    with_strategy: bool
    partition: int
    partitions: int
    memory: int

    def compute(self, write: Write) -> dict[str, Any]:
        paytables = list(self.paytables)
        solved = self._solve(paytables, write)
        if self.partitions > 1:
            return {"solved": solved}
        return _conclude(paytables, [solved], write, self.number)

    def _solve(self, paytables: list[Paytable], write: Write) -> list[Row]:
        table = table_for_run(game := paytables[0].game, self.partition, self.partitions)
        if game.has_places:  # No one hold is best for a class of deals, so there is no strategy to write.
            return [{"totals": _totals_with_places(paytable, table)} for paytable in paytables]
        priced = [_priced(paytable, table) for paytable in paytables]
        expect(table, [pricing for pricings in priced for pricing in pricings])
        if not self.with_strategy:
            return [_solve(pricings, table)[0] for pricings in priced]
        deals, spelt, solved = cards_column(table.classes.deals), HoldColumns(table.classes.deals), []

        def strategies(some: slice) -> Iterator[dict[str, Any]]:
            for paytable, pricings in zip(paytables[some], priced[some], strict=True):
                summary, best = _solve(pricings, table)
                columns = _strategy(paytable, best, deals, spelt(best.holds))
                value = float(np.dot(columns["ev"], table.classes.weights))
                solved.append(summary | {"strategy_deals": int(table.classes.weights.sum()), "strategy_value": value})
                yield columns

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
        each = _PAYTABLE_SECONDS_PER_CLASS[self.with_strategy]
        games = [(batch, class_count(batch.first.deck)) for batch in self.games]
        total = sum(classes * (_TABLE_SECONDS_PER_CLASS + each * len(batch)) for batch, classes in games)
        share = min(max(total / min(2 * slots, _ENOUGH_UNITS), _SHORTEST_UNIT_SECONDS), _LONGEST_UNIT_SECONDS)
        units, number = [], 0
        for batch, classes in games:
            fitting = max(int((share / classes - _TABLE_SECONDS_PER_CLASS) / each), _SMALLEST_GROUP)
            for some in even_slices(len(batch), fitting):
                seconds = classes * (_TABLE_SECONDS_PER_CLASS + each * (some.stop - some.start))
                count = self.deal_partitions or (math.ceil(seconds / share) if slots > 1 else 1)
                memory = WORKER_BYTES + int(classes / count * _BYTES_PER_CLASS)
                group = batch[some], number + some.start, self.with_strategy
                units += [(seconds / count, ReturnsUnit(*group, part, count, memory)) for part in range(count)]
            number += len(batch)
        return [unit for _, unit in sorted(units, key=lambda timed: -timed[0])]

    def combine(self, units: Sequence[ReturnsUnit], summaries: Sequence[Any], write: Write) -> Combined:
        groups = defaultdict(list)
        for unit, summary in zip(units, summaries, strict=True):
            groups[unit.number].append((unit, summary))
        warnings, untold = [], 0
        for number, ((unit, summary), *_) in sorted(groups.items()):
            if unit.partitions > 1:
                summary = _conclude(list(unit.paytables), [each["solved"] for _, each in groups[number]], write, number)
            warnings += summary["warnings"]
            untold += summary["untold"]
        return Combined(warnings, untold_warnings=untold)


def paytable_row(paytable: Paytable, rtp: Number) -> Row:
    if paytable.published and is_from_catalogue(paytable) and (mismatch := published_mismatch(paytable, rtp)):
        raise failed_check(mismatch)
    return {
        "paytable_id": paytable.id,
        "game": paytable.game_id,
        "name": paytable.name,
        "source": paytable.published and paytable.published.source,
        "published_percent": paytable.published and paytable.published.percent,
        "paytable_hash": paytable.hash,
        "definition": to_toml(paytable),
        "feature": paytable.feature and paytable.feature.name,
        "top_bet_rtp": float(rtp),
        "money": paytable.money and json.dumps(money_settings(paytable.money)),
        "assumes": assumes_text(place_bet(paytable)),
    }


def _bets(paytable: Paytable) -> list[tuple[Paytable, int]]:
    """Each bet after the money rules, and then before them."""
    return [(version, coins) for coins in paytable.coins for version in (paytable.net, paytable)]


def _columns(paytable: Paytable) -> list[_Column]:
    return [(version.pays(coins), version.face_pays(coins)) for version, coins in _bets(paytable)]


def _once_each(work: Callable[[T], U], items: Sequence[T]) -> list[U]:
    """Most of a paytable's columns are equal."""
    results: list[U] = []
    for place, item in enumerate(items):
        first = items.index(item)
        results.append(results[first] if first < place else work(item))
    return results


def _priced(paytable: Paytable, table: DrawTable) -> list[Pricing]:
    return _once_each(lambda column: price(table.categories, *column), _columns(paytable))


def _solve(pricings: list[Pricing], table: DrawTable) -> tuple[Row, BestHolds]:
    """The totals of each column, and the holds of the last."""
    best = {id(pricing): pricing for pricing in pricings}
    solved = {key: optimize(table, pricing) for key, pricing in best.items()}
    totals = {key: vars(total_up_best(holds)) for key, holds in solved.items()}
    return {"totals": [totals[id(pricing)] for pricing in pricings]}, solved[id(pricings[-1])]


def _totals_with_places(paytable: Paytable, table: DrawTable) -> list[Row]:
    def totals(column: _Column) -> Row:
        situations = in_every_order(paytable.game, table, *column)
        return asdict(best_totals(situations.table, situations.pricing))

    return _once_each(totals, _columns(paytable))


def _strategy(paytable: Paytable, best: BestHolds, deals: pa.Array, holds: pa.Array) -> dict[str, Any]:
    values = np.einsum("oc,c", best.table.outcomes.take(best.winners, axis=0), best.pricing.pays)
    return {
        "paytable_id": paytable.id,
        "coins": paytable.max_bet,
        "deal": deals,
        "weight": best.table.classes.weights,
        "hold": holds,
        "ev": best.contests.by_class(values / (best.table.scale * best.pricing.ticks)),
        "tied": best.tied,
    }


def _conclude(paytables: list[Paytable], partitions: list[list[Row]], write: Write, number: int) -> dict[str, Any]:
    """Check what was solved in each partition, and write the small tables."""
    listed, returns, frequencies, warnings = [], [], [], list[str]()
    for paytable, solved in zip(paytables, zip(*partitions, strict=True), strict=True):
        figures = _checked_figures(paytable, solved)
        for coins, net, gross in zip(paytable.coins, figures[::2], figures[1::2], strict=True):
            bet = ORDINARY.bet(paytable, coins, None)
            returns.append(return_row(bet, gross, net))
            frequencies += frequency_rows(bet, gross)
        warnings += doubts(paytable, figures[-1])
        listed.append(paytable_row(paytable, figures[-1].rtp))
    for table, rows in (("paytables", listed), ("returns", returns), ("hit_frequencies", frequencies)):
        write.rows(table, rows, 0, number)
    return {"warnings": warnings[:MOST_WARNINGS], "untold": len(warnings[MOST_WARNINGS:])}


def _checked_figures(paytable: Paytable, partitions: Sequence[Row]) -> list[Figures]:
    game, cards, bets = paytable.game, paytable.deck.card_count, _bets(paytable)
    deals = game.deal_count
    draws = math.perm(cards - HAND_SIZE, HAND_SIZE) if game.has_places else common_scale(cards)
    columns = _columns(paytable)

    def checked(column: _Column) -> Figures:
        place = columns.index(column)
        totals = Totals.merge([Totals(**partition["totals"][place]) for partition in partitions])
        if sum(totals.combinations) != deals * draws or min(totals.combinations) < 0:
            raise failed_check(f"{paytable.id}: the probabilities at {bets[place][1]} coins do not sum to 1.")
        return conclude(*bets[place], totals)

    figures = _once_each(checked, columns)
    if "strategy_value" in partitions[0]:
        strategy_return = math.fsum(partition["strategy_value"] for partition in partitions) / deals
        covers_every_deal = sum(partition["strategy_deals"] for partition in partitions) == deals
        if not (covers_every_deal and math.isclose(strategy_return, figures[-1].rtp, rel_tol=1e-12)):
            raise failed_check(f"{paytable.id}: the strategy table does not add up to the return.")
    return figures
