"""The holds of one deal, charts, and the review of real hands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipeline.paytable.amounts import format_number, format_percent
from pipeline.report.blocks import Block, Blocks, Cell, Fact, Heading, Held, Help, Marked, Note, Table, plural
from pipeline.report.sections import AFTER_MONEY_RULES, HELD_CARDS, against_perfect, chart_lines, variance_unit

if TYPE_CHECKING:
    from pipeline.api.charting import ChartAnalysis, Versus
    from pipeline.api.hand import HandAnalysis
    from pipeline.api.reviews import GameScore, Review, Score
    from pipeline.charts.mistakes import Mistake
    from pipeline.engine.holds import Hold


def holds(ranked: HandAnalysis) -> Blocks:
    yield Heading(ranked.title)
    for offer in ranked.offers:
        yield Fact(
            offer.name, "take it" if offer.take else "decline it", f"taking it gains {offer.gain:+.4f} five-coin bets"
        )
    if ranked.showing:
        yield Fact("Showing", ranked.showing)
    yield Help(
        "EV is a hand's mean pay for each coin bet. Cost is what a hold gives up against the best, in bets over all "
        "plays, counting any taxes and tips and what it leaves for later deals. Open a hold to see what it can become."
    )
    yield Table(
        [_hold_row(ranked.dealt, hold) for hold in ranked.holds],
        "holds",
        text_only=("Net EV", "Exactly", "Tie", "Draws", "Winning draws"),
        opens_to=[_outcomes(hold) for hold in ranked.holds],
    )


def _hold_row(deal: Sequence[str], hold: Hold) -> dict[str, Cell]:
    wins = (f"{hand.hand} {hand.combinations:,}" for hand in hold.hands if hand.pay and hand.combinations)
    return {
        "Hold": Held(deal, hold.positions),
        "Cost": Marked(f"{float(hold.cost):,.6f}", "" if hold.cost else "good"),
        "Net EV": None if hold.net_ev is None else f"{float(hold.net_ev):,.6f}",
        "EV": f"{float(hold.ev):,.6f}",
        "Exactly": hold.ev_exact,
        "Tie": "tie" if hold.tied else "",
        "Draws": f"{hold.draws:,}",
        "Winning draws": ", ".join(wins),
    }


def _outcomes(hold: Hold) -> list[Block]:
    rows = [
        {
            "Becomes": hand.hand,
            "Pay": format_number(hand.pay, ","),
            f"Of {hold.draws:,}": f"{hand.combinations:,}",
            "Chance": format_percent(hand.probability, 3),
        }
        for hand in hold.hands
        if hand.combinations
    ]
    net = "" if hold.net_ev is None else f", and {float(hold.net_ev):,.6f} after taxes and tips"
    tie = " Another hold is worth the same." if hold.tied else ""
    return [Table(rows), Note(f"EV is exactly {hold.ev_exact.removesuffix('/1')}{net}.{tie}")]


def chart_line(ranked: HandAnalysis) -> Blocks:
    """Apart from `holds`, as it derives a chart."""
    if line := ranked.chart_line:
        yield Note(f"Chart line {line.number}: {line.line}, holding {' '.join(line.cards) or 'nothing'}.")


def chart(found: ChartAnalysis) -> Blocks:
    if found.versus:
        yield from _comparison(found, found.versus)
        return
    yield Heading(f"{found.title}: {plural(len(found.lines), 'line')}", "sheet")
    yield against_perfect("Return", found.rtp, found.optimal_rtp, "rtp")
    if found.net_rtp is not None and found.optimal_net_rtp is not None and found.net_rtp != found.rtp:
        yield against_perfect(f"Return {AFTER_MONEY_RULES}", found.net_rtp, found.optimal_net_rtp, "net_rtp")
    if found.variance is not None:
        yield Fact("Variance", f"{float(found.variance):,.6f}", variance_unit(found.paid_coins), "variance")
    yield from chart_lines(found.lines, found.rules)
    if found.exceptions:
        yield Heading("Exceptions: what is left to perfect play")
        yield from _mistakes("The chart holds", found.exceptions, found.cost_of_the_rest)
    if found.feature:
        yield Note("The loss includes the holds that change with a state or a roll, which no one chart can follow.")


def _comparison(found: ChartAnalysis, other: Versus) -> Blocks:
    there = other.reverse_rtp
    yield Heading(f"{found.title} versus {other.name}")
    yield against_perfect(f"{found.name} with the other's perfect holds", other.rtp, found.optimal_rtp)
    yield against_perfect(f"{other.name} with the other's perfect holds", there, there + other.reverse_loss)
    if other.exceptions:
        yield Heading(f"What to change for {found.name}")
        yield from _mistakes("The other holds", other.exceptions, other.cost_of_the_rest)


def _deciding_ranks(mistake: Mistake) -> str | None:
    parts = (("keeping", mistake.better_ranks), ("letting go", mistake.ranks_let_go))
    return "; ".join(f"{verb} {ranks.replace('with ', '')}" for verb, ranks in parts if ranks) or None


def _mistakes(whose: str, mistakes: Sequence[Mistake], cost_of_the_rest: float) -> Blocks:
    rows: list[dict[str, Cell]] = [
        {
            "Points": f"{100 * each.cost:.5f}",
            whose: f"{each.played} ({each.wilds} wild)" if each.wilds else each.played,
            "Better": each.better,
            "When": _deciding_ranks(each),
            "Cause": each.cause or None,
            "Holds in": f"{each.share_of_similar:.0%}",
            "Example": each.deal,
            "Best hold": Held.of(each.deal, each.best_hold),
        }
        for each in mistakes
    ]
    yield Table(rows, wide=("Cause", "Best hold"), text_only=("Example",))
    yield Note(
        '"Holds in" is the share of such deals in which the change is right. '
        f"All other differences cost {100 * cost_of_the_rest:.5f} points."
    )


def review(found: Review) -> Blocks:
    yield Heading(f"{found.title}: {plural(found.hands, 'hand')}")
    if found.skipped:
        yield Fact("Rows skipped", f"{len(found.skipped):,}", "which no figure counts", "skipped")
    yield Fact("Mistakes", f"{found.mistakes:,}", f"{found.accuracy:.2%} correct", "mistakes")
    in_money = "" if found.cost_amount is None else f"{found.cost_amount:,.2f} in money"
    yield Fact("Their cost", f"{found.cost:,.4f} bets", in_money, "cost")
    if found.standard_error is None:
        yield Fact("Your return", "not known", "it takes more hands, as they were dealt", "rtp")
    else:
        error = f"with a standard error of {100 * found.standard_error:.4f} points"
        yield Fact("Your return", f"{found.rtp:.4%}", error, "rtp")
    yield Fact("Perfect play", format_percent(found.optimal_rtp, 4), key="optimal")
    yield Help(
        "Your return is what playing like this gives in the long run, with no luck in it, and after any taxes, tips "
        "and cash back. A hold that ties with the best is no mistake."
    )
    if len(found.games) > 1:
        yield Heading("By game")
        yield Table([_game_cells(each) | _score_cells(each) for each in found.games], "games")
    if found.players:
        yield Heading("By player")
        yield Table([{"Player": each.player} | _score_cells(each) for each in found.players], "players")
    if found.skipped:
        yield Heading("Rows that cannot be read")
        yield Table([{"Line": each.line, "Problem": each.problem} for each in found.skipped[:100]], "skipped")
    if found.costliest:
        yield Heading("The costliest")
        rows: list[dict[str, Cell]] = [
            {
                "Line": each.line,
                "Player": each.player,
                "Game": None if found.paytable_id else each.paytable_id,
                "Deal": each.deal,
                "Held": Held.of(each.deal, each.hold),
                "Best": Held.of(each.deal, each.best_hold),
                "Cost": f"{each.cost:,.4f}",
            }
            for each in found.costliest
        ]
        yield Table(rows, "misplays", text_only=("Deal",))
        yield HELD_CARDS


def _game_cells(game: GameScore) -> dict[str, Cell]:
    coin = format_number(game.denomination) if game.denomination else None
    return {"Game": game.name, "Plays": game.plays if game.plays > 1 else None, "Coin": coin}


def _score_cells(score: Score) -> dict[str, Cell]:
    error = score.standard_error
    return {
        "Hands": f"{score.hands:,}",
        "Mistakes": f"{score.mistakes:,}",
        "Cost": f"{score.cost:,.4f}",
        "Return": "not known" if error is None else f"{score.rtp:.2%} ± {100 * error:.2f}",
        "Perfect": format_percent(score.optimal_rtp, 2),
    }
