import gc
import logging
import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import INPUTS, PrefectServer, WebApp, call_json, program

# Tests share one cache, but not the user's; and no test reaches a server that it did not start.
os.environ["VPOKER_CACHE"] = os.environ.get("VPOKER_TEST_CACHE") or str(Path(__file__).parents[1] / ".vpoker_cache")
os.environ["VPOKER_CACHE_GB"] = "3"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each program that a test starts compiles our source again.
os.environ |= {"MALLOC_TRIM_THRESHOLD_": str(2**28), "MALLOC_MMAP_THRESHOLD_": str(2**25)}  # As in deploy/.
os.environ["DO_NOT_TRACK"] = "1"
os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
for name in [
    name
    for name in os.environ
    if name.startswith(("PREFECT_API", "PREFECT_PROFILE", "VPOKER_OUT", "VPOKER_NOTIFY", "AWS_"))
]:
    del os.environ[name]

# In the background, a shell ignores Ctrl-C for us, and so for the programs that we test it on.
signal.signal(signal.SIGINT, signal.default_int_handler)
gc.set_threshold(200_000, 20, 20)  # As in the program: Numba and Prefect make millions of lasting objects.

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


@pytest.fixture
def small_samples(monkeypatch):
    """Sampled risk plays a twentieth of its usual hands, and states the wider error."""
    monkeypatch.setattr("pipeline.questions.risk.sampled._HANDS_SAMPLED", 2_000_000)


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    with PrefectServer(tmp_path_factory.mktemp("server")) as server:
        yield server
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        APILogWorker.drain_all(timeout=5, at_exit=False)  # Otherwise they would call it at exit, when it is gone.
        EventsWorker.drain_all(timeout=5, at_exit=False)


@pytest.fixture
def prefect(prefect_server, monkeypatch):
    """The user's own server, for programs that a test starts and for flows in this process."""
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with temporary_settings({PREFECT_API_URL: prefect_server.url}):
        monkeypatch.setenv("PREFECT_API_URL", prefect_server.url)
        yield prefect_server


@pytest.fixture(scope="session")
def expected(tmp_path_factory):
    """The folder of an undisturbed run of `INPUTS`."""
    return call_json("run", "--local", *INPUTS, "--out", tmp_path_factory.mktemp("expected"))["path"]


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright):
    quiet = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    # The shell opens a page in a third of the time.
    path = shutil.which("chromium-headless-shell") or program("chromium", "apt has it")
    return playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture(scope="module")
def firefox(playwright):
    """Debian's own, driven by WebDriver BiDi."""
    path = program("firefox-esr", "apt has it")
    browser = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
    yield browser
    browser.close()


def watched_page(browser, **device):
    """It fails its test on a script's error, or on a request to another host."""
    page, trouble, own = browser.new_page(**device), [], ("file:", "data:", "blob:", "http://127.0.0.1:")
    page.on("console", lambda said: said.type == "error" and "422" not in said.text and trouble.append(said.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.url.startswith(own) or trouble.append(request.url))
    yield page
    page.close()
    assert not trouble


@pytest.fixture
def page(request):
    """In Chromium, unless the test is parametrized with another browser's fixture."""
    yield from watched_page(request.getfixturevalue(getattr(request, "param", "browser")))


@pytest.fixture
def phone(browser):
    yield from watched_page(browser, viewport={"width": 360, "height": 700}, has_touch=True, color_scheme="dark")


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    with WebApp(tmp_path_factory.mktemp("app")) as app:
        yield app
        assert "Traceback" not in app.output
