"""Signs that a paytable is not the one that its author meant."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from pipeline.paytable.amounts import format_percent
from pipeline.paytable.model import Paytable
from pipeline.paytable.pattern import ALL_RANKS, Kind
from pipeline.results import Number

if TYPE_CHECKING:
    from pipeline.engine.figures import Figures

PLAUSIBLE_RETURNS = (Fraction(80, 100), Fraction(110, 100))


def doubts(paytable: Paytable, figures: Figures, is_largest_bet: bool = True) -> Iterator[str]:
    where = paytable.origin or paytable.id
    for hand in figures.unpayable:
        yield f"{where}: {hand} can never be paid with {paytable.deck.describe()} and these other pays."
    pairs = {rank for pattern in paytable.game.patterns if pattern.kind == Kind.ONE_PAIR for rank in pattern.ranks}
    if pairs and pairs != set(ALL_RANKS[min(pairs) :]):
        yield f"{where}: a pair pays while a higher pair does not. If it should, write 'or Better'."
    is_a_machines = not (figures.details and figures.details.is_assumed)
    if is_a_machines and not PLAUSIBLE_RETURNS[0] <= figures.rtp <= PLAUSIBLE_RETURNS[1]:
        yield (
            f"{where}: the return, {format_percent(figures.rtp, 2)}, is outside 80% to 110%. "
            "Check the game, and that pays are per coin."
        )
    if is_largest_bet and (mismatch := published_mismatch(paytable, figures.rtp)):
        yield mismatch


def published_mismatch(paytable: Paytable, rtp: Number) -> str | None:
    """A published return is for the largest bet."""
    if not paytable.published or paytable.published.agrees_with(Fraction(rtp)):
        return None
    return (
        f"{paytable.origin or paytable.id}: the published return, {paytable.published.percent}%, "
        f"does not match the exact one, {format_percent(rtp)}."
    )
