"""PAR sheets: their figures, and a workbook that a spreadsheet recalculates."""

import math
import subprocess
from itertools import islice
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import pipeline as vp
from pipeline.games.registry import solve
from pipeline.questions.choosing import choose_bet
from tests.support import JACKS, JACKS_PAYS, ULTIMATE_X, call, call_json, program, write_paytable

MULTI_STRIKE = "multi-strike/jacks-or-better/9-6"
WHEEL = """bet = 6
counters = { hot = [1, 2] }
rules = [
    { final = "Four of a Kind", prize = { 100 = 5, 250 = 26, 9000 = 1 } },
    { multiply = "hot", set = { hot = 1 } },
    { final = "Flush", set = { hot = 2 } },
]"""
# A paid deal's flush wins three free deals, and so does one paid deal in ten.
FREE_DEALS = """bet = 6
counters = { free = { from = 0, to = 3 } }
rules = [
    { if = { free = 0 }, final = "Flush", set = { free = 3 } },
    { if = { free = 0 }, final = "any", per = "deal", chance = "1/10", set = { free = 3 } },
    { if = { free = { from = 1 } }, final = "any", step = { free = -1 } },
    { if = { free = { from = 1 } }, bet = 0 },
]"""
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


def largest_bet(paytable, **options):
    return vp.make_par_sheet(paytable, coins=choose_bet(paytable).coins, **options).paytables[0].bets[0]


def test_multi_strike_is_counted_in_paid_games():
    bet = largest_bet(MULTI_STRIKE)
    top, royal = bet.top_award, bet.lines[0]
    assert (top.hand, top.coins, round(top.frequency), royal.credits) == ("Royal Flush", 32_000, 316_972, 4000)
    assert round(top.frequency * bet.deals_per_game) == 600_424
    widest = bet.ranges[-3]  # After ten million games the return is all but normal.
    assert (widest.high - widest.low) / 2 == pytest.approx(bet.volatility_index / math.sqrt(widest.games), rel=2e-3)
    assert bet.volatility_index == vp.analyze(MULTI_STRIKE).volatility_index


@pytest.mark.parametrize("plays", [1, 3])
def test_paid_games_played_with_real_cards_give_the_sheets_figures(plays):
    file = write_paytable("free.toml", f"plays = {plays}\n{FREE_DEALS}")
    bet, blocks = largest_bet(file), solve(choose_bet(file)).dealer(None).deal(np.random.default_rng(1), 10**9)
    deals = [(block.stakes.copy(), block.wins.copy(), block.lines[:, 0].copy()) for block in islice(blocks, 60 * plays)]
    stakes, wins, first_lines = map(np.concatenate, zip(*deals, strict=True))
    games = np.flatnonzero(stakes)
    assert len(stakes) / len(games) == pytest.approx(bet.deals_per_game, rel=3e-3)
    hits = np.logical_or.reduceat(first_lines < len(JACKS_PAYS), games)
    assert hits.mean() == pytest.approx(bet.hit_frequency, abs=2e-3)
    assert bet.hit_frequency > bet.deal_hit_frequency + 0.04
    by_game = np.add.reduceat(wins, games)[: len(games) // 1000 * 1000]
    returns, expected = by_game.reshape(-1, 1000).mean(axis=1) / (6 * plays), bet.ranges[0]
    assert (expected.games, expected.confidence) == (1000, 0.9)
    assert [np.mean(returns < expected.low), np.mean(returns > expected.high)] == pytest.approx([0.05] * 2, abs=0.02)


def test_sampled_ranges_are_for_paid_games_too(monkeypatch, small_samples):
    file = write_paytable("free.toml", FREE_DEALS)
    exact = largest_bet(file)
    monkeypatch.setattr("pipeline.games.rules.solver.MOST_STATES_IN_DETAIL", 0)
    monkeypatch.setattr("pipeline.games.rules.chain.MOST_STATES_IN_DETAIL", 0)
    sampled = largest_bet(file)
    assert (exact.ranges[-3].method, sampled.ranges[-3].method[:7]) == ("exact", "sampled")
    assert [sampled.ranges[-3].low, sampled.ranges[-3].high, sampled.hit_frequency] == pytest.approx(
        [exact.ranges[-3].low, exact.ranges[-3].high, exact.hit_frequency], abs=5e-5
    )


@pytest.mark.parametrize(
    ("head", "hand", "coins"),
    [
        (WHEEL, "Four of a Kind", 2 * 125 + 9000),
        ('rules = [{ final = "Straight Flush", multiply = 16 }]', "Royal Flush or Straight Flush", 4000),
    ],
)
def test_the_top_award_names_the_hand_that_wins_it(head, hand, coins):
    top = largest_bet(write_paytable("game.toml", head)).top_award
    assert (top.hand, top.coins) == (hand, coins)


@pytest.mark.parametrize("head", [FREE_DEALS, '[bonus_streak]\nplays = 2\nstreaks = { "Flush" = [2, 4] }', None])
def test_the_states_add_up_to_the_return(head, monkeypatch):
    monkeypatch.setattr("pipeline.questions.par.sheet.return_ranges", lambda *_: ())  # They take most of the time.
    paytable = write_paytable("game.toml", head) if head else ULTIMATE_X
    for chart in [None] if "streak" in (head or "") else [None, "high pair\nlow pair\ndiscard all"]:
        bet = largest_bet(paytable, chart=chart)
        chances, stakes, wins = np.array([(each.probability, each.stake, each.mean_win) for each in bet.states]).T
        assert (chances.sum(), chances @ wins / (chances @ stakes)) == pytest.approx((1, bet.rtp), abs=1e-9)


@pytest.mark.slow
def test_a_spreadsheet_recalculates_the_same_figures(tmp_path, small_samples):
    own = write_paytable("own.toml", f"name = '{FORMULA}'")
    games = [own, "dream-card/jacks-or-better/9-6", ULTIMATE_X, MULTI_STRIKE, write_paytable("wheel.toml", WHEEL)]
    sheet = vp.make_par_sheet(games, "family.xlsx")
    book = openpyxl.load_workbook("family.xlsx")
    assert (book["Summary"]["A2"].value, book["Summary"]["A2"].data_type) == (FORMULA, "s")
    assert FORMULA not in sheet.to_html()
    huge = sheet.paytables[1].bets[0].total_combinations
    assert huge > 10**15
    assert f"{huge:,}" in [cell.value for cell in book.worksheets[2]["C"]]
    assert not [number for number in numbers(book.worksheets[5]) if 0 < abs(number) < 1e-12]
    totals = [row[4].value for page in book for row in page if row[0].value == "All states"]
    assert [formula[:5] for formula in totals] == ["=SUM("] * 3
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
