"""A sweep as a part of a run: each unit is a run of consecutive paytables of the grid."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline import notices
from pipeline.engine.figures import distribution_under_best_play
from pipeline.games.registry import solve
from pipeline.games.solution import Outline
from pipeline.games.variant import assumes_text
from pipeline.questions.sweep.evaluate import Columns, evaluate
from pipeline.questions.sweep.games import Games, Keep, Labels, Point, Solver, labels_of
from pipeline.questions.sweep.ranges import Region, boxes
from pipeline.questions.sweep.spec import FIGURES, PayGrid, Sweep
from pipeline.runtime.arrays import Floats, Ints
from pipeline.units.protocols import Combined, Write, failed_check

ROWS_PER_FILE = 1_000_000
SMALLEST_UNIT = 125_000  # Below this, narrowing all deals to the unit's box outweighs the rest.
ENOUGH_UNITS = 200  # Unless they would be too large: sending out more takes the driver longer than it saves.
_MOST_UNITS = 50_000
LARGEST_FILTERED_UNIT = 8_000_000  # Even if all of it is kept, it fits a worker's memory.


@dataclass(frozen=True)
class SweepUnit:
    number: int
    box: PayGrid
    columns: Columns
    keep: Keep
    assumes: str | None = None

    def compute(self, write: Write) -> int:
        numbers, figures = evaluate(self.box, self.columns, self.keep)
        if len(numbers):
            self._check(int(numbers[len(numbers) // 2]), figures[:, len(numbers) // 2])
        for file, start in enumerate(range(0, len(numbers), ROWS_PER_FILE)):
            rows = slice(start, start + ROWS_PER_FILE)
            columns = _columns(self.box, numbers[rows], figures[:, rows])
            write("sweep", columns | ({"assumes": self.assumes} if self.assumes else {}), self.number, file)
        return len(numbers)

    def _check(self, number: int, figures: Floats) -> None:
        """One row of each unit is solved again by the one-at-a-time engine."""
        pays = self.box.pays_at([int(place) for place in np.unravel_index(number, self.box.shape)])
        exact = distribution_under_best_play(self.box.game, pays)
        for found, expected in zip(figures, (exact.ev, exact.variance, exact.hit_frequency), strict=True):
            if not math.isclose(found, expected, rel_tol=1e-12, abs_tol=1e-12):
                raise failed_check(f"the sweep and the engine disagree on the pays {'-'.join(map(str, pays))}.")


@dataclass(frozen=True)
class GamesUnit:
    """The same for a game that is solved one point at a time."""

    number: int
    box: Region
    games: Games
    keep: Keep

    def compute(self, write: Write) -> int:
        solver = Solver(self.games)
        if kept := list(solver.kept(self.box, self.keep)):
            self._check(*kept[len(kept) // 2])
            write("sweep", _game_columns(self.games, kept, solver.labels), self.number, 0)
        return len(kept)

    def _check(self, point: Point, found: Outline) -> None:
        """One row of each unit is solved again as `analyze` would, unless that takes long."""
        with notices.held_back():
            bet = self.games.bet_at(point)
            if not (solve(bet).has_many_states or math.isclose(found.rtp, solve(bet).figures.rtp, rel_tol=1e-8)):
                raise failed_check(f"the sweep and the engine disagree {self.games.describe(point)}.")


@dataclass(frozen=True)
class SweepPart:
    sweep: Sweep
    name: str = "sweep"

    def plan(self, slots: int) -> Sequence[SweepUnit | GamesUnit]:
        games, grid, keep = self.sweep.games, self.sweep.grid, self.sweep.keep
        bet = games.bet_at([0] * len(games.dials))
        if not grid:
            least, most = (1, 1) if solve(bet).has_many_states else (4, 250) if bet.variant.state_label else (50, 5_000)
            size = min(max(games.size // min(2 * slots, ENOUGH_UNITS), least), most * (8 if keep and most > 1 else 1))
            size = max(size, games.size // _MOST_UNITS)
            return [GamesUnit(number, box, games, keep) for number, box in enumerate(boxes(games.shape, size))]
        size = min(
            max(grid.size // min(2 * slots, ENOUGH_UNITS), SMALLEST_UNIT),
            LARGEST_FILTERED_UNIT if keep else ROWS_PER_FILE,
        )
        return [
            SweepUnit(number, box, Columns.of(grid), keep, assumes_text(bet))
            for number, box in enumerate(grid.boxes(size))
        ]

    def combine(self, units: Sequence[SweepUnit | GamesUnit], summaries: Sequence[int], write: Write) -> Combined:
        games, rows = self.sweep.games, sum(summaries)
        covered = sum(unit.box.size if isinstance(unit, SweepUnit) else math.prod(map(len, unit.box)) for unit in units)
        if covered != games.size or (not self.sweep.keep and rows != games.size):
            raise failed_check(f"the sweep does not cover its {games.size:,} paytables.")
        if rows:
            return Combined()
        write("sweep", _game_columns(games, [], {}))
        return Combined([f"{self.sweep.origin}: no paytable of the grid matches [keep]."])


def _columns(box: PayGrid, numbers: Ints, figures: Floats) -> dict[str, Any]:
    pays: dict[str, Any] = {}
    for axis in reversed(box.axes):
        values = np.array(axis.pays) / box.ticks
        if len(values) > 1:
            numbers, places = np.divmod(numbers, len(values))
        pays[box.game.patterns[axis.line].hand_id] = values[places] if len(values) > 1 else float(values[0])
    return {**pays, **dict(zip(FIGURES, figures, strict=True))}


def _game_columns(games: Games, kept: list[tuple[Point, Outline]], labels: dict[Point, Labels]) -> dict[str, Any]:
    """The highest pay first, as in any sweep, and then the settings."""
    dials = [(dial, [float(dial.values[point[axis]]) for point, _ in kept]) for axis, dial in enumerate(games.dials)]
    ordered = [*(each for each in dials[::-1] if each[0].is_pay), *(each for each in dials if not each[0].is_pay)]
    columns: dict[str, Any] = {dial.column: values for dial, values in ordered}
    first = labels[kept[0][0]] if kept else labels_of(games.bet_at([0] * len(games.dials)))
    if any(first.values()):
        columns |= {name: [labels[point][name] for point, _ in kept] for name in first}
    return columns | {name: [getattr(figures, name) for _, figures in kept] for name in FIGURES}
