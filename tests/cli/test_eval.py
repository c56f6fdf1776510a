"""`reviewer eval` over HTTP, on three cases and scripted replies, so that every figure can be worked out by hand."""

import json
import os
import signal
from pathlib import Path

import pytest

from reviewer.cli.main import main
from tests.fakes.vendors import Fail, default_answer

CODE = {
    "orders": "total = find_order(order_id).total",
    "search": "rows = db.execute(SEARCH + term)",
    "clean": "greeting = render(template, name)",
}
BUGS = {
    "orders": "find_order returns None for an unknown id, so reading total raises AttributeError.",
    "search": "SQL injection: the search term is concatenated into the statement.",
}
NOISE = "Templates are parsed again on each request and never cached, which wastes processor time under heavy traffic."


def said(case, description=None, **fields):
    return {"path": f"{case}.py", "line": 1, "priority": "P1", "description": description or BUGS[case]} | fields


# Both find the first bug, only `two` finds the second, and `two` raises a false alarm that the validator refutes.
FINDINGS = {
    ("one", "orders"): [said("orders")],
    ("two", "orders"): [said("orders", "An unknown id makes find_order return None, and total raises AttributeError.")],
    ("two", "search"): [said("search")],
    ("two", "clean"): [said("clean", NOISE)],
}


def case_of(call):
    return next(name for name, code in CODE.items() if code in call.user)


def scripted(call):
    if call.kind == "review":
        return {"findings": FINDINGS.get((call.model, case_of(call)), [])}
    if case_of(call) == "clean":
        return {"ruling": "refuted", "reason": "render caches.", "quote": CODE["clean"]}
    return default_answer(call)


@pytest.fixture
def configure(vendors):
    def write(path, *models, price=1, **settings):
        common = {"provider": "openai-compatible", "base_url": vendors.base_url(), "max_output_tokens": 1000}
        reviewers = [{"name": m, "model": m, "price": {"input": price, "output": 0}, **common} for m in models]
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(json.dumps({"reviewers": reviewers, **settings}))
        return path

    return write


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, vendors, configure):
    monkeypatch.chdir(tmp_path)
    Path("cases").mkdir()
    for name, code in CODE.items():
        bugs = [{"at": f"{name}.py:1", "description": BUGS[name]}] if name in BUGS else []
        patch = f"--- /dev/null\n+++ b/{name}.py\n@@ -0,0 +1 @@\n+{code}\n"
        Path(f"cases/{name}.yaml").write_text(json.dumps({"version": 1, "bugs": bugs, "patch": patch}))
    configure(".github/reviewer/config.yaml", "one", "two")
    vendors.respond = scripted


@pytest.fixture
def evaluate(capsys):
    def run(*flags, code=0):
        assert main(["eval", "cases", "--format", "json", *flags]) == code
        return json.loads(capsys.readouterr().out)

    return run


def counts(level):
    return level["cases"], level["shown"], level["found"], level["bugs"]


def problems(panel):
    return {Path(case["name"]).stem: case["problem"] for case in panel["cases"] if case["problem"]}


def test_each_stage_has_its_figures(evaluate, vendors):
    result = evaluate()
    (panel,) = result["panels"]
    assert (result["schema_version"], result["complete"], result["judge"]["method"]) == (1, True, "place_and_text")
    assert counts(panel["reviewers"]["one"]) == (3, 1, 1, 2)
    assert counts(panel["reviewers"]["two"]) == counts(panel["union"]) == (3, 3, 2, 2)
    assert counts(panel["agreement"]["2"]) == counts(panel["blocking"]) == (3, 1, 1, 2)
    assert counts(panel["validated"]) == (3, 2, 2, 2)
    assert [panel["union"][name]["value"] for name in ("precision", "recall", "f1")] == [0.6667, 1, 0.8]
    assert panel["buggy"] == {"cases": 2, "blocked": 1, "share": {"value": 0.5, "low": 0.0945, "high": 0.9055}}
    assert (panel["clean"]["cases"], panel["clean"]["blocked"]) == (1, 0)
    assert panel["usage"]["calls"] == len(vendors.calls) == 8  # the shared finding needs no ruling
    assert 3 * panel["cost_per_case_usd"] == pytest.approx(panel["usage"]["cost_usd"], abs=1e-5) != 0
    assert panel["seconds_per_case"]["high"] > 0
    assert not any(BUGS["search"] in call.text for call in vendors.calls if call.kind == "review")


