"""The code under review, as far as a verdict asks about it: what has changed, and whether a piece still stands."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from reviewer.chairman.findings import Finding
from reviewer.chairman.placement import Places, spellings, squeeze
from reviewer.change.model import FileChange
from reviewer.verdict.code_text import CodeText, path_hash

SHORTEST_EVIDENCE = 4  # characters; `}` stands in any code

Read = Callable[[str], str]  # a file's text as models see it, and nothing for one that is absent or never sent


@dataclass(frozen=True, slots=True)
class Edits:
    """What has changed since an earlier commit, as models see it."""

    files: Sequence[FileChange] = ()
    read_before: Read = lambda _: ""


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
        name = path or ""
        if name not in self._texts:
            whole = (
                self.read(path) if path else "\n".join(self.text(each).digest("w") for each in sorted(self.old_paths))
            )
            self._texts[name] = CodeText(name, whole)
        return self._texts[name]

    def path_of(self, digest: str, also: Collection[str] = ()) -> str | None:
        """The file that a code digest was made of. `also` are names that may be gone."""
        moved = filter(None, self.old_paths.values())
        for names in (self.old_paths, moved, also, self.paths()):
            if path := next((name for name in names if digest.startswith(path_hash(name))), None):
                return path
        return None

    def holds(self, digest: str) -> bool:
        return (path := self.path_of(digest)) is not None and self.text(path).holds(digest)

    def flagged(self, finding: Finding) -> str:
        """A digest of the code that a finding quotes: present, or removed. Failing both, of all that it is about."""
        text = self.text(finding.path)
        for quote in (finding.quote, *sorted(finding.quote.split("\n"), key=len, reverse=True)):
            if found := next(text.quoted(quote), None):
                return text.digest("p", "".join(found.values()), copies=1)
            for file in (file for file in self.redacted if file.path == finding.path):
                old_side = CodeText(file.path, "\n".join(line.text for line in file.lines() if line.sign != "+"))
                if found := next(old_side.quoted(quote), None):
                    return text.digest("m", "".join(found.values()))
        return text.digest("w")

    def standing(self, quote: str, paths: Iterable[str | None]) -> str | None:
        """A digest of the quoted code, if it stands in one of these files. A comment is no code."""
        for path in filter(None, dict.fromkeys(paths)):
            if any(spelling[:SHORTEST_EVIDENCE] in squeeze(self.read(path)) for spelling in spellings(quote)):
                text = self.text(path)
                for code in ("".join(found.values()) for found in text.quoted(quote)):
                    if len(code) >= SHORTEST_EVIDENCE:
                        return text.digest("p", code)
        return None

    def evidence(self, quote: str, finding: Finding, since: str) -> str | None:
        """A digest of the quoted code, if it was added or removed since that commit."""
        edits, wanted = self.edits_since(since), spellings(quote)
        for file in sorted(edits.files, key=lambda file: file.path != finding.path):
            changed = [squeeze(line.text) for line in file.lines() if line.sign != " " and line.text.strip()]
            if not any(
                text in line or line[:SHORTEST_EVIDENCE] in text or line[-SHORTEST_EVIDENCE:] in text
                for text in wanted
                for line in changed
            ):
                continue  # which spares lexing every file
            new, old = self.text(file.path), CodeText(file.path, edits.read_before(file.old_path or file.path))
            if new.is_prose and file.path != finding.path:
                continue
            for side, other in ((new, old), (old, new)):
                edited = side.lines_not_in(other)
                for found in side.quoted(quote):
                    hit = [index for index in found if index in edited]
                    if sum(len(found[index]) for index in hit) >= SHORTEST_EVIDENCE:
                        code = "".join(line for index, line in side.lines.items() if hit[0] <= index <= hit[-1])
                        digest = new.digest("p" if side is new else "m", code)
                        # Code that only moved was there before too, so nothing but its surroundings can tell.
                        return new.digest("w") if old.holds(digest) else digest
        return None


def diff_digest(file: FileChange) -> str:
    """Of a file's whole diff but for its line numbers. Unlike the file's own digest, it changes when a line moves."""
    facts = (file.path, file.old_path, file.kind, file.old_mode, file.new_mode, file.digest())
    return _hash(repr(facts), *(f"{hunk.heading}\n{hunk.body}\0" for hunk in file.hunks))


def _hash(*parts: str) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]
