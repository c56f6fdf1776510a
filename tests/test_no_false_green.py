"""Whole reviews under random faults, judged by an account of the replies that is kept apart from the product's."""

import json
import random
import re
from collections import Counter, defaultdict

import pytest

from reviewer.agent import caller
from reviewer.config.load import parse_config
from reviewer.panel.panel import Panel
from reviewer.review import Job, review
from reviewer.terms import LENSES
from tests.fakes.scripted import HANG, Scripted, snapshot_of
from tests.fakes.vendors import Fail, Use

OUTAGES = ("rate_limit", "server", "early_end", "hang")
FAILURES = (*OUTAGES, "bad_key", "quota", "refused", "truncated", "overflow")
BAD_TEXT = ("prose", "cut", "malformed", "never_answers")
WRAPPINGS = ("{}", "```json\n{}\n```", '<think>\n{{"findings": []}}\n</think>\n{}')
BUGS = ("deadlock on shutdown", "overflowing counter", "unescaped markup", "leaked descriptor")
GENERAL = dict.fromkeys(("anthropic", "openai", "gemini"), LENSES)
PANELS = (
    GENERAL,
    GENERAL,
    {"openai": LENSES},
    {"anthropic": ("security",), "openai": LENSES[1:], "gemini": LENSES[1:]},
)


class Trial:
    """One review's settings, its dice, and what the models really said."""

    def __init__(self, seed):
        self.seed, self.random = seed, random.Random(seed)
        choose = self.random.choice
        self.panel = choose(PANELS)
        self.quorum = choose((1, 1, 2)) if self.panel is GENERAL else 1
        self.warn, self.minutes = choose((False, True)), choose((2, 20, 20))
        self.files = {f"f{n}.txt": f"the code of file {n}\n" * 18 for n in range(self.random.randint(1, 4))}
        self.fault_rate = choose((0, 0.1, 0.4, 0.9, 1))
        self.faults = self.random.sample((*FAILURES, *BAD_TEXT), choose((1, 2, 13)))
        self.lookup_rate = choose((0, 0.3, 0.8))
        self.bug_rate = choose((0, 0.1, 0.4))
        self.config = json.dumps(
            {
                "reviewers": [{"provider": n, "lenses": x, "timeout_seconds": 100} for n, x in self.panel.items()],
                "gate": {"quorum": self.quorum, "on_incomplete": "warn" if self.warn else "fail"},
                "budget": {"max_minutes": self.minutes},
                "chunk": {"max_bytes": 1000},
                "lookups": {"max_rounds": choose((1, 3)), "max_bytes": choose((700, 100_000))},
            }
        )
        self.answers = []

    def answer(self, reviewer, is_ruling, text, may_look_up):
        """A fault's name, or the model's text or tool calls, and a note of it."""
        fault = self.random.choice(self.faults) if self.random.random() < self.fault_rate else None
        if may_look_up and (fault == "never_answers" or (not fault and self.random.random() < self.lookup_rate)):
            fault = "looks_up"
        note = {"reviewer": reviewer, "fault": fault, "findings": [], "paths": [], "claim": None}
        self.answers.append(note)
        if is_ruling:
            note["claim"] = re.search(r"Title: (.*)", text)[1]
            note["ruling"] = self.random.choice(("confirmed", "refuted", "unsure"))
            note["quoted"] = self.random.random() < 0.5
            answer = {"ruling": note["ruling"], "quote": "the code of file" if note["quoted"] else "made up"}
            flawed = {"ruling": "maybe"}
        else:
            note["paths"] = [path for path in self.files if f"=== {path} (added" in text]
            note["findings"] = [self._finding(p) for p in note["paths"] if self.random.random() < self.bug_rate]
            answer = {"findings": note["findings"], "verdict": "yes"}
            flawed = {"findings": [*note["findings"], {"line": "somewhere"}]}
        if fault in FAILURES:
            return fault, None
        if fault in ("looks_up", "never_answers"):
            return None, [self._lookup() for _ in range(self.random.randint(1, 3))]
        bad = {"prose": "All is well.\n[ ] merge", "cut": json.dumps(answer)[:-2], "malformed": json.dumps(flawed)}
        return None, bad[fault] if fault else self.random.choice(WRAPPINGS).format(json.dumps(answer))

    def _lookup(self):
        path = self.random.choice([*self.files, "absent.txt", "../outside"])
        uses = (Use("read_file", path=path), Use("search", pattern="code"), Use("list_files", path=""), Use("approve"))
        return self.random.choice(uses)

    def _finding(self, path):
        bug = self.random.randrange(len(BUGS))
        path = path if self.random.random() < 0.85 else f"invented/{path}.bak"
        return {
            "path": path,
            "line": 1 + bug * 5,
            "priority": ("P0", "P1", "P1", "P2")[bug],
            "confidence": 5,
            "title": f"{BUGS[bug]} in {path}",
            "description": BUGS[bug],
        }

    def check(self, report):
        reviews = [note for note in self.answers if not note["claim"]]
        read = [note for note in reviews if note["fault"] in (None, "malformed")]
        said = {(note["reviewer"], f["title"], f["priority"], f["path"]) for note in read for f in note["findings"]}
        shown = {
            (s.reviewer, s.title, s.priority, s.unplaced_path or s.path)
            for finding in report.findings
            for s in finding.sources
        }
        assert shown == said, self.seed
        assert report.exit_code == (0 if report.green else 1 if report.outcome == "blocked" else 3), self.seed
        if not self.fault_rate:
            assert report.outcome != "incomplete", self.seed
        if report.green:
            unsettled = self._check_findings(said) + self._check_coverage(reviews)
            if unsettled:
                assert (report.outcome, self.warn) == ("incomplete", True), self.seed
                assert set(unsettled) <= {*OUTAGES, "no answer"}, self.seed
                assert set(self.faults) & set(OUTAGES), self.seed

    def _check_findings(self, said):
        """Nothing may block. Gives the faults that kept a deciding ruling from us."""
        agreeing, unsettled = defaultdict(set), []
        for reviewer, title, priority, _ in said:
            if priority != "P2":
                agreeing[title, priority].add(reviewer)
        for (title, priority), reviewers in agreeing.items():
            tries = [note for note in self.answers if note["claim"] == title]
            ruled = next((note for note in tries if not note["fault"]), None)
            assert len(reviewers) == 1, self.seed
            if priority == "P0":
                assert ruled and ruled["ruling"] == "refuted" and ruled["quoted"], self.seed
            elif ruled:
                assert ruled["ruling"] != "confirmed", self.seed
            else:
                # A conversation goes on after a lookup, and starts afresh after one that overflowed.
                last = {note["reviewer"]: note["fault"] for note in tries}
                faults = [note["fault"] for note in tries if note["fault"] not in ("looks_up", "overflow")]
                unsettled += [*faults, *(fault for fault in last.values() if fault != "looks_up")] or ["no answer"]
        return unsettled

    def _check_coverage(self, reviews):
        """Gives the faults that kept a file from its quorum."""
        last = {(note["reviewer"], path): note["fault"] for note in reviews for path in note["paths"]}
        unsettled = []
        for path in self.files:
            for lens in LENSES:
                faults = [last.get((name, path), "no answer") for name, lenses in self.panel.items() if lens in lenses]
                if faults.count(None) < self.quorum:
                    unsettled += filter(None, faults)
        return unsettled