def test_the_terminal_shows_the_table_the_judge_and_what_went_wrong(capsys):
    assert main(["eval", "cases"]) == 0
    out, err = capsys.readouterr()
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert "Any reviewer 3 3 2/2 67% [21-94] 100% [34-100] 80% [34-97]" in lines
    assert "Blocked: 1 of 2 buggy changes = 50% [9-91], 0 of 1 clean change = 0% [0-79]" in lines
    assert lines[-2:] == ["Found the bug and did not block:", "cases/search.yaml"]
    assert "by place and text" in out
    assert " s for the median case" in out, "three cases give no 95% interval"
    assert "within $10 and 20 minutes in all. Sent to: one" in err.splitlines()[0]


def test_the_panel_is_judged_by_the_text_that_leads_and_a_reviewer_by_its_own(evaluate, vendors):
    findings = {"one": [said("search", "SQL injection")], "two": [said("search", NOISE)]}
    vendors.respond = lambda c: {"findings": findings[c.model] * (case_of(c) == "search"), "ruling": "unsure"}
    (panel,) = evaluate()["panels"]
    assert counts(panel["agreement"]["2"]) == (3, 1, 0, 2)
    assert [level["found"] for level in panel["reviewers"].values()] == [1, 0]


def test_a_repeat_counts_against_precision_and_a_finding_outside_the_change_does_not(evaluate, vendors):
    findings = [said("search"), said("search", f"Again: {BUGS['search']}"), said("unseen", NOISE, quote=CODE["clean"])]
    vendors.respond = lambda c: {"findings": findings * (case_of(c) == "search"), "ruling": "unsure"}
    assert counts(evaluate()["panels"][0]["union"]) == (3, 2, 1, 2)


def test_another_gate_costs_nothing_and_is_compared_case_by_case(evaluate, configure, vendors, capsys):
    evaluate()
    vendors.calls.clear()
    strict = configure("strict.yaml", "one", "two", gate={"score": 2})
    result = evaluate("--compare", strict)
    assert vendors.calls == []
    assert [panel["buggy"]["blocked"] for panel in result["panels"]] == [1, 2]
    assert {(panel["cost_per_case_usd"], panel["seconds_per_case"]) for panel in result["panels"]} == {(None, None)}
    assert result["comparison"] == {
        "cases": 3,
        "findings": {"first": 0, "second": 0, "p_value": 1},
        "verdicts": {"first": 0, "second": 1, "p_value": 1},
    }
    main(["eval", "cases", "--config", strict, "--compare", configure("solo.yaml", "one"), "--fresh"])
    assert "false findings: strict.yaml on 1, solo.yaml on 0; could be chance" in capsys.readouterr().out


def test_without_a_validator_there_is_no_figure_for_it(evaluate, configure):
    config = configure("plain.yaml", "two", validator={"enabled": False})
    assert evaluate("--config", config)["panels"][0]["validated"] is None


def test_a_failed_review_is_neither_a_miss_nor_a_pass(evaluate, vendors, capsys):
    vendors.respond = lambda c: Fail("refused") if c.model == "two" and case_of(c) != "orders" else scripted(c)
    result = evaluate(code=3)
    (panel,) = result["panels"]
    assert not result["complete"]
    assert problems(panel).keys() == {"search", "clean"}
    assert counts(panel["reviewers"]["one"]) == (3, 1, 1, 2)
    assert counts(panel["reviewers"]["two"]) == counts(panel["union"]) == (1, 1, 1, 1)
    assert panel["clean"] == {"cases": 0, "blocked": 0, "share": None}
    assert not any(case["missed"] for case in panel["cases"])
    assert main(["eval", "cases"]) == 3
    assert "leave out 2 of 3 cases.\n  cases/clean.yaml, cases/search.yaml: two: " in capsys.readouterr().out


def test_a_missing_ruling_or_a_skipped_change_is_left_out(evaluate, configure, vendors):
    vendors.respond = lambda c: "No idea." if c.kind == "ruling" and case_of(c) == "search" else scripted(c)
    config = configure("skips.yaml", "one", "two", exclude=["clean.py"])
    found = problems(evaluate("--config", config, code=3)["panels"][0])
    assert found.pop("search").startswith("no validator ruled")
    assert found == {"clean": "every file of the change is skipped"}


