"""A job as a Prefect flow: each step is one coarse task that fans out plain Dask futures.

`run_flow` and `sweep_flow` are for other Prefect code to call or deploy.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import TypeVar

from prefect import flow, task
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.cache_policies import NO_CACHE

from pipeline.questions.sweep.spec import load_sweep
from pipeline.results import Row
from pipeline.runs.run_job import run_work
from pipeline.runs.settings import Cluster, Output, RunRequest
from pipeline.runs.summary import PublishedRun
from pipeline.runs.sweep_job import prepare_sweep
from pipeline.store.folders import DEFAULT_OUT
from pipeline.units.protocols import Executor, Work

from .cluster import executor_for

T = TypeVar("T")

_MOST_CHANGES_SHOWN = 1_000

log = logging.getLogger(__name__)


def run_as_flow(work: Work[T], executor: Executor) -> T:
    return flow(name=f"vpoker-{work.name}", persist_result=False)(lambda: run_steps(work, executor))()


def run_steps(work: Work[T], executor: Executor) -> T:
    """Call this inside a flow."""
    result = work(executor, _as_task)
    if isinstance(result, PublishedRun):
        try:
            _attach(work.name, result)
        except Exception as error:  # The run is published; losing the server now must not say otherwise.
            log.warning("The summary could not be attached to the Prefect run: %s", error)
    return result


def _as_task(name: str, action: Callable[[], T]) -> T:
    return task(name=name, cache_policy=NO_CACHE, persist_result=False)(lambda: action())()


def _attach(name: str, published: PublishedRun) -> None:
    text = "\n".join([published.text, *published.warnings])
    # Indented, it is a code block, so that nothing in a user's names is taken as Markdown.
    create_markdown_artifact("\n".join(f"    {line}" for line in text.splitlines()), key=f"vpoker-{name}-summary")
    if published.changes is not None:
        create_table_artifact(list(map(asdict, published.changes[:_MOST_CHANGES_SHOWN])), key=f"vpoker-{name}-changes")


def _in_this_flow(job: Work[PublishedRun], cluster: Cluster) -> Row:
    with executor_for(cluster) as executor:
        return dict(run_steps(job, executor).to_dict())


@flow(name="vpoker-run")
def run_flow(
    paths: Sequence[str] = (),
    out: str = DEFAULT_OUT,
    parts: Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    skip: Sequence[str] = (),
) -> Row:
    """What `vpoker run` does. Returns what `vpoker run --json` prints."""
    job = run_work(RunRequest(tuple(paths), tuple(parts), skip=tuple(skip)), Output(out))
    return _in_this_flow(job, Cluster(workers, scheduler))


@flow(name="vpoker-sweep")
def sweep_flow(spec: str, out: str = DEFAULT_OUT, workers: int | None = None, scheduler: str | None = None) -> Row:
    """What `vpoker sweep` does. Returns what `vpoker sweep --json` prints."""
    job = prepare_sweep(load_sweep(spec), Output(out))
    return _in_this_flow(job, Cluster(workers, scheduler))
