"""`vpoker run` and `vpoker schedule`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from pipeline.batch.settings import OPTIONAL_PARTS, Cluster, Output, RunRequest
from pipeline.cli.options import (
    Form,
    cluster_options,
    hint_options,
    json_option,
    option_group,
    output_options,
    rules_option,
)
from pipeline.cli.output import print_json
from pipeline.cli.program import Command
from pipeline.errors import InputError
from pipeline.high_low.rules import Rules
from pipeline.load.hints import Hints

if TYPE_CHECKING:
    from flows.orchestrate import Work
    from pipeline.batch.job import Job

T = TypeVar("T")

MAX_DEAL_PARTITIONS = 1024


def _request(
    paths: tuple[str, ...],
    parts: tuple[str, ...],
    all_parts: bool,
    deal_partitions: int | None,
    hints: Hints,
    rules: Rules,
) -> RunRequest:
    named = tuple(name.strip() for listed in parts for name in listed.split(",") if name.strip())
    return RunRequest(paths, (*named, *OPTIONAL_PARTS) if all_parts else named, deal_partitions, hints, rules)


_request_group = option_group(
    "request",
    _request,
    click.argument("paths", nargs=-1, metavar="[PATH]..."),
    click.option("--with", "parts", multiple=True, metavar="PARTS", help=f"Add parts: {', '.join(OPTIONAL_PARTS)}."),
    click.option("--all", "all_parts", is_flag=True, help="Add every part."),
    rules_option,
    click.option(
        "--deal-partitions",
        type=click.IntRange(1, MAX_DEAL_PARTITIONS),
        metavar="N",
        help="Split each game's deals N ways.  [default: where it pays]",
    ),
)


def _request_options(command: Callable[..., Any]) -> Callable[..., Any]:
    return hint_options(_request_group(command))


@click.command(cls=Command)
@_request_options
@output_options()
@cluster_options
@json_option
def run(request: RunRequest, output: Output, cluster: Cluster, form: Form) -> None:
    """Compute paytables into Parquet, with Prefect on Dask.

    Each PATH is a file, a folder, a catalogue id or shorthand. With none, the whole catalogue is computed.
    """
    from pipeline.batch.run_job import prepare_run

    publish(prepare_run(request, output), cluster, form)


def publish(job: Job, cluster: Cluster, form: Form) -> None:
    summary = perform(job, cluster)
    if form == Form.JSON:
        print_json(summary.to_json())
    else:
        print(summary.to_text())


def perform(work: Work[T], cluster: Cluster) -> T:
    if cluster.local:
        from pipeline.batch.job import directly
        from pipeline.units.executors import local_executor

        with local_executor(cluster.workers) as executor:
            return work(executor, directly)
    from flows.orchestrate import launch

    return launch(work, cluster)


@click.command(cls=Command)
@_request_options
@click.option("--cron", required=True, metavar="EXPR", help='When to run: "0 2 * * *" is 2:00 each night.')
@click.option("--timezone", default="UTC", show_default=True, metavar="TZ", help="Such as America/Los_Angeles.")
@click.option("--keep", type=click.IntRange(min=1), default=30, show_default=True, help="Scheduled runs to keep.")
@click.option("--sweep", "sweeps", multiple=True, metavar="SPEC", help="Also recompute this sweep.")
@click.option("--retry-delay", type=click.IntRange(min=0), default=60, show_default=True, help="In seconds.")
@click.option("--port", type=click.IntRange(0, 65535), default=4200, show_default=True, help="Of our own server.")
@output_options("outputs/nightly")
@cluster_options
def schedule(
    request: RunRequest,
    cron: str,
    timezone: str,
    keep: int,
    sweeps: tuple[str, ...],
    retry_delay: int,
    port: int,
    output: Output,
    cluster: Cluster,
) -> None:
    """Recompute on a schedule, until stopped.

    Uses the Prefect server at PREFECT_API_URL, or else starts its own on loopback.
    """
    from pipeline.batch.nightly import Nightly
    from pipeline.store.location import Location

    if "-" in request.paths:
        raise InputError("a schedule rereads its paytables, so they cannot come from standard input.")
    # Scheduled runs may start in another folder.
    request = replace(request, paths=tuple(map(_absolute, request.paths)))
    nightly = Nightly(
        request,
        replace(output, out=Location.of(output.out).url, scheduled=True),
        cluster,
        keep,
        retry_delay,
        tuple(map(_absolute, sweeps)),
    )
    nightly.prepare()

    from flows.schedule import serve

    serve(nightly, cron, timezone, port)


def _absolute(source: str) -> str:
    is_path = Path(source).exists() or Path(source.rpartition("#")[0] or source).is_file()
    return str(Path(source).absolute()) if is_path else source
