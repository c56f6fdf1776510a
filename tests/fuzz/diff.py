"""Fuzzes the diff parser: `python -m tests.fuzz.diff CORPUS_DIR -max_total_time=600`, with atheris installed.

Any folder of small diffs serves as a corpus.
"""

import sys

import atheris

with atheris.instrument_imports(include=["reviewer"]):
    from reviewer.change.encoding import decode_path, decode_text, encode_path
    from reviewer.change.parser import parse_patch
    from reviewer.change.patched import PatchedTree
    from reviewer.change.series import combine
    from reviewer.errors import InputError


class SameText:
    def read(self, path):
        return "a\nb\nc\n"


def check(data):
    (decode_text(data) or "").encode()
    assert encode_path(decode_path(data)) == data
    try:
        steps = parse_patch(data).steps
    except InputError as error:
        str(error).encode()
        return
    files = combine(steps)
    assert len({file.path for file in files}) == len(files)
    edits = {line.text for step in steps for line in step.lines() if line.sign != " "}
    assert edits == {line.text for file in files for line in file.lines() if line.sign != " "}
    head = PatchedTree(SameText(), steps)
    for file in files:
        assert file.path.encode()
        file.digest()
        lines = list(file.lines())
        assert all(line.sign in "+- " and line.old > 0 and line.new > 0 for line in lines)
        assert (file.added, file.removed) == tuple(sum(line.sign == sign for line in lines) for sign in "+-")
        if (text := head.read(file.path)) is not None:
            after = text.split("\n")
            assert all(bare(after[line.new - 1]) == bare(line.text) for line in lines if line.sign != "-")


def bare(line):
    return line.replace("\ufeff", "").rstrip()


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
