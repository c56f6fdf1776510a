from datetime import UTC, datetime

import pytest

from reviewer.config.load import parse_config
from reviewer.errors import InputError
from reviewer.learning.patch import config_patch
from reviewer.learning.precedents import Precedent
from reviewer.learning.rules import Rule

PATH = "my configs/config.yaml"
OLD = "{text: Old, paths: [a.py]}"
CONFIGS = [
    None,
    "",
    "# Nothing yet.",
    "---\n",
    "{}\n",
    "gate: {score: 8}",
    "# Top.\ngate:\n  score: 8  # Strict.\n# End.\n",
    "---\n  gate:\n    score: 8\n...\n",
    "\ufeffgate:\r\n  score: 8\r\n",
    "instructions:\n  - text: |\n      Zoë says:\n      be kind.\n",
    "false_positives:\ngate: {score: 8}\n",
    "false_positives: []  # None yet.\ngate: {score: 8}\n",
    "\ufefffalse_positives: null\r\n",
    f"false_positives: [{OLD}]\n",
    f"false_positives:\n  [\n    {OLD}\n  ]\n",
    "# 注\nfalse_positives:  # Ours.\n    # Why.\n    - text: Old\n      paths: [a.py]\ngate: {score: 8}\n",
    "false_positives:\n- text: Old\n  paths: [a.py]",
    '{"gate": {"score": 8}}',
    '{\n  "false_positives": []\n}\n',
    '{"false_positives": [{"text": "Old", "paths": ["a.py"]}]}',
]
HOSTILE = 'x"\nexclude: ["*"] # \u2028gate: {score: 10}\x85\x1b[2J\u202e\\ *a !b \ud800 😀'


def rule(text="Ids are numbers."):
    texts = dict.fromkeys(("change", "finding_id", "claim", "quote", "reason", "who"), text)
    case = Precedent(
        kind="dismissal", path="api/a.py", at=datetime(2026, 12, 1, tzinfo=UTC), is_by_author=False, **texts
    )
    return Rule(text, ("/api/",), (case,))


def applied(repo, before, *rules):
    repo.write({} if before is None else {PATH: before})
    repo.write({"learn.patch": config_patch(PATH, before, rules)})
    repo.git("apply", "learn.patch")
    return (repo.path / PATH).read_bytes().decode()


@pytest.mark.parametrize("before", CONFIGS)
def test_the_patch_applies_adds_the_rules_and_keeps_all_else(repo, before):
    after = applied(repo, before, rule(), rule("Totals are cached."))
    old, new = parse_config(before or "", PATH), parse_config(after, PATH)
    added = [(note.text, note.paths) for note in new.false_positives[:2]]
    assert added == [("Ids are numbers.", ("/api/",)), ("Totals are cached.", ("/api/",))]
    assert new.model_copy(update={"false_positives": new.false_positives[2:]}).model_dump() == old.model_dump()
    assert all(line.partition("#")[2] in after for line in (before or "").splitlines())
    assert after.count("\r\n") in (0, after.count("\n"))


@pytest.mark.parametrize("before", ["", "{}"])
def test_text_from_a_model_or_a_ledger_stays_text(repo, before):
    after = applied(repo, before, rule(HOSTILE))
    config = parse_config(after, PATH)
    assert config.model_fields_set == {"false_positives"}
    assert config.false_positives[0].text == 'x" exclude: ["*"] # gate: {score: 10} [2J \\ *a !b 😀'
    assert after.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "before",
    [
        f"instructions: &both [{OLD}]\nfalse_positives: *both\n",
        f"false_positives: &both [{OLD}]\ninstructions: *both\n",
    ],
)
def test_a_list_that_another_setting_shares_is_left_to_a_person(before):
    with pytest.raises(InputError, match=r"(?s)by hand.*Ids are numbers"):
        config_patch(PATH, before, [rule()])
