import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.chairman.words import likeness, names, terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("find_user", "findUser"),
        ("HTTPServer", "http server"),
        ("crashes", "crashed"),
        ("validation", "validates"),
        ("Verbindungen", "Verbindung"),
        ("\uff33\uff31\uff2c", "sql"),  # full-width letters
        ("the lock", "lock"),
    ],
)
def test_spellings_of_one_thing_have_the_same_terms(one, other):
    assert terms(one).keys() == terms(other).keys() != set()


def test_numbers_tell_names_apart():
    assert terms("handler1234567").keys() != terms("handler1234568").keys()


def test_an_identifier_is_found_between_chinese_characters():
    assert {"find", "user", "空指", "指针"} <= terms("调用find_user导致空指针").keys()


def test_a_long_identifier_weighs_no_more_than_one_word():
    weights = terms("getActiveOrderTotal leak")
    assert weights["leak"] > weights["order"]


def test_what_is_said_first_weighs_most():
    weights = terms("deadlock " + "is " * 30 + "logging")
    assert weights["deadlo"] > 1.5 * weights["logg"]


def test_names_are_only_what_must_be_code():
    assert names("Calling find_user or findUser with MAX_ROWS is an SQL Injection") == {"finduser", "maxrows"}


@given(st.text(), st.text())
def test_likeness_is_symmetric_and_between_none_and_all(one, other):
    a, b = terms(one), terms(other)
    assert 0 <= likeness(a, b) == likeness(b, a) <= 1 + 1e-9
    assert likeness(a, a) == pytest.approx(1 if a else 0)
