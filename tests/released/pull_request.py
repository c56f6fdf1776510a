"""Pull requests as the release left them on GitHub, and the events that led there."""

import base64
import json
import re
import zlib
from urllib.parse import parse_qsl

from tests.fakes.vendors import Fail
from tests.released import shop
from tests.released.stored import sample_json

INJECTION_ID, NULL_ID = "c139c36c", "54b98d9c"
EVALS = [
    shop.INJECTION | {"path": "settings.py", "line": n, "end_line": n, "quote": line, "suggestion": None}
    | {"title": key, "description": f"{key} {key}_a {key}_b {key}_c"}
    for n, (key, line) in enumerate(zip(shop.KEYS, shop.SETTINGS.splitlines(), strict=True), 1)
]  # fmt: skip

# For each state of the pull request: the state before it, and what happened then.
STEPS = {
    "blocked": (None, lambda pull: pull.open(shop.FIRST_REVIEW)),
    "partly-dismissed": ("blocked", lambda pull: pull.say(f"/review dismiss {INJECTION_ID} The id is a number")),
    "dismissed": ("partly-dismissed", lambda pull: pull.say(f"/review dismiss {NULL_ID} The route checks the id")),
    "carried": ("partly-dismissed", lambda pull: pull.push("unrelated")),
    "repeated": ("partly-dismissed", lambda pull: pull.push("edited", shop.panel_says(shop.REWORDED))),
    "incomplete": ("partly-dismissed", lambda pull: pull.push("edited", lambda _: Fail("refused"))),
    "failed": ("partly-dismissed", lambda pull: pull.push("unrelated", inputs={"max_cost_usd": "plenty"})),
    "bypassed": ("partly-dismissed", lambda pull: pull.say("/review bypass Checkout is down")),
    "revoked": ("bypassed", lambda pull: pull.say("/review revoke Rolled back instead")),
    "summary-lost": ("revoked", lambda pull: pull.review_without_summary()),
    "dismissed-by-hash": ("summary-lost", lambda pull: pull.say(f"/review dismiss {NULL_ID} The route checks the id")),
    "tolerated": (None, lambda pull: pull.open(lambda _: Fail("server"))),
    "thin": (None, lambda pull: pull.open(shop.thin_panel)),
    "overflowed": (None, lambda pull: pull.overflow()),
}


def released(name, today=None):
    """A sample holds only the stores that its step changed."""
    before = released(STEPS[name][0]) if STEPS[name][0] else {}
    changed = today and {store: value for store, value in today.items() if before.get(store) != value}
    return before | sample_json(f"pull-requests/{name}.json", changed)


def link_fields(status):
    return dict(parse_qsl(status["target_url"].partition("#")[2]))


def summary_state(stores):
    (packed,) = re.findall(r"\A<!-- consensus-review:summary (\S+) -->\n", stores["summary"])
    return json.loads(zlib.decompress(base64.b64decode(packed)))


class PullRequest:
    """Pull request 1 of the fake GitHub, in the named state. Reviewers are silent unless an event says otherwise."""

    def __init__(self, project, state, **other_stores):
        self.project, self.github = project, project.github
        self.commits = shop.build(self.github.repo)
        self.github.open_pull("feature")
        project.vendors.respond = shop.panel_says()
        self._runs = 100 * (list(STEPS).index(state) + 1) if state else 0  # the ledger takes one record for each run
        if state:
            self._restore(released(state) | other_stores)

    def open(self, respond):
        self.project.vendors.respond = respond
        return self.project.pull_event("opened", **self._run())

    def push(self, commit, respond=None, **options):
        before = self.project.head()
        self._move_to(self.commits[commit])
        self.project.vendors.respond = respond or shop.panel_says()
        return self.project.pull_event("synchronize", extra={"before": before}, **options, **self._run())

    def say(self, command):
        return self.project.comment(command, **self._run())

    def review_without_summary(self, respond=None):
        self.github.comments.clear()
        self.project.vendors.respond = respond or shop.panel_says()
        return self.say("/review")

    def overflow(self):
        """More blocks than a status can name."""
        self.open(shop.panel_says(*EVALS))
        self.github.threads.clear()
        return self.review_without_summary()

    @property
    def stores(self):
        names = ("context", "state", "description", "target_url")
        return {
            "head": self.project.head(),
            "statuses": {
                commit: [{name: status[name] for name in names} for status in statuses]
                for commit, statuses in self.github.statuses.items()
            },
            "summary": self.project.summaries[0]["body"],
            "threads": [
                {name: thread[name] for name in ("path", "line", "side", "body", "resolved")}
                for thread in self.github.threads
            ],
            "ledger": (self.project.branch.content or b"").decode(),
        }

    def _restore(self, stores):
        assert stores["head"] in self.commits.values()
        self._move_to(stores["head"])
        bot = "github-actions[bot]"
        for commit, statuses in stores["statuses"].items():
            for status in statuses:
                self.github.add_status(commit, bot, **status)
        if stores["summary"]:
            self.github.add_comment(1, bot, stores["summary"])
        for number, thread in enumerate(stores["threads"]):
            self.github.threads.append({"id": f"PRRT_{number}", "pull": 1, "author": bot, **thread})
        if stores["ledger"]:
            self.project.branch.push(stores["ledger"].encode())

    def _move_to(self, commit):
        self.github.repo.git("update-ref", "refs/heads/feature", commit)
        self.github.move_head(1, commit)

    def _run(self):
        self._runs += 1
        return {"environ": {"GITHUB_RUN_ID": str(self._runs)}}
