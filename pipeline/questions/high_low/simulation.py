"""Seeded games with real cards and betting: how policies fare."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.questions.high_low.game import play_games
from pipeline.questions.high_low.rules import Policy, Rules
from pipeline.questions.high_low.showdowns import lookups_for
from pipeline.questions.high_low.strategy import load_strategy
from pipeline.questions.high_low.tables import load_hands


@dataclass(frozen=True)
class SeatResult:
    policy: Policy
    chips_per_game: float
    standard_error: float
    chips: int
    folds: int
    bets_and_raises: int


def simulate(policies: Sequence[Policy], rules: Rules, games: int, seed: int) -> list[SeatResult]:
    strategy = load_strategy(rules, len(policies))
    holds = [strategy.holds, *([load_hands(rules).naive_holds()] if Policy.NAIVE in policies else [])]
    draw_policies = np.array([policy == Policy.NAIVE for policy in policies], np.int64)
    bets_by_share = np.array([policy == Policy.SHARE for policy in policies])
    tallies = play_games(lookups_for(strategy, holds), draw_policies, bets_by_share, games, np.random.default_rng(seed))
    return [
        SeatResult(policy, *_mean_and_error(games, chips, squares), chips, folds, raises)
        for policy, (chips, squares, folds, raises) in zip(policies, tallies.tolist(), strict=True)
    ]


def _mean_and_error(count: float, total: float, squares: float) -> tuple[float, float]:
    mean = total / count
    return mean, math.sqrt(max(squares / count - mean**2, 0) / (count - 1))
