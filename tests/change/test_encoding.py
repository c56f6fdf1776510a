import codecs
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.change.assets import is_asset
from reviewer.change.encoding import decode_path, decode_text, encode_path

TEXT = "name: café €\r\nsize: 1\n"


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_is_obeyed_and_taken_off(codec):
    assert decode_text(f"\ufeff{TEXT}".encode(codec)) == TEXT


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be", "utf-32"])
def test_other_wide_text_is_not_guessed_at(codec):
    assert decode_text(TEXT.encode(codec)) is None


def test_utf16_that_is_mostly_japanese():
    text = "これは日本語のファイルです。\n上から下へ\n"
    assert decode_text(text.encode("utf-16")) == text


def test_an_empty_utf16_file_is_empty():
    assert decode_text(codecs.BOM_UTF16_LE) == ""


def test_one_stray_byte_does_not_spoil_the_utf8_around_it():
    assert decode_text("日本\n".encode() + b"caf\xe9\n") == "日本\ncaf\ufffd\n"


def test_a_stray_nul_is_still_text():
    assert decode_text(b"run(user_input)  # \0\n") == "run(user_input)  # \0\n"


def test_a_script_behind_a_false_utf16_mark_is_binary():
    script = ";command" * 9 + "#"
    assert decode_text(codecs.BOM_UTF16_LE + script.encode() + b"\0") is None
    assert decode_text(codecs.BOM_UTF16_LE + b"\nrm -rf x\n#\0") is None


@pytest.mark.parametrize(
    "data", [b"\0", b"\0" * 100, b"\0\1\2\3", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", random.Random(1).randbytes(5000)]
)
def test_binary_data_is_not_text(data):
    assert decode_text(data) is None


@given(st.lists(st.sampled_from([b"\\", b"x", b"e9", b"5c", b"\xe9", b"\xc3\xa9", b"\\xe9", b"\xed\xa0\x80"])))
def test_a_name_can_be_recovered_so_no_two_collapse(parts):
    name = b"".join(parts)
    assert encode_path(decode_path(name).encode().decode()) == name


def test_assets_go_by_suffix_and_programs_are_none():
    assert [path for path in ("a/Logo.PNG", "x.woff2", "png", "a.png.py", "a.svg", "a.exe") if is_asset(path)] == [
        "a/Logo.PNG",
        "x.woff2",
    ]
