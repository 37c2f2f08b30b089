"""PAR sheets: their figures, and a workbook that a spreadsheet recalculates."""

import math
import subprocess
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import pipeline as vp
from tests.support import JACKS, ULTIMATE_X, call, call_json, program, write_paytable

FORMULA = '=HYPERLINK("x") <b>'


def test_the_figures_are_the_published_ones():
    (paytable,) = call_json("par", JACKS, "--to", "a.html")["paytables"]
    top = paytable["bets"][0]
    assert [bet["coins"] for bet in paytable["bets"]] == [5, 4, 3, 2, 1]
    assert (top["total_combinations"], top["top_award"]["combinations"]) == (19_933_230_517_200, 493_512_264)
    assert (top["rtp"], top["variance"]) == pytest.approx((0.99543904, 19.514676))
    assert top["volatility_index"] == pytest.approx(1.6448536 * math.sqrt(19.514676))
    page = Path("a.html").read_text()
    assert all(text in page for text in ("493,512,264", "99.543904%", "40,390.55", vp.load_paytable(JACKS).hash))


def test_ranges_hold_their_share_of_simulated_casinos():
    (bet,), rng = vp.make_par_sheet(JACKS, coins=5).paytables[0].bets, np.random.default_rng(1)
    pays, chances = ([float(getattr(line, key)) for line in bet.lines] for key in ("pay", "probability"))
    assert len(bet.ranges) == 15
    for each in bet.ranges:
        returns, tail = rng.multinomial(each.games, chances, 40_000) @ pays / each.games, (1 - each.confidence) / 2
        error = 4 * math.sqrt(tail / len(returns))
        assert each.method == "exact"
        assert np.mean(returns < each.low - 1e-9) - error < tail < np.mean(returns < each.low + 1e-9) + error
        assert np.mean(returns > each.high + 1e-9) - error < tail < np.mean(returns > each.high - 1e-9) + error


def test_a_chart_gives_its_own_figures():
    call("chart", JACKS, "--max-lines", 7, "--save", "short.txt")
    (paytable,) = vp.make_par_sheet(JACKS, coins=5, chart="short.txt").paytables
    assert paytable.bets[0].rtp == vp.score_chart(JACKS, "short.txt").rtp
    assert sum(label == "Chart" for label, _ in paytable.assumptions) >= 7


@pytest.mark.slow
def test_a_spreadsheet_recalculates_the_same_figures(tmp_path, small_samples):
    own = write_paytable("own.toml", f"name = '{FORMULA}'")
    sheet = vp.make_par_sheet([own, "dream-card/jacks-or-better/9-6", ULTIMATE_X], "family.xlsx")
    book = openpyxl.load_workbook("family.xlsx")
    assert (book["Summary"]["A2"].value, book["Summary"]["A2"].data_type) == (FORMULA, "s")
    assert FORMULA not in sheet.to_html()
    huge = sheet.paytables[1].bets[0].total_combinations
    assert huge > 10**15
    assert f"{huge:,}" in [cell.value for cell in book.worksheets[2]["C"]]
    flush = next(row for row in book.worksheets[1] if row[0].value == "Flush")
    flush[1].value = 5
    book.save("edited.xlsx")  # This drops the stored values, so LibreOffice must work each one out.
    convert = [program("soffice", "apt has libreoffice-calc"), f"-env:UserInstallation={tmp_path.as_uri()}/profile"]
    subprocess.run([*convert, "--headless", "--convert-to", "xlsx", "--outdir", "again", "edited.xlsx"], check=True)
    stored, again = (openpyxl.load_workbook(name, data_only=True) for name in ("family.xlsx", "again/edited.xlsx"))
    assert again["Summary"]["C2"].value == pytest.approx(stored["Summary"]["C2"].value - flush_chance(sheet))
    for before, after in zip(stored.worksheets[2:], again.worksheets[2:], strict=True):
        assert numbers(after) == pytest.approx(numbers(before), rel=1e-9)
    assert numbers(again["Summary"])[6:] == pytest.approx(numbers(stored["Summary"])[6:], rel=1e-9)
    assert again["Summary"]["A2"].value == FORMULA


def flush_chance(sheet):
    return next(float(line.probability) for line in sheet.paytables[0].bets[0].lines if line.hand == "Flush")


def numbers(page):
    return [value for row in page.values for value in row if isinstance(value, int | float)]


def test_no_file_is_lost():
    Path("a.xlsx").write_text("mine")
    for name, message in (("a.xlsx", "--force"), ("a.pdf", "neither")):
        with pytest.raises(vp.InputError, match=message):
            call("par", JACKS, "--to", name)
    assert Path("a.xlsx").read_text() == "mine"
