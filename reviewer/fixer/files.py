"""The workspace as one agent may use it: guarded, masked, and with its task's documents."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from reviewer.change.encoding import decode_text
from reviewer.fixer.guard import Guard, Refusal
from reviewer.fixer.source import MARKER, EditableText
from reviewer.fixer.workspace import Workspace
from reviewer.redaction.files import is_secret_file
from reviewer.redaction.redactor import Redactor
from reviewer.redaction.secrets import find_secrets
from reviewer.report.wording import clip
from reviewer.wording import count, printable

MAX_SECRET_FILE_BYTES = 20_000
MAX_LISTED = 200
MAX_MATCHES = 60
MAX_MATCH_LENGTH = 200


class Masks:
    """Remembers each secret that it meets, so as to know it again where nothing marks it, as in a test's output."""

    def __init__(self, workspace: Workspace, known: Collection[str]) -> None:
        self._known = set(known)
        for path in filter(is_secret_file, workspace.paths()):
            with suppress(Refusal):
                if file := workspace.read(path):
                    self.learn_secret_file(file.data, path)

    def learn_secret_file(self, data: bytes, path: str) -> None:
        text = decode_text(data[:MAX_SECRET_FILE_BYTES]) or ""
        self.learn(text, path)
        self._known.add(text)  # each of its lines, since no pattern knows every secret

    def learn(self, text: str, path: str) -> None:
        self._known.update(text[secret.start : secret.end] for secret in find_secrets(text, path))

    def redact(self, text: str) -> str:
        return Redactor(self._known).text(text)


class GuardedFiles:
    """Paths are normalised already."""

    def __init__(
        self, workspace: Workspace, guard: Guard, redactor: Redactor, masks: Masks, documents: Mapping[str, str]
    ) -> None:
        """`redactor` is the panel's: what it would not mask after an edit, the next review would send."""
        self._workspace = workspace
        self._guard = guard
        self._redactor = redactor
        self._masks = masks
        self._documents = documents

    def read(self, path: str) -> EditableText:
        if path in self._documents:
            return EditableText(self._documents[path].encode(errors="replace"), self._redactor.text)
        self._guard.check_read(path)
        file = self._workspace.read(path)
        if file is None:
            raise Refusal("there is no such file")
        source = EditableText(file.data, self._redactor.text)
        if source.text != source.plain:
            self._masks.learn(source.plain, path)
        return source

    def listing(self, folder: str) -> str:
        """Every file below the folder, or if they are many, what is directly in it."""
        names = self._below(folder)
        if len(names) > MAX_LISTED:
            depth = folder.count("/") + 2 if folder else 1
            sizes = Counter("/".join(name.split("/")[:depth]) + "/" * (name.count("/") >= depth) for name in names)
            names = [f"{name} ({count(size, 'file')})" if name[-1] == "/" else name for name, size in sizes.items()]
        more = [f"and {len(names) - MAX_LISTED:,} more"] if len(names) > MAX_LISTED else []
        return "\n".join([*map(printable, names[:MAX_LISTED]), *more])

    def search(self, folder: str, text: str) -> str:
        if not text.strip() or "\n" in text.strip():
            raise Refusal("give one line of text to search for")
        found: list[str] = []
        for match in self._matches(self._below(folder), text.strip().lower()):
            if len(found) == MAX_MATCHES:
                return "\n".join([*found, "and more: narrow the search"])
            found.append(match)
        return "\n".join(found) or "No line holds that text."

    def edit(self, path: str, old: str, new: str) -> None:
        self._guard.check_change(path)
        self._workspace.write(path, self.read(path).edited(old, new))

    def write(self, path: str, text: str, *, may_replace: bool = True) -> None:
        self._guard.check_change(path)
        if self._workspace.read(path):
            source = self.read(path)
            if not may_replace:
                raise Refusal("that file exists and you have not seen it; read it first, or choose another name")
        else:
            self._guard.check_new(path)
            source = EditableText(b"", self._redactor.text)
        self._workspace.write(path, source.rewritten(text))

    def delete(self, path: str) -> None:
        self._guard.check_change(path)
        self.read(path)
        if self._workspace.is_untracked(path):
            raise Refusal("it is someone's file that git does not have, so it must stay")
        self._workspace.write(path, None)

    def _below(self, folder: str) -> list[str]:
        inside = (path for path in self._workspace.paths() if f"{path}/".startswith(posixpath.join(folder, "")))
        if paths := list(filter(self._guard.may_read, inside)):
            return paths
        raise Refusal("there are no files there")

    def _matches(self, paths: list[str], wanted: str) -> Iterator[str]:
        for path in paths:
            with suppress(Refusal):
                file = self._workspace.read(path)
                if file is None or wanted not in (decode_text(file.data) or "").lower():
                    continue  # masking is the slow part
                for number, line in enumerate(self.read(path).lines, 1):
                    # Not within a marker, where a match would tell that the test above found it in the secret.
                    if any(wanted in part.lower() for part in MARKER.split(line)):
                        yield f"{printable(path)}:{number}: {clip(line.strip(), MAX_MATCH_LENGTH)}"