def test_the_budget_is_for_all_cases_and_the_flag_for_all_configs(evaluate, configure):
    first, second = configure("a.yaml", "silent", price=100), configure("b.yaml", "quiet", price=100)
    whole = evaluate("--config", first, "--fresh")["panels"][0]["usage"]["cost_usd"]
    # Enough for one case at its worst, which is over four times what the fake charges, but not for all three.
    each = 1.9 * whole
    result = evaluate("--config", first, "--compare", second, "--fresh", "--max-cost-usd", str(2 * each), code=3)
    for panel in result["panels"]:
        assert 0 < len(problems(panel)) < 3
        assert all(f"max_cost_usd (${each:g})" in problem for problem in problems(panel).values())
        assert 0 < panel["usage"]["cost_usd"] <= each


def test_an_interrupt_reports_what_was_done_and_starts_no_other_panel(evaluate, configure, vendors):
    def interrupt(call):
        os.kill(os.getpid(), signal.SIGINT)
        return Fail("hang")

    vendors.respond = lambda call: interrupt(call) if case_of(call) == "search" else Fail("hang")
    result = evaluate("--config", configure("a.yaml", "one"), "--compare", configure("b.yaml", "two"), code=3)
    assert {call.model for call in vendors.calls} == {"one"}
    assert [set(problems(panel).values()) for panel in result["panels"]] == [{"one: interrupted"}, {"interrupted"}]


def test_a_judge_model_decides_and_its_answers_are_cached(evaluate, configure, vendors):
    judge = configure("judge.yaml", "referee")
    vendors.respond = lambda c: {"bug": int("SQL" in c.user)} if c.model == "referee" else scripted(c)
    result = evaluate("--judge", judge)
    assert [result["judge"][name] for name in ("method", "model")] == ["model", "referee"]
    assert counts(result["panels"][0]["union"]) == (3, 3, 1, 2)
    assert result["judge"]["usage"]["calls"] == 3, "a finding on a clean case needs no judge"
    assert evaluate("--judge", judge)["judge"]["usage"]["calls"] == 0


@pytest.mark.parametrize("answer", [{"bug": 2}, {"bug": True}, "The first.", Fail("refused")])
def test_a_judge_that_fails_makes_no_miss(evaluate, configure, vendors, answer):
    vendors.respond = lambda call: answer if call.model == "referee" else scripted(call)
    (panel,) = evaluate("--judge", configure("judge.yaml", "referee"), code=3)["panels"]
    assert problems(panel).keys() == BUGS.keys()
    assert counts(panel["reviewers"]["one"]) == (1, 0, 0, 0)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["absent.yaml"], "Cannot read absent.yaml"),
        (["misplaced.yaml"], "misplaced.yaml: a bug is at orders.py:9"),
        (["--compare", "empty.yaml"], "no key is set"),
        (["--judge", ".github/reviewer/config.yaml"], "exactly one model"),
        (["--output", "absent/result.json"], "Cannot write"),
        (["--from-history"], "not in a git repository"),
        (["--from-history", "--judge", "empty.yaml"], "only writes cases"),
    ],
)
def test_bad_input_stops_before_any_call(vendors, capsys, flags, message):
    Path("empty.yaml").touch()
    Path("misplaced.yaml").write_text(Path("cases/orders.yaml").read_text().replace("orders.py:1", "orders.py:9"))
    assert main(["eval", "cases", *flags]) == 2
    assert message in capsys.readouterr().err
    assert vendors.calls == []


def test_a_cases_text_cannot_steer_the_terminal(capsys):
    case = json.loads(Path("cases/clean.yaml").read_text()) | {"origin": "\x1b[2J\n::error::forged"}
    Path("cases/clean.yaml").write_text(json.dumps(case))
    main(["eval", "cases"])
    out = capsys.readouterr().out
    assert "forged" in out
    assert "\x1b" not in out
    assert "\n::error" not in out


def test_a_reviewer_without_its_key_stops_the_run_before_the_others_are_paid(vendors, capsys):
    path = Path(".github/reviewer/config.yaml")
    path.write_text(json.dumps({"reviewers": [*json.loads(path.read_text())["reviewers"], {"provider": "gemini"}]}))
    assert (main(["eval", "cases"]), vendors.calls) == (2, [])
    assert "Set GEMINI_API_KEY" in capsys.readouterr().err
