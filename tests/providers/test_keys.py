import pytest

from reviewer.providers import keys
from tests.providers.calls import COMPATIBLE, reviewer_of

ALL = {"ANTHROPIC_API_KEY": "a", "OPENAI_API_KEY": "o", "GEMINI_API_KEY": "g", "GOOGLE_API_KEY": "h", "OWN": "w"}


@pytest.mark.parametrize(
    ("provider", "key"), [("anthropic", "a"), ("openai", "o"), ("gemini", "g"), (COMPATIBLE, None)]
)
def test_each_provider_has_its_own_key(provider, key):
    assert keys.find_key(reviewer_of(provider), ALL) == key
    assert keys.needs_key(reviewer_of(provider)) == (key is not None)
    assert keys.find_key(reviewer_of(provider, api_key_env="OWN"), ALL) == "w"


def test_a_named_variable_has_no_fallback():
    reviewer = reviewer_of("openai", api_key_env="UNSET")
    assert (keys.find_key(reviewer, ALL), keys.key_variable(reviewer)) == (None, "UNSET")


def test_a_blank_key_is_no_key_and_whitespace_is_trimmed():
    gemini, environ = reviewer_of("gemini"), {"GEMINI_API_KEY": " \n", "GOOGLE_API_KEY": "\th\r\n"}
    assert (keys.find_key(gemini, environ), keys.key_variable(gemini, environ)) == ("h", "GOOGLE_API_KEY")
    assert (keys.find_key(gemini, {"GEMINI_API_KEY": ""}), keys.key_variable(gemini)) == (None, "GEMINI_API_KEY")


def test_the_config_outranks_the_variable_which_outranks_the_vendor():
    environ = {"OPENAI_BASE_URL": "https://user:password@gateway.test/v1?token=t"}
    assert keys.address(reviewer_of("openai"), {"OPENAI_BASE_URL": ""}) == "https://api.openai.com/v1"
    assert keys.address(reviewer_of("openai"), environ) == "https://gateway.test/v1"
    assert keys.address(reviewer_of("openai", base_url="https://own.test/v1/"), environ) == "https://own.test/v1"


def test_secrets_include_keys_that_no_reviewer_uses():
    assert keys.secret_values([reviewer_of(COMPATIBLE, api_key_env="OWN")], ALL) == set("aoghw")
    assert keys.secret_values([], {"OPENAI_API_KEY": " ", "OWN": "w"}) == set()


@pytest.mark.parametrize("url", ["user:password@gateway.test/v1", "https://user:pass/word@gateway.test", "http://[::1"])
def test_an_address_that_cannot_be_taken_apart_is_not_shown(url):
    assert keys.address(reviewer_of("openai"), {"OPENAI_BASE_URL": url}) == "an invalid address"
