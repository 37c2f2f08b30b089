"""California High/Low Split."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pipeline.paytable.amounts import format_percent
from pipeline.report.blocks import Blocks, Cell, Heading, Held, Marked, Note, Table
from pipeline.report.sections import HELD_CARDS

if TYPE_CHECKING:
    from pipeline.api.high_low import DrawAnalysis, PotShares, Showdown, ShownHand, TableSimulation


def showdown(found: Showdown) -> Blocks:
    yield Table([_seat(hand) for hand in found.players], "seats", wide=("High", "Low"), text_only=("Bug",))


def _seat(hand: ShownHand) -> dict[str, Cell]:
    sides = ("high", hand.bug_for_high, hand.high_share), ("low", hand.bug_for_low, hand.low_share)
    return {
        "Hand": Held.of(hand.cards),
        "High": hand.high,
        "Low": hand.low or "no low",
        "Bug": ", ".join(f"{bug} for {side}" for side, bug, _ in sides if bug) or None,
        "Wins": Marked(" and ".join(side for side, _, share in sides if share), "good"),
        "Share": str(hand.share),
        "Chips": hand.chips,
    }


def equity(found: PotShares) -> Blocks:
    if found.exact:
        yield Heading(f"Exact, over all {found.showdowns:,} ways to draw ({found.rules} rules)")
    else:
        yield Heading(f"Sampled: {found.showdowns:,} showdowns, seed {found.seed} ({found.rules} rules)")
    rows = [
        {
            "Hold": each.cards,
            "Share": format_percent(each.share, 4),
            "Exactly": each.share_exact,
            "Standard error": None if found.exact else f"{each.standard_error:.4%}",
            "High": format_percent(each.high, 4),
            "Low": format_percent(each.low, 4),
            "Scoop": format_percent(each.scoop, 4),
        }
        for each in found.players
    ]
    yield Table(rows)
    yield Note("High and Low are the chances of winning or tying for that half.")


def draws(found: DrawAnalysis) -> Blocks:
    yield Heading(f"{found.deal}, {found.players} players, {found.rules} rules")
    rows: list[dict[str, Cell]] = [
        {"Hold": Held.of(found.deal, " ".join(hold.cards)), "Draw": 5 - len(hold.cards), "Share": f"{hold.share:.2%}"}
        for hold in found.holds
    ]
    yield Table(rows, "tall")
    yield Note(
        f"{found.model_note} In {found.checking_games:,} games with real cards, the best hold took "
        f"{found.holds[0].share + found.model_error:.2%} (standard error {found.standard_error:.2%})."
    )
    yield HELD_CARDS


def tables(found: TableSimulation) -> Blocks:
    yield Heading(f"Sampled: {found.games:,} games, seed {found.seed}, {found.rules} rules. Ante 1; bets of 2, then 4.")
    rows = [
        {
            "Policy": str(seat.policy),
            "Chips a game": f"{seat.chips_per_game:+.4f}",
            "Standard error": f"{seat.standard_error:.4f}",
            "Folds": f"{seat.folds / found.games:.1%}",
        }
        for seat in found.players
    ]
    yield Table(rows)
