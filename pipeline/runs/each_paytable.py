"""The part of a run that does the same work on each of some paytables, and the rows that such work stores.

Feature games, Split Card, charts and feature strategies are all this part, each with a function of its own. Given 9/6
and 8/5 Jacks or Better and one Deuces Wild, it makes two units, so that the two Jacks share a draw table. The function
writes any large table itself, on the worker, and returns its rows of the small ones. When every unit is done, those
rows are written in the order of the paytables' ids, so the tables are the same on any number of workers.

A row may have more keys than its table has columns, and Fractions. `store.schema` says which are kept, and as what.
"""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pipeline.cards.deck import Deck
from pipeline.engine.figures import Figures, published_mismatch
from pipeline.games.registry import place_bet
from pipeline.games.variant import Bet, assumes_text
from pipeline.paytable.amounts import exact_or_none
from pipeline.paytable.model import Paytable
from pipeline.paytable.money import money_settings
from pipeline.read.catalogue import is_from_catalogue
from pipeline.read.toml_writer import to_toml
from pipeline.results import Number, Row
from pipeline.units.executors import even_slices
from pipeline.units.protocols import Combined, Write, failed_check

_COUNT_LIMIT = 2**63  # A count of combinations that Parquet cannot hold is stored as null.


class Findings(NamedTuple):
    """What the work on one paytable hands back."""

    rows: Mapping[str, Sequence[Row]] = {}  # By table.
    warnings: Sequence[str] = ()
    omits: Sequence[str] = ()  # What could not be stored, in sentences.


# It also takes the paytable's number in its part, which gives a file that it writes a position in its table.
PaytableWork = Callable[[Paytable, int, Write], Findings]


@dataclass(frozen=True, repr=False)
class PaytablesUnit:
    """Some paytables of one game, by their numbers."""

    work: PaytableWork
    paytables: dict[int, Paytable]

    def __repr__(self) -> str:
        # A function's own has its address, which the next run changes.
        return f"{getattr(self.work, '__name__', self.work)} {self.paytables}"

    def compute(self, write: Write) -> list[tuple[int, Findings]]:
        return [(number, self.work(paytable, number, write)) for number, paytable in self.paytables.items()]


@dataclass(frozen=True)
class EachPaytable:
    name: str
    work: PaytableWork
    paytables: Sequence[Paytable]
    most_per_unit: int
    position: int = 0  # Of its files, in the tables that other parts write too.

    def plan(self, slots: int) -> list[PaytablesUnit]:
        """The largest decks go first, and the units of one deck stand together, as they share what is known of it."""
        games = defaultdict(list)
        for number, paytable in enumerate(sorted(self.paytables, key=lambda each: each.id)):
            games[paytable.game].append((number, paytable))
        most = min(self.most_per_unit, math.ceil(len(self.paytables) / slots))
        return [
            PaytablesUnit(self.work, dict(games[game][some]))
            for game in sorted(games, key=lambda game: (-class_count(game.deck), repr(game.deck)))
            for some in even_slices(len(games[game]), most)
        ]

    def combine(self, units: object, summaries: Sequence[Any], write: Write) -> Combined:
        by_number = dict(pair for summary in summaries for pair in summary)
        return write_findings((by_number[number] for number in sorted(by_number)), write, self.position)


def write_findings(findings: Iterable[Findings], write: Write, *position: int) -> Combined:
    """One file for each table that any of them names, even if it has no rows."""
    tables, all_warnings, all_omits = defaultdict[str, list[Row]](list), list[str](), list[str]()
    for rows, warnings, omits in findings:
        all_warnings += warnings
        all_omits += omits
        for table in rows:
            tables[table] += rows[table]
    for table in tables:
        write.rows(table, tables[table], *position)
    return Combined(all_warnings, all_omits)


def class_count(deck: Deck) -> float:
    """Roughly how many classes of deals a deck has: deals that differ only by a swap of suits are one class."""
    return deck.deal_count / math.prod(math.factorial(len(suits)) for suits in deck.suit_groups)


def paytable_row(paytable: Paytable, rtp: Number) -> Row:
    """`rtp` is at the largest bet. For a catalogue's paytable, the run fails unless that is the published return."""
    published = paytable.published
    if (mismatch := published_mismatch(paytable, rtp)) and is_from_catalogue(paytable):  # The second is slow.
        raise failed_check(mismatch)
    return {
        "paytable_id": paytable.id,
        "game": paytable.game_id,
        "name": paytable.name,
        "source": published and published.source,
        "published_percent": published and published.percent,
        "paytable_hash": paytable.hash,
        "definition": to_toml(paytable),
        "feature": paytable.feature and paytable.feature.name,
        "top_bet_rtp": rtp,
        "money": paytable.money and json.dumps(money_settings(paytable.money)),
        "assumes": assumes_text(place_bet(paytable)),
    }


def return_row(bet: Bet, gross: Figures, net: Figures) -> Row:
    """`gross` is before the paytable's money rules, and `net` after them, with play adjusted."""
    paytable = bet.paytable
    return {
        "paytable_id": paytable.id,
        "game": paytable.game_id,
        "coins": bet.coins,
        "is_max_bet": bet.is_largest,
        "rtp": gross.rtp,
        "rtp_exact": exact_or_none(gross.rtp),
        "net_rtp": net.rtp + paytable.cashback if paytable.money else None,
        "variance": gross.variance_at(bet.plays),
        "covariance": gross.covariance,
        "hit_frequency": gross.hit_frequency,
        "total_combinations": gross.total_combinations if _is_countable(gross) else None,
        "assumes": assumes_text(bet),
    }


def frequency_rows(bet: Bet, figures: Figures) -> list[Row]:
    """One for each line, and one for "nothing"."""
    labels = {"paytable_id": bet.paytable.id, "coins": bet.coins}
    uncounted = {} if _is_countable(figures) else {"combinations": None}
    return [labels | vars(hand) | uncounted for hand in figures.hands]


def _is_countable(figures: Figures) -> bool:
    return (figures.total_combinations or 0) < _COUNT_LIMIT
