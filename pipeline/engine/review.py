"""Signs that a paytable is not the one that its author meant."""

from collections.abc import Iterator
from fractions import Fraction

from pipeline.engine.analysis import Analysis
from pipeline.paytable.amounts import format_percent
from pipeline.paytable.pattern import ALL_RANKS, Kind

PLAUSIBLE_RETURNS = (Fraction(80, 100), Fraction(110, 100))


def doubts(analysis: Analysis) -> Iterator[str]:
    paytable = analysis.paytable
    where = paytable.origin or paytable.id
    for hand in analysis.unpayable:
        yield f"{where}: {hand} can never be paid with {paytable.deck.describe()} and these other pays."
    pairs = {rank for pattern in paytable.game.patterns if pattern.kind == Kind.ONE_PAIR for rank in pattern.ranks}
    if pairs and pairs != set(ALL_RANKS[min(pairs) :]):
        yield f"{where}: a pair pays while a higher pair does not. If it should, write 'or Better'."
    if not PLAUSIBLE_RETURNS[0] <= analysis.rtp <= PLAUSIBLE_RETURNS[1]:
        yield (
            f"{where}: the return, {format_percent(analysis.rtp, 2)}, is outside 80% to 110%. "
            "Check the game, and that pays are per coin."
        )
    if mismatch := published_mismatch(analysis):
        yield mismatch


def published_mismatch(analysis: Analysis) -> str | None:
    """A published return is for the largest bet."""
    paytable = analysis.paytable
    if analysis.coins != paytable.max_bet or not paytable.published or paytable.published.agrees_with(analysis.rtp):
        return None
    return (
        f"{paytable.origin or paytable.id}: the published return, {paytable.published.percent}%, "
        f"does not match the exact one, {format_percent(analysis.rtp)}."
    )
