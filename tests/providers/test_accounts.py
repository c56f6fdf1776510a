"""What clouds, gateways and subscriptions bring with them: their ids, their refusals and their ways to pay."""

import json

import pytest
from pydantic import ValidationError

from reviewer.cli.provider_flag import with_providers
from reviewer.config.models import limits
from reviewer.config.reviewers import Price, Reviewer
from reviewer.config.settings import Config
from reviewer.panel.members import secrets_of
from reviewer.providers.connect import connect
from reviewer.providers.keys import as_billed, secret_values, why_no_sign_in
from reviewer.providers.prices import cost
from reviewer.providers.protocol import CallError, Tokens
from reviewer.providers.rejections import Rejection
from tests.providers.calls import reviewer_of

TOKENS = Tokens(100_000, 1000)


@pytest.mark.parametrize(
    ("platform", "model", "dollars"),
    [
        ("bedrock", "us.anthropic.claude-sonnet-5-6-20261221-v1:0", 0.231),
        ("bedrock", "arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-5-6-20261221-v1", 0.42),
        ("azure", "Claude-Sonnet-5-6-20261221", 0.21),
        (None, "claude-opus-5-6@20261221", 0.42),
        (None, "global.anthropic.claude-sonnet-5-6-v1:0", 0.21),
        (None, "anthropic/claude-sonnet-5-6", 0.21),
    ],
)
def test_an_id_gets_the_window_and_price_of_the_model_that_it_names(platform, model, dollars):
    reviewer = Reviewer(provider="anthropic", platform=platform, model=model)
    assert (limits(reviewer).context_tokens, cost(reviewer, TOKENS)) == (1_000_000, pytest.approx(dollars))


@pytest.mark.parametrize(
    ("provider", "environ", "price", "dollars"),
    [
        ("claude-cli", {"ANTHROPIC_API_KEY": " ", "CODEX_API_KEY": "k"}, None, 0),
        ("codex-cli", {"ANTHROPIC_API_KEY": "k"}, None, 0),
        ("claude-cli", {"ANTHROPIC_API_KEY": "k"}, None, 0.21),
        ("claude-cli", {"CLAUDE_CODE_USE_BEDROCK": "1"}, None, 0.21),
        ("codex-cli", {"CODEX_API_KEY": "k"}, None, 0.21),
        ("codex-cli", {}, Price(input=1, output=0), 0.1),
        ("anthropic", {}, None, 0.21),
    ],
)
def test_only_a_subscriptions_calls_are_free(provider, environ, price, dollars):
    assert cost(as_billed(Reviewer(provider=provider, price=price), environ), TOKENS) == pytest.approx(dollars)


@pytest.mark.parametrize("provider", ["claude-cli", "codex-cli"])
@pytest.mark.parametrize("host", ["gateway.example.com", "localhost.example.com", "10.0.0.1"])
def test_a_config_cannot_send_a_commands_sign_in_to_another_machine(provider, host):
    assert Reviewer(provider=provider, base_url="http://localhost:4000").base_url
    with pytest.raises(ValidationError, match="must be on localhost"):
        Reviewer(provider=provider, base_url=f"https://{host}")


@pytest.mark.parametrize("path", [".", ":", "../{name}"])
def test_a_program_in_the_repository_is_not_taken_for_the_command(tmp_path, monkeypatch, path):
    (tmp_path / "claude").touch(0o755)
    monkeypatch.chdir(tmp_path)
    reviewer = Reviewer(provider="claude-cli")
    assert "not on the PATH" in why_no_sign_in(reviewer, {"PATH": path.format(name=tmp_path.name)})
    assert why_no_sign_in(reviewer, {"PATH": str(tmp_path)}) is None


@pytest.mark.parametrize("scheme", ["Bearer", "bearer", "Token", "Api-Key"])
def test_a_headers_token_is_a_secret_without_its_scheme(scheme):
    reviewer = Reviewer(provider="openai", headers_env={"x-gateway": "GATEWAY"})
    assert "open-sesame" in secret_values([reviewer], {"GATEWAY": f"{scheme} open-sesame"})


def test_the_secrets_of_a_reviewer_that_the_flag_leaves_out_stay_secrets():
    gateway = Reviewer(provider="openai", api_key_env="KEY", headers_env={"x-gateway": "GATEWAY"})
    config = with_providers(Config(reviewers=[gateway]), ["claude-cli"]).with_max_cost(1)
    assert secrets_of(config, {"KEY": "one", "GATEWAY": "two"}) == {"one", "two"}
    assert "left_out" not in json.loads(config.for_review())


def test_a_header_replaces_the_keys_however_it_is_spelt():
    reviewer = reviewer_of("gemini", headers_env={"X-Goog-Api-Key": "GATEWAY"})
    client = connect(reviewer, {"GEMINI_API_KEY": "key", "GATEWAY": "other"}).client
    headers = client._api_client._build_request("post", "models", {}).headers
    assert [value for name, value in headers.items() if name.lower() == "x-goog-api-key"] == ["other"]


@pytest.mark.parametrize(
    ("error", "fault"),
    [
        ({"message": "Your monthly token allowance is used up"}, "quota"),
        ({"code": "insufficient_user_quota"}, "quota"),
        ({"message": "You exceeded your current quota. See https://platform.openai.com/docs", "code": "429"}, "quota"),
        ({"message": "You exceeded your current quota.\nPlease retry in 20s."}, "rate_limit"),
    ],
)
def test_a_quota_is_known_after_a_gateway_has_reworded_it(error, fault):
    assert Rejection({"error": error}, 429).fault == fault


def test_an_sdk_that_cannot_start_gives_its_reason(monkeypatch):
    def refuse(**_):
        raise ImportError("GOOGLE_GENAI_HTTP_CLIENT names a library that is not installed, and open-sesame")

    monkeypatch.setattr("google.genai.Client", refuse)
    with pytest.raises(CallError, match=r"SDK cannot start \(GOOGLE_GENAI_HTTP_CLIENT .* \[key\]") as raised:
        connect(reviewer_of("gemini"), {"GEMINI_API_KEY": "open-sesame"})
    assert raised.value.fault == "bad_request"
