"""A job as a Prefect flow: each step is one coarse task that fans out plain Dask futures."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from typing import TypeVar

from prefect import flow, task
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.cache_policies import NO_CACHE

from pipeline.batch.summary import Summary
from pipeline.units.protocols import Executor, Work

T = TypeVar("T")

_MOST_CHANGES_SHOWN = 1_000

log = logging.getLogger(__name__)


def run_as_flow(work: Work[T], executor: Executor) -> T:
    return flow(name=f"vpoker-{work.name}", persist_result=False)(lambda: run_steps(work, executor))()


def run_steps(work: Work[T], executor: Executor) -> T:
    """Call this inside a flow."""
    result = work(executor, _as_task)
    if isinstance(result, Summary):
        try:
            _attach(work.name, result)
        except Exception as error:  # The run is published; losing the server now must not say otherwise.
            log.warning("The summary could not be attached to the Prefect run: %s", error)
    return result


def _as_task(name: str, action: Callable[[], T]) -> T:
    return task(name=name, cache_policy=NO_CACHE, persist_result=False)(lambda: action())()


def _attach(name: str, summary: Summary) -> None:
    text = "\n".join([summary.to_text(), *summary.warnings])
    # Indented, it is a code block, so that nothing in a user's names is taken as Markdown.
    create_markdown_artifact("\n".join(f"    {line}" for line in text.splitlines()), key=f"vpoker-{name}-summary")
    if summary.changes is not None:
        create_table_artifact(list(map(asdict, summary.changes[:_MOST_CHANGES_SHOWN])), key=f"vpoker-{name}-changes")
