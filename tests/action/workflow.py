"""Enough of GitHub's expression language to start jobs as the shipped workflow would."""

import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
WORKFLOW = yaml.safe_load((ROOT / "examples/workflows/consensus-review.yml").read_text())
EXPIRY = yaml.safe_load((ROOT / "examples/workflows/consensus-review-expiry.yml").read_text())
JOBS = WORKFLOW["jobs"] | EXPIRY["jobs"]
EXAMPLES = [path for path in sorted(ROOT.glob("examples/workflows/*")) if "uses: OWNER/" in path.read_text()]
_TOKEN = re.compile(r"'[^']*'|!=|&&|\|\||!|\w+\(\)|[A-Za-z_][\w.-]*")
_WORDS = {"&&": " and ", "||": " or ", "!": " not ", "!=": "!=", "startsWith": "startsWith"}
_WORDS |= {"always()": "True", "cancelled()": "False", "hashFiles": "bool"}


def evaluate(expression, contexts):
    def look_up(path):
        value = contexts
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return True if isinstance(value, dict) else value

    def translate(match):
        return match[0] if match[0][0] == "'" else _WORDS.get(match[0], f"look_up({match[0]!r})")

    def starts_with(text, start):
        return (text or "").lower().startswith(start.lower())

    return eval(f"({_TOKEN.sub(translate, expression)})", {"look_up": look_up, "startsWith": starts_with})


def expand(text, contexts):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda match: str(evaluate(match[1], contexts) or ""), text)


def jobs_for(contexts):
    return {name: job for name, job in WORKFLOW["jobs"].items() if evaluate(job["if"], contexts)}


def our_step(job):
    (step,) = (step for step in job["steps"] if step["uses"].startswith("OWNER/consensus-review@"))
    return step


def inputs_of(job, contexts):
    return _inputs(our_step(job), contexts)


def steps_after(job, contexts, outputs, *, failed):
    """The inputs of each action that runs after ours, by its name."""
    ours = our_step(job)
    contexts = contexts | {"steps": {ours.get("id"): {"outputs": outputs}}}
    ran = {}
    for step in job["steps"][job["steps"].index(ours) + 1 :]:
        condition = step.get("if", "").removeprefix("${{").removesuffix("}}")
        runs_anyway = "always()" in condition or "cancelled()" in condition
        if (runs_anyway or not failed) and (not condition or evaluate(condition, contexts)):
            ran[step["uses"].partition("@")[0]] = _inputs(step, contexts)
    return ran


def _inputs(step, contexts):
    return {name: expand(str(value), contexts) for name, value in step["with"].items()}
