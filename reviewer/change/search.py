"""Finding whole words: with `git grep` where there is a repository, and otherwise in texts."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import groupby

from reviewer.change.encoding import decode, decode_path
from reviewer.change.git import Git, GitError
from reviewer.change.model import Match, Tree

MAX_LINE_LENGTH = 2000  # longer lines are data or minified code
_MAX_WORD_LENGTH = 200
_PATTERN_BYTES = 24_000  # PCRE refuses a pattern that compiles to more than 64 KB
_READ_BYTES = 1_000_000
_RECORD = re.compile(rb"([^\0]+)\0(\d+)\0(.*)\n")


def scan(tree: Tree, paths: Iterable[str], words: Collection[str], suffixes: Collection[str]) -> list[Match]:
    endings, patterns = tuple(suffixes), [re.compile(_pattern(batch), re.ASCII) for batch in _batches(words)]
    return [
        Match(path, number, line)
        for path, text in tree.read_many([path for path in paths if path.endswith(endings)])
        for number, line in enumerate(text.split("\n"), 1)
        if len(line) <= MAX_LINE_LENGTH and any(pattern.search(line) for pattern in patterns)
    ]


def grep(git: Git, commit: str | None, words: Collection[str], suffixes: Collection[str]) -> list[Match]:
    """The matches in a commit, or else in the files on disk that git does not ignore, by path and line."""
    if not suffixes:
        return []
    where = [commit or "--untracked", "--", *("*" + re.sub(r"[*?[\\]", r"\\\g<0>", suffix) for suffix in suffixes)]
    prefix = f"{commit}:".encode() if commit else b""
    path_of = cache(lambda name: decode_path(name.removeprefix(prefix)))

    def found(mode: str, patterns: str) -> list[Match]:
        return [
            Match(path_of(name), int(number), text)
            for name, number, raw in _run_grep(git, [mode, *where], patterns)
            if len(text := decode(raw)) <= MAX_LINE_LENGTH and "\0" not in text
        ]

    matches: list[Match] = []
    for batch in _batches(words):
        try:
            matches += found("-P", _pattern(batch))
        except GitError:  # this git was built without PCRE; fixed strings find the same, but slowly
            matches += found("-wF", "\n".join(batch))
    # Git's order is nearly ours, and sorting that is quick. A set would lose it.
    return sorted(dict.fromkeys(matches))


def _run_grep(git: Git, args: list[str], patterns: str) -> Iterator[tuple[bytes, bytes, bytes]]:
    # --text, because otherwise `.gitattributes` could take a file out of the search.
    flags = ("-nz", "--text", "--no-color", "--no-column", "--no-full-name", "--no-recurse-submodules")
    try:
        with git.output("grep", *flags, "--threads=1", "-f", "-", *args, stdin=patterns.encode()) as stream:
            while lines := stream.readlines(_READ_BYTES):
                while b"\0" not in lines[-1] and (more := stream.readline()):  # a name can hold a newline
                    lines.append(more)
                yield from _RECORD.findall(b"".join(lines))
    except GitError as error:
        if error.status != 1:  # no match
            raise


def _batches(wanted: Collection[str]) -> Iterator[list[str]]:
    words = sorted({word for word in wanted if 0 < len(word) <= _MAX_WORD_LENGTH and word.isprintable()})
    start = size = 0
    for end, word in enumerate(words, 1):
        size += len(word.encode()) + 2
        if size > _PATTERN_BYTES or end == len(words):
            yield words[start:end]
            start, size = end, 0


def _pattern(words: list[str]) -> str:
    return rf"(?<!\w){_trie(words)}(?!\w)"


def _trie(words: list[str], depth: int = 3) -> str:
    """Sorted words as an alternation that shares their first letters, so that few are tried at each place."""
    if depth == 0 or len(words) == 1:
        branches = [re.escape(word) for word in words]
    else:
        branches = [
            re.escape(first) + _trie([word[1:] for word in group], depth - 1)
            for first, group in groupby(words, key=lambda word: word[:1])
        ]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
