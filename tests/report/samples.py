"""Whole reports, as a team would meet them."""

from dataclasses import replace

from reviewer.agent.usage import Spend, Usage
from reviewer.chairman.findings import Ruling
from reviewer.chairman.replies import ChunkVerdict, FileAnalysis, Lookup, Remark
from reviewer.plan.model import FileResult
from reviewer.providers.protocol import Tokens
from reviewer.report.model import Counts
from reviewer.verdict.decision import Block, Gap, Score
from tests.builders import claim, decision, finding, report, reviewer_result, waiver

BLOB = "https://github.com/OWNER/shop/blob/3f2a9c1"
DISMISS = "/review dismiss {id} REASON"
FILES = (
    FileResult(path="shop/orders.py", added=48, removed=6, status="reviewed"),
    FileResult(path="shop/stock.py", old_path="shop/inventory.py", added=9, removed=2, status="reviewed"),
    FileResult(path="uv.lock", added=120, removed=80, status="skipped", reason="lock file"),
    FileResult(path="logo.png", added=None, removed=None, status="skipped", reason="binary"),
)
USAGE = Usage(
    calls=7,
    cache_hits=1,
    tokens=Tokens(61_000, 7_400, 12_000),
    cost_usd=0.31,
    reviewers=(
        Spend(reviewer="claude", calls=3, tokens=Tokens(30_000, 4_000, 12_000), cost_usd=0.19),
        Spend(reviewer="gemini", calls=1, cache_hits=1, tokens=Tokens(9_000, 400), cost_usd=0.004),
        Spend(reviewer="gpt", calls=3, tokens=Tokens(22_000, 3_000), cost_usd=0.116),
    ),
    pull_request_cost_usd=0.84,
)
INJECTION = finding(
    blocking=True,
    ruling=Ruling(ruling="confirmed", reason="The route passes the id on unchecked.", validator="gemini"),
    sources=(
        claim(
            "claude",
            priority="P0",
            category="security",
            severity=9.5,
            end_line=44,
            title="SQL injection through `order_id`",
            description="`find_order` formats the id from the URL into its query, so `1 OR 1=1` returns every order.",
            impact="Any customer can read all orders.",
            quote='cursor.execute(f"SELECT * FROM orders WHERE id = {order_id}")',
            remediation="Pass the id as a parameter.",
            suggestion='cursor.execute("SELECT * FROM orders WHERE id = ?", (order_id,))',
        ),
        claim("gpt", description="The query is built from user input.", remediation="Use a placeholder."),
    ),
)
RACE = finding(
    by=("gemini",),
    path="shop/stock.py",
    line=17,
    category="reliability",
    title="Two refunds can both restock one item",
    description="The count is read and written back with no lock.",
    quote="item.count = item.count + 1",
    recurrence="repeated",
)
SLOW = finding(by=("gpt",), line=80, priority="P2", category="performance", title="One query per order line")
REFUTED = finding(
    line=7,
    title="Total may be negative",
    status="refuted",
    ruling=Ruling(ruling="refuted", reason="Line 5 rejects negative amounts.", quote="if amount < 0:", validator="gpt"),
)
DISMISSED = finding(
    line=9, title="Cache never expires", status="dismissed", dismissal=waiver(reason="Cleared on deploy")
)
OUTSIDE = finding(path="shop/legacy.py", priority="P2", title="Unused parameter", status="outside_change")


