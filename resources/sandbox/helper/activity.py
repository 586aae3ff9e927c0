"""Tells whether a still screen is about to change."""

import time

import connections
import processes
from calls import Cancellation
from controls import Controls

# A long poll or `sleep 1000` must not hold up every screenshot, so only a wait that began lately counts.
PATIENCE_SECONDS = 3
# GTK and Firefox show a tooltip after half a second.
HOVER_SECONDS = 0.7


def current(controls: Controls, _: Cancellation) -> str | None:
    # Waits come first: a process that wakes between the two looks is then seen at work.
    waiting = (
        time.monotonic() - controls.hovered_at < HOVER_SECONDS
        or connections.any_unanswered(PATIENCE_SECONDS)
        or processes.any_pausing_in_terminal(PATIENCE_SECONDS)
    )
    if processes.any_working():
        return "computing"
    return "waiting" if waiting else None
