"""The code under review, as far as a verdict asks about it: what has changed, and whether a piece still stands."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from reviewer.chairman.findings import Finding
from reviewer.chairman.placement import Places, spellings, squeeze
from reviewer.change.model import FileChange
from reviewer.verdict.code_text import (
    MISSING,
    PRESENT,
    WHOLE,
    CodeText,
    code_text,
    condition_of,
    file_of,
    moved_to,
    path_hash,
)

SHORTEST_EVIDENCE = 4  # characters; `}` stands in any code

Read = Callable[[str], str]  # a file's text as models see it, and nothing for one that is absent or never sent


@dataclass(frozen=True, slots=True)
class Edits:
    """What has changed since an earlier commit, as models see it."""

    files: Sequence[FileChange] = ()
    read_before: Read = lambda _: ""

    def before(self, file: FileChange) -> CodeText:
        return code_text(file.path, self.read_before(file.old_path or file.path))


@dataclass(frozen=True, kw_only=True)
class ReviewedCode:
    """Has no commit for a saved review, which is settled again on the code that it was made on."""

    commit: str = ""
    files: Sequence[FileChange] = ()
    redacted: Sequence[FileChange] = ()  # the same, as models see them
    read: Read = lambda _: ""
    paths: Callable[[], Collection[str]] = tuple  # of the whole repository
    edits_since: Callable[[str], Edits] = lambda _: Edits()
    _texts: dict[str, CodeText] = field(default_factory=dict, repr=False)

    @cached_property
    def places(self) -> Places:
        return Places(self.redacted)

    @cached_property
    def old_paths(self) -> Mapping[str, str | None]:
        return {file.path: file.old_path for file in self.files}

    @cached_property
    def digests(self) -> Mapping[str | None, str]:
        """Of the lines that each file adds and removes. A finding without a path is about every file."""
        by_path = {file.path: file.digest() for file in self.files}
        return dict([*by_path.items(), (None, _hash(*(f"{path}:{by_path[path]}" for path in sorted(by_path))))])

    @cached_property
    def diff_digest(self) -> str:
        return _hash(*sorted(map(diff_digest, self.files)))

    def names_of(self, path: str) -> list[str]:
        """Both, for a file that moves."""
        return list(filter(None, (path, self.old_paths.get(path))))

    def text(self, path: str | None) -> CodeText:
        """With no path, a text that changes whenever the code of any file does."""
        name = path or ""
        if name not in self._texts:
            parts = [self.read(name)] if name else [self.text(each).digest(WHOLE) for each in sorted(self.old_paths)]
            self._texts[name] = code_text(name, "\n".join(parts))
        return self._texts[name]

    def path_of(self, digest: str) -> str | None:
        """The present name of the file that a code digest was made of, if that is known."""
        return self._changed_by_hash.get(file_of(digest)) or self._all_by_hash.get(file_of(digest))

    def holds(self, digest: str) -> bool:
        """If its file is gone, the code may have moved to any file of the change."""
        path = self.path_of(digest)
        if file_of(digest) == path_hash(None) or (path and self.text(path).lines):
            return self.text(path).holds(digest)
        found = (self.text(each).holds(digest) for each in self.old_paths)
        return all(found) if condition_of(digest) == MISSING else any(found)

    def has_gained(self, digest: str, since: str) -> bool:
        """Whether it has come to hold in some file of the change since that commit."""
        edits = self.edits_since(since)
        files = (
            file for file in edits.files if file.path in self.digests and not self.text(file.path).language.is_prose
        )
        return any(self.text(file.path).holds(digest) and not edits.before(file).holds(digest) for file in files)

    def flagged(self, finding: Finding) -> str:
        """A digest of the code that a finding quotes: present, or removed. Failing both, of all that it is about."""
        text = self.text(finding.path)
        for quote in (finding.quote, *sorted(finding.quote.split("\n"), key=len, reverse=True)):
            if found := next(text.quoted(quote), None):
                return text.digest(PRESENT, "".join(found.values()), copies=1)
            for file in (file for file in self.redacted if file.path == finding.path):
                old_side = code_text(file.path, "\n".join(line.text for line in file.lines() if line.sign != "+"))
                if found := next(old_side.quoted(quote), None):
                    return text.digest(MISSING, "".join(found.values()))
        return text.digest(WHOLE)

    def standing(self, quote: str, finding: Finding, others: Iterable[str]) -> str | None:
        """A digest of the quoted code, if it stands in the finding's file or in one of the others."""
        for path in filter(None, dict.fromkeys((finding.path, *others))):
            if any(text[:SHORTEST_EVIDENCE] in squeeze(self.read(path)) for text in spellings(quote)) and _is_code(
                text := self.text(path), finding
            ):
                for code in ("".join(found.values()) for found in text.quoted(quote)):
                    if len(code) >= SHORTEST_EVIDENCE:
                        return self._by_first_name(path, text.digest(PRESENT, code))
        return None

    def evidence(self, quote: str, finding: Finding, since: str) -> str | None:
        """A digest of the quoted code, if it was added or removed since that commit."""
        edits = self.edits_since(since)
        for file in sorted(edits.files, key=lambda file: file.path != finding.path):
            changed = (line.text for line in file.lines() if line.sign != " ")
            if not (_may_hold(quote, changed) and _is_code(new := self.text(file.path), finding)):
                continue
            old = edits.before(file)
            for condition, side, other in ((PRESENT, new, old), (MISSING, old, new)):
                if code := _edited_code(quote, side, other):
                    digest = new.digest(condition, code)
                    # Code that only moved was there before too, so nothing but its surroundings can tell.
                    return self._by_first_name(file.path, new.digest(WHOLE) if old.holds(digest) else digest)
        return None

    def _by_first_name(self, path: str, digest: str) -> str:
        """The name that a file has in the base leads to it however often the change renames it."""
        return moved_to(next((f.old_path for f in self.files if f.path == path and f.kind == "renamed"), path), digest)

    @cached_property
    def _changed_by_hash(self) -> Mapping[str, str]:
        renamed = {path_hash(file.old_path): file.path for file in self.files if file.kind == "renamed"}
        return renamed | {path_hash(path): path for path in self.old_paths}

    @cached_property
    def _all_by_hash(self) -> Mapping[str, str]:
        return {path_hash(path): path for path in self.paths()}


