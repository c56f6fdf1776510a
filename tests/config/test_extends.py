"""`extends` at a terminal, seen through `reviewer config`."""

import re

import pytest

from reviewer.config.load import parse_config
from reviewer.config.settings import CONFIG_PATH
from reviewer.errors import InputError
from tests.fakes.scripted import ORDERS

BASE = ".github/reviewer/base.yaml"
SHARED = """\
reviewers: [{provider: anthropic}, {provider: gemini}]
gate: {score: 6, quorum: 2, paths: [{paths: [payments/], priority: P2}]}
exclude: [secrets/]
instructions: [text: Shared]
false_positives: [text: Known]
github: {overrides: {role: admin, people: [alice]}}
"""
OWN = """\
reviewers: [{provider: openai}]
gate: {quorum: 1, score: null, paths: [{paths: [labs/], priority: none}]}
exclude: [docs/]
instructions: [text: Own]
false_positives: []
github: {overrides: {people: [bob]}}
"""


@pytest.fixture
def settings(command, repo, signed_in):
    def run(files, *args):
        repo.write(files)
        result = command("config", "--format", "json", *args, environ=signed_in)
        assert result.code == 0, result.err
        return result.json["settings"]

    return run


@pytest.fixture
def refusal(command, repo, signed_in):
    def run(files, **environ):
        repo.write(files)
        result = command("config", environ=signed_in | environ)
        assert (result.code, result.out) == (2, "")
        return result.err

    return run


def test_mappings_merge_three_lists_add_up_and_the_others_replace(settings):
    assert settings({BASE: SHARED, CONFIG_PATH: f"extends: ./base.yaml\n{OWN}"}) == settings(
        {
            CONFIG_PATH: """
            reviewers: [{provider: openai}]
            gate: {score: 6, paths: [{paths: [labs/], priority: none}]}
            exclude: [secrets/, docs/]
            instructions: [text: Shared, text: Own]
            false_positives: [text: Known]
            github: {overrides: {role: admin, people: [bob]}}
            """
        }
    )


def test_each_setting_is_printed_with_its_file_and_line(command, repo, policy, signed_in):
    commit = policy.commit({CONFIG_PATH: SHARED})
    repo.write({CONFIG_PATH: f"extends: acme/policy\n{OWN}"})
    lines = re.sub(" +", " ", command("config", environ=signed_in).out).splitlines()
    assert lines[:2] == [f"# Read from {CONFIG_PATH}", f"# extends acme/policy/{CONFIG_PATH}@{commit}"]
    assert {
        f"gate.score: 6.0 # acme/policy/{CONFIG_PATH}:2",
        f"gate.quorum: 1 # {CONFIG_PATH}:3",
        'gate.mode: "findings" # default',
        f'exclude[0]: "secrets/" # acme/policy/{CONFIG_PATH}:3',
        f'exclude[1]: "docs/" # {CONFIG_PATH}:4',
        f'reviewers[0].provider: "openai" # {CONFIG_PATH}:2',
        'reviewers[0].name: "openai" # default',
    } <= set(lines)


def test_with_no_config_the_defaults_are_printed(command):
    assert command("config").out.startswith(f"# There is no {CONFIG_PATH}, so the defaults apply.")


def test_a_commits_settings_can_be_printed(settings, repo):
    repo.commit({CONFIG_PATH: "extends: ./base.yaml", BASE: "gate: {score: 3}"})
    assert settings({BASE: "gate: {score: 9}"}, "--base", "main")["gate"]["score"] == 3


@pytest.mark.parametrize(
    ("extends", "score"),
    [
        ("acme/policy", 2),
        ("Acme/Policy@v1", 1),
        ("acme/policy@{first}", 1),
        ("acme/policy@release/1", 1),
        ("acme/policy/teams/web.yaml", 4),
        ("acme/policy/teams/web.yaml@v1", 3),
    ],
)
def test_a_shared_file_and_its_own_local_files_come_from_one_commit(settings, policy, extends, score):
    usual = CONFIG_PATH.replace(".yaml", ".yml")
    first = policy.commit({usual: "gate: {score: 1}", "teams/web.yaml": "extends: ../all", "all": "gate: {score: 3}"})
    policy.git("tag", "v1")
    policy.git("branch", "release/1")
    policy.commit({usual: "gate: {score: 2}", "all": "gate: {score: 4}"})
    policy.git("branch", "-m", "trunk")
    files = {CONFIG_PATH: f"extends: {extends.format(first=first)}", "all": "gate: {score: 9}"}
    assert settings(files)["gate"]["score"] == score


