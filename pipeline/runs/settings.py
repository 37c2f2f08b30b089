"""What a job is asked to do, and where. Plain values, so that a schedule can store them."""

from dataclasses import dataclass, field
from typing import Any

from pipeline.errors import InputError, quoted, suggestion
from pipeline.games.registry import VARIANTS
from pipeline.questions.floor.request import FloorRequest
from pipeline.questions.high_low.rules import Rules
from pipeline.read.games import Hints
from pipeline.spelling import option
from pipeline.store.folders import DEFAULT_OUT

OPTIONAL_PARTS = (
    "charts",
    "feature-strategy",
    *(part for variant in VARIANTS for part in variant.storage.optional_parts),
    "high-low",
)
SKIPPABLE = ("strategy", "report")
CLUSTER_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Cluster:
    workers: int | None = None  # For the embedded cluster; by default one for each core.
    scheduler: str | None = None
    timeout: int = CLUSTER_TIMEOUT_SECONDS  # How long to wait for the scheduler, and for a worker.
    tls_ca: str | None = None
    tls_cert: str | None = None
    tls_key: str | None = None
    local: bool = False

    def __post_init__(self) -> None:
        if self.scheduler and (self.local or self.workers):
            raise InputError(
                f"{option('scheduler')} uses your cluster as it is. "
                f"Leave out {option('local')} and {option('workers')}."
            )
        if self.scheduler and self.scheduler.rpartition("://")[0] not in ("", "tcp", "tls"):
            raise InputError(f"{quoted(self.scheduler)} is not a scheduler's address, such as tcp://host:8786.")
        if (self.tls_ca or self.tls_cert or self.tls_key) and not (self.scheduler or "").startswith("tls://"):
            raise InputError(f"certificates are for a {option('scheduler')} whose address starts with tls://.")


@dataclass(frozen=True)
class Output:
    out: str = DEFAULT_OUT
    fresh: bool = False  # Do not take over units from an unpublished run.
    direct_write: bool = False  # Workers write their own files.
    scheduled: bool = False


@dataclass(frozen=True)
class RunRequest:
    paths: tuple[Any, ...] = ()  # Text, or Paytables unless it is scheduled. None at all means the catalogue.
    parts: tuple[str, ...] = ()
    deal_partitions: int | None = None
    hints: Hints = field(default_factory=Hints)
    rules: Rules = Rules.STANDARD  # For High/Low.
    skip: tuple[str, ...] = ()
    floor: FloorRequest | None = None

    def __post_init__(self) -> None:
        for part in self.parts:
            if part not in OPTIONAL_PARTS:
                advice = suggestion(part, OPTIONAL_PARTS) or f" The parts are {', '.join(OPTIONAL_PARTS)}."
                raise InputError(f"unknown part {quoted(part)}.{advice}")
        for name in self.skip:
            if name not in SKIPPABLE:
                raise InputError(f"{option('skip')} takes {' or '.join(SKIPPABLE)}, or both, and not {quoted(name)}.")
