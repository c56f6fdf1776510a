"""The JSON report: everything that a review produced, in the shape of the dataclasses."""

import json
from dataclasses import fields
from typing import Any

from reviewer.chairman.findings import Finding
from reviewer.errors import InputError
from reviewer.report.model import SCHEMA_VERSION, Report

DERIVED = ("disputed", "needs_judgment")
_ADVICE = "Write one with `reviewer run --format json --output FILE`."


def render_json(report: Report) -> str:
    return dump_json(report)


def dump_json(value: object) -> str:
    """Dataclasses and plain values as ASCII, which is safe to print on a terminal or into an Actions log."""
    return json.dumps(value, indent=2, default=_as_mapping).replace("##[", r"##\u005b") + "\n"


def load_report(text: str, name: str) -> Report:
    """Reads what `render_json` wrote. Fields that a later release added are ignored."""
    from pydantic import TypeAdapter, ValidationError  # slow to import, and only reading needs it

    try:
        data = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a JSON report ({error}). {_ADVICE}") from None
    version = data.get("schema_version") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{name} is not a review's report: it has no valid schema_version. {_ADVICE}")
    if version > SCHEMA_VERSION:
        raise InputError(
            f"{name} has schema_version {version}, and this release reads up to {SCHEMA_VERSION}. "
            "Upgrade consensus-review."
        )
    try:
        return TypeAdapter(Report).validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(
            f"{name} is damaged, or is not a review's report ({where}: {first['msg']}). {_ADVICE}"
        ) from None


def _as_mapping(value: Any) -> dict[str, object]:
    names = [field.name for field in fields(value)]
    if isinstance(value, Finding):
        names += DERIVED
    return {name: getattr(value, name) for name in names}
