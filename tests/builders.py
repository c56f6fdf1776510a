"""Values for tests. Each builder takes any field of its type as a keyword, and fills in the rest to match."""

import hashlib

from reviewer.chairman.findings import Claim, Finding, Waiver
from reviewer.chairman.replies import ReviewerResult
from reviewer.plan.model import FileResult
from reviewer.report.model import Report
from reviewer.terms import LENSES
from reviewer.verdict.decision import Block, Decision, Gap, Grounds, Score

PANEL = ("claude", "gemini", "gpt")
SHARED_FIELDS = (
    *("path", "line", "end_line", "category", "priority", "title"),
    *("description", "impact", "quote", "remediation", "suggestion"),
)


def claim(reviewer="claude", **fields):
    defaults = {
        "path": "shop/orders.py",
        "line": 42,
        "priority": "P1",
        "severity": 8.0,
        "confidence": 8.0,
        "title": "Missing null check",
        "description": "`find_order` returns None for an unknown id, and its total is read at once.",
        "quote": "return find_order(order_id).total",
    }
    return Claim(reviewer=reviewer, **defaults | fields)


def finding(by=("claude",), **fields):
    """What the reviewers `by`, of a panel of three, agree on. Also takes a claim's fields, such as `severity`."""
    claimed = {name: value for name, value in fields.items() if name in Claim.__dataclass_fields__}
    own = {name: value for name, value in fields.items() if name in SHARED_FIELDS or name not in claimed}
    sources = fields.get("sources") or tuple(claim(name, **claimed) for name in by)
    lead = sources[0]
    names = {source.reviewer for source in sources}
    digest = hashlib.sha256(repr((lead.path, lead.line, lead.category, lead.title)).encode()).hexdigest()
    defaults = {name: getattr(lead, name) for name in SHARED_FIELDS} | {
        "id": digest[:8],
        "fingerprint": digest,
        "regression": any(source.regression for source in sources),
        "agreement": len(names),
        "dispatched": len(PANEL),
        "sources": sources,
        "did_not_identify": tuple(name for name in PANEL if name not in {*names, *fields.get("unavailable", ())}),
    }
    return Finding(**defaults | own)


def reviewer_result(name="claude", **fields):
    """A reviewer that answered, or, given a `reason`, one that did not."""
    defaults = {"provider": "anthropic", "model": f"{name}-1", "lenses": LENSES}
    defaults |= {"status": "unavailable"} if "reason" in fields else {"status": "ok", "verdict": "yes"}
    return ReviewerResult(name=name, **defaults | fields)


def waiver(**fields):
    return Waiver(**{"who": "maintainer", "reason": "Checkout is down", "at": "2026-12-25T09:30:00Z"} | fields)


def decision(findings=(), **fields):
    """Blocked if a finding is marked as blocking, else incomplete if there are `gaps`, else a pass."""
    gaps = tuple(Gap(gap) if isinstance(gap, str) else gap for gap in fields.pop("gaps", ()))
    ids = tuple(finding.id for finding in findings if finding.blocking)
    blocks = fields.pop("blocks", (Block("p1", "A P1 that two reviewers reported.", ids),) if ids else ())
    outcome = "blocked" if blocks else "incomplete" if gaps else "pass"
    defaults = {
        "outcome": outcome,
        "reason": (blocks or gaps)[0].text if blocks or gaps else "Nothing blocks this change.",
        "green": outcome == "pass",
        "mode": "findings",
        "score": 6.4 if ids else 0.0,
        "grounds": Grounds(dispatched=len(PANEL), gaps=gaps),
    }
    return Decision(blocks=blocks, gaps=gaps, **defaults | fields)


def report(*findings, gaps=(), **fields):
    """A review of one file by a panel of three, with these findings and the `decision` that follows."""
    findings = tuple(fields.pop("findings", findings))
    gate = fields.pop("gate", None) or decision(findings, gaps=gaps)
    defaults = {
        "outcome": "bypassed" if fields.get("bypass") else gate.outcome,
        "score": Score(6.4, "moderate", False) if findings else Score(0.0, "informational", False),
        "reviewers": tuple(reviewer_result(name) for name in PANEL),
        "files": (FileResult(path="shop/orders.py", added=12, removed=3, status="reviewed"),),
    }
    return Report(gate=gate, findings=findings, **defaults | fields)
