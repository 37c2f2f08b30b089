"""Where a state meets a chart, and a stored solution meets a PAR sheet."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import pipeline as vp
from pipeline.games import memory
from pipeline.games.registry import solve
from pipeline.games.solution import Solution
from pipeline.questions.chart.chart import Judge
from pipeline.questions.chart.mistakes import mistakes
from pipeline.questions.chart.question import read_chart_for
from pipeline.questions.choosing import choose_bet
from tests.support import JACKS_PAYS, call_json, write_paytable

CHART = "straight or better\nthree of a kind\ntwo pair\n4 to a flush\nhigh pair\nlow pair\n1 high card\ndiscard all"
ULTIMATE_X = "[ultimate_x]\nplays = 1\n[ultimate_x.multipliers]\n" + "\n".join(
    f'"{hand}" = {11 if hand == "Flush" else 2}' for hand in JACKS_PAYS
)
MULTI_STRIKE = 'feature = "multi-strike"'
IN_A_STATE = [(ULTIMATE_X, "11"), (MULTI_STRIKE, "level3")]


def file_for(head):
    return write_paytable("game.toml", f'game = "jacks-or-better"\n{head}')


@pytest.mark.parametrize(("head", "state"), IN_A_STATE, ids=["ultimate-x", "multi-strike"])
def test_a_state_only_says_where_a_chart_starts(head, state):
    bet = choose_bet(file_for(head))
    holds, there = read_chart_for(bet, CHART).play[1], solve(bet.in_state(state))
    everywhere = Judge(bet).figures_with(holds).rtp
    assert there.figures_with(holds).rtp == there.dealer(holds).expected.rtp == everywhere
    assert (
        everywhere + 0.005
        < Judge(replace(there.bet, charts_its_state=True)).figures_with(holds).rtp
        < there.figures.rtp
    )
    for play, figures in ((None, there.figures), (holds, there.figures_with(holds))):
        gain = 200 * (figures.rtp - 1) * figures.stake + there.head_start(play)
        assert mean_result(there.chain(play), 200) / 5 == pytest.approx(gain, abs=1e-7)


def mean_result(chain, deals):
    """Deal by deal, in coins."""
    moves, results = np.zeros((len(chain.stakes),) * 2), -np.array(chain.stakes, float)
    for step in chain.steps:
        chances = step.odds.outcome_chances @ step.odds.pay_chances
        moves[step.state] += chances.sum() * chain.landings[step.landing]
        results[step.state] += chances @ np.array(step.odds.pays, float)
    return sum(np.linalg.matrix_power(moves, deal)[chain.start] @ results for deal in range(deals))


@pytest.mark.parametrize(
    ("head", "state"),
    [(ULTIMATE_X, None), (MULTI_STRIKE, "level1")],
    ids=["ultimate-x", "multi-strike in a state"],
)
def test_a_charts_exceptions_add_up_to_its_loss(head, state):
    chart = vp.score_chart(file_for(head), CHART, state=state)
    listed = sum(each.cost for each in chart.exceptions)
    assert listed + chart.cost_of_the_rest == pytest.approx(chart.optimal_rtp - chart.rtp, abs=1e-10)
    assert min(listed, chart.cost_of_the_rest) > 0


def test_with_many_states_the_exceptions_share_the_same_total(monkeypatch):
    one_by_one = vp.score_chart(file_for(ULTIMATE_X), CHART)
    monkeypatch.setattr(Solution, "has_many_states", True)
    together = vp.score_chart("game.toml", CHART)
    assert together.cost_of_the_rest == pytest.approx(one_by_one.cost_of_the_rest, abs=1e-10)
    assert together.exceptions[0].cost == pytest.approx(one_by_one.exceptions[0].cost, rel=0.05)
    assert (len(one_by_one.assumes), len(together.assumes)) == (0, 1)


def test_an_exception_in_one_state_costs_what_the_hand_does_as_often_as_it_comes():
    file = file_for(MULTI_STRIKE)
    judge, analysis = Judge(replace(choose_bet(file).in_state("level1"), charts_its_state=True)), vp.analyze(file)
    holds = judge.best.holds.copy()
    holds[judge.evs[judge.best.outcomes].argmax()] = 0  # Throw a dealt royal away.
    (exception,), _ = mistakes(judge, holds, 10)
    discarding = next(hold for hold in vp.analyze_hand(file, exception.deal, state="level1").holds if not hold.cards)
    chance = analysis.feature.modes[0].share_of_deals * 4 / 2_598_960
    assert exception.cost == pytest.approx(chance * discarding.cost / analysis.stake, rel=1e-4)


@pytest.mark.parametrize(
    "head",
    [
        '[bonus_streak]\nplays = 2\nstreaks = { "Flush" = [2, 4, 8] }',
        MULTI_STRIKE,
    ],
    ids=["bonus-streak", "rules"],
)
def test_a_restored_solution_equals_a_fresh_one_in_every_key(head, monkeypatch):
    monkeypatch.setattr("pipeline.games.variant.FEW_STATES", 0)
    monkeypatch.setattr(memory, "cache", SimpleNamespace(recall=lambda *_: None, remember=lambda *_: None))
    monkeypatch.setattr(memory, "_at_hand", {})
    monkeypatch.setattr(
        "pipeline.questions.par.sheet.return_ranges", lambda *_: ()
    )  # They follow from the rest, and are slow.
    file = file_for(head)

    def answers():
        memory._at_hand.clear()
        analysis = vp.analyze(file)
        sheet = vp.make_par_sheet(file, coins=analysis.coins)
        assert sheet.paytables[0].bets[0].top_award.hand == "Royal Flush"
        text = json.dumps([analysis.to_dict(), sheet.to_dict()])
        return (
            json.loads(text, parse_float=lambda number: pytest.approx(float(number), rel=1e-7, abs=0)),
            text,
            analysis,
        )

    fresh, _, _ = answers()
    call_json("run", file, "--local")
    _, restored, analysis = answers()
    assert any("Using the solution" in notice for notice in analysis.notices)
    assert json.loads(restored) == fresh
