"""SQL functions that join real hands to the `strategy` table, which has only one deal of each class.

deal_class('jacks-or-better/9-6', 'Ah Kh 4c 4d 9s')             'As Ks 9h 4d 4c'
class_hold('jacks-or-better/9-6', 'Ah Kh 4c 4d 9s', 'Ah Kh')    'As Ks'
own_hold('jacks-or-better/9-6', 'Ah Kh 4c 4d 9s', 'As Ks')      'Ah Kh'

The table `best_holds('Ah Kh 4c 4d 9s')` does all that for every paytable of a run.

Two games may group deals into different classes, so the table `compare_strategies(first, second)` goes by way of
every real deal.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline import notices
from pipeline.cards.many import are_deals, cards_column, find_holds, move_holds, parse_many
from pipeline.cards.notation import HAND_SIZE
from pipeline.cards.subsets import all_subsets, hand_numbers
from pipeline.cards.symmetry import relabel_many
from pipeline.errors import InputError, quoted
from pipeline.games.registry import place_bet, solve
from pipeline.games.solution import Solution
from pipeline.games.variant import NO_FEATURE
from pipeline.paytable.model import Paytable
from pipeline.read.games import Hints
from pipeline.read.sources import load_content
from pipeline.results import Row
from pipeline.runtime.arrays import Ints

from .runs import Run

# The run and the class are one key, or DuckDB may first pair the two strategies by run alone: ten billion rows.
_COMPARE = """
CREATE MACRO compare_strategies(first_id, second_id) AS TABLE
SELECT a.run_id, shared.deal, shared.weight,
    own_hold(first_id, shared.deal, a.hold) first_hold, own_hold(second_id, shared.deal, b.hold) second_hold,
    a.ev first_ev, b.ev second_ev, a.tied first_tied, b.tied second_tied
FROM (SELECT unnest(_shared_deals(first_id, second_id), recursive := true)) shared
JOIN strategy a ON a.paytable_id = first_id AND a.deal = first_class
JOIN strategy b ON b.paytable_id = second_id AND b.run_id || b.deal = a.run_id || second_class
"""
# Only a release that stored every state lacks `is_first`, and there a game with no memory has no state.
_BEST_HOLDS = """
CREATE MACRO best_holds(cards) AS TABLE
SELECT paytable_id, CASE WHEN hold IS NOT NULL THEN own_hold(paytable_id, cards, hold) END AS hold, ev, tied,
    nullif(state, '') AS state, CASE WHEN hold IS NULL THEN why END AS omitted, assumes, run_id
