"""What Prefect must find in the environment before it is imported."""

import os
from urllib.request import getproxies

LOOPBACK = "127.0.0.1"

_DEFAULTS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "120",
}


def prepare_environment() -> None:
    """A value that the user has set stands."""
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)
    _keep_loopback_from_proxies()


def _keep_loopback_from_proxies() -> None:
    """A proxy cannot reach this machine's loopback, and Prefect's clients heed only `no_proxy`."""
    proxies = getproxies()
    if not proxies or proxies.get("no") == "*":
        return
    proxies["no"] = ",".join(dict.fromkeys(filter(None, [*proxies.get("no", "").split(","), LOOPBACK, "localhost"])))
    # All of them: on macOS and Windows any one such variable hides the system's own proxies.
    os.environ.update({f"{scheme}_proxy": value for scheme, value in proxies.items()})
