"""Worker processes that do not outlive the one that started them."""

import os
import signal
import threading
import time
from contextlib import suppress

import psutil


def follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the process `parent`, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: int) -> None:
    # `os.getppid` would not do: on Windows it never changes, and may be a virtual environment's launcher.
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)
