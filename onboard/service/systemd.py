"""Talking to systemd: readiness, the watchdog and the journal."""

import logging
import os
import socket
import sys
from contextlib import suppress
from typing import Any

import structlog


def notify(message: str) -> None:
    """sd_notify(3). Does nothing outside a `Type=notify` unit."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
            target = "\0" + address[1:] if address.startswith("@") else address
            link.sendto(message.encode(), socket.MSG_DONTWAIT, target)


def start_log(level: int = logging.INFO) -> None:
    """One line for each event on standard error: for people at a terminal, otherwise JSON."""
    stamp: list[Any] = [structlog.stdlib.add_log_level, structlog.processors.TimeStamper(fmt="iso")]
    render = (
        structlog.dev.ConsoleRenderer(repr_native_str=True)  # names come from the radio
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer(default=str)
    )
    formatter = structlog.stdlib.ProcessorFormatter
    handler = logging.StreamHandler()
    handler.setFormatter(
        formatter(
            foreign_pre_chain=stamp,
            processors=[
                formatter.remove_processors_meta,
                structlog.processors.format_exc_info,
                render,
            ],
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("onboard").setLevel(level)
    structlog.configure(
        processors=[*stamp, formatter.wrap_for_formatter],
        logger_factory=lambda *_: logging.getLogger("onboard"),
    )
