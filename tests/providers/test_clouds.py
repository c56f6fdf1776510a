"""The real SDKs' cloud clients and credential chains, against fakes that verify each signature and token."""

import asyncio
import json
import os
import sys
import time

import pytest

from reviewer.providers.connect import connect
from reviewer.providers.protocol import OUTAGES, SETUP_FAULTS, CallError
from tests.fakes.vendor_clouds import AWS_SESSION, CLOUD_KEY, ENTRA_APP, PROJECT, REGION, WORKFLOW
from tests.fakes.vendor_formats import aws
from tests.fakes.vendors import KEYS, Fail, Raw
from tests.providers.calls import REQUEST, SCHEMA, reviewer_of
from tests.providers.test_tools import ANSWER, converse, three_rounds

PLATFORMS = [
    *((provider, platform) for provider in ("anthropic", "openai") for platform in ("bedrock", "vertex", "azure")),
    ("gemini", "vertex"),
]
FEDERATED = [("anthropic", "oidc"), ("openai", "oidc")]
FEDERATION = {
    "ANTHROPIC_FEDERATION_RULE_ID": "rule",
    "ANTHROPIC_ORGANIZATION_ID": "org",
    "OPENAI_IDENTITY_PROVIDER_ID": "idp",
    "OPENAI_SERVICE_ACCOUNT_ID": "sa",
}
AZURE = {"ANTHROPIC_FOUNDRY_RESOURCE": "shop", "AZURE_OPENAI_ENDPOINT": "https://shop.openai.azure.com/"}
ISSUERS = {
    ("anthropic", "oidc"): "api.anthropic.com",
    ("openai", "oidc"): "auth.openai.com",
    **{(provider, "vertex"): "sts.googleapis.com" for provider in ("anthropic", "openai", "gemini")},
    **{(provider, "azure"): "login.microsoftonline.com" for provider in ("anthropic", "openai")},
}
every_way = pytest.mark.parametrize(("provider", "way"), PLATFORMS + FEDERATED)


@pytest.fixture
def use(clouds, monkeypatch):
    """Runs `action` on a provider that has all it needs to sign in, but for the variables that are changed."""

    def use(provider, way, action=lambda connected: connected.complete(REQUEST), environ=None, **settings):
        usual = {
            "bedrock": AWS_SESSION | {"AWS_REGION": REGION, "AWS_BEARER_TOKEN_BEDROCK": ""},
            "vertex": {"GOOGLE_APPLICATION_CREDENTIALS": clouds.google_credentials(clouds.folder)},
            "azure": ENTRA_APP | AZURE,
            "oidc": WORKFLOW | FEDERATION,
        }
        lying_around = {f"{vendor.upper()}_API_KEY": key for vendor, key in KEYS.items()}
        for name, value in (usual[way] | {"GOOGLE_CLOUD_PROJECT": PROJECT} | lying_around | (environ or {})).items():
            monkeypatch.delenv(name, raising=False) if value is None else monkeypatch.setenv(name, value)
        reviewer = reviewer_of(provider, **{"auth" if way == "oidc" else "platform": way}, **settings)

        async def run():
            connected = connect(reviewer, os.environ)
            try:
                return await action(connected)
            finally:
                await connected.close()

        return asyncio.run(run())

    return use


def failing(use, *args, **settings):
    with pytest.raises(CallError) as raised:
        use(*args, **settings)
    assert not any(secret in str(raised.value) for secret in ("0123456789", "-token-", "eyJ"))
    return raised.value


def check(connected):
    return connected.check()


@every_way
def test_tools_caching_and_headers_work_and_no_other_credential_is_sent(clouds, use, provider, way):
    clouds.respond = three_rounds
    ambient = {"ANTHROPIC_CUSTOM_HEADERS": "x-other: ambient", "OPENAI_ORG_ID": "ambient", "GATE": "for-the-gateway"}
    turns = use(provider, way, converse, ambient, headers_env={"X-Gate": "GATE"})
    assert (json.loads(turns[-1].text), clouds.rejected) == (ANSWER, [])
    assert [turn.tokens.cached for turn in turns[1:]] == [turn.tokens.input for turn in turns[:-1]]
    assert not any(word in str(clouds.received) for word in ("ambient", *KEYS.values()))
    assert {host for host, headers in clouds.received if "x-gate" in headers} == {clouds.calls[0].headers["host"]}


@every_way
def test_a_check_signs_in_and_tries_the_model_for_free(clouds, use, provider, way):
    use(provider, way, check)
    assert failing(use, provider, way, check, model="retired-1").fault == "unknown_model"
    assert clouds.calls == []


