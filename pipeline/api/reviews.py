"""A player's own hands, against perfect play."""

import math
import os
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from pipeline.api.arguments import PathName, whole, with_notices
from pipeline.api.bet_results import BetResult
from pipeline.api.choosing import Source, choose_bet
from pipeline.errors import InputError, located
from pipeline.load.files import read_bytes
from pipeline.load.hand_log import MAX_LOG_BYTES, read_log
from pipeline.play.review import costs_of, judge_rows
from pipeline.results import Number, Row, plain

MAX_LISTED = 10_000


@dataclass(frozen=True)
class Misplay:
    line: int  # Of the file.
    deal: str
    hold: str
    best_hold: str
    cost: float


@dataclass(frozen=True, repr=False)
class Review(BetResult):
    """Costs are in bets, over all plays. With money rules, everything is after them."""

    paytable_id: str
    hands: int
    mistakes: int  # A hold that ties with the best is none.
    cost: float
    cost_amount: float | None
    accuracy: float
    optimal_rtp: Number
    rtp: float  # What a player who errs like this gets in the long run. Luck plays no part in it.
    standard_error: float  # Of that, as these hands are a sample of the player's.
    costliest: tuple[Misplay, ...]

    headline = ("hands", "mistakes", "cost", "rtp")
    empty_columns = tuple(each.name for each in fields(Misplay))

    def rows(self) -> list[Row]:
        return list(plain(self.costliest))


@with_notices
def review_hands(paytable: Source, file: PathName | bytes, *, listed: int = 20, **options: Any) -> Review:
    """Score a CSV, or its bytes, with the columns `deal` and `hold`. The `listed` costliest mistakes are described.

    A game with a memory also needs the column `state`. `load_paytable` lists the other options.
    """
    if not isinstance(file, bytes | str | os.PathLike):
        raise InputError(f"the hands are a file's name or its bytes, not {type(file).__name__}.")
    listed, bet = whole(listed, "listed", 0, MAX_LISTED), choose_bet(paytable, **options).net
    with located("the hands" if isinstance(file, bytes) else os.fspath(file)):
        log = read_log(file if isinstance(file, bytes) else read_bytes(os.fspath(file), MAX_LOG_BYTES))
        costs = costs_of(bet, log)
    wrong = np.flatnonzero(costs)
    rows = wrong[np.argsort(-costs[wrong], kind="stable")[:listed]].tolist()
    costliest = tuple(
        Misplay(
            log.lines[row].as_py(),
            " ".join(bet.variant.name_cards(log.deals[row].as_py())),
            " ".join(held.cards),
            " ".join(best.cards),
            float(held.cost),
        )
        for row, (held, best) in zip(rows, judge_rows(bet, log, rows), strict=True)
    )
    figures, money, cost = bet.solve().figures, bet.paytable.money, math.fsum(costs[wrong])
    optimal = figures.rtp + bet.paytable.cashback
    stake = float(figures.stake) * bet.plays
    amount = money.amount(cost * bet.paid_coins) if money else None
    return Review(
        paytable_id=bet.paytable.id,
        hands=len(costs),
        mistakes=len(wrong),
        cost=cost,
        cost_amount=None if amount is None else float(amount),
        accuracy=1 - len(wrong) / len(costs),
        optimal_rtp=optimal,
        rtp=float(optimal) - cost / len(costs) / stake,
        standard_error=float(costs.std()) / math.sqrt(len(costs)) / stake,
        costliest=costliest,
        title=bet.title,
        feature=figures.details,
    )
