"""The web app's JSON API, what it refuses, and the functions that draw its plots."""

import asyncio
import json
import mimetypes
import socket
from contextlib import ExitStack
from fractions import Fraction

import httpx
import numpy as np
import pytest

import pipeline as vp
from pipeline.web.app import make_app
from pipeline.web.rule_form import read_setting
from pipeline.web.table_form import TableForm
from tests.support import JACKS, call, call_json, vpoker, wait_until, write_paytable


@pytest.fixture
def client(app):
    with httpx.Client(base_url=app.url, trust_env=False, timeout=120) as client:
        yield client


@pytest.fixture
def table(client):
    return client.post("api/read", json={"text": JACKS}).json()["tables"][0]


def problems(response, status=422):
    assert response.status_code == status, response.text
    return {problem["field"]: problem["message"] for problem in response.json()["problems"]}


def test_every_paytable_of_the_catalogue_survives_the_editor():
    for entry in vp.list_paytables():
        paytable = vp.load_paytable(entry.paytable_id)
        back = TableForm.of(paytable).read()
        assert (back.hash, back.feature, back.offered) == (paytable.hash, paytable.feature, paytable.offered)


@pytest.mark.parametrize(
    ("path", "question", "command"),
    [
        ("analyze", {}, ["analyze", JACKS]),
        ("hand", {"cards": "Ac Qd Td 3s 5d"}, ["hand", JACKS, "Ac Qd Td 3s 5d"]),
        ("chart", {"max_lines": 12}, ["chart", JACKS, "--max-lines", 12]),
        (
            "risk",
            {"hands": 99, "bankroll": "25"},
            ["risk", JACKS, "--hands=99", "--bankroll=20", "--denomination=0.25"],
        ),
    ],
)
def test_an_answer_is_the_commands_json(client, table, path, question, command):
    assert client.post(f"api/{path}", json={"table": table, **question}).json() == call_json(*command)


@pytest.mark.parametrize(
    ("path", "question", "arguments"),
    [
        ("analyze", {}, []),
        ("hand", {"cards": "Ac Qd Td 3s 5d"}, ["Ac Qd Td 3s 5d"]),
        ("risk", {"hands": 9}, ["--hands", 9]),
    ],
)
def test_settings_and_assumptions_go_with_the_figure(client, path, question, arguments):
    (table,) = client.post("api/read", json={"text": (game := "9/6 job stp")}).json()["tables"]
    page = client.post(f"api/{path}", json={"table": table, **question}, headers={"Accept": "text/html"}).text
    for shown in (page, call(path, game, *arguments), vp.analyze(game)._repr_html_()):
        assert "with a chance of 1/15" in shown
        assert "Assumed: For all but the return" in shown


def test_the_openapi_document_types_questions_and_answers(client):
    document = client.get("api/openapi.json").json()
    answer = document["paths"]["/api/analyze"]["post"]["responses"]["200"]["content"]["application/json"]["schema"]
    schemas = document["components"]["schemas"]
    assert answer["properties"]["rtp"]["type"] == "number"
    assert schemas["HandQuestion"]["required"] == ["table", "cards"]


