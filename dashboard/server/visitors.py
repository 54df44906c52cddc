"""Holds each visitor's workspace in memory while a tab is open, and for a stated time after."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markerscope.dashboard.workspace import Workspace

_RECONNECT_SECONDS = 60
"""A tab that comes back within this time finds its widgets as it left them."""
_MOST_ABSENT_DEMO_VISITORS = 50


@dataclass
class _Visitor:
    workspace: "Workspace"
    seen: float = 0.0
    tabs: dict[str, float] = field(default_factory=dict)
    """When each of its Streamlit sessions was last connected."""


class Visitors:
    def __init__(self, keep_seconds: float, *, demo: bool = False) -> None:
        self.keep_seconds = keep_seconds
        self._demo = demo
        self._held: dict[str, _Visitor] = {}
        self._lock = threading.Lock()

    def workspace(self, visitor: str, tab: str, new: Callable[[], "Workspace"]) -> "Workspace":
        with self._lock:
            if visitor not in self._held:
                self._held[visitor] = _Visitor(new())
            held = self._held[visitor]
            held.seen = held.tabs[tab] = time.monotonic()
            return held.workspace

    def tabs(self, visitor: str) -> list[str]:
        with self._lock:
            return list(self._held[visitor].tabs) if visitor in self._held else []

    def sweep(self, now: float, connected: Callable[[str], bool], close: Callable[[str], None]) -> bool:
        """Close the tabs that are gone and drop the workspaces whose time is up. True if there were any."""
        gone: list[str] = []
        with self._lock:
            for held in self._held.values():
                for tab, seen in list(held.tabs.items()):
                    if connected(tab):
                        held.seen = held.tabs[tab] = now
                    elif now - seen > min(_RECONNECT_SECONDS, self.keep_seconds):
                        gone.append(tab)
                        del held.tabs[tab]
            absent = sorted((held.seen, name) for name, held in self._held.items() if not held.tabs)
            expired = {name for seen, name in absent if now - seen > self.keep_seconds}
            if self._demo:
                expired |= {name for _, name in absent[:-_MOST_ABSENT_DEMO_VISITORS]}
            for name in expired:
                self._held.pop(name).workspace.clear()
        for tab in gone:
            close(tab)
        return bool(gone or expired)
