"""`vpoker sweep` and `vpoker breakeven`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import pipeline as vp
from pipeline.cli.figures import feature_facts
from pipeline.cli.options import (
    Form,
    cluster_options,
    form_options,
    json_option,
    output_options,
    paytable_options,
)
from pipeline.cli.output import print_facts, print_heading, print_table, show
from pipeline.cli.program import Command
from pipeline.paytable.amounts import format_percent

if TYPE_CHECKING:
    from pipeline.batch.sweep_job import SweepEstimate
    from pipeline.progressives.breakeven import StrategyChange

_CHANGES_SHOWN = 15


@click.command(cls=Command)
@click.argument("spec")
@click.option("--dry-run", is_flag=True, help="Only count the paytables, and estimate time and disk.")
@output_options()
@cluster_options
@json_option
def sweep(spec: str, dry_run: bool, form: Form, **options: Any) -> None:
    """Every paytable of a grid, exactly, into Parquet.

    SPEC is a paytable file in which a pay may be { from = 6, to = 10 } or { values = [6, 9] }.
    """
    if dry_run:
        show(vp.estimate_sweep(spec), form, _print_estimate)
    else:
        show(vp.run_sweep(spec, **options), form, lambda published: print(published.text))


def _print_estimate(cost: SweepEstimate) -> None:
    sampled, bound = (" (from a sample)", "at most about") if cost.is_sampled else ("", "about")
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
@click.option("--line", required=True, metavar="HAND", help="The line with the meter.")
@click.option("--target", default="100%", show_default=True, metavar="RETURN", help="The return to reach.")
@form_options
def breakeven(form: Form, **options: Any) -> None:
    """The smallest meter that reaches a return, with play adjusted.

    Give other meters with --meter. Cash back, taxes and tips count towards the target.
    """
    show(vp.find_breakeven(**options), form, _print_breakeven)


def _print_breakeven(found: vp.Breakeven) -> None:
    coins, target = found.meter_coins, format_percent(found.target, 4)
    amount = f" ({found.money.show(coins)})" if found.money and found.money.denomination else ""
    print_heading(f"{found.title}: {found.hand} reaches {target} at {coins:,} coins{amount}", first=True)
    facts = [("Return there", format_percent(found.rtp)), *feature_facts(found)]
    facts += [] if found.net_rtp is None else [("Net return", format_percent(found.net_rtp))]
    facts += [("Falls short again", f"from {low:,} to {high:,} coins") for low, high in found.falls_short_again]
    print_facts(facts)
    if found.strategy_changes is not None:
        _print_changes(found.strategy_changes, found.current_coins, coins)


def _print_changes(changes: Sequence[StrategyChange], current: int, coins: int) -> None:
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
