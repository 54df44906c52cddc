"""Put on a server's PYTHONPATH, this records what it does in the folder that $WATCHED names.

`events` gets a line for each connection made, name looked up and file opened for writing. Creating `census`
asks for `counts`: how many cohorts and uploaded files are alive.
"""

import gc
import json
import os
import sys
import threading
import time
from pathlib import Path

FOLDER = Path(os.environ["WATCHED"])
EVENTS = os.open(FOLDER / "events", os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def record(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        line = ["network", arguments[1]]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        line = ["network", arguments[0]]
    elif event == "open" and not isinstance(arguments[0], int) and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        line = ["write", arguments[0]]
    else:
        return
    os.write(EVENTS, json.dumps(line, default=str).encode() + b"\n")


def take_censuses():
    while True:
        time.sleep(0.2)
        if (FOLDER / "census").exists():
            kinds = [type(thing).__name__ for thing in gc.get_objects()]
            counts = {kind: kinds.count(kind) for kind in ("Cohort", "UploadedFileRec", "Job")}
            (FOLDER / "counts").write_text(json.dumps(counts))
            (FOLDER / "census").unlink()


sys.addaudithook(record)
if os.environ.setdefault("WATCHED_SERVER", str(os.getpid())) == str(os.getpid()):  # not its workers
    threading.Thread(target=take_censuses, daemon=True).start()
