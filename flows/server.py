"""The Prefect server: the user's if one is set, otherwise our own, on loopback and behind a password.

Prefect's own temporary server migrates the user's database, and outlives a killed driver. Ours has a database of
its own, holds a pipe from its parent, and exits when the pipe closes.

Prefect is imported late here, so that the server and this process load it side by side.
"""

import functools
import logging
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

from pipeline.errors import RunError
from pipeline.runs.settings import Cluster
from pipeline.spelling import option
from pipeline.units.protocols import Work

from .environment import LOOPBACK, without_prefects_settings

T = TypeVar("T")

_PROGRAM = Path(__file__).with_name("server_process.py")

log = logging.getLogger(__name__)


class _Server(NamedTuple):
    process: subprocess.Popen[bytes]
    url: str
    password: str
    output: IO[bytes]

    def said(self) -> list[str]:
        self.output.seek(0)
        return self.output.read().decode(errors="replace").strip().splitlines()


def launch_flow(work: Work[T], cluster: Cluster) -> T:
    """Run some work as a flow. The server takes longest, so it starts before Dask or Prefect is even imported."""
    with prefect_api() as wait_for_api:
        from .cluster import executor_for

        with executor_for(cluster) as executor:
            from .orchestrate import run_as_flow

            wait_for_api()
            return run_as_flow(work, executor)


@contextmanager
def prefect_api(port: int = 0, database: Path | None = None) -> Iterator[Callable[[], str]]:
    """Yields a function that waits until the server answers, and returns its address.

    Without a `database` the server is a temporary one, in memory, with no UI and no scheduler.
    """
    with ExitStack() as own:
        start = functools.cache(lambda: own.enter_context(_started(port, database)))
        if not (database or os.environ.get("PREFECT_API_URL")):
            start()  # A profile may yet name a server, but to read it we must wait for Prefect to load.
        from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, get_current_settings, temporary_settings

        if users_url := get_current_settings().api.url:
            own.close()
            _check_reachable(users_url)
            yield lambda: str(users_url)
            return
        server = start()
        log.info("Starting a%s Prefect server on %s.", "" if database else " temporary", LOOPBACK)
        own.callback(_send_what_is_queued, server)
        with temporary_settings({PREFECT_API_URL: server.url, PREFECT_API_AUTH_STRING: server.password}):
            seconds = get_current_settings().server.ephemeral.startup_timeout_seconds
            yield functools.partial(_wait_until_ready, server, seconds, database)


@contextmanager
def _started(port: int, database: Path | None) -> Iterator[_Server]:
    port = _free_port(port)
    url, password = f"http://{LOOPBACK}:{port}/api", _password(database)
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [sys.executable, "-P", str(_PROGRAM), LOOPBACK, str(port), "lasting" if database else "temporary"],
            env=without_prefects_settings() | _server_settings(port, password, database and database.resolve()),
            cwd=_PROGRAM.parent,  # Prefect would also read settings from files in the user's folder.
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            yield _Server(process, url, password, output)
        finally:
            try:
                with suppress(subprocess.TimeoutExpired):
                    process.communicate(timeout=10)  # This closes the pipe.
            finally:
                process.kill()
                process.wait()


def password_file(database: Path) -> Path:
    return database.with_suffix(".password")


def _password(database: Path | None) -> str:
    """Whoever can call a Prefect server can run code as its user. A lasting one keeps its password, for the UI."""
    password = os.environ.get("PREFECT_SERVER_API_AUTH_STRING")
    if database and not password and password_file(database).exists():
        password = password_file(database).read_text().strip()
    password = password or f"vpoker:{secrets.token_urlsafe(24)}"
    if database:
        with tempfile.NamedTemporaryFile("w", dir=database.parent, delete=False) as private:  # Only we can read it.
            private.write(password)
        Path(private.name).replace(password_file(database))
    return password


def _server_settings(port: int, password: str, database: Path | None) -> dict[str, str]:
    settings = {
        "PREFECT_SERVER_API_AUTH_STRING": password,
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": f"http://{LOOPBACK}:{port},http://localhost:{port}",
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{database or ':memory:'}",
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",  # The program does that, to report a failure plainly.
        # We use no blocks, and registering them would rewrite a file that the user's own server keeps.
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    }
    if not database:
        return settings | {"PREFECT_SERVER_UI_ENABLED": "false"}
    return settings | {
        "PREFECT_SERVER_UI_API_URL": f"http://{LOOPBACK}:{port}/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(database.with_name(f"vpoker-ui-{port}")),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_SERVICES_SCHEDULER_RECENT_DEPLOYMENTS_LOOP_SECONDS": "1",  # A new schedule starts at once.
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


def _wait_until_ready(server: _Server, seconds: int, database: Path | None) -> str:
    """The server says so itself. An answer on its port could be from another program that took the port first."""
    deadline = time.monotonic() + seconds
    while server.process.poll() is None:
        if "ready" in server.said():
            return server.url
        if time.monotonic() > deadline:
            raise RunError(
                f"the Prefect server did not start within {seconds} s. "
                "Raise PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS."
            )
        time.sleep(0.05)
    cause = server.said()[-1] if server.said() else f"exit code {server.process.returncode}"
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
            client.read_flows(limit=1)  # Unlike a health check it needs the password, and Prefect Cloud has it too.
    except Exception as error:
        raise RunError(
            f"cannot use the Prefect server at {url}: {str(error).splitlines()[0] if str(error) else repr(error)}. "
            "Start it, check PREFECT_API_AUTH_STRING, or unset PREFECT_API_URL to use a temporary one."
        ) from error
