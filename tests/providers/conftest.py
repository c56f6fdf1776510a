import os
import socket

import pytest

from reviewer.providers import transport

CLOUD_VARIABLES = ("AWS_", "AZURE_", "CLOUD", "ACTIONS_", "IDENTITY_", "MSI_", "GCLOUD_")


@pytest.fixture
def clouds(monkeypatch, tmp_path):
    """Every host is the fake, and a connection to anything but loopback fails the test before it is made."""
    from anthropic._cloud_clients.aws._auth import _get_session

    from tests.fakes.vendor_clouds import FakeClouds

    strays, resolve, connect = [], socket.getaddrinfo, socket.socket.connect

    def admit(host):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            strays.append(host)
            raise OSError(f"{host} is not loopback")

    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *rest, **named: admit(host) or resolve(host, *rest, **named)
    )
    monkeypatch.setattr(socket.socket, "connect", lambda self, to: admit(to[0]) or connect(self, to))
    for name in list(os.environ):
        if name.startswith(CLOUD_VARIABLES) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with FakeClouds(tmp_path) as fake:
        for name, value in fake.isolation.items():
            monkeypatch.setenv(name, value)
        transport.ssl_context.cache_clear()
        _get_session.cache_clear()  # it remembers the credentials of the test before
        yield fake
    transport.ssl_context.cache_clear()
    assert strays == []
