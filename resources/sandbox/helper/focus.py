"""Waits until the focused window's program has read the events sent to it."""

import time
from collections.abc import Callable

from Xlib import X
from Xlib.display import Display
from Xlib.protocol.event import ClientMessage
from Xlib.xobject.drawable import Window

import processes
from calls import Cancellation, Refusal

PATIENCE_SECONDS = 15
POLL_SECONDS = 0.004
IDLE_POLLS = 8


def wait_for_focused_client(display: Display, cancellation: Cancellation) -> None:
    display.sync()
    window = active_window(display)
    if window is None:
        return
    answers_pings = display.get_atom("_NET_WM_PING") in window.get_wm_protocols()
    caught_up = ping(display, window) if answers_pings else watch_process(display, window)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not caught_up():
        if time.monotonic() > deadline:
            raise Refusal("The window stopped reading keys, so typing ended early. Check what has arrived.")
        cancellation.sleep(POLL_SECONDS)


def number_property(display: Display, window: Window, name: str) -> int | None:
    found = window.get_full_property(display.get_atom(name), X.AnyPropertyType)
    return found.value[0] if found else None


def active_window(display: Display) -> Window | None:
    id = number_property(display, display.screen().root, "_NET_ACTIVE_WINDOW")
    return display.create_resource_object("window", id) if id else None


def ping(display: Display, window: Window) -> Callable[[], bool]:
    """A ping queues behind the keys, and its answer goes to the root window."""
    root = display.screen().root
    data = [display.get_atom("_NET_WM_PING"), time.monotonic_ns() % 2**31, window.id, 0, 0]
    root.change_attributes(event_mask=X.SubstructureNotifyMask)
    window.send_event(ClientMessage(window=window, client_type=display.get_atom("WM_PROTOCOLS"), data=(32, data)))
    display.flush()

    def answered() -> bool:
        while display.pending_events():
            event = display.next_event()
            if event.type == X.ClientMessage and list(event.data[1][:2]) == data[:2]:
                return True
        return False

    return answered


def watch_process(display: Display, window: Window) -> Callable[[], bool]:
    """A program that takes no pings, such as xterm, has caught up once it stays asleep."""
    pid = number_property(display, window, "_NET_WM_PID")
    idle_polls = 0

    def asleep() -> bool:
        nonlocal idle_polls
        # After a round trip, the program is not asleep merely because it waits for the server.
        display.sync()
        working = processes.is_working(pid) if pid else processes.any_working()
        idle_polls = 0 if working else idle_polls + 1
        return idle_polls >= IDLE_POLLS

    return asleep
