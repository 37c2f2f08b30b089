"""Real runs of very many different paytables, on Prefect and Dask."""

import statistics
import tempfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from benchmarks.measure import Figure, vpoker
from pipeline import load_paytable
from pipeline.cards.deck import Deck
from pipeline.load.catalogue import catalogue
from pipeline.paytable.amounts import format_number

SHORT_DECK = "2-5"  # With a seventh of the deals, the driver's own work shows.


def many_paytables() -> Iterator[Figure]:
    for size, without in ((1000, ""), (10_000, SHORT_DECK), (10_000, "")):
        with tempfile.TemporaryDirectory() as folder:
            yield from run_of(size, without, Path(folder))


def run_of(size: int, without: str, folder: Path) -> Iterator[Figure]:
    _write_different(size, without, folder / "paytables")
    done = vpoker("run", folder / "paytables", "--workers", 2, "--out", folder / "out", "--json")
    files = [file.stat().st_size / 1e6 for file in Path(done.json["path"]).glob("strategy/*")]
    yield Figure(f"{size:,} paytables{f' without {without}' if without else ''}", done.seconds, "s")
    yield Figure("CPU of all its processes, for each paytable", 1e3 * done.cpu_seconds / size, "ms")
    yield Figure("Its largest process", done.gigabytes, "GB")
    yield Figure(f"Its {len(files):,} strategy files, in all", sum(files) / 1e3, "GB")
    yield Figure("The median file", statistics.median(files), "MB")
    yield Figure("The first page of its report", Path(done.json["report"]).stat().st_size / 1e6, "MB")


def _write_different(size: int, without: str, folder: Path) -> None:
    """The catalogue's ordinary 52-card paytables in turn, each with a top pay of its own."""
    decks = Deck(), load_paytable("nsud").deck
    usual = [
        (each.game_id, {line.pattern.name: line.pays[-1] for line in each.lines})
        for each in catalogue()
        if each.deck in decks and not (each.feature or each.game.has_places)
        if not without or each.game_id == "jacks-or-better"
    ]
    folder.mkdir(parents=True)
    written, deck = set[object](), f'without = ["{without}"]' if without else ""
    for number, (game, pays) in zip(range(size), cycle(usual)):
        while (key := (game, frozenset(pays.items()))) in written:
            pays[max(pays, key=pays.__getitem__)] += 1
        written.add(key)
        lines = "".join(f'"{hand}" = {format_number(pay)}\n' for hand, pay in pays.items())
        (folder / f"{number}.toml").write_text(f'game = "{game}"\n{deck}\n[pays]\n{lines}')
