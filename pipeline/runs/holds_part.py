"""The holds of feature games, in every state, as a part of a run."""

from collections.abc import Iterator
from typing import Any

from pipeline import notices
from pipeline.cards.text_columns import HoldColumns, cards_column
from pipeline.errors import InputError
from pipeline.games.registry import place_bet, solve
from pipeline.games.solution import StateHolds
from pipeline.paytable.model import Paytable
from pipeline.runs.each_paytable import Findings
from pipeline.units.protocols import Write

MOST_ROWS = 20_000_000  # For one paytable. Ten-play Ultimate X has up to 17,000,000.


def store_holds(paytable: Paytable, number: int, write: Write) -> Findings:
    """The work for `EachPaytable`. A paytable with too many rows is named, and does not fail the run."""
    try:
        write.pieces("feature_strategy", _pieces(paytable, _listed(paytable)), number)
    except InputError as error:
        return Findings(omits=[f"{paytable.id} has no rows in feature_strategy: {error}"])
    return Findings()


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
    """One for each state. Most states have the same classes of deals, whose cards are then spelt only once."""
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
