"""How this server was started. The command's options reach it as environment variables."""

import ipaddress
import os
from dataclasses import dataclass

from streamlit import config


@dataclass(frozen=True)
class Settings:
    demo: bool
    """No uploads, no downloads from the network, and bounded jobs."""
    shared: bool
    """People on other machines may be connected."""
    scheduler: str | None
    """The address of a Dask scheduler."""
    jobs: int | None
    """The most threads that one analysis may use; None is every core."""


def settings() -> Settings:
    demo, jobs = bool(os.environ.get("MARKERSCOPE_DEMO")), os.environ.get("MARKERSCOPE_JOBS")
    return Settings(
        demo=demo,
        shared=demo or not is_loopback(config.get_option("server.address") or "127.0.0.1"),
        scheduler=os.environ.get("MARKERSCOPE_SCHEDULER") or None,
        jobs=int(jobs) if jobs else 1 if demo else None,
    )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
