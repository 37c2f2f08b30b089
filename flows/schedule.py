"""The nightly flow, and serving it on a cron schedule."""

import asyncio
import hashlib
import os
import sys
import threading
from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import filelock
import psutil
from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.client.schemas.objects import FlowRun, State, StateType
from prefect.client.schemas.sorting import FlowRunSort
from prefect.runtime import deployment as deployment_of_run
from prefect.runtime import task_run
from prefect.schedules import Cron
from prefect.server.schemas.schedules import CronSchedule
from prefect.settings import get_current_settings
from prefect.states import Cancelled, Crashed
from prefect.types.entrypoint import EntrypointType

from pipeline.errors import InputError, RunError, quoted
from pipeline.runs.job import Job
from pipeline.runs.nightly import Nightly, change_message, failure_message, send
from pipeline.spelling import option, spelt_for
from pipeline.store.location import Location
from pipeline.store.publish import prune_scheduled

from .cluster import executor_for
from .orchestrate import run_steps
from .server import password_file, prefect_api

RETRIES = 2
_SERVED_BY = "VPOKER_SERVED_BY"  # The schedule's process id, for the runs that it starts.
_WEBHOOK = "VPOKER_NOTIFY"  # No parameter of the flow, as Prefect would store and show it.


def _telling(cause: str) -> Callable[..., None]:
    """A hook for a night that cannot speak for itself. The schedule's own process calls it."""

    def tell(flow: object, flow_run: FlowRun, state: object) -> None:
        _fail(flow_run.parameters["nightly"]["output"]["out"], cause)

    return tell


@flow(
    name="vpoker-nightly",
    on_crashed=[_telling("its process was killed.")],  # Perhaps for lack of memory.
    on_cancellation=[_telling("it was stopped. It is made up when the schedule starts again.")],
)
def nightly_flow(nightly: Nightly) -> None:
    """Reread every input and recompute. Bad input fails at once; anything else is tried again."""
    _end_with_schedule()
    retrying = task(name="recompute", retries=RETRIES, retry_delay_seconds=nightly.retry_seconds, cache_policy=NO_CACHE)
    try:
        _cancel_missed_nights()
        with spelt_for(nightly.front):
            for job in nightly.prepare():
                retrying(lambda job=job: _attempt(job, nightly))()
    except Exception as error:
        _fail(nightly.output.out, str(error))
        raise


def _attempt(job: Job, nightly: Nightly) -> None:
    """Only a retry takes over units, from the attempts before it."""
    job = replace(job, output=replace(job.output, fresh=task_run.run_count <= 1))
    with executor_for(nightly.cluster) as executor:
        published = run_steps(job, executor)
    print(published.text, *(f"Warning: {warning}" for warning in published.warnings), sep="\n", flush=True)
    _notify(change_message(nightly.output.out, published))
    prune_scheduled(job.store, nightly.keep)


def _fail(out: str, error: str) -> None:
    print(f"The scheduled run failed, and `latest` is still the last good run:\n{error}", file=sys.stderr, flush=True)
    _notify(failure_message(out, error))


def _notify(message: dict[str, Any] | None) -> None:
    if message and (webhook := os.environ.get(_WEBHOOK)):
        send(webhook, message)


