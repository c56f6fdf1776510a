import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.providers.endpoint import find_endpoint
from reviewer.providers.protocol import OUTAGES
from reviewer.providers.rejections import Rejection
from tests.providers.calls import reviewer_of


@pytest.mark.parametrize(
    ("status", "error", "fault"),
    [
        (429, {"type": "rate_limit_error", "error_code": "enforced_spend_limit_reached"}, "quota"),
        (429, {"type": "rate_limit_error", "details": {"error_code": "contract_spend_limit_reached"}}, "quota"),
        (429, {"type": "rate_limit_error", "error_code": "ramp_limit_exceeded"}, "rate_limit"),
        (400, "You have reached your specified API usage limits.", "quota"),
        (
            429,
            {"type": "budget_exceeded", "message": "Budget has been exceeded! Current cost: 10.2, Max budget: 10"},
            "quota",
        ),
        (429, {"type": "budget_exceeded"}, "quota"),
        (401, {"type": "authentication_error", "message": "ExceededBudget: User=7 over budget. Spend=5.1"}, "quota"),
        (403, "Key limit exceeded (total limit).", "quota"),
        (412, "API key usage limit exceeded", "quota"),
        (429, {"code": "cost_limit_exceeded"}, "quota"),
        (429, "Your team has used all available credits or reached its monthly spending limit.", "quota"),
        (429, "Rate limit exceeded: free-models-per-day", "quota"),
        (429, "Too many tokens per day, please wait before trying again.", "quota"),
        (500, "litellm.BudgetExceededError", "quota"),
        (503, "The team is out of credits", "quota"),
        (None, {"code": "429", "message": "Insufficient funds"}, "quota"),
        (
            502,
            {"message": "Provider returned error", "metadata": {"raw": '{"error": {"type": "insufficient_quota"}}'}},
            "quota",
        ),
        (
            429,
            "Rate limit reached on requests per min (RPM): Limit 3. Add a payment method at /account/billing.",
            "rate_limit",
        ),
        (429, "You exceeded your current quota, please check your plan and billing details.", "rate_limit"),
        (
            429,
            "Rate limit exceeded for api_key: abc. Limit type: requests. Current limit: 5, Remaining: 0.",
            "rate_limit",
        ),
        (400, "max_tokens must be greater than thinking.budget_tokens", "bad_request"),
        (400, {"code": "tool_use_failed", "message": "Failed to call a function."}, "malformed"),
        (500, "Failed to parse tool call arguments as JSON", "malformed"),
        (429, {"code": "spend_cap_exceeded"}, "quota"),
        (429, {"code": "credits_exhausted"}, "quota"),
        (503, "The key's quota is exhausted", "quota"),
        (
            429,
            {"message": "Resource has been exhausted (e.g. check quota).", "status": "RESOURCE_EXHAUSTED"},
            "rate_limit",
        ),
        (500, "max_tokens must be at most 4096", "bad_request"),
        (500, "System role not supported", "bad_request"),
        (502, {"metadata": {"raw": '{"error": {"type": "invalid_request_error", "message": "No."}}'}}, "bad_request"),
        (500, "An unknown error occurred. Contact support.", "server"),
        (429, "No deployments available - crossed budget for provider", "quota"),
        (429, "Spend exceeded for this key", "quota"),
        (429, {"type": "exceeded_current_quota_error"}, "quota"),
        (429, {"code": "1113", "message": "余额不足或无可用资源包"}, "quota"),
        (429, "Rate limit reached on tokens per minute. Upgrade at https://groq.test/settings/billing", "rate_limit"),
        (503, "The load balancer found no healthy upstream", "server"),
        (500, "System error: unknown", "server"),
        (400, {"code": "schema_enforcement_failed"}, "malformed"),
        (402, "Insufficient Balance", "quota"),
        (429, "Quota exceeded for metric: generate_content_free_tier_requests, limit: 0, model: x", "quota"),
        (429, "Quota exceeded for metric: generate_content_requests, limit: 10, model: x", "rate_limit"),
        (429, "Request too large for gpt-6.2-sol on tokens per min (TPM): Limit 30000, Requested 45000.", "overflow"),
        (400, "input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000", "overflow"),
        (400, "request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it", "overflow"),
        (500, "Context size has been exceeded.", "overflow"),
        (400, "This model's maximum context length is 4096 tokens. However, you requested 9000 tokens.", "overflow"),
        (400, "The decoder prompt (length 9000) is longer than the maximum model length of 4096.", "overflow"),
        (400, "the input length exceeds the context length", "overflow"),
        (413, "<html>Request Entity Too Large</html>", "overflow"),
        (404, 'model "qwen" not found, try pulling it first', "unknown_model"),
        (404, {"code": "DeploymentNotFound"}, "unknown_model"),
        (403, {"code": "model_not_found", "message": "Project does not have access to model"}, "unknown_model"),
        (403, {"type": "permission_error", "message": "Not allowed."}, "bad_key"),
        (400, {"code": "content_filter", "message": "The response was filtered."}, "refused"),
        (400, "Unsupported parameter: 'temperature'.", "bad_request"),
        (501, "Not implemented", "bad_request"),
        (503, "Loading model", "server"),
        (500, "context deadline exceeded", "server"),
        (504, "", "timeout"),
        (None, {"code": "rate_limit_exceeded"}, "rate_limit"),
        (None, {"type": "InternalServerError"}, "server"),
        (None, {"code": "503"}, "server"),
    ],
)
def test_each_servers_wording(status, error, fault):
    assert Rejection({"error": error}, status).fault == fault


def test_words_that_a_server_repeats_from_the_code_make_no_outage():
    assert Rejection({"error": {"message": "cannot parse: timeout = 503 server_error"}}).fault not in OUTAGES


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "3"}, 3),
        ({"retry-after": "3", "retry-after-ms": "2500"}, 2.5),
        ({"retry-after": "-1"}, 0),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "soon"}, None),
        ({"retry-after": "inf"}, None),
        ({}, None),
    ],
)
def test_retry_after(headers, seconds):
    assert Rejection({}, 429, headers).retry_after == seconds


def test_retry_after_as_a_date(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    assert Rejection({}, 429, {"retry-after": formatdate(1_800_000_030, usegmt=True)}).retry_after == 30


def test_geminis_delay_is_in_the_body():
    body = [{"error": {"code": 429, "details": [{"@type": "google.rpc.RetryInfo", "retryDelay": "34s"}]}}]
    assert Rejection(body, 429).retry_after == 34


FIELDS = st.sampled_from(["error", "message", "detail", "details", "code", "type", "loc", "msg", "metadata", "raw"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=4),
    max_leaves=8,
)


@given(JSON, st.none() | st.integers(300, 599))
def test_any_body_gives_one_short_line(body, status):
    message = str(Rejection(body, status).explain(find_endpoint(reviewer_of("openai"), {"OPENAI_API_KEY": "secret"})))
    assert len(message.splitlines()) == 1
    assert len(message) < 350
