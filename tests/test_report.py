"""The report, opened from disk in a real browser."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import JACKS, call, call_json, program, write_paytable

pytestmark = pytest.mark.slow

HOSTILE = "</script><script>window.hacked = 1</script><img src=x> {{ 7 * 7 }}"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        yield playwright.chromium.launch(executable_path=program("chromium", "apt has it"), args=quiet)


@pytest.fixture
def page(browser):
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
    yield page
    page.close()
    assert not trouble


@pytest.fixture(scope="module")
def full_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    hostile = write_paytable(folder / "odd.toml", f'id = "../<b>x"\nname = "{HOSTILE}"\ngame = "<i>game"', {"Flush": 7})
    inputs = [JACKS, "loose-deuces/25-15-10-4-3-2", "--local", "--out", folder / "out"]
    call("run", *inputs)
    return Path(call_json("run", hostile, *inputs, "--with", "charts,split-card,high-low")["report"]).as_uri()


def names(page):
    return page.locator("#all tbody tr:visible td:first-child").all_inner_texts()


def test_search_sort_and_links(page, full_report):
    page.goto(full_report)
    page.click("#all th:has-text('Variance')")
    assert names(page)[0].endswith("Loose Deuces")
    page.click("#all th:has-text('Variance')")
    assert names(page)[-1].endswith("Loose Deuces")
    page.fill("#search", "jacks 9/6")
    assert names(page) == ["9/6 Jacks or Better"]
    page.click("#all a:visible")
    for text in ("99.5439%", "493,512,264", "98.3735%", "10,000 hands", "parity rate of 39.46%", "4 to a royal"):
        expect(page.locator("body")).to_contain_text(text)
    page.click("text=All paytables")
    expect(page.locator("#scatter .scatterlayer .point")).to_have_count(3)


def test_every_part_is_drawn_and_a_name_stays_text(page, full_report):
    page.goto(full_report)
    expect(page.locator("#rates .scatterlayer .trace")).to_have_count(1)
    expect(page.locator("#shares .scatterlayer .trace")).to_have_count(9)
    expect(page.locator("#changes")).to_contain_text(re.compile(r"\.\./<b>x\s*added"))
    expect(page.locator("#scatter .legend")).to_contain_text("<i>game")
    assert HOSTILE in names(page)
    page.locator("#scatter .scatterlayer .point").first.click(force=True)
    expect(page.locator("h1")).to_have_text(HOSTILE)
    assert page.evaluate("window.hacked") is None


def test_it_fits_a_phone_and_a_chart_prints_on_one_sheet(page, full_report):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(full_report)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.click("#all a:has-text('Loose Deuces')")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1


def test_a_plain_run_says_how_to_get_the_rest_and_can_be_rebuilt(page):
    report = Path(call_json("run", "--local", JACKS)["report"])
    shutil.rmtree(report.parent)
    assert call_json("report")["report"] == str(report)
    page.goto(report.as_uri())
    assert page.locator(".missing code:first-child").all_inner_texts() == [
        f"vpoker run --with {part}" for part in ("charts", "split-card", "high-low")
    ]


def test_a_sweep_has_a_heat_map_and_its_rows(page):
    ranges = {"Full House": "{ from = 6, to = 9 }", "Flush": "{ from = 5, to = 6 }"}
    call("sweep", write_paytable("bar.sweep.toml", "[keep]\nrtp = [0.97, 1]", ranges), "--local")
    page.goto(Path(call_json("report")["report"]).as_uri())
    expect(page.locator("#heat-map .hm image")).to_have_count(1)
    kept = [f"{call_json('analyze', f'{pays} job')['rtp']:.4%}" for pays in ("9/6", "9/5", "8/6", "8/5", "7/6")]
    assert page.locator("tbody td:first-child").all_inner_texts() == kept
