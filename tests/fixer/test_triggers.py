import pytest

from reviewer.change.model import Change, FileChange, Snapshot
from reviewer.config.settings import Config
from reviewer.fixer.triggers import find_trigger
from reviewer.review import Job
from tests.builders import finding
from tests.fakes.scripted import MemoryTree


def trigger(paths, spec=None, category="correctness"):
    """A path that starts with + is added."""
    files = tuple(FileChange(path=p.lstrip("+"), kind="added" if p[0] == "+" else "modified") for p in paths.split())
    job = Job(snapshot=Snapshot(Change(files=files), MemoryTree(), MemoryTree()), config=Config(), spec=spec)
    return find_trigger(job, [finding(category=category)])


@pytest.mark.parametrize(
    ("paths", "applies", "reason"),
    [
        ("a.py b.py c.py", False, "no trigger holds"),
        ("a.py b.py c.py d.py", True, "more than 3 files (4)"),
        ("+app/go.mod +app/main.go", True, "new foundation (app/go.mod)"),
        ("packages/ui/a.ts b.ts", True, "shared package (packages/ui/a.ts)"),
        ("packages/ui/a.ts", False, "exempt: a change to a single file"),
        ("a.md b.md c.md d.rst", False, "exempt: only documentation changed"),
        ("a.yaml b.toml c.ini Dockerfile", False, "exempt: only configuration changed"),
        ("package.json yarn.lock go.mod go.sum requirements.txt", False, "exempt: only dependencies changed"),
        ("auth/login.py", True, "security-sensitive change (auth/login.py)"),
        ("config/payments.yaml", True, "security-sensitive change (config/payments.yaml)"),
    ],
)
def test_triggers_and_exemptions(paths, applies, reason):
    assert trigger(paths) == (applies, reason)


def test_opting_in_and_a_security_finding_outrank_the_exemptions():
    assert trigger("a.md", spec="---\nreview_pipeline: true\n---\n").reason.startswith("opted in")
    assert not trigger("a.md", spec="review_pipeline: false").applies
    assert trigger("a.py", category="security").applies
