"""The samples, which release 0.1.0 wrote, and how today's output is held against them.

A sample is never edited: a test that fails here means that something which users have stored, or a program which they
have written, no longer works. Later releases may add fields, and may not remove or rename one. To pin a new format,
add its test and run it once with RECORD_SAMPLES=1, which writes only the samples that do not exist.
"""

import json
import os
from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")


def sample(name, today=None):
    path = SAMPLES / name
    if os.environ.get("RECORD_SAMPLES") and today is not None and not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_text(today if isinstance(today, str) else json.dumps(today, indent=1) + "\n")
    return path.read_text()


def sample_json(name, today=None):
    return json.loads(sample(name, today))


def fields(value, path=""):
    """The path of every field, such as `.findings[].id`."""
    if isinstance(value, dict):
        return {path}.union(*(fields(inner, f"{path}.{name}") for name, inner in value.items()))
    return {path}.union(*(fields(inner, f"{path}[]") for inner in value)) if isinstance(value, list) else {path}


def lost_fields(released, today):
    """For output whose values and list lengths follow from prompts and wording, which may change."""
    return sorted(path for path in fields(released) - fields(today) if not path.endswith("[]"))


def lost_values(released, today, *, may_differ=(), path=""):
    """Where `today` lacks what `released` holds. A field named in `may_differ` only has to be there."""
    if isinstance(released, dict) and isinstance(today, dict):
        lost = [f"{path}.{name} is missing" for name in released if name not in today]
        for name in sorted(released.keys() & today.keys() - set(may_differ)):
            lost += lost_values(released[name], today[name], may_differ=may_differ, path=f"{path}.{name}")
        return lost
    if isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        pairs = enumerate(zip(released, today, strict=True))
        return [each for i, pair in pairs for each in lost_values(*pair, may_differ=may_differ, path=f"{path}[{i}]")]
    return [] if released == today else [f"{path} was {released!r} and is {today!r}"]
