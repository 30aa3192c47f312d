"""Time a command and its workers, and watch their memory. The speed benchmarks share this."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from threading import Event, Thread

import psutil

DOWNDIP = [sys.executable, "-c", "from downdip.cli import main; main()"]
_POLL_SECONDS = 0.1


@dataclass
class Usage:
    """Seconds, and the peak MB of the main process, of the largest worker and of all together."""

    wall: float = 0.0
    cpu: float = 0.0
    main: float = 0.0
    worker: float = 0.0
    together: float = 0.0


def measure(*arguments, program=DOWNDIP, **options):
    """Run ``downdip`` with these arguments, or exit if it fails. ``options`` go to Popen."""
    usage, ended, started = Usage(), Event(), time.perf_counter()
    command = [*program, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as child:
        watcher = Thread(target=_watch, args=(psutil.Process(child.pid), usage, ended), daemon=True)
        watcher.start()
        _, status, used = os.wait4(child.pid, 0)
        usage.wall, usage.cpu = time.perf_counter() - started, used.ru_utime + used.ru_stime
    ended.set()
    watcher.join()
    if status:
        sys.exit(f"Failed: {' '.join(map(str, arguments))}")
    return usage


def _watch(main, usage, ended):
    # Sampled, since the peak that the system reports for a child counts its parent's memory too.
    while not ended.wait(_POLL_SECONDS):
        with suppress(psutil.NoSuchProcess):
            own, *workers = (each.memory_info().rss / 1e6 for each in (main, *main.children()))
            usage.main, usage.worker = max(usage.main, own), max([usage.worker, *workers])
            usage.together = max(usage.together, own + sum(workers))
