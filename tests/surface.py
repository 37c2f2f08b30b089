"""What a program can lean on: commands, options, JSON keys, columns and exported names, each as one line of text."""

import csv
import dataclasses
import inspect
import shlex

import click
import pyarrow.parquet as pq

from tests.support import JACKS, call, call_json, write_paytable

MONEY = "--denomination 1 --tax 1200:25% --cashback 2% --hands-per-hour 600"
DEAL = "'Ac Qd Td 3s 5d'"
WITH_CSV = [
    "list job",
    f"analyze {JACKS}",
    f"analyze {JACKS} --coins all {MONEY}",
    f"analyze {JACKS} --split-card",
    f"hand {JACKS} {DEAL}",
    f"hand {JACKS} {DEAL} {MONEY}",
    f"hand {JACKS} {DEAL} --split-card",
    f"breakeven {JACKS} --line royal {MONEY}",
    f"chart {JACKS} {MONEY}",
    f"chart {JACKS} --versus jacks-or-better/8-5",
    f"risk {JACKS} --hands 10 --bankroll 5 {MONEY}",
    f"risk {JACKS} --until-hit flush",
    f"simulate {JACKS} --hands 10 --sessions 2 --bankroll 5 {MONEY}",
    f"simulate {JACKS} --hands 10 --split-card",
    "hilo showdown 'Ac 2d 3h 4s Jk' 'Kc Kd Ks 9c 9d' --pot 10",
    "hilo equity 'Ac 2d 3h 7s' 'Kc Kd Ks'",
    f"hilo hand {DEAL} --players 5",
    "hilo simulate --players 5 --games 100",
    "runs",
    "diff",
]
JSON_ONLY = [
    "import '7/7 job' --to imported",
    "sweep grid.sweep.toml --dry-run",
    "sweep grid.sweep.toml --local",
    "report",
    f"run {JACKS} --local",
]


def commands(group, prefix="vpoker"):
    """An argument is known by its place, and an option by its spellings and whether it takes a value."""
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield f"{prefix} {name}"
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        yield f"{prefix} {name} takes arguments {[each.nargs for each in arguments]}"
        for each in command.params:
            if each not in arguments:
                takes = "nothing" if each.is_flag else "values" if each.multiple else "a value"
                yield from (f"{prefix} {name} {spelling} takes {takes}" for spelling in each.opts)
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")


def key_paths(value, path=""):
    if isinstance(value, dict):
        for key, member in value.items():
            yield from key_paths(member, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path}[]"
        for member in value:
            yield from key_paths(member, f"{path}[]")
    else:
        yield f"{path} is {'text' if isinstance(value, str) else 'null' if value is None else 'a number'}"


def printed():
    """Run this where `outputs` holds two runs that differ."""
    write_paytable("grid.sweep.toml", changes={"Flush": "{ from = 5, to = 6 }"})
    for command in WITH_CSV + JSON_ONLY:
        arguments = shlex.split(command)
        yield from (f"{command} --json: {path}" for path in key_paths(call_json(*arguments)))
        if command in WITH_CSV:
            header = next(csv.reader(call(*arguments, "--csv").splitlines()))
            yield from (f"{command} --csv: column {name}" for name in header)


def columns(run):
    for table in (folder for folder in run.iterdir() if any(folder.glob("*.parquet"))):
        schema = pq.read_schema(next(table.glob("*.parquet")))
        yield from (f"{table.name}: column {field.name} {field.type}" for field in schema)


def exports(module):
    for name in module.__all__:
        value, label = getattr(module, name), f"{module.__name__}.{name}"
        yield label
        if inspect.isclass(value) and issubclass(value, Exception):
            yield from (f"{label} is a {base.__name__}" for base in value.__mro__[1:])
        else:
            yield from parameters(label, getattr(value, "fn", value))
        if dataclasses.is_dataclass(value):
            members = {field.name for field in dataclasses.fields(value)} | set(dir(value))
            yield from (f"{label}.{member}" for member in members)


def parameters(label, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind == each.POSITIONAL_OR_KEYWORD:
            yield f"{label} takes {each.name} in place {place}"
            if each.default is not each.empty:
                yield f"{label} works without {each.name}"
