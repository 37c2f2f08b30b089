"""Damaged manifests, runs that end badly, and file systems without links."""

import errno
import json
import os
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import pipeline as vp
from pipeline import RunError
from pipeline.runs.returns_part import ReturnsPart
from pipeline.store.location import Location
from pipeline.store.publish import Receipt, RunWriter, read_receipt
from pipeline.store.runs import Store
from tests.support import JACKS, call, call_json, write_paytable


def run(*arguments):
    return call_json("run", "--local", JACKS, *arguments)


def run_folders():
    return sorted(path.name for path in Path("outputs/runs").iterdir())


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    out = tmp_path_factory.mktemp("template")
    run("--out", out)
    run("--deal-partitions", 2, "--out", out)
    spec = write_paytable(out / "grid.sweep.toml", changes={"Flush": "{ from = 5, to = 6 }"})
    call("sweep", spec, "--local", "--out", out)
    return out


@pytest.fixture
def ids(template):
    """Of an older and a newer run."""
    shutil.copytree(template, "outputs", symlinks=True)
    return run_folders()


def edit_manifest(folder, edit):
    manifest = json.loads(Path(folder, "manifest.json").read_text())
    Path(folder, "manifest.json").write_text(edit(manifest) or json.dumps(manifest))


DAMAGE = {
    r"its files hold [\d,]+ rows of strategy, and row_counts says 134,459": lambda m: m["files"].__delitem__(-1),
    "it lists a file twice": lambda m: m["files"].append(m["files"][0]),
    "started is missing": lambda m: m.__delitem__("started"),
    "timings.returns is not valid": lambda m: m["timings"].update(returns="soon"),
    "files.0.name is not valid": lambda m: m["files"][0].update(name="../../notes.txt"),
    "it is that of another run": lambda m: m.update(run_id="20200101T000000000Z-0000"),
    "its content is not valid": lambda m: "[]",
    "it is not JSON": lambda m: json.dumps(m)[:-9],
}


@pytest.mark.parametrize("fault", DAMAGE)
def test_a_damaged_manifest_is_named_and_the_other_runs_stay_usable(ids, fault):
    good, bad = ids
    edit_manifest(f"outputs/runs/{bad}", DAMAGE[fault])
    for arguments in (["query", "SELECT count(*) FROM strategy"], ["diff"], ["report"], ["latest"]):
        with pytest.raises(RunError, match=f"{bad}/manifest.json is damaged: {fault}"):
            call(*arguments)
    listed = vp.list_runs()
    assert [entry.run_id for entry in listed] == [good]
    assert bad in listed.notices[0]
    for chosen in (["--run", good], ["--all-runs"]):
        assert call_json("query", "SELECT DISTINCT run_id FROM returns", *chosen) == [{"run_id": good}]
    assert len(call_json("query", "FROM sweep")) == 2


def test_a_damaged_sweep_or_previous_run_stops_nothing_else(ids):
    edit_manifest("outputs/sweeps/grid/latest", DAMAGE["started is missing"])
    with pytest.raises(RunError, match=r"sweeps/grid/runs/.* is damaged"):
        call("query", "FROM sweep")
    assert call_json("query", "SELECT DISTINCT run_id FROM returns") == [{"run_id": ids[1]}]
    assert call_json("latest")["run_id"] == ids[1]
    edit_manifest("outputs/latest", DAMAGE["started is missing"])
    assert "Not compared with the previous run" in run()["warnings"][0]


def test_a_failed_run_keeps_only_finished_units_until_the_job_succeeds(ids, monkeypatch):
    def fail(*_):
        raise RunError("made up")

    for step, folders_left in (("plan", 0), ("combine", 1)):
        with monkeypatch.context() as patch, pytest.raises(RunError, match="made up"):  # noqa: PT012
            patch.setattr(ReturnsPart, step, fail)
            run("--workers", 1)
        assert len(run_folders()) == len(ids) + folders_left
    published = run("--workers", 1)
    assert published["units"]["returns"]["reused"] == 1
    assert run_folders() == [*ids, published["run_id"]]


def test_a_receipt_holds_arrays_and_fractions_but_no_objects():
    writer = RunWriter(Store(Location.of("outputs")), "job")
    writer.record("unit", Receipt([], {"values": np.eye(2), "rtp": Fraction(1, 7**6000), "deals": np.int64(3)}))
    summary = read_receipt(writer.folder, "unit").summary
    assert (summary["values"].tolist(), summary["rtp"], summary["deals"]) == ([[1, 0], [0, 1]], Fraction(1, 7**6000), 3)
    with pytest.raises(ValueError, match="allow_pickle"):
        writer.record("other", Receipt([], np.array([print])))


def test_what_dead_runs_left_is_cleared_but_not_a_run_that_lost_its_manifest(ids):
    Path("outputs/runs/20200101T000000000Z-0000/_work").mkdir(parents=True)
    lost = Path(shutil.copytree(f"outputs/runs/{ids[0]}", "outputs/runs/20200101T000000000Z-1111"))
    half_published = Path(shutil.copytree(lost, "outputs/runs/20200101T000000000Z-2222"))
    (lost / "manifest.json").unlink()
    (half_published / "manifest.json").rename(half_published / "manifest.draft.json")
    published = run()
    assert run_folders() == [lost.name, *ids, published["run_id"]]


@pytest.mark.slow
def test_a_kill_just_after_the_manifest_leaves_no_work_in_the_run():
    script = f"""
import os, pipeline
from pipeline.store import publish
publish.link_latest = lambda store: os._exit(9)
pipeline.run({JACKS!r}, local=True)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    left = Location.of(call_json("latest")["path"]).children()
    assert {each.name for each in left} == {*call_json("latest")["folders"], "manifest.json", "report"}


def test_latest_moves_where_a_link_cannot_be_renamed_over(ids, monkeypatch):
    replace = Path.replace

    def as_on_windows(self, target):
        if Path(target).is_dir():
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert run()["run_id"] == Path("outputs/latest").resolve().name
    assert not list(Path("outputs").glob(".latest*"))


def test_without_links_no_stale_latest_is_left_and_the_newest_run_still_opens(ids, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EPERM, "A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    published = run()
    assert not os.path.lexists("outputs/latest")
    assert call("latest").strip() == vp.latest_run().path == published["path"]
    assert Path(vp.latest_run(sweep="grid").folders["sweep"]).is_dir()


def test_a_copied_latest_folder_is_called_stale_and_left_alone(ids):
    Path("outputs/latest").unlink()
    shutil.copytree(f"outputs/runs/{ids[1]}", "outputs/latest")
    assert any("is not the newest run" in notice for notice in vp.run(JACKS, local=True).notices)
    assert Path("outputs/latest/manifest.json").exists()
