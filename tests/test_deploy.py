"""The recipes in deploy/ are valid, and their own command lines work on the installed packages."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import httpx
import pytest
import yaml

from tests.support import (
    BIN,
    JACKS,
    OFTEN,
    QUICK,
    ROOT,
    Process,
    call_json,
    free_port,
    is_alive,
    is_listening,
    program,
    wait_until,
    write_paytable,
)

pytestmark = pytest.mark.slow

PATH = f"{BIN}{os.pathsep}{os.environ['PATH']}"


def memory_limits(address):
    from distributed import Client

    with Client(address, set_as_default=False) as client:
        return [worker["memory_limit"] for worker in client.scheduler_info()["workers"].values()]


def test_the_compose_file_is_valid_and_publishes_only_on_loopback():
    secrets = {"POSTGRES_PASSWORD": "made-up", "PREFECT_AUTH": "admin:made-up"}
    command = [
        program("docker-compose", "conda-forge has it"),
        "-f",
        ROOT / "deploy/compose.yaml",
        "config",
        "--format",
        "json",
    ]
    services = json.loads(subprocess.check_output(command, env={**os.environ, **secrets}))["services"]
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    assert all("healthcheck" in service for service in services.values())
    assert subprocess.run(command, capture_output=True).returncode != 0  # No default passwords.


def test_the_systemd_unit_is_valid():
    unit = (ROOT / "deploy/vpoker-nightly.service").read_text()
    Path("vpoker-nightly.service").write_text(unit.replace("/opt/vpoker/bin", str(BIN)))
    checked = subprocess.run(
        [program("systemd-analyze", "it comes with systemd"), "verify", "./vpoker-nightly.service"], capture_output=True
    )
    assert (checked.returncode, b"vpoker" in checked.stderr) == (0, False)


def test_the_compose_commands_work_as_plain_processes(tmp_path):
    """With loopback addresses for the containers' names, and SQLite. .ci/check-stack runs them on PostgreSQL."""
    api, dask, dashboard = free_port(), free_port(), free_port()
    text = (ROOT / "deploy/compose.yaml").read_text()
    for old, new in {
        **{"0.0.0.0": "127.0.0.1", "//prefect:": "//127.0.0.1:", "//scheduler:": "//127.0.0.1:"},
        **{"4200": api, "8786": dask, "8787": dashboard, "/data": tmp_path, "/paytables": tmp_path / "tables"},
    }.items():
        text = text.replace(old, str(new))
    services = yaml.safe_load(text)["services"]
    write_paytable("tables/bar.toml")

    def environment(name):
        stated = services[name].get("environment", {})
        kept = {
            key: "admin:made-up" if "AUTH" in key else value
            for key, value in stated.items()
            if value and "DATABASE" not in key and "NOTIFY" not in key
        }
        return {**kept, **QUICK, "PREFECT_HOME": str(tmp_path / name), "PATH": PATH}

    def start(name, *extra):
        command = (
            services[name]["command"]
            .replace("${VPOKER_CRON:-0 2 * * *}", OFTEN)
            .replace("${VPOKER_TIMEZONE:-UTC}", "UTC")
            .replace(f"${{VPOKER_STORE:-{tmp_path}/nightly}}", str(tmp_path / "nightly"))
        )
        return Process(*shlex.split(command), *extra, log=f"{name}.log", env=environment(name))

    def logs():
        url = f"http://127.0.0.1:{api}/api/logs/filter"
        return httpx.post(url, auth=("admin", "made-up"), trust_env=False).json()

    def is_healthy(name):
        check = services[name]["healthcheck"]["test"][1:]
        return subprocess.run(check, env={**os.environ, **environment(name)}, capture_output=True).returncode == 0

    with start("prefect"), start("scheduler"):
        wait_until(lambda: is_listening(api), 150)
        assert is_healthy("prefect")
        assert is_healthy("scheduler")
        assert httpx.post(f"http://127.0.0.1:{api}/api/flows/filter", trust_env=False).status_code == 401
        with start("schedule", "--cluster-timeout", "2", "--retry-delay", "5"):
            # The first attempt finds no worker; the retry does.
            wait_until(lambda: any("retry" in entry["message"].lower() for entry in logs()), 150)
            with start("worker", "--host", "127.0.0.1"):
                wait_until(lambda: call_json("runs", "--out", tmp_path / "nightly"), 150)
                assert is_healthy("worker")
                assert memory_limits(f"tcp://127.0.0.1:{dask}") == [3 * 2**30]


def test_the_kubernetes_commands_work_as_plain_processes(prefect):
    port = free_port()
    text = (ROOT / "deploy/kubernetes.yaml").read_text().replace("8786", str(port)).replace("0.0.0.0", "127.0.0.1")
    objects = {(each["kind"], each["metadata"]["name"]): each["spec"] for each in yaml.safe_load_all(text)}
    scheduler, worker = (objects["Deployment", f"vpoker-{role}"]["template"] for role in ("scheduler", "worker"))
    service = objects["Service", "vpoker-scheduler"]
    assert (service["selector"], service["ports"]) == (scheduler["metadata"]["labels"], [{"port": port}])
    assert worker["spec"]["containers"][0]["resources"]["limits"]["memory"] == "3Gi"

    def start(pod, *extra):
        (container,) = pod["spec"]["containers"]
        words = (
            word.replace("vpoker-scheduler", "127.0.0.1") for word in container["command"] + container.get("args", [])
        )
        return Process(*words, *extra, log=f"{container['name']}.log", env={"PATH": PATH})

    with start(scheduler), start(worker, "--host", "127.0.0.1"):
        assert call_json("run", JACKS, "--scheduler", f"tcp://127.0.0.1:{port}")["tables"]["strategy"] == 134_459
        assert memory_limits(f"tcp://127.0.0.1:{port}") == [3 * 2**30]


def test_the_slurm_script_works_with_a_stand_in_for_srun(prefect, tmp_path):
    """.ci/check-slurm runs it on a real Slurm."""
    for name, body in {"srun": 'exec "$@" --host 127.0.0.1', "hostname": "echo 127.0.0.1"}.items():
        Path(name).write_text(f"#!/bin/sh\n{body}\n")
        Path(name).chmod(0o755)
    job = next(number for number in range(10_000) if not is_listening(20_000 + number))
    allocation = {"PATH": f"{tmp_path}{os.pathsep}{PATH}", "SLURM_JOB_ID": str(job), "SLURM_MEM_PER_CPU": "3072"}
    with Process("bash", ROOT / "deploy/vpoker.sbatch", "run", JACKS, log="log", env=allocation) as script:
        wait_until(lambda: "Registered to" in script.output)
        family = script.family()
        assert script.popen.wait(120) == 0, script.output
        wait_until(lambda: not any(map(is_alive, family)), 30)
    assert len(call_json("runs")) == 1
