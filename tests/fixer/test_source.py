import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from reviewer.fixer.guard import Refusal
from reviewer.fixer.source import EditableText
from reviewer.redaction.redactor import Redactor

ONE, TWO = "ghp_" + "a1B2c3D4e5" * 4, "ghp_" + "z9Y8x7W6v5" * 4
MASK = "[REDACTED:github-token]"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7x9Qz3kLm8Yp2"


def source(text):
    return EditableText(text.encode() if isinstance(text, str) else text, Redactor().text)


def test_a_masked_line_that_stays_keeps_its_secret():
    file = source(f"a = 1\nt = '{ONE}'\nb = 2\n")
    expected = f"a = 9\nt = '{ONE}'\nb = 2\n".encode()
    assert file.edited(f"1\nt = '{MASK}'", f"9\nt = '{MASK}'") == expected
    assert file.rewritten(file.text.replace("a = 1", "a = 9")) == expected


def test_a_secret_can_be_removed():
    assert source(f"t = '{ONE}'\n").edited(f"'{MASK}'", "environ['T']") == b"t = environ['T']\n"


@pytest.mark.parametrize(("old", "new"), [("t =", "token ="), ("\nb", f"\nu = '{MASK}'\nb"), ("'\nb", "' + b")])
def test_a_marker_is_never_written(old, new):
    with pytest.raises(Refusal, match="marker"):
        source(f"t = '{ONE}'\nb = 2\n").edited(old, new)


def test_a_marker_is_not_copied_to_another_file_but_may_be_a_files_subject():
    with pytest.raises(Refusal, match="marker"):
        source("").rewritten(f"t = '{MASK}'\n")
    assert source(f"a = '{MASK}'\n").edited("a =", "b =") == f"b = '{MASK}'\n".encode()


def test_secrets_that_look_alike_are_not_swapped():
    file = source(f"[a]\n'{ONE}'\n[b]\n'{TWO}'\n")
    assert file.edited(f"[a]\n'{MASK}'\n", "") == f"[b]\n'{TWO}'\n".encode()
    with pytest.raises(Refusal, match="one at a time"):
        file.rewritten(f"[b]\n'{MASK}'\n")


def test_a_key_cannot_be_uncovered_by_removing_what_marks_it():
    file = source(f"k = '''\n-----BEGIN PRIVATE KEY-----\n{KEY_LINE}\n-----END PRIVATE KEY-----\n'''\n")
    with pytest.raises(Refusal, match="uncover"):
        file.rewritten(file.text.replace("PRIVATE", "PUBLIC"))


def test_mixed_endings_stay_on_their_lines():
    assert source("a\r\nb\nc\r\n").rewritten("a\nb\nnew\nc\n") == b"a\r\nb\nnew\r\nc\r\n"


def test_a_character_that_the_encoding_lacks_is_refused():
    with pytest.raises(Refusal, match="lacks a character"):
        source("é = 1\n".encode("cp1252")).edited("1", "数")


@given(st.lists(st.sampled_from([b"a", b"b ", b"\n", b"\r\n", b"\r", b"\x0c", b"\xe9", b"\x81", b"\xc3\xa9"])))
def test_writing_back_what_was_shown_changes_no_byte(parts):
    data = b"".join(parts)
    assume(b"\r\r\n" not in data and not data.endswith(b"\r"))
    assert source(data).rewritten(source(data).text) == data
