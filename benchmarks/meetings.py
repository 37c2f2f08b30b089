"""Where two things meet: every question, on one small game of every kind, with every pair of options.

A feature can be right, and a smaller bet can be right, and the two together give another game's return. So nothing
here knows a right answer. Each answer must be a refusal that names its cause, or agree with all the others.

But for Split Card the games have sixteen cards, so that each is solved in a moment. The tests take a sample,
and this suite the whole.
"""

import json
import math
import random
import tempfile
from collections.abc import Callable, Iterator
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any
from unittest import mock

import pyarrow.parquet as pq

import pipeline as vp
from benchmarks.measure import Figure
from benchmarks.random_tables import random_game

PAYS = {"Four Aces": 13, "Four of a Kind": 5, "Full House": 2, "Three of a Kind": 1, "Two Pair": 0.25}
_FREE_DEALS = [
    {"if": {"free": {"from": 1}}, "bet": 0, "multiply": 2, "step": {"free": -1}},
    {"final": "Four Aces", "step": {"free": 2}},
]
_OFFER = [
    {"name": "Offer", "if": {"offer": [2, 3]}, "optional": True, "multiply": "offer", "set": {"offer": 1}},
    {"chance": "1/4", "step": {"offer": 1}},
]
_LEVELS = {
    "low": {"bet": 10, "next": {"Full House": "high", "any": {"low": "9/10", "high": "1/10"}}},
    "high": {"bet": 0, "multiplier": 2},
}

# Each kind's keys in a paytable file, and a state other than its first.
GAMES: dict[str, tuple[dict[str, Any], str]] = {
    "ordinary": ({}, "1"),
    "dealt-hand": ({"pays": PAYS | {"Dealt Full House": 4}}, "1"),
    "split-card": ({"feature": "split-card", "without": [], "split_card": {"pays": {"Five of a Kind": 20}}}, "1"),
    "pick-em": ({"pick_em": {}}, "1"),
    "ultimate-x": ({"ultimate_x": {"plays": 1, "multipliers": dict.fromkeys(PAYS, 2) | {"Full House": 4}}}, "4"),
    "ultimate-x-2": ({"ultimate_x": {"plays": 2, "multipliers": dict.fromkeys(PAYS, 1) | {"Two Pair": 5}}}, "5,1"),
    "bonus-streak": ({"bonus_streak": {"plays": 2, "streaks": {"Four of a Kind": [2, 4]}}}, "2-4,"),
    "dice": ({"feature": "hot-roll"}, "1"),
    "wheel": ({"bet": 6, "rules": [{"final": "Four of a Kind", "prize": {"5": 3, "40": 1}}]}, "1"),
    "mean-only": ({"bet": 6, "rules": [{"chance": "1/9", "multiply": {"mean": 3.5}}]}, "1"),
    "free-deals": ({"bet": 7, "counters": {"free": {"from": 0, "to": 3}}, "rules": _FREE_DEALS}, "free=3"),
    "offer": ({"bet": 10, "counters": {"offer": [1, 2, 3]}, "rules": _OFFER}, "offer=3"),
    "modes": ({"modes": _LEVELS}, "high"),
    "dream-card": ({"dream_card": {"rate": 0.5}}, "1"),
    "quick-quads": ({"quick_quads": {"pays": {"Four Aces": 20}}}, "1"),
}

# The options that make the bet, which every question takes.
BET_OPTIONS: dict[str, dict[str, Any]] = {
    "coins": {"coins": 3},
    "plays": {"plays": 2},
    "pay": {"pay": {"Full House": 4}},
    "meter": {"meter": {"Four Aces": 150}},
    "tax": {"tax": "20:25%"},
    "tip": {"tip": "50:5"},
    "cashback": {"cashback": "2%"},
}
# Those that only some questions take. The state and the chart are each game's own.
OTHER_OPTIONS: dict[str, Any] = {
    "state": None,
    "chart": None,
    "double_up": 1,
    "hand_pay": 20,
    "rebate": "10%",
    "until_hit": "Four Aces",
}
PAIRS = [(), *combinations([*BET_OPTIONS, *OTHER_OPTIONS], 1), *combinations([*BET_OPTIONS, *OTHER_OPTIONS], 2)]

_CHART = "format: 1\n\nfour of a kind\nfull house\nthree of a kind\ntwo pair\npair\ndiscard all\n"
_SHORT, _LONG, _BANKROLL = 8, 40, 12
# What a refusal may blame, besides an option that was given.
_CAUSES = ("only its mean is known", "the best hold depends on", "cannot be found to within", "too many states")


