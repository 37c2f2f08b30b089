"""What an export says of a game beside its name: its par, a progressive's contribution, and the meters that show.

A cell such as 0.5 or 4,100 does not say its unit. A column has one unit, so the whole column must show which. Beside a
par of 2.70, a par of 0.5 is a percentage. Beside a royal of 1,220 on a quarter machine, which as coins would be below
the royal's own 4,000, a royal of 4,100 is money. Where both units fit, we ask.
"""

import functools
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from pipeline.errors import InputError, about, quoted
from pipeline.games.registry import place_bet, solve
from pipeline.paytable.amounts import read_number
from pipeline.paytable.grammar import is_hand
from pipeline.questions.choosing import is_money
from pipeline.read.catalogue import catalogue
from pipeline.read.cells.headed import NO_ROLE, heading_words
from pipeline.spelling import option, passing

_USUAL_FRACTIONS = Fraction(5, 100)  # Written as fractions of 1, holds and contributions are mostly below this.
_UNITS = {"money": r"[$€£]|\b(?:usd|cad|eur|gbp|dollars)\b", "coins": r"\b(?:coins|credits)\b"}
_NOT_THE_HAND = re.compile(rf"(?i)meter|jackpot|progressive|[()]|{'|'.join(_UNITS.values())}")


class StatedHold(NamedTuple):
    share: Fraction
    last_digit: Fraction  # What one unit of it is worth.

    def agrees_with(self, *holds: float) -> bool:
        return any(abs(hold - self.share) <= self.last_digit for hold in holds)

    @functools.lru_cache(maxsize=4096)  # noqa: B019 - it is a plain value.
    def tables(self, folder: str, game_id: str, plays: int, contribution: Fraction) -> list[str]:
        """The ids in a folder of the catalogue that have this hold, with or without the contribution. Nearest first."""
        gaps = {}
        for paytable in catalogue(folder):
            bet = place_bet(paytable)
            is_slow = bet.variant.is_lengthy or paytable.game.has_places
            if paytable.game_id == game_id and bet.plays in (1, plays) and not is_slow:
                hold = 1 - float(solve(bet).figures.rtp)
                if self.agrees_with(hold, hold - contribution):
                    gaps[paytable.id] = abs(hold - self.share)
        return sorted(gaps, key=gaps.__getitem__)


def read_shares(cells: set[str], heading: str) -> dict[str, StatedHold]:
    """What each cell of a column of rates means. One with no digit, such as "N/A", is left out."""
    numbers = {}
    for cell in filter(re.compile(r"\d").search, cells):
        numbers[cell] = read_number(cell.replace("%", ""), quoted(heading), "," if "," in cell else ".")
    largest, says_percent = max(map(abs, numbers.values()), default=0), "percent" in heading_words(heading)
    passed_over = f"To pass the column over, {passing('column', f'{NO_ROLE}={heading}')}."
    if any(map(is_money, numbers)) or largest > 120:
        raise InputError(f"{quoted(heading)} must have shares of coin-in, such as 2%, and not amounts. {passed_over}")
    is_percent = largest >= 1 or any("%" in cell for cell in numbers)
    if largest and not is_percent and says_percent == (largest < _USUAL_FRACTIONS):
        raise InputError(
            f"in {quoted(heading)}, {float(largest):g} could be {float(largest):g}% or {float(largest * 100):g}%. "
            f"Write each cell as a percentage, with its sign. {passed_over}"
        )
    whole = 100 if is_percent or says_percent else 1
    decimals = {cell: len("".join(re.findall(r"[.,](\d+)", cell))) for cell in numbers}
    return {cell: StatedHold(numbers[cell] / whole, Fraction(1, whole * 10 ** decimals[cell])) for cell in numbers}


def as_hold(stated: StatedHold) -> StatedHold:
    """No machine holds half, so a par of 97.30% is its return."""
    return stated._replace(share=1 - stated.share) if stated.share > Fraction(1, 2) else stated


def hand_in(heading: str) -> str | None:
    """ "Royal Flush" for a column that is headed "Royal Flush meter ($)"."""
    hand = _NOT_THE_HAND.sub("", heading[:200].replace("_", " ")).strip()
    return hand if not re.search("[#%]", heading) and is_hand(hand) else None


class ShownMeter(NamedTuple):
    cell: str
    number: Fraction
    coin: Fraction
    reset: Fraction  # The coins that its line pays without it.

    def coins(self, unit: str) -> Fraction:
        return round(self.number / self.coin, 2) if unit == "money" else self.number


def unit_of_meters(heading: str, meters: Sequence[ShownMeter], said: str | None) -> str:
    """Either "money" or "coins". `said` is the user's word for a column that has no sign."""
    text = " ".join([heading.replace("_", " "), *(meter.cell for meter in meters)]).casefold()
    if stated := [unit for unit, sign in _UNITS.items() if re.search(sign, text)] or (said and [said]):
        return stated[0]
    readings: Mapping[str, list[Fraction]] = {
        unit: [meter.coins(unit) for meter in meters]
        for unit in _UNITS
        if all(meter.coins(unit) >= meter.reset for meter in meters)
    }
    if len(readings) == 1 or (readings and readings["money"] == readings["coins"]):
        return next(iter(readings))
    doubt = "could be money or coins" if readings else "are below that line's own pay, as money or as coins"
    raise InputError(
        about(
            "meters_in",
            f"the meters in {quoted(heading)} {doubt}. To say which, {passing('meters-in', 'money')} or "
            f"{option('meters-in', 'coins')}. If they are no meters, {passing('column', f'{NO_ROLE}={heading}')}.",
        )
    )
