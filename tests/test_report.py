"""The report, opened from disk in a real browser."""

import re
import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from playwright.sync_api import expect

import pipeline as vp
from pipeline.runs import high_low_part
from pipeline.runs.report.plots import return_against_variance
from pipeline.store.runs import Run
from tests.support import JACKS, ULTIMATE_X, call, call_json, sheets, write_paytable

pytestmark = pytest.mark.slow

HOSTILE = "</script><script>window.hacked = 1</script><img src=x> {{ 7 * 7 }}"


@pytest.fixture(scope="module")
def full_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    hostile = write_paytable(folder / "odd.toml", f'id = "../<b>x"\nname = "{HOSTILE}"\ngame = "<i>game"', {"Flush": 7})
    inputs = [JACKS, "loose-deuces/25-15-10-4-3-2", "--local", "--out", folder / "out"]
    call("run", write_paytable(folder / "bar.toml", 'id = "bar"'), *inputs)
    floor = folder / "floor.csv"
    floor.write_text("asset,game,denom,coin in,win\n07,9/6 job,1,45000,-54000\n08,9/6 job,25c,9000,90\n")
    inputs += [write_paytable(folder / "bar.toml", 'id = "bar"', {"Flush": 5}), "--floor", floor]
    real_read = Run.read

    def read(run, table, *some, **columns):
        """Each table size takes seconds to solve. To lay out all six columns, copies of one will do."""
        found = real_read(run, table, *some, **columns)
        if table != "high_low_starts":
            return found
        return pa.Table.from_pylist([row | {"players": n} for n in range(3, 9) for row in found.to_pylist()])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(high_low_part, "TABLE_SIZES", (5,))
        patch.setattr(high_low_part, "CHECKING_HANDS", 500_000)
        patch.setattr(Run, "read", read)
        return Path(call_json("run", hostile, *inputs, "--with", "charts,split-card,high-low")["report"]).as_uri()


@pytest.fixture(scope="module")
def long_report(tmp_path_factory):
    """Enough tables to scroll, one with a tax, and one that misses its published return."""
    folder = tmp_path_factory.mktemp("long")
    own = [write_paytable(folder / f"own-{royal}.toml", "", {"Royal Flush": royal}) for royal in range(801, 821)]
    own.append(write_paytable(folder / "taxed.toml", '[money]\ndenomination = 1\ntax = ["1200:25%"]'))
    own.append(write_paytable(folder / "wrong.toml", '[published]\npercent = "98.00"'))
    named = [JACKS, "8/5 job", "9/6 ddb", "nsud", "8/5 super double double bonus", ULTIMATE_X]
    named += ["8/5 bp wheel poker", "8/5 bp dstp"]  # Of the second's multipliers only the mean is known.
    return Path(call_json("run", *own, *named, "--local", "--out", folder / "out")["report"]).as_uri()


def names(page):
    return page.locator("#all tbody tr:visible a").all_inner_texts()


def search(page, text):
    page.get_by_label("Search the paytables").fill(text)
    return names(page)


def test_a_page_has_its_figures_and_a_link_to_its_chart(page, full_report):
    page.goto(full_report)
    assert search(page, "jacks 9/6") == ["9/6 Jacks or Better"]
    page.click("#all a:visible")
    for text in ("99.5439%", "493,512,264", "98.3735%", "10,000 hands", "parity rate of 39.46%", "4 to a royal"):
        expect(page.locator("body")).to_contain_text(text)
    page.click("nav >> text=Strategy chart")
    expect(page.locator("#chart h2")).to_be_in_viewport()
    expect(page.locator("#chart")).to_contain_text("Held cards are solid")


