"""Plays a life through the rules and the real stores, with no git, no HTTP and no prompts."""

import hashlib
import itertools
from dataclasses import replace
from difflib import unified_diff
from functools import cache, lru_cache
from types import SimpleNamespace

from reviewer.action.check import RESTATED, Check
from reviewer.chairman.chairman import merge_replies
from reviewer.chairman.findings import Appeal, Claim, Ruling
from reviewer.chairman.replies import Failure, PanelMember, Replies, Reply
from reviewer.change.model import Change, FileChange, Hunk
from reviewer.config.gate import Gate
from reviewer.github.pull import PullRequest
from reviewer.ledger.records import Likeness
from reviewer.report.model import Report
from reviewer.terms import LENSES
from reviewer.verdict import appeals, incremental
from reviewer.verdict.coverage import coverage
from reviewer.verdict.decision import Grounds
from reviewer.verdict.ending import refutations_needed
from reviewer.verdict.overrides import Dismissal, Overrides
from reviewer.verdict.prior import Readings
from reviewer.verdict.reviewed_code import Edits, ReviewedCode
from reviewer.verdict.settle import due_for_recheck, due_for_ruling, settle
from reviewer.verdict.this_review import NoReview, ThisReview
from tests.builders import waiver
from tests.lives.driver import Driver, reported, text_of

GATE, WAIVER = Gate(), waiver()
PULL = PullRequest.from_json({"number": 1})


