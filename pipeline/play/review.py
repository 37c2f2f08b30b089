"""What each hold in a log of real hands cost."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from pipeline.cards.many import are_deals, as_masks, find_holds, move_holds, parse_many, relabel_many
from pipeline.engine.holds import Hold
from pipeline.engine.optimizer import optimize
from pipeline.engine.pricing import price_paytable
from pipeline.engine.tables import load_table
from pipeline.errors import InputError, Problems, located, quoted
from pipeline.load.hand_log import HandLog
from pipeline.runtime.arrays import Floats
from pipeline.variants.solution import Swept
from pipeline.variants.variant import Bet

MOST_HANDS_ONE_BY_ONE = 20_000
_PROBLEMS_LISTED = 20


class Judged(NamedTuple):
    held: Hold
    best: Hold


def costs_of(bet: Bet, log: HandLog) -> Floats:
    """For each row, in bets over all plays."""
    if bet.variant.state_label and log.states is None:
        raise InputError(f"in {bet.variant.title} the best hold depends on the state. Add a column `state`.")
    if isinstance(bet.solve(), Swept):
        return _by_table(bet, log)
    if len(log.deals) > MOST_HANDS_ONE_BY_ONE:
        raise InputError(
            f"there are {len(log.deals):,} hands, and the limit for this game is {MOST_HANDS_ONE_BY_ONE:,}."
        )
    return np.array([float(each.held.cost) for each in judge_rows(bet, log, list(range(len(log.deals))))])


def judge_rows(bet: Bet, log: HandLog, rows: list[int]) -> list[Judged]:
    @cache
    def rank(deal: str, state: str | None) -> tuple[Hold, ...]:
        return bet.in_state(state).solve().rank(bet.parse_deal(deal)).holds

    judged, problems = list[Judged](), Problems()
    for count, row in enumerate(rows):
        if count - len(judged) == _PROBLEMS_LISTED:
            break
        with problems.gather(), located(f"line {log.lines[row]}"):
            holds = rank(
                log.deals[row].as_py(), log.states[row].as_py() if log.states and bet.variant.state_label else None
            )
            judged.append(Judged(_find_hold(bet, holds, log.holds[row].as_py()), holds[0]))
    problems.raise_any()
    return judged


def _find_hold(bet: Bet, holds: tuple[Hold, ...], text: str) -> Hold:
    """Of holds that look the same, such as either of two jokers, the best."""
    cards = Counter(bet.variant.name_cards(text))
    for hold in holds:
        if Counter(hold.cards) == cards:
            return hold
    raise InputError(f"the hold {quoted(text)} is not one of this deal's. Give the cards kept, each once.")


def _by_table(bet: Bet, log: HandLog) -> Floats:
    deck, deals = bet.paytable.deck, parse_many(log.deals)
    holds = find_holds(deals, parse_many(log.holds))
    judge_rows(bet, log, np.flatnonzero(~are_deals(deck, deals) | (holds < 0)).tolist())  # To say what is wrong.
    table, (representatives, places) = load_table(bet.paytable.game), relabel_many(deck, deals)
    best = optimize(table, price_paytable(table.categories, bet.paytable, bet.coins))
    classes = np.searchsorted(as_masks(table.classes.deals), as_masks(representatives))
    lost = best.values[best.outcomes[classes]] - best.values[table.hold_outcomes[move_holds(holds, places), classes]]
    return np.asarray(lost * (bet.plays / (table.scale * best.pricing.ticks)))
