"""The machines that have a name, such as Wheel Poker. Each is a file of rules in `machines/`, and no code."""

import functools
import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline.errors import InputError, quoted
from pipeline.paytable.amounts import format_number
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.paytable.section import Section
from pipeline.spelling import option

_NO_WILDS = "games without wild cards"
_FOLDER = Path(__file__).with_name("machines")
NAMES: dict[str, dict[str, Any]] = tomllib.loads((_FOLDER / "names.toml").read_text(encoding="utf-8"))


def find(text: str) -> str | None:
    """The name of a machine that has a file, from any spelling."""
    plain = "".join(filter(str.isalnum, text.casefold()))
    return next(
        (name for name, about in NAMES.items() if plain == name.replace("-", "") and "section" not in about), None
    )


@functools.cache
def _files() -> dict[str, Mapping[str, Any]]:
    files = sorted(file for file in _FOLDER.glob("*.toml") if file.stem != "names")
    return {file.stem: Section.parse(file.read_text(encoding="utf-8")).values for file in files}


def settings(name: str, paytable: Paytable, plays: int | None) -> Mapping[str, Any]:
    """From NAME.toml; or where they differ, from NAME.GAME.toml, NAME.3-play.toml or NAME.wild.toml."""
    files, about, game = _files(), NAMES[name], paytable.game_id
    known = [stem.partition(".")[2] for stem in files if stem.startswith(f"{name}.")]
    if "super bonus deuces" in paytable.name.casefold():  # It has a wheel of its own, but is no game of the catalogue.
        game = "super-bonus-deuces"
    if about.get("no_wild_cards") and paytable.deck.wild_count:
        raise InputError(f"its settings are not known for wild cards. For this game, write {about['to_write']}")
    played = known[0] if plays is None and len(known) == 1 and known[0].endswith("-play") else f"{plays}-play"
    deck = "wild" if paytable.deck.wild_count else _NO_WILDS
    stems = [f"{name}.{game}", f"{name}.{played}", f"{name}.{deck}", name]
    if not (found := next(filter(None, map(files.get, stems)), None)):
        if known[0].endswith("-play"):
            cause = f"it is known as {' or '.join(known)}. Choose one with {option('plays')}, or"
        else:
            cause = f"its settings are not known for {game}, only for {' and '.join(known)}. For this game,"
        raise InputError(f"{cause} write {about['to_write']}")
    pays = {line.pattern.name: line.pays[-1] for line in paytable.lines}
    if about.get("prizes_are_lines"):
        found = {**found, "rules": [{**rule, "prize": _in_coins(rule["prize"], paytable)} for rule in found["rules"]]}
    is_its_game = {game, deck} & {*about.get("published_for", [game])}
    if is_its_game and about.get("published_pays", {}).items() <= pays.items():
        return found
    return {**found, "assumed": f"{found.get('assumed', '')} {_borrowed(about)}"}


@functools.cache
def assumptions() -> list[tuple[str, str]]:
    """Each sentence that `settings` may put under `assumed`, with its machine's name."""
    found = [(stem.partition(".")[0], file["assumed"]) for stem, file in _files().items() if "assumed" in file]
    for name, about in NAMES.items():
        if games := about.get("published_for"):
            as_in_older_files = f"{about['title']} has the settings that are published for {games[0]}."
            found += [(name, _borrowed(about)), (name, as_in_older_files)]
    return found


def _borrowed(about: Mapping[str, Any]) -> str:
    pays = "".join(f", {hand} {pay}" for hand, pay in about.get("published_pays", {}).items())
    return f"{about['title']} has borrowed settings. They are published for {', '.join(about['published_for'])}{pays}."


def _in_coins(weights: Mapping[str, int], paytable: Paytable) -> dict[str, int]:
    """A table of hands and their weights, as one of the coins that those hands pay."""
    table = Counter[str]()
    for hand, weight in weights.items():
        table[format_number(paytable.line(hand).pays[-1] * MAX_COINS)] += weight
    return dict(table)


def merged(machine: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """The machine's rules, and then the file's."""
    rules, counters = Section(own).get("rules", list) or [], Section(own).section("counters").values
    if "modes" in own and "modes" in machine:
        return dict(own)
    for name in machine.get("counters", {}).keys() & counters.keys():
        raise InputError(f"it has a counter {quoted(name)} already. Take out `feature`, or rename yours.")
    if any(table in rules for table in machine.get("rules", [])):
        raise InputError("this file repeats some of its rules. Take out `feature`, so that none counts twice.")
    joined = {"rules": [*machine.get("rules", []), *rules], "counters": {**machine.get("counters", {}), **counters}}
    return {**machine, **own, **joined, "assumed": machine.get("assumed", "")}
