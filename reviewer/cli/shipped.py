"""What `init` writes and advises, which `doctor` checks against."""

import re
from importlib.resources import files

from reviewer.config.reviewers import Reviewer

WORKFLOW_FOLDER = ".github/workflows"
WORKFLOWS = {"consensus-review": "workflow.yml", "consensus-review-expiry": "expiry.yml"}
PLACEHOLDER = re.compile(r"\bOWNER/consensus-review@v0\b")  # a release puts its own address in the templates

FREE_GEMINI_KEY = (
    "With a free Gemini key, Google may train on the code that you send, and people may read it. "
    "Use a paid key for private code."
)
PIN_THE_POLICY = "Pin it with @REF, a tag or a commit, so that a change there takes effect only when you choose."


def template(name: str) -> str:
    return (files("reviewer.cli") / "templates" / name).read_text(encoding="utf-8")


def may_have_free_key(reviewer: Reviewer) -> bool:
    return reviewer.provider == "gemini" and not reviewer.platform
