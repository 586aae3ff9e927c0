"""Listens on the sandbox's loopback, and carries every connection to the app over stdin and stdout.

electron/sandbox/network/relay.ts is the other end, and describes the frames. The app sends this program
as it starts it, so no image holds it.
"""

import asyncio
import errno
import json
import os
import socket
import struct
import sys
from contextlib import suppress
from functools import partial
from itertools import count

READY, OPEN, DATA, END, RESET, CREDIT = range(6)
HEADER = struct.Struct("!BII")
NUMBER = struct.Struct("!I")
WINDOW = 256 * 1024
MAX_PAYLOAD = 64 * 1024
MIN_COST = 1024
MAX_CONNECTIONS = 256
SEAT = "\0afterimage-relay"

channels: dict[int, "Channel"] = {}
ids = count(1)
room = asyncio.Semaphore(MAX_CONNECTIONS)


def send(kind: int, id: int, payload: bytes = b"") -> None:
    sys.stdout.buffer.write(HEADER.pack(kind, id, len(payload)) + payload)
    sys.stdout.buffer.flush()


class Channel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.id = next(ids)
        self.reader = reader
        self.writer = writer
        self.credit = WINDOW
        self.credited = asyncio.Event()
        self.arrivals: asyncio.Queue[bytes] = asyncio.Queue()
        self.uploading = asyncio.create_task(self.upload())
        self.downloading = asyncio.create_task(self.download())

    def receive(self, kind: int, payload: bytes) -> None:
        if kind == CREDIT:
            self.credit += NUMBER.unpack(payload)[0]
            self.credited.set()
            return
        # What came before a reset is still delivered. No payload marks the end.
        self.arrivals.put_nowait(payload)
        if kind == RESET:
            self.uploading.cancel()

    async def upload(self) -> None:
        while data := await self.reader.read(MAX_PAYLOAD):
            cost = max(len(data), MIN_COST)
            while self.credit < cost:
                self.credited.clear()
                await self.credited.wait()
            self.credit -= cost
            send(DATA, self.id, data)
        send(END, self.id)

    async def download(self) -> None:
        while data := await self.arrivals.get():
            self.writer.write(data)
            await self.writer.drain()
            send(CREDIT, self.id, NUMBER.pack(len(data)))
        self.writer.write_eof()

    async def carry(self) -> None:
        tasks = [self.uploading, self.downloading]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
        if [task for task in tasks if task.done() and not task.cancelled() and task.exception()]:
            send(RESET, self.id)
        for task in tasks:
            task.cancel()
        self.writer.close()


async def accept(port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    async with room:
        channel = Channel(reader, writer)
        channels[channel.id] = channel
        send(OPEN, channel.id, NUMBER.pack(port))
        await channel.carry()
        del channels[channel.id]


async def listen(port: int) -> str | None:
    """Gives the name of the error, if there is one."""
    serve = partial(asyncio.start_server, partial(accept, port), port=port, backlog=1024)
    try:
        await serve(host="127.0.0.1")
    except OSError as error:
        return errno.errorcode.get(error.errno, "EIO")
    # Not every container has IPv6.
    with suppress(OSError):
        await serve(host="::1")
    return None


async def take_seat() -> None:
    """A relay whose link went dead still holds the ports. It leaves when its successor knocks."""
    for _ in range(100):
        with suppress(OSError):
            await asyncio.start_unix_server(lambda *_: os._exit(0), SEAT)
            return
        with suppress(OSError), socket.socket(socket.AF_UNIX) as knock:
            knock.connect(SEAT)
        await asyncio.sleep(0.05)


async def main() -> None:
    await take_seat()
    failures = {port: error for port in sys.argv[1:] if (error := await listen(int(port)))}
    frames = asyncio.StreamReader()
    await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(frames), sys.stdin)
    send(READY, 0, json.dumps(failures).encode())
    with suppress(asyncio.IncompleteReadError):
        while True:
            kind, id, length = HEADER.unpack(await frames.readexactly(HEADER.size))
            payload = await frames.readexactly(length)
            if channel := channels.get(id):
                channel.receive(kind, payload)
    os._exit(0)


asyncio.run(main())
