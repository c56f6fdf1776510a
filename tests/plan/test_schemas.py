from dataclasses import fields

import pytest

from reviewer.chairman.findings import Claim
from reviewer.plan.blocks import builtin
from reviewer.plan.schemas import REVIEW_SCHEMA, RULING_SCHEMA


def nodes(schema):
    yield schema
    for child in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from nodes(child)


@pytest.mark.parametrize(("schema", "prompt"), [(REVIEW_SCHEMA, "review"), (RULING_SCHEMA, "ruling")])
def test_a_schema_is_portable_and_its_prompt_names_every_field(schema, prompt):
    for node in nodes(schema):
        assert set(node) <= {"type", "properties", "required", "additionalProperties", "items", "enum"}
        if node["type"] == "object":
            assert node["additionalProperties"] is False
            assert node["required"] == list(node["properties"])
            assert [name for name in node["properties"] if f"`{name}`" not in builtin(prompt).text] == []


def test_a_finding_has_the_fields_of_a_claim_and_may_have_no_place():
    finding = REVIEW_SCHEMA["properties"]["findings"]["items"]["properties"]
    assert set(finding) == {field.name for field in fields(Claim)} - {"reviewer", "lone_lens", "chunk", "unplaced_path"}
    assert {name for name in finding if "null" in finding[name]["type"]} == {"path", "line", "end_line", "suggestion"}
