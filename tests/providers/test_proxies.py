"""Every proxy here is a fake on loopback, and so is every server behind one."""

import os
import select
import socket
import socketserver
import threading
from contextlib import contextmanager

import pytest

from reviewer.providers.protocol import OUTAGES
from tests.fakes.vendors import FakeVendors, Raw
from tests.providers.calls import COMPATIBLE, complete, every_provider, failure

UNUSABLE = ["socks4://127.0.0.1:1", "ftp://user:hunter2@127.0.0.1", "http://[::1", "http://127.0.0.1:port", "http://"]


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@contextmanager
def serving(talk):
    handler = type("Handler", (socketserver.BaseRequestHandler,), {"handle": lambda self: talk(self.request)})
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def answering(data):
    return serving(lambda client: (client.recv(65536), client.sendall(data)))


@every_provider
def test_a_proxy_is_used(vendors, provider, monkeypatch):
    with FakeVendors() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        complete(vendors, provider)
    assert (len(proxy.calls), len(vendors.calls)) == (1, 0)


@every_provider
def test_a_socks_proxy_is_used(vendors, provider, monkeypatch):
    ports = []

    def relay(client):
        client.recv(16)
        client.sendall(b"\x05\x00")
        ports.append(int.from_bytes(client.recv(64)[-2:]))
        client.sendall(b"\x05\x00\x00\x01" + bytes(6))
        with socket.create_connection(("127.0.0.1", ports[-1])) as server:
            while data := (source := select.select([client, server], [], [])[0][0]).recv(65536):
                (server if source is client else client).sendall(data)

    with serving(relay) as address:
        monkeypatch.setenv("ALL_PROXY", f"socks5://{address}")
        complete(vendors, provider)
    assert [f"http://127.0.0.1:{port}" for port in ports] == [vendors.url]


@pytest.mark.parametrize("variable", ["ALL_PROXY", "http_proxy"])
@pytest.mark.parametrize("proxy", UNUSABLE)
def test_an_unusable_proxy_is_named(vendors, monkeypatch, variable, proxy):
    monkeypatch.setenv(variable, proxy)
    error = failure(vendors, COMPATIBLE)
    assert (error.fault, str(error).split()[0]) == ("bad_request", variable.upper())
    assert "hunter2" not in str(error)


@every_provider
@pytest.mark.parametrize("exempt", ["127.0.0.1", "*", "[::1], .example.test, 127.0.0.0/8"])
def test_an_exempt_server_is_reached_whatever_the_proxy(vendors, provider, monkeypatch, exempt):
    monkeypatch.setenv("ALL_PROXY", UNUSABLE[0])
    monkeypatch.setenv("NO_PROXY", exempt)
    assert complete(vendors, provider).text


def test_a_proxy_for_another_scheme_is_not_looked_at(vendors, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", UNUSABLE[0])
    assert complete(vendors, COMPATIBLE).text


@pytest.mark.parametrize(
    ("scheme", "answer", "is_outage"),
    [
        ("http", b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n", False),
        ("http", b"HTTP/1.1 403 Forbidden\r\n\r\n", False),
        ("http", b"HTTP/1.1 502 Bad Gateway\r\n\r\n", True),
        ("socks5", b"HTTP/1.1 400 Bad Request\r\n\r\n", False),
        ("socks5", b"\x05\xff", False),
    ],
)
def test_a_proxy_that_turns_us_away_is_named_and_is_no_outage(vendors, monkeypatch, scheme, answer, is_outage):
    with answering(answer) as address:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://user:hunter2@{address}")
        error = failure(vendors, COMPATIBLE, base_url=vendors.base_url().replace("http:", "https:"))
    assert (error.fault in OUTAGES) == is_outage
    assert f"through the proxy at {scheme}://{address}" in str(error)
    assert "hunter2" not in str(error)


def test_a_plain_proxy_that_wants_a_password_says_so(vendors):
    assert "the proxy wants a user and a password" in str(failure(vendors, COMPATIBLE, Raw("", 407)))
