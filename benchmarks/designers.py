"""Games that nobody tuned the solvers for: two fixed ones, and seeded random ones as designers write them.

A random game is a paytable of `random_tables.py` with up to three *mechanics*, such as a pot, free deals or a wheel.
Every question is timed on it by command, from Python and through the web app. Each time its top line pays one more, so
that no solution is remembered. All times are CPU: of the whole command, of the call, or of the server.
"""

import json
import math
import random
import statistics
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import psutil

import pipeline as vp
from benchmarks.measure import VPOKER, Figure, cpu_of_children, medians, stored
from benchmarks.random_tables import random_table
from benchmarks.web import served
from pipeline.read.toml_writer import to_toml

STORM, POT = (str(Path(__file__).with_name(name)) for name in ("storm.toml", "long-pot.toml"))
CARDS = "Jh Js 9s 4s 3s"
MOST_STATES, MOST_SECONDS = 300, 5

Game = dict[str, Any]  # A paytable file.
Mechanic = tuple[dict[str, list[int]], list[dict[str, Any]]]  # Its counters, and its rules.


def storm() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        jobs = {
            "Storm, 42 states: `analyze`": (["analyze", STORM], 1.5),
            "Its `hand`": (["hand", STORM, CARDS], 1.5),
            "Its `par`": (["par", STORM, "--to", f"{folder}/par.xlsx", "--force"], 4),
            "Its `breakeven`": (["breakeven", STORM, "--line", "Royal Flush"], 5),
            "A pot of 5,000 values: `analyze`": (["analyze", POT], 2.5),
        }
        for name, (arguments, target) in jobs.items():
            yield Figure(name, medians([[VPOKER, *arguments]], 3, of_cpu=True)[0], "s of CPU", target)
    sweep = stored("sweep", Path(__file__).with_name("sweeps") / "storm.sweep.toml", "--local")
    yield Figure("A sweep of 56 storms", sweep.cpu_seconds, "s of CPU", 30)


def _mechanics(rng: random.Random) -> dict[str, Mechanic]:
    common = rng.choice(["Three of a Kind", "Straight", "Flush", "Full House", ["Straight", "Flush", "Full House"]])
    rare, chance = rng.choice(["Four of a Kind", "Four of a Kind", "Straight Flush"]), f"1/{rng.randint(3, 20)}"
    rung, free, needed = rng.choice([5, 10, 25]), rng.randint(3, 10), rng.randint(3, 12)
    pot = [100 + rung * step for step in range(rng.choice([5, 11, 21, 41, 101, 250]))]
    wheel = dict(zip(("25", "50", "100", "250", rng.choice(["500", "2000"])), (40, 30, 20, 9, 1), strict=True))
    ladder = rng.choice([[1, 2, 3], [1, 2, 4, 8], [1, 2, 3, 4, 5]])
    spins: list[dict[str, Any]] = [{"dealt": common, "chance": chance}, {"final": rare}]
    return {
        "pot": (
            {"pot": pot},
            [
                {"final": rng.choice([common, "nothing"]), "step": {"pot": 1}},
                {"final": rare, "prize": "pot", "set": {"pot": 100}, "per": "deal"},
            ],
        ),
        "free deals": (
            {"free": [*range(free * rng.randint(1, 2) + 1)]},
            [
                {"if": {"free": {"from": 1}}, "bet": 0, "multiply": rng.randint(1, 3), "step": {"free": -1}},
                {"final": rare, "step": {"free": free}},
            ],
        ),
        "next win": (
            {"next": [1, ladder[-1]]},
            [{"final": "win", "multiply": "next", "set": {"next": 1}}, {"final": common, "set": {"next": ladder[-1]}}],
        ),
        "streak": (
            {"streak": ladder},
            [{"final": "win", "multiply": "streak", "step": {"streak": 1}}, {"final": "nothing", "set": {"streak": 1}}],
        ),
        "collection": (
            {"stamps": [*range(needed + 1)]},
            [
                {"if": {"stamps": needed}, "prize": 10 * needed, "set": {"stamps": 0}},
                {rng.choice(["dealt", "final"]): common, "step": {"stamps": 1}},
            ],
        ),
        "wheel": ({}, [rng.choice(spins) | {"prize": wheel}]),
        "lucky deal": ({}, [{"chance": chance, "multiply": {"2": 5, "3": 3, "5": 2, "10": 1}}]),
        "dealt aces": ({}, [{"dealt": {"A": {"from": 2}}, "multiply": rng.randint(2, 4)}]),
    }


def random_design(seed: int) -> tuple[str, Game]:
    """Its description and its file. One in four has no rules, and one in five of the others has three plays."""
    rng, paytable = random.Random(seed), random_table(seed)
    game, mechanics, states = tomllib.loads(to_toml(paytable)), _mechanics(rng), 1
    chosen: list[str] = []
    for name in dict.fromkeys(rng.sample([*mechanics, "pot", "pot"], rng.randint(0, 3))):  # Pots are the commonest.
        counters, rules = mechanics[name]
        if (more := states * max(map(len, counters.values()), default=1)) <= MOST_STATES:
            game |= {"counters": game.get("counters", {}) | counters, "rules": game.get("rules", []) + rules}
            chosen, states = [*chosen, name], more
    if chosen:
        game |= {"bet": 6, "plays": rng.choice([1, 1, 1, 1, 3])}
    about = ", ".join([paytable.id.split("/")[0], *chosen, *(["3 plays"] if game.get("plays") == 3 else [])])
    return f"seed {seed} ({about}), {states} states", game