@pytest.mark.parametrize(
    ("change", "field", "cause"),
    [
        ({"wild": "2 X"}, "table.wild", "cannot read a card"),
        ({"jokers": 9}, "table.jokers", "at most 5"),
        ({"plays": "ten"}, "table.plays", "'ten' is not a whole number"),
        ({"settings": "[split_card]\nrate = 7"}, "table.settings", "rate"),
        ({"settings": "[split_card"}, "table.settings", "TOML"),
        ({"stake": "six"}, "table.stake", "six"),
        ({"rules": [{"final": "Flush", "prize": "4,000"}]}, "table.rules.0.prize", "write 4000"),
        ({"rules": [{"final": "Flush", "prize": " "}]}, "table.rules.0.prize", "fill this in"),
        ({"rules": [{"prize": "1"}, {"chance": "7/6", "prize": "1"}]}, "table.rules.1.chance", "7/6"),
        ({"rules": [{"final": "Five of a Kind", "prize": "1"}]}, "table.rules.0", "never fire"),
        ({"rules": [{"prize": "1"}], "settings": "[[rules]]\nprize = 2"}, "table.settings", "Keep one"),
        ({"feature": "spin"}, "table.feature", "unknown feature"),
        ({"options": {"pay": "Flush=9"}}, "table.options.pay", "no option"),
        ({"money": {"cashback": "5"}}, "table.money.cashback", "5%"),
        ({"meters": [{"hand": "Flush", "amount": "$9"}]}, "table.meters.0.amount", "value of a coin"),
        ({"coins": [5], "lines": [{"hand": "Flush", "pays": ["-1"]}]}, "table.lines.0.pays.0", "negative"),
        ({"coins": [5], "lines": [{"hand": "Flush", "pays": ["1,25"]}]}, "table.lines.0.pays.0", "not a number"),
        (
            {"coins": [5], "lines": [{"hand": hand, "pays": ["5"]} for hand in ("Trips", "Three of a Kind")]},
            "table.lines.1.hand",
            "Keep one",
        ),
    ],
)
def test_a_fault_names_its_field(client, table, change, field, cause):
    assert cause in problems(client.post("api/analyze", json={"table": table | change}))[field]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Four 2s, 3s or 4s", "Four 2s, 3s or 4s"),
        ("Flush; Jacks or Better", ["Flush", "Jacks or Better"]),
        ("50, 100, 200", [50, 100, 200]),
        ("1/6", "1/6"),
        ("1.5 = 1/3, 10 = 2", {"1.5": "1/3", "10": 2}),
        ("free = 1 to 20, pot = 2, 3", {"free": {"from": 1, "to": 20}, "pot": [2, 3]}),
        ("Four Aces = 400\nFlush = 7", {"Four Aces": 400, "Flush": 7}),
        ('[{ A = 2, "J-K" = [0, 1] }, "win"]', [{"A": 2, "J-K": [0, 1]}, "win"]),
        ("A = 2; win", [{"A": 2}, "win"]),
    ],
)
def test_a_rules_setting_needs_no_quotes_or_brackets(text, value):
    assert read_setting(text) == value


def test_it_answers_only_its_own_pages_on_loopback(client, app):
    assert app.listening_addresses() == {"127.0.0.1"}
    assert client.get("", headers={"Host": "localhost:9000", "Origin": "http://localhost:9000"}).status_code == 200
    assert problems(client.get("api/runs", headers={"Host": "casino.example"}), 403)
    assert problems(client.post("api/read", json={"text": JACKS}, headers={"Origin": "http://casino.example"}), 403)
    assert problems(client.post("api/read", json={"text": JACKS}, headers={"Origin": "null"}), 403)


def test_no_request_names_a_file(client, table, tmp_path):
    for text in (write_paytable(tmp_path / "private.toml"), "-"):
        assert problems(client.post("api/read", json={"text": text}))
    (chart := tmp_path / "own.txt").write_text("pair\ndiscard all")
    assert "line 1" in problems(client.post("api/chart", json={"table": table, "text": str(chart)}))["text"]
    assert problems(client.post("api/par", json={"table": table, "chart": {"text": str(chart)}}))
    (log := tmp_path / "own.csv").write_text("deal,hold\nAc Qd Td 3s 5d,Ac")
    assert "header" in problems(client.post("api/review", json={"table": table, "text": str(log)}))["text"]
    named = f"game,deal,hold\n{tmp_path / 'private.toml'},Ac Qd Td 3s 5d,Ac\n,Ac Qd Td 3s 5d,Ac"
    assert client.post("api/review", json={"table": table, "text": named}).json()["hands"] == 1
    assert problems(client.get("runs/20260101T000000000Z-0000/manifest.json")).keys() == {"name"}
    assert "no complete run" in problems(client.post("api/diff", json={"before": "..", "after": ".."}))[None]


def test_size_and_work_are_limited(client, table):
    assert "bytes" in problems(client.post("api/read", json={"text": " " * 4_000_000}), 413)[None]
    assert "length" in problems(client.post("api/read", content=iter([b"{}"])), 411)[None]
    assert "hands" in problems(client.post("api/risk", json={"table": table, "hands": 10**8}))
    assert "table.lines" in problems(client.post("api/analyze", json={"table": table | {"lines": table["lines"] * 7}}))


