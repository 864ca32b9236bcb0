"""A replay published over MQTT, under a prefix that can never pass for live advice."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from typing import Any

from onboard.config import checked
from onboard.config.service import Mqtt
from onboard.outputs.mqtt import Publisher


def replay_broker(url: str, live: Mqtt) -> Mqtt:
    """The live broker's password and certificates go to no other broker."""
    asked = live if url == live.url else checked(Mqtt, {"url": url}, Path("--mqtt"))
    return asked.model_copy(update={"prefix": live.apart("replay").prefix, "commands": False})


@contextmanager
def publishing(mqtt: Mqtt) -> Iterator[Callable[[dict[str, Any]], None]]:
    """The connection has a thread of its own, to stay alive while the replay waits for input."""
    loop, connection = asyncio.new_event_loop(), AsyncExitStack()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()

    def wait_for(job: Coroutine[Any, Any, Any]) -> Any:
        return asyncio.run_coroutine_threadsafe(job, loop).result()

    try:
        send = wait_for(connection.enter_async_context(Publisher(mqtt).connected()))
        try:
            yield lambda record: wait_for(send(record))
        except Exception as error:  # the connection turns a lost broker into one clear line
            wait_for(connection.__aexit__(type(error), error, None))
            raise
        finally:
            wait_for(connection.aclose())
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
