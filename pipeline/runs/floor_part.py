"""A floor as a part of a run: workers solve its bets, and its machines are assessed from those."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pipeline.games.variant import Bet
from pipeline.questions.floor import assess
from pipeline.questions.floor.file import FloorFile
from pipeline.questions.floor.games import SolvedBet
from pipeline.results import Row
from pipeline.units.protocols import Combined, Write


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
        write.rows("floor_games", [self._stored(game) | {"file_line": game.line} for game in assess.games(rows)])
        return Combined(self.file.assumes)

    def _stored(self, record: assess.FloorMachine | assess.FloorGame) -> Row:
        own = {"other_columns": json.dumps(record.columns), "assumes": " ".join(record.assumes) or None}
        return dict(record.to_dict()) | own
