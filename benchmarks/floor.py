"""A whole casino's floor."""

import random
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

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
    """Ten floors of 200 dollar machines, dealt with random cards. All are listed as 8/5, and 15 of each pay 9/6."""
    deals, machines = 100_000, list[Any]()  # Six months, at 550 deals a day.
    for number in range(10):
        rows = ["Asset,Kind,Game,Denom,Coin In,Win"]
        for part, (kind, pays, count) in enumerate(
            [("honest", "8/5", 100), ("honest", "8/5", 85), ("rich", "9/6", 15)]
        ):
            for path in vp.simulate_sessions(f"{pays} job", hands=deals, sessions=count, seed=3 * number + part):
                rows.append(f"{len(rows)},{kind},8/5 job,1,{5 * deals},{-5 * path.results[-1]}")
        machines += vp.assess_floor("\n".join(rows).encode()).machines
    for kind in ("honest", "rich"):
        own = [machine for machine in machines if machine.kind == kind]
        yield Figure(f"Of {len(own):,} {kind} machines: flagged", sum(bool(each.flag) for each in own), "machines")
        yield Figure("and to watch", sum(each.watch for each in own), "machines")
    yield Figure("Detectable", 100 * machines[0].detectable, "points")
