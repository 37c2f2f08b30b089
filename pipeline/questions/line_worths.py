"""What one more on each line of a paytable would add to its return."""

from dataclasses import dataclass, replace
from typing import Any

from pipeline.games.registry import place_bet, solve
from pipeline.notices import counted
from pipeline.paytable.amounts import MAX_PAY
from pipeline.results import Listing, Number

from .choosing import Source, choose_bet
from .options import question


@dataclass(frozen=True)
class LineWorth:
    hand_id: str
    hand: str
    rtp_change: Number


@question
def value_lines(paytable: Source, **options: Any) -> Listing[LineWorth]:
    """Raise each line in turn by one for each coin bet, as from 8/5 to 9/5, and solve again with play adjusted.

    A line at the largest pay allowed is left out. `load_paytable` lists the options.
    """
    bet = choose_bet(paytable, **options)
    present = solve(bet)
    rtp, worths = present.rtp_from(None), []
    for line in counted(bet.paytable.lines, "lines"):
        raised = replace(line, pays=tuple(pay + 1 for pay in line.pays))
        if max(raised.pays) <= MAX_PAY:
            paytable = replace(
                bet.paytable, lines=tuple(raised if each is line else each for each in bet.paytable.lines)
            )
            trial = replace(place_bet(paytable, bet.coins, bet.plays), is_trial=True)
            gain = solve(trial).rtp_from(present) - rtp
            worths.append(LineWorth(line.pattern.hand_id, line.pattern.name, gain))
    return Listing(tuple(worths))