def random_meeting(seed: int) -> tuple[dict[str, Any], str]:
    document = random_game(random.Random(seed))
    return document, ",".join(f"{name}={values[-1]}" for name, values in document["counters"].items()) or "1"


class Meeting:
    """One game with some options. Each `check_` method yields what it finds wrong."""

    def __init__(self, game: tuple[dict[str, Any], str], names: tuple[str, ...], folder: Path) -> None:
        document, state = game
        self.names, self.folder, self.answers = names, folder, 0
        self.file = folder / "game.json"
        self.file.write_text(json.dumps({"without": ["4", "6-K"], "coins": [1, 2, 3, 4, 5], "pays": PAYS, **document}))
        self.bet: dict[str, Any] = {"denomination": 1}
        for name in names:
            self.bet |= BET_OPTIONS.get(name, {})
        self.others = {name: value for name, value in OTHER_OPTIONS.items() if name in names}
        self.others |= {name: value for name, value in (("state", state), ("chart", _CHART)) if name in names}
        self.problems: list[str] = []

    def ask(self, question: Callable[..., Any], takes: str = "", *arguments: Any, **own: Any) -> Any:
        """None if it is refused. `takes` names the other options that the question has."""
        others = {name: value for name, value in self.others.items() if name in takes.split()}
        try:
            answer = question(self.file, *arguments, **self.bet, **others, **own)
        except vp.InputError as refusal:
            blamed = [name.replace("_", " ") for name in self.names]
            if not any(cause in str(refusal).replace("_", " ") for cause in (*blamed, *_CAUSES)):
                self.problems.append(f"{question.__name__} names no cause: {refusal}")
            return None
        self.answers += 1
        json.dumps(answer.to_dict(), allow_nan=False)
        answer.to_html()
        return answer

    def agree(self, what: str, *figures: Any, within: float = 1e-8) -> None:
        """Those that are None were refused, or are not known."""
        known = [float(figure) for figure in figures if figure is not None]
        if known and not max(known) - min(known) <= within:
            self.problems.append(f"{what}: {known}")

    def rises(self, what: str, *figures: float, within: float = 1e-9) -> None:
        if not all(low <= high + within for low, high in pairwise(figures)):
            self.problems.append(f"{what}: {[float(figure) for figure in figures]}")

    def hold(self) -> list[str]:
        with mock.patch("pipeline.questions.risk.sampled._HANDS_SAMPLED", 400_000):
            analysis = self.ask(vp.analyze, "state")
            if analysis:
                self.check_analysis(analysis)
            elif not self.names:
                self.problems.append("the game itself is refused")
            # The long run does not depend on where play starts, so the chart is scored for every state.
            charted = self.ask(vp.score_chart, "", _CHART) if "chart" in self.others else analysis
            if analysis and charted:
                self.rises("a chart beats the best play", charted.rtp, analysis.rtp)
            self.check_par(charted)
            self.check_risk(charted)
            self.check_play(charted)
            self.check_chart()
        return self.problems

    def check_analysis(self, analysis: Any) -> None:
        self.agree("chances add up", 1, sum(hand.probability for hand in analysis.hands))
        self.agree("lines add up", analysis.rtp, sum(analysis.return_by_hand.values()))
        if analysis.feature and getattr(analysis.feature, "rules", ()):
            shares = sum(rule.rtp for rule in analysis.feature.rules)
            self.agree("rules add up", analysis.rtp, analysis.feature.paytable_rtp + shares)
        if self.others:
            return
        if ranking := self.ask(vp.rank_plays):
            self.agree("rank's return", analysis.rtp, ranking.plays[0].rtp)
            self.agree("rank's net return", analysis.net_rtp, ranking.plays[0].net_rtp)
        if "plays" not in self.bet:
            self.check_run(analysis)
        if found := self.ask(vp.find_breakeven, "", "Four Aces", target=f"{float(analysis.net_rtp) + 0.05:.2%}"):
            options: dict[str, Any] = self.bet | {"meter": {"Four Aces": found.meter_coins}}
            self.agree("the return at break-even", found.net_rtp, vp.analyze(self.file, **options).net_rtp)

    def check_run(self, analysis: Any) -> None:
        parts = ["split-card"] if analysis.feature and analysis.feature.name == "split-card" else []
        run = vp.run([analysis.paytable], out=self.folder / "out", local=True, skip=["strategy", "report"], parts=parts)
        tables = [table for name in ("returns", "feature_returns") if (table := Path(run.path) / name).exists()]
        for row in (row for table in tables for row in pq.read_table(table).to_pylist()):
            if row["coins"] == analysis.coins:
                self.agree("the stored return", analysis.rtp, row["rtp"])
                self.agree("the stored net return", analysis.net_rtp, row["net_rtp"])
                self.agree("the stored variance", analysis.variance, row["variance"])

    def check_par(self, played: Any) -> None:
        if self.others.keys() <= {"chart"} and (sheet := self.ask(vp.make_par_sheet, "chart")) and played:
            bet = sheet.paytables[0].bets[0]
            self.agree("par's return", played.rtp, bet.rtp, sum(line.rtp for line in bet.lines))
            self.agree("par's net return", played.net_rtp, bet.net_rtp)
            for each in bet.ranges:
                self.rises(f"the return and its range after {each.games:,} games", each.low, bet.rtp, each.high)

    def check_risk(self, played: Any) -> None:
        takes = "state chart double_up hand_pay rebate"
        risks = [self.ask(vp.assess_risk, takes, hands=hands, bankroll=_BANKROLL) for hands in (_SHORT, _LONG)]
        if until_hit := "until_hit" in self.others and self.ask(
            vp.assess_risk, f"{takes} until_hit", bankroll=_BANKROLL
        ):
            risks = [until_hit]
        risks = list(filter(None, [*risks, self.ask(vp.assess_risk, takes, bankroll=_BANKROLL)]))
        errors = sum(risk.ruin_error for risk in risks)
        self.rises("ruin grows with the horizon", *(risk.ruin_probability for risk in risks), within=errors)
        for risk in risks:
            self.agree("risk's return", played and played.rtp, risk.rtp)
            if "double_up" not in self.others:
                self.agree("risk's net return", played and played.net_rtp, risk.net_rtp)
            for results in filter(None, [risk.results, risk.results_within_bankroll]):
                self.rises("a mean and its percentiles", results.percentiles[1], results.mean, results.percentiles[99])
                gap = abs(results.mean - results.percentiles[50])  # No distribution has more than one deviation.
                self.rises("a mean and its median", gap, results.standard_deviation, within=0.05)

    def check_play(self, played: Any) -> None:
        """The literal player deals real cards, and shares only its holds with the solver."""
        if not self.others.keys() <= {"chart", "double_up"}:
            return
        takes = "chart double_up"
        if long := self.ask(vp.simulate, takes, hands=100_000):
            if not {"tax", "tip"} & set(self.names):  # Else its holds and answers are for the net return.
                self.agree("simulate's exact return", played and played.rtp, long.expected_rtp)
            self.agree("the return in play", long.rtp, long.expected_rtp, within=5 * long.standard_error)
            self.agree(
                "the net return in play", long.net_rtp, long.expected_net_rtp, within=5 * long.net_standard_error
            )
        short = self.ask(vp.simulate, takes, hands=_LONG, sessions=4000, bankroll=_BANKROLL)
        if short and (risk := self.ask(vp.assess_risk, takes, hands=_LONG, bankroll=_BANKROLL)):
            error = 5 * math.sqrt(0.25 / 4000) + risk.ruin_error
            self.agree("ruin in play", short.sessions.ruined, risk.ruin_probability, within=error)
            self.agree("simulate's exact ruin", short.sessions.expected_ruined, risk.ruin_probability)
            ahead = risk.results_within_bankroll.chance_ahead
            self.agree("being ahead in play", short.sessions.ahead, ahead, within=error)

    def check_chart(self) -> None:
        if "chart" in self.others and (chart := self.ask(vp.score_chart, "state", _CHART)):
            loss = chart.optimal_net_rtp - chart.net_rtp
            costs = sum(each.cost for each in chart.exceptions) + chart.cost_of_the_rest
            self.agree("exceptions add up", loss, costs, within=1e-6 + 1e-3 * float(loss))


def meet(game: tuple[dict[str, Any], str], names: tuple[str, ...]) -> Meeting:
    with tempfile.TemporaryDirectory() as folder:
        meeting = Meeting(game, names, Path(folder))
        meeting.hold()
    return meeting


def meetings() -> Iterator[Figure]:
    games = GAMES | {f"random rules {seed}": random_meeting(seed) for seed in range(5)}
    answers = problems = 0
    for kind, game in games.items():
        for names in PAIRS:
            meeting = meet(game, names)
            answers, problems = answers + meeting.answers, problems + len(meeting.problems)
            for problem in meeting.problems:
                print(f"{kind}, with {' and '.join(names) or 'no option'}: {problem}", flush=True)
    yield Figure(f"Answers compared, over {len(games)} games and {len(PAIRS)} sets of options", answers, "answers")
    yield Figure("Disagreements, and refusals that name no cause", problems, "problems")
    if problems:
        raise SystemExit(1)
