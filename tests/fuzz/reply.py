"""Fuzzes the reply readers: `python -m tests.fuzz.reply CORPUS_DIR -max_total_time=600`, with atheris installed.

Any folder of small replies serves as a corpus.
"""

import sys

import atheris

with atheris.instrument_imports(include=["reviewer.panel.reading"]):
    from reviewer.panel.reading import read_reply, read_ruling


def check(data):
    text = data.decode(errors="replace")
    try:
        assert read_ruling(text, "model").ruling in ("confirmed", "refuted", "unsure")
    except ValueError as error:
        assert str(error).startswith("the reply")
    try:
        reply, flawed = read_reply(text, "model", 0)
    except ValueError as error:
        assert str(error).startswith("the reply")
        return
    assert reply.claims or flawed or "findings" in text or "\\u" in text
    for claim in reply.claims:
        assert claim.description and 0 <= claim.severity <= 10 and 0 <= claim.confidence <= 10
        assert claim.line is None or 1 <= claim.line <= claim.end_line
        f"{claim.path}{claim.title}{claim.description}{claim.quote}{claim.suggestion}".encode()


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
