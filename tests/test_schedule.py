"""A schedule really fires, makes up for missed nights, and tells a webhook of bad ones."""

import json
import os
import re
import signal
import socket
import time
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import psutil
import pytest

from pipeline import InputError, RunError
from pipeline.runs.nightly import failure_message, send
from tests.support import (
    BIN,
    JACKS,
    OFTEN,
    QUICK,
    Process,
    answering,
    call,
    call_json,
    free_port,
    is_alive,
    wait_until,
    write_paytable,
)

pytestmark = pytest.mark.slow


def history():
    return call_json("runs", "--out", "outputs/nightly")


@pytest.fixture
def webhook():
    """It keeps each message, and answers as its path says."""
    with answering(lambda path: (500 if "broken" in path else 204, b"")) as server:
        server.url += "/made-up-secret"
        yield server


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
        while (answer := api.post(path, json=body)).status_code == 503:  # Its database is busy. Its own clients retry.
            time.sleep(0.2)
        return answer.raise_for_status().json()

    def nights(*states):
        return ask("flow_runs/filter", flow_runs={"state": {"type": {"any_": states}}})

    def night_falls_due(days_ago=0):
        due = {"scheduled_time": (datetime.now(UTC) - timedelta(days_ago)).isoformat()}
        return ask(f"deployments/{deployment['id']}/create_flow_run", state={"type": "SCHEDULED", "state_details": due})

    def processes_of_nights():
        return [process for process in schedule.family() if "spawn_main" in " ".join(process.cmdline())]

    def kill_the_night():
        with suppress(psutil.NoSuchProcess):
            return [process.kill() for process in processes_of_nights()]

    def is_quiet():
        """No night is due or under way. One that is completed still counts as stopped until its process has left."""
        by_now = {"before_": datetime.now(UTC).isoformat()}
        states = {"type": {"any_": ["SCHEDULED", "PENDING", "RUNNING"]}}
        with suppress(psutil.NoSuchProcess):
            due = ask("flow_runs/filter", flow_runs={"state": states, "expected_start_time": by_now})
            return not (due or processes_of_nights())

    def drop_coming_nights():
        """Prefect may add some just after their schedule is deleted. The runner has those of the next 10 s."""
        later = {"after_": (datetime.now(UTC) + timedelta(seconds=12)).isoformat()}
        coming = ask("flow_runs/filter", flow_runs={"expected_start_time": later})
        return [api.delete(f"flow_runs/{night['id']}") for night in coming]

    with Process(BIN / "vpoker", "schedule", "tables", *options, log="log", env=QUICK | office) as schedule:
        # The cron expression fires the first night. The test calls for each of the others, to wait for none.
        password = Path(wait_until(lambda: re.search("password that is in (.+)", schedule.output), 150)[1])
        assert password.stat().st_mode & 0o077 == password.with_suffix(".db").stat().st_mode & 0o077 == 0
        assert api.post("flows/filter").status_code == 401
        api.auth = tuple(password.read_text().split(":"))
        assert api.post("flows/filter", headers={"Host": "page.example"}).status_code == 400
        asked = api.post("flows/filter", headers={"Origin": "https://page.example"})
        assert "access-control-allow-origin" not in asked.headers
        wait_until(lambda: nights("PENDING", "RUNNING", "COMPLETED"), 150)
        (deployment,) = ask("deployments/filter")
        api.delete(f"deployments/{deployment['id']}/schedules/{deployment['schedules'][0]['id']}").raise_for_status()
        wait_until(lambda: not drop_coming_nights() and not nights("SCHEDULED", "PENDING", "RUNNING"), 150)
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

        night_falls_due()
        wait_until(lambda: nights("RUNNING"))
        family = schedule.family()
        schedule.popen.terminate()
        schedule.popen.wait(60)
        wait_until(lambda: not any(map(is_alive, family)), 20)
    assert "it was stopped" in webhook.messages[3]["error"]
    assert "Traceback" not in schedule.output

    before = history()[-1]
    write_paytable("tables/bar.toml", changes={"Flush": 6})
    options[1] = "0 2 29 2 *"
    with Process(BIN / "vpoker", "schedule", "tables", *options, log="log", env=QUICK) as schedule:
        wait_until(lambda: history()[-1] != before and is_quiet(), 150)
        family = schedule.family()
        os.killpg(schedule.popen.pid, signal.SIGINT)
        schedule.popen.wait(40)
        wait_until(lambda: not any(map(is_alive, family)), 20)
    assert [message["event"] for message in webhook.messages] == ["failed", "failed", "changed", "failed", "changed"]
    assert [change["cause"] for change in webhook.messages[2]["changes"]] == ["Flush 6 to 5"]
    assert "Traceback" not in schedule.output
    assert [run["run_id"] for run in history()][:-1] == [by_hand]
    (change,) = call_json("query", "--out", "outputs/nightly", "FROM changes")
    assert (change["paytable_id"], change["change"]) == ("bar", "changed")
    assert len(call_json("query", "--out", "outputs/nightly", "FROM sweep_grid")) == 2


def test_a_night_speaks_as_the_front_that_scheduled_it(prefect, monkeypatch):
    from flows import schedule

    stored, omits = [], []
    monkeypatch.setattr("pipeline.flows.serve", lambda nightly, *_: stored.append(asdict(nightly)))
    monkeypatch.setattr(schedule, "_attempt", lambda job, _: omits.extend(job.omits))
    call("schedule", JACKS, "--feature", "shockwave", "--cron", OFTEN)
    schedule.nightly_flow(*stored)
    assert "Add --with feature-strategy." in omits[0]


def test_a_webhook_that_fails_is_only_a_warning(webhook, capsys, monkeypatch):
    message = failure_message("outputs", "<!channel> is no hand")
    send(f"{webhook.url}/broken", message)
    send(f"http://127.0.0.1:{free_port()}/made-up-secret", message)
    warnings = capsys.readouterr().err
    assert ("it answered 500" in warnings, "ConnectError" in warnings, "secret" in warnings) == (True, True, False)
    assert "<" not in webhook.messages[0]["text"]
    assert webhook.messages[0]["content"] == webhook.messages[0]["text"]
    monkeypatch.setenv("all_proxy", f"unknown://127.0.0.1:{free_port()}")
    monkeypatch.delenv("no_proxy", raising=False)
    send(webhook.url, message)
    assert "was not told" in capsys.readouterr().err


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
