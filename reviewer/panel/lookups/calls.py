"""The three tools as models are told of them, and their arguments as models write them."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from reviewer.plan.schemas import TEXT, Schema, nullable, record
from reviewer.providers.protocol import Tool

MAX_CONTEXT = 20


def _described(schema: Schema, description: str) -> Schema:
    return schema | {"description": description}


TOOLS = (
    Tool(
        "read_file",
        "Read a file of the repository, or a range of its lines, with line numbers.",
        record(
            path=_described(TEXT, "From the repository's root."),
            start_line=_described(nullable("integer"), "The first line; null for the top."),
            end_line=_described(nullable("integer"), "The last line; null for the end."),
            version=_described(nullable("string"), '"after" the change (the default), or "before" it.'),
        ),
    ),
    Tool(
        "search",
        "Find the lines that match a pattern, in the code after the change.",
        record(
            pattern=_described(TEXT, "Plain text or a regular expression (RE2), within one line. (?i) ignores case."),
            path=_described(nullable("string"), "A file, a folder or a glob such as *.py; null for everywhere."),
            context=_described(nullable("integer"), "Lines to show on each side of a match; null for 2."),
        ),
    ),
    Tool(
        "list_files",
        "List the files in a folder and below it, after the change.",
        record(path=_described(nullable("string"), "A folder or a glob such as *.py; null for the root.")),
    ),
)


def _from_root(path: str) -> str:
    return "/".join(part for part in path.split("/") if part not in ("", "."))


class _Arguments(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)
    path: Annotated[str, Field(max_length=1_000), AfterValidator(_from_root)] = ""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
        return {name: value for name, value in arguments.items() if value not in (None, "")}


class ReadFile(_Arguments):
    start_line: int = 1
    end_line: int | None = None
    version: Literal["after", "before"] = "after"

    def __str__(self) -> str:
        lines = f":{self.start_line}-{self.end_line or ''}" if self.end_line or self.start_line > 1 else ""
        return f"read_file {self.path}{lines}{' before the change' * (self.version == 'before')}"


class Search(_Arguments):
    pattern: Annotated[str, Field(max_length=1_000)]
    context: Annotated[int, AfterValidator(lambda lines: min(max(lines, 0), MAX_CONTEXT))] = 2

    def __str__(self) -> str:
        return f"search {self.pattern}{f' in {self.path}' if self.path else ''}"


class ListFiles(_Arguments):
    def __str__(self) -> str:
        return f"list_files {self.path or '.'}"


CALLS: Mapping[str, type[ReadFile | Search | ListFiles]] = {
    "read_file": ReadFile,
    "search": Search,
    "list_files": ListFiles,
}
