"""The web app, in a real browser."""

import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from benchmarks.measure import VPOKER, Figure

# From a key's input event to the frame that shows another return, in milliseconds.
_KEYSTROKE = """async (pay) => {
    const shown = () => document.querySelector("[data-figure=rtp] dd > span").textContent;
    const [before, started] = [shown(), performance.now()];
    document.activeElement.select();
    document.execCommand("insertText", false, pay);
    while (shown() === before) await new Promise(requestAnimationFrame);
    return performance.now() - started;
}"""


@contextmanager
def served() -> Iterator[tuple[str, float]]:
    """Its address, and the seconds from the command to a first return."""
    command = [VPOKER, "serve", "--no-browser", "--port", "0"]
    with httpx.Client(trust_env=False, timeout=120) as client:
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                assert server.stdout
                address = server.stdout.readline().strip()
                client.get(address).raise_for_status()
                (table,) = client.post(f"{address}api/read", json={"text": "jacks-or-better/9-6"}).json()["tables"]
                client.post(f"{address}api/analyze", json={"table": table}).raise_for_status()
                yield address, time.perf_counter() - started
            finally:
                server.terminate()


def web() -> Iterator[Figure]:
    from playwright.sync_api import sync_playwright

    starts = []
    for _ in range(5):
        with served() as (_, seconds):
            starts.append(seconds)
    yield Figure("`serve`, from the command to a first return", statistics.median(starts), "s", 2)
    with served() as (address, _), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for name in ("9/6 job", "9/6 ddb", "nsud"):
            page.goto(f"{address}#paytable?open={name}")
            waits = []
            for pay in range(41, 56):
                page.wait_for_timeout(600)
                page.wait_for_selector("[data-worth=Flush]:has-text('+')")
                page.get_by_label("Full House, 5 coins").focus()
                waits.append(page.evaluate(_KEYSTROKE, f"{pay}.5"))
            yield Figure(f"From a key to the new return, `{name}`", statistics.median(waits), "ms", 100)
