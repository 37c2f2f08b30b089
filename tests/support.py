"""Running the command and its servers, as a user would."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import psutil
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
DATA = ROOT / "tests" / "data"
JACKS = "jacks-or-better/9-6"
INPUTS = [JACKS, "jacks-or-better/8-5", "deuces-wild/25-15-9-5-3-2"]
MANY_UNITS = [*INPUTS, "--deal-partitions", 6]
OFTEN = "* * * * * */5"  # In cron, a sixth field counts seconds.
QUICK = {  # For a schedule and its server.
    "PREFECT_RUNNER_POLL_FREQUENCY": "1",
    "PREFECT_SERVER_SERVICES_SCHEDULER_RECENT_DEPLOYMENTS_LOOP_SECONDS": "1",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
}
ULTIMATE_X = "ultimate-x/jacks-or-better/8-6/3-play"
JACKS_PAYS = {
    "Royal Flush": 800,
    "Straight Flush": 50,
    "Four of a Kind": 25,
    "Full House": 9,
    "Flush": 6,
    "Straight": 4,
    "Three of a Kind": 3,
    "Two Pair": 2,
    "Jacks or Better": 1,
}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def ordinary_catalogue():
    from pipeline.read.catalogue import catalogue

    return [paytable for paytable in catalogue() if not paytable.feature]


def write_paytable(path, head="", changes=None):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    pays = "".join(f'"{hand}" = {pay}\n' for hand, pay in {**JACKS_PAYS, **(changes or {})}.items())
    path.write_text(f"{head}\n[pays]\n{pays}")
    return str(path)


def call(*arguments, stdin=None):
    """A command's stdout, in this process. Errors are raised."""
    from pipeline.cli.commands import vpoker

    result = CliRunner().invoke(vpoker, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def call_json(*arguments, stdin=None):
    return json.loads(call(*arguments, "--json", stdin=stdin))


def vpoker(*arguments, expect=0, **options):
    """The real program."""
    done = subprocess.run([BIN / "vpoker", *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == expect, done.stderr
    assert "Traceback" not in done.stderr
    return done


def stored(folder, table):
    return pq.read_table(Path(folder) / table).drop_columns("run_id")


def same_tables(first, second, tables=("paytables", "returns", "hit_frequencies", "strategy")):
    return all(stored(first, table).equals(stored(second, table)) for table in tables)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.1)
    return result


def wait_for_units(count=2):
    wait_until(lambda: len(list(Path("outputs").glob("runs/*/_work/*.receipt"))) >= count)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def program(name, advice):
    """The path of a program that CI must have, and other machines may lack."""
    found = shutil.which(name, path=f"{ROOT / '.tools' / 'bin'}{os.pathsep}{os.environ['PATH']}")
    if not found and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed: {advice}")
    assert found, f"CI must install {name}"
    return found


class Process:
    """A program in its own process group, which ends with the test."""

    def __init__(self, *command, log, env=None, cwd=None):
        self.log = Path(log)
        with self.log.open("w") as output:
            self.popen = psutil.Popen(
                list(map(str, command)),
                stdout=output,
                stderr=output,
                stdin=subprocess.PIPE,
                env={**os.environ, "PYTHONPATH": str(ROOT / "tests/quick_start"), **(env or {})},
                cwd=cwd,
                start_new_session=True,
            )

    @property
    def output(self):
        return self.log.read_text()

    def family(self):
        return [self.popen, *self.popen.children(recursive=True)] if is_alive(self.popen) else []

    def listening_addresses(self):
        addresses = set()
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                addresses |= {c.laddr.ip for c in process.net_connections() if c.status == psutil.CONN_LISTEN}
        return addresses

    def kill(self):
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.popen.wait()
        self.popen.stdin.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


@contextmanager
def answering(answer):
    """A web server on loopback. `answer` gives the status and body for a path, and `messages` has each request's."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null"))
            status, body = answer(self.path)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_HEAD = do_POST  # noqa: N815 - the library names them.

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.messages, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class PrefectServer(Process):
    """Stands for the user's own. It is the program behind our temporary server, which starts in a third of the time."""

    def __init__(self, home):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}/api"
        command = [sys.executable, "-P", ROOT / "flows/server_process.py", "127.0.0.1", port, "temporary"]
        env = {"PREFECT_HOME": str(home), "PREFECT_SERVER_DATABASE_CONNECTION_URL": "sqlite+aiosqlite:///:memory:"}
        super().__init__(*command, log=home / "log", env=env)
        wait_until(lambda: is_listening(port), 180)

    def find(self, what, **filters):
        return httpx.post(f"{self.url}/{what}/filter", json=filters, trust_env=False).raise_for_status().json()


class DaskCluster:
    """A scheduler and workers as separate programs, each in a folder of its own."""

    def __init__(self, folder, *options, protocol="tcp", **launch):
        self.folder, self.options, self.processes, port = Path(folder), options, [], free_port()
        self.address = f"{protocol}://127.0.0.1:{port}"
        self.scheduler = self._start("scheduler", "--port", port, "--protocol", protocol, **launch)
        wait_until(lambda: is_listening(port))

    def add_worker(self, *options, wait=False, **launch):
        worker = self._start("worker", self.address, "--nthreads", 1, "--no-nanny", *options, **launch)
        wait_until(lambda: not wait or "Registered to" in worker.output)
        return worker

    def remove_workers(self):
        for worker in self.processes[1:]:
            worker.kill()

    def _start(self, role, *arguments, python=sys.executable, env=None):
        home = self.folder / f"{role}-{len(self.processes)}"
        home.mkdir(parents=True)
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [python, "-m", "dask", role, *arguments, *loopback, *self.options]
        env = {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "false", **(env or {})}
        self.processes.append(Process(*command, log=home / "log", env=env, cwd=home))
        return self.processes[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()


def sheets(page):
    """How many sheets of paper a browser's page prints on."""
    return len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))


class WebApp(Process):
    def __init__(self, folder):
        self.out = folder / "outputs"
        super().__init__(BIN / "vpoker", "serve", "--no-browser", "--port", 0, "--out", self.out, log=folder / "log")
        self.url = wait_until(lambda: re.search(r"http://\S+/", self.output))[0]
