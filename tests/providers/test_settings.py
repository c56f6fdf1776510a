"""A reviewer's platform, sign-in and headers, from the config to the wire."""

import pytest

from reviewer.config.load import parse_config
from reviewer.config.models import effort, limits
from reviewer.errors import InputError
from reviewer.providers import keys
from reviewer.providers.prices import cost
from reviewer.providers.protocol import Tokens
from tests.fakes.vendors import KEYS, Raw
from tests.providers.calls import COMPATIBLE, complete, every_provider, failure, reviewer_of

SECRET = "gateway-secret-0123456789"


def parsed(settings):
    return parse_config(f"reviewers:\n  - {{{settings}}}", "config.yaml").reviewers[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("provider: gemini, platform: bedrock", "bedrock serves these providers only: anthropic, openai"),
        ("provider: gemini, auth: oidc", "oidc is for anthropic and openai only"),
        ("provider: openai, auth: oidc, platform: azure", "its cloud's own Action"),
        ("provider: openai, auth: oidc, api_key_env: KEY", "uses no key"),
        ("provider: gemini, platform: vertex, api_key_env: KEY", "and no key"),
        ("provider: openai, headers: {Authorization: Bearer hunter2}", "name its variable in headers_env"),
        ("provider: openai, headers: {X-Key: '${{ secrets.hunter2 }}'}", "name its variable in headers_env"),
        ("provider: openai, headers_env: {X-Key: sk-hunter2}", "the name of an environment variable"),
        ("provider: openai, headers: {'X Team': a}", "no header that can be set"),
        ("provider: openai, headers: {Host: a}", "no header that can be set"),
        ('provider: openai, headers: {X-Team: "a\\nb"}', "one line of ASCII"),
        ("provider: openai, headers: {X-Team: a}, headers_env: {x-team: B}", "is given twice"),
    ],
)
def test_settings_that_cannot_work_are_refused_with_the_fix(settings, message):
    with pytest.raises(InputError, match=message) as raised:
        parsed(settings)
    assert "hunter2" not in str(raised.value)


def test_a_header_may_be_written_as_a_number_or_a_flag():
    assert parsed("provider: openai, headers: {X-Team: 42, X-Log: false}").headers == {"X-Team": "42", "X-Log": "false"}


@pytest.mark.parametrize(
    ("provider", "platform", "model", "own"),
    [
        ("anthropic", "bedrock", "global.anthropic.claude-opus-5-6-v1", "claude-opus-5-6"),
        ("anthropic", "bedrock", "global.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5"),
        ("anthropic", "vertex", "claude-haiku-4-5@20251001", "claude-haiku-4-5"),
        ("anthropic", "azure", "Claude-Sonnet-5-6", "claude-sonnet-5-6"),
        ("openai", "bedrock", "arn:aws:bedrock:us-east-1:1:inference-profile/global.openai.gpt-6.2-sol", "gpt-6.2-sol"),
        ("gemini", "vertex", "publishers/google/models/gemini-4-neon", "gemini-4-neon"),
    ],
)
def test_a_clouds_id_has_the_models_window_effort_and_price(provider, platform, model, own):
    there, here = reviewer_of(provider, platform=platform, model=model), reviewer_of(provider, model=own)
    assert (limits(there), effort(there)) == (limits(here), effort(here))
    assert cost(there, Tokens(1000, 100)) == cost(here, Tokens(1000, 100)) > 0


def test_a_reviewer_that_signs_in_otherwise_needs_no_key_and_has_none_to_sign_a_cache_with():
    environ = {
        "ANTHROPIC_API_KEY": "a",
        "ANTHROPIC_FOUNDRY_AUTH_TOKEN": "t",
        **dict.fromkeys(keys.WORKFLOW_IDENTITY, "x"),
    }
    for settings in ({"auth": "oidc"}, {"platform": "bedrock"}, {"platform": "vertex"}, {"platform": "azure"}):
        reviewer = reviewer_of("anthropic", **settings)
        assert (keys.why_no_sign_in(reviewer, environ), keys.find_key(reviewer, environ)) == (None, None)
        assert not keys.needs_key(reviewer)


@every_provider
def test_headers_reach_their_own_reviewers_server_only(vendors, provider):
    settings = {"headers": {"anthropic-workspace-id": "wrkspc_1"}, "headers_env": {"X-Gateway-Key": "GATEWAY"}}
    complete(vendors, provider, environ={"GATEWAY": f"{SECRET}\n"}, **settings)
    complete(vendors, provider, environ={"GATEWAY": SECRET})
    sent = [(call.headers.get("anthropic-workspace-id"), call.headers.get("x-gateway-key")) for call in vendors.calls]
    assert sent == [("wrkspc_1", SECRET), (None, None)]


@pytest.mark.parametrize("provider", ["anthropic", "openai", COMPATIBLE])
def test_a_header_may_replace_the_sdks_authorization(vendors, provider):
    environ = {"ANTHROPIC_API_KEY": "unused", "OPENAI_API_KEY": "unused", "GATEWAY": f"Bearer {KEYS[provider]}"}
    complete(vendors, provider, environ=environ, headers_env={"authorization": "GATEWAY"})
    assert vendors.calls[0].headers["authorization"] == environ["GATEWAY"]


@pytest.mark.parametrize("status", [400, 401])
def test_a_headers_secret_is_masked(vendors, status):
    settings = {"headers_env": {"X-Key": "GATEWAY"}, "environ": {"GATEWAY": f"Bearer {SECRET}"}}
    error = failure(vendors, COMPATIBLE, Raw({"error": f"{SECRET} is wrong"}, status), **settings)
    assert f"(HTTP {status}: [key] is wrong)" in str(error)
    assert SECRET in keys.secret_values([reviewer_of("openai", headers_env={"X-Key": "GATEWAY"})], settings["environ"])


@pytest.mark.parametrize(("value", "fault"), [(" ", "missing_key"), ("a\nb", "bad_key"), ("“a”", "bad_key")])
def test_an_unusable_value_of_a_header_is_named_and_nothing_is_sent(vendors, value, fault):
    error = failure(vendors, "openai", headers_env={"X-Key": "GATEWAY"}, environ={"GATEWAY": value})
    assert (error.fault, "GATEWAY" in str(error), vendors.calls) == (fault, True, [])