def blocked():
    findings = (INJECTION, RACE, SLOW, REFUTED, DISMISSED, OUTSIDE)
    verdicts = (ChunkVerdict(0, "no", "The injection must go first.", "Adds order lookup."),)
    return report(
        *findings,
        gate=decision(findings, reason="One finding blocks this change.", score=7.32),
        score=Score(7.32, "important", False),
        label="#12",
        base="a" * 40,
        head="3f2a9c1" + "0" * 33,
        warnings=("This change edits the review's config, which takes effect once it is merged.",),
        reviewers=(
            reviewer_result("claude", verdict="no", verdict_reason="The injection must go first.", verdicts=verdicts),
            reviewer_result("gemini", provider="gemini", verdict="with_fixes", verdict_reason="Refunds can race."),
            reviewer_result("gpt", provider="openai", verdict_reason="Small and well tested."),
        ),
        gone=(finding(line=3, title="Token is logged"),),
        counts=Counts(raised=7, merged=6, confirmed=1, filtered=1),
        strengths=(Remark("Each new route has a test.", ("claude", "gpt")),),
        recommendations=(Remark("Add an index on `orders.customer_id`.", ("gpt",)),),
        files=FILES,
        file_analyses=(
            FileAnalysis(path="shop/orders.py", reviewer="claude", role="Order lookup", changes="Adds `find_order`."),
            FileAnalysis(path="shop/stock.py", reviewer=None),
        ),
        usage=USAGE,
    )


def clean():
    return report(files=FILES, usage=USAGE, strengths=(Remark("Each new route has a test.", ("claude",)),))


def unanswered(*, outage=True, green=False, reasons=("timed out after 600 s", "HTTP 503", "rate limited")):
    gaps = (Gap("No reviewer answered for 2 files.", outage),)
    return report(
        gate=decision(gaps=gaps, reason="The change has not been reviewed.", green=green, score=None),
        score=None,
        reviewers=tuple(
            reviewer_result(name, reason=reason)
            for name, reason in zip(("claude", "gemini", "gpt"), reasons, strict=True)
        ),
        files=tuple(replace(file, status="failed", reason="no reviewer answered") for file in FILES[:2]),
        file_analyses=(FileAnalysis(path="shop/orders.py", reviewer=None),),
    )


def bypassed():
    return replace(blocked(), outcome="bypassed", bypass=waiver(until="2026-12-26T09:30:00Z"))


def saying(text):
    """A report with this text in every place that a pull request, a model, a vendor or a person can write to."""
    words = dict.fromkeys(("path", "title", "description", "impact", "quote", "remediation", "suggestion"), text)
    sources = (claim(text, **words), claim("gpt", description=text + "2", remediation=text + "2"))
    ruling = Ruling(ruling="refuted", reason=text, quote=text + "2", validator=text)
    by_hand = waiver(who=text, reason=text, at=text, until=text)
    base = finding(sources=sources, id=text, unplaced_path=text or "x", ruling=ruling, unavailable=(text,))
    findings = (
        replace(base, blocking=True, carried=True),
        base,
        replace(base, status="refuted"),
        replace(base, status="dismissed", dismissal=by_hand),
    )
    lookups = (Lookup(text, text),)
    blocks = (Block("p0", text + "1", (text,)), Block("invalid_config", text + "2"))
    return report(
        *findings,
        gate=decision(findings, reason=text, blocks=blocks, gaps=(text + "3",), notes=(text,)),
        bypass=by_hand,
        label=text,
        extends=(text,),
        warnings=(text + "4",),
        reviewers=(
            reviewer_result(text, model=text, status="partial", reason=text, verdict_reason=text, lookups=lookups),
        ),
        gone=(base,),
        strengths=(Remark(text, (text,)),),
        recommendations=(Remark(text, (text,)),),
        files=(FileResult(path=text, old_path=text + "2", status="failed", reason=text),),
        file_analyses=(FileAnalysis(path=text, reviewer=text + "2", role=text, changes=text),),
        usage=Usage(calls=1, reviewers=(Spend(reviewer=text),)),
    )


def huge(findings=5_000, files=20_000):
    """Worst first: a tenth of the findings block. Finding N is titled `Bug N.`"""
    made = [
        replace(INJECTION if n < findings // 10 else SLOW, id=f"{n:08x}", title=f"Bug {n}.") for n in range(findings)
    ]
    paths = [f"src/模块{n}.py" for n in range(files)]
    return replace(
        blocked(),
        findings=tuple(made),
        files=(*(FileResult(path=path, status="reviewed") for path in paths), *FILES),
        file_analyses=tuple(FileAnalysis(path=path, reviewer="gpt", role="A module.") for path in paths),
    )
