"""`vpoker chart`: derive a strategy chart, score a saved one, or compare two paytables' strategies."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import pipeline as vp
from pipeline.cli.figures import feature_facts
from pipeline.cli.options import (
    Form,
    form_options,
    paytable_options,
    state_option,
)
from pipeline.cli.output import print_facts, print_heading, print_table, show
from pipeline.cli.program import Command
from pipeline.errors import InputError

if TYPE_CHECKING:
    from pipeline.api.charting import Versus
    from pipeline.charts.mistakes import Mistake
    from pipeline.results import Number


@click.command(cls=Command)
@paytable_options
@state_option
@click.option("--max-lines", type=int, metavar="N", help="The best chart of this length.")
@click.option("--save", type=click.Path(dir_okay=False), help="Write the chart as text to edit, or FILE.html to print.")
@click.option("--force", is_flag=True, help="Let --save replace a file.")
@click.option("--score", metavar="FILE", help="Score this chart instead of deriving one.")
@click.option("--versus", metavar="PAYTABLE", help="Where its perfect play differs, and what that costs.")
@form_options
def chart(max_lines: int | None, score: str | None, form: Form, **options: Any) -> None:
    """A ranked list of holds, with exactly what following it returns.

    With taxes or tips, the chart is for what the player keeps.
    """
    if score and max_lines:
        raise InputError("--score takes the chart as it is. Leave out --max-lines.")
    result = vp.score_chart(chart=score, **options) if score else vp.make_chart(max_lines=max_lines, **options)
    show(result, form, lambda _: _print_comparison(result, result.versus) if result.versus else _print_chart(result))


def _print_chart(result: vp.ChartAnalysis) -> None:
    from pipeline.charts.text import section_title

    has_wilds = bool(result.chart.deck.wild_count)
    print_heading(f"{result.title}: {len(result.lines)} lines", first=True)
    for wilds in sorted({line.wilds for line in result.lines}):
        print_heading(section_title(wilds).capitalize() * has_wilds, first=not has_wilds)
        lines = [line for line in result.lines if line.wilds == wilds]
        rows = [[line.number, line.line, line.deal, line.hold, f"{line.probability:.3%}"] for line in lines]
        print_table(["", "Line", "Example", "Hold", "Deals"], rows)
    print("", *(textwrap.fill(rule, 100) for rule in result.rules), "", sep="\n")
    facts = [("Return", _against(result.rtp, result.optimal_rtp)), ("Variance", f"{float(result.variance):.6f}")]
    if result.net_rtp is not None and result.optimal_net_rtp is not None:
        facts.append(("Net return", _against(result.net_rtp, result.optimal_net_rtp)))
    print_facts(facts + feature_facts(result))
    _print_mistakes(
        "Exceptions: what is left to perfect play", "The chart holds", result.exceptions, result.cost_of_the_rest
    )


def _print_comparison(result: vp.ChartAnalysis, other: Versus) -> None:
    there = other.reverse_rtp
    print_heading(f"{result.title} versus {other.name}", first=True)
    print_facts(
        [
            (f"{result.name} with the other's perfect holds", _against(other.rtp, result.optimal_rtp)),
            (f"{other.name} with the other's perfect holds", _against(there, there + other.reverse_loss)),
        ]
    )
    _print_mistakes(f"What to change for {result.name}", "The other holds", other.exceptions, other.cost_of_the_rest)


def _print_mistakes(title: str, whose: str, mistakes: Sequence[Mistake], cost_of_the_rest: float) -> None:
    if not mistakes:
        return
    print_heading(title)
    rows = [
        [
            f"{100 * each.cost:.5f}",
            each.played + f" ({each.wilds} wild)" * bool(each.wilds),
            each.better,
            each.cause,
            f"{each.share_of_similar:.0%}",
            f"{each.deal}: hold {each.best_hold or 'nothing'}",
        ]
        for each in mistakes
    ]
    has_causes = any(each.cause for each in mistakes)
    print_table(["Points", whose, "Better", "Cause" * has_causes, "Holds in", "Example"], rows)
    print('"Holds in" is the share of such deals in which the change is right.', end=" ")
    print(f"All other differences cost {100 * cost_of_the_rest:.5f} points.")


def _against(rtp: Number, optimal: Number) -> str:
    return f"{float(rtp):.6%} ({100 * float(optimal - rtp):.6f} points below perfect play's {float(optimal):.6%})"
