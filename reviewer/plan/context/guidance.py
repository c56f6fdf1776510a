"""What a repository tells its reviewers. It is read from the trusted tree, so a change cannot choose its prompts."""

import difflib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from reviewer.change.encoding import UNDECODABLE, not_utf8
from reviewer.change.model import Snapshot, Tree
from reviewer.config.patterns import matcher
from reviewer.config.settings import Config, Note
from reviewer.errors import InputError
from reviewer.plan.context.frameworks import detect, folders_above
from reviewer.redaction.redactor import Redactor
from reviewer.terms import LENSES, Lens

LENS_FOLDER = ".github/reviewer/lenses/"
CONVENTION_FILES = ("REVIEW.md", "AGENTS.md", "CLAUDE.md")
MAX_CONVENTION_BYTES = 10_000
MAX_SPEC_BYTES = 60_000


@dataclass(frozen=True, slots=True)
class Convention:
    folder: str  # ends in a slash, or is empty for the whole repository
    name: str
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Guidance:
    """All of its text is redacted."""

    changed: tuple[str, ...] = ()  # the paths that it was read for
    lens_prompts: Mapping[Lens, str] = field(default_factory=dict)  # each replaces a built-in lens
    lens_knowledge: Mapping[Lens, str] = field(default_factory=dict)  # each is added to a lens
    instructions: tuple[Note, ...] = ()
    false_positives: tuple[Note, ...] = ()
    conventions: tuple[Convention, ...] = ()  # outermost first
    frameworks: Mapping[str, frozenset[str]] = field(default_factory=dict)  # by changed path
    spec: str | None = None
    warnings: tuple[str, ...] = ()


def read_guidance(snapshot: Snapshot, config: Config, spec: str | None, redactor: Redactor) -> Guidance:
    tree_paths = frozenset(snapshot.trusted.paths())
    changed = tuple(file.path for file in snapshot.change.files)
    reader = _Reader(snapshot.trusted, tree_paths, redactor)
    return Guidance(
        changed=changed,
        lens_prompts=reader.lens_files("PROMPT.md"),
        lens_knowledge=reader.lens_files("KNOWLEDGE.md"),
        instructions=reader.notes(config.instructions),
        false_positives=reader.notes(config.false_positives),
        conventions=tuple(reader.conventions(changed, config.exclude)),
        frameworks=detect(changed, snapshot.trusted, tree_paths),
        spec=reader.spec(spec),
        warnings=(*_stray_lens_files(tree_paths), *reader.warnings),
    )


@dataclass
class _Reader:
    tree: Tree
    paths: Collection[str]
    redactor: Redactor
    warnings: list[str] = field(default_factory=list)

    def lens_files(self, name: str) -> dict[Lens, str]:
        return {lens: text for lens in LENSES if (text := self._file(f"{LENS_FOLDER}{lens}/{name}"))}

    def notes(self, notes: Collection[Note]) -> tuple[Note, ...]:
        return tuple(note.model_copy(update={"text": self._clean(note.text)}) for note in notes)

    def conventions(self, changed: Collection[str], exclude: tuple[str, ...]) -> Iterator[Convention]:
        excluded = matcher(exclude)
        for folder in sorted({"", *(folder for path in changed for folder in folders_above(path))}):
            # CLAUDE.md is often a copy of AGENTS.md, or one line that imports it.
            redundant = {"", *(f"@{name}" for name in CONVENTION_FILES)}
            for name in CONVENTION_FILES:
                path = folder + name
                if path in self.paths and not excluded(path) and (text := self._file(path)) not in redundant:
                    redundant.add(text)
                    yield Convention(folder, name, self._beginning(path, text))

    def spec(self, spec: str | None) -> str | None:
        if spec is None:
            return None
        if (size := len(spec.encode())) > MAX_SPEC_BYTES:
            raise InputError(
                f"The spec is {size:,} bytes, and the limit is {MAX_SPEC_BYTES:,}. "
                "Give a file with only the requirements and acceptance criteria of this change."
            )
        if not spec.strip():
            self.warnings.append("The spec is empty, so no acceptance criteria were checked.")
        if UNDECODABLE in spec:
            self.warnings.append(not_utf8(["the spec"]))
        return self._clean(spec) or None

    def _file(self, path: str) -> str:
        text = self.tree.read(path) if path in self.paths else ""
        if text is None:
            self.warnings.append(f"{path} is not used: it is binary or too large. Save it as a short text file.")
        elif UNDECODABLE in text:
            self.warnings.append(not_utf8([path]))
        return self._clean(text or "")

    def _clean(self, text: str) -> str:
        return self.redactor.text(text.replace("\r\n", "\n")).strip()

    def _beginning(self, path: str, text: str) -> str:
        data = text.encode()
        if len(data) <= MAX_CONVENTION_BYTES:
            return text
        self.warnings.append(
            f"{path} was cut to its first {MAX_CONVENTION_BYTES:,} of {len(data):,} bytes. "
            "Put what reviewers need first."
        )
        return data[:MAX_CONVENTION_BYTES].decode(errors="ignore")


def _stray_lens_files(tree_paths: Collection[str]) -> Iterator[str]:
    """Warnings, not errors: an error in the base commit would also stop the change that mends it."""
    known = {f"{lens}/{name}".lower(): f"{lens}/{name}" for lens in LENSES for name in ("PROMPT.md", "KNOWLEDGE.md")}
    for name in sorted(path.removeprefix(LENS_FOLDER) for path in tree_paths if path.startswith(LENS_FOLDER)):
        if name in known.values() or name == "README.md" or name.rpartition("/")[2].startswith("."):
            continue
        nearest = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.8)
        advice = (
            f"Did you mean {known[nearest[0]]}?"
            if nearest
            else f"The files are LENS/PROMPT.md and LENS/KNOWLEDGE.md, and the lenses {', '.join(LENSES)}."
        )
        yield f"{LENS_FOLDER}{name} is not used. {advice}"
