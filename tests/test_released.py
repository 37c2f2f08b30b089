"""What the user docs of a release show must keep working. tests/data/released lists it."""

import shutil

import pytest

import flows
import pipeline
from pipeline.cli.commands import vpoker
from tests import surface
from tests.support import DATA, JACKS, call


def lost(kind, offered):
    return sorted(set((DATA / "released" / f"{kind}.txt").read_text().splitlines()) - set(offered))


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    out = tmp_path_factory.mktemp("outputs")
    call("run", "jacks-or-better/8-5", "--local", "--out", out)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pipeline.runs.high_low_part.TABLE_SIZES", (5,))  # Each takes seconds, and has the same columns.
        patch.setattr("pipeline.runs.high_low_part.CHECKING_HANDS", 500_000)
        call("run", JACKS, "--local", "--all", "--out", out)
    return out


def test_commands_and_options():
    assert lost("commands", surface.commands(vpoker)) == []


def test_exported_names_attributes_and_arguments():
    assert lost("exports", [*surface.exports(pipeline), *surface.exports(flows)]) == []


@pytest.mark.slow
def test_json_keys_and_csv_columns(outputs):
    shutil.copytree(outputs, "outputs", symlinks=True)
    assert lost("printed", surface.printed()) == []


@pytest.mark.slow
def test_stored_columns(outputs):
    assert lost("columns", surface.columns(outputs / "latest")) == []
