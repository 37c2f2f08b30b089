"""Starting whatever server and cluster some work needs, side by side, and running it as a flow."""

from typing import TypeVar

from pipeline.runs.settings import Cluster
from pipeline.units.protocols import Work

from .server import prefect_api

T = TypeVar("T")


def launch_flow(work: Work[T], cluster: Cluster) -> T:
    """The server takes longest, so it starts before Dask or Prefect is even imported."""
    with prefect_api() as wait_for_api:
        from .cluster import executor_for

        with executor_for(cluster) as executor:
            from .orchestrate import run_as_flow

            wait_for_api()
            return run_as_flow(work, executor)
