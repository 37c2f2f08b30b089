"""The Prefect server: the user's if one is set, otherwise our own on loopback.

Prefect's own temporary server migrates the user's database, and outlives a killed driver. Ours has a database of
its own, holds a pipe from its parent, and exits when the pipe closes.

Prefect is imported late here, so that the server and this process load it side by side.
"""

import functools
import logging
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

import httpx

from flows.environment import LOOPBACK
from pipeline.errors import RunError
from pipeline.spelling import option

_PROGRAM = Path(__file__).with_name("server_process.py")

log = logging.getLogger(__name__)


class _Server(NamedTuple):
    process: subprocess.Popen[bytes]
    url: str
    output: IO[bytes]


@contextmanager
def prefect_api(port: int = 0, database: Path | None = None) -> Iterator[Callable[[], str]]:
    """Yields a function that waits until the server answers, and returns its address.

    Without a `database` the server is a temporary one, in memory, with no UI and no scheduler.
    """
    with ExitStack() as own:
        start = functools.cache(lambda: own.enter_context(_started(port, database)))
        if not (database or os.environ.get("PREFECT_API_URL")):
            start()  # A profile may yet name a server, but to read it we must wait for Prefect to load.
        from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

        if users_url := get_current_settings().api.url:
            own.close()
            _check_reachable(users_url)
            yield lambda: str(users_url)
            return
        server = start()
        log.info("Starting a%s Prefect server on %s.", "" if database else " temporary", LOOPBACK)
        own.callback(_send_what_is_queued, server)
        with temporary_settings({PREFECT_API_URL: server.url}):
            seconds = get_current_settings().server.ephemeral.startup_timeout_seconds
            yield functools.partial(_wait_until_healthy, server, seconds, database)


@contextmanager
def _started(port: int, database: Path | None) -> Iterator[_Server]:
    port = _free_port(port)
    url = f"http://{LOOPBACK}:{port}/api"
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [sys.executable, "-P", str(_PROGRAM), LOOPBACK, str(port), "lasting" if database else "temporary"],
            env={**os.environ, **_server_settings(url, database)},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            yield _Server(process, url, output)
        finally:
            try:
                with suppress(subprocess.TimeoutExpired):
                    process.communicate(timeout=10)  # This closes the pipe.
            finally:
                process.kill()
                process.wait()


def _server_settings(url: str, database: Path | None) -> dict[str, str]:
    settings = {
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{database or ':memory:'}",
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",  # The program does that, to report a failure plainly.
        # We use no blocks, and registering them would rewrite a file that the user's own server keeps.
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    }
    if not database:
        return settings | {"PREFECT_SERVER_UI_ENABLED": "false"}
    return settings | {
        "PREFECT_SERVER_UI_API_URL": url,
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(database.with_name(f"vpoker-ui-{httpx.URL(url).port}")),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    }


def _free_port(port: int) -> int:
    try:
        with socket.create_server((LOOPBACK, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise RunError(
            f"cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another with {option('port')}, "
            "or set PREFECT_API_URL to use a server that is running."
        ) from error


def _wait_until_healthy(server: _Server, seconds: int, database: Path | None) -> str:
    (process, url, output), deadline = server, time.monotonic() + seconds
    with httpx.Client(trust_env=False) as http:
        while process.poll() is None:
            try:
                http.get(f"{url}/health").raise_for_status()
                return url
            except httpx.HTTPError:
                if time.monotonic() > deadline:
                    raise RunError(
                        f"the Prefect server did not start within {seconds} s. "
                        "Raise PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS."
                    ) from None
                time.sleep(0.05)
    output.seek(0)
    cause = output.read().decode(errors="replace").strip().rpartition("\n")[2] or f"exit code {process.returncode}"
    remedy = f"{option('local', True)} works without it."
    if database:
        remedy = f"Its database, {database}, holds only Prefect's record of past nights, and may be removed."
    raise RunError(f"the Prefect server did not start: {cause.rstrip('.')}. {remedy}")


def _send_what_is_queued(server: _Server) -> None:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    if server.process.poll() is None:
        APILogWorker.drain_all(timeout=5, at_exit=False)
        EventsWorker.drain_all(timeout=5, at_exit=False)


def _check_reachable(url: str) -> None:
    from prefect.client.orchestration import get_client

    try:
        with get_client(sync_client=True) as client:
            client.api_version()
    except Exception as error:
        raise RunError(
            f"cannot use the Prefect server at {url}: {str(error).splitlines()[0] if str(error) else repr(error)}. "
            "Start it, check PREFECT_API_AUTH_STRING, or unset PREFECT_API_URL to use a temporary one."
        ) from error
