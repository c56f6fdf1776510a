"""Which file a model means. Its spellings are endless, so the known names are looked for in what it wrote."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

_LONGEST = 1_000
_MISSPELT = 0.8  # how alike two names are if one is a slip for the other
_GIT_ESCAPES = re.compile(r"(?:\\+[23][0-7]{2}){2,}")
_LINE = re.compile(r"(?:[:(]|#L|\bL|\blines? )\s?([1-9]\d{0,8})(?![\w/])", re.IGNORECASE)
_TOKEN = re.compile(r"[\w./@+~-]*\w")
_FROM_A_ROOT = re.compile(r"[.~ab]?/")
_NAME_START, _NAME_END = r"(?<![\w-])(?<!\w\.)", r"(?![\w/-]|\.\w)"
_AFTER_A_FOLDER = re.compile(r"\w\w/$")  # one letter is git's a/ or b/
_LIKE_AN_EXTENSION = re.compile(r"\w{1,4}")  # `other.go` does not name the module of go.mod
_PACKAGE_FILE = re.compile(r"/(?:__init__|index|mod)$")


class Citation(NamedTuple):
    """What a path, as a model wrote it, says."""

    paths: tuple[str, ...] = ()  # the known files that fit it best
    spelt_out: bool = False  # it gives their name, and does not just resemble it
    line: int | None = None
    is_file_name: bool = False  # and not a folder, a pattern or prose
    is_other_file: bool = False  # the repository has it, and it is none of the known files

    @property
    def path(self) -> str | None:
        return self.paths[0] if self.spelt_out and len(self.paths) == 1 else None


class _Fit(NamedTuple):
    """The best sorts last."""

    length: int  # of the end of the name that the text has
    spelt_out: bool
    whole: bool


class KnownFiles:
    def __init__(self, names: Mapping[str, str], exists: Callable[[str], bool]) -> None:
        """`names` gives the path for each name that a file was shown under. `exists` asks the repository."""
        self._names = names
        self._exists = exists

    def cited(self, written: str) -> Citation:
        if written in self._names:
            return Citation((self._names[written],), spelt_out=True)
        plain = _plain(written[:_LONGEST])
        text = _folded(plain)
        fits = [*_fits(self._files, text, _NAME_END)] or [*self._module_fits(text)]
        best = max((fit for fit, _ in fits), default=_Fit(0, False, False))
        token = max(_TOKEN.findall(plain), key=len, default="")
        names_another = any(len(path) > best.length and self._exists(path) for path in _relative(token))
        names_ours_too = any(_fits(self._files, text.replace(_folded(token), " "), _NAME_END))
        if (names_another and not names_ours_too) or (len(written) > best.length and self._exists(written)):
            return Citation(is_other_file=True)
        paths = {path for fit, path in fits if fit == best} or self._misspelt(_folded(token))
        line = _LINE.search(plain)
        is_file_name = bool(PurePosixPath(token).suffix) and "*" not in plain.strip("*")
        return Citation(tuple(sorted(paths)), best.spelt_out, int(line[1]) if line else None, is_file_name)

    @cached_property
    def _files(self) -> list[tuple[str, str]]:
        return [(_folded(_plain(name)), path) for name, path in self._names.items()]

    def _module_fits(self, text: str) -> Iterator[tuple[_Fit, str]]:
        """Without the extension, and with any separator. One word may follow, such as a function's name."""
        modules = ((_PACKAGE_FILE.sub("", re.sub(r"\b\.\w+$", "", name)), path) for name, path in self._files)
        slashed = ((module.replace(".", "/"), path) for module, path in modules)
        return _fits(slashed, re.sub(r"\.|::", "/", text), rf"(?:/\w*)?{_NAME_END}")

    def _misspelt(self, token: str) -> set[str]:
        stems = {PurePosixPath(name).stem: path for name, path in self._files}
        return {stems[stem] for stem in get_close_matches(PurePosixPath(token).stem, stems, cutoff=_MISSPELT)}


def _fits(names: Iterable[tuple[str, str]], text: str, end: str) -> Iterator[tuple[_Fit, str]]:
    for name, path in names:
        for ending in _endings(name) if name.rpartition("/")[2] in text else ():
            if ending in text and (found := re.search(_NAME_START + re.escape(ending) + end, text)):
                whole = ending == name and not _LIKE_AN_EXTENSION.fullmatch(name)
                yield _Fit(len(ending), whole or not _AFTER_A_FOLDER.search(text[: found.start()]), whole), path
                break


def _endings(path: str) -> list[str]:
    """The longest first."""
    parts = path.split("/")
    return list(filter(None, ("/".join(parts[start:]) for start in range(len(parts)))))


def _relative(token: str) -> list[str]:
    """An absolute path or an address does not say where the repository begins."""
    return _endings(token) if _FROM_A_ROOT.match(token) else [token]


def _plain(written: str) -> str:
    """Without the escapes of git, URLs and Markdown, and with single forward slashes."""
    text = _GIT_ESCAPES.sub(lambda run: "".join(f"%{int(n, 8):02x}" for n in re.findall(r"\d+", run[0])), written)
    if "/" in text:  # so its backslashes are no separators
        text = re.sub(r"\\(?=[_\[\]() ])", "", text)
    return re.sub(r"[\\/]+(?:\.[\\/]+)*", "/", unquote(text))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
