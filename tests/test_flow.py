"""The real flow on real Prefect servers and Dask clusters, and every way that it can be cut short."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil
import pytest

import flows
from pipeline import RunError
from tests.support import (
    BIN,
    INPUTS,
    JACKS,
    MANY_UNITS,
    DaskCluster,
    Process,
    answering,
    call_json,
    free_port,
    is_alive,
    same_tables,
    vpoker,
    wait_for_units,
    wait_until,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def last_good():
    return Path(call_json("run", "--local", JACKS)["path"])


def start_run(*options, command=(BIN / "vpoker",), env=None):
    return Process(*command, "run", *MANY_UNITS, *options, log="run.log", env=env)


def errors(process):
    assert "Traceback" not in process.output
    return [line for line in process.output.splitlines() if line.startswith("Error")]


def assert_resumes(last_good, expected):
    assert Path("outputs/latest").resolve() == last_good
    assert call_json("query", "SELECT count(*) AS n FROM strategy") == [{"n": 134_459}]
    summary = call_json("run", *MANY_UNITS, "--local")
    assert summary["units"]["returns"]["reused"] >= 2
    assert same_tables("outputs/latest", expected)
    assert call_json("query", "SELECT DISTINCT run_id FROM strategy") == [{"run_id": summary["run_id"]}]
    assert len(list(Path("outputs/runs").iterdir())) == 2


def test_the_default_run_needs_no_server_or_proxy_and_stays_on_loopback(expected):
    users_database = Path("home/prefect.db")
    users_database.parent.mkdir()
    users_database.write_text("from another version of Prefect")
    dead_proxy = f"http://127.0.0.1:{free_port()}"
    office = {"PREFECT_HOME": "home", "HTTP_PROXY": dead_proxy, "ALL_PROXY": dead_proxy.replace("http", "socks")}
    office["NO_PROXY"] = office["no_proxy"] = "intranet, fd00::/8,[::1]:80,10.0.0.0/8"
    office["PREFECT_SERVER_API_BASE_PATH"] = "/theirs"
    Path("prefect.toml").write_text("[server.api]\nbase_path = '/theirs'")
    with start_run("--workers", 2, env=office) as run:
        wait_for_units()
        family, addresses = run.family(), run.listening_addresses()
        (server,) = (process for process in family if "temporary" in process.cmdline())
        assert (
            httpx.post(f"http://127.0.0.1:{server.cmdline()[-2]}/api/flows/filter", trust_env=False).status_code == 401
        )
        assert run.popen.wait() == 0, run.output
    assert addresses == {"127.0.0.1"}
    assert "vpoker query" in run.output
    assert "Warning" not in run.output
    assert [(file, file.read_text()) for file in Path("home").iterdir()] == [
        (users_database, "from another version of Prefect")
    ]
    assert not errors(run)
    assert same_tables("outputs/latest", expected)
    wait_until(lambda: not any(map(is_alive, family)), 10)


def test_the_exported_flow_attaches_its_summary_to_the_users_server(prefect, expected):
    run_id = flows.run_flow(INPUTS, workers=1)["run_id"]
    assert any(run_id in str(artifact["data"]) for artifact in prefect.find("artifacts"))
    assert same_tables("outputs/latest", expected)


def test_a_users_script_runs_once_and_may_have_its_own_flows(prefect):
    Path("flows").mkdir()
    Path("flows/__init__.py").write_text("GREETING = 'begun'")
    Path("mine.py").write_text(
        "import flows, os, pipeline\nprint(flows.GREETING)\nbefore = set(os.environ)\n"
        f"pipeline.run({JACKS!r}, workers=1)\n"
        "assert not [name for name in os.environ.keys() - before if 'THREADS' in name or 'HASH' in name]"
    )
    assert subprocess.check_output([sys.executable, "mine.py"], text=True).count("begun") == 1
    assert len(call_json("runs")) == 1


def test_a_server_named_only_in_prefects_settings_is_used_and_ours_is_stopped(prefect, monkeypatch):
    from flows.server import prefect_api

    monkeypatch.delenv("PREFECT_API_URL")
    before = set(psutil.Process().children())
    with prefect_api() as wait_for_api:
        assert wait_for_api() == prefect.url
        assert set(psutil.Process().children()) <= before


def test_a_server_is_checked_by_a_call_that_prefect_cloud_has_too():
    from prefect.settings import PREFECT_API_URL, temporary_settings

    from flows.server import prefect_api

    with answering(lambda path: (200, b"[]") if path == "/ours/flows/filter" else (404, b"{}")) as cloud:
        with temporary_settings({PREFECT_API_URL: f"{cloud.url}/ours"}), prefect_api() as wait_for_api:
            assert wait_for_api() == f"{cloud.url}/ours"
        refused = pytest.raises(RunError, match=r"cannot use the Prefect server at \S+/theirs")
        with temporary_settings({PREFECT_API_URL: f"{cloud.url}/theirs"}), refused, prefect_api():
            pass


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_scheduler(prefect, expected, last_good, tmp_path, how):
    with DaskCluster(tmp_path / "cluster") as cluster:
        cluster.add_worker()
        with start_run("--scheduler", cluster.address, "--cluster-timeout", 10) as run:
            wait_for_units()
            cluster.scheduler.popen.send_signal(how)
            assert run.popen.wait(35) == 1
    (message,) = errors(run)
    assert "lost the Dask scheduler" in message
    assert_resumes(last_good, expected)


def test_a_killed_driver_leaves_no_orphan(expected, last_good):
    with start_run("--workers", 2) as run:
        wait_for_units()
        family = run.family()
        run.popen.kill()
        assert len(family) >= 4  # The driver, a Prefect server and two workers.
        wait_until(lambda: not any(map(is_alive, family)), 20)
    assert_resumes(last_good, expected)


# Windows has no signal masks, and no process groups to keep the server from Ctrl-C.
AS_ON_WINDOWS = """
import signal, subprocess
del signal.pthread_sigmask
start = subprocess.Popen.__init__
subprocess.Popen.__init__ = lambda *arguments, start_new_session=False, **options: start(*arguments, **options)
from pipeline.cli import main
main()
"""


@pytest.mark.parametrize("where", ["cluster", "cluster as on Windows", "local"])
def test_ctrl_c(request, expected, last_good, where):
    if where == "cluster":
        request.getfixturevalue("prefect")
    command = [sys.executable, "-c", AS_ON_WINDOWS] if "Windows" in where else [BIN / "vpoker"]
    with start_run(*(["--local"] if where == "local" else ["--workers", 1]), command=command) as run:
        wait_for_units()
        family = run.family()
        os.killpg(run.popen.pid, signal.SIGINT)
        assert run.popen.wait(30) == 1
        wait_until(lambda: not any(map(is_alive, family)), 10)
    (message,) = errors(run)
    assert "interrupted" in message
    assert_resumes(last_good, expected)


def file_size_limit(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def test_a_report_that_does_not_fit_is_not_announced(last_good):
    done = vpoker("run", JACKS, "--local", **file_size_limit(1_000_000))
    assert "The report could not be built" in done.stderr
    assert "index.html" not in done.stdout
    assert call_json("latest")["report"] is None
    assert not Path("outputs/latest/report").exists()


def test_a_full_disk_and_fresh(last_good):
    failed = vpoker("run", JACKS, "--local", expect=1, **file_size_limit(100_000))
    assert "Free some disk space" in failed.stderr.splitlines()[-1]
    assert Path("outputs/latest").resolve() == last_good
    assert list(Path("outputs/runs").absolute().iterdir()) == [last_good]
    with start_run("--local"):
        wait_for_units()
    assert call_json("run", *MANY_UNITS, "--local", "--fresh")["units"]["returns"]["reused"] == 0


def test_two_runs_share_a_folder_while_queries_see_whole_runs(expected, last_good):
    command = [BIN / "vpoker", "run", *MANY_UNITS, "--local", "--fresh"]
    with Process(*command, log="a.log") as first, Process(*command, log="b.log") as second:
        while first.popen.poll() is None or second.popen.poll() is None:
            (row,) = call_json("query", "SELECT count(*) AS n, count(DISTINCT run_id) AS runs FROM strategy")
            assert row in ({"n": 134_459, "runs": 1}, {"n": 2 * 134_459 + 102_359, "runs": 1})
            time.sleep(0.2)
        assert (first.popen.returncode, second.popen.returncode) == (0, 0)
    _, *both = call_json("runs")
    assert [same_tables(run["path"], expected) for run in both] == [True, True]
    assert str(Path("outputs/latest").resolve()) == both[-1]["path"]