class ThroughSettle(Driver):
    """It is its own GitHub, as far as the stores ask."""

    def start(self, head, models, bugs):
        super().start(head, models, bugs)
        self.statuses, self.comment, self.head = {}, None, None
        self._commits, self._dismissals, self._ids = {}, (), itertools.count(1)
        self.move_to(head, ())

    def move_to(self, head, gone):
        for commit in (head, head.base):
            commit.sha = commit.sha or hashlib.sha1(b"%d" % next(self._ids)).hexdigest()
        self._before, self.head, self._commits[head.sha] = self.head.sha if self.head else "", head, head

    def fail(self, setup):
        self._setup = setup
        self._announce(self._check(self._before), NoReview("pending"))

    def review(self, trigger, setup, script):
        self._setup, self._calls = setup, 0
        check = self._check(self._before if trigger in ("push", "rerun") else "")
        prior, code = check.memory.load(with_comment=True), self._code()
        change = Change(files=code.files, base=self.head.base.sha)
        readings = incremental.unread(change, code.files, setup)
        earlier = incremental.read_earlier(
            Readings() if trigger == "command" else prior.readings, readings, has_spec=False
        )
        sent = tuple(file.path for file in code.files if file.path not in earlier)
        replies = self._replies(script, sent)
        covered = coverage(replies, lambda _: 1)
        findings = merge_replies(replies, code.files).findings if any(r.claims for r in replies.received) else ()
        review = ThisReview(
            findings=tuple(replace(finding, file_digest=code.digests.get(finding.path)) for finding in findings),
            grounds=Grounds(
                dispatched=len(self.vendors), answered=bool(replies.received or earlier), gaps=covered.gaps
            ),
            code=code,
            unread=frozenset(covered.unread),
            read_earlier=frozenset(earlier),
            validators=len(self.vendors) if setup.validator else None,
            basis=self._basis,
        )
        known = prior, check.overrides, GATE
        if setup.validator:
            rechecks = {block.id: self._recheck(block, review, script) for block in due_for_recheck(review, *known)}
            review = replace(review, rechecks=rechecks)
            rulings = {f.id: self._ruling("", script.first_ruling, f.quote) for f in due_for_ruling(review, *known)}
            review = replace(review, rulings=rulings)
        verdict = settle(review, *known)
        read = () if verdict.decision.gaps else code.old_paths
        self._publish(check, verdict, incremental.after_review(readings, earlier, read, code.commit))
        return self.seen(sent=set(sent), calls=self._calls, is_incomplete=bool(verdict.decision.gaps))

    def dismiss(self, name):
        check, prior, saved = self._saved()
        known = {block.id: block for earlier in prior.blocks for block in earlier.blocks if not block.fix}
        findings = (f for f in (*prior.findings, *prior.older) if f.status == "standing" and not f.fix)
        known |= {f.id: Likeness.of(f, str).as_finding(f.id) for f in findings if f.id == name}
        self._dismissals += (Dismissal(known[name], WAIVER, len(self._dismissals)),)
        check.overrides = self._overrides
        if saved:
            self._publish(check, check.settle(saved.as_review()), check.memory.comment.state.readings)
        else:
            self._announce(check, RESTATED)
        return self.seen()

    def appeal(self, name, script):
        check, prior, saved = self._saved()
        if not saved:
            return self.seen()
        verdict = check.settle(saved.as_review())
        findings = verdict.findings
        finding = next((finding for finding in findings if finding.id == name), None)
        if not finding or appeals.why_not_appealable(finding, prior.appeals.get(name), verdict.references):
            return self.seen()
        code, self._calls = self._code(), 0
        rulings = [self._ruling(model, *said) for model, said in zip(self.vendors, script.rulings, strict=True)]
        evidence = {
            r: code.standing(r.quote, finding, code.paths()) if r.ruling == "refuted" else None for r in rulings
        }
        check.appeal = appeals.decided(appeals.opened(finding, WAIVER.who), evidence, code.flagged(finding))
        if check.appeal.state == "void":
            self._announce(check, RESTATED)
        else:
            ruled = replace(finding, appeal=Appeal(by=WAIVER, won=check.appeal.state == "won"))
            review = replace(
                saved.as_review(), findings=tuple(ruled if f.id == name else f for f in findings), code=code
            )
            self._publish(check, check.settle(review), check.memory.comment.state.readings)
        return self.seen(calls=self._calls)

    # GitHub's API.

    def pages(self, path, **_):
        if path.startswith("commits/"):
            return self.statuses.get(path.split("/")[1], [])[::-1]
        return [{"id": 1, "body": self.comment}] if self.comment else []

    def request(self, _method, path, body, **_):
        status = body | {"id": next(self._ids), "created_at": "2000-01-01T00:00:00Z"}
        self.statuses.setdefault(path.removeprefix("statuses/"), []).append(status)
        return status

    # The steps of a run.

    @property
    def _overrides(self):
        return Overrides(dismissals=self._dismissals, records=len(self._dismissals))

    @property
    def _basis(self):
        return f"{self.head.base.sha[:7]}{self._setup.validator:d}{self._setup.instructions}"

    def _check(self, before=""):
        pull = replace(PULL, head=self.head.sha, base=self._setup.branch)
        check = Check(SimpleNamespace(client=self, warn=lambda _: None), pull, before)
        check.overrides, check.gate, check.statuses.author = self._overrides, GATE, "us"
        check.statuses.read()
        return check

    def _saved(self):
        check = self._check()
        prior = check.memory.load(with_comment=True)
        return check, prior, check.memory.report if prior.verdict and prior.verdict.basis == self._basis else None

    def _announce(self, check, run):
        check.statuses.post(check.status(check.settle(run)), "")

    def _publish(self, check, verdict, readings):
        for finding in verdict.findings:
            self.note(finding.id, finding.description)
        report = Report.of(verdict, label=str(next(self._ids)))
        packed = check.memory.pack(report, verdict, check.overrides.records, 0.0, readings)
        check.statuses.post(check.status(verdict, basis=self._basis, packed=packed), "")
        if not verdict.earlier:
            self.comment = f"<!-- consensus-review:summary {packed} -->"

    def _code(self):
        head = self.head

        @cache
        def edits_since(sha):
            old = commit if (commit := self._commits.get(sha)) and not commit.is_gone else head.base
            return Edits(_changes(old, head), _reader(old))

        files, paths = _changes(head.base, head), [file.path for file in head.files.values()]
        return ReviewedCode(
            commit=head.sha,
            files=files,
            redacted=files,
            read=_reader(head),
            paths=lambda: paths,
            edits_since=edits_since,
        )

    def _replies(self, script, sent):
        members = tuple(PanelMember(name, name, name, LENSES) for name in self.vendors)
        if not sent:
            return Replies(members=members, chunks=())
        self._calls += len(members)
        if script.is_outage:
            return Replies(
                members=members, chunks=(sent,), failures=[Failure(v, 0, "down", True) for v in self.vendors]
            )
        received = [
            Reply(
                reviewer=name,
                claims=[Claim(reviewer=name, **f) for f in reported(script, self.head, n) if f["path"] in sent],
            )
            for n, name in enumerate(self.vendors)
        ]
        return Replies(members=members, chunks=(sent,), received=received)

    def _recheck(self, block, review, script):
        """Models that can be reached are asked in turn, and a refutation that is no evidence is passed on as it is."""
        answers = [
            (name, *said) for name, said in zip(self.vendors, script.rulings, strict=True) if said[0] != "outage"
        ]
        return tuple(
            self._ruling(*each) for each in [*answers, ("", "outage", "")][: refutations_needed(block, review)]
        )

    def _ruling(self, model, ruling, quote):
        self._calls += 1
        is_outage = ruling == "outage"
        return Ruling(ruling="unavailable" if is_outage else ruling, quote=quote, validator=model, outage=is_outage)


def _reader(commit):
    files = {file.path: file for file in commit.files.values()}
    return lambda path: text_of(files[path]) if path in files else ""


def _changes(old, new):
    pairs = ((old.files.get(key), new.files.get(key)) for key in sorted(old.files | new.files))
    return tuple(_change(*pair) for pair in pairs if pair[0] != pair[1])


@lru_cache(maxsize=1000)
def _change(old, new):
    lines = list(unified_diff(old.lines if old else (), new.lines if new else (), n=100))[3:]
    kind = "added" if not old else "deleted" if not new else "modified" if old.path == new.path else "renamed"
    hunks = (Hunk(1, 1, "\n".join(lines)),) if lines else ()
    return FileChange(path=(new or old).path, old_path=old.path if kind == "renamed" else None, kind=kind, hunks=hunks)
