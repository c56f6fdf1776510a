"""The files of one version of the repository, as a model may see them."""

import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import translate
from functools import cached_property, lru_cache

from reviewer.change.model import Tree


class VisibleFiles:
    """Every tool reads through this. A file that may not be sent is simply not there, and all lines are masked."""

    def __init__(self, tree: Tree, may_send: Callable[[str], bool], mask: Callable[[str], str]) -> None:
        self._tree = tree
        self._may_send = may_send
        self._mask = mask
        self.lines = lru_cache(maxsize=512)(self._read_lines)

    @cached_property
    def paths(self) -> list[str]:
        return sorted(filter(self._may_send, self._known))

    def select(self, path: str) -> Sequence[str]:
        """That file, the files in that folder, or those that match it as a glob."""
        if not path:
            return self.paths
        folder = f"{path}/"
        exact = [known for known in self.paths if known == path or known.startswith(folder)]
        return exact or list(filter(re.compile(translate(path.replace("**/", "*"))).match, self.paths))

    def unmasked(self, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Only to narrow a search down. Nothing that a model learns may depend on it."""
        return ((path, _with_line_feeds(text)) for path, text in self._tree.read_many(paths))

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self._tree.paths())

    def _read_lines(self, path: str) -> list[str] | None:
        # Only a name that the tree lists is opened, so no other spelling of a path leads anywhere.
        text = self._tree.read(path) if path in self._known and self._may_send(path) else None
        if not text:
            return None if text is None else []
        # The whole file at once: a part of a key that spans lines is not known for what it is.
        return self._mask(_with_line_feeds(text)).removesuffix("\n").split("\n")


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n") if "\r" in text else text
