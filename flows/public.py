"""The flows that other Prefect code may call or deploy."""

from collections.abc import Sequence
from typing import Any

from prefect import flow

from pipeline.batch.run_job import run_work
from pipeline.batch.settings import DEFAULT_OUT, Cluster, Output, RunRequest
from pipeline.batch.sweep_job import prepare_sweep
from pipeline.sweep.spec import load_sweep

from .cluster import executor_for
from .orchestrate import run_steps


@flow(name="vpoker-run")
def run_flow(
    paths: Sequence[str] = (),
    out: str = DEFAULT_OUT,
    parts: Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    skip: Sequence[str] = (),
) -> dict[str, Any]:
    """What `vpoker run` does. Returns what `vpoker run --json` prints."""
    job = run_work(RunRequest(tuple(paths), tuple(parts), skip=tuple(skip)), Output(out))
    with executor_for(Cluster(workers, scheduler)) as executor:
        return run_steps(job, executor).to_json()


@flow(name="vpoker-sweep")
def sweep_flow(
    spec: str, out: str = DEFAULT_OUT, workers: int | None = None, scheduler: str | None = None
) -> dict[str, Any]:
    """What `vpoker sweep` does. Returns what `vpoker sweep --json` prints."""
    job = prepare_sweep(load_sweep(spec), Output(out))
    with executor_for(Cluster(workers, scheduler)) as executor:
        return run_steps(job, executor).to_json()
