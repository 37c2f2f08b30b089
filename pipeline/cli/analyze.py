"""`vpoker analyze`: one paytable's return table and PAR sheet."""

from __future__ import annotations

import logging
import math
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.options import Form, form_options
from pipeline.cli.output import print_facts, print_heading, print_json, print_records, print_table
from pipeline.cli.paytable_options import Chosen, paytable_options
from pipeline.cli.program import Command
from pipeline.paytable.amounts import format_exact, format_number, format_percent

if TYPE_CHECKING:
    from pipeline.engine.analysis import Analysis, PayDistribution

CONFIDENCE = 0.90  # The level at which PAR sheets quote their volatility index.
_BAND_GAMES = (1_000, 10_000, 100_000, 1_000_000, 10_000_000)

log = logging.getLogger(__name__)


@click.command(cls=Command)
@paytable_options
@form_options
def analyze(chosen: Chosen, form: Form) -> None:
    """One paytable's exact return, variance and hit frequencies.

    PAYTABLE is a catalogue id, a file, FILE#2, - for standard input, or shorthand such as "9/6 job".
    --coins also takes "all".
    """
    from pipeline.engine import analysis
    from pipeline.engine.review import doubts

    analyses = [analysis.analyze(chosen.paytable, coins) for coins in chosen.bets]
    for doubt in doubts(analyses[-1]):
        log.warning("%s", doubt)
    documents = [_document(each) for each in analyses]
    if form == Form.JSON:
        print_json({**documents[-1], "by_coins": documents})
    elif form == Form.CSV:
        print_records([{"coins": each["coins"], **hand} for each in documents for hand in each["hands"]])
    else:
        _print_sheet(chosen, analyses[-1], documents[-1])
        if len(analyses) > 1:
            _print_bets(analyses)


def _document(analysis: Analysis) -> dict[str, Any]:
    from pipeline.engine.optimizer import TIE_RULE
    from pipeline.records import frequency_records, return_record

    index = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * math.sqrt(analysis.variance)
    margins = {games: index / math.sqrt(games) for games in _BAND_GAMES}
    return {
        **return_record(analysis),
        "name": analysis.paytable.name,
        "paytable_hash": analysis.paytable.hash,
        "house_edge": 1 - analysis.rtp,
        "standard_deviation": math.sqrt(analysis.variance),
        "volatility_index": index,
        "confidence_bands": [
            {"games": games, "confidence": CONFIDENCE, "low": analysis.rtp - margin, "high": analysis.rtp + margin}
            for games, margin in margins.items()
        ],
        "tie_rule": TIE_RULE,
        "hands": frequency_records(analysis),
    }


def print_return_table(result: PayDistribution) -> None:
    ev, variance = result.ev, result.variance
    rows: list[list[object]] = [
        [
            hand.hand,
            format_number(hand.pay, ","),
            f"{hand.combinations:,}",
            format_percent(hand.probability),
            f"{float(1 / hand.probability):,.2f}" if hand.probability else "-",
            format_percent(hand.probability * hand.pay, 4),
            f"{float(hand.probability * (hand.pay - ev) ** 2):,.5f}",
        ]
        for hand in result.hands
    ]
    total = f"{result.total_combinations:,}"
    rows.append(["Total", "", total, format_percent(1), "", format_percent(ev, 4), f"{float(variance):,.5f}"])
    print_table(["Hand", "Pay", "Combinations", "Probability", "1 in", "Return", "Variance"], rows)


def _print_sheet(chosen: Chosen, analysis: Analysis, document: dict[str, Any]) -> None:
    print_heading(f"{chosen.title} ({analysis.paytable.deck.describe()})", first=True)
    print()
    print_return_table(analysis)
    print()
    print_facts(
        [
            ("Return", f"{format_percent(analysis.rtp)} (exactly {format_exact(analysis.rtp)})"),
            ("House edge", format_percent(document["house_edge"])),
            ("Hit frequency", format_percent(analysis.hit_frequency)),
            ("Variance", f"{document['variance']:,.6f} (covariance {document['covariance']:,.6f})"),
            ("Standard deviation", f"{document['standard_deviation']:,.6f}"),
            ("Volatility index", f"{document['volatility_index']:,.4f} at {CONFIDENCE:.0%} confidence"),
            ("Paytable hash", document["paytable_hash"]),
            ("Tie rule", document["tie_rule"]),
        ]
    )
    print_heading(f"{CONFIDENCE:.0%} confidence bands (normal approximation, rough until the top pay has hit often)")
    bands = document["confidence_bands"]
    print_table(["Games", "Low", "High"], [[f"{b['games']:,}", f"{b['low']:.2%}", f"{b['high']:.2%}"] for b in bands])


def _print_bets(analyses: list[Analysis]) -> None:
    print_heading("By bet, each with its own best strategy")
    print_table(
        ["Coins", "Return", "Variance", "Hit frequency"],
        [
            [a.coins, format_percent(a.rtp), f"{float(a.variance):,.6f}", format_percent(a.hit_frequency)]
            for a in analyses
        ],
    )
