"""One live input, kept open for good, as a stream of events."""

import asyncio
import errno
from collections.abc import Callable
from contextlib import closing, suppress

from onboard.config.sensors import Input
from onboard.errors import UserError
from onboard.events import Event, SourceChange
from onboard.feeds import links
from onboard.feeds.framing import Framer, Senders
from onboard.feeds.wrappers import REFUSED, SENDER, SIMULATED, unwrap

# A reset adapter, a rebooted TCP server and a lost multicast membership all fail in silence.
REOPEN_AFTER_S = 20.0
MAX_LINES_PER_S = 3000
BURST_LINES = 10 * MAX_LINES_PER_S


class Feed:
    def __init__(
        self,
        spec: Input,
        emit: Callable[[Event], object],
        clock: Callable[[], float],
        trainer: bool = False,
    ) -> None:
        self.spec, self._emit, self._clock = spec, emit, clock
        self._trainer = trainer
        self.tried = asyncio.Event()
        self.dropped = 0  # lines over the rate limit
        self._state: tuple[bool, str] | None = None
        self._pauses = links.back_off()
        self._heard_s = clock()
        self._allowance = float(BURST_LINES)

    async def run(self) -> None:
        """Never returns. Raises only when another program already holds the UDP port."""
        while True:
            try:
                await (self._read_udp() if self.spec.scheme == "udp" else self._read_stream())
            except Exception as error:  # a failing adapter also raises termios and value errors
                if getattr(error, "errno", None) == errno.EADDRINUSE and self._state is None:
                    raise UserError(f"{self.spec.url}: the port is in use") from None
                self._report(False, links.cause(error))
                await asyncio.sleep(next(self._pauses))

    def _report(self, up: bool, detail: str = "") -> None:
        self.tried.set()
        if (up, detail) != self._state:
            self._state = up, detail
            self._emit(SourceChange(self.spec.name, up, detail, self._clock()))

    async def _read_stream(self) -> None:
        reader, writer = await links.open_stream(self.spec)
        framer = Framer()
        self._report(True)
        try:
            while data := await asyncio.wait_for(reader.read(1 << 16), REOPEN_AFTER_S):
                self._deliver(self.spec.name, framer.lines(data))
            raise OSError("closed by the other end")
        except TimeoutError:
            return
        except OSError as error:
            raise OSError("unplugged") if self.spec.scheme == "serial" else error from None
        finally:
            await links.close(writer)

    async def _read_udp(self) -> None:
        loop, senders = asyncio.get_running_loop(), Senders()

        def drain() -> None:
            with suppress(OSError):
                for _ in range(200):  # a flood must leave time for the other inputs
                    data, address = port.recvfrom(1 << 16)
                    number, lines = senders.lines(address, data, loop.time())
                    self._deliver(self.spec.name + f"{SENDER}{number}" * (number > 1), lines)

        with closing(await links.open_udp(self.spec)) as port:
            self._report(True)
            loop.add_reader(port, drain)
            try:
                await asyncio.sleep(REOPEN_AFTER_S)
                while self._clock() - self._heard_s < REOPEN_AFTER_S:
                    await asyncio.sleep(REOPEN_AFTER_S)
            finally:
                loop.remove_reader(port)

    def _deliver(self, source: str, lines: list[bytes]) -> None:
        now_s = self._clock()
        earned = (now_s - self._heard_s) * MAX_LINES_PER_S
        self._allowance = min(self._allowance + earned, BURST_LINES)
        self._heard_s, self._pauses = now_s, links.back_off()
        allowed = lines[: int(self._allowance)]
        self._allowance -= len(allowed)
        self.dropped += len(lines) - len(allowed)
        for raw in allowed:
            if line := unwrap(raw.decode("latin-1"), source, now_s):
                if not self._trainer and line.source.endswith(SENDER + SIMULATED):
                    line = line._replace(text=REFUSED)
                self._emit(line)
