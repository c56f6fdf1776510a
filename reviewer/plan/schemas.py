"""The replies' JSON Schemas, in the subset that every vendor takes.

The prompts explain the fields, because some servers ignore a schema. Models write the fields in this order, so
the evidence comes before the judgment.
"""

from collections.abc import Iterable
from typing import Any

from reviewer.terms import LENSES, PRIORITIES, VERDICTS

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}


def record(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def list_of(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def one_of(values: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(values)}


def nullable(kind: str) -> Schema:
    return {"type": [kind, "null"]}


REVIEW_SCHEMA = record(
    findings=list_of(
        record(
            path=nullable("string"),
            line=nullable("integer"),
            end_line=nullable("integer"),
            quote=TEXT,
            title=TEXT,
            description=TEXT,
            impact=TEXT,
            remediation=TEXT,
            suggestion=nullable("string"),
            category=one_of(LENSES),
            priority=one_of(PRIORITIES),
            severity={"type": "number"},
            confidence={"type": "number"},
            preexisting={"type": "boolean"},
            regression={"type": "boolean"},
        )
    ),
    summary=TEXT,
    strengths=list_of(TEXT),
    recommendations=list_of(TEXT),
    verdict=one_of(VERDICTS),
    verdict_reason=TEXT,
    file_analyses=list_of(
        record(path=TEXT, role=TEXT, changes=TEXT, data_flow=TEXT, design_decisions=TEXT, side_effects=TEXT)
    ),
)

RULING_SCHEMA = record(reason=TEXT, quote=TEXT, ruling=one_of(("confirmed", "refuted", "unsure")))
