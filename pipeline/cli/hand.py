"""`vpoker hand`: the 32 holds of one deal."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.options import Form, form_options
from pipeline.cli.output import print_heading, print_json, print_records, print_table
from pipeline.cli.paytable_options import Chosen, paytable_options
from pipeline.cli.program import Command
from pipeline.paytable.amounts import format_exact

if TYPE_CHECKING:
    from pipeline.engine.holds import Hold


@click.command(cls=Command)
@paytable_options
@click.argument("cards", nargs=-1, required=True)
@form_options
def hand(chosen: Chosen, cards: tuple[str, ...], form: Form) -> None:
    """All 32 holds of a deal, best first.

    CARDS are written as in "As Td 2c 2d 9h", with Jk for a joker.
    """
    coins = chosen.coins
    from pipeline.engine.holds import analyze_hand

    ranked = analyze_hand(chosen.paytable, " ".join(cards), coins)
    records = [_record(hold) for hold in ranked.holds]
    if form == Form.JSON:
        print_json(
            {"paytable_id": chosen.paytable.id, "coins": coins, "deal_class": ranked.deal_class, "holds": records}
        )
    elif form == Form.CSV:
        print_records([_flat(record) for record in records])
    else:
        print_heading(f"{chosen.title}: {' '.join(max(ranked.holds, key=lambda h: len(h.cards)).cards)}", first=True)
        print_table(["Hold", "EV", "Exactly", "Tie", "Draws", "Winning draws"], map(_row, ranked.holds))


def _record(hold: Hold) -> dict[str, Any]:
    return {
        "cards": hold.cards,
        "ev": hold.ev,
        "ev_exact": format_exact(hold.ev),
        "variance": hold.variance,
        "tied": hold.tied,
        "draws": hold.total_combinations,
        "outcomes": {hand.hand_id: hand.combinations for hand in hold.hands},
    }


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    scalars = {key: value for key, value in record.items() if key not in ("cards", "outcomes")}
    return {"hold": " ".join(record["cards"]), **scalars, **record["outcomes"]}


def _row(hold: Hold) -> list[str]:
    wins = ", ".join(f"{hand.hand} {hand.combinations:,}" for hand in hold.hands if hand.pay and hand.combinations)
    name = " ".join(hold.cards) or "(discard all)"
    return [
        name,
        f"{float(hold.ev):,.6f}",
        format_exact(hold.ev),
        "tie" * hold.tied,
        f"{hold.total_combinations:,}",
        wins,
    ]
