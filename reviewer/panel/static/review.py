"""The reviewer that needs no key. It reports only on added lines."""

from collections.abc import Iterator, Sequence

from reviewer.chairman.findings import Claim
from reviewer.change.model import FileChange, Tree
from reviewer.panel.static.python import check_python
from reviewer.panel.static.rules import Hit
from reviewer.panel.static.text import BIDIRECTIONAL_CHARACTER, check_text
from reviewer.redaction.redactor import Redactor
from reviewer.terms import STATIC

MAX_QUOTE = 300


def review_statically(files: Sequence[FileChange], head: Tree) -> tuple[Claim, ...]:
    """Takes unredacted files. The claims hold no secret."""
    grown = [file for file in files if any(line.sign == "+" for line in file.lines())]
    python = check_python(grown, head)
    return tuple(claim for file in grown for claim in _claims(file, [*check_text(file), *python.get(file.path, ())]))


def _claims(file: FileChange, hits: list[Hit]) -> Iterator[Claim]:
    if not hits:
        return
    redactor = Redactor()
    added = {line.new: line.text for line in redactor.file(file).lines() if line.sign == "+"}
    for hit in sorted(dict.fromkeys(hits), key=lambda hit: hit.line):
        yield Claim(
            reviewer=STATIC,
            path=file.path,
            line=hit.line,
            description=_visible(redactor.text(hit.description)),
            quote=_visible(added[hit.line].strip()),
            **hit.rule._asdict(),
        )


def _visible(text: str) -> str:
    return BIDIRECTIONAL_CHARACTER.sub(lambda found: f"<U+{ord(found[0]):04X}>", text[:MAX_QUOTE])
