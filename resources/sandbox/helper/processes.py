"""What /proc says about the sandbox's processes. Any of them may end while it is being read."""

import os
from typing import NamedTuple

from calls import Cancellation

# Running or waiting for a core, and waiting for the disk. Unlike CPU time, these hold on a loaded host.
WORKING_STATES = (b"R", b"D")


class Process(NamedTuple):
    state: bytes
    parent: int
    session: int


def read_stat(path: str) -> Process | None:
    try:
        with open(path, "rb", buffering=0) as file:
            state, parent, _, session = file.read(512).rpartition(b")")[2].split()[:4]
    except (OSError, ValueError):
        return None
    return Process(state, int(parent), int(session))


def pids() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def table() -> dict[int, Process]:
    return {pid: process for pid in pids() if (process := read_stat(f"/proc/{pid}/stat"))}


def is_working(pid: int) -> bool:
    try:
        threads = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return False
    stats = (read_stat(f"/proc/{pid}/task/{thread}/stat") for thread in threads)
    return any(stat and stat.state in WORKING_STATES for stat in stats)


def any_working() -> bool:
    return any(is_working(pid) for pid in pids() if pid != os.getpid())


def busy(_: Cancellation) -> bool:
    return any_working()