@pytest.mark.parametrize("batch", range(4))
def test_two_thousand_reviews_under_random_faults(batch):
    seen, lookups = Counter(), 0
    for seed in range(batch * 500, (batch + 1) * 500):
        trial = Trial(seed)

        def respond(asked, trial=trial):
            fault, text = trial.answer(asked.reviewer, asked.is_ruling, asked.prompt.body, asked.may_look_up)
            return text or (HANG if fault == "hang" else ("server",) if fault == "early_end" else (fault,))

        # Answers take no time, so each is either delivered or a hang.
        script = Scripted(respond, seconds=0)
        report = script.review(trial.files, trial.config)
        assert script.elapsed <= trial.minutes * 60, seed
        trial.check(report)
        seen[report.outcome, report.green] += 1
        lookups += sum(len(reviewer.lookups) for reviewer in report.reviewers)
    assert lookups > 1000
    assert len(seen) == 4
    assert min(seen.values()) >= 5


def test_the_same_through_the_real_sdks(vendors, monkeypatch):
    monkeypatch.setattr(caller, "FIRST_BACKOFF_SECONDS", 0.001)
    outcomes = set()
    for seed in range(30):
        trial = Trial(seed)
        trial.faults = [fault for fault in trial.faults if fault != "hang"] or ["server"]  # it would take real time

        def respond(call, trial=trial):
            fault, text = trial.answer(
                call.vendor, call.kind == "ruling", call.user, bool(call.tools) and not call.must_answer
            )
            return text or Fail(fault)

        vendors.respond = respond
        job = Job(snapshot=snapshot_of(trial.files), config=parse_config(trial.config, "config.yaml"))
        panel = Panel(job.config, vendors.environ)
        report = panel.run(review(job, panel))
        trial.check(report)
        outcomes.add(report.outcome)
    assert outcomes == {"pass", "blocked", "incomplete"}