def serve(nightly: Nightly, cron: str, timezone: str, port: int, webhook: str | None) -> None:
    """Run the schedule until stopped."""
    next_runs = _next_runs(cron, timezone)
    out = Location.of(nightly.output.out)
    name = f"nightly-{hashlib.sha256(out.url.encode()).hexdigest()[:8]}"
    settings = get_current_settings()
    home = settings.home
    home.mkdir(parents=True, exist_ok=True)
    database = home / f"vpoker-{name}.db"
    try:  # The operating system frees this lock when its holder dies.
        lock = filelock.FileLock(database.with_suffix(".lock")).acquire(blocking=False)
    except filelock.Timeout:
        remedy = f"Stop it, or choose another {option('out')}."
        raise RunError(f"another schedule is already writing to {out}. {remedy}") from None
    with lock, prefect_api(port, database) as wait_for_api:
        api = wait_for_api()
        os.environ.update({_SERVED_BY: str(os.getpid()), _WEBHOOK: webhook or ""})
        # A run that died with an earlier schedule would otherwise show as running for ever.
        if killed := _nights(name, state={"type": {"any_": ["RUNNING", "PENDING", "CANCELLING"]}}):
            _end_nights(killed, Crashed(message="Its schedule was killed."))
            _fail(nightly.output.out, "an earlier schedule was killed while it ran.")
        if _make_up_stopped_night(name, nightly):
            print("The last night did not finish, and is made up now.")
        print(f"Recomputing into {out} on the schedule {cron!r} ({timezone}), keeping {nightly.keep} runs.")
        print("Next runs:", *(f"  {moment:%Y-%m-%d %H:%M:%S %Z}" for moment in next_runs), sep="\n")
        print(f"Prefect UI: {get_current_settings().ui_url or api.removesuffix('/api')}")
        if not settings.api.url:
            print(f"It asks for the password that is in {password_file(database)}")
        print("Stop with Ctrl-C. Of the nights that pass meanwhile, at most one is made up.", flush=True)
        nightly_flow.serve(
            name=name,
            description=f"Recomputes into {out}.",
            schedule=Cron(cron, timezone=timezone),
            parameters={"nightly": asdict(nightly)},
            # One at a time, counted in this process: a limit kept on the server stays taken by a killed run.
            limit=1,
            entrypoint_type=EntrypointType.MODULE_PATH,
            print_starting_message=False,
        )


def _next_runs(cron: str, timezone: str) -> list[datetime]:
    try:
        zone = ZoneInfo(timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"unknown time zone {quoted(timezone)}. Use a name such as America/Los_Angeles.") from None
    try:
        moments = asyncio.run(CronSchedule(cron=cron, timezone=timezone).get_dates(n=3))
    except ValueError:
        moments = []
    if not moments:
        example = '"0 2 * * *" is 2:00 each night.'
        raise InputError(f"{quoted(cron)} is not a cron schedule that ever fires. {example}")
    return [moment.astimezone(zone) for moment in moments]


def _make_up_stopped_night(name: str, nightly: Nightly) -> bool:
    for last in _nights(name, start_time={"is_null_": False})[:1]:
        if last.deployment_id and last.state_type in (StateType.CANCELLED, StateType.CRASHED):
            with get_client(sync_client=True) as client:
                client.create_flow_run_from_deployment(last.deployment_id, parameters={"nightly": asdict(nightly)})
            return True
    return False


def _cancel_missed_nights() -> None:
    """Nights fall due while the schedule is dead, the machine sleeps or a run is slow. This run does for them all."""
    if name := deployment_of_run.name:
        due = _nights(name, state={"type": {"any_": ["SCHEDULED"]}}, expected_start_time={"before_": datetime.now(UTC)})
        _end_nights(due, Cancelled(message="Missed, and made up by one run."))


def _nights(name: str, **conditions: object) -> list[FlowRun]:
    """Those of the schedule `name` that meet the conditions of a `FlowRunFilter`, the last to start first."""
    with get_client(sync_client=True) as client:
        return client.read_flow_runs(
            deployment_filter=DeploymentFilter.model_validate({"name": {"any_": [name]}}),
            flow_run_filter=FlowRunFilter.model_validate(conditions),
            sort=FlowRunSort.START_TIME_DESC,
        )


def _end_nights(nights: list[FlowRun], state: State[Any]) -> None:
    with get_client(sync_client=True) as client:
        for night in nights:
            client.set_flow_run_state(night.id, state.fresh_copy(), force=True)


def _end_with_schedule() -> None:
    """A run must not outlive a killed schedule, or it could overlap the next one's."""
    if _SERVED_BY not in os.environ:
        return

    def watch(schedule: psutil.Process) -> None:
        while schedule in psutil.Process().parents():
            threading.Event().wait(0.5)
        os._exit(1)

    threading.Thread(target=watch, args=[psutil.Process(int(os.environ[_SERVED_BY]))], daemon=True).start()
