"""Opens pages in Firefox, and ends once its window is up. Prints "done", or else what went wrong."""

import os
import pathlib
import re
import shutil
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

from Xlib import X, display, error

SERVER_SECONDS, WINDOW_SECONDS, HANG_UP_SECONDS = 30, 120, 0.5


def fail(words):
    print(words)
    sys.exit()


def within(seconds, is_ready):
    deadline = time.monotonic() + seconds
    while not is_ready():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def listens(host, port):
    """A forwarded port accepts every connection, and hangs up if the user's machine has no server there."""
    try:
        with socket.create_connection((host, port), 1) as connection:
            connection.settimeout(HANG_UP_SECONDS)
            return connection.recv(1) != b""
    except socket.timeout:
        return True
    except OSError:
        return False


def is_on_desktop(host):
    """A loopback name that is allowed with every port is the user's machine, which the proxy reaches."""
    is_proxied = "http_proxy" in os.environ and host not in os.environ.get("no_proxy", host).split(",")
    return host in ("localhost", "127.0.0.1", "::1") and not is_proxied


def address_of_file(page):
    """A ? or a # is part of the name where such a file exists, and else starts a query or a place in the page."""
    for path in (page, re.split("[?#]", page)[0]):
        if os.path.exists(os.path.expanduser(path)):
            return pathlib.Path(path).expanduser().as_uri() + page[len(path) :]
    fail(f"there is no file at {page}. Check the path.")


def address_of(page):
    if page.startswith("~/"):
        return address_of_file(page)
    url = urlsplit(page)
    # A set-up command's server may still be starting.
    if is_on_desktop(url.hostname):
        port = url.port or (443 if url.scheme == "https" else 80)
        if not within(SERVER_SECONDS, lambda: listens(url.hostname, port)):
            fail(
                f"nothing listened on port {port} within {SERVER_SECONDS} s. "
                "For a server on your own machine, start it and forward that port. "
                "For one that a set-up command starts, run the command without its last & to see why it fails."
            )
    return page


def has_window(screen):
    clients = screen.screen().root.get_full_property(screen.intern_atom("_NET_CLIENT_LIST"), X.AnyPropertyType)
    try:
        windows = [screen.create_resource_object("window", each) for each in (clients.value if clients else [])]
        return any("Navigator" in (window.get_wm_class() or ()) for window in windows)
    except error.BadWindow:
        return False


browser = shutil.which("firefox-esr") or shutil.which("firefox")
if not browser:
    fail("the image has no Firefox. Add it, or start your browser with a set-up command.")
addresses = [address_of(page) for page in sys.argv[1:]]
quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
subprocess.Popen([browser, *addresses], cwd=os.path.expanduser("~"), start_new_session=True, **quiet)
screen = display.Display()
if not within(WINDOW_SECONDS, lambda: has_window(screen)):
    fail(f"Firefox showed no window within {WINDOW_SECONDS} s. Try again.")
print("done")
