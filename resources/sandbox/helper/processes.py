"""What /proc says about the sandbox's processes. Any of them may end while it is being read."""

import os
import time
from pathlib import Path
from typing import NamedTuple

# Running or waiting for a core, and waiting for the disk. Unlike CPU time, these hold on a loaded host.
WORKING_STATES = (b"R", b"D")
TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")


class Process(NamedTuple):
    state: bytes
    parent: int
    session: int
    in_foreground: bool
    started_at: float


def read_stat(path: str) -> Process | None:
    try:
        with open(path, "rb", buffering=0) as file:
            state, parent, group, session, _, foreground, *rest = file.read(512).rpartition(b")")[2].split()
    except (OSError, ValueError):
        return None
    return Process(state, int(parent), int(session), group == foreground, int(rest[13]) / TICKS_PER_SECOND)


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


def is_pausing(pid: int) -> bool:
    """Asleep until a set time, rather than until input comes."""
    try:
        return "nanosleep" in Path(f"/proc/{pid}/wchan").read_text()
    except OSError:
        return False


def any_pausing_in_terminal(within_seconds: float) -> bool:
    since = time.clock_gettime(time.CLOCK_BOOTTIME) - within_seconds
    return any(each.in_foreground and each.started_at > since and is_pausing(pid) for pid, each in table().items())
