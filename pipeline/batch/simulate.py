"""The simulation job. It stores nothing."""

from dataclasses import dataclass
from typing import Any

from pipeline.batch.job import Step
from pipeline.play.simulation import Simulation
from pipeline.units.executors import as_finished
from pipeline.units.progress import progress
from pipeline.units.protocols import Executor


@dataclass(frozen=True)
class SimulationJob:
    simulation: Simulation
    name: str = "simulate"

    def __call__(self, executor: Executor, step: Step) -> dict[str, Any]:
        return self.simulation.conclude(step("play", lambda: self._play(executor)))

    def _play(self, executor: Executor) -> dict[Any, Any]:
        pieces, tallies = self.simulation.pieces(), {}
        with progress(self.name, len(pieces)) as advance:
            for key, tally in as_finished(executor, pieces):
                tallies[key] = tally
                advance()
        return tallies
