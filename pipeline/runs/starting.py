"""Work that is stored as a run: paytables, a sweep, and the same each night."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.paytable.model import Paytable
from pipeline.questions.choosing import HINT_KEYS, Source, read_hints
from pipeline.questions.floor.request import FLOOR_KEYS, FloorRequest
from pipeline.questions.high_low.rules import Rules
from pipeline.questions.options import PathName, allow_only, one_of, question, several
from pipeline.questions.sweep.spec import load_sweep
from pipeline.spelling import front_in_use, option
from pipeline.store.folders import NIGHTLY_OUT, out_folder
from pipeline.store.location import Location

from .family import FamilyMember, family_files, write_family
from .nightly import Nightly, check_webhook
from .performing import perform, take_cluster
from .run_job import run_work
from .settings import OPTIONAL_PARTS, Output, RunRequest
from .summary import PublishedRun
from .sweep_job import SweepEstimate, estimate, prepare_sweep


@dataclass(frozen=True, repr=False)
class PublishedSweep(PublishedRun):
    family: tuple[FamilyMember, ...] = ()


@question
def run(paths: Source | Iterable[Source] = (), *, out: PathName | None = None, **options: Any) -> PublishedRun:
    """Compute paytables into Parquet.

    paths, out     files, folders, catalogue ids or Paytables, by default the whole catalogue; and the folder of runs
    parts, all, skip, rules, deal_partitions     what to compute
    floor     a floor file, which takes `assess_floor`'s options for reading it
    fresh, direct_write     how to store it
    workers, scheduler, local, cluster_timeout, tls_ca, tls_cert, tls_key     where to compute it

    It also takes the hints of `load_paytable`.
    """
    cluster, output = take_cluster(options), _take_output(out_folder(out), options)
    return perform(run_work(_request(paths, options), output), cluster)


@question
def run_sweep(
    spec: PathName,
    *,
    family: object = (),
    to: PathName | None = None,
    force: bool = False,
    out: PathName | None = None,
    **options: Any,
) -> PublishedSweep:
    """Compute every paytable of a grid into Parquet. `run` lists the options for storing and for the cluster.

    spec     its file
    out      the folder of runs
    family   returns, such as "96%,97%". The row that is nearest to each is written as a paytable file
    to       the folder for those files; by default the sweep's name with "-family"
    force    replace files that are there
    """
    cluster, output = take_cluster(options), _take_output(out_folder(out), options)
    allow_only(options, ())
    sweep, targets = load_sweep(os.fspath(spec)), _names(map(str, several(family)))
    if to and not targets:
        raise InputError(f"{option('to')} is the folder for a family. Add {option('family', '96%,97%')}.")
    files = family_files(sweep, targets, Path(to or f"{sweep.name}-family"), force)
    published = perform(prepare_sweep(sweep, output), cluster)
    members = tuple(write_family(sweep, published.run, files))
    listed = "".join(f"\n  {each.rtp:.4%} for {each.target:.2%}: {each.path}" for each in members)
    text = published.text + (f"\n\nFamily:{listed}" if members else "")
    return PublishedSweep(**vars(replace(published, text=text)), family=members)


@question
def estimate_sweep(spec: PathName) -> SweepEstimate:
    """Count the paytables of a sweep's `spec`, and estimate the time and disk that they take."""
    return estimate(load_sweep(os.fspath(spec)))


@question
def schedule(
    paths: PathName | Iterable[PathName] = (),
    *,
    cron: str,
    timezone: str = "UTC",
    keep: int = 30,
    sweep: PathName | Iterable[PathName] = (),
    retry_delay: int = 60,
    port: int = 4200,
    notify: str | None = None,
    out: PathName | None = None,
    **options: Any,
) -> None:
    """Do what `run` does with these `paths` and options, on a schedule until stopped.

    cron, timezone   when: "0 2 * * *" is 2:00 each night
    out, keep        the folder of runs, and how many of the schedule's own to keep there
    sweep            specs to recompute too
    retry_delay      the seconds before a failed night is tried again
    port             of our own Prefect server
    notify           a webhook, by default VPOKER_NOTIFY, for each night that fails, changes a result or flags a machine
    """
    cluster = take_cluster(options)
    output = _take_output(Location.of(out_folder(out, NIGHTLY_OUT)).url, options)  # Absolute, as are the paths.
    nightly = Nightly(
        _request(map(_absolute, several(paths)), options),
        replace(output, scheduled=True),
        cluster,
        keep,
        retry_delay,
        tuple(map(_absolute, several(sweep))),
        front_in_use(),
    )
    if webhook := notify or os.environ.get("VPOKER_NOTIFY"):
        check_webhook(webhook)
    nightly.prepare()

    from pipeline.flows import serve

    serve(nightly, cron, timezone, port, webhook)


def _take_output(out: str, options: dict[str, Any]) -> Output:
    return Output(out, bool(options.pop("fresh", False)), bool(options.pop("direct_write", False)))


def _request(paths: Source | Iterable[Source], options: dict[str, Any]) -> RunRequest:
    allow_only(options, ("parts", "all", "skip", "rules", "deal_partitions", "floor", *FLOOR_KEYS, *HINT_KEYS))
    return RunRequest(
        tuple(path if isinstance(path, Paytable) else os.fspath(path) for path in several(paths)),
        (*_names(options.get("parts")), *(OPTIONAL_PARTS if options.get("all") else ())),
        options.get("deal_partitions"),
        read_hints(options),
        one_of(Rules, options.get("rules", Rules.STANDARD), "rules"),
        _names(options.get("skip")),
        _floor(options),
    )


def _names(given: str | Iterable[str] | None) -> tuple[str, ...]:
    return tuple(name.strip() for listed in several(given) for name in listed.split(",") if name.strip())


def _floor(options: dict[str, Any]) -> FloorRequest | None:
    """Its path is absolute, as a scheduled run may start in another folder."""
    if (file := options.get("floor")) is None:
        for key in filter(options.get, FLOOR_KEYS):
            raise InputError(f"{option(key.replace('_', '-'))} is for a floor. Add {option('floor')}, or leave it out.")
        return None
    if not isinstance(file, str | os.PathLike) or file == "-":
        raise InputError(f"a run reads its floor from a file. Give {option('floor')} that file's name.")
    return FloorRequest.of(Path(file).absolute(), options)


def _absolute(source: Source) -> str:
    if isinstance(source, Paytable) or source == "-":
        raise InputError("a schedule rereads its paytables, so they cannot come from standard input or from Python.")
    name = os.fspath(source)
    is_path = Path(name).exists() or Path(name.rpartition("#")[0] or name).is_file()
    return str(Path(name).absolute()) if is_path else name