def test_the_list_comes_back_as_it_was_left(page, long_report):
    page.goto(long_report)
    page.locator("#all").evaluate("table => table.parentElement.scrollTop = 300")
    page.click("#all th:has-text('Return')")
    assert page.locator("#all").evaluate("table => table.parentElement.scrollTop") == 0
    left = search(page, "own 81")
    assert left == [f"own-{royal}" for royal in range(819, 809, -1)]
    for come_back in (page.go_back, page.get_by_text("All paytables").click):
        page.click("#all a:visible >> nth=2")
        expect(page.locator("h1")).to_have_text("own-817")
        come_back()
        expect(page.locator("#all tbody tr:visible a")).to_have_text(left)


def test_search_knows_games_and_their_nicknames(page, long_report):
    page.goto(long_report)
    assert search(page, "double double bonus") == search(page, "ddb") == ["9/6 Double Double Bonus"]
    assert search(page, "9/6 job")[:2] == ["9/6 Jacks or Better", "own-801"]  # By its pays.
    assert len(search(page, "nsud")) == 1
    assert search(page, "9/6/4 dbl dbl bonus") == ["9/6 Double Double Bonus"]
    assert search(page, "ux") == search(page, "ultimate x job 3 play") == ["8/6 Jacks or Better, Ultimate X, 3-play"]
    assert search(page, "ultimate x job 10 play") == []
    search(page, "")
    page.get_by_label("Game", exact=True).select_option("super-double-double-bonus")
    assert names(page) == ["8/5 Super Double Double Bonus"]


def test_a_feature_game_is_filtered_for_and_has_its_states(page, long_report):
    page.goto(long_report)
    page.get_by_label("Feature", exact=True).select_option("ultimate-x")
    expect(page.locator("#all tbody tr:visible")).to_have_count(1)
    page.click("#all a:visible")
    analysis = call_json("analyze", ULTIMATE_X)
    expect(page.locator(".tiles")).to_contain_text(f"{analysis['rtp']:.4%}")
    expect(page.locator(".returns tbody tr").first).to_contain_text(f"{analysis['return_by_hand']['royal_flush']:.4%}")
    expect(page.locator("#states tbody tr").first).to_have_text(re.compile(r"3[\d.]+%\+0.0000"))


def test_a_game_of_rules_has_its_rules_and_rows_that_multiply_out(page, long_report):
    page.goto(long_report)
    assert search(page, "dstp") == ["8/5 Bonus Poker, Double Super Times Pay"]
    expect(page.locator("#all tbody tr:visible")).to_contain_text("not known")
    search(page, "wheel poker")
    page.click("#all a:visible")
    expect(page.locator("#returns")).to_contain_text(
        re.compile("stake of 1.2 five.*ends in Natural Four of a Kind", re.S)
    )
    expect(page.locator(".returns tbody tr").first.locator("td").nth(2)).to_have_text("800.0000")


def test_one_game_alone_in_the_plot_has_numbers_on_both_axes(page, long_report):
    page.goto(long_report)
    expect(page.locator("#scatter .point").first).to_be_visible()
    for key in page.locator("#scatter .legend-keys button").all():
        key.click()
        for axis in "xy":
            labels = page.locator(f"#scatter .{axis}tick text").all_text_contents()
            assert len(labels) == len(set(labels)) >= 2, (key.inner_text(), labels)


def test_two_tables_are_compared(page, long_report):
    page.goto(long_report)
    page.get_by_label("Compare 9/6 Jacks or Better").check()
    page.get_by_label("Compare 8/5 Jacks or Better").check()
    expect(page.locator(".comparison tbody tr").first).to_have_text("Return99.5439%97.2984%−2.2455")
    expect(page.locator(".comparison .differs")).to_have_text(["Full House98−1", "Flush65−1"])


def test_warnings_and_taxes_are_named(page, long_report):
    page.goto(long_report)
    expect(page.locator(".warnings")).to_contain_text("98.00")
    expect(page.locator("#all tr[data-id=wrong]")).to_contain_text("† 98.00%")
    page.click("#all a:text-is('taxed')")
    net = call_json("analyze", JACKS, "--denomination", 1, "--tax", "1200:25%")["net_rtp"]
    expect(page.locator(".tiles")).to_contain_text(re.compile(rf"before tax\s*99.5439%.*after tax\s*{net:.4%}", re.S))


