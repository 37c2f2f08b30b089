"""The holds of feature games: those of the first state in every run, and those of the others when asked."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pipeline import notices
from pipeline.cards.many import cards_column, holds_column
from pipeline.cards.symmetry import DealClasses
from pipeline.errors import InputError
from pipeline.games.registry import place_bet, solve
from pipeline.games.solution import Solution, StateHolds
from pipeline.paytable.model import Paytable
from pipeline.units.protocols import Write

from .each_paytable import Findings

MOST_ROWS = 20_000_000  # For one paytable. Ten-play Ultimate X has up to 17,000,000.


@lru_cache(maxsize=2)  # The next state, and the next paytable, mostly have the same classes.
def _deals_column(classes: DealClasses) -> Any:
    return cards_column(classes.deals)


def store_first_holds(solution: Solution, write: Write, *position: int) -> list[str]:
    """A game that has no one hold for each class of deals is named in a sentence, and does not fail the run."""
    paytable = solution.bet.paytable
    try:
        write.pieces("feature_strategy", _pieces(paytable, _listed(solution, of_first=True)), *position)
    except InputError as error:
        return [f"{paytable.id} has no rows in feature_strategy: {error}"]
    return []


def store_other_holds(paytable: Paytable, number: int, write: Write) -> Findings:
    """The work for `EachPaytable`."""
    try:
        if listed := _listed(solve(place_bet(paytable)), of_first=False):
            write.pieces("feature_strategy", _pieces(paytable, listed), 0, number)
    except InputError as error:
        return Findings(omits=[f"{paytable.id} has only its first state in feature_strategy: {error}"])
    return Findings()


def _listed(solution: Solution, of_first: bool) -> list[StateHolds]:
    too_many = InputError(f"its states would take more than the limit of {MOST_ROWS:,} rows.")
    if solution.has_many_states and not of_first:
        raise too_many
    listed, rows = [], 0
    with notices.held_back():  # Solving it has given them.
        for state in solution.holds_by_state(of_first):
            listed.append(state)
            if (rows := rows + len(state.holds)) > MOST_ROWS:
                raise too_many
    return listed


def _pieces(paytable: Paytable, listed: list[StateHolds]) -> Iterator[dict[str, Any]]:
    for state in listed:
        yield {
            "paytable_id": paytable.id,
            "state": state.name,
            "deal": _deals_column(state.classes),
            "weight": state.classes.weights,
            "hold": holds_column(state.classes.deals, state.holds),
            "ev": state.evs,
            "tied": state.tied,
            "takes": state.takes,
            "is_first": state.is_first,
        }
