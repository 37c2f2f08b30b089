"""`vpoker hand`: the 32 holds of one deal."""

from __future__ import annotations

import logging
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from pipeline.cards.notation import card_name
from pipeline.cli.options import Form, form_options
from pipeline.cli.output import print_data, print_heading, print_table
from pipeline.cli.paytable_options import Chosen, paytable_options, split_card_options
from pipeline.cli.program import Command
from pipeline.paytable.amounts import format_exact

if TYPE_CHECKING:
    from pipeline.engine.holds import Hold

_MOST_CLASSES_CHARTED = 1_000_000

log = logging.getLogger(__name__)


@click.command(cls=Command)
@split_card_options
@paytable_options
@click.argument("cards", nargs=-1, required=True)
@form_options
def hand(chosen: Chosen, cards: tuple[str, ...], form: Form) -> None:
    """All 32 holds of a deal, best first.

    CARDS are written as in "As Td 2c 2d 9h", with Jk for a joker and Jc/Qc for a split card.
    With taxes or tips, holds are ranked by what the player keeps.
    """
    ranked = chosen.analyze_hand(" ".join(cards))
    nets = ranked if chosen.net == chosen else chosen.net.analyze_hand(" ".join(cards))
    gross = {hold.positions: hold for hold in ranked.holds}
    holds = [replace(gross[net.positions], tied=net.tied) for net in nets.holds]
    net_evs = [{"net_ev": net.ev} if chosen.paytable.money else {} for net in nets.holds]
    records = [_record(hold) | net_ev for hold, net_ev in zip(holds, net_evs, strict=True)]
    line = None if chosen.split_card or form == Form.CSV else _chart_line(chosen, " ".join(cards))
    labels = {"paytable_id": chosen.paytable.id, "coins": chosen.coins, "deal_class": ranked.deal_class}
    if not print_data(form, {**labels, "chart_line": line, "holds": records}, list(map(_flat, records))):
        print_heading(f"{chosen.title}: {' '.join(max(holds, key=lambda hold: len(hold.cards)).cards)}", first=True)
        headings = ["Hold", *["Net EV"] * bool(chosen.paytable.money), "EV", "Exactly", "Tie", "Draws", "Winning draws"]
        print_table(headings, map(_row, holds, net_evs))
        if line:
            print(f"\nChart line {line['number']}: {line['line']}, holding {' '.join(line['cards']) or 'nothing'}.")


def _chart_line(chosen: Chosen, cards: str) -> dict[str, Any] | None:
    from pipeline.charts.chart import Judge
    from pipeline.charts.derive import derive

    judge = Judge(chosen.paytable.net, chosen.coins)
    if len(judge.classes) > _MOST_CLASSES_CHARTED:
        log.info("A chart for this deck takes a while, so its line is left out. `vpoker chart` derives it.")
        return None
    chart = derive(judge)
    number, held = chart.line_for(chosen.paytable.deck.parse_deal(cards))
    return {"number": number + 1, "line": chart.lines[number].text, "cards": list(map(card_name, held))}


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


def _row(hold: Hold, net_ev: dict[str, Any]) -> list[str]:
    wins = ", ".join(f"{hand.hand} {hand.combinations:,}" for hand in hold.hands if hand.pay and hand.combinations)
    name = " ".join(hold.cards) or "(discard all)"
    return [
        name,
        *(f"{float(ev):,.6f}" for ev in net_ev.values()),
        f"{float(hold.ev):,.6f}",
        format_exact(hold.ev),
        "tie" * hold.tied,
        f"{hold.total_combinations:,}",
        wins,
    ]
