"""The middleware that every request and websocket passes before Streamlit sees it."""

from importlib.resources import files
from string import Template
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import config

from markerscope.dashboard.server import login
from markerscope.dashboard.server.access import Access
from markerscope.dashboard.settings import settings

VISITOR_HEADER = "x-markerscope-visitor"

_HEADERS = {
    # Plotly's WebGL needs eval, its image export needs blobs, and components are inline scripts.
    "content-security-policy": "default-src 'self' blob: data:; style-src 'self' 'unsafe-inline'; "
    "script-src 'self' blob: 'unsafe-inline' 'unsafe-eval'; object-src 'none'; base-uri 'self'; "
    "form-action 'self'; frame-ancestors 'self'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-dns-prefetch-control": "off",
}
_CLOSED = ("/_stcore/agent", "/_stcore/metrics")
_PAGE = Template((files("markerscope.dashboard") / "assets" / "refusal.html").read_text(encoding="utf-8"))


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.access = Access(settings())
        self.base = f"/{config.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
        # Browsers send a cookie to every port of a host, and two servers must not overwrite each other's.
        self.cookie_name = f"markerscope-{config.get_option('server.port')}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        path = scope["path"].removeprefix(self.base)
        response, cookie = self._refusal(request, path), request.cookies.get(self.cookie_name, "")
        headers = _HEADERS | ({"cache-control": "no-store"} if path.startswith("/media/") else {})
        admitted, person = self.access.accepts_cookie(cookie), ""
        if response is None and self.access.settings.allow and path not in login.ROUTES:
            response, person = self._check_login(request)
        if response is None and self.access.token:
            response = self._check_token(request, admitted)
        if not admitted and (response is None or response.status_code == 303):
            cookie = self.access.new_cookie()
            headers["set-cookie"] = self._cookie_header(cookie, request)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in headers.items():
                    MutableHeaders(scope=message).append(name, value)
            await send(message)

        if response is None:
            MutableHeaders(scope=scope)[VISITOR_HEADER] = cookie + person.encode().hex()
            return await self.app(scope, receive, with_headers)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        return await response(scope, receive, with_headers)

    def _refusal(self, request: HTTPConnection, path: str) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self.access.reaches(request):
            return _page(403, "This server answers its own machine only. Start it with --host or --url.")
        if not self.access.trusts_host(host):
            return _page(400, "This server doesn't answer to that name. Start it with --url to add one.")
        # Streamlit would accept any port of localhost, and asks an outside service about other origins.
        if origin is not None and origin.partition("://")[2].lower() != host.lower():
            return _page(403, "Other sites can't use this server.")
        if path.startswith(_CLOSED):
            return _page(404, "There is nothing at this address.")
        if self.access.settings.demo and path.startswith("/_stcore/upload_file"):
            return _page(403, "This demonstration takes no uploads.")
        return None

    def _check_login(self, request: HTTPConnection) -> tuple[Response | None, str]:
        claims = login.user(request)
        if claims is None:
            return RedirectResponse(login.address(), 302), ""
        if not login.is_allowed(claims, self.access.settings.allow):
            return _page(403, 'This account is not on the list. <a href="auth/logout">Sign out</a>'), ""
        return None, str(claims.get("sub"))

    def _check_token(self, request: HTTPConnection, admitted: bool) -> Response | None:
        offered = request.query_params.get("token")
        if offered is None:
            return None if admitted else _page(401, "Enter the access token for this server.", form=True)
        if not self.access.is_token(offered):
            return _page(401, "That is not this server's token.", form=True)
        return RedirectResponse(f"{self.base}/", 303)

    def _cookie_header(self, value: str, request: HTTPConnection) -> str:
        options = self.access.settings
        parts = [f"{self.cookie_name}={value}", f"Path={self.base or '/'}", "HttpOnly", "SameSite=Lax"]
        if "https" in (request.scope["scheme"], urlsplit(options.url or "").scheme):
            parts.append("Secure")
        if not options.shared:  # otherwise it ends with the browser, since lab computers change hands
            parts.append(f"Max-Age={365 * 24 * 3600}")
        return "; ".join(parts)


def _page(status: int, message: str, *, form: bool = False) -> Response:
    return HTMLResponse(_PAGE.substitute(message=message, hidden="" if form else "hidden"), status)
