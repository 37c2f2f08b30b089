"""Runs in a real S3-compatible server on loopback."""

import json
import os
from contextlib import suppress

import pyarrow.parquet as pq
import pytest
import s3fs

from pipeline import RunError
from pipeline.store.location import Location
from tests.support import JACKS, Process, answering, call_json, free_port, is_listening, program, vpoker, wait_until

pytestmark = pytest.mark.slow

KEY, SECRET = "made-up-key", "made-up-secret"
ACCOUNT = {
    "AWS_ACCESS_KEY_ID": KEY,
    "AWS_SECRET_ACCESS_KEY": SECRET,
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    weed = program("weed", "it comes with conda-forge's seaweedfs")
    folder = tmp_path_factory.mktemp("s3")
    identity = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = {
        f"{role}.port{kind}": free_port() for role in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    options = {
        **ports,
        **{"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "master.telemetry": "false", "s3.port.iceberg": 0},
        **{"dir": folder, "s3.config": folder / "s3.json", "master.volumeSizeLimitMB": 64, "volume.max": 32},
    }
    settings = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}", **ACCOUNT}
    command = [weed, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
    with Process(*command, log=folder / "log", cwd=folder) as server, pytest.MonkeyPatch.context() as patch:
        wait_until(lambda: is_listening(ports["s3.port"]))
        assert server.listening_addresses() == {"127.0.0.1"}
        for name, value in settings.items():
            patch.setenv(name, value)
        wait_until(bucket_is_writable)
        yield dict(os.environ)


def bucket_is_writable():
    with suppress(OSError):
        files = s3fs.S3FileSystem(skip_instance_cache=True)
        files.makedirs("poker", exist_ok=True)
        files.pipe_file("poker/ready", b"yes")
        return True
    return False


def test_run_query_diff_and_open_the_newest(environment):
    def on_s3(*arguments):
        return call_json(*arguments, "--out", "s3://poker/runs [1]*")

    first = on_s3("run", JACKS, "--local")
    second = on_s3("run", JACKS, "8/5 job", "--local", "--direct-write")
    assert first["path"].startswith("s3://poker/runs [1]*/runs/")
    assert on_s3("query", "SELECT sum(weight) AS deals FROM strategy") == [{"deals": 2 * 2_598_960}]
    assert [change["paytable_id"] for change in on_s3("diff")["added"]] == ["jacks-or-better/8-5"]
    newest = on_s3("latest")
    assert (newest["path"], newest["report"]) == (second["path"], second["report"])
    files = s3fs.S3FileSystem(skip_instance_cache=True)
    assert pq.read_table(newest["folders"]["paytables"].removeprefix("s3://"), filesystem=files).num_rows == 2
    assert not [name for name in files.find(newest["path"]) if "_work" in name or "draft" in name]
    for name, kind in (("index.html", "text/html; charset=utf-8"), ("style.css", "text/css; charset=utf-8")):
        assert files.info(f"{newest['path']}/report/{name}", refresh=True)["ContentType"] == kind


def test_wrong_keys_and_a_dead_address_are_clear_errors(environment):
    dead = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}", "AWS_MAX_ATTEMPTS": "1"}
    for wrong in ({"AWS_SECRET_ACCESS_KEY": "wrong"}, dead):
        failed = vpoker("run", JACKS, "--local", "--out", "s3://poker/x", env={**environment, **wrong}, expect=1)
        assert "cannot write s3://poker/x" in failed.stderr


def test_the_user_sets_the_number_of_attempts(monkeypatch):
    monkeypatch.setattr(s3fs.S3FileSystem, "cachable", False)  # A client reads the variables only as it is made.
    with answering(lambda _: (500, b"")) as failing:
        for name, value in (ACCOUNT | {"AWS_ENDPOINT_URL": failing.url, "AWS_MAX_ATTEMPTS": "2"}).items():
            monkeypatch.setenv(name, value)
        with pytest.raises(RunError, match="cannot read s3://poker/x"):
            Location.of("s3://poker/x").read()
    assert len(failing.messages) == 2
