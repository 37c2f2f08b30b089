"""A sample of `benchmarks/meetings.py`: each kind of game with pairs of options, where all answers must agree."""

import random
from dataclasses import replace

import pytest

import pipeline as vp
from benchmarks.meetings import GAMES, PAIRS, meet, random_meeting

pytestmark = pytest.mark.slow

ALL_GAMES = GAMES | {f"random-{seed}": random_meeting(seed) for seed in (0, 2)}
ONCE_WRONG = [("pick-em", ("coins",)), ("ultimate-x", ("state", "chart")), ("modes", ("state", "chart"))]
ONCE_WRONG += [("free-deals", ())]
SAMPLE = [(kind, random.Random(kind).choice(PAIRS)) for kind in ALL_GAMES if kind != "split-card"]


@pytest.mark.parametrize(("kind", "options"), [*ONCE_WRONG, *SAMPLE], ids=str)
def test_answers_agree_or_name_a_cause(kind, options):
    assert meet(ALL_GAMES[kind], options).problems == []


def test_a_wrong_answer_is_noticed(monkeypatch):
    true_risk = vp.assess_risk
    monkeypatch.setattr(vp, "assess_risk", lambda *given, **options: replace(true_risk(*given, **options), rtp=2))
    meeting = meet(GAMES["ordinary"], ("plays", "rebate"))
    assert meeting.answers > 3
    assert {problem.partition(":")[0] for problem in meeting.problems} == {"risk's return"}
