"""A schedule really fires, and the files in deploy/ say what really works."""

import json
import os
import shlex
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest
import yaml

from pipeline import InputError
from tests.support import (
    BIN,
    JACKS,
    ROOT,
    Process,
    call,
    call_json,
    free_port,
    is_alive,
    is_listening,
    program,
    wait_until,
    write_paytable,
)

pytestmark = pytest.mark.slow

OFTEN = "* * * * * */10"  # A sixth field counts seconds.
QUICK = {"PREFECT_RUNNER_POLL_FREQUENCY": "1", "PREFECT_SERVER_SERVICES_SCHEDULER_RECENT_DEPLOYMENTS_LOOP_SECONDS": "1"}


def history():
    return call_json("runs", "--out", "outputs/nightly")


def test_a_schedule_rereads_prunes_and_survives_bad_nights():
    write_paytable("tables/bar.toml")
    by_hand = call_json("run", "--local", JACKS, "--out", "outputs/nightly")["run_id"]
    port = free_port()
    options = ["--cron", OFTEN, "--timezone", "Europe/Paris", "--keep", 1, "--port", port, "--local"]
    options += ["--sweep", write_paytable("grid.sweep.toml", changes={"Flush": "{ from = 5, to = 6 }"})]
    with Process(BIN / "vpoker", "schedule", "tables", *options, log="log", env=QUICK) as schedule:
        first = wait_until(lambda: history()[1:], 150)[0]
        assert first["origin"] == "schedule"
        assert f"Prefect UI: http://127.0.0.1:{port}" in schedule.output
        assert "Next runs:" in schedule.output
        assert httpx.get(f"http://127.0.0.1:{port}", trust_env=False).status_code == 200
        assert schedule.listening_addresses() == {"127.0.0.1"}

        write_paytable("tables/bar.toml", changes={"Flush": -1})
        wait_until(lambda: "bar.toml: line 7" in schedule.output)
        latest = Path("outputs/nightly/latest").resolve()

        def kill_a_night():
            with suppress(psutil.NoSuchProcess):
                return [process.kill() for process in schedule.family() if "spawn_main" in " ".join(process.cmdline())]

        wait_until(kill_a_night)
        assert Path("outputs/nightly/latest").resolve() == latest

        write_paytable("tables/bar.toml", changes={"Flush": 5})
        wait_until(lambda: Path("outputs/nightly/latest").resolve() != latest and not latest.exists())
        family = schedule.family()
        os.killpg(schedule.popen.pid, signal.SIGINT)
        schedule.popen.wait(40)
        wait_until(lambda: not any(map(is_alive, family)), 20)
    assert "Traceback" not in schedule.output
    assert [run["run_id"] for run in history()][:-1] == [by_hand]
    (change,) = call_json("query", "--out", "outputs/nightly", "FROM changes")
    assert (change["paytable_id"], change["change"]) == ("bar", "changed")
    assert len(call_json("query", "--out", "outputs/nightly", "FROM sweep_grid")) == 2


@pytest.mark.parametrize("options", [["--cron", "nightly"], ["--cron", "0 2 * * *", "--timezone", "Mars/Olympus"]])
def test_a_bad_schedule_is_refused(options):
    with pytest.raises(InputError):
        call("schedule", JACKS, *options)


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
    """With loopback addresses for the containers' names, and SQLite for PostgreSQL."""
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
            key: "admin:made-up" if "AUTH" in key else value for key, value in stated.items() if "DATABASE" not in key
        }
        return {**kept, **QUICK, "PREFECT_HOME": str(tmp_path / name), "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}

    def start(name, *extra):
        command = (
            services[name]["command"]
            .replace("${VPOKER_CRON:-0 2 * * *}", OFTEN)
            .replace("${VPOKER_TIMEZONE:-UTC}", "UTC")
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
        with start("schedule", "--cluster-timeout", "3", "--retry-delay", "3"):
            # The first attempt finds no worker; the retry does.
            wait_until(lambda: any("retry" in entry["message"].lower() for entry in logs()), 150)
            with start("worker", "--host", "127.0.0.1"):
                wait_until(lambda: call_json("runs", "--out", tmp_path / "nightly"), 150)
                assert is_healthy("worker")
