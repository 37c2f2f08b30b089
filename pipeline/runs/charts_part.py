"""Strategy charts as a part of a run."""

from fractions import Fraction

from pipeline import notices
from pipeline.errors import InputError
from pipeline.games.registry import place_bet, solve
from pipeline.paytable.model import Paytable
from pipeline.questions.chart.chart import Chart, Judge
from pipeline.questions.chart.derive import find_lines
from pipeline.questions.chart.mistakes import line_uses
from pipeline.questions.chart.text import legend, write_chart
from pipeline.results import Row, plain
from pipeline.runs.each_paytable import Findings, return_row
from pipeline.spelling import command
from pipeline.units.protocols import Write, failed_check


def store_chart(paytable: Paytable, number: int, write: Write) -> Findings:
    """The work for `EachPaytable`. A paytable that cannot be charted is named, and does not fail the run."""
    try:
        with notices.held_back():  # The part that solved it has given them.
            chart, lines = _chart(paytable)
    except InputError as error:
        return Findings({"charts": [], "chart_lines": []}, omits=[f"{paytable.id} has no chart: {error}"])
    labels = {"paytable_id": paytable.id, "coins": chart["coins"]}
    return Findings({"charts": [chart], "chart_lines": [labels | line for line in lines]})


def _chart(paytable: Paytable) -> tuple[Row, list[Row]]:
    """The chart's own row, and one for each of its lines."""
    if solve(bet := place_bet(paytable)).has_many_states:
        raise InputError(f"it has too many states to chart in a run. Use {command('chart')}.")
    judge = Judge(bet)
    chart = Chart(paytable.deck, judge.high_cards, find_lines(judge))
    played = judge.figures_with(chart.play[1])
    if played.rtp > judge.optimal_rtp + 10 * Fraction(judge.solution.figures.rtp_error):
        raise failed_check(f"{paytable.id}: its chart returns more than perfect play.")
    lines = plain(line_uses(judge, chart))
    row = return_row(judge.bet, played, played) | {
        "optimal_rtp": judge.optimal_rtp,
        "lines": len(lines),
        "chart": write_chart(chart, paytable.name),
        "legend": " ".join(legend(chart)),
    }
    return row, lines
