"""A case is one YAML file: a change, and the bugs that it is known to have."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError, field_validator, model_validator

from reviewer.config.document import DocumentError, read_document
from reviewer.config.problems import spell_key
from reviewer.config.section import ConfigSection
from reviewer.errors import InputError

FORMAT_VERSION = 1
_PLACE = re.compile(r"(?P<path>.+?)(?::(?P<line>\d+)(?:-(?P<end_line>\d+))?)?", re.DOTALL)
_PLAIN_WORDS = {
    "missing": "this key is required",
    "extra_forbidden": "unknown key",
    "tuple_type": "must be a list",
    "model_type": "must be 'key: value' pairs",
}


class Place(ConfigSection):
    """Written as `path`, `path:line` or `path:line-line`, with the lines as they are after the change."""

    path: str
    line: int | None = Field(default=None, ge=1)
    end_line: int | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end_line is not None and self.end_line < (self.line or 1):
            raise ValueError("the range ends before it starts")
        return self

    def __str__(self) -> str:
        lines = "-".join(str(line) for line in dict.fromkeys((self.line, self.end_line)) if line)
        return f"{self.path}:{lines}" if lines else self.path


class Bug(ConfigSection):
    at: tuple[Place, ...] = Field(min_length=1)  # a finding may point at any of them
    description: str = Field(min_length=1)

    @field_validator("at", mode="before")
    @classmethod
    def _from_text(cls, given: object) -> list[dict[str, str]]:
        texts = given if isinstance(given, list) else [given]
        places = [_PLACE.fullmatch(text) if isinstance(text, str) else None for text in texts]
        if not all(places):
            raise ValueError("write a place as path:line, such as src/cart.py:12 or src/cart.py:12-14")
        return [place.groupdict() for place in places if place]


class Case(ConfigSection):
    """The change is either `patch`, applied to `files`, or what leads from the commit `base` to the commit `head`."""

    version: int
    origin: str = ""  # who or what wrote the case
    bugs: tuple[Bug, ...]  # required, so that a case is never clean by omission
    files: dict[str, str | None] = Field(default_factory=dict)
    patch: str | None = None
    base: str | None = None
    head: str | None = None
    paths: tuple[str, ...] = ()  # narrows the change to these files

    @model_validator(mode="after")
    def _has_one_change(self) -> Self:
        inline, commits = self.patch or self.files, self.base or self.head
        if (inline and commits) or not (self.patch or (self.base and self.head)):
            raise ValueError("give either patch, with the files that it applies to, or base and head")
        return self


def case_files(paths: Sequence[Path]) -> list[Path]:
    """The files among `paths` and the YAML files in the folders among them, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        for file in _in_folder(path) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def parse_case(text: str, name: str) -> Case:
    try:
        document = read_document(text)
        fields = document.plain()
        version = fields.get("version") if isinstance(fields, dict) else None
        if version is None:
            raise InputError(f"{name} is not a case: it lacks `version: {FORMAT_VERSION}`. Add that, or move the file.")
        if version != str(FORMAT_VERSION):
            raise InputError(f"{name} is not a case of version {FORMAT_VERSION}. Upgrade consensus-review to read it.")
        return Case.model_validate(fields)
    except DocumentError as error:
        raise InputError(f"{name}:{error.line}: {error}") from None
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and is the better thing to name.
        first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        why = _PLAIN_WORDS.get(first["type"], first["msg"].removeprefix("Value error, "))
        if first["type"] == "extra_forbidden":
            why += f"; the keys here are: {', '.join((Bug if first['loc'][1:] else Case).model_fields)}"
        elif first["loc"] == ("bugs",):
            why += "; a clean case has `bugs: []`"
        key = spell_key(first["loc"]) or "the case"
        raise InputError(f"{name}:{document.line_of(first['loc'])}: {key}: {why}") from None


def _in_folder(folder: Path) -> Iterator[Path]:
    files = sorted(file for file in folder.rglob("*") if file.suffix in (".yaml", ".yml") and file.is_file())
    if not files:
        raise InputError(f"{folder} holds no .yaml case. Write some with: reviewer eval {folder} --from-history")
    yield from files
