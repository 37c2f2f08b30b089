"""The Python API, as an analyst meets it in a notebook."""

import ast
import dataclasses
import doctest
import inspect
import re
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest

import pipeline as vp
from tests.support import JACKS, JACKS_PAYS, ROOT, call_json, write_paytable

HANDS = ["Ac 2d 3h 7s 8c", "Kc Kd Ks 2c 2h"]
SAME_QUESTIONS = {
    "analyze": (lambda: vp.analyze("9/6 job", coins=1), ["9/6 job", "--coins", 1]),
    "hand": (lambda: vp.analyze_hand(JACKS, ["Ac", "Kc", "3d", "7h", "9s"]), [JACKS, "AcKc3d7h9s"]),
    "chart": (lambda: vp.make_chart(JACKS, max_lines=16), [JACKS, "--max-lines", 16]),
    "risk": (lambda: vp.assess_risk(JACKS, hands=2000, ruin=0.05), [JACKS, "--hands", 2000, "--ruin", "5%"]),
    "breakeven": (lambda: vp.find_breakeven("8/5 job", line="Royal Flush"), ["8/5 job", "--line", "royal"]),
    "simulate": (lambda: vp.simulate(JACKS, hands=1e4, seed=1), [JACKS, "--hands", 10_000, "--seed", 1]),
    "list": (lambda: vp.list_paytables("deuces"), ["deuces"]),
    "hilo showdown": (lambda: vp.showdown(HANDS), HANDS),
    "hilo equity": (lambda: vp.equity(["Ac 2d 3h 7s", HANDS[1]]), ["Ac 2d 3h 7s", HANDS[1]]),
}


@pytest.mark.parametrize("command", SAME_QUESTIONS)
def test_a_function_answers_as_its_command_does(command):
    ask, arguments = SAME_QUESTIONS[command]
    result = ask()
    document = result.to_dict()
    assert document == call_json(*command.split(), *arguments)
    assert not isinstance(document, dict) or all(hasattr(result, key) for key in document)
    assert len(repr(result)) < 300
    assert "<table" in result._repr_html_()
    assert len(result.to_pandas()) == result.to_arrow().num_rows > 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.notices = ()


def test_a_paytable_may_be_text_a_path_or_a_value():
    pasted = "\n".join(f"{hand}\t{pay}" for hand, pay in JACKS_PAYS.items())
    sources = ["9/6 job", pasted, Path(write_paytable("mine.toml")), vp.load_paytable(JACKS)]
    assert {vp.analyze(source).rtp for source in sources} == {Fraction(1653526326983, 1661102543100)}


def test_notices_come_with_the_result():
    assert any("outside 80% to 110%" in notice for notice in vp.analyze(JACKS, pay={"Flush": 60}).notices)


def test_users_text_stays_text_in_a_notebook():
    html = vp.analyze(write_paytable("mine.toml", 'name = "<script>"'))._repr_html_()
    assert "<script>" not in html
    assert "&lt;script&gt;" in html


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: vp.analyze(96), "not int"),
        (lambda: vp.analyze(JACKS, coin=5), "no option 'coin'"),
        (lambda: vp.analyze(JACKS, meter={"Royal Flush": "$1,220"}), "denomination=0.25"),
        (lambda: vp.analyze_hand(JACKS, "As Ks Qs Js 2c", coins="all"), r"only `analyze\(\)`"),
        (lambda: vp.assess_risk(JACKS, hands=0), "`hands` is"),
        (lambda: vp.make_chart(JACKS, split_card=True), "feature='none'"),
    ],
)
def test_errors_speak_python(ask, message):
    with pytest.raises(vp.InputError, match=message) as raised:
        ask()
    assert "--" not in str(raised.value)


def test_a_run_is_queried_as_an_arrow_table():
    run = vp.run([JACKS], local=True, out="here")
    table = vp.query("SELECT run_id, rtp FROM returns WHERE is_max_bet", out="here")
    assert table.to_pylist() == [{"run_id": run.run_id, "rtp": float(vp.analyze(JACKS).rtp)}]


FUNCTIONS = [name for name in vp.__all__ if inspect.isfunction(getattr(vp, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_explains_its_parameters_and_its_examples_run(name):
    function = getattr(vp, name)
    words = {*re.findall(r"\w+", function.__doc__), "paytable", "options"}
    assert [each for each in inspect.signature(function).parameters if each not in words] == []
    names = {each: getattr(vp, each) for each in FUNCTIONS}
    example = doctest.DocTestParser().get_doctest(function.__doc__, names, name, None, 0)
    assert not doctest.DocTestRunner().run(example).failed


def test_no_class_name_has_two_meanings():
    trees = [ast.parse(file.read_text()) for folder in ("pipeline", "flows") for file in (ROOT / folder).rglob("*.py")]
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
