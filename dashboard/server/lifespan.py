"""The server's own work: checking its settings, warming up, and letting go of visitors who have left."""

import asyncio
import gc
import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlencode

import click
import streamlit as st
from streamlit import cli_util, config, runtime
from streamlit.runtime.state import SessionState

from markerscope.core.errors import UserError
from markerscope.dashboard.server import downloads, login, privacy, state
from markerscope.dashboard.server.access import Access
from markerscope.dashboard.server.visitors import Visitors
from markerscope.dashboard.server.warm import warming_up
from markerscope.dashboard.settings import settings

_SWEEP_SECONDS = 15


def prepare() -> None:
    """Refuses settings that would leave the server unsafe or unusable."""
    privacy.protect()
    downloads.repair()
    try:
        options = Access(settings()).settings
        if options.allow:
            login.require_provider()
        if options.workspace:
            from markerscope.core.workspace.saved import SavedWork

            state.demo_work = SavedWork.load(options.workspace)
    except UserError as error:
        raise SystemExit(f"Error: {error}") from None


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    options = settings()
    state.visitors = Visitors(options.keep_minutes * 60, demo=options.demo)
    sweeper = asyncio.create_task(_sweep(state.visitors))
    address = start_address(Access(options))
    click.echo(f"\n  markerscope is at {address}\n  Press Ctrl+C to stop it.\n")
    if not config.get_option("server.headless"):
        cli_util.open_browser(address)
    with warming_up():
        yield
    sweeper.cancel()


def start_address(access: Access) -> str:
    """The link that lets a visitor in. A token that the owner chose is not printed."""
    options = access.settings
    host = socket.gethostname() if options.host in ("0.0.0.0", "::") else options.host
    scheme = "https" if config.get_option("server.sslCertFile") else "http"
    local = f"{scheme}://{f'[{host}]' if ':' in host else host}:{config.get_option('server.port')}"
    address = options.url or f"{local}/{config.get_option('server.baseUrlPath').strip('/')}"
    made = access.token and not options.token
    return f"{address.rstrip('/')}/" + (f"?{urlencode({'token': access.token})}" if made else "")


async def _sweep(visitors: Visitors) -> None:
    server = runtime.get_instance()
    while True:
        await asyncio.sleep(min(_SWEEP_SECONDS, max(visitors.keep_seconds / 2, 0.2)))
        dropped = visitors.sweep(time.monotonic(), server.is_active_session, _close)
        server.media_file_mgr.remove_orphaned_files()
        if dropped:
            gc.collect()


def _close(tab: str) -> None:
    """Streamlit's loop keeps the last session that it served, whose callbacks would keep a cohort alive."""
    server = runtime.get_instance()
    found = server._session_mgr.get_session_info(tab)
    server.close_session(tab)
    if found:
        found.session._session_state = SessionState()
        found.session._fragment_storage.clear()
