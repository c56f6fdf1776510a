"""What holds for every provider."""

import asyncio
import json
import socket
import threading
from dataclasses import replace

import pytest

from reviewer.providers import transport
from reviewer.providers.protocol import OUTAGES, CallError, Tokens
from tests.fakes.vendor_formats.wire import REASONING_TOKENS, Usage
from tests.fakes.vendors import FORMATS, KEYS, Fail, FakeVendors, Raw
from tests.providers.calls import (
    CODE,
    COMPATIBLE,
    REQUEST,
    SCHEMA,
    asking,
    check,
    complete,
    every_provider,
    failure,
    using,
)

pytestmark = every_provider


def test_the_reply_arrives_whole_and_without_the_reasoning(vendors, provider):
    text = json.dumps({"findings": ["größer \u2028 漢字 🐛 " * 40]}, ensure_ascii=False)
    vendors.respond = lambda call: text
    turn = complete(vendors, provider)
    (call,) = vendors.calls
    assert turn.text == text
    assert (call.vendor, call.user, call.schema) == (provider, CODE, SCHEMA)
    assert call.system.startswith("\n\n".join(REQUEST.system))
    assert turn.tokens.input == len(call.text) // 4
    assert turn.tokens.output == len(text.encode()) // 4 + REASONING_TOKENS


def test_another_chunk_reads_the_instructions_from_the_vendors_cache(vendors, provider):
    first = complete(vendors, provider).tokens
    second = complete(vendors, provider, asking("7 +other = 10")).tokens
    instructions = len(vendors.calls[0].system) // 4
    assert (first.cached, first.cache_written) == (0, instructions if provider in ("anthropic", "openai") else 0)
    assert (second.cached, second.cache_written) == (instructions, 0)
    assert second.input == len(vendors.calls[1].text) // 4


@pytest.mark.parametrize("stable", [(), ("", "one", " "), tuple("abcdefg")])
def test_any_number_of_stable_blocks_is_accepted(vendors, provider, stable):
    complete(vendors, provider, replace(REQUEST, system=stable))
    words = " ".join(stable).split()
    assert vendors.calls[0].system.split()[: len(words)] == words
    assert vendors.calls[0].user == CODE


@pytest.mark.parametrize("fault", ["bad_key", "quota", "rate_limit", "server", "unknown_model", "overflow"])
def test_an_error_has_its_fault_and_is_not_retried_by_the_sdk(vendors, provider, fault):
    assert failure(vendors, provider, Fail(fault)).fault == fault
    assert len(vendors.calls) == 1


@pytest.mark.parametrize("fault", ["refused", "truncated"])
def test_clean_json_does_not_count_after_a_bad_stop_but_is_billed(vendors, provider, fault):
    error = failure(vendors, provider, Fail(fault))
    assert error.fault == fault
    assert error.tokens.output > REASONING_TOKENS


def test_a_reply_that_ends_early_is_an_outage(vendors, provider):
    error = failure(vendors, provider, Fail("early_end"))
    assert error.fault == "server"
    if provider == "anthropic":  # the only one to report the input first
        assert error.tokens == Tokens(len(vendors.calls[0].text) // 4, 1, 0, len(vendors.calls[0].system) // 4)


def test_a_dropped_connection_is_an_outage(vendors, provider):
    assert failure(vendors, provider, Raw([{"type": "ping"}] * 9, cut=True)).fault == "server"


@pytest.mark.parametrize("text", ["", " \n"])
def test_an_empty_reply_is_unreadable(vendors, provider, text):
    assert failure(vendors, provider, text).fault == "unreadable"


@pytest.mark.parametrize(
    "body",
    ["<html>Sign in</html>", "", "null", "[1]", {"status": "ok"}, ["{broken"], ["7"], "[" * 100_000],
    ids=range(8),
)
def test_a_body_of_another_kind_is_unreadable_and_no_outage(vendors, provider, body):
    error = failure(vendors, provider, Raw(body))
    assert error.fault == "unreadable"
    assert "base_url" in str(error)


def test_an_error_in_a_200_keeps_its_fault(vendors, provider):
    body = {"error": {"message": "Slow down", "code": 429}}
    assert failure(vendors, provider, Raw(body)).fault == "rate_limit"


def test_a_gateways_page_is_an_outage_and_is_not_quoted(vendors, provider):
    error = failure(vendors, provider, Raw("<html><h1>Bad gateway</h1></html>", 502))
    assert (error.fault, str(error)) == ("server", "the server failed (HTTP 502)")


def test_retry_after_is_passed_on(vendors, provider):
    assert failure(vendors, provider, Fail("rate_limit", retry_after=12)).retry_after == 12


def test_a_lone_surrogate_cannot_break_what_writes_the_reply(vendors, provider):
    vendors.respond = lambda call: "a\ud83db"
    assert complete(vendors, provider).text == "a\ufffdb"


def test_an_endless_reply_is_given_up(vendors, provider, monkeypatch):
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 5_000)
    error = failure(vendors, provider, "x" * 10_000)
    assert (error.fault, str(error)) == ("unreadable", "the reply is larger than 5,000 bytes")