class Question(NamedTuple):
    function: str
    command: list[str]  # Empty if there is none. The paytable follows the first word.
    route: str
    options: dict[str, Any]
    web_options: dict[str, Any] | None = None  # Where they differ.


def questions(game: Game, folder: str) -> list[Question]:
    """A meter is on the top line. Only an ordinary game's can be followed as it grows."""
    line, session = next(iter(game["pays"])), {"hands": 2000, "bankroll": "400 bets"}
    meter, playing = {"line": line, "contribution": "1%"}, ["--hands", "2000", "--bankroll", "400"]
    sheet = f"{folder}/par.xlsx"
    asked = [
        Question("analyze", ["analyze"], "analyze", {}),
        Question("analyze_hand", ["hand", CARDS], "hand", {"cards": CARDS}),
        Question("value_lines", [], "line-worth", {}),
        Question("make_chart", ["chart"], "chart", {}),
        Question("make_par_sheet", ["par", "--to", sheet, "--force"], "par.xlsx", {"to": sheet, "force": True}, {}),
        Question("assess_risk", ["risk", *playing], "risk", session),
        Question("simulate", ["simulate", *playing], "sessions", session),
        Question("find_breakeven", ["breakeven", "--line", line], "progressive", {"line": line}, {"meters": [meter]}),
    ]
    if "rules" not in game:
        reset = 6000
        growing = ["progressive", "--line", line, "--reset", str(reset), "--contribution", "1%"]
        asked.append(Question("assess_progressive", growing, "", meter | {"reset": reset}))
    return asked


def _fronts(client: httpx.Client) -> dict[str, Callable[[Question, Path], float | None]]:
    """Each gives the seconds that a question takes, or None if it is refused or cannot be asked there."""
    server = psutil.Process().children()[-1]

    def by_command(question: Question, file: Path) -> float | None:
        if not question.command:
            return None
        started, (name, *rest) = cpu_of_children(), question.command
        failed = subprocess.run([VPOKER, name, file, *rest], capture_output=True, check=False).returncode
        return None if failed else cpu_of_children() - started

    def from_python(question: Question, file: Path) -> float | None:
        started = time.process_time()
        with suppress(vp.InputError):
            getattr(vp, question.function)(file, **question.options)
            return time.process_time() - started
        return None

    def on_the_web(question: Question, file: Path) -> float | None:
        if not question.route:
            return None
        read = client.post("read", json={"text": file.read_text()}).raise_for_status()
        options = question.options if question.web_options is None else question.web_options
        started, form = sum(server.cpu_times()[:2]), {"table": read.json()["tables"][0]} | options
        reply = client.post(question.route, json=form, headers={"Accept": "text/html"})
        return sum(server.cpu_times()[:2]) - started if reply.is_success else None

    return {"from Python": from_python, "by command": by_command, "in the web app": on_the_web}


def write_design(game: Game, more: int, folder: str) -> Path:
    """With so much added to the top line's pay."""
    (line, pay), file = next(iter(game["pays"].items())), Path(folder, "design.json")
    raised = [*pay[:-1], pay[-1] + 5 * more] if isinstance(pay, list) else pay + more
    file.write_text(json.dumps(game | {"pays": game["pays"] | {line: raised}}))
    return file


def designers(games: int = 24) -> Iterator[Figure]:
    """Each game's slowest question, and then the median and the worst of all. A first `analyze` builds its tables."""
    times: dict[str, list[float]] = {}
    refused = 0
    with (
        tempfile.TemporaryDirectory() as folder,
        served() as (address, _),
        httpx.Client(base_url=f"{address}api/", trust_env=False, timeout=None) as client,
    ):
        fronts, raises = _fronts(client), count(int(time.time()) % 50)  # The last run's charts are on disk.
        for question in questions(first := random_design(0)[1], folder):  # So that no compiling is timed.
            fronts["from Python"](question, write_design(first, -2, folder))
        for about, game in map(random_design, range(games)):
            rtp = vp.analyze(write_design(game, -1, folder)).rtp
            if "rules" in game:  # A designer asks the least stake that leaves the house an edge.
                game["bet"] = max(math.ceil(rtp * game["bet"]), 5)
            own = {}
            for question in questions(game, folder):
                for front, ask in fronts.items():
                    if (seconds := ask(question, write_design(game, next(raises) % 100, folder))) is not None:
                        own[f"`{question.function}` {front}"] = seconds
                        times.setdefault(question.function, []).append(seconds)
                    elif front == "from Python":
                        refused += 1
            slowest = max(own, key=own.__getitem__)
            yield Figure(f"{about}: {slowest}", own[slowest], "s of CPU", MOST_SECONDS)
    times["any"] = [*chain(*times.values())]
    for name, each in times.items():
        yield Figure(f"`{name}`, the median of {len(each)}", statistics.median(each), "s of CPU")
        yield Figure(f"`{name}`, the worst", max(each), "s of CPU", MOST_SECONDS)
    yield Figure("Refused, and so not timed", refused, "questions")
