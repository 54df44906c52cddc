"""How this server was started. The command's options reach it as environment variables."""

import ipaddress
import os
from dataclasses import dataclass, field

from streamlit import config


@dataclass(frozen=True)
class Settings:
    host: str
    """The address that the server listens on."""
    url: str | None
    """The address that visitors type, when a proxy or an alias makes it another."""
    token: str | None = field(repr=False)
    allow: tuple[str, ...]
    """Patterns for the e-mail addresses that may sign in with OIDC."""
    demo: bool
    """No uploads, no downloads from the network, and bounded jobs."""
    workspace: str | None
    """The file that every visitor to a demo starts from."""
    keep_minutes: float
    """How long a workspace stays in memory after its last tab closes."""
    scheduler: str | None
    """The address of a Dask scheduler."""
    jobs: int | None
    """The most threads that one analysis may use; None is every core."""

    @property
    def guarded(self) -> bool:
        """Visitors need the token or a login."""
        return bool(self.url or self.token or self.allow) or not is_loopback(self.host)

    @property
    def shared(self) -> bool:
        """People on other machines may be connected."""
        return self.guarded or self.demo


def settings() -> Settings:
    demo, jobs = _variable("DEMO") not in (None, "0"), _variable("JOBS")
    everywhere = config.is_manually_set("server.address")  # how Streamlit reads an address set to nothing
    return Settings(
        host=config.get_option("server.address") or ("0.0.0.0" if everywhere else "127.0.0.1"),
        url=_variable("URL"),
        token=_variable("TOKEN"),
        allow=tuple((_variable("ALLOW") or "").lower().replace(",", " ").split()),
        demo=demo,
        workspace=_variable("WORKSPACE") if demo else None,
        keep_minutes=float(_variable("KEEP") or (30 if demo else 240)),
        scheduler=_variable("SCHEDULER"),
        jobs=int(jobs) if jobs else 1 if demo else None,
    )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _variable(name: str) -> str | None:
    return os.environ.get(f"MARKERSCOPE_{name}") or None
