"""A gateway in front of a vendor may answer in one piece, although a stream was asked for."""

import pytest

from reviewer.providers.protocol import CallError
from tests.fakes.vendors import Raw
from tests.providers.calls import REQUEST, using

MESSAGE = {"type": "message", "content": [{"type": "text", "text": "{}"}], "stop_reason": "end_turn"}
RESPONSE = {"status": "completed", "output": [{"type": "message", "content": [{"type": "output_text", "text": "{}"}]}]}


@pytest.mark.parametrize(
    ("provider", "whole", "cut"),
    [
        ("anthropic", MESSAGE, {"stop_reason": "max_tokens"}),
        ("openai", RESPONSE, {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}),
    ],
)
def test_a_whole_reply_is_read_with_its_stop_reason(vendors, provider, whole, cut):
    vendors.respond = lambda call: Raw(whole)
    assert using(vendors, provider, lambda connected: connected.complete(REQUEST)).text == "{}"
    vendors.respond = lambda call: Raw(whole | cut)
    with pytest.raises(CallError, match="truncated"):
        using(vendors, provider, lambda connected: connected.complete(REQUEST))
