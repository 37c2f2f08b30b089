"""The Prefect server: the user's if one is set, otherwise our own on loopback.

Prefect's own temporary server outlives a killed driver. Ours holds a pipe from its parent, and exits
when the pipe closes.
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
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import filelock
import httpx
from prefect.client.orchestration import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

from pipeline.errors import RunError

_HOST = "127.0.0.1"
_PROGRAM = Path(__file__).with_name("server_process.py")

log = logging.getLogger(__name__)


@contextmanager
def prefect_api(port: int | None = None, database: Path | None = None) -> Iterator[Callable[[], str]]:
    """Yields a function that waits until the server answers, and returns its address.

    Without a `database` the server is a temporary one, with no UI and no scheduler.
    """
    if users_url := get_current_settings().api.url:
        _check_reachable(users_url)
        yield lambda: str(users_url)
        return
    port = _free_port(port or 0)
    url = f"http://{_HOST}:{port}/api"
    home = get_current_settings().home
    home.mkdir(parents=True, exist_ok=True)
    # Two servers that set up one new database at once both fail.
    starting = filelock.FileLock(home / "vpoker-starting.lock")
    log.info("Starting a%s Prefect server on %s.", "" if database else " temporary", _HOST)
    with tempfile.TemporaryFile() as output, temporary_settings({PREFECT_API_URL: url}):
        starting.acquire()
        server = subprocess.Popen(
            [sys.executable, "-P", str(_PROGRAM), _HOST, str(port), "lasting" if database else "temporary"],
            env={**_server_settings(url, database, home), **os.environ},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,  # Ctrl-C must leave it time to record how the flow ended.
        )
        try:
            yield functools.partial(_wait_until_healthy, server, url, output, starting)
        finally:
            if not starting.is_locked and server.poll() is None:  # Send what is queued while it listens.
                APILogWorker.drain_all(timeout=5, at_exit=False)
                EventsWorker.drain_all(timeout=5, at_exit=False)
            starting.release(force=True)
            _stop(server)


def _server_settings(url: str, database: Path | None, home: Path) -> dict[str, str]:
    if not database:
        return {"PREFECT_UI_ENABLED": "false"}
    return {
        "PREFECT_API_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{database}",
        "PREFECT_UI_API_URL": url,
        "PREFECT_UI_STATIC_DIRECTORY": str(home / f"vpoker-ui-{httpx.URL(url).port}"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    }


def _free_port(port: int) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((_HOST, port))
        except OSError as error:
            raise RunError(
                f"cannot listen on port {port}: {error.strerror}. Choose another with --port, "
                "or set PREFECT_API_URL to use a server that is running."
            ) from error
        return int(probe.getsockname()[1])


def _wait_until_healthy(
    server: subprocess.Popen[bytes], url: str, output: IO[bytes], starting: filelock.BaseFileLock
) -> str:
    deadline = time.monotonic() + get_current_settings().server.ephemeral.startup_timeout_seconds
    with httpx.Client(trust_env=False) as http:
        while server.poll() is None and time.monotonic() < deadline:
            try:
                http.get(f"{url}/health").raise_for_status()
            except httpx.HTTPError:
                time.sleep(0.1)
            else:
                starting.release()
                return url
    output.seek(0)
    last_words = output.read().decode(errors="replace").strip().rpartition("\n")[2] or "it took too long"
    raise RunError(f"the Prefect server did not start: {last_words}. `--local` works without it.")


def _stop(server: subprocess.Popen[bytes]) -> None:
    try:
        server.communicate(timeout=10)  # This closes the pipe.
    except subprocess.TimeoutExpired:
        server.kill()
        server.wait()


def _check_reachable(url: str) -> None:
    try:
        with get_client(sync_client=True) as client:
            client.api_version()
    except Exception as error:
        raise RunError(
            f"cannot use the Prefect server at {url}: {str(error).splitlines()[0] if str(error) else repr(error)}. "
            "Start it, check PREFECT_API_AUTH_STRING, or unset PREFECT_API_URL to use a temporary one."
        ) from error
