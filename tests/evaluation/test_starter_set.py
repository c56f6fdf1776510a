from pathlib import Path

import pytest

from reviewer.config.settings import Config
from reviewer.evaluation.cases import case_files, parse_case
from reviewer.evaluation.snapshots import open_case
from reviewer.panel.members import candidates
from reviewer.plan.planner import make_plan
from reviewer.terms import LENSES

FOLDER = Path(__file__).parents[2] / "examples/cases"
CASES = {path.stem: parse_case(path.read_text(encoding="utf-8"), path.name) for path in case_files([FOLDER])}
SUFFIXES = {"python": (".py",), "typescript": (".ts", ".tsx"), "go": (".go",), "java": (".java",)}


def test_the_set_spans_the_languages_and_lenses_and_a_third_is_clean():
    kinds = [name.split("-")[:2] for name in CASES]
    assert len(CASES) == 30
    assert {language for language, _ in kinds} == SUFFIXES.keys()
    assert {kind for _, kind in kinds} == {*LENSES, "clean"}
    assert sum(not case.bugs for case in CASES.values()) == 10
    assert {name.split("-")[0] for name in CASES if "untouched" in name} == SUFFIXES.keys()


@pytest.mark.parametrize("name", CASES)
def test_the_models_see_each_bugs_code_and_nothing_that_gives_it_away(name):
    case, (language, kind) = CASES[name], name.split("-")[:2]
    assert case.origin == "model-written"
    assert bool(case.bugs) == (kind != "clean")
    with open_case(case, name) as snapshot:
        plan = make_plan(snapshot, Config(), None, candidates(Config()), ())
        (chunk,) = plan.chunks
        prompt = plan.prompter.review(chunk, LENSES, plan.excerpts(chunk), partial=False).body
        assert plan.redacted == snapshot.change.files
        assert all(path.endswith(SUFFIXES[language]) for path in chunk.paths)
        assert name not in prompt

        changed = {(file.path, line.new) for file in plan.files for line in file.lines() if line.sign == "+"}
        for bug in case.bugs:
            lines = {(at.path, n) for at in bug.at for n in range(at.line, (at.end_line or at.line) + 1)}
            assert lines & changed
            assert any(at.path not in chunk.paths for at in bug.at) == ("untouched" in name)
            for path, number in lines:
                assert path in prompt
                assert snapshot.head.read(path).split("\n")[number - 1] in prompt
