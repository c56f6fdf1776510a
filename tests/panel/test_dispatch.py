import pytest

from reviewer.terms import LENSES
from tests.fakes.scripted import Scripted, by_name, injection, reply

EIGHT = {f"m{number}.py": f"value_{number} = 1\n" * 50 for number in range(8)}
FIVE_AGENTS = "reviewers:\n" + "".join(f"- {{name: {x}, provider: openai, lenses: [{x}]}}\n" for x in LENSES)


def files_in(call):
    return [path for path in EIGHT if f"=== {path} (added" in call.text]


@pytest.mark.parametrize("fault", ["overflow", "truncated"])
def test_only_the_reviewer_that_overflows_gets_the_halves(fault):
    script = Scripted(lambda asked: (fault,) if asked.reviewer == "gpt" and len(files_in(asked)) > 2 else reply())
    report = script.review(EIGHT)
    assert [len(files_in(call)) for call in script.calls if call.reviewer == "gpt"] == [8, 4, 4, 2, 2, 2, 2]
    assert len(script.calls) == 9
    assert {reviewer.status for reviewer in report.reviewers} == {"ok"}


def test_halving_ends_after_three_levels_and_one_missing_part_is_no_answer():
    finding = injection(path="m0.py", quote="value_0 = 1")

    def respond(asked):
        paths = files_in(asked)
        return ("overflow",) if "m7.py" in paths else reply(finding) if "m0.py" in paths else reply()

    script = Scripted(respond)
    report = script.review(EIGHT, "reviewers: [{provider: openai}]\nvalidator: {enabled: false}")
    assert len(script.calls) == 7
    assert (report.reviewers[0].status, report.reviewers[0].reason) == ("unavailable", "overflow")
    assert report.gate.gaps
    assert [finding.path for finding in report.findings] == ["m0.py"]


def test_a_malformed_finding_costs_the_answer_but_not_the_good_findings():
    one = "reviewers: [{provider: openai}]"
    assert Scripted(by_name(openai=reply(injection(), {"line": 3}))).review(config=one).outcome == "blocked"
    report = Scripted(by_name(openai=reply({"line": 3}))).review(config=one)
    assert (report.outcome, report.score) == ("incomplete", None)


def test_a_five_agent_panel_cannot_pass_without_its_security_reviewer():
    script = Scripted(by_name(security=("refused",)))
    report = script.review(config=FIVE_AGENTS)
    assert len({call.text for call in script.calls}) == 5
    assert (report.outcome, report.gate.reason) == (
        "incomplete",
        "The change got no security review (security: refused).",
    )


def test_grave_words_that_do_not_count_get_a_warning():
    report = Scripted(
        by_name(claude=reply(injection(path="other.py", quote="legacy_login()")), gpt=reply(verdict="no"))
    ).review()
    outside, bare = report.warnings
    assert (report.outcome, "(other.py)" in outside, "gpt" in bare) == ("pass", True, True)


def test_the_quorum():
    assert Scripted(by_name(gpt=("server",))).review(config="gate: {quorum: 2}").outcome == "pass"
    assert Scripted(by_name(gpt=("server",))).review(config="gate: {quorum: 3}").outcome == "incomplete"
    report = Scripted().review(config="gate: {quorum: 2, on_incomplete: warn}", environ={"OPENAI_API_KEY": "key-1234"})
    assert report.exit_code == 3
    assert "gate.quorum is 2" in report.gate.reason


def test_every_line_of_a_thousand_files_reaches_every_reviewer():
    files = {f"d{n % 30}/m{n}.txt": "".join(f"line {n}.{i}\n" for i in range(30)) for n in range(1000)}
    script = Scripted()
    report = script.review(files)
    wanted = sorted(line for text in files.values() for line in text.splitlines())
    for name in ("claude", "gpt", "gemini"):
        lines = (line for call in script.calls if call.reviewer == name for line in call.prompt.body.split("\n"))
        assert sorted(line.partition(" +")[2] for line in lines if " +line " in line) == wanted
    assert [file.status for file in report.files] == ["reviewed"] * 1000
