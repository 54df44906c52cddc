"""The gate's decisions, in process: no socket is opened, whatever address a case names."""

import asyncio
from types import SimpleNamespace

import pytest
from starlette.datastructures import Headers
from streamlit import config

from markerscope.core.errors import UserError
from markerscope.dashboard.server.gate import VISITOR_HEADER, Gate
from markerscope.dashboard.server.lifespan import start_address
from markerscope.dashboard.settings import settings

TOKEN = "a-token-long-enough"
ROUTES = ["/", "/compare", "/media/a.csv", "/_stcore/upload_file/a/b", "/_stcore/health", "/_stcore/stream"]


@pytest.fixture
def gate(monkeypatch):
    async def app(scope, receive, send):
        headers = [(b"visitor", Headers(scope=scope)[VISITOR_HEADER].encode())]
        await send({"type": "http.response.start", "status": 200, "headers": headers})

    def build(address="127.0.0.1", **variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"MARKERSCOPE_{name.upper()}", value)
        monkeypatch.setattr(
            config, "get_option", lambda key: address if key == "server.address" else real(key)
        )
        monkeypatch.setattr(config, "is_manually_set", lambda key: True)
        return Gate(app)

    real = config.get_option
    return build


def ask(gate, target="/", *, peer="127.0.0.1", **headers):
    path, _, query = target.partition("?")
    headers = {"host": "localhost:8501"} | headers
    scope = {
        "type": "websocket" if path.endswith("stream") else "http",
        "scheme": "http",
        "path": path,
        "query_string": query.encode(),
        "headers": [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()],
        "server": (peer, 8501),
        "client": (peer, 50000),
    }
    sent = []

    async def send(message):
        sent.append(message)

    asyncio.run(gate(scope, None, send))
    answer = Headers(raw=sent[0].get("headers", []))
    cookie = answer.get("set-cookie", "").partition(";")[0]
    return SimpleNamespace(status=sent[0].get("status", "closed"), headers=answer, cookie=cookie)


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "", "192.0.2.7", "lab.invalid"])
@pytest.mark.parametrize("demo", ["0", "1"])
def test_any_address_but_loopback_needs_a_token_on_every_route(gate, address, demo):
    guarded = gate(address, demo=demo)
    assert settings().shared
    assert {ask(guarded, route).status for route in ROUTES} <= {401, 403, "closed"}
    link = start_address(guarded.access)
    cookie = ask(guarded, link[link.index("/?token=") :]).cookie
    assert ask(guarded, cookie=cookie, peer="192.0.2.7").status == 200


def test_only_the_right_token_gives_a_cookie_that_opens_every_route(gate):
    unguarded = ask(gate()).cookie
    guarded = gate("0.0.0.0", token=TOKEN)
    for wrong in ("", "x", TOKEN[:-1], TOKEN + "x", "%C3%B8"):
        refused = ask(guarded, f"/?token={wrong}")
        assert (refused.status, refused.cookie) == (401, "")
    entry = ask(guarded, f"/?token={TOKEN}")
    assert (entry.status, entry.headers["location"]) == (303, "/")
    assert {ask(guarded, route, cookie=entry.cookie).status for route in ROUTES} == {200}
    assert ask(guarded, f"/?token={TOKEN}", cookie=entry.cookie).cookie == ""
    for forged in (unguarded, entry.cookie.replace("=", "=x"), entry.cookie + "ø"):
        assert ask(guarded, cookie=forged).status == 401
    assert TOKEN not in start_address(guarded.access) + entry.cookie
    assert ask(gate("0.0.0.0", token=TOKEN), cookie=entry.cookie).status == 200
    assert ask(gate("0.0.0.0", token=TOKEN + "2"), cookie=entry.cookie).status == 401


def test_an_unguarded_server_refuses_other_machines_and_proxies(gate):
    assert ask(gate()).status == ask(gate("::1"), peer="::1", host="[::1]:8501").status == 200
    assert ask(gate(), peer="192.0.2.7").status == 403
    assert ask(gate(), x_forwarded_for="127.0.0.1").status == 403


@pytest.mark.parametrize("host", ["other.invalid", "localhost.other.invalid", "127.0.0.1.invalid", "", "["])
def test_a_foreign_host_is_refused_with_or_without_a_token(gate, host):
    assert {ask(gate(), route, host=host).status for route in ROUTES} == {400, "closed"}
    assert ask(gate("0.0.0.0", token=TOKEN), f"/?token={TOKEN}", host=host).status == 400


def test_behind_tls_the_public_name_is_trusted_and_the_cookie_is_secure(gate):
    proxied = gate(url="https://lab.invalid", token=TOKEN)
    assert ask(proxied, host="lab.invalid").status == 401
    entry = ask(proxied, f"/?token={TOKEN}", host="lab.invalid", x_forwarded_for="192.0.2.7")
    assert set(entry.headers["set-cookie"].split("; ")[1:]) == {
        "HttpOnly",
        "Path=/",
        "SameSite=Lax",
        "Secure",
    }
    stream = ask(
        proxied, "/_stcore/stream", host="lab.invalid", origin="https://lab.invalid", cookie=entry.cookie
    )
    assert stream.status == 200


@pytest.mark.parametrize("origin", ["http://localhost:9000", "http://other.invalid", "null"])
def test_a_page_from_elsewhere_gets_no_websocket(gate, origin):
    assert ask(gate(), "/_stcore/stream", origin=origin).status == "closed"


def test_a_visitor_is_known_by_their_cookie_alone(gate):
    local = gate()
    one, other = ask(local), ask(local)
    me = one.headers["visitor"]
    assert ask(local, cookie=one.cookie).headers["visitor"] == me != other.headers["visitor"]
    assert ask(local, cookie=other.cookie, x_markerscope_visitor=me).headers["visitor"] != me


def test_closed_routes_and_uncached_downloads(gate):
    for route in ("/_stcore/agent/interact", "/_stcore/agent/mcp", "/_stcore/metrics"):
        assert ask(gate(), route).status == 404
    assert ask(gate(), "/media/a.csv").headers["cache-control"] == "no-store"
    assert ask(gate(), "/_stcore/upload_file/a/b").status == 200
    assert ask(gate(demo="1"), "/_stcore/upload_file/a/b").status == 403


@pytest.mark.parametrize(
    ("variables", "words"), [({"token": "1234"}, "guess"), ({"url": "lab"}, "full address")]
)
def test_unsafe_settings_are_refused(gate, variables, words):
    with pytest.raises(UserError, match=words):
        gate(**variables)
