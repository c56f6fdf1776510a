"""A private CA and proxies, for the API and for git."""

import subprocess

import pytest

from reviewer.errors import InputError
from reviewer.github import client as client_module
from reviewer.github.certificates import VARIABLES
from reviewer.github.client import Client, GitHubError
from reviewer.github.fetch import open_remote
from tests.fakes.github import FakeGitHub
from tests.providers.test_proxies import answering, serving

READ = {"contents": "read", "pull-requests": "read"}


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    monkeypatch.setattr(client_module, "RETRY_SECONDS", (0,))
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy", *VARIABLES):
        monkeypatch.delenv(name.lower(), raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    """A folder with a certificate, and its key beside the folder."""
    folder = tmp_path_factory.mktemp("tls") / "ca"
    folder.mkdir()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=127.0.0.1"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", folder / "ca.pem", "-keyout", folder.parent / "key.pem"]
    subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
    return folder


@pytest.fixture
def enterprise(tmp_path, authority):
    with FakeGitHub(tmp_path / "origin").use_tls(authority / "ca.pem", authority.parent / "key.pem") as github:
        github.commit("main", {"a.py": "A = 1\n"})
        yield github


def connect(github, **environ):
    return Client.from_environ(github.repository, {"GITHUB_SERVER_URL": github.url, **environ}, github.token(READ))


@pytest.mark.parametrize("variable", VARIABLES)
def test_any_variable_that_names_a_private_ca_serves_the_api_and_git(enterprise, authority, variable):
    path = authority if variable.endswith("DIR") else authority / "ca.pem"
    client = connect(enterprise, **{"CURL_CA_BUNDLE": "/only/on/the/host.pem", variable: str(path)})
    assert client.get("pulls") == []
    with open_remote(client) as remote:
        assert remote.tip("main") == enterprise.repo.git("rev-parse", "main")


def test_an_unknown_ca_is_no_outage_and_the_fix_is_named(enterprise):
    client = connect(enterprise, NODE_EXTRA_CA_CERTS="/only/on/the/host.pem")
    with pytest.raises(GitHubError, match=r"self.signed.*SSL_CERT_FILE.*NODE_EXTRA_CA_CERTS names no file") as caught:
        client.get("pulls")
    assert not caught.value.is_outage
    with open_remote(client) as remote, pytest.raises(InputError, match="certificate") as caught:
        remote.tip("main")
    assert not getattr(caught.value, "is_outage", False)


def test_a_handshake_that_breaks_off_is_an_outage():
    with answering(b"") as address, pytest.raises(GitHubError, match="did not answer") as caught:
        Client("acme/shop", "", api_url=f"https://{address}").get("pulls")
    assert caught.value.is_outage


@pytest.mark.parametrize("proxy", ["socks5://127.0.0.1:{port}", "ftp://127.0.0.1:{port}", "http://[broken"])
@pytest.mark.parametrize("exempt", ["127.0.0.1", "example.test,127.0.0.0/8", "*"])
def test_no_proxy_exempts_the_server_from_any_proxy(github, monkeypatch, proxy, exempt):
    monkeypatch.setenv("ALL_PROXY", proxy.format(port=github.url.rpartition(":")[2]))
    monkeypatch.setenv("NO_PROXY", exempt)
    assert connect(github).get("pulls") == []


@pytest.mark.parametrize("proxy", ["ftp://me:hunter2@127.0.0.1", "http://me:hunter2@[broken", "http://me:hunter2@"])
def test_a_proxy_that_cannot_be_used_is_no_outage_and_keeps_its_password(github, monkeypatch, proxy):
    monkeypatch.setenv("ALL_PROXY", proxy)
    with pytest.raises(GitHubError, match="ALL_PROXY") as caught:
        connect(github).get("pulls")
    assert not caught.value.is_outage and "hunter2" not in str(caught.value) and not github.requests


def test_a_proxy_is_used(github, monkeypatch):
    with FakeGitHub(github.repo.path) as proxy:  # it answers itself, and knows no token of the other
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        with pytest.raises(GitHubError, match="401"):
            connect(github).get("pulls")
    assert (len(proxy.requests), github.requests) == (1, [])


def test_a_socks_proxy_is_greeted_in_place_of_the_server(github, monkeypatch):
    greetings = []
    with serving(lambda client: greetings.append(client.recv(16))) as address:
        monkeypatch.setenv("ALL_PROXY", f"socks5://{address}")
        with pytest.raises(GitHubError, match="did not answer"):
            connect(github).get("pulls")
    assert (greetings[0][0], github.requests) == (5, [])
