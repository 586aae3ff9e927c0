"""Finds requests that await an answer, from the kernel's timings of each TCP connection (sock_diag(7))."""

import socket
import struct
from collections.abc import Iterator
from typing import NamedTuple

NETLINK_SOCK_DIAG = 4
SOCK_DIAG_BY_FAMILY = 20
DUMP_REQUEST = 0x301
INET_DIAG_INFO = 2
ESTABLISHED, LISTEN = 1, 10

HEADER = struct.Struct("=IHH8x")
QUERY = struct.Struct("=BBBxI48x")
SOCKET = struct.Struct("!xB2xH66x")
ATTRIBUTE = struct.Struct("=HH")
TCP_INFO = struct.Struct("=44xI4xI64xQQ")

# What is sent on the heels of a message, as HTTP/2 does with its acknowledgements, asks for nothing.
ACKNOWLEDGEMENT_MS = 20


class Connection(NamedTuple):
    state: int
    local_port: int
    ms_since_sent: int
    ms_since_received: int
    bytes_acknowledged: int
    bytes_received: int

    def spoke_last(self) -> bool:
        if self.bytes_received == 0:
            # Opening the connection counts as one byte.
            return self.bytes_acknowledged > 1
        return self.ms_since_received - self.ms_since_sent > ACKNOWLEDGEMENT_MS


def any_unanswered(within_seconds: float) -> bool:
    try:
        connections = [*read(socket.AF_INET), *read(socket.AF_INET6)]
    except (OSError, struct.error):
        # Not every kernel offers these timings.
        return False
    served = {each.local_port for each in connections if each.state == LISTEN}
    outgoing = (each for each in connections if each.local_port not in served)
    return any(each.spoke_last() and each.ms_since_sent < within_seconds * 1000 for each in outgoing)


def read(family: int) -> Iterator[Connection]:
    query = QUERY.pack(family, socket.IPPROTO_TCP, 1 << INET_DIAG_INFO - 1, 1 << ESTABLISHED | 1 << LISTEN)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, NETLINK_SOCK_DIAG) as kernel:
        kernel.send(HEADER.pack(HEADER.size + QUERY.size, SOCK_DIAG_BY_FAMILY, DUMP_REQUEST) + query)
        while True:
            for kind, message in records(kernel.recv(65536), HEADER):
                if kind != SOCK_DIAG_BY_FAMILY:
                    return
                attributes = dict(records(message[SOCKET.size :], ATTRIBUTE))
                timings = TCP_INFO.unpack_from(attributes.get(INET_DIAG_INFO, bytes(TCP_INFO.size)))
                yield Connection(*SOCKET.unpack_from(message), *timings)


def records(data: bytes, header: struct.Struct) -> Iterator[tuple[int, bytes]]:
    """Netlink's messages and attributes both begin with a length and a kind, and are padded to four bytes."""
    while data:
        length, kind, *_ = header.unpack_from(data)
        yield kind, data[header.size : length]
        data = data[(length + 3) // 4 * 4 :]