def test_edited_tables_of_a_family_have_ids_and_names_of_their_own(client, table):
    def with_flush(pay):
        lines = [n | {"pays": [pay, *n["pays"][1:]]} if n["hand"] == "Flush" else n for n in table["lines"]]
        return table | {"lines": lines, "bet": 5}

    sheet = client.post("api/par", json={"table": with_flush("5"), "family": [table, with_flush("7")]}).json()
    ids, names = ([each[key] for each in sheet["paytables"]] for key in ("paytable_id", "name"))
    assert (ids[0], len(set(ids))) == (JACKS, 3)
    assert names[1:] == [f"9/6 Jacks or Better (edited: Flush {pay})" for pay in (7, 5)]


def test_withdrawn_questions_give_up_their_places(client, table, app):
    """More than may wait are asked, each for work of seconds, and then dropped."""
    address = httpx.URL(app.url)
    body = json.dumps({"table": table | {"feature": "ultimate-x", "plays": 10}})
    head = f"Host: {address.netloc.decode()}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"

    def progress():
        return [client.get(f"api/progress/{ticket}").json() for ticket in range(32)]

    with ExitStack() as connections:
        for ticket in range(32):
            connection = connections.enter_context(socket.create_connection((address.host, address.port)))
            connection.sendall(f"POST /api/line-worth HTTP/1.1\r\nX-Ticket: {ticket}\r\n{head}\r\n\r\n{body}".encode())
        wait_until(lambda: all(progress()))
        assert problems(client.post("api/line-worth", json={"table": table}), 429)
    wait_until(lambda: sum(map(bool, progress())) <= 2)
    assert sum(each.get("is_queued", False) for each in progress()) == 0
    assert client.post("api/line-worth", json={"table": table}).status_code == 200


def test_scripts_and_styles_have_their_types_whatever_the_system_says(tmp_path):
    for suffix in (".js", ".css"):
        mimetypes.add_type("text/plain", suffix)
    transport = httpx.ASGITransport(make_app("127.0.0.1", str(tmp_path)))
    client = httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1")
    for path, kind in (("static/app.js", "javascript"), ("static/app.css", "css"), ("shared/report.js", "javascript")):
        assert asyncio.run(client.get(path)).headers["content-type"].startswith(f"text/{kind}")


def test_a_port_in_use_is_explained(app):
    assert "--port" in vpoker("serve", "--no-browser", "--port", httpx.URL(app.url).port, expect=1).stderr


def test_one_more_coin_on_a_line_is_the_next_paytable():
    worth = {line.hand_id: line.rtp_change for line in vp.value_lines("8/6 job")}
    assert worth["full_house"] == vp.analyze(JACKS).rtp - vp.analyze("8/6 job").rtp


def test_one_deals_histogram_is_its_hit_frequencies():
    bins = vp.assess_risk(JACKS, hands=1).results.histogram
    chances = {hand.pay - 1: float(hand.probability) for hand in vp.analyze(JACKS).hands}
    assert [each.chance for each in bins] == pytest.approx([chances.get(Fraction(each.high), 0) for each in bins])
    assert (bins[0].high, bins[-1].high) == (-1, 24)


def test_simulated_paths_are_ruined_as_often_as_the_curve_says():
    curve = {each.bankroll: each.ruin_probability for each in vp.assess_risk(JACKS, hands=60).ruin_by_bankroll}
    assert curve[10] == pytest.approx(vp.assess_risk(JACKS, hands=60, bankroll=10).ruin_probability, abs=1e-12)
    paths = [
        path
        for seed in range(4)
        for path in vp.simulate_sessions(JACKS, hands=60, sessions=100, bankroll=10, seed=seed)
    ]
    assert np.mean([path.is_ruined for path in paths]) == pytest.approx(curve[10], abs=0.08)
    assert all(path.results[-1] == -10 if path.is_ruined else path.deals[-1] == 60 for path in paths)
