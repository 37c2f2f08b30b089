"""What the tests of the web app do in a browser again and again."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=20_000)  # A first answer may compile kernels, on a busy machine.

# Playwright hears of no download from this Firefox, so the tests that save a file are left to Chromium.
in_both_browsers = pytest.mark.parametrize("page", ["browser", "firefox"], ids=["chromium", "firefox"], indirect=True)


def figure(page, key):
    return page.locator(f"[data-page]:visible [data-figure={key}] dd > span")


def percent(share, places=4):
    return f"{float(share):.{places}%}"


def visit(page, app, address):
    page.goto(f"{app.url}#{address}")
    page.wait_for_url(re.compile("table="))


def go_to(page, title):
    page.get_by_role("navigation").get_by_role("link", name=title).click()


def download(page, button):
    with page.expect_download() as saved:
        page.get_by_role("button", name=button).click()
    saved.value.save_as(path := Path(saved.value.suggested_filename))
    return path


def retype(field, text):
    field.click()
    field.press("ControlOrMeta+a")
    field.press("Backspace")
    field.press_sequentially(text)


def expect_line(page, hand, *cells):
    for coins, text in enumerate(cells, 1):
        expect(page.get_by_label(re.compile(f"^{hand}, {coins} coin"))).to_have_value(text)


def press_space(page):
    page.wait_for_timeout(500)  # Any sooner, it would be half of a double click.
    page.keyboard.press("Space")
