"""`vpoker chart`: derive a strategy chart, score a saved one, or compare two paytables' strategies."""

from __future__ import annotations

import logging
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.options import Form, form_options
from pipeline.cli.output import print_data, print_facts, print_heading, print_table
from pipeline.cli.paytable_options import Chosen, paytable_options
from pipeline.cli.program import Command
from pipeline.errors import InputError

if TYPE_CHECKING:
    from pipeline.charts.chart import Chart, Judge

MOST_LINES = 100
_MISTAKES_LISTED = 10

log = logging.getLogger(__name__)


@click.command(cls=Command)
@paytable_options
@click.option("--max-lines", type=click.IntRange(1, MOST_LINES), metavar="N", help="The best chart of this length.")
@click.option("--save", type=click.Path(dir_okay=False, path_type=Path), help="Write the chart as text to edit.")
@click.option("--force", is_flag=True, help="Let --save replace a file.")
@click.option("--score", metavar="FILE", help="Score this chart instead of deriving one.")
@click.option("--versus", metavar="PAYTABLE", help="Where its perfect play differs, and what that costs.")
@form_options
def chart(
    chosen: Chosen,
    max_lines: int | None,
    save: Path | None,
    force: bool,
    score: str | None,
    versus: str | None,
    form: Form,
) -> None:
    """A ranked list of holds, with exactly what following it returns.

    With taxes or tips, the chart is for what the player keeps.
    """
    if score and max_lines:
        raise InputError("--score takes the chart as it is. Leave out --max-lines.")
    if save and not force and (save.exists() or save.is_symlink()):
        raise InputError(f"{save} is already there. Use --force to replace it.")

    from pipeline.charts import derive, text
    from pipeline.charts.chart import Judge
    from pipeline.records import chart_record

    judge = Judge(chosen.paytable, chosen.coins)
    player = judge if chosen.net == chosen else Judge(chosen.paytable.net, chosen.coins)
    comparison = _compare(judge, versus) if versus else None
    deck = chosen.paytable.deck
    played = text.load_chart(score, deck, player.high_cards) if score else derive.derive(player, max_lines)
    document: dict[str, Any] = chart_record(judge, played)
    document |= {"rules": text.legend(played), **_shortfall(player, played.play[1], True)}
    if chosen.paytable.money:
        returns = {"net_rtp": player.analyze(played.play[1]).rtp, "optimal_net_rtp": player.optimal_rtp}
        document |= {name: rtp + chosen.paytable.cashback for name, rtp in returns.items()}
    for line, record in zip(played.lines, document["lines"], strict=True):
        if score and not record["probability"]:
            log.warning("%s: %s: no deal is played by this line.", score, line.place)
    if save:
        _save(save, text.write_chart(played, f"{chosen.title}: returns {document['rtp']:.6%}."))
    records = comparison["exceptions"] if comparison else document["lines"]
    if not print_data(form, document | {"versus": comparison}, records, () if records else ["cost"]):
        if comparison:
            _print_comparison(chosen, document, comparison)
        else:
            _print_chart(chosen, played, document)


def _shortfall(judge: Judge, holds: Any, by_cause: bool) -> dict[str, Any]:
    from pipeline.charts.mistakes import mistakes

    listed = mistakes(judge, holds, _MISTAKES_LISTED, by_cause)
    unlisted = max(float(judge.losses(holds).sum()) - sum(mistake.cost for mistake in listed), 0)
    return {"exceptions": list(map(asdict, listed)), "cost_of_the_rest": unlisted}


def _compare(judge: Judge, source: str) -> dict[str, Any]:
    from pipeline.charts.chart import Judge
    from pipeline.load.sources import load_one

    paytable, deck = load_one(source), judge.paytable.deck
    if paytable.deck != deck:
        raise InputError(
            f"--versus needs the same deck: {paytable.id} has {paytable.deck.describe()}, not {deck.describe()}."
        )
    other = Judge(paytable, judge.coins if judge.coins in paytable.coins else None)
    here, there = judge.analyze(other.best.holds).rtp, other.analyze(judge.best.holds).rtp
    return {
        "paytable_id": paytable.id,
        "name": paytable.name,
        "rtp": here,
        "loss": judge.optimal_rtp - here,
        "reverse_rtp": there,
        "reverse_loss": other.optimal_rtp - there,
        **_shortfall(judge, other.best.holds, False),
    }


def _save(path: Path, text: str) -> None:
    from pipeline.store.location import Location

    (Location.of(path.parent) / path.name).write(text.encode())
    log.info("Saved the chart as %s.", path)


def _print_chart(chosen: Chosen, played: Chart, document: dict[str, Any]) -> None:
    from pipeline.charts.text import section_title

    print_heading(f"{chosen.title}: {len(played.lines)} lines", first=True)
    for wilds in sorted({line.wilds for line in played.lines}):
        print_heading(
            section_title(wilds).capitalize() if played.deck.wild_count else "", first=not played.deck.wild_count
        )
        rows = [
            [line["number"], line["line"], line["deal"], line["hold"], f"{line['probability']:.3%}"]
            for line in document["lines"]
            if line["wilds"] == wilds
        ]
        print_table(["", "Line", "Example", "Hold", "Deals"], rows)
    print("", *(textwrap.fill(rule, 100) for rule in document["rules"]), "", sep="\n")
    facts = [
        ("Return", _against(document["rtp"], document["optimal_rtp"])),
        ("Variance", f"{document['variance']:.6f}"),
    ]
    if "net_rtp" in document:
        facts.append(("Net return", _against(document["net_rtp"], document["optimal_net_rtp"])))
    print_facts(facts)
    _print_mistakes("Exceptions: what is left to perfect play", "The chart holds", document)


def _print_comparison(chosen: Chosen, document: dict[str, Any], other: dict[str, Any]) -> None:
    name, there = chosen.paytable.name, other["reverse_rtp"]
    print_heading(f"{chosen.title} versus {other['name']}", first=True)
    print_facts(
        [
            (f"{name} with the other's perfect holds", _against(other["rtp"], document["optimal_rtp"])),
            (f"{other['name']} with the other's perfect holds", _against(there, there + other["reverse_loss"])),
        ]
    )
    _print_mistakes(f"What to change for {name}", "The other holds", other)


def _print_mistakes(title: str, whose: str, shortfall: dict[str, Any]) -> None:
    if not shortfall["exceptions"]:
        return
    print_heading(title)
    rows = [
        [
            f"{100 * each['cost']:.5f}",
            each["played"] + f" ({each['wilds']} wild)" * bool(each["wilds"]),
            each["better"],
            each["cause"],
            f"{each['share_of_similar']:.0%}",
            f"{each['deal']}: hold {each['best_hold'] or 'nothing'}",
        ]
        for each in shortfall["exceptions"]
    ]
    has_causes = any(each["cause"] for each in shortfall["exceptions"])
    print_table(["Points", whose, "Better", "Cause" * has_causes, "Holds in", "Example"], rows)
    print('"Holds in" is the share of such deals in which the change is right.', end=" ")
    print(f"All other differences cost {100 * shortfall['cost_of_the_rest']:.5f} points.")


def _against(rtp: Any, optimal: Any) -> str:
    return f"{float(rtp):.6%} ({100 * float(optimal - rtp):.6f} points below perfect play's {float(optimal):.6%})"