def _is_code(text: CodeText, finding: Finding) -> bool:
    """Prose can only mend a finding about itself."""
    return not text.language.is_prose or text.path == finding.path


def _may_hold(quote: str, lines: Iterable[str]) -> bool:
    """Whether the quote may take code from one of the lines. This spares lexing every file."""
    wanted = spellings(quote)
    return any(
        text in line or line[:SHORTEST_EVIDENCE] in text or line[-SHORTEST_EVIDENCE:] in text
        for line in filter(None, map(squeeze, lines))
        for text in wanted
    )


def _edited_code(quote: str, side: CodeText, other: CodeText) -> str:
    """The whole lines of `side` that the quote touches and `other` lacks, and any between them."""
    edited = side.lines_not_in(other)
    for found in side.quoted(quote):
        hit = [index for index in found if index in edited]
        if sum(len(found[index]) for index in hit) >= SHORTEST_EVIDENCE:
            return "".join(side.lines.get(index, "") for index in range(hit[0], hit[-1] + 1))
    return ""


def diff_digest(file: FileChange) -> str:
    """Of a file's whole diff but for its line numbers. Unlike the file's own digest, it changes when a line moves."""
    facts = (file.path, file.old_path, file.kind, file.old_mode, file.new_mode, file.digest())
    return _hash(repr(facts), *(f"{hunk.heading}\n{hunk.body}\0" for hunk in file.hunks))


def _hash(*parts: str) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]
