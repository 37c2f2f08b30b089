"""Exact results as the plain values that JSON and Parquet hold, under the same names in both."""

from typing import Any

from pipeline.engine.analysis import Analysis, PayDistribution
from pipeline.paytable.amounts import format_exact


def return_record(analysis: Analysis) -> dict[str, Any]:
    return {
        "paytable_id": analysis.paytable.id,
        "game": analysis.paytable.game_id,
        "coins": analysis.coins,
        "is_max_bet": analysis.coins == analysis.paytable.max_bet,
        "rtp": float(analysis.rtp),
        "rtp_exact": format_exact(analysis.rtp),
        "variance": float(analysis.variance),
        "covariance": float(analysis.covariance),
        "hit_frequency": float(analysis.hit_frequency),
        "total_combinations": analysis.total_combinations,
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
