"""What a schedule recomputes each time it fires."""

from dataclasses import dataclass

from pipeline.jobs.run import prepare_run
from pipeline.jobs.settings import Cluster, Output, RunRequest
from pipeline.jobs.steps import Job


@dataclass(frozen=True)
class Nightly:
    request: RunRequest
    output: Output
    cluster: Cluster
    keep: int
    retry_seconds: int

    def prepare(self) -> list[Job]:
        """Read every input again. One bad file stops all of the night's jobs."""
        return [prepare_run(self.request, self.output)]
