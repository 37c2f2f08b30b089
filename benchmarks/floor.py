"""A whole casino's floor."""

import random
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import pipeline as vp
from benchmarks.measure import VPOKER, Figure, timed

_GAMES = ("job", "bp", "db", "ddb", "tdb")
_PAYTABLES = [f"{house}/{flush} {game}" for game, house, flush in product(_GAMES, range(7, 12), range(4, 8))]


def _write_floor(path: Path, machines: int, rows: int) -> None:
    """A fifth of the cabinets are multi-play, and a tenth of the rows have short bets."""
    rng, lines = random.Random(0), ["Asset,Bank,Game,Denom,Plays,Games,Coin In,Coin Out"]
    plays = rng.choices([1, 3, 5, 10], [12, 1, 1, 1], k=machines)
    for row in range(rows):
        asset, coin, games = row % machines, rng.choice([0.05, 0.25, 1]), round(10 ** rng.uniform(2.5, 5))
        coin_in = (5 * games - 4 * (games // 10 if rng.random() < 0.1 else 0)) * plays[asset] * coin
        cells = f"{asset:05},B{asset // 12},{rng.choice(_PAYTABLES)},{coin},{plays[asset]},{games}"
        lines.append(f'{cells},"${coin_in:,.2f}","${coin_in * rng.uniform(0.93, 1):,.2f}"')
    path.write_text("\n".join(lines))


def floor() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        path, seconds = Path(folder, "floor.csv"), []
        for machines, rows in ((30, 200), (3_000, 20_000), (15_000, 100_000)):  # The first builds the games' tables.
            _write_floor(path, machines, rows)
            seconds.append(timed([VPOKER, "floor", str(path), "--json"]).cpu_seconds)
    yield Figure("`floor`: 3,000 machines, 20,000 rows, 100 paytables; CPU", seconds[1], "s", 20)
    yield Figure("Five times as many machines and rows, against that", seconds[2] / seconds[1], "times", 5)


def floor_truth() -> Iterator[Figure]:
    """Floors of 200 dollar machines, dealt with random cards, of which 15 pay a richer table than is listed."""
    floors, honest, faulty, deals = 10, 185, 15, 100_000  # Six months, at 550 deals a day.
    rows: list[list[str]] = [[] for _ in range(floors)]
    for listed, played, count in (("8/5 job", "8/5 job", honest), ("8/5 job", "9/6 job", faulty)):
        paths = vp.simulate_sessions(played, hands=deals, sessions=floors * count, seed=count)
        for number, path in enumerate(paths):
            rows[number % floors].append(f"{played[0]}-{number},{listed},1,{5 * deals},{-5 * path.results[-1]}")
    machines = [
        machine
        for own in rows
        for machine in vp.assess_floor("\n".join(["Asset,Game,Denom,Coin In,Win", *own]).encode()).machines
    ]
    for kind, first in (("honest", "8"), ("overpaying", "9")):
        own = [machine for machine in machines if machine.asset.startswith(first)]
        yield Figure(f"Of {len(own):,} {kind} machines: flagged", sum(bool(each.flag) for each in own), "machines")
        yield Figure("and to watch", sum(each.watch for each in own), "machines")
    yield Figure("Detectable", 100 * (machines[0].detectable or 0), "points")
