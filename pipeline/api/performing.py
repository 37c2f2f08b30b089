"""Where work is done: in this process, or as a Prefect flow on a Dask cluster."""

from pathlib import Path
from typing import Any, TypeVar

from pipeline.api.arguments import whole, whole_or_none
from pipeline.batch.settings import CLUSTER_TIMEOUT_SECONDS, Cluster
from pipeline.errors import InputError
from pipeline.spelling import option
from pipeline.units.executors import local_executor
from pipeline.units.protocols import Work, directly

T = TypeVar("T")

MAX_WORKERS = 1024


def take_cluster(options: dict[str, Any]) -> Cluster:
    """Takes its own out of the options."""
    return Cluster(
        workers=whole_or_none(options.pop("workers", None), "workers", 1, MAX_WORKERS),
        scheduler=options.pop("scheduler", None),
        timeout=whole(options.pop("cluster_timeout", CLUSTER_TIMEOUT_SECONDS), "cluster-timeout"),
        tls_ca=_certificate(options.pop("tls_ca", None), "tls-ca"),
        tls_cert=_certificate(options.pop("tls_cert", None), "tls-cert"),
        tls_key=_certificate(options.pop("tls_key", None), "tls-key"),
        local=bool(options.pop("local", False)),
    )


def perform(work: Work[T], cluster: Cluster) -> T:
    if cluster.local:
        with local_executor(cluster.workers) as executor:
            return work(executor, directly)
    from pipeline.flows import launch_flow

    return launch_flow(work, cluster)


def _certificate(path: str | Path | None, name: str) -> str | None:
    if path and not Path(path).is_file():
        raise InputError(f"{option(name)}: there is no file {path}.")
    return str(Path(path).resolve()) if path else None
