"""Someone else's Dask cluster: real schedulers and workers, which join, die, pause and differ from the driver."""

import logging
import shutil
import subprocess
import sysconfig
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import httpx
import pytest

from pipeline import RunError
from pipeline.runs.settings import Cluster
from pipeline.units.executors import as_finished
from tests.support import (
    INPUTS,
    JACKS,
    MANY_UNITS,
    ROOT,
    DaskCluster,
    call,
    free_port,
    program,
    same_tables,
    wait_for_units,
    wait_until,
)

pytestmark = pytest.mark.slow

# It pauses at a thousandth of its limit, which it is over from the start.
SHORT_OF_MEMORY = {"DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE": "0.001"}


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(scheduler):
    """The shared scheduler, with no workers."""
    yield scheduler
    scheduler.remove_workers()


@pytest.fixture(scope="module")
def other_python():
    """How to start Dask on another version of Python. It needs nothing compiled, so our own copy serves."""
    return {
        "python": program(ROOT / ".tools/other-python/bin/python", "`.ci/run` installs Python 3.10 there"),
        "env": {"PYTHONPATH": sysconfig.get_path("purelib"), "PYTHONDONTWRITEBYTECODE": "1"},
    }


def connect(address, timeout=60):
    from flows.cluster import executor_for

    return executor_for(Cluster(scheduler=address, timeout=timeout))


def compute(executor, *functions):
    return [value for _, value in sorted(as_finished(executor, dict(enumerate(functions))))]


def test_workers_may_join_and_be_killed(prefect, cluster, expected):
    def replace_worker(worker):
        wait_for_units()
        worker.kill()
        cluster.add_worker()

    with ThreadPoolExecutor() as aside:
        replaced = aside.submit(replace_worker, cluster.add_worker())
        call("run", *MANY_UNITS, "--scheduler", cluster.address)
    replaced.result()
    assert same_tables("outputs/latest", expected)


def test_what_workers_keep_is_sent_once_and_outlives_them(cluster, monkeypatch):
    from flows import executor as dask_executor

    first, large, sizes, pack = cluster.add_worker(), [bytes(1_000_000)], [], dask_executor.pack
    monkeypatch.setattr(dask_executor, "pack", lambda *what: sizes.append(len(pack(*what).pickled)) or pack(*what))
    holder = {"large": large}
    with connect(cluster.address) as executor, executor.keeping(large, holder):
        assert compute(executor, partial(len, large), partial(holder.get, "large")) == [1, large]
        first.kill()
        cluster.add_worker()
        assert compute(executor, partial(max, large)) == large
    assert 1_000_000 < sum(sizes) < 1_010_000


def test_a_workers_own_fault_is_shown_with_its_name(cluster, tmp_path):
    cluster.add_worker()
    with connect(cluster.address) as executor, pytest.raises(RunError, match=r"the worker on \S+ .*Is a directory"):
        compute(executor, partial(tmp_path.write_text, "a table"))


def test_a_dead_address_and_an_empty_cluster(prefect, cluster):
    with pytest.raises(RunError, match="cannot connect to a Dask scheduler"):
        call("run", JACKS, "--scheduler", f"tcp://127.0.0.1:{free_port()}", "--cluster-timeout", 1)
    with pytest.raises(RunError, match="has had no workers for 2 s"):
        call("run", JACKS, "--scheduler", cluster.address, "--cluster-timeout", 2)
    assert not Path("outputs").exists()


def test_a_large_cluster_is_not_idle_while_its_heartbeats_are_on_their_way(monkeypatch):
    from flows import executor as dask_executor

    client, now = MagicMock(status="running"), 0
    silent = {"nthreads": 1, "metrics": {}, "memory_limit": 0, "status": "running"}
    client.sync.return_value = {"workers": dict.fromkeys(range(2_000), silent)}  # Each reports every 10 s.
    client.submit.return_value.done.return_value = False
    monkeypatch.setattr(dask_executor, "time", SimpleNamespace(monotonic=lambda: now))
    executor = dask_executor.DaskExecutor(client, timeout=5, writes_directly=False)
    executor.submit(int)
    now = 12
    assert executor.slots() == 2_000
    now = 14
    with pytest.raises(RunError, match="has started no unit"):
        executor.slots()


def test_the_embedded_cluster_admits_nobody_else():
    from distributed import Client, Security

    from flows.cluster import executor_for

    with executor_for(Cluster(workers=1)) as executor:
        scheduler = executor._client.cluster.scheduler
        stranger = Security.temporary()
        stranger.tls_ca_file = scheduler.security.tls_ca_file  # It trusts the cluster, which must not trust it.
        for address in (scheduler.address, *scheduler.workers):
            for protocol, security in (("tls", stranger), ("tcp", Security())):
                with pytest.raises(OSError, match=r"SSL|Timed out|closed"):
                    Client(address.replace("tls", protocol), security=security, timeout=0.5)
        page = httpx.get(f"http://127.0.0.1:{scheduler.http_server.port}/json/identity.json", trust_env=False)
        assert page.status_code == 404
        assert compute(executor, partial(pow, 2, 5)) == [32]