def test_a_file_that_a_flag_names_extends_from_its_own_folder(settings, tmp_path):
    (tmp_path / "a.yaml").write_text("extends: ./b.yaml")
    (tmp_path / "b.yaml").write_text("gate: {score: 3}")
    assert settings({}, "--config", tmp_path / "a.yaml")["gate"]["score"] == 3


def chain(levels):
    links = {f".github/reviewer/{level}": f"extends: ./{level + 1}" for level in range(1, levels)}
    return {CONFIG_PATH: "extends: ./1", **links, f".github/reviewer/{levels}": "gate: {score: 3}"}


def test_five_levels_are_the_limit(settings, refusal):
    assert settings(chain(5))["gate"]["score"] == 3
    assert ".github/reviewer/5:1: extends ./6: more than 5 levels" in refusal(chain(6))


@pytest.mark.parametrize(
    ("extends", "base", "message"),
    [
        ("./other.yaml", "", ":1: extends ./other.yaml: .github/reviewer/other.yaml does not exist"),
        ("../../../outside.yaml", "", "../outside.yaml does not exist"),
        ("./base.yaml", bytes(range(256)), f"{BASE} cannot be read"),
        ("./config.yaml", "", f"cycle ({CONFIG_PATH} > {CONFIG_PATH})"),
        ("./base.yaml", "extends: ../reviewer/config.yaml", f"cycle ({CONFIG_PATH} > {BASE} > {CONFIG_PATH})"),
        ("./base.yaml", "\nexclude: secrets/", f"{BASE}:2: exclude: must be a list"),
        ("./base.yaml", "\ngate: {quorum: 2}", f"{BASE}:2: gate.quorum: can never be met"),
        ("acme/nowhere", "", "acme/nowhere cannot be read (GitHub answered 404)"),
        ("acme/policy@v9", "", "acme/policy@v9 cannot be read"),
        ("acme/policy", "", f"acme/policy/{CONFIG_PATH}@COMMIT does not exist"),
        ("acme/policy/binary", "", "acme/policy/binary is not a text file"),
        ("acme/policy/bad", "", "acme/policy/bad@COMMIT:1: gate.scroe: unknown key"),
        ("acme/policy/loop", "", "cycle"),
        ("acme/policy/escape", "", "does not exist"),
    ],
)
def test_what_cannot_be_followed_is_an_error_that_names_it(refusal, policy, tmp_path, extends, base, message):
    (tmp_path / "outside.yaml").write_text("")
    shared = {"bad": "gate: {scroe: 1}", "loop": "extends: acme/policy/loop@main", "escape": "extends: ../commits/main"}
    commit = policy.commit(shared | {"binary": bytes(range(256))})
    own = f"extends: {extends}\nexclude: [docs/]\nreviewers: [provider: openai]"
    assert message.replace("COMMIT", commit) in refusal({CONFIG_PATH: own, BASE: base})


@pytest.mark.parametrize(
    "text",
    ["base.yaml", "/a/b", "https://github.com/a/b", "a/b@", "a/b/../c", "a/..", "a/b@../c", "a/b@x?y", ".\\a", "''"],
)
def test_extends_has_two_forms(text):
    with pytest.raises(InputError, match=r"c\.yaml:1: extends: must be \./FILE or OWNER/REPO"):
        parse_config(f"extends: {text}", "c.yaml")


def test_only_a_private_repository_takes_a_token(refusal, command, policy, signed_in):
    policy.commit({CONFIG_PATH: SHARED})
    assert "set GH_TOKEN" in refusal({CONFIG_PATH: "extends: acme/policy"}, GH_TOKEN="")
    policy.is_public = True
    assert command("config", environ=signed_in | {"GH_TOKEN": ""}).code == 0


def test_a_review_takes_local_files_from_the_base_and_names_the_shared_commit(command, repo, policy, signed_in):
    commit = policy.commit({CONFIG_PATH: "exclude: [secrets/]"})
    repo.commit({CONFIG_PATH: "extends: ../../ci/base.yaml", "ci/base.yaml": "extends: acme/policy"})
    repo.git("checkout", "-qb", "feature")
    repo.commit({"ci/base.yaml": "exclude: [orders.py]", "orders.py": ORDERS, "secrets/a.py": ORDERS})
    report = command("run", "--format", "json", environ=signed_in).json
    assert [file["path"] for file in report["files"] if file["status"] == "skipped"] == ["secrets/a.py"]
    assert report["extends"] == [f"acme/policy/{CONFIG_PATH}@{commit}"]
    assert any("own settings (ci/base.yaml)" in warning for warning in report["warnings"])
