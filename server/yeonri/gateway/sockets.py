"""gRPC's own sockets. Its Python API can neither say how much of a message has come nor drop a connection."""

import os
import socket
import stat
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import unquote

_BYTES_RECEIVED = struct.Struct("128xQ")
"""Its place in Linux's `struct tcp_info`."""


def peer_name(peer: str) -> str:
    """gRPC's name for a peer, as it is spelt here: `ipv6:%5B::1%5D:80` is `[::1]:80`."""
    return unquote(peer.partition(":")[2])


def received(port: int) -> dict[str, int]:
    """For each peer that is connected to this port, all the bytes that it has sent. Only Linux tells: elsewhere, 0."""
    return {peer: _received(connection) for peer, connection in _connections(port)}


def hang_up(port: int, peer: str) -> None:
    """gRPC sees the connection break, cancels its calls and frees what they held."""
    for name, connection in _connections(port):
        if name == peer:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


def _received(connection: socket.socket) -> int:
    if sys.platform == "linux":
        with suppress(OSError, struct.error):
            info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _BYTES_RECEIVED.size)
            return int(_BYTES_RECEIVED.unpack(info)[0])
    return 0


def _connections(port: int) -> Iterator[tuple[str, socket.socket]]:
    """Each is a duplicate, which stays the same socket even if gRPC closes its own meanwhile."""
    for descriptor in map(int, os.listdir("/dev/fd")):
        with suppress(OSError):  # closed by now, not a socket, or not connected
            if not stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                continue
            with socket.socket(fileno=os.dup(descriptor)) as connection:
                if connection.family in (socket.AF_INET, socket.AF_INET6) and connection.getsockname()[1] == port:
                    yield _name(*connection.getpeername()[:2]), connection


def _name(host: str, port: int) -> str:
    address = ip_address(host)
    address = getattr(address, "ipv4_mapped", None) or address
    return f"[{address}]:{port}" if address.version == 6 else f"{address}:{port}"
