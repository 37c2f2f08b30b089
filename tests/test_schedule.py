"""A schedule really fires, and the files in deploy/ say what really works."""

import json
import os
import shlex
import signal
import socket
import subprocess
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import psutil
import pytest
import yaml

from pipeline import InputError, RunError
from pipeline.batch.notify import failure_message, send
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

OFTEN = "* * * * * */5"  # A sixth field counts seconds.
QUICK = {"PREFECT_RUNNER_POLL_FREQUENCY": "1", "PREFECT_SERVER_SERVICES_SCHEDULER_RECENT_DEPLOYMENTS_LOOP_SECONDS": "1"}


def history():
    return call_json("runs", "--out", "outputs/nightly")


@pytest.fixture
def webhook():
    """It keeps each message, and answers as its path says."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(500 if "broken" in self.path else 204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.messages, server.url = [], f"http://127.0.0.1:{server.server_port}/made-up-secret"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_schedule_rereads_prunes_notifies_and_survives_bad_nights(webhook):
    write_paytable("tables/bar.toml")
    by_hand = call_json("run", "--local", "tables", "--out", "outputs/nightly")["run_id"]
    port = free_port()
    options = ["--cron", OFTEN, "--timezone", "Europe/Paris", "--keep", 1, "--port", port, "--local"]
    options += ["--sweep", write_paytable("grid.sweep.toml", changes={"Flush": "{ from = 5, to = 6 }"})]
    options += ["--notify", webhook.url]
    office = {"HTTP_PROXY": f"http://127.0.0.1:{free_port()}"}
    api = httpx.Client(base_url=f"http://127.0.0.1:{port}/api", trust_env=False, timeout=60)

    def ask(path, **body):
        return api.post(path, json=body).raise_for_status().json()

    def nights(*states):
        return ask("flow_runs/filter", flow_runs={"state": {"type": {"any_": states}}})

    def night_falls_due(days_ago=0):
        due = {"scheduled_time": (datetime.now(UTC) - timedelta(days_ago)).isoformat()}
        return ask(f"deployments/{deployment['id']}/create_flow_run", state={"type": "SCHEDULED", "state_details": due})

    def kill_the_night():
        with suppress(psutil.NoSuchProcess):
            return [process.kill() for process in schedule.family() if "spawn_main" in " ".join(process.cmdline())]

    with Process(BIN / "vpoker", "schedule", "tables", *options, log="log", env=QUICK | office) as schedule:
        # The cron expression fires the first night. The test calls for each of the others, to wait for none.
        wait_until(lambda: "Next runs:" in schedule.output and nights("PENDING", "RUNNING", "COMPLETED"), 150)
        (deployment,) = ask("deployments/filter")
        api.delete(f"deployments/{deployment['id']}/schedules/{deployment['schedules'][0]['id']}").raise_for_status()
        wait_until(lambda: not nights("SCHEDULED", "PENDING", "RUNNING"), 150)
        assert history()[-1]["origin"] == "schedule"
        assert f"Prefect UI: http://127.0.0.1:{port}" in schedule.output
        assert httpx.get(f"http://127.0.0.1:{port}", trust_env=False).status_code == 200
        assert schedule.listening_addresses() == {"127.0.0.1"}
        assert "made-up-secret" not in json.dumps(deployment) + schedule.output
        assert webhook.messages == []
        latest = Path("outputs/nightly/latest").resolve()

        write_paytable("tables/bar.toml", changes={"Flush": -1})
        night_falls_due()
        wait_until(lambda: webhook.messages and not nights("SCHEDULED", "PENDING", "RUNNING"))
        assert "bar.toml: line 7" in schedule.output
        assert "bar.toml: line 7" in webhook.messages[0]["error"]

        write_paytable("tables/bar.toml", changes={"Flush": 5})
        night_falls_due()
        wait_until(lambda: nights("PENDING"))
        wait_until(kill_the_night)
        wait_until(lambda: webhook.messages[1:])
        assert Path("outputs/nightly/latest").resolve() == latest

        schedule.popen.suspend()
        missed = {night_falls_due(days_ago)["id"] for days_ago in (3, 2, 1)}
        schedule.popen.resume()
        wait_until(lambda: not nights("SCHEDULED", "PENDING", "RUNNING"))
        ends = [night["state_type"] for night in ask("flow_runs/filter") if night["id"] in missed]
        assert sorted(ends) == ["CANCELLED", "CANCELLED", "COMPLETED"]
        assert Path("outputs/nightly/latest").resolve() != latest
        assert not latest.exists()

        family = schedule.family()
        os.killpg(schedule.popen.pid, signal.SIGINT)
        schedule.popen.wait(40)
        wait_until(lambda: not any(map(is_alive, family)), 20)
    assert [message["event"] for message in webhook.messages] == ["failed", "failed", "changed"]
    assert [change["cause"] for change in webhook.messages[2]["changes"]] == ["Flush 6 to 5"]
    assert "Traceback" not in schedule.output
    assert [run["run_id"] for run in history()][:-1] == [by_hand]
    (change,) = call_json("query", "--out", "outputs/nightly", "FROM changes")
    assert (change["paytable_id"], change["change"]) == ("bar", "changed")
    assert len(call_json("query", "--out", "outputs/nightly", "FROM sweep_grid")) == 2


def test_a_webhook_that_fails_is_only_a_warning(webhook, capsys):
    message = failure_message("outputs", "<!channel> is no hand")
    send(f"{webhook.url}/broken", message)
    send(f"http://127.0.0.1:{free_port()}/made-up-secret", message)
    warnings = capsys.readouterr().err
    assert ("it answered 500" in warnings, "ConnectError" in warnings, "secret" in warnings) == (True, True, False)
    assert "<" not in webhook.messages[0]["text"]


def test_a_server_that_cannot_start_says_why(tmp_path):
    from flows.server import prefect_api

    Path("state.db").write_text("This is no database. " * 100)
    cause = r"file is not a database.*state\.db"
    with prefect_api(database=tmp_path / "state.db") as wait_for_api, pytest.raises(RunError, match=cause):
        wait_for_api()
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(RunError, match="cannot listen on port"):
        call("schedule", JACKS, "--cron", "0 2 * * *", "--port", taken.getsockname()[1])


@pytest.mark.parametrize(
    "options",
    [
        ["--cron", "nightly"],
        ["--cron", "0 2 * * *", "--timezone", "Mars/Olympus"],
        ["--cron", "0 2 * * *", "--notify", "me@example.com"],
    ],
)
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
