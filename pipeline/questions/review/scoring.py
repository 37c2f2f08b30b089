"""What each hold in a log of real hands cost.

The ordinary game has one table of every deal's holds, so a million hands are looked up in it at once: each deal is
relabelled as the deal that stands for its class, and its hold is moved with its cards. Any other game is asked about
its deals one by one.
"""

from contextlib import suppress
from functools import cache
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline import notices
from pipeline.cards.many import are_deals, as_masks, cards_column, find_holds, move_holds, parse_many
from pipeline.cards.symmetry import relabel_many
from pipeline.engine.holds import Hold
from pipeline.engine.optimizer import optimize
from pipeline.engine.pricing import price_paytable
from pipeline.engine.tables import load_table
from pipeline.errors import InputError, quoted
from pipeline.games.registry import solve
from pipeline.games.variant import Bet

MOST_HANDS_ONE_BY_ONE = 20_000
JUDGED = pa.schema(
    {"line": pa.int64(), "deal": pa.string(), "hold": pa.string(), "best_hold": pa.string(), "cost": pa.float64()}
)

_MASK = "^[01]{5}$"


def judge_hands(bet: Bet, rows: pa.Table, problems: dict[int, str]) -> pa.Table:
    """Some rows of a `HandLog` as JUDGED, with costs in bets over all plays. Bad rows go into `problems`, by line."""
    if bet.variant.memory and "state" not in rows.column_names:
        raise InputError(f"in {bet.title} the best hold depends on the state. Add a column `state`.")
    if lacks_rolls(bet, rows):
        notices.assume(
            "No roll was showing on any deal, as the log has no column `rolled`. A multiplier adds to a cost."
        )
    if bet.left_by and "state" in rows.column_names:
        notices.assume("Hands at a bet below the feature's are scored with no multipliers showing.")
    if solve(bet).is_plain:
        return _all_at_once(bet, rows, problems)
    if len(rows) > MOST_HANDS_ONE_BY_ONE:
        raise InputError(f"there are {len(rows):,} hands, and the limit for this game is {MOST_HANDS_ONE_BY_ONE:,}.")
    return _one_by_one(bet, rows, problems)


def lacks_rolls(bet: Bet, rows: pa.Table) -> bool:
    return solve(bet).depends_on_rolls and "rolled" not in rows.column_names


def _one_by_one(bet: Bet, rows: pa.Table, problems: dict[int, str]) -> pa.Table:
    @cache
    def rank(deal: str, state: str | None, rolled: str) -> tuple[Hold, ...]:
        return solve(bet.in_state(state).with_rolls([rolled])).rank(bet.parse_deal(deal)).holds

    judged = []
    for row in notices.counted(rows.to_pylist(), "hands"):
        try:
            holds = rank(row["deal"], row["state"] if bet.variant.memory else None, row.get("rolled", ""))
            dealt = bet.variant.name_cards(row["deal"])
            held = _find_hold(bet, holds, dealt, row["hold"])
        except InputError as error:
            problems[row["line"]] = " ".join(error.problems)
            continue
        best = holds[0] if held.cost else held
        cards = {"deal": " ".join(dealt), "hold": " ".join(held.cards), "best_hold": " ".join(best.cards)}
        judged.append(row | cards | {"cost": float(held.cost)})
    return pa.Table.from_pylist(judged, JUDGED)


def _find_hold(bet: Bet, holds: tuple[Hold, ...], dealt: list[str], text: str) -> Hold:
    """Of holds that look the same, such as either of two jokers, the best."""
    is_mask = len(text) == len(dealt) and set(text) <= set("01")
    with suppress(InputError, StopIteration):
        cards = sorted(compress(dealt, map(int, text)) if is_mask else bet.variant.name_cards(text))
        return next(hold for hold in holds if sorted(hold.cards) == cards)
    raise InputError(_not_a_hold(text))


def _not_a_hold(text: str) -> str:
    return (
        f"the hold {quoted(text)} is not one of this deal's. Give the cards kept, each once, or a mask such as HH---."
    )


def _all_at_once(bet: Bet, rows: pa.Table, problems: dict[int, str]) -> pa.Table:
    deck, texts = bet.paytable.deck, rows["hold"].combine_chunks()
    deals, is_mask = parse_many(rows["deal"].combine_chunks()), pc.match_substring_regex(texts, _MASK)
    holds = find_holds(deals, parse_many(texts))
    masks = texts.filter(is_mask).dictionary_encode()  # The first place is the lowest bit.
    bits = np.array([int(mask[::-1], 2) for mask in masks.dictionary.to_pylist()], np.int64)
    holds[np.asarray(is_mask)] = bits[masks.indices]
    is_good = are_deals(deck, deals) & (holds >= 0)
    for row in rows.filter(~is_good).to_pylist():
        try:
            bet.parse_deal(row["deal"])
            problems[row["line"]] = _not_a_hold(row["hold"])
        except InputError as error:
            problems[row["line"]] = " ".join(error.problems)
    if not is_good.any():
        return JUDGED.empty_table()

    deals, holds, table = deals[is_good], holds[is_good], load_table(bet.paytable.game)
    best = optimize(table, price_paytable(table.categories, bet.paytable, bet.coins))
    representatives, places = relabel_many(deck, deals)
    classes = np.searchsorted(as_masks(table.classes.deals), as_masks(representatives))
    lost = best.values[best.outcomes[classes]] - best.values[table.hold_outcomes[move_holds(holds, places), classes]]
    best_holds = np.where(lost > 0, move_holds(best.holds[classes], places.argsort(axis=1)), holds)
    cards = (cards_column(deals, each) for each in (None, holds.astype(np.uint8), best_holds.astype(np.uint8)))
    costs = lost * (bet.plays / (table.scale * best.pricing.ticks))
    return pa.table([rows["line"].filter(is_good), *cards, costs], schema=JUDGED)
