"""One command's output, cut while it streams."""

import fcntl
import os
import threading

KEPT_BYTES = 8000
"""At each end."""


class Output:
    """Each command writes to a pipe of its own, so what it leaves running cannot reach a later result."""

    def __init__(self, path: str) -> None:
        os.mkfifo(path)
        self.path = path
        self.pipe = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        # Without a writer the pipe would read as ended until the shell opens it.
        self.placeholder = os.open(path, os.O_WRONLY)
        self.capacity = fcntl.fcntl(self.pipe, fcntl.F_GETPIPE_SZ)
        self.head = b""
        self.tail = b""
        self.length = 0

    def fileno(self) -> int:
        return self.pipe

    def read(self) -> None:
        try:
            chunk = os.read(self.pipe, self.capacity)
        except BlockingIOError:
            return
        self.length += len(chunk)
        room = KEPT_BYTES - len(self.head)
        self.head += chunk[:room]
        self.tail = (self.tail + chunk[room:])[-KEPT_BYTES:]

    def finish(self) -> str:
        self.read()
        os.unlink(self.path)
        os.close(self.placeholder)
        threading.Thread(target=self.discard_rest, daemon=True).start()
        omitted = self.length - len(self.head) - len(self.tail)
        marker = f"\n[... {omitted} bytes omitted ...]\n".encode() if omitted else b""
        return (self.head + marker + self.tail).decode(errors="replace")

    def discard_rest(self) -> None:
        """Background jobs would block on a full pipe, and die of a closed one."""
        os.set_blocking(self.pipe, True)
        while os.read(self.pipe, self.capacity):
            pass
        os.close(self.pipe)
