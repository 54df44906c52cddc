"""Who may come in: the host names that are ours, the token, and the signed cookie that names a visitor."""

import hmac
import ipaddress
import secrets
import socket
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from markerscope.core.errors import UserError
from markerscope.dashboard.settings import Settings, is_loopback

_SHORTEST_TOKEN = 16
_MADE_TOKEN = secrets.token_urlsafe(24)
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class Access:
    def __init__(self, settings: Settings) -> None:
        if settings.token and len(settings.token) < _SHORTEST_TOKEN:
            raise UserError(
                f"MARKERSCOPE_TOKEN is short enough to guess. Use {_SHORTEST_TOKEN} characters or more, "
                "or unset it to have one made."
            )
        public = urlsplit(settings.url or "")
        if settings.url and not (public.scheme in ("http", "https") and public.hostname):
            raise UserError(f"{settings.url} is not a full address. Write it as https://lab.example.org.")
        self.settings = settings
        self.token = (settings.token or _MADE_TOKEN) if settings.guarded and not settings.allow else ""
        self._names = {settings.host.lower(), socket.gethostname().lower(), public.hostname}

    def reaches(self, request: HTTPConnection) -> bool:
        """An unguarded server answers this machine alone, however it came to be bound or proxied."""
        ends = [request.scope.get(end) for end in ("server", "client")]
        local = all(end and is_loopback(end[0]) for end in ends)
        return self.settings.guarded or (local and not any(h in request.headers for h in _PROXY_HEADERS))

    def trusts_host(self, header: str) -> bool:
        """A page on another site can point its own name at this server, but it can't pose as a number."""
        try:
            name = urlsplit(f"//{header}").hostname or ""
            if is_loopback(name) or (self.settings.guarded and name in self._names):
                return True
            ipaddress.ip_address(name)
        except ValueError:
            return False
        return self.settings.guarded

    def is_token(self, offered: str) -> bool:
        return hmac.compare_digest(offered.strip().encode(), self.token.encode())

    def new_cookie(self) -> str:
        return self._signed(secrets.token_urlsafe(32))

    def accepts_cookie(self, cookie: str) -> bool:
        """Cookies are signed with the token, so changing it shuts out everyone who had the old one."""
        return hmac.compare_digest(cookie.encode(), self._signed(cookie.partition(".")[0]).encode())

    def _signed(self, visitor: str) -> str:
        return f"{visitor}.{hmac.digest(self.token.encode(), visitor.encode(), 'sha256').hex()}"
