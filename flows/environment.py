"""What Prefect must find in the environment before it is imported."""

import os
import re
from ipaddress import IPv6Address
from pathlib import Path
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


def without_prefects_settings() -> dict[str, str]:
    """The environment for our own server. The user's settings are for theirs, whose address and queue it would take."""
    kept = {name: value for name, value in os.environ.items() if not name.upper().startswith("PREFECT_")}
    if home := os.environ.get("PREFECT_HOME"):
        kept["PREFECT_HOME"] = str(Path(home).expanduser().resolve())
    return kept | _DEFAULTS | {"PREFECT_PROFILES_PATH": os.devnull}


def _keep_loopback_from_proxies() -> None:
    """A proxy cannot reach this machine's loopback, and Prefect's clients heed only `no_proxy`.

    They also fail as they start, even for loopback, on any proxy setting that httpx cannot read.
    """
    proxies = getproxies()
    if not proxies or proxies.get("no") == "*":
        return
    direct = [host.strip() for host in proxies.pop("no", "").split(",")]
    proxies = {scheme: re.sub(r"(?i)^socks(4a?)?://", "socks5://", url) for scheme, url in proxies.items()}
    proxies["no"] = ",".join(dict.fromkeys([*filter(None, map(_as_httpx_reads, direct)), LOOPBACK, "localhost"]))
    # All of them: on macOS and Windows any one such variable hides the system's own proxies.
    os.environ.update({f"{scheme}_proxy": value for scheme, value in proxies.items()})


def _as_httpx_reads(host: str) -> str | None:
    """It takes an IPv6 address only when bare, and no range of them: of `[::1]:80` or `fd00::/8`, the address."""
    if "://" in host or re.fullmatch(r"[^:\[\]]*(:\d+)?", host):
        return host
    try:
        return str(IPv6Address(re.split(r"[]/%]", host.removeprefix("["))[0]))
    except ValueError:
        return None
