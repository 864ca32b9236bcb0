"""The embedded broker, for a demo or a single computer. It listens on loopback only."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from amqtt.broker import Broker

from onboard.errors import UserError
from onboard.events import SLICE_S
from onboard.feeds.links import cause

_CONFIG = {
    "listeners": {"default": {"type": "external"}},
    "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
}


class _Broker(Broker):
    """amqtt, less two habits that would mislead a client."""

    async def _handle_message_delivery(
        self, client_session: Any, handler: Any, waiter: Any
    ) -> bool:
        # MQTT 3.1.1 clears the retain flag for present subscribers, so the daemon could not tell.
        message = waiter.result()
        if message and message.topic.endswith("/command") and message.publish_packet.retain_flag:
            return True
        return await super()._handle_message_delivery(client_session, handler, waiter)

    async def _publish_retained_messages_for_subscription(
        self, subscription: tuple[str, int], session: Any
    ) -> None:
        # amqtt would greet each new client with what other clients have subscribed to.
        if any(session is holder for holder, _ in self._subscriptions.get(subscription[0], ())):
            await super()._publish_retained_messages_for_subscription(subscription, session)


async def _drop_when_stalled(link: asyncio.WriteTransport) -> None:
    """amqtt would queue without limit for a subscriber that has stopped reading."""
    backed_up_s = 0
    while backed_up_s < SLICE_S:
        await asyncio.sleep(1)
        backed_up_s = backed_up_s + 1 if link.get_write_buffer_size() else 0
    link.abort()


@asynccontextmanager
async def embedded(port: int) -> AsyncIterator[int]:
    """Serve while the block runs. Gives the port, which matters when 0 asked for any."""
    logging.getLogger("amqtt").setLevel(logging.CRITICAL)  # it reports each client's manners
    broker = _Broker(dict(_CONFIG))
    clients: set[asyncio.StreamWriter] = set()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        watch = asyncio.create_task(_drop_when_stalled(writer.transport))
        clients.add(writer)
        try:
            with suppress(Exception, asyncio.CancelledError):  # it ends that client alone
                await broker.stream_connected(reader, writer, "default")
        finally:
            watch.cancel()
            clients.discard(writer)
            writer.close()

    await broker.start()
    try:
        try:
            server = await asyncio.start_server(serve, "127.0.0.1", port)
        except OSError as error:
            raise UserError(
                f"the embedded broker cannot listen on 127.0.0.1:{port}: {cause(error)}; "
                "set mqtt.url to use the broker there, or change mqtt.embedded_port"
            ) from None
        try:
            yield server.sockets[0].getsockname()[1]
        finally:
            server.close()
            await asyncio.sleep(0.05)  # lets the last message reach subscribers
            for writer in list(clients):
                writer.transport.abort()
    finally:
        with suppress(TimeoutError):
            await asyncio.wait_for(broker.shutdown(), 1)
