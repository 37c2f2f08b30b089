"""`vpoker analyze`: one paytable's return table and PAR sheet."""

from __future__ import annotations

import logging
import math
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, cast

import click

from pipeline.cli.money import money_figures, print_money
from pipeline.cli.options import Form, form_options, plays_option
from pipeline.cli.output import print_data, print_facts, print_heading, print_table
from pipeline.cli.paytable_options import Chosen, paytable_options, split_card_options
from pipeline.cli.program import Command
from pipeline.paytable.amounts import format_exact, format_number, format_percent

if TYPE_CHECKING:
    from pipeline.engine.figures import Analysis, PayDistribution
    from pipeline.variants.split_card.game import SplitAnalysis

CONFIDENCE = 0.90  # The level at which PAR sheets quote their volatility index.
_BAND_GAMES = (1_000, 10_000, 100_000, 1_000_000, 10_000_000)

log = logging.getLogger(__name__)


@click.command(cls=Command)
@split_card_options
@paytable_options
@plays_option
@form_options
def analyze(chosen: Chosen, plays: int, form: Form) -> None:
    """One paytable's exact return, variance and hit frequencies.

    PAYTABLE is a catalogue id, a file, FILE#2, - for standard input, or shorthand such as "9/6 job".
    --coins also takes "all".
    """
    from pipeline.engine.review import doubts

    analyses = chosen.analyze()
    nets = analyses if chosen.net == chosen else chosen.net.analyze()
    for doubt in () if chosen.split_card else doubts(analyses[-1]):
        log.warning("%s", doubt)
    documents = [_document(each, plays) | money_figures(net, plays) for each, net in zip(analyses, nets, strict=True)]
    if chosen.split_card:
        from pipeline.records import split_card_record

        documents[0]["split_card"] = split_card_record(cast("SplitAnalysis", analyses[0]))
    rates = {key: documents[0]["split_card"][key] for key in ("rate", "parity_rate") if chosen.split_card}
    records = [{"coins": each["coins"], **hand, **rates} for each in documents for hand in each["hands"]]
    if not print_data(form, {**documents[-1], "by_coins": documents}, records):
        _print_sheet(chosen, analyses[-1], documents[-1])
        if len(analyses) > 1:
            _print_bets(documents)
        print_money(analyses[-1], nets[-1], plays)


def _document(analysis: Analysis, plays: int) -> dict[str, Any]:
    from pipeline.engine.optimizer import TIE_RULE
    from pipeline.records import frequency_records, return_record

    variance = analysis.variance_at(plays)
    index = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * math.sqrt(variance)
    margins = {games: index / math.sqrt(games * plays) * analysis.paid_coins / analysis.coins for games in _BAND_GAMES}
    return {
        **return_record(analysis),
        "name": analysis.paytable.name,
        "paytable_hash": analysis.paytable.hash,
        "house_edge": 1 - analysis.rtp,
        "plays": plays,
        "variance": variance,
        "single_play_variance": analysis.variance,
        "standard_deviation": math.sqrt(variance),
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
    each_hand = f" a hand at {document['plays']} plays" * (document["plays"] > 1)
    print_facts(
        [
            ("Return", f"{format_percent(analysis.rtp)} (exactly {format_exact(analysis.rtp)})"),
            *(split_card_facts(document["split_card"]) if chosen.split_card else []),
            ("House edge", format_percent(document["house_edge"])),
            ("Hit frequency", format_percent(analysis.hit_frequency)),
            ("Variance", f"{float(document['variance']):,.6f}{each_hand} (covariance {document['covariance']:,.6f})"),
            ("Standard deviation", f"{document['standard_deviation']:,.6f}"),
            ("Volatility index", f"{document['volatility_index']:,.4f} at {CONFIDENCE:.0%} confidence"),
            ("Paytable hash", document["paytable_hash"]),
            ("Tie rule", document["tie_rule"]),
        ]
    )
    print_heading(f"{CONFIDENCE:.0%} confidence bands (normal approximation, rough until the top pay has hit often)")
    bands = document["confidence_bands"]
    print_table(["Games", "Low", "High"], [[f"{b['games']:,}", f"{b['low']:.2%}", f"{b['high']:.2%}"] for b in bands])


def split_card_facts(split: dict[str, Any]) -> list[tuple[str, str]]:
    """Goes wherever a Split Card return is shown."""
    source = "ASSUMED, not the machine's; set it with --split-rate" if split["rate_is_assumed"] else "as given"
    parity = "none" if split["parity_rate"] is None else f"{split['parity_rate']:.4%}"
    return [
        ("At a split rate of", f"{split['rate']:.4%} ({source})"),
        ("Parity rate", f"{parity}, where the return equals the ordinary game's {split['ordinary_rtp']:.6%}"),
        (
            "Win per 5 coins",
            f"{split['win_dealt']:.6f} with the split card dealt, {split['win_not_dealt']:.6f} without",
        ),
        ("Units", "The return counts the 5-coin fee. Pays and variance are per 5-coin bet."),
    ]


def _print_bets(documents: list[dict[str, Any]]) -> None:
    print_heading("By bet, each with its own best strategy")
    print_table(
        ["Coins", "Return", "Variance", "Hit frequency"],
        [
            [bet["coins"], f"{bet['rtp']:.6%}", f"{float(bet['variance']):,.6f}", f"{bet['hit_frequency']:.6%}"]
            for bet in documents
        ],
    )
