"""`--compare` shows what lookups are worth, with a model that sees the bug only in a file outside the change."""

import json
import re

import pytest

from tests.fakes.scripted import CONFIRMED, reply, said
from tests.fakes.vendor_formats.wire import Use

UNITS = "# The gateway takes whole cents.\n"
BEFORE, AFTER = "charge(total * 100)\n", "charge(total)\n"
BUG = "The gateway takes cents and now gets euros, so customers are charged a hundredth of the total."


def model(call):
    if call.kind == "ruling":
        return CONFIRMED
    if call.tools and not call.turn:
        return [Use("read_file", path="notes/gateway.cfg"), Use("read_file", path="pay.py", version="before")]
    is_seen = UNITS.strip() in "".join(call.results) and BEFORE.strip() in "".join(call.results)
    return reply(said(path="pay.py", line=1, description=BUG, quote=AFTER.strip())) if is_seen else reply()


@pytest.fixture
def compare(command, vendors, repo):
    def run(*flags):
        vendors.respond = model
        for name, lookups in (("with", True), ("without", False)):
            reviewer = {"provider": "openai", "lookups": lookups, "price": {"input": 10, "output": 0}}
            repo.write({f"{name}.yaml": json.dumps({"reviewers": [reviewer]})})
        configs = ("--config", "with.yaml", "--compare", "without.yaml", "--fresh")
        result = command("eval", "cases", *configs, *flags, environ=vendors.environ_for("openai"))
        assert result.code == 0, result.err
        return result

    return run


def test_on_cases_from_the_history(command, compare, repo, vendors):
    repo.commit({"pay.py": BEFORE, "notes/gateway.cfg": UNITS}, "Start")
    repo.commit({"pay.py": AFTER}, "Simplify the charge")
    repo.commit({"pay.py": BEFORE, "notes/gateway.cfg": "# Mended since.\n"}, f"Fix the amount\n\n{BUG}")
    assert command("eval", "cases", "--from-history").code == 0

    table = compare().out.partition("Compared on the 1 case")[2]
    for row in (r"with.yaml +without.yaml", r"Bugs found +1/1 +0/1", r"Buggy changes blocked +1/1 +0/1"):
        assert re.search(row, table), table
    assert re.search(r"Lookups +2 \(0\.\d KB\) +0\n", table)
    dearer, cheaper = map(float, re.search(r"Cost of a case +\$(\S+) +\$(\S+)", table).groups())
    assert dearer > cheaper > 0
    assert not any("Mended since" in call.text for call in vendors.calls)


def test_on_a_case_that_brings_its_own_files(compare, repo):
    patch = f"--- a/pay.py\n+++ b/pay.py\n@@ -1 +1 @@\n-{BEFORE}+{AFTER}"
    files = {"pay.py": BEFORE, "notes/gateway.cfg": UNITS}
    case = {"version": 1, "bugs": [{"at": "pay.py:1", "description": BUG}], "patch": patch, "files": files}
    repo.write({"cases/pay.yaml": json.dumps(case)})
    results = [panel["cases"][0] for panel in compare("--format", "json").json["panels"]]
    assert [(case["missed"], case["lookups"], case["lookup_bytes"] > 0) for case in results] == [
        ([], 2, True),
        ([0], 0, False),
    ]
