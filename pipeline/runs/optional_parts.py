"""The parts that a run has only when asked: charts, and a floor."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pipeline import notices
from pipeline.errors import InputError
from pipeline.games.registry import place_bet, solve
from pipeline.games.variant import Bet
from pipeline.paytable.model import Paytable
from pipeline.questions.chart.chart import Chart, Judge
from pipeline.questions.chart.derive import find_lines
from pipeline.questions.chart.mistakes import line_uses
from pipeline.questions.chart.text import legend, write_chart
from pipeline.questions.floor import assess
from pipeline.questions.floor.file import FloorFile
from pipeline.questions.floor.games import SolvedBet
from pipeline.results import Row, plain
from pipeline.units.protocols import Combined, Write, failed_check

from .each_paytable import Findings, return_row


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
        raise InputError("it has too many states to chart in a run. Ask for its chart on its own.")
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


@dataclass(frozen=True)
class FloorUnit:
    """Bets on one game, which share its draw table."""

    bets: tuple[Bet, ...]

    def compute(self, write: Write) -> list[Row]:
        return [SolvedBet.of(bet).to_json() for bet in self.bets]


@dataclass(frozen=True)
class FloorPart:
    file: FloorFile
    player_error: Fraction
    name: str = "floor"

    def plan(self, slots: int) -> list[FloorUnit]:
        """A feature may have to be sampled, which takes seconds, so each has a unit of its own."""
        groups: dict[object, list[Bet]] = {}
        for bet in sorted(assess.bets_of(self.file.rows), key=lambda bet: not bet.paytable.feature):
            groups.setdefault(bet if bet.paytable.feature else bet.paytable.game, []).append(bet)
        return [FloorUnit(tuple(bets)) for bets in groups.values()]

    def combine(self, units: Sequence[FloorUnit], summaries: Sequence[Any], write: Write) -> Combined:
        solutions = {
            bet: SolvedBet.from_json(stored)
            for unit, summary in zip(units, summaries, strict=True)
            for bet, stored in zip(unit.bets, summary, strict=True)
        }
        rows = assess.as_played(self.file.rows, solutions)
        write.rows("floor_machines", list(map(self._stored, assess.machines(rows, self.player_error))))
        games = list(assess.games(rows))
        write.rows("floor_games", [self._stored(game) | {"file_line": game.line} for game in games])
        return Combined([*self.file.assumes, *assess.par_warnings(games)])

    def _stored(self, record: assess.FloorMachine | assess.FloorGame) -> Row:
        own = {"other_columns": json.dumps(record.columns), "assumes": " ".join(record.assumes) or None}
        return dict(record.to_dict()) | own
