"""Cycles, and other figures that players ask of a game. `net` is the analysis of `paytable.net`."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pipeline.engine.analysis import Analysis
from pipeline.errors import InputError
from pipeline.risk.wager import Play, Wager


@dataclass(frozen=True)
class Chase:
    """Playing until a line hits. Amounts are in bets."""

    hand_id: str
    hand: str
    cycle: float  # Deals, on average.
    expected_cost: float  # What is lost meanwhile, without that line's pay.
    expected_result: float


def chase(net: Analysis, play: Play, line: int) -> Chase:
    pattern = net.paytable.game.patterns[line]
    hand = next(hand for hand in net.hands if hand.hand_id == pattern.hand_id)
    if not hand.probability:
        raise InputError(f"perfect play never makes {hand.hand}, so there is no end to wait for.")
    cycle = float(1 / (play.outcome_chances @ (1 - (1 - play.line_chances[:, line]) ** play.plays)))
    edge, hands = net.rtp + play.cashback - 1, cycle * play.plays
    return Chase(hand.hand_id, hand.hand, cycle, hands * float(hand.probability * hand.pay - edge), hands * float(edge))


def variance(analysis: Analysis, play: Play) -> Fraction | float:
    """For each hand, with the doubling."""
    if not play.double_up.doubles:
        return analysis.variance_at(play.plays)
    return play.wagers(on_grid=False)[0].variance / play.plays


def royal(net: Analysis) -> dict[str, Any] | None:
    hand = next((hand for hand in net.hands if hand.hand_id == "royal_flush" and hand.probability), None)
    if not hand:
        return None
    between = (net.rtp - hand.probability * hand.pay) / (1 - hand.probability)
    return {"cycle": 1 / hand.probability, "rtp_between": between + net.paytable.cashback}


def by_coins(analyses: Sequence[Analysis]) -> list[dict[str, Any]]:
    """Each bet's return, and how far that is below the largest bet's."""
    return [{"coins": each.coins, "rtp": each.rtp, "cost": analyses[-1].rtp - each.rtp} for each in analyses]


def kelly(net: Analysis, wager: Wager) -> float | None:
    if net.rtp + wager.cashback <= 1:
        return None
    from pipeline.risk.lifetime import kelly_bankroll

    return kelly_bankroll(wager)