@pytest.mark.parametrize(("provider", "way"), PLATFORMS[::3])
@pytest.mark.parametrize(
    ("status", "words", "fault"),
    [
        (503, "Try again later.", "server"),
        (400, "Operation not allowed", "bad_request"),
        (400, "Invocation of model ID x with on-demand throughput isn't supported.", "unknown_model"),
        (400, "Publisher Model `x` is not servable in region us-central1.", "unknown_model"),
    ],
)
def test_a_check_fails_on_any_refusal_but_that_of_its_empty_call(clouds, use, provider, way, status, words, fault):
    clouds._through_cloud = lambda *_: Raw({"message": words}, status)
    error = failing(use, provider, way, check)
    assert (error.fault, words in str(error)) == (fault, True)


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (400, "Malformed input request: #: extraneous key [output_config] is not permitted"),
        (403, "Organization Policy constraint violated: disallowed feature structured_outputs"),
    ],
)
def test_a_schema_is_left_out_in_whichever_words_it_is_refused(clouds, use, status, words):
    refusal = Raw({"message": words}, status)
    clouds.respond = lambda call: refusal if "format" in call.body.get("output_config", {}) else ANSWER
    assert json.loads(use("anthropic", "bedrock").text) == ANSWER


@pytest.mark.parametrize("platform", ["bedrock", "vertex", "azure"])
def test_the_prompt_stands_in_for_a_schema_that_the_platform_refuses(clouds, use, platform):
    clouds.refuses_schemas, clouds.respond = True, three_rounds
    assert json.loads(use("anthropic", platform, converse)[-1].text) == ANSWER
    assert json.loads(clouds.calls[0].system.splitlines()[-1]) == SCHEMA


@pytest.mark.parametrize(
    ("provider", "platform", "variable"),
    [
        ("anthropic", "bedrock", "AWS_BEARER_TOKEN_BEDROCK"),
        ("openai", "bedrock", "AWS_BEARER_TOKEN_BEDROCK"),
        ("anthropic", "azure", "ANTHROPIC_FOUNDRY_API_KEY"),
        ("openai", "azure", "AZURE_OPENAI_API_KEY"),
    ],
)
def test_a_platforms_key_is_used_where_it_is_set(clouds, use, provider, platform, variable):
    use(provider, platform, environ={variable: CLOUD_KEY})
    assert (len(clouds.received), CLOUD_KEY in str(clouds.received)) == (1, True)
    error = failing(use, provider, platform, environ={variable: "wrong-0123456789"})
    assert (error.fault, f"refused what is in {variable} (HTTP 40" in str(error)) == ("bad_key", True)


def test_the_region_and_credentials_may_come_from_an_aws_profile(clouds, use):
    (clouds.folder / ".aws").mkdir()
    lines = [f"{name.lower()} = {value}" for name, value in AWS_SESSION.items()]
    (clouds.folder / ".aws/config").write_text("\n".join(["[profile work]", f"region = {REGION}", *lines]))
    assert use(
        "anthropic", "bedrock", environ=dict.fromkeys([*AWS_SESSION, "AWS_REGION"]) | {"AWS_PROFILE": "work"}
    ).text


def test_an_arn_and_a_vertex_region_reach_their_addresses(clouds, use):
    use("anthropic", "bedrock", model=f"arn:aws:bedrock:{REGION}:1:inference-profile/eu.anthropic.claude-opus-5-6")
    use("gemini", "vertex", environ={"GOOGLE_CLOUD_LOCATION": "europe-west4", "CLOUD_ML_REGION": "us-east5"})
    use("anthropic", "vertex")
    assert (clouds.calls[0].model, clouds.calls[0].body["output_config"]["effort"]) == ("claude-opus-5-6", "medium")
    assert [call.headers["host"].partition("-aiplatform")[0] for call in clouds.calls[1:]] == [
        "europe-west4",
        "us-east5",
    ]


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (Raw([aws.exception("throttlingException", "Too many requests, please wait.")]), "rate_limit"),
        (Raw([aws.exception("internalServerException", "Try again.")]), "server"),
        (Raw([aws.exception("validationException", "Input is too long for requested model.")]), "overflow"),
        (Fail("early_end"), "server"),
        (Fail("truncated"), "truncated"),
    ],
)
def test_faults_within_bedrocks_stream(clouds, use, answer, fault):
    clouds.respond = lambda call: answer
    assert failing(use, "anthropic", "bedrock").fault == fault


@every_way
def test_an_outage_after_signing_in_is_still_an_outage(clouds, use, provider, way):
    clouds.respond = lambda call: Fail("server")
    assert failing(use, provider, way).fault == "server"


