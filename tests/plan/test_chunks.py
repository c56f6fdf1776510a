import random
from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.change.model import FileChange, Hunk
from reviewer.plan.chunks import halve, split
from tests.fakes.scripted import added


def listed(chunks):
    """What a model can read back from the listings: for each file, each numbered line and all removed text."""
    found = defaultdict(str)
    for piece in sorted((p for chunk in chunks for p in chunk.pieces), key=lambda piece: piece.file.path):
        header, *lines = piece.text.removesuffix("\n").split("\n")
        assert header.startswith(f"=== {piece.file.path} (")
        for line in lines:
            if not line.startswith("@@"):
                number, _, rest = line.partition(" ")
                found[piece.file.path, number, rest[0]] += rest[1:]
    return dict(found)


def expected(files):
    wanted = defaultdict(str)
    for file in files:
        for line in file.lines():
            wanted[file.path, "" if line.sign == "-" else str(line.new), line.sign] += line.text
    return dict(wanted)


def test_the_listing_numbers_the_new_side():
    hunk = Hunk(7, 9, " keep\n-old\n+new\n+\n keep", "def total():")
    [chunk] = split([FileChange(path="b.py", old_path="a.py", kind="renamed", hunks=(hunk,))], 1000)
    assert chunk.text == "=== b.py (renamed from a.py)\n@@ def total():\n9  keep\n -old\n10 +new\n11 +\n12  keep\n"


def test_a_deleted_file_has_its_old_numbers_and_a_path_stays_on_its_line():
    [chunk] = split([FileChange(path="a\n=== b", kind="deleted", hunks=(Hunk(1, 1, "-x\n-y"),))], 1000)
    assert chunk.text == "=== a\\n=== b (deleted)\n@@\n1 -x\n2 -y\n"


TEXT = st.text("ab é漢😀\r\x0c\u2028", max_size=20).flatmap(lambda t: st.sampled_from([t, t, t, t * 100]))
BODY = st.lists(st.tuples(st.sampled_from("+- "), TEXT).map("".join), min_size=1, max_size=12).map("\n".join)
FILES = st.dictionaries(
    st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map("/".join), st.lists(BODY, min_size=1, max_size=3)
).map(
    lambda bodies: [
        FileChange(path=path, hunks=tuple(Hunk(100 * n + 1, 100 * n + 1, body) for n, body in enumerate(texts)))
        for path, texts in bodies.items()
    ]
)


def by_characters(texts):
    """The parts of one long line may be in chunks that are not in order."""
    return {key: sorted(text) for key, text in texts.items()}


@settings(max_examples=30)
@given(FILES, st.integers(1000, 5000), st.randoms())
def test_every_line_is_listed_once_within_the_limit_in_any_order(files, max_bytes, random):
    chunks = split(files, max_bytes)
    assert all(len(chunk.text.encode()) == chunk.size <= max_bytes for chunk in chunks)
    assert by_characters(listed(chunks)) == by_characters(expected(files))
    assert split(random.sample(files, len(files)), max_bytes) == chunks
    for chunk in chunks:
        assert by_characters(listed(halve(chunk) or [chunk])) == by_characters(listed([chunk]))


@pytest.mark.parametrize(
    "text", [f"x = 1  # {'a long line ' * 9}\n" * 43_000, "0123456789" * 500_000], ids=["lines", "line"]
)
def test_a_file_of_five_megabytes_is_split_and_not_cut(text):
    files = [added("big.py", text)]
    chunks = split(files, 120_000)
    assert max(chunk.size for chunk in chunks) <= 120_000
    assert listed(chunks) == expected(files)


def project(seed, files=600):
    rng = random.Random(seed)
    paths = [f"{rng.choice('abc')}/{rng.choice('defghijk')}/m{number}.py" for number in range(files)]
    return {path: "some 30 bytes of code, or so; " * int(rng.lognormvariate(4.4, 0.9) + 1) for path in paths}


def chunks_of(texts, max_bytes=120_000):
    return split([added(path, text) for path, text in texts.items()], max_bytes)


def test_a_change_that_fits_is_one_chunk_and_a_directory_that_fits_stays_together():
    assert len(chunks_of(project(0, 20))) == 1
    texts = {f"{folder}/{number}.py": "line\n" * 100 for folder in "abcdef" for number in range(10)}
    chunks = chunks_of(texts, 12_000)
    assert sorted("".join(path[0] for path in chunk.paths) for chunk in chunks) == [name * 10 for name in "abcdef"]


def test_a_push_changes_one_or_two_chunks_of_thirty():
    texts, rng = project(1), random.Random(2)
    before = {chunk.text for chunk in chunks_of(texts)}
    assert len(before) >= 28
    for number in range(12):
        path = rng.choice(list(texts))
        for push in ({path: texts[path] + "more code " * 400}, {f"{path[:4]}new{number}.py": "new code " * 400}):
            assert len({chunk.text for chunk in chunks_of(texts | push)} - before) in (1, 2)
