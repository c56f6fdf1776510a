import json
import re
import shlex
from types import SimpleNamespace

import pytest
import yaml

from reviewer.cli import init, installed_from
from reviewer.cli.arguments import build_parser
from reviewer.cli.shipped import template
from reviewer.config.load import parse_config
from reviewer.config.settings import CONFIG_PATH
from tests.repos import Repo

SKILL = ".claude/skills/consensus-review/SKILL.md"
COMMIT = "0123456789abcdef0123456789abcdef01234567"


@pytest.fixture(autouse=True)
def install(monkeypatch):
    """Sets the record that pip keeps of where a package came from."""

    def record(**fields):
        distribution = SimpleNamespace(read_text=lambda name: json.dumps(fields) if fields else None)
        monkeypatch.setattr(installed_from, "distribution", lambda name: distribution)

    record()
    return record


def actions(repo):
    texts = [path.read_text() for path in (repo.path / ".github/workflows").iterdir()]
    return {name for name in re.findall(r"\buses: (\S+)", "".join(texts)) if not name.startswith("actions/")}


def config(repo):
    return parse_config((repo.path / CONFIG_PATH).read_text(), CONFIG_PATH)


@pytest.mark.parametrize("shipped", ["OWNER/consensus-review@v0", "upstream/gate@v2"])
def test_the_action_that_is_named_fills_every_job(command, repo, install, monkeypatch, shipped):
    install(url="https://github.com/other/gate", vcs_info={"commit_id": COMMIT})
    monkeypatch.setattr(init, "template", lambda name: template(name).replace("OWNER/consensus-review@v0", shipped))
    result = command("init", "--action", "acme/gate@v1.2")
    assert (result.code, actions(repo)) == (0, {"acme/gate@v1.2"})
    assert "replace" not in result.out


def test_naming_it_later_changes_only_the_placeholder(command, repo):
    command("init")
    path = repo.path / ".github/workflows/consensus-review.yml"
    edited = b"# ours\r\n" + path.read_bytes()
    path.write_bytes(edited)
    command("init", "--action", "acme/gate@v1")
    assert path.read_bytes() == edited.replace(b"OWNER/consensus-review@v0", b"acme/gate@v1")
    assert actions(repo) == {"acme/gate@v1"}


@pytest.mark.parametrize("text", ["acme/gate", "gate@v1", "OWNER/REPO@REF", "acme/gate@v1 # x", "acme/..@v1", ""])
def test_a_malformed_action_writes_nothing(command, repo, text):
    result = command("init", "--action", text)
    assert result.code == 2 and "is not OWNER/REPO@REF" in result.err
    assert not (repo.path / ".github").exists()


@pytest.mark.parametrize(
    ("url", "checkout", "action"),
    [
        ("https://github.com/acme/gate.git", {"commit_id": COMMIT, "requested_revision": "v1"}, "acme/gate@v1"),
        ("ssh://git@github.com/acme/gate", {"commit_id": COMMIT}, f"acme/gate@{COMMIT}"),
        ("https://github.com/acme/gate/archive/refs/tags/v1.2.tar.gz", {}, "acme/gate@v1.2"),
        ("https://github.com/acme/gate/releases/download/v1.2/gate-1.2-py3-none-any.whl", {}, "acme/gate@v1.2"),
        ("https://elsewhere.example/acme/gate.git", {"commit_id": COMMIT}, "OWNER/consensus-review@v0"),
        ("file:///no/such/folder", {}, "OWNER/consensus-review@v0"),
    ],
)
def test_by_default_it_is_where_the_package_came_from(command, repo, install, url, checkout, action):
    install(url=url, vcs_info=checkout)
    result = command("init")
    assert actions(repo) == {action}
    assert ("--action" in result.out) == action.startswith("OWNER")


def test_a_package_from_a_clone_came_from_its_remote(command, repo, install, tmp_path):
    clone = Repo(tmp_path / "my clone")
    commit = clone.commit()
    clone.git("remote", "add", "origin", "git@github.com:acme/gate.git")
    install(url=clone.path.as_uri(), dir_info={})
    command("init")
    assert actions(repo) == {f"acme/gate@{commit}"}


@pytest.mark.parametrize("flags", [(), ("--advisory",)])
def test_the_gate_is_enforced_unless_it_starts_advisory(command, repo, flags):
    command("init", *flags)
    assert config(repo).gate.enforce == (not flags)


def test_advisory_mode_is_not_claimed_for_a_config_that_was_kept(command, repo):
    repo.write({CONFIG_PATH: "# ours\n"})
    assert "add `enforce: false`" in command("init", "--advisory").out
    assert (repo.path / CONFIG_PATH).read_text() == "# ours\n"


def test_the_advice_in_the_config_works_once_uncommented(command, repo):
    assert "Pin it with @REF" in command("init", "--advisory").out
    assert config(repo).github.overrides.allow_author and config(repo).extends is None
    text = (repo.path / CONFIG_PATH).read_text()
    repo.write({CONFIG_PATH: re.sub(r"(?m)^# (?= *[a-z_]+:)", "", text)})
    assert not config(repo).github.overrides.allow_author and "@" in config(repo).extends


def test_a_misplaced_config_is_not_put_out_of_use_by_a_new_one(command, repo):
    repo.write({".github/reviewer.yaml": "exclude: [secrets/]"})
    result = command("init")
    assert result.code == 2 and ".github/reviewer.yaml" in result.err and not (repo.path / CONFIG_PATH).exists()


@pytest.mark.parametrize(("variable", "warns"), [("GEMINI_API_KEY", True), ("OPENAI_API_KEY", False)])
def test_a_gemini_key_brings_a_warning(command, variable, warns):
    assert ("Google may train" in command("init", environ={variable: "a-key"}).out) == warns


def test_the_skill_is_written_alone_and_never_over_an_edited_one(command, repo):
    repo.write({SKILL.replace(".claude", ".agents"): "ours"})
    assert command("init", "--agents").code == 0
    about = yaml.safe_load((repo.path / SKILL).read_text().split("---")[1])
    assert about["name"] == "consensus-review" and about["description"]
    assert (repo.path / SKILL.replace(".claude", ".agents")).read_text() == "ours"
    assert not (repo.path / ".github").exists()


def test_the_skills_command_gives_the_fields_that_it_names(command, repo):
    repo.commit({"README.md": "# Shop\n"})
    repo.write({"orders.py": "def total():\n    return undefined\n"})
    (line,) = re.findall(r"^ +reviewer (.*)", template("skill.md"), re.MULTILINE)
    build_parser().parse_args(shlex.split(line.replace("--untracked", "--staged")))
    report = command(*shlex.split(line)).json
    assert report["outcome"] == "blocked" and {"reason", "gaps"} <= report["gate"].keys()
    assert {(f["path"], f["line"] > 0) for f in report["findings"] if f["blocking"]} == {("orders.py", True)}