FROM (SELECT unnest(_classes_of(cards), recursive := true)) JOIN paytables USING (paytable_id)
LEFT JOIN (
    SELECT run_id, paytable_id, deal, hold, ev, tied, '' AS state FROM strategy UNION ALL
    SELECT run_id, paytable_id, deal, hold, ev, tied, state FROM feature_strategy WHERE coalesce(is_first, state = '')
) USING (run_id, paytable_id, deal)
ORDER BY run_id, paytable_id
"""
_CLASSES = "STRUCT(paytable_id VARCHAR, deal VARCHAR, why VARCHAR)[]"
_MOST_PAYTABLES = 20_000  # For `best_holds`, which reads each one's definition.
_SHARED = "STRUCT(deal VARCHAR, weight BIGINT, first_class VARCHAR, second_class VARCHAR)[]"


def add_lookups(connection: Any, runs: Sequence[Run], named: Collection[str]) -> None:
    """The tables among them are made only if they are `named`, as they need the strategies."""

    @cache
    def definitions(paytable_id: str | None) -> dict[str, Row]:
        """Of one paytable, or of all. The newest counts."""
        ids = None if paytable_id is None else pa.array([paytable_id])
        return {row["paytable_id"]: row for run in runs for row in run.read("paytables", ids).to_pylist()}

    @cache
    def solution_of(paytable_id: str) -> Solution:
        if not (row := definitions(None if "best_holds" in named else paytable_id).get(paytable_id)):
            raise InputError(f"the run has no paytable {quoted(paytable_id)}.")
        with notices.held_back():
            hints = Hints(feature=None if row.get("feature") else NO_FEATURE)
            return solve(place_bet(load_content(row["definition"], "stored.toml", hints)[0]))

    def stored(paytable_id: str) -> Paytable:
        return solution_of(paytable_id).bet.paytable

    def classes_of(texts: pa.ChunkedArray) -> pa.Array:
        if sum(run.row_counts["paytables"] for run in runs[-1:]) > _MOST_PAYTABLES:
            raise InputError(f"best_holds is for a run of up to {_MOST_PAYTABLES:,} paytables. Use deal_class.")
        return pa.array([_classes({key: solution_of(key) for key in definitions(None)}, text) for text in texts])

    def classify(ids: pa.ChunkedArray, texts: pa.ChunkedArray) -> tuple[Ints, Ints, Ints]:
        """The deals, their representatives, and the places that link them."""
        deals = parse_many(texts.combine_chunks())
        paytables = ids.combine_chunks().dictionary_encode()
        representatives, places = np.empty_like(deals), np.empty_like(deals)
        for number, paytable_id in enumerate(paytables.dictionary.to_pylist()):
            rows, deck = np.flatnonzero(paytables.indices.to_numpy() == number), solution_of(paytable_id).deck
            for row in rows[~are_deals(deck, deals[rows])][:1].tolist():
                raise InputError(f"{quoted(texts[row].as_py())} is not five different cards of {deck.describe()}.")
            representatives[rows], places[rows] = relabel_many(deck, deals[rows])
        return deals, representatives, places

    def holds_in(deals: Ints, texts: pa.ChunkedArray) -> Ints:
        holds = find_holds(deals, parse_many(texts.combine_chunks()))
        for row in np.flatnonzero(holds < 0)[:1].tolist():
            raise InputError(f"{quoted(texts[row].as_py())} is not a hold of {cards_column(deals[[row]])[0]}.")
        return holds

    def deal_class(ids: pa.ChunkedArray, deals: pa.ChunkedArray) -> pa.Array:
        return cards_column(classify(ids, deals)[1])

    def class_hold(ids: pa.ChunkedArray, deals: pa.ChunkedArray, holds: pa.ChunkedArray) -> pa.Array:
        own, representatives, places = classify(ids, deals)
        return cards_column(representatives, move_holds(holds_in(own, holds), places))

    def own_hold(ids: pa.ChunkedArray, deals: pa.ChunkedArray, holds: pa.ChunkedArray) -> pa.Array:
        own, representatives, places = classify(ids, deals)
        return cards_column(own, move_holds(holds_in(representatives, holds), np.argsort(places)))

    @cache
    def paired(first_id: str, second_id: str) -> pa.StructArray:
        for paytable in (first := stored(first_id), second := stored(second_id)):
            if paytable.feature or paytable.game.has_places or not any("strategy" in run.row_counts for run in runs):
                raise InputError(f"the table strategy has no rows for {paytable.id}.")
        return _shared_deals(first, second)

    def shared_deals(first_ids: pa.ChunkedArray, second_ids: pa.ChunkedArray) -> pa.Array:
        found = list(map(paired, first_ids.to_pylist(), second_ids.to_pylist()))
        return pa.ListArray.from_arrays(np.cumsum([0, *map(len, found)]), pa.concat_arrays(found))

    functions: list[tuple[Callable[..., pa.Array], int]] = [(deal_class, 2), (class_hold, 3), (own_hold, 3)]
    for function, count in functions:
        connection.create_function(f"_{function.__name__}", function, ["VARCHAR"] * count, "VARCHAR", type="arrow")
    connection.execute("CREATE MACRO deal_class(paytable_id, deal) AS _deal_class(paytable_id, deal)")
    for name in ("class_hold", "own_hold"):  # A CSV's empty cell is NULL, and means that all were discarded.
        connection.execute(
            f"CREATE MACRO {name}(paytable_id, deal, hold) AS _{name}(paytable_id, deal, coalesce(hold, ''))"
        )
    if "best_holds" in named:
        connection.create_function("_classes_of", classes_of, ["VARCHAR"], _CLASSES, type="arrow", side_effects=True)
        connection.execute(_BEST_HOLDS)
    if "compare_strategies" in named:
        # With side effects, DuckDB does not work the list out while it plans, as a constant of a million members.
        connection.create_function(
            "_shared_deals", shared_deals, ["VARCHAR"] * 2, _SHARED, type="arrow", side_effects=True
        )
        connection.execute(_COMPARE)


def _classes(solutions: dict[str, Solution], text: pa.Scalar) -> list[Row]:
    """For each paytable whose deck has a deal: the deal that stands for it, and why the run may have no hold."""
    deal, rows = parse_many(pa.array([text.as_py()])), []
    for paytable_id, solution in solutions.items():
        if are_deals(solution.deck, deal)[0]:
            (representative,), _ = relabel_many(solution.deck, deal)
            never = f"Its best hold depends on {solution.hold_depends_on}."
            why = "The run stored no holds for it." if solution.has_holds_by_class else never
            rows.append({"paytable_id": paytable_id, "deal": cards_column(representative[None])[0].as_py(), "why": why})
    if not rows:
        raise InputError(f"{quoted(text.as_py())} is not five different cards of any stored paytable's deck.")
    return rows


def _shared_deals(first: Paytable, second: Paytable) -> pa.StructArray:
    """Every deal that both decks have. Those that both games relabel alike are one row."""
    cards = np.array(sorted({*first.deck.cards} & {*second.deck.cards}), np.int8)
    deals = np.ascontiguousarray(cards[all_subsets(len(cards), HAND_SIZE)][::-1, ::-1])
    for paytable in (first, second):
        if lacking := paytable.deck.deal_count - len(deals):
            notices.warn(f"{lacking:,} deals of {paytable.id} have a card that the other deck lacks, and are left out.")
    (ones, one_places), (others, other_places) = (relabel_many(each.deck, deals) for each in (first, second))
    moves = np.take_along_axis(np.argsort(one_places), other_places, axis=1) @ HAND_SIZE ** np.arange(HAND_SIZE)
    keys = moves << 48 | hand_numbers(ones) << 24 | hand_numbers(others)
    _, examples, weights = np.unique(keys, return_index=True, return_counts=True)
    deal, first_class, second_class = (cards_column(each[examples]) for each in (deals, ones, others))
    names = ["deal", "weight", "first_class", "second_class"]
    return pa.StructArray.from_arrays([deal, pa.array(weights), first_class, second_class], names)