def test_an_adaptive_cluster_starts_from_nothing_and_grows_with_the_work():
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
    with LocalCluster(n_workers=0, threads_per_worker=1, processes=False, protocol="tcp", **loopback) as adaptive:
        adaptive.adapt(minimum=0, maximum=16, interval="200ms", target_duration="1s")
        with connect(adaptive.scheduler_address) as executor:
            wait_until(lambda: not adaptive.scheduler.workers)
            units = dict.fromkeys(range(60), partial(time.sleep, 0.5))
            assert max(executor.slots() for _ in as_finished(executor, units)) >= 8


@pytest.mark.parametrize(
    ("file", "addition", "message"),
    [
        ("pipeline/engine/optimizer.py", "# edited", "has other kernel code"),
        ("pipeline/__init__.py", "raise ImportError", "cannot import"),
        (
            "video_poker_pipeline-0.0.1.dist-info/METADATA",
            "Name: video-poker-pipeline\nVersion: 0.0.1\n",
            f"has video-poker-pipeline 0.0.1, and this program is {version('video-poker-pipeline')}",
        ),
    ],
    ids=["code", "missing", "release"],
)
def test_a_worker_with_another_package_is_named(prefect, cluster, tmp_path, file, addition, message):
    shutil.copytree(ROOT / "pipeline", "other/pipeline")
    Path("other", file).parent.mkdir(exist_ok=True)
    with Path("other", file).open("a") as source:
        source.write(addition)
    cluster.add_worker(env={"PYTHONPATH": str(tmp_path / "other")}, wait=True)
    with pytest.raises(RunError, match=rf"the worker tcp://127.0.0.1:\d+ on \S+ {message}"):
        call("run", JACKS, "--scheduler", cluster.address)


def test_a_worker_on_another_python_is_named_though_it_joins_late(cluster, other_python):
    first = cluster.add_worker()
    with connect(cluster.address) as executor:
        first.kill()
        cluster.add_worker(**other_python)
        with pytest.raises(RunError, match=r"the worker tcp://\S+ on \S+ runs Python 3\.10, and this program runs"):
            compute(executor, int)


def test_a_scheduler_on_another_python_is_named(other_python):
    with (
        DaskCluster(Path("cluster").absolute(), **other_python) as odd,
        pytest.raises(RunError, match=r"the scheduler on \S+ runs Python 3\.10"),
        connect(odd.address),
    ):
        pass


def test_workers_paused_for_lack_of_memory_are_reported_and_end_the_run(cluster, caplog):
    worker = cluster.add_worker("--memory-limit", "1GB", env=SHORT_OF_MEMORY, wait=True)
    wait_until(lambda: "Pausing worker" in worker.output)
    reason = r"1 of 1 workers paused for lack of memory \(tcp://\S+ holds 0\.\d+ GB of 1\.00 GB\)"
    with connect(cluster.address, timeout=5) as executor:
        with pytest.raises(RunError, match=r"needs about 3\.00 GB of memory, and the largest worker .* has 1\.00 GB"):
            executor.submit(int, memory=3 * 10**9)
        with pytest.raises(RunError, match=rf"{reason}.* for 5 s.*--memory-limit"):
            compute(executor, int)
    assert "paused for lack of memory" in caplog.text


def test_units_stranded_on_a_paused_worker_move_to_another(cluster):
    # It leaks 300 MB, and so pauses for good, while the next unit is queued behind it.
    leak = partial(exec, "import sys, time; time.sleep(0.5); sys.leak = b'x' * 300_000_000; time.sleep(1)", {})
    cluster.add_worker("--memory-limit", "1GB", env={"DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE": "0.3"}, wait=True)
    with connect(cluster.address) as executor:
        leaked, stranded = executor.submit(leak), executor.submit(partial(pow, 2, 5))
        leaked.result(60)
        assert not stranded.done()
        cluster.add_worker()
        wait_until(lambda: executor.slots() and stranded.done())
        assert stranded.result() == 32


def test_tls_with_workers_writing_directly(prefect, expected, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    openssl = [program("openssl", "it makes the test's certificate"), "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    subprocess.run([*openssl, "-subj", "/CN=test", "-keyout", key, "-out", cert], check=True, capture_output=True)
    with DaskCluster(
        tmp_path / "cluster", "--tls-ca-file", cert, "--tls-cert", cert, "--tls-key", key, protocol="tls"
    ) as cluster:
        cluster.add_worker()
        certificates = ["--tls-ca", cert, "--tls-cert", cert, "--tls-key", key]
        call("run", *INPUTS, "--scheduler", cluster.address, "--direct-write", *certificates)
        with pytest.raises(RunError, match="--tls-cert"):
            call("run", JACKS, "--scheduler", cluster.address, "--cluster-timeout", 1)
    assert same_tables("outputs/latest", expected)