def test_every_part_is_drawn_and_a_name_stays_text(page, full_report):
    page.goto(full_report)
    expect(page.locator("#rates .scatterlayer .trace")).to_have_count(1)
    expect(page.locator("#shares .scatterlayer .trace")).to_have_count(9)
    expect(page.locator("#changes")).to_contain_text(re.compile(r"\.\./<b>x\s*added"))
    expect(page.locator("#scatter .legend-keys")).to_contain_text("<i>game")
    assert HOSTILE in names(page)
    label = page.locator("#scatter .xtick text").first
    in_light = label.evaluate("text => getComputedStyle(text).fill")
    page.emulate_media(color_scheme="dark")
    expect(label).not_to_have_css("fill", in_light)
    page.locator("#scatter .scatterlayer .point").first.click(force=True)
    expect(page.locator("h1")).to_have_text(HOSTILE)
    assert page.evaluate("window.hacked") is None


def test_a_run_with_every_part_has_its_changes_floor_charts_split_card_and_high_low(page, full_report):
    page.goto(full_report)
    expect(page.locator("#to-app")).to_be_hidden()
    change = page.locator("#changes tr", has_text="bar").first
    expect(change).to_contain_text(re.compile(r"99.543904%\s*98.4498\d\d%\s*-1.094.*Flush 6 to 5"))
    parity = vp.analyze(JACKS, split_card=True).feature.parity_rate
    expect(page.locator("#split-card tbody tr")).to_contain_text(f"{float(parity):.2%}")
    expect(page.locator("#high-low tbody tr")).to_have_count(9)
    change.get_by_role("link").click()
    expect(page.locator("#chart")).to_contain_text("perfect play's 98.4498")
    page.goto(full_report)
    page.get_by_role("link", name="Floor").click()
    expect(page.locator(".machines tbody tr")).to_contain_text(
        ["07loose9/6 Jacks or Better1", "089/6 Jacks or Better0.25"]
    )
    expect(page.locator("#funnel .point")).to_have_count(2)


def test_an_unknown_variance_is_sorted_last_both_ways(page, long_report):
    page.goto(long_report)
    for _ in range(2):
        page.get_by_role("button", name="Variance").click()
        assert "Double Super Times Pay" in names(page)[-1]


def test_no_two_families_of_the_catalogue_share_a_marker():
    families = {each.feature or each.game for each in vp.list_paytables()}
    rows = [{"family": family, "variance": 20, "rtp": 1, "page": "", "name": ""} for family in families]
    markers = [trace["marker"] for trace in return_against_variance(rows)["data"]]
    assert len({(marker["symbol"], marker["color"]) for marker in markers}) == len(families) > 40


def test_it_fits_a_phone_and_a_chart_prints_on_one_sheet(phone, full_report):
    phone.goto(full_report)
    phone.locator("#scatter .scatterlayer .point").last.tap(force=True)
    expect(phone.locator("#scatter .picked")).to_contain_text("Loose Deuces")
    assert phone.evaluate("document.documentElement.scrollWidth") == 360
    expect(phone.locator("#high-low thead [scope=col]:visible")).to_have_count(6)
    assert phone.locator("#high-low .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
    phone.tap("#scatter .picked a")
    expect(phone.locator("h1")).to_contain_text("Loose Deuces")
    assert phone.evaluate("document.documentElement.scrollWidth") == 360
    assert sheets(phone) == 1


def test_a_saved_chart_is_a_card_of_one_sheet(page):
    chart = call_json("chart", JACKS, "--max-lines", 16, "--save", "card.html")
    page.goto(Path("card.html").resolve().as_uri())
    expect(page.locator(".chart tbody td:nth-child(2)")).to_have_text([line["line"] for line in chart["lines"]])
    expect(page.locator(".sheet")).to_contain_text(f"{chart['rtp']:.6%}")
    assert sheets(page) == 1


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