@pytest.mark.parametrize(("provider", "way"), ISSUERS)
def test_calls_share_a_token_and_one_that_is_revoked_is_replaced(clouds, use, provider, way):
    async def before_and_after(connected):
        await connected.complete(REQUEST)
        issued = len(clouds.tokens)
        await asyncio.gather(*(connected.complete(REQUEST) for _ in range(4)))
        assert len(clouds.tokens) == issued
        clouds.tokens.clear()
        return await connected.complete(REQUEST)

    assert use(provider, way, before_and_after).text


@pytest.mark.parametrize(("provider", "way"), FEDERATED)
def test_a_token_is_renewed_with_a_new_identity_before_it_ends(clouds, use, provider, way):
    async def at_once_and_later(connected):
        await asyncio.gather(*(connected.complete(REQUEST) for _ in range(3)))
        issued, ticks = len(clouds.tokens), time.monotonic
        with pytest.MonkeyPatch.context() as near_its_end:
            near_its_end.setattr(time, "monotonic", lambda: ticks() + 20)
            await connected.complete(REQUEST)
        return len(clouds.tokens) - issued

    clouds.token_seconds = 25
    assert use(provider, way, at_once_and_later) == 1
    assert clouds.rejected == []


@pytest.mark.parametrize(("provider", "way"), ISSUERS)
@pytest.mark.parametrize("status", [429, 503])
def test_an_issuer_that_is_down_is_no_outage(clouds, use, monkeypatch, provider, way, status):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # between Azure's own retries
    clouds.trouble[ISSUERS[provider, way]] = Raw({"error": "unavailable"}, status)
    error = failing(use, provider, way)
    assert (error.fault, error.fault in OUTAGES, str(error).startswith("sign-in failed at")) == ("sign_in", False, True)


def test_an_issuer_that_hangs_is_given_up_before_the_call_would_time_out(clouds, use):
    async def until_it_fails(connected):
        try:
            await connected.complete(REQUEST)
        finally:
            clouds._stopping.set()

    clouds.trouble["tokens.actions.test"] = None
    error = failing(use, "openai", "oidc", until_it_fails, timeout_seconds=0.4)
    assert (error.fault, "no answer in 0.2 s" in str(error)) == ("sign_in", True)


@pytest.mark.parametrize(
    ("way", "providers", "environ", "words"),
    [
        ("bedrock", "anthropic openai", dict.fromkeys(AWS_SESSION), ["at getting AWS credentials ("]),
        ("bedrock", "anthropic openai", {"AWS_REGION": None}, ["set AWS_REGION"]),
        ("bedrock", "anthropic", {"AWS_REGION": None, "AWS_PROFILE": "gone"}, ["AWS credentials", "(gone) could not"]),
        ("bedrock", "anthropic openai", {"AWS_SECRET_ACCESS_KEY": "other"}, ["at calling", "HTTP 403: The token"]),
        ("vertex", "anthropic openai gemini", {"GOOGLE_CLOUD_PROJECT": None}, ["set GOOGLE_CLOUD_PROJECT"]),
        (
            "vertex",
            "anthropic openai gemini",
            {"GOOGLE_APPLICATION_CREDENTIALS": "gone.json"},
            ["at getting Google Cloud credentials (", "File gone.json was not found"],
        ),
        ("azure", "anthropic openai", dict.fromkeys(AZURE), ["no Azure resource: set base_url or"]),
        ("azure", "anthropic openai", {"AZURE_CLIENT_SECRET": "other"}, ["Microsoft Entra token (", "AADSTS7000215"]),
        ("oidc", "anthropic openai", dict.fromkeys(WORKFLOW), ["id-token: write"]),
        ("oidc", "anthropic openai", dict.fromkeys(FEDERATION), ["cannot sign in: set", "_ID"]),
        ("oidc", "anthropic openai", dict.fromkeys(FEDERATION, "other"), ["at exchanging", "No rule matches [token]"]),
        (
            "oidc",
            "anthropic openai",
            {"ACTIONS_ID_TOKEN_REQUEST_TOKEN": "other"},
            ["identity token from GitHub (HTTP 401: The runner's token is not valid.)"],
        ),
    ],
)
def test_a_failed_sign_in_names_its_step_and_reason(clouds, use, way, providers, environ, words):
    for provider in providers.split():
        error = failing(use, provider, way, check, environ)
        assert error.fault in SETUP_FAULTS
        assert all(word in str(error) for word in words), error


@pytest.mark.parametrize(("platform", "library"), [("bedrock", "boto3"), ("azure", "azure.identity")])
def test_a_missing_library_gives_the_install_command(use, monkeypatch, platform, library):
    monkeypatch.setitem(sys.modules, library, None)
    assert f"pip install 'consensus-review[{platform}]'" in str(failing(use, "openai", platform))
