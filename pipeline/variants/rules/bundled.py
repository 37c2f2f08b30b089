"""The machines that have a name, such as Wheel Poker. Each is a file of rules in `machines/`, and no code."""

import functools
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline.errors import InputError, quoted
from pipeline.paytable.model import Paytable
from pipeline.paytable.section import Section
from pipeline.spelling import option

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
    """From NAME.toml; or where they differ, from NAME.GAME.toml or NAME.3-play.toml."""
    files, about, game = _files(), NAMES[name], paytable.game_id
    known = [stem.partition(".")[2] for stem in files if stem.startswith(f"{name}.")]
    if about.get("no_wild_cards") and paytable.deck.wild_count:
        raise InputError(f"its settings are not known for wild cards. For this game, write {about['to_write']}")
    played = known[0] if plays is None and len(known) == 1 and known[0].endswith("-play") else f"{plays}-play"
    if not (found := files.get(f"{name}.{game}") or files.get(f"{name}.{played}") or files.get(name)):
        if known[0].endswith("-play"):
            cause = f"it is known as {' or '.join(known)}. Choose one with {option('plays')}, or"
        else:
            cause = f"its settings are not known for {game}, only for {' and '.join(known)}. For this game,"
        raise InputError(f"{cause} write {about['to_write']}")
    if game in about.get("published_for", [game]):
        return found
    borrowed = f"{about['title']} has the settings that are published for {' and '.join(about['published_for'])}."
    return {**found, "assumed": f"{found.get('assumed', '')} {borrowed}"}


def resembling(document: Mapping[str, Any]) -> list[str]:
    """The machines that a file may be spelling out."""

    def outline(values: Mapping[str, Any]) -> Any:
        rules = [sorted(rule.keys() - {"name"}) for rule in values.get("rules", ())]
        return rules, list(values.get("modes", ())), values.get("shared_deck", False)

    alike = [stem for stem, own in _files().items() if outline(own) == outline(document) and any(outline(own))]
    return list(dict.fromkeys(stem.partition(".")[0] for stem in alike))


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
    return {**machine, **own, **joined}
