"""SQL functions that join real hands to the `strategy` table, which has only one deal of each class.

deal_class('jacks-or-better/9-6', 'Ah Kh 4c 4d 9s')             'As Ks 9h 4d 4c'
class_hold('jacks-or-better/9-6', 'Ah Kh 4c 4d 9s', 'Ah Kh')    'As Ks'
own_hold('jacks-or-better/9-6', 'Ah Kh 4c 4d 9s', 'As Ks')      'Ah Kh'
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.cards.deck import Deck
from pipeline.cards.many import are_deals, find_holds, move_holds, parse_many, relabel_many
from pipeline.cards.text_columns import cards_column
from pipeline.errors import InputError, quoted
from pipeline.load.hints import Hints
from pipeline.load.sources import load_content
from pipeline.runtime.arrays import Ints
from pipeline.store.runs import Run
from pipeline.variants.variant import NO_FEATURE


def add_lookups(connection: Any, runs: Iterable[Run]) -> None:
    definitions = {row["paytable_id"]: row["definition"] for run in runs for row in run.rows("paytables")}

    @cache
    def deck_of(paytable_id: str) -> Deck:
        if paytable_id not in definitions:
            raise InputError(f"the run has no paytable {quoted(paytable_id)}.")
        return load_content(definitions[paytable_id], "stored.toml", Hints(feature=NO_FEATURE))[0].deck

    def classify(ids: pa.ChunkedArray, texts: pa.ChunkedArray) -> tuple[Ints, Ints, Ints]:
        """The deals, their representatives, and the places that link them."""
        deals = parse_many(texts.combine_chunks())
        paytables = ids.combine_chunks().dictionary_encode()
        representatives, places = np.empty_like(deals), np.empty_like(deals)
        for number, paytable_id in enumerate(paytables.dictionary.to_pylist()):
            rows, deck = np.flatnonzero(paytables.indices.to_numpy() == number), deck_of(paytable_id)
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

    functions: list[tuple[Callable[..., pa.Array], int]] = [(deal_class, 2), (class_hold, 3), (own_hold, 3)]
    for function, count in functions:
        connection.create_function(f"_{function.__name__}", function, ["VARCHAR"] * count, "VARCHAR", type="arrow")
    connection.execute("CREATE MACRO deal_class(paytable_id, deal) AS _deal_class(paytable_id, deal)")
    for name in ("class_hold", "own_hold"):  # A CSV's empty cell is NULL, and means that all were discarded.
        connection.execute(
            f"CREATE MACRO {name}(paytable_id, deal, hold) AS _{name}(paytable_id, deal, coalesce(hold, ''))"
        )
