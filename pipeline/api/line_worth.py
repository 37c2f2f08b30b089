"""What one more coin on each line would add to the return."""

from dataclasses import dataclass, replace
from typing import Any

from pipeline.api.arguments import with_notices
from pipeline.api.choosing import Source, choose_bet
from pipeline.notices import counted
from pipeline.paytable.amounts import MAX_PAY
from pipeline.paytable.model import Line
from pipeline.results import Listing, Number
from pipeline.variants.registry import place_bet, solve
from pipeline.variants.variant import Bet


@dataclass(frozen=True)
class LineWorth:
    hand_id: str
    hand: str
    rtp_change: Number


@with_notices
def value_lines(paytable: Source, **options: Any) -> Listing[LineWorth]:
    """Raise each line in turn by one for each coin bet, as from 8/5 to 9/5, and solve again with play adjusted.

    A line at the largest pay allowed is left out. `load_paytable` lists the options.
    """
    bet = choose_bet(paytable, **options)
    rtp = solve(bet).figures.rtp
    return Listing(
        tuple(
            LineWorth(line.pattern.hand_id, line.pattern.name, solve(_raised(bet, line)).figures.rtp - rtp)
            for line in counted(bet.paytable.lines, "lines")
            if max(line.pays) + 1 <= MAX_PAY
        )
    )


def _raised(bet: Bet, line: Line) -> Bet:
    raised = replace(line, pays=tuple(pay + 1 for pay in line.pays))
    lines = tuple(raised if each is line else each for each in bet.paytable.lines)
    return place_bet(replace(bet.paytable, lines=lines), bet.coins, bet.plays)
