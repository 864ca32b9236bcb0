"""Opening serial ports and sockets. Nothing is ever written to them."""

import asyncio
import errno
import ipaddress
import os
import socket
import ssl
import struct
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain, repeat

from serial_asyncio_fast import open_serial_connection

from onboard.config.sensors import Input

CONNECT_WITHIN_S = 4.0
RECEIVE_BUFFER_BYTES = 4_000_000

Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def back_off() -> Iterator[float]:
    """Pauses between attempts. The longest still lets a mended cable show within one slice."""
    return chain((0.25, 0.5, 1.0, 2.0), repeat(3.0))


def cause(error: Exception) -> str:
    """The system's own few words, without the numbers and paths that libraries wrap round them."""
    if not isinstance(error, OSError):
        return str(error)
    if error.errno == errno.EWOULDBLOCK:
        return "another program has the port open"
    if error.errno and error.errno in errno.errorcode and not isinstance(error, ssl.SSLError):
        return os.strerror(error.errno)
    return error.strerror or str(error) or "no answer"


async def open_serial(device: str, baud: int) -> Stream:
    return await open_serial_connection(url=device, baudrate=baud, exclusive=True)


async def open_stream(spec: Input) -> Stream:
    if spec.scheme == "serial":
        return await open_serial(spec.device, spec.baud)
    async with asyncio.timeout(CONNECT_WITHIN_S):
        return await asyncio.open_connection(spec.host, spec.port)


async def close(writer: asyncio.StreamWriter) -> None:
    writer.close()
    with suppress(OSError):
        await writer.wait_closed()  # a serial port stays locked until then


async def open_udp(spec: Input) -> socket.socket:
    found = await asyncio.get_running_loop().getaddrinfo(
        spec.host or "0.0.0.0", spec.port, type=socket.SOCK_DGRAM
    )
    family, *_, address = min(found)  # IPv4 first: bridge equipment speaks nothing else
    host = ipaddress.ip_address(address[0])
    with ExitStack() as on_failure:
        port = on_failure.enter_context(socket.socket(family, socket.SOCK_DGRAM))
        port.setblocking(False)
        port.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER_BYTES)
        # Every listener gets its copy of these. Sharing any other port would steal datagrams.
        if host.is_multicast or str(host).endswith(".255"):
            port.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        port.bind(address)
        if host.is_multicast:
            index = socket.if_nametoindex(spec.interface) if spec.interface else 0
            request = struct.pack("4s4si", host.packed, bytes(4), index)
            port.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, request)
        on_failure.pop_all()
    return port
