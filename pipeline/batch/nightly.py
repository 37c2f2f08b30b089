"""What a schedule recomputes each time it fires."""

from dataclasses import dataclass

from pipeline.batch.job import Job
from pipeline.batch.run_job import prepare_run
from pipeline.batch.settings import Cluster, Output, RunRequest
from pipeline.batch.sweep_job import prepare_sweep
from pipeline.errors import InputError
from pipeline.sweep.spec import load_sweep


@dataclass(frozen=True)
class Nightly:
    request: RunRequest
    output: Output
    cluster: Cluster
    keep: int
    retry_seconds: int
    sweeps: tuple[str, ...]

    def prepare(self) -> list[Job]:
        """Read every input again. One bad file stops all of the night's jobs."""
        sweeps = [load_sweep(spec) for spec in self.sweeps]
        if len({sweep.name.casefold() for sweep in sweeps}) < len(sweeps):
            raise InputError("two sweeps have the same name, and would share a folder. Rename one file.")
        return [prepare_run(self.request, self.output), *(prepare_sweep(sweep, self.output) for sweep in sweeps)]
