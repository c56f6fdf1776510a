import re
from collections import Counter
from urllib.parse import unquote

from hypothesis import given

from reviewer.report.annotations import render_annotations, workflow_command
from reviewer.verdict.decision import Score
from tests.builders import decision, finding, report
from tests.report import samples
from tests.report.rendering import assert_safe_in_a_log, hostile


def parse(command):
    """As the runner does: the properties end at the first `::`."""
    level, pairs, message = re.fullmatch(r"::(\w+) ?(.*?)::(.*)", command).groups()
    properties = dict(pair.split("=", 1) for pair in pairs.split(",") if pair)
    return {"level": level, "message": unquote(message)} | {name: unquote(text) for name, text in properties.items()}


def annotations(review):
    return [parse(command) for command in render_annotations(review)]


def test_messages_and_properties_have_their_own_escapes():
    command = workflow_command("error", "5%: a,\nb", file="a,b:c%0A.py", line=3, endLine=None)
    assert command == "::error file=a%2Cb%3Ac%250A.py,line=3::5%25: a,%0Ab"
    assert workflow_command("notice", "x") == "::notice::x"


def test_only_standing_findings_are_annotated_and_blocks_are_errors():
    found = [each for each in annotations(samples.blocked()) if "file" in each]
    assert [(each["level"], each["file"], each["line"], each.get("endLine")) for each in found] == [
        ("error", "shop/orders.py", "42", "44"),
        ("warning", "shop/stock.py", "17", None),
        ("warning", "shop/orders.py", "80", None),
    ]
    assert found[0]["title"] == "P0: SQL injection through `order_id`"
    assert "2/3: claude, gpt" in found[0]["message"]


def test_the_worst_are_kept_within_the_caps():
    findings = [finding(line=n, priority=p, blocking=p == "P0") for p in ("P0", "P2", "P3") for n in range(1, 30)]
    made = annotations(report(*findings, warnings=tuple(f"Warning {n}" for n in range(30))))
    assert Counter(each["level"] for each in made) == {"error": 10, "warning": 10, "notice": 10}
    assert [each["line"] for each in made[:10]] == [str(n) for n in range(1, 11)]


def test_a_green_outcome_has_no_error():
    for review in (samples.bypassed(), samples.unanswered(green=True)):
        assert {each["level"] for each in annotations(review)} == {"warning"}


def test_an_incomplete_review_is_an_error_on_no_file():
    [only] = annotations(samples.unanswered())
    assert (only["level"], only["title"], only.get("file")) == ("error", "Consensus Review: Incomplete", None)
    assert "No reviewer answered" in only["message"]


def test_an_informational_pass_leaves_lesser_findings_to_the_summary():
    made = annotations(report(samples.RACE, samples.SLOW, score=Score(2.0, "informational", False)))
    assert [each["file"] for each in made] == [samples.RACE.path]


def test_a_finding_without_a_path_has_no_line():
    [only] = annotations(report(finding(path=None)))
    assert set(only) == {"level", "message", "title"}


@given(hostile)
def test_untrusted_text_adds_no_command_or_property(text):
    for command in render_annotations(samples.saying(text * 100)):
        assert "\n" not in command
        assert_safe_in_a_log(command.removeprefix("::"))
        annotation = parse(command)
        assert set(annotation) <= {"level", "message", "file", "line", "title"}
        assert len(annotation["message"]) <= 4096


def test_an_advisory_review_leaves_no_red_marks():
    block = finding(blocking=True)
    levels = [annotations(report(block, gate=decision([block], advisory=flag)))[0]["level"] for flag in (False, True)]
    assert levels == ["error", "warning"]
