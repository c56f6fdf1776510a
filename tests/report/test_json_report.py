import json
import re
from dataclasses import is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import pytest
from hypothesis import given, settings

from reviewer.chairman.findings import Finding
from reviewer.errors import InputError
from reviewer.report.json_report import DERIVED, load_report, render_json
from reviewer.report.model import Report
from tests.report import samples
from tests.report.rendering import assert_safe_in_a_log, hostile

VERSION_1 = Path(__file__).with_name("report-v1.json")
MANUAL = Path(__file__).parents[2] / "docs" / "reports.md"


@pytest.mark.parametrize("make", [samples.blocked, samples.clean, samples.unanswered, samples.bypassed])
def test_a_report_comes_back_as_it_was(make):
    assert load_report(render_json(make()), "report.json") == make()


@settings(max_examples=25)
@given(hostile)
def test_any_text_comes_back_and_is_safe_to_print(text):
    review = samples.saying(text)
    written = render_json(review)
    assert_safe_in_a_log(written)
    assert load_report(written, "report.json") == review


def test_derived_fields_are_written():
    findings = json.loads(render_json(samples.saying("x")))["findings"]
    derived = [(finding["disputed"], finding["needs_judgment"]) for finding in findings]
    assert derived == [(True, False), (True, True), (False, False), (False, False)]


def test_a_version_1_file_still_opens():
    review = load_report(VERSION_1.read_text(), VERSION_1.name)
    assert (review.outcome, review.bypass.who, review.usage.tokens.cached) == ("bypassed", "maintainer", 12_000)
    assert review.findings[0].reviewers == ("claude", "gpt")


def test_unknown_fields_and_a_byte_order_mark_are_ignored():
    data = json.loads(render_json(samples.blocked()))
    data["later"] = data["findings"][0]["sources"][0]["later"] = {"a": 1}
    assert load_report("\ufeff" + json.dumps(data), "report.json") == samples.blocked()


def edited(**changes):
    return json.dumps(json.loads(render_json(samples.blocked())) | changes)


DAMAGE = {
    "empty": ("", "not a JSON report"),
    "cut off": (edited()[:900], "not a JSON report"),
    "nested": ("[" * 100_000, "not a JSON report"),
    "a list": ("[]", "no valid schema_version"),
    "version as text": (edited(schema_version="1"), "no valid schema_version"),
    "newer": (edited(schema_version=2), "schema_version 2.*Upgrade"),
    "bare": ('{"schema_version": 1}', "outcome: Field required"),
    "wrong value": (edited(outcome="fine"), "outcome: Input should be"),
    "broken finding": (edited(findings=[{"id": "a"}]), r"findings\.0\.fingerprint"),
}


@pytest.mark.parametrize(("text", "cause"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_or_newer_file_is_refused_by_name(text, cause):
    with pytest.raises(InputError, match=rf"^saved\.json .*{cause}"):
        load_report(text, "saved.json")


def shapes(hint):
    """The field names of each dataclass that can occur in a value of this type."""
    if not is_dataclass(hint):
        return {name: names for inner in get_args(hint) for name, names in shapes(inner).items()}
    hints = get_type_hints(hint)
    found = {hint.__name__: {*hints, *(DERIVED if hint is Finding else ())}}
    for inner in hints.values():
        found |= shapes(inner)
    return found


def test_the_manual_lists_every_field_and_no_other():
    documented = {}
    for name, table in re.findall(r"^### (\w+)\n(.*?)(?=^#)", MANUAL.read_text(), re.MULTILINE | re.DOTALL):
        first_cells = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
        documented[name] = set(re.findall(r"`(\w+)`", " ".join(first_cells)))
    assert documented == shapes(Report)
