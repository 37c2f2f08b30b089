"""The holds of feature games, in every state, as a part of a run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pipeline import notices
from pipeline.cards.text_columns import HoldColumns, cards_column
from pipeline.errors import InputError
from pipeline.games.registry import place_bet, solve
from pipeline.games.solution import StateHolds
from pipeline.paytable.model import Paytable
from pipeline.units.grouping import Numbered, by_game
from pipeline.units.protocols import Combined, Write

MOST_ROWS = 20_000_000  # For one paytable. Ten-play Ultimate X has up to 17,000,000.

_PAYTABLES_PER_UNIT = 4
_TABLE = "feature_strategy"


@dataclass(frozen=True)
class HoldsUnit:
    paytables: tuple[Numbered, ...]

    def compute(self, write: Write) -> list[str]:
        """Says which were left out, and why."""
        omitted = []
        for number, paytable in self.paytables:
            try:
                write.pieces(_TABLE, _pieces(paytable, _listed(paytable)), number)
            except InputError as error:
                omitted.append(f"{paytable.id} has no rows in {_TABLE}: {error}")
        return omitted


@dataclass(frozen=True)
class HoldsPart:
    paytables: Sequence[Paytable]
    name: str = "feature-strategy"

    def plan(self, slots: int) -> list[HoldsUnit]:
        most = min(_PAYTABLES_PER_UNIT, max(len(self.paytables) // slots, 1))
        return list(map(HoldsUnit, by_game(self.paytables, most)))

    def combine(self, units: Sequence[HoldsUnit], summaries: Sequence[list[str]], write: Write) -> Combined:
        return Combined(omits=sorted(reason for omitted in summaries for reason in omitted))


def _listed(paytable: Paytable) -> list[StateHolds]:
    bet, too_many = place_bet(paytable), InputError(f"its states would take more than the limit of {MOST_ROWS:,} rows.")
    if solve(bet).has_many_states:
        raise too_many
    listed, rows = [], 0
    with notices.held_back():  # The part that solved it has given them.
        for state in solve(bet).holds_by_state():
            listed.append(state)
            if (rows := rows + len(state.holds)) > MOST_ROWS:
                raise too_many
    return listed


def _pieces(paytable: Paytable, listed: list[StateHolds]) -> Iterator[dict[str, Any]]:
    classes = None
    for state in listed:
        if state.classes is not classes:
            classes = state.classes
            deals, spelt = cards_column(classes.deals), HoldColumns(classes.deals)
        yield {
            "paytable_id": paytable.id,
            "state": state.name,
            "deal": deals,
            "weight": classes.weights,
            "hold": spelt(state.holds),
            "ev": state.evs,
            "tied": state.tied,
            "takes": state.takes,
        }