def test_cancelling_closes_the_connection(vendors, provider):
    async def cancel(connected):
        call = asyncio.create_task(connected.complete(REQUEST))
        while not vendors.calls and not call.done():
            await asyncio.sleep(0.005)
        call.cancel()
        with pytest.raises(asyncio.CancelledError):
            await call
        return await asyncio.to_thread(vendors.abandoned.wait, 10)

    vendors.respond = lambda call: Fail("hang")
    assert using(vendors, provider, cancel)


def test_a_server_that_is_gone_is_an_outage_and_is_named(provider):
    with FakeVendors() as gone:
        pass
    error = failure(gone, provider)
    assert error.fault in OUTAGES
    assert f"cannot connect to {gone.url}" in str(error)


def test_a_redirect_is_not_followed(vendors, provider):
    with FakeVendors() as other:
        error = failure(vendors, provider, Raw("", 307, {"location": f"{other.url}/v1/chat/completions"}))
        assert other.calls == other.rejected == []
    assert error.fault == "bad_request"
    assert "base_url" in str(error)


@pytest.mark.parametrize("of", [complete, check])
def test_a_wrong_key_names_its_variable(vendors, provider, of):
    vendors.compatible_key = KEYS[COMPATIBLE]
    error = failure(vendors, provider, of=of, api_key_env="TEAM_KEY", environ={"TEAM_KEY": "wrong"})
    assert (error.fault, str(error)) == ("bad_key", "the key in TEAM_KEY was rejected: replace it")


@pytest.mark.parametrize("of", [complete, check])
def test_a_retired_model_is_named(vendors, provider, of):
    vendors.compatible_models = ["qwen"]
    error = failure(vendors, provider, of=of, model="retired-1")
    assert error.fault == "unknown_model"
    assert "model retired-1 is unknown or retired" in str(error)


def test_a_check_asks_no_model_anything(vendors, provider):
    check(vendors, provider)
    assert vendors.calls == []


def test_a_key_that_the_server_repeats_is_not_shown(vendors, provider):
    key = KEYS[provider]
    answer = Raw({"error": {"message": "x" * 180 + f"\n{key} " * 50}}, 400)
    error = failure(vendors, provider, answer, api_key_env="TEAM_KEY", environ={"TEAM_KEY": f" {key}\n"})
    assert "[key]" in str(error)
    assert key[:8] not in str(error)
    assert len(str(error).splitlines()) == 1
    assert len(str(error)) < 250
    assert error.__context__ is None


def test_nothing_is_taken_from_the_process_environment(vendors, provider, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "ambient")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "Authorization: Bearer ambient\nX-Gateway-Key: ambient")
    monkeypatch.setenv("GOOGLE_API_KEY", "ambient")
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    monkeypatch.setenv("GOOGLE_GENAI_CLIENT_MODE", "replay")
    complete(vendors, provider)
    sent = str(vendors.calls[0].headers)
    assert "ambient" not in sent
    assert [vendor for vendor, key in KEYS.items() if key in sent] == ([] if provider == COMPATIBLE else [provider])
    assert ("authorization" in vendors.calls[0].headers) == (provider in ("anthropic", "openai"))


def test_a_stream_that_stops_anywhere_gives_the_whole_text_or_an_outage(vendors, provider):
    text = json.dumps({"findings": ["a", "b"] * 8})
    content_type, whole = FORMATS[provider].reply(text, None, Usage(9, 9, 0, 0)).encode()

    async def each_prefix(connected):
        outcomes = set()
        for end in (*range(1, len(whole), len(whole) // 25), len(whole)):
            vendors.respond = lambda call, end=end: Raw(whole[:end].decode(), headers={"content-type": content_type})
            try:
                outcomes.add((await connected.complete(REQUEST)).text)
            except CallError as error:
                outcomes.add(error.fault)
        return outcomes

    assert using(vendors, provider, each_prefix) == {text, "server"}


def test_an_earlier_error_of_the_caller_is_not_taken_for_this_one(vendors, provider):
    try:
        raise CallError("rate_limit", "an earlier call")
    except CallError:
        assert failure(vendors, provider, Raw("<html>")).fault == "unreadable"


def test_https_to_a_plain_server_is_a_mistake_and_no_outage(vendors, provider):
    with socket.create_server(("127.0.0.1", 0)) as server:

        def answer_in_plain_text():
            with server.accept()[0] as connection:
                connection.recv(65536)
                connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

        threading.Thread(target=answer_in_plain_text, daemon=True).start()
        error = failure(vendors, provider, base_url=f"https://127.0.0.1:{server.getsockname()[1]}/v1")
    assert error.fault == "bad_request"
    assert "check base_url or SSL_CERT_FILE" in str(error)
