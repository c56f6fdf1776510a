import asyncio
import socket

import pytest

from reviewer.providers.transport import KEEPALIVE_SECONDS, http_client


@pytest.mark.skipif(not hasattr(socket, "TCP_KEEPIDLE"), reason="only Linux's and Windows' sockets have this setting")
def test_a_silent_connection_is_kept_alive(vendors):
    async def options():
        async with http_client(vendors.url) as client, client.stream("GET", f"{vendors.base_url()}/models") as response:
            get = response.extensions["network_stream"].get_extra_info("socket").getsockopt
            return get(socket.SOL_SOCKET, socket.SO_KEEPALIVE), get(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE)

    assert asyncio.run(options()) == (1, KEEPALIVE_SECONDS)
