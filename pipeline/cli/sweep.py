"""`vpoker sweep` and `vpoker breakeven`."""

from __future__ import annotations

from dataclasses import asdict, fields
from itertools import pairwise
from typing import TYPE_CHECKING

import click

from pipeline.batch.settings import Cluster, Output
from pipeline.cli.options import Form, cluster_options, form_options, json_option, output_options
from pipeline.cli.output import print_data, print_facts, print_heading, print_json, print_table
from pipeline.cli.paytable_options import Chosen, paytable_options
from pipeline.cli.program import Command
from pipeline.cli.run import publish
from pipeline.errors import InputError
from pipeline.paytable.amounts import format_percent, parse_return

if TYPE_CHECKING:
    from pipeline.sweep.breakeven import StrategyChange

_CHANGES_SHOWN = 15


@click.command(cls=Command)
@click.argument("spec")
@click.option("--dry-run", is_flag=True, help="Only count the paytables, and estimate time and disk.")
@output_options()
@cluster_options
@json_option
def sweep(spec: str, dry_run: bool, output: Output, cluster: Cluster, form: Form) -> None:
    """Every paytable of a grid, exactly, into Parquet.

    SPEC is a paytable file in which a pay may be { from = 6, to = 10 } or { values = [6, 9] }.
    """
    from pipeline.batch.sweep_job import estimate, prepare_sweep
    from pipeline.sweep.spec import load_sweep

    loaded = load_sweep(spec)
    if not dry_run:
        publish(prepare_sweep(loaded, output), cluster, form)
        return
    cost = estimate(loaded)
    if form == Form.JSON:
        print_json(asdict(cost))
        return
    sampled, bound = (" (from a sample)", "at most about") if loaded.keep else ("", "about")
    print_facts(
        [
            ("Paytables", f"{cost.paytables:,}"),
            ("Rows", f"{cost.estimated_rows:,}{sampled}"),
            ("Disk", f"about {cost.estimated_bytes / 1e6:,.1f} MB"),
            ("Time", f"{bound} {cost.estimated_core_seconds:,.1f} s on one core like this one"),
        ]
    )


@click.command(cls=Command)
@paytable_options
@click.option("--line", "hand", required=True, metavar="HAND", help="The line with the meter.")
@click.option("--target", default="100%", show_default=True, metavar="RETURN", help="The return to reach.")
@form_options
def breakeven(chosen: Chosen, hand: str, target: str, form: Form) -> None:
    """The smallest meter that reaches a return, with play adjusted.

    Give other meters with --meter. Cash back, taxes and tips count towards the target.
    """
    paytable, goal = chosen.paytable, parse_return(target, "the target")
    line = paytable.line(hand).pattern
    if chosen.coins != paytable.max_bet:
        raise InputError("a meter is paid only at the largest bet. Leave out --coins.")

    from pipeline.engine.figures import analyze
    from pipeline.sweep.breakeven import Meter, StrategyChange

    meter = Meter(paytable, hand)
    reached = meter.reaching(goal)
    coins = reached[0].start
    rtp, net_rtp = analyze(meter.at(coins)).rtp, meter.net_return(coins)
    dips = [(earlier.stop, later.start - 1) for earlier, later in pairwise(reached)]
    changes = meter.strategy_changes(*sorted((meter.current, coins)))
    records = list(map(asdict, changes))
    document = {
        "hand_id": line.hand_id,
        "target": goal,
        "meter_coins": coins,
        "meter_amount": paytable.money and paytable.money.amount(coins),
        "rtp": rtp,
        **({"net_rtp": net_rtp} if paytable.money else {}),
        "falls_short_again": dips,
        "strategy_changes": records,
    }
    if not print_data(form, document, records, [field.name for field in fields(StrategyChange)]):
        amount = f" ({paytable.money.show(coins)})" if paytable.money and paytable.money.denomination else ""
        print_heading(f"{chosen.title}: {line.name} reaches {format_percent(goal, 4)} at {coins:,} coins{amount}", True)
        facts = [("Return there", format_percent(rtp))]
        facts += [("Net return", format_percent(net_rtp))] if paytable.money else []
        print_facts(facts + [("Falls short again", f"from {low:,} to {high:,} coins") for low, high in dips])
        _print_changes(changes, meter.current, coins)


def _print_changes(changes: list[StrategyChange], current: int, coins: int) -> None:
    print_heading(f"The strategy changes at {len(changes)} meters between {current:,} and {coins:,} coins")
    largest = sorted(changes, key=lambda change: -change.deals)[:_CHANGES_SHOWN]
    rows = [
        [f"{c.meter_coins:,}", f"{c.deals:,}", c.deal, c.hold_before or "(none)", c.hold_after or "(none)"]
        for c in changes
        if c in largest
    ]
    if rows:
        print_table(["From meter", "Deals", "Example", "Hold below it", "Hold from it"], rows)
    if len(changes) > len(rows):
        print(f"These are the {len(rows)} that touch most deals; --csv lists all.")
