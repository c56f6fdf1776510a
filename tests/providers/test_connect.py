import json
import subprocess
import sys
from pathlib import Path

import pytest

from reviewer.providers import transport
from reviewer.providers.connect import connect
from reviewer.providers.endpoint import find_endpoint
from reviewer.providers.protocol import CallError
from tests.providers.calls import COMPATIBLE, reviewer_of


@pytest.mark.parametrize(
    ("environ", "fault", "named"),
    [
        ({"OPENAI_API_KEY": " "}, "missing_key", "set OPENAI_API_KEY"),
        ({"OPENAI_API_KEY": "secret\nline"}, "bad_key", "OPENAI_API_KEY"),
        ({"OPENAI_API_KEY": "secret…"}, "bad_key", "OPENAI_API_KEY"),
        ({"OPENAI_API_KEY": "Bearer secret"}, "bad_key", "OPENAI_API_KEY"),
        ({"OPENAI_API_KEY": "secret", "OPENAI_BASE_URL": "localhost:8080"}, "bad_request", "OPENAI_BASE_URL"),
        ({"OPENAI_API_KEY": "secret", "OPENAI_BASE_URL": "http://[::1"}, "bad_request", "OPENAI_BASE_URL"),
    ],
)
def test_an_unusable_key_or_address_is_named(environ, fault, named):
    with pytest.raises(CallError, match=named) as raised:
        connect(reviewer_of("openai"), environ)
    assert raised.value.fault == fault
    assert "secret" not in str(raised.value)


def test_a_vendors_key_is_not_for_another_vendors_address():
    environ, claude = {"OPENAI_API_KEY": "o", "ANTHROPIC_API_KEY": "a"}, "https://api.anthropic.com/v1"
    with pytest.raises(CallError, match="OPENAI_API_KEY is not sent to anthropic's address"):
        find_endpoint(reviewer_of("openai", base_url=claude), environ)
    assert find_endpoint(reviewer_of(COMPATIBLE, base_url=claude, api_key_env="ANTHROPIC_API_KEY"), environ).key == "a"


def test_a_missing_certificate_file_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    transport.ssl_context.cache_clear()
    with pytest.raises(CallError, match="SSL_CERT_FILE"):
        connect(reviewer_of(COMPATIBLE), {})


IN_A_FRESH_PROCESS = """
import asyncio, gc, json, os, sys
from concurrent.futures import ThreadPoolExecutor
from reviewer.providers.connect import connect
from reviewer.providers.prices import cost
from tests.providers.calls import REQUEST, reviewer_of

async def ask(provider, reviewer):
    turn = await provider.complete(REQUEST)
    await provider.close()
    return cost(reviewer, turn.tokens)

reviewers = [reviewer_of(name) for name in sys.argv[1:]]
with ThreadPoolExecutor(3) as threads:
    providers = list(threads.map(lambda reviewer: connect(reviewer, os.environ), reviewers))
connected = set(sys.modules)
costs = [asyncio.run(ask(*pair)) for pair in zip(providers, reviewers)]
late = {name.partition(".")[0] for name in set(sys.modules) - connected} - sys.stdlib_module_names
heavy = {"anthropic", "openai", "openai.resources", "google.genai", "genai_prices"}
heavy |= {"boto3", "botocore", "azure", "msal", "google.auth.transport.requests"}
heavy &= set(sys.modules)
print(json.dumps({"paid": all(costs), "late": sorted(late), "heavy": sorted(heavy), "collecting": gc.isenabled()}))
"""


@pytest.mark.parametrize(
    ("providers", "sdks"),
    [(["openai"], ["openai"]), (["anthropic", "openai", "gemini"], ["anthropic", "google.genai", "openai"])],
)
def test_threads_import_what_their_calls_need_and_no_more(vendors, providers, sdks):
    command = [sys.executable, "-c", IN_A_FRESH_PROCESS, *providers]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], env=vendors.environ, capture_output=True, text=True)
    assert run.stderr == ""
    assert json.loads(run.stdout) == {"paid": True, "late": [], "heavy": sdks, "collecting": True}
