import logging
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import PrefectServer

# Tests share one cache, but not the user's; and no test reaches a server that it did not start.
os.environ["VPOKER_CACHE"] = str(Path(__file__).parents[1] / ".vpoker_cache")
os.environ["DO_NOT_TRACK"] = "1"
os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
for name in [name for name in os.environ if name.startswith(("PREFECT_API", "PREFECT_PROFILE", "VPOKER_OUT", "AWS_"))]:
    del os.environ[name]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def prefect_home(tmp_path_factory):
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO, "pipeline")


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    with PrefectServer(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def prefect(prefect_server, monkeypatch):
    monkeypatch.setenv("PREFECT_API_URL", prefect_server.url)
    return prefect_server
