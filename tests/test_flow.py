"""The real flow on real Prefect servers and Dask clusters, and every way that it can be cut short."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import (
    BIN,
    JACKS,
    ROOT,
    DaskCluster,
    Process,
    call_json,
    free_port,
    is_alive,
    program,
    same_tables,
    vpoker,
    wait_until,
)

pytestmark = pytest.mark.slow

INPUTS = [JACKS, "jacks-or-better/8-5", "deuces-wild/25-15-9-5-3-2"]
MANY_UNITS = [*INPUTS, "--deal-partitions", 12]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return call_json("run", "--local", *INPUTS, "--out", tmp_path_factory.mktemp("expected"))["path"]


@pytest.fixture
def last_good():
    return Path(call_json("run", "--local", JACKS)["path"])


def start_run(*options):
    return Process(BIN / "vpoker", "run", *MANY_UNITS, *options, log="run.log")


def wait_for_units(count=3):
    wait_until(lambda: len(list(Path("outputs").glob("runs/*/_work/*.receipt"))) >= count)


def errors(process):
    assert "Traceback" not in process.output
    return [line for line in process.output.splitlines() if line.startswith("Error")]


def assert_resumes(last_good, expected):
    assert Path("outputs/latest").resolve() == last_good
    assert call_json("query", "SELECT count(*) AS n FROM strategy") == [{"n": 134_459}]
    summary = json.loads(vpoker("run", *MANY_UNITS, "--local", "--json").stdout)
    assert summary["units"]["returns"]["reused"] >= 3
    assert same_tables("outputs/latest", expected)
    assert call_json("query", "SELECT DISTINCT run_id FROM strategy") == [{"run_id": summary["run_id"]}]
    assert len(list(Path("outputs/runs").iterdir())) == 2


def test_the_default_run_needs_no_server_and_stays_on_loopback(expected):
    with start_run("--workers", 2) as run:
        wait_for_units()
        family, addresses = run.family(), run.listening_addresses()
        assert run.popen.wait() == 0, run.output
    assert addresses == {"127.0.0.1"}
    assert "vpoker query" in run.output
    assert not errors(run)
    assert same_tables("outputs/latest", expected)
    wait_until(lambda: not any(map(is_alive, family)), 10)


def test_the_exported_flow_attaches_its_summary_to_the_users_server(prefect, expected):
    script = f"import flows; print(flows.run_flow({INPUTS}, workers=2)['run_id'])"
    run_id = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()[
        -1
    ]
    assert any(run_id in str(artifact["data"]) for artifact in prefect.find("artifacts"))
    assert same_tables("outputs/latest", expected)


def test_workers_may_join_and_be_killed(prefect, expected, tmp_path):
    with DaskCluster(tmp_path / "cluster") as cluster:
        first = cluster.add_worker()
        with start_run("--scheduler", cluster.address) as run:
            wait_for_units()
            first.kill()
            cluster.add_worker()
            assert run.popen.wait() == 0, run.output
    assert same_tables("outputs/latest", expected)


def test_a_killed_scheduler(prefect, expected, last_good, tmp_path):
    with DaskCluster(tmp_path / "cluster") as cluster:
        cluster.add_worker()
        with start_run("--scheduler", cluster.address, "--cluster-timeout", 10) as run:
            wait_for_units()
            cluster.scheduler.kill()
            assert run.popen.wait(60) == 1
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


@pytest.mark.parametrize("options", [["--workers", 2], ["--local"]])
def test_ctrl_c(prefect, expected, last_good, options):
    with start_run(*options) as run:
        wait_for_units()
        family = run.family()
        os.killpg(run.popen.pid, signal.SIGINT)
        assert run.popen.wait(30) == 1
        wait_until(lambda: not any(map(is_alive, family)), 10)
    (message,) = errors(run)
    assert "interrupted" in message
    assert_resumes(last_good, expected)


def test_a_full_disk_and_fresh(last_good):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    failed = vpoker("run", *INPUTS, "--local", expect=1, preexec_fn=limit_file_size)
    assert "Free some disk space" in failed.stderr.splitlines()[-1]
    assert Path("outputs/latest").resolve() == last_good
    with start_run("--local"):
        wait_for_units()
    assert call_json("run", *MANY_UNITS, "--local", "--fresh")["units"]["returns"]["reused"] == 0


def test_two_runs_share_a_folder_while_queries_see_whole_runs(expected, last_good):
    command = [BIN / "vpoker", "run", *MANY_UNITS, "--local", "--fresh"]
    with Process(*command, log="a.log") as first, Process(*command, log="b.log") as second:
        while first.popen.poll() is None or second.popen.poll() is None:
            (row,) = call_json("query", "SELECT count(*) AS n, count(DISTINCT run_id) AS runs FROM strategy")
            assert row in ({"n": 134_459, "runs": 1}, {"n": 2 * 134_459 + 102_359, "runs": 1})
        assert (first.popen.returncode, second.popen.returncode) == (0, 0)
    _, *both = call_json("runs")
    assert [same_tables(run["path"], expected) for run in both] == [True, True]
    assert str(Path("outputs/latest").resolve()) == both[-1]["path"]


def test_a_dead_address_and_an_empty_cluster(prefect, tmp_path):
    def failure(address):
        return vpoker("run", JACKS, "--scheduler", address, "--cluster-timeout", 2, expect=1, timeout=40).stderr

    assert "cannot connect to a Dask scheduler" in failure(f"tcp://127.0.0.1:{free_port()}")
    with DaskCluster(tmp_path / "cluster") as cluster:
        assert "has had no workers for 2 s" in failure(cluster.address)
    assert not Path("outputs").exists()


@pytest.mark.parametrize(
    ("file", "addition", "message"),
    [
        ("engine/optimizer.py", "# another release", "other kernel code"),
        ("__init__.py", "raise ImportError", "cannot import"),
    ],
)
def test_a_wrong_worker_is_refused(prefect, tmp_path, file, addition, message):
    shutil.copytree(ROOT / "pipeline", "other/pipeline")
    with Path("other/pipeline", file).open("a") as source:
        source.write(addition)
    with DaskCluster(tmp_path / "cluster") as cluster:
        cluster.add_worker(PYTHONPATH=str(tmp_path / "other"))
        assert message in vpoker("run", JACKS, "--scheduler", cluster.address, expect=1).stderr


def test_tls_with_workers_writing_directly(prefect, expected, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    openssl = [program("openssl", "it makes the test's certificate"), "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    subprocess.run([*openssl, "-subj", "/CN=test", "-keyout", key, "-out", cert], check=True, capture_output=True)
    with DaskCluster(
        tmp_path / "cluster", "--tls-ca-file", cert, "--tls-cert", cert, "--tls-key", key, protocol="tls"
    ) as cluster:
        cluster.add_worker()
        certificates = ["--tls-ca", cert, "--tls-cert", cert, "--tls-key", key]
        vpoker("run", *INPUTS, "--scheduler", cluster.address, "--direct-write", *certificates)
        assert (
            "--tls-cert"
            in vpoker("run", JACKS, "--scheduler", cluster.address, "--cluster-timeout", 2, expect=1).stderr
        )
    assert same_tables("outputs/latest", expected)
