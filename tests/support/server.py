"""Servers on loopback: the dashboard started any way, and a listener that should never be called."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path

APP = str(files("markerscope.dashboard") / "app.py")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def launch(program, *arguments, folder, env=None, port=None):
    """Run a program of this environment in `folder`, with its output in folder/log, until it listens.

    "{port}" in an argument is filled in. The process gains an `address`.
    """
    port = port or free_port()
    command = [Path(sys.executable).parent / program, *(str(a).format(port=port) for a in arguments)]
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(
            command, cwd=folder, env=os.environ | (env or {}), stdout=log, stderr=log
        ) as process,
    ):
        try:
            while True:
                assert process.poll() is None, (folder / "log").read_text()
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            process.address = f"http://127.0.0.1:{port}"
            yield process
        finally:
            process.kill()


def dashboard(*arguments, **options):
    return launch("markerscope", "--no-browser", "--port", "{port}", *arguments, **options)


def streamlit_run(script, **options):
    return launch("streamlit", "run", script, "--server.port={port}", "--server.headless=true", **options)


@contextmanager
def listener(answer=lambda request: (404, {}, b"")):
    """An HTTP server with an `address`, which lists the paths asked of it in `calls`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.calls.append(self.path)
            status, headers, body = answer(self)
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.address = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
