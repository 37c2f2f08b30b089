"""Timing whole processes and calls."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

VPOKER = str(Path(sys.executable).with_name("vpoker"))


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    def __str__(self) -> str:
        bound = self.at_most or self.at_least
        target = f"{'at most' if self.at_most else 'at least'} {bound:.3g} {self.unit}" if bound else ""
        missed = bound and (self.value > bound if self.at_most else self.value < bound)
        return f"| {self.name} | {self.value:.3g} {self.unit} | {target}{' (missed)' if missed else ''} |"


@dataclass(frozen=True)
class Finished:
    seconds: float
    cpu_seconds: float  # Of all its processes. Other work on the machine moves this less.
    gigabytes: float  # The most that any one of its processes held.
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def timed(command: Sequence[str], *, sampled_every: float = 0.25, **environment: str) -> Finished:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started, cpu_before, most = time.perf_counter(), cpu_of_children(), 0
        process = psutil.Popen(command, stdout=output, stderr=errors, env=os.environ | environment)
        while True:
            with suppress(psutil.TimeoutExpired):
                code = process.wait(sampled_every)
                break
            with suppress(psutil.NoSuchProcess):
                most = max(most, *(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if code:
            raise SystemExit(f"{' '.join(command)} failed:\n{errors.read()}")
        return Finished(seconds, cpu_of_children() - cpu_before, most / 1e9, output.read())


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def vpoker(*arguments: object, **environment: str) -> Finished:
    return timed([VPOKER, *map(str, arguments)], sampled_every=0.25, **environment)


def stored(*arguments: object, **environment: str) -> Finished:
    """A command that writes a run, into a folder that is thrown away."""
    with tempfile.TemporaryDirectory() as out:
        return vpoker(*arguments, "--out", out, "--json", **environment)


def medians(commands: Sequence[Sequence[str]], rounds: int = 7, of_cpu: bool = False) -> list[float]:
    """Seconds for each, taken in turns so that noise hits all alike. A first round warms the caches."""
    clock = cpu_of_children if of_cpu else time.perf_counter

    def seconds(command: Sequence[str]) -> float:
        started = clock()
        subprocess.run(command, check=True, capture_output=True)
        return clock() - started

    times = [list(map(seconds, commands)) for _ in range(rounds + 1)]
    return [statistics.median(column[1:]) for column in zip(*times, strict=True)]


def cpu_seconds(action: Callable[[], object], rounds: int) -> float:
    """The median, after a first call that builds the tables."""
    times = []
    for _ in range(rounds + 1):
        started = time.process_time()
        action()
        times.append(time.process_time() - started)
    return statistics.median(times[1:])
