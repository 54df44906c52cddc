"""Real servers on loopback, started in each way."""

import base64
import json
import os
import subprocess
import sys
import time
from urllib.parse import parse_qsl, urlencode, urlsplit

import psutil
import pytest
import requests
from click.testing import CliRunner
from joserfc import jwt
from joserfc.jwk import RSAKey
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from markerscope.dashboard.cli.main import main
from markerscope.dashboard.settings import settings
from support.server import APP, dashboard, free_port, launch, listener, streamlit_run

TOKEN = "a-token-long-enough"
WAYS = {
    "command": dashboard,
    "streamlit": lambda **options: streamlit_run(APP, **options),
    "uvicorn": lambda **options: launch(
        "uvicorn", "markerscope.dashboard.app:app", "--port={port}", **options
    ),
}


@pytest.fixture
def visitor():
    with requests.Session() as session:
        session.trust_env = False
        yield session


@pytest.mark.parametrize("way", WAYS)
def test_every_way_to_start_is_safe_whatever_the_folder_says(way, tmp_path, visitor):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text(
        'server.address = "127.0.0.2"\nserver.enableAgentApi = true'
    )
    with WAYS[way](folder=tmp_path, env={"STREAMLIT_SERVER_HEADLESS": "true"}) as server:
        page = visitor.get(server.address)
        assert page.status_code == 200
        assert "default-src 'self'" in page.headers["content-security-policy"]
        assert visitor.get(server.address, headers={"Host": "other.invalid"}).status_code == 400
        assert visitor.post(f"{server.address}/_stcore/agent/interact", json={}).status_code == 404
        assert visitor.get(f"{server.address}/_stcore/host-config").json()["allowedOrigins"] == []
        assert {link.laddr.ip for link in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}


def test_a_real_server_refuses_a_wrong_token(tmp_path, visitor):
    with dashboard(folder=tmp_path, env={"MARKERSCOPE_TOKEN": TOKEN}) as server:
        stream = server.address.replace("http", "ws") + "/_stcore/stream"
        assert visitor.get(server.address, params={"token": "wrong"}).status_code == 401
        with pytest.raises(InvalidStatus, match="403"), connect(stream, proxy=None):
            pass
        assert visitor.get(server.address, params={"token": TOKEN}).url == f"{server.address}/"
        cookie = "; ".join(map("=".join, visitor.cookies.items()))
        with connect(stream, additional_headers={"Cookie": cookie}, proxy=None) as socket:
            assert socket.ping().wait(30)
    assert TOKEN not in (tmp_path / "log").read_text()


def identity_provider(person):
    """The least of OIDC: it signs in `person` without asking."""
    key, asked = RSAKey.generate_key(2048, {"kid": "1"}), {}

    def answer(request):
        here, url = request.server.address, urlsplit(request.path)
        if url.path == "/authorize":
            asked.update(parse_qsl(url.query))
            back = urlencode({"code": "1", "state": asked["state"]})
            return 302, {"Location": f"{asked['redirect_uri']}?{back}"}, b""
        body = {
            "issuer": here,
            "authorization_endpoint": f"{here}/authorize",
            "token_endpoint": f"{here}/token",
        }
        body |= {"jwks_uri": f"{here}/keys", "keys": [key.as_dict(private=False)]}
        if url.path == "/token":
            request.rfile.read(int(request.headers["Content-Length"]))
            now = int(time.time())
            claims = {
                "iss": here,
                "aud": "app",
                "iat": now,
                "exp": now + 600,
                "nonce": asked["nonce"],
            } | person
            signed = jwt.encode({"alg": "RS256", "kid": "1"}, claims, key)
            body = {"access_token": "a", "token_type": "Bearer", "id_token": signed}
        return 200, {"Content-Type": "application/json"}, json.dumps(body).encode()

    return listener(answer)


def test_login_admits_only_verified_addresses_on_the_list(tmp_path, visitor):
    person, port = {"sub": "1"}, free_port()
    with identity_provider(person) as provider:
        (tmp_path / ".streamlit").mkdir()
        (tmp_path / ".streamlit" / "secrets.toml").write_text(
            f'[auth]\nredirect_uri = "http://127.0.0.1:{port}/oauth2callback"\ncookie_secret = "{"s" * 32}"\n'
            f'client_id = "app"\nclient_secret = "x"\nserver_metadata_url = "{provider.address}/about"'
        )
        with dashboard("--allow", "*@lab.invalid", folder=tmp_path, port=port) as server:
            health = f"{server.address}/_stcore/health"
            visitor.cookies["_streamlit_user"] = base64.b64encode(b'{"email": "a@lab.invalid"}').decode()
            assert visitor.get(health, allow_redirects=False).status_code == 302
            for email, verified, status in [
                ("A@lab.invalid", True, 200),
                ("a@lab.invalid", False, 403),
                ("a@lab.invalid.other.invalid", True, 403),
            ]:
                person.update(email=email, email_verified=verified)
                visitor.cookies.clear()
                assert visitor.get(server.address).status_code == status
                assert visitor.get(health, allow_redirects=False).status_code == status


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["--allow", "*@lab.invalid"], "OIDC provider"), (["--demo", "absent"], "Can't read")],
)
def test_a_server_that_cannot_work_says_why_and_stops(arguments, words, tmp_path):
    with (
        pytest.raises(AssertionError, match=words) as stopped,
        dashboard(*arguments, folder=tmp_path) as server,
    ):
        assert server.wait(60) == 0, (tmp_path / "log").read_text()
    assert "Traceback" not in str(stopped.value)


def test_start_options_reach_the_settings(monkeypatch):
    started = []
    monkeypatch.setattr("streamlit.web.cli.main", started.extend)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    options = "--demo a.markerscope --scheduler tcp://127.0.0.1:1 --jobs 3 --keep 1 --host 127.0.0.2"
    assert CliRunner().invoke(main, options).exit_code == 0
    given = settings()
    assert (given.demo, given.workspace, given.jobs, given.keep_minutes) == (True, "a.markerscope", 3, 1)
    assert given.scheduler == "tcp://127.0.0.1:1"
    assert started[2:] == ["--server.address=127.0.0.2"]
    assert CliRunner().invoke(main, "--demo --no-browser").exit_code == 0
    assert (settings().demo, settings().workspace) == (True, None)


def test_a_start_option_before_a_command_is_not_silently_dropped():
    result = CliRunner().invoke(main, "--jobs 2 inspect ad_data")
    assert result.exit_code == 2
    assert "--jobs here is for the dashboard" in result.stderr


def test_help_loads_no_heavy_library():
    code = "import sys, markerscope.dashboard.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pandas", "pydantic", "streamlit", "plotly", "rich"} & set(loaded.split())
