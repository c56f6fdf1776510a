"""Secrets become markers before any text leaves the process. Models can still flag the marker."""

import re
from collections.abc import Collection
from dataclasses import replace

from reviewer.change.model import FileChange
from reviewer.redaction.secrets import Secret, find_secrets, looks_random, merge_overlaps

# Local servers take dummy keys such as "ollama" or "EMPTY", and replacing those would garble code.
MIN_KNOWN_LENGTH = 8

_CUT_HEADING_BYTES = 77  # git cuts at 80, or before a character that would not fit
_BASE64_LINE = re.compile(r"[A-Za-z0-9+/]{40,}={0,2}")


class Redactor:
    def __init__(self, known: Collection[str] = ()) -> None:
        """`known` are values to remove whatever they look like, such as this run's own keys."""
        lines = {line.strip() for value in known for line in value.split("\n")}
        self._known = [re.compile(re.escape(line)) for line in sorted(lines) if len(line) >= MIN_KNOWN_LENGTH]

    def text(self, text: str) -> str:
        """Keeps the line count."""
        return _mark(text, self._secrets(text))

    def file(self, file: FileChange) -> FileChange:
        """Keeps every line and its sign."""
        if not file.hunks:
            return file
        # One text, so that a key is followed from hunk to hunk. A heading gets a sign too, like any line.
        text = "\n".join(f" {_heading(hunk.heading)}\n{hunk.body}" for hunk in file.hunks)
        secrets = self._secrets(text, file.path, file.old_path)
        if not secrets and all(_heading(hunk.heading) == hunk.heading for hunk in file.hunks):
            return file
        lines = iter(_mark(text, [_after_sign(secret, text) for secret in secrets]).split("\n"))
        hunks = []
        for hunk in file.hunks:
            heading = next(lines)[1:]
            body = "\n".join(next(lines) for _ in range(hunk.body.count("\n") + 1))
            hunks.append(replace(hunk, heading=heading, body=body))
        return replace(file, hunks=tuple(hunks))

    def _secrets(self, text: str, path: str = "", old_path: str | None = None) -> list[Secret]:
        under_old_name = find_secrets(text, old_path) if old_path else []
        known = (Secret(*match.span(), "secret") for pattern in self._known for match in pattern.finditer(text))
        return merge_overlaps([*find_secrets(text, path), *under_old_name, *known])


def _heading(heading: str) -> str:
    """Git takes any unindented line above a hunk for its heading, even one from the middle of a key."""
    if len(heading.encode()) >= _CUT_HEADING_BYTES:  # no pattern knows a secret that has lost its end
        heading = re.sub(r"(?<!\S)\S++$", "", heading).rstrip()
    return "" if _BASE64_LINE.fullmatch(heading) and looks_random(heading) else heading


def _after_sign(secret: Secret, text: str) -> Secret:
    """A plus sign is also a base64 digit."""
    return secret._replace(start=secret.start + 1) if secret.start == 0 or text[secret.start - 1] == "\n" else secret


def _mark(text: str, secrets: list[Secret]) -> str:
    parts, done = [], 0
    for secret in secrets:
        parts += [text[done : secret.start], f"[REDACTED:{secret.kind}]"]
        done = secret.end
    return "".join([*parts, text[done:]])
