"""Where work is done: in this process, or as a Prefect flow on a Dask cluster."""

from pathlib import Path
from typing import Any, TypeVar

from pipeline.errors import InputError
from pipeline.questions.options import CLUSTER
from pipeline.spelling import option
from pipeline.units.executors import local_executor
from pipeline.units.protocols import Work, directly

from .settings import CLUSTER_TIMEOUT_SECONDS, Cluster

T = TypeVar("T")


def take_cluster(options: dict[str, Any]) -> Cluster:
    """Takes its own out of the options."""
    own = {each.name: options.pop(each.name) for each in CLUSTER if each.name in options}
    for name in own.keys() & {"tls_ca", "tls_cert", "tls_key"}:
        if not Path(own[name]).is_file():
            raise InputError(f"{option(name)}: there is no file {own[name]}.")
        own[name] = str(Path(own[name]).resolve())
    return Cluster(timeout=own.pop("cluster_timeout", CLUSTER_TIMEOUT_SECONDS), **own)


def perform(work: Work[T], cluster: Cluster) -> T:
    if cluster.local:
        with local_executor(cluster.workers) as executor:
            return work(executor, directly)
    from pipeline.flows import launch_flow

    return launch_flow(work, cluster)
