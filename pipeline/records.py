"""Exact results as the plain values that JSON and Parquet hold, under the same names in both."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from pipeline.engine.analysis import Analysis, PayDistribution
from pipeline.paytable.amounts import format_exact

if TYPE_CHECKING:
    from pipeline.charts.chart import Chart, Judge
    from pipeline.variants.split_card.analysis import SplitAnalysis


def return_record(analysis: Analysis) -> dict[str, Any]:
    return {
        "paytable_id": analysis.paytable.id,
        "game": analysis.paytable.game_id,
        "coins": analysis.coins,
        "is_max_bet": analysis.coins >= analysis.paytable.max_bet,
        "rtp": float(analysis.rtp),
        "rtp_exact": format_exact(analysis.rtp),
        "variance": float(analysis.variance),
        "covariance": float(analysis.covariance),
        "hit_frequency": float(analysis.hit_frequency),
        "total_combinations": analysis.total_combinations,
    }


def money_record(net: Analysis) -> dict[str, Any]:
    """From the analysis of `paytable.net`."""
    return {"net_rtp": float(net.rtp + net.paytable.cashback) if net.paytable.money else None}


def split_card_record(analysis: "SplitAnalysis") -> dict[str, Any]:
    return {
        "rate": float(analysis.rate),
        "rate_is_assumed": analysis.rate_is_assumed,
        "win_dealt": float(analysis.dealt.ev),
        "win_not_dealt": float(analysis.not_dealt.ev),
        "parity_rate": None if analysis.parity_rate is None else float(analysis.parity_rate),
        "ordinary_rtp": float(analysis.ordinary_rtp),
    }


def chart_record(judge: "Judge", chart: "Chart") -> dict[str, Any]:
    """The chart's exact figures, with a record for each of its lines."""
    from pipeline.charts.mistakes import line_uses

    played = judge.analyze(chart.play[1])
    return {
        "paytable_id": judge.paytable.id,
        "coins": judge.coins,
        "rtp": float(played.rtp),
        "rtp_exact": format_exact(played.rtp),
        "optimal_rtp": float(judge.optimal_rtp),
        "variance": float(played.variance),
        "lines": [
            {"number": number, "wilds": line.wilds, "line": line.text, **asdict(use)}
            for number, (line, use) in enumerate(zip(chart.lines, line_uses(judge, chart), strict=True), 1)
        ],
    }


def frequency_records(distribution: PayDistribution) -> list[dict[str, Any]]:
    return [
        {
            "hand_id": hand.hand_id,
            "hand": hand.hand,
            "pay": float(hand.pay),
            "combinations": hand.combinations,
            "probability": float(hand.probability),
        }
        for hand in distribution.hands
    ]
