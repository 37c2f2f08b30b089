"""Prefect flows that run the pipeline's jobs on Dask. Nothing else imports either library."""

import os

# Prefect reads these as it is imported. A value that the user has set stands.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "120",
}.items():
    os.environ.setdefault(_name, _value)

from flows.public import run_flow, sweep_flow  # noqa: E402

__all__ = ["run_flow", "sweep_flow"]
