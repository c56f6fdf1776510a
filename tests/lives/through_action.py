"""Plays a life through the real Action, with git, the SDKs, and the fakes of GitHub and the vendors."""

import json
import re

from reviewer.config.settings import CONFIG_PATH
from tests.fakes.scripted import reply
from tests.fakes.vendors import Fail
from tests.lives.driver import Driver, reported, text_of
from tests.lives.world import Setup

ARGUMENT = "It is checked elsewhere"
BRANCHES = ("main", "release")


class ThroughAction(Driver):
    def __init__(self, project):
        self.project, self.github, self.repo = project, project.github, project.github.repo
        self.statuses = self.github.statuses

    def start(self, head, models, bugs):
        super().start(head, models, bugs)
        self.head, self._setup, self._bases = None, Setup(), []
        self.move_to(head, ())
        self.github.open_pull("feature")

    def move_to(self, head, gone):
        if not head.base.sha:
            self._commit(head.base, head.base.base)
            self._bases.append(head.base.sha)
            self._write_base()
        if not head.sha:
            self._commit(head, head.base)
        self._before, self.head = self.head and self.head.sha, head
        self.repo.git("update-ref", "refs/heads/feature", head.sha)
        if self.github.pulls:
            self.github.move_head(1, head.sha)
        if gone:
            for commit in gone:
                self.repo.git("update-ref", "-d", f"refs/keep/{commit.sha}")
            self.repo.git("reflog", "expire", "--expire=now", "--all")
            self.repo.git("gc", "--quiet", "--prune=now")

    def fail(self, setup):
        self._configure(setup)
        self.project.pull_event("synchronize", extra={"before": self._before}, inputs={"fresh": "maybe"})

    def review(self, trigger, setup, script):
        project, keys = self.project, {"keys": self.vendors}
        self._configure(setup)
        self._follow(script)
        if trigger == "rerun":
            run = project.rerun(self._run)
        elif trigger == "command":
            run = project.comment("/review", **keys)
        elif trigger == "retarget":
            run = project.retarget(setup.branch, **keys)
        else:
            event = {"action": "synchronize", "extra": {"before": self._before}} if trigger == "push" else {}
            run = self._run = project.pull_event(**event, **keys)
        for finding in run.report["findings"]:
            self.note(finding["id"], finding["description"])
        sent = {path for call in project.vendors.calls if call.kind == "review" for path in _sent(call)}
        return self.seen(sent=sent, calls=len(project.vendors.calls), is_incomplete=bool(run.report["gate"]["gaps"]))

    def dismiss(self, name):
        self.project.comment(f"/review dismiss {name} It is meant that way")
        return self.seen()

    def appeal(self, name, script):
        self._follow(script)
        self.project.comment(f"/review appeal {name} {ARGUMENT}", keys=self.vendors)
        return self.seen(calls=len({call.vendor for call in self.project.vendors.calls}))

    @property
    def comment(self):
        return next((comment["body"].partition("\n")[0] for comment in self.project.summaries), None)

    @comment.setter
    def comment(self, body):
        (comment,) = self.project.summaries
        if body is None:
            self.github.comments.remove(comment)
        else:
            self.github.edit_comment(comment, body)

    def _follow(self, script):
        def respond(call):
            model = self.vendors.index(call.vendor)
            if call.kind == "review":
                findings = (each for each in reported(script, self.head, model) if each["path"] in _sent(call))
                return Fail("server") if script.is_outage else reply(*findings)
            if ARGUMENT in call.user or "What changed since" in call.user:
                ruling, quote = script.rulings[model]
            else:
                ruling = script.first_ruling
                quote = next(bug.quote for bug in self._bugs.values() if bug.description in call.user)
            return Fail("server") if ruling == "outage" else {"ruling": ruling, "reason": "So it is.", "quote": quote}

        self.project.vendors.respond = respond
        self.project.vendors.calls.clear()

    def _commit(self, commit, parent):
        self.repo.git("checkout", "-q", "--detach", parent.sha if parent else "main")
        files = {file.path: None for file in (parent.files.values() if parent else ())}
        # A renamed file gains a blank line, since one that only moves has nothing to review.
        files |= {f.path: text_of(f) + "\n" * (not f.path.startswith(f"{key}.")) for key, f in commit.files.items()}
        commit.sha = self.repo.commit(files, f"commit {id(commit)}")
        self.repo.git("update-ref", f"refs/keep/{commit.sha}", commit.sha)

    def _configure(self, setup):
        if setup != self._setup:
            self._setup = setup
            self._write_base()

    def _write_base(self):
        """Both branches get every merge base, and the config on top."""
        settings = {"validator": {"enabled": self._setup.validator}, "exclude": [f"{self._setup.instructions}.tmp"]}
        self.repo.git("checkout", "-q", "--detach", self._bases[-1])
        self.repo.git("merge", "-q", "--no-edit", *self._bases)
        tip = self.repo.commit({CONFIG_PATH: json.dumps(settings)})
        for branch in BRANCHES:
            self.repo.git("update-ref", f"refs/heads/{branch}", tip)


def _sent(call):
    return re.findall(r"^=== (\S+) \((?:added|modified|renamed)", call.user, re.M)
