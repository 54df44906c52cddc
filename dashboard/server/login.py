"""Streamlit's OIDC login, read at the gate so that it covers uploads and downloads as well as pages."""

import json
from fnmatch import fnmatchcase
from importlib.util import find_spec
from typing import Any

from starlette.requests import HTTPConnection
from streamlit.auth_util import get_cookie_with_chunks, validate_auth_credentials
from streamlit.errors import StreamlitAuthError
from streamlit.user_info import generate_login_redirect_url
from streamlit.web.server.server_util import get_cookie_secret
from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

from markerscope.core.errors import UserError

ROUTES = ("/auth/login", "/auth/logout", "/oauth2callback")


def require_provider() -> None:
    if not find_spec("authlib"):
        raise UserError('--allow needs the login extra. Install it with: pip install ".[login]"')
    try:
        validate_auth_credentials("default")
    except StreamlitAuthError as error:
        raise UserError(f"--allow needs an OIDC provider. {' '.join(str(error).split())}") from None


def address() -> str:
    return generate_login_redirect_url("default")


def user(request: HTTPConnection) -> dict[str, Any] | None:
    """The claims of whoever has signed in."""

    def verified(name: str) -> bytes | None:
        return decode_signed_value(get_cookie_secret(), name, request.cookies.get(name, "").encode())

    claims = get_cookie_with_chunks(verified, USER_COOKIE_NAME)
    return json.loads(claims) if claims else None


def is_allowed(claims: dict[str, Any], patterns: tuple[str, ...]) -> bool:
    """A provider such as Google signs in anyone at all, so the address must also be on the list."""
    email = str(claims.get("email", "")).lower()
    unverified = claims.get("email_verified") in (False, "false")
    return not unverified and any(fnmatchcase(email, pattern) for pattern in patterns)
