"""The project that the samples are about. They name its commits and digests, so not a byte of these may change."""

import subprocess

from tests.fakes.vendors import Fail

ORDERS = """\
def find_order(db, order_id):
    return db.execute("SELECT * FROM orders WHERE id = " + order_id).first()


def total(db, order_id):
    return find_order(db, order_id).total


def fetch_all(api):
    rows = []
    while True:
        rows += api.next_page()
"""
CONFIG = """\
reviewers:
  - {name: one, provider: openai, price: {input: 2, output: 8}}
  - {name: two, provider: openai, effort: low, price: {input: 1, output: 4}}
  - {name: guard, provider: openai, effort: high, lenses: [security], price: {input: 1, output: 4}}
gate: {score: 7.5, on_incomplete: warn}
chunk: {max_bytes: 1000}
exclude: [vendor/]
instructions: [{text: Money is counted in cents.}]
false_positives: [{text: The rate is a whole number on purpose., paths: [prices.py]}]
"""
KEYS = ("host", "port", "user", "mode", "path", "zone", "lang", "size", "tier", "salt", "seed")
SETTINGS = "".join(
    f"{key} = eval(environ['SHOP_{key.upper()}'])  # read once, when the server starts\n" for key in KEYS
)
STOCK = "def count(items):\n    return len(items)\n\n\ndef is_empty(items):\n    return not items\n"
# Each commit's parent, and the files that it writes or, with None, deletes.
COMMITS = {
    "main": (None, {".github/reviewer/config.yaml": CONFIG, "prices.py": "RATE = 20\n", "inventory.py": STOCK}),
    "feature": (
        "main",
        {
            "orders.py": ORDERS,
            "settings.py": SETTINGS,
            "inventory.py": None,
            "stock.py": STOCK + "# Counted at night.\n",
            "vendor/lib.py": "VERSION = 1\n",
        },
    ),
    "unrelated": ("feature", {"prices.py": "RATE = 21\n"}),
    "unrelated-again": ("unrelated", {"prices.py": "RATE = 22\n"}),
    "edited": ("feature", {"orders.py": "# Orders.\n" + ORDERS}),
}

INJECTION = {
    "path": "orders.py",
    "line": 1,
    "end_line": 2,
    "category": "security",
    "priority": "P0",
    "severity": 9.5,
    "confidence": 9,
    "title": "SQL injection",
    "description": "The identifier is concatenated into the SQL statement, so a caller can inject any query.",
    "impact": "Any customer can read all orders.",
    "quote": "\n".join(ORDERS.split("\n")[:2]),
    "remediation": "Pass the identifier as a parameter.",
    "suggestion": "\n".join(ORDERS.split("\n")[:2]).replace('id = " + order_id)', 'id = ?", (order_id,))'),
}
REWORDED = INJECTION | {"description": "A caller can inject any query: the identifier is concatenated into the SQL."}
NULL = {
    "path": "orders.py",
    "line": 6,
    "category": "correctness",
    "priority": "P1",
    "severity": 7.5,
    "confidence": 8,
    "title": "Missing null check in total",
    "description": "find_order returns None for an unknown id, and reading total from it raises AttributeError.",
    "quote": "return find_order(db, order_id).total",
}
ENDLESS = NULL | {
    "line": 11,
    "category": "reliability",
    "title": "Endless loop",
    "description": "Paging never stops, so memory runs out.",
    "quote": "while True:",
}
SLOW = NULL | {
    "path": "stock.py",
    "line": 6,
    "category": "performance",
    "priority": "P3",
    "severity": 2,
    "title": "Emptiness is not cached",
    "description": "Whether the stock list is empty is worked out again on every call.",
    "quote": "return not items",
    "preexisting": True,
}
ANALYSIS = {
    "path": "orders.py",
    "role": "Order lookup",
    "changes": "Adds three functions.",
    "data_flow": "From the route to the database.",
    "design_decisions": "Plain SQL.",
    "side_effects": "Reads the database.",
}


def build(repo):
    """Gives each commit's hash by its name, with `main` checked out."""
    stream = ""
    for name, (parent, files) in COMMITS.items():
        stream += f"reset refs/heads/{name}\ncommit refs/heads/{name}\n"
        stream += "committer test <test@example.invalid> 1798000000 +0000\ndata 6\nChange\n"
        stream += f"from refs/heads/{parent}\n" if parent else ""
        for path, text in files.items():
            stream += f"D {path}\n" if text is None else f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"
    subprocess.run(["git", "fast-import", "--quiet", "--force"], input=stream.encode(), cwd=repo.path, check=True)
    repo.git("reset", "-q", "--hard")
    return dict(zip(COMMITS, repo.git("rev-parse", *COMMITS).split(), strict=True))


def panel_says(*findings, lone=()):
    """Every reviewer reports `findings`, and only `two` reports `lone`. The validator refutes the endless loop."""

    def respond(call):
        if call.kind == "ruling":
            if ENDLESS["description"] in call.user:
                return {"ruling": "refuted", "reason": "The last page raises.", "quote": "rows += api.next_page()"}
            return {"ruling": "confirmed", "reason": "It fails as claimed.", "quote": NULL["quote"]}
        is_two = call.body["reasoning"]["effort"] == "low"
        said = [REWORDED if is_two and each is INJECTION else each for each in (*findings, *(lone if is_two else ()))]
        said = [each for each in said if each["quote"].split("\n")[0] in call.user]
        return {
            "findings": said,
            "summary": "Adds order lookup.",
            "strengths": ["Each function does one thing."],
            "recommendations": ["Add an index on the id."],
            "verdict": "no" if said else "yes",
            "verdict_reason": "See the findings." if said else "No defect found.",
            "file_analyses": [ANALYSIS],
        }

    return respond


FIRST_REVIEW = panel_says(INJECTION, NULL, SLOW, lone=[ENDLESS])


def thin_panel(call):
    """One reviewer is down, the validator disputes a shared finding, and an outage costs another its ruling."""
    is_guard = call.kind == "review" and call.body["reasoning"]["effort"] == "high"
    if is_guard or (call.kind == "ruling" and NULL["description"] in call.user):
        return Fail("server")
    return panel_says(ENDLESS, lone=[INJECTION, NULL])(call)
