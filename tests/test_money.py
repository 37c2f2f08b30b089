"""Taxes, tips and cashback in a return, a hold and a stored run."""

import pytest

from tests.support import JACKS, call, call_json, stored, write_paytable

TAXED = ["--denomination", 5, "--tax", "1200:25%"]


def test_taxes_change_the_strategy_and_keep_rtp():
    result = call_json("analyze", JACKS, *TAXED, "--hands-per-hour", 600)
    assert (result["rtp"], result["net_rtp"]) == pytest.approx((0.99543904, 0.98956415), abs=1e-8)
    assert result["cost_per_hour"] == pytest.approx(600 * 25 * (1 - 0.98956415), abs=1e-3)
    assert "net_rtp" not in call_json("analyze", JACKS)
    deal = "As Js Ts Th 2s"
    assert call_json("hand", JACKS, "Ks Qs Js 9h 4s")["holds"][0]["cards"] == ["Ks", "Qs", "Js"]
    assert call_json("hand", JACKS, "Ks Qs Js 9h 4s", *TAXED)["holds"][0]["cards"] == ["Ks", "Qs", "Js", "4s"]
    assert all(hold["net_ev"] <= hold["ev"] for hold in call_json("hand", JACKS, deal, *TAXED)["holds"])


def test_tips_take_the_highest_tier_and_thresholds_are_inclusive():
    def kept(*tips):
        holds = call_json("hand", JACKS, "As Ks Qs Js Ts", "--denomination", 1, *(f"--tip={tip}" for tip in tips))[
            "holds"
        ]
        return holds[0]["net_ev"] * 5

    assert (kept("1000:20"), kept("1000:20", "4000:1%"), kept("4000.01:1%")) == (3980, 3960, 4000)


def test_a_run_stores_the_money_rules_of_a_file():
    file = write_paytable("bar.toml", '[money]\ndenomination = 5\ntax = ["1200:25%"]\ncashback = "1%"')
    (row,) = stored(call_json("run", "--local", file)["path"], "returns").to_pylist()
    assert (row["rtp"], row["net_rtp"]) == pytest.approx((0.99543904, 0.99956415), abs=1e-8)
    write_paytable("bar.toml", '[money]\ncashback = "1%"')
    call("run", "--local", file)
    assert [change["unexplained"] for change in call_json("diff")["changed"]] == [False]
