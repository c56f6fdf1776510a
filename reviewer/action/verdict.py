"""From a review's report to the verdict that stands, given earlier blocks and the ledger."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from reviewer.action.history import History
from reviewer.action.trail import Earlier
from reviewer.action.waivers import Waivers
from reviewer.chairman.findings import Finding
from reviewer.change.model import FileChange
from reviewer.config.settings import Config, Gate
from reviewer.github.holds import ANY_FILE, HASH_LENGTH, OVERFLOW, Hold, condense, finding_hash
from reviewer.github.statuses import Kind, Status, short_hash
from reviewer.ledger.effects import with_bypass
from reviewer.report.headline import status_line
from reviewer.report.model import Report
from reviewer.terms import STATIC
from reviewer.verdict.decision import Block, Gap
from reviewer.verdict.gate import decide
from reviewer.verdict.memory import digest_of_all, dismiss


@dataclass(frozen=True, slots=True)
class Verdict:
    report: Report
    held: tuple[Hold, ...] = ()  # what blocked before, and no rule would block now

    def status(self, history: History, basis: str, packed: str) -> Status:
        """`packed` is the state that goes into the summary comment."""
        gate = self.report.gate
        kind: Kind = "tolerated" if gate.outcome == "incomplete" and gate.green else gate.outcome
        # Those held come first, since nothing else remembers them.
        holds = condense([*self.held, *(Hold.of(f, history.pull.head) for f in self.report.findings if f.blocking)])
        status = history.status(kind, status_line(self.report))
        score = self.report.score.value if self.report.score else None
        mark = replace(status.mark, blocking=holds, score=score, basis=basis, seal=short_hash(packed))
        return replace(status, mark=mark)


def settle(
    report: Report,
    gate: Gate,
    earlier: Sequence[Earlier],
    waivers: Waivers,
    files: Sequence[FileChange] = (),
    digests: Collection[str] = (),
) -> Verdict:
    """Decides again, with no model. `digests` tell which blocks of other commits still stand."""
    findings = [_dismissed_by_hash(f, waivers) for f in dismiss(report.findings, waivers.dismissals, files)]
    holds = tuple(block for block in report.gate.grounds.holds if block.rule != "earlier_block")
    grounds = replace(report.gate.grounds, holds=holds)
    decided, score, decision = decide(findings, grounds, gate)
    is_complete = grounds.answered and not grounds.gaps
    if held := condense(h for each in earlier for h in _held(each, decided, waivers, digests, is_complete)):
        ids = {hold.id for hold in held}
        findings = [replace(f, status="standing", dismissal=None, carried=True) if f.id in ids else f for f in findings]
        block = Block("earlier_block", _why(held), tuple(f.id for f in findings if f.id in ids))
        decided, score, decision = decide(findings, replace(grounds, holds=(*holds, block)), gate)
    shown = {finding.id for finding in decided}
    unseen = (
        f"{w.who} dismissed the earlier block `{name}`: {w.reason}"
        for name, w in waivers.by_id.items()
        if name not in shown
    )
    warnings = tuple(dict.fromkeys((*report.warnings, *unseen)))
    report = replace(report, gate=decision, score=score, findings=decided, warnings=warnings)
    return Verdict(with_bypass(report, waivers.bypass), held)


def standing_digests(report: Report, by_path: Mapping[str, str]) -> set[str]:
    """Those that a hold may have and still stand: of each file under review, and of all of them together."""
    skipped = {file.path for file in report.files if file.status == "skipped"}
    reviewed = {path: digest for path, digest in by_path.items() if path not in skipped}
    return {digest[:HASH_LENGTH] for digest in (ANY_FILE, digest_of_all(reviewed), *reviewed.values())}


def basis_of(report: Report, config: Config) -> str:
    """Two reviews of one commit with the same basis answer the same question."""
    unrelated = {"budget", "github", "pipeline"}
    return short_hash(f"{report.base} {config.model_dump_json(exclude=unrelated, exclude_defaults=True)}")


def with_gaps(report: Report, *gaps: Gap) -> Report:
    """In place of its own. It takes effect when the report is settled."""
    return replace(report, gate=replace(report.gate, grounds=replace(report.gate.grounds, gaps=gaps)))


def _dismissed_by_hash(finding: Finding, waivers: Waivers) -> Finding:
    waiver = waivers.by_hash.get((finding.id, finding_hash(finding)))
    return (
        replace(finding, status="dismissed", dismissal=waiver) if waiver and finding.status == "standing" else finding
    )


def _held(
    earlier: Earlier, findings: Sequence[Finding], waivers: Waivers, digests: Collection[str], is_complete: bool
) -> Iterator[Hold]:
    released = waivers.dismissed_since(earlier.records)
    if any(hold.id in released for hold in earlier.holds):
        # Findings can block only in company, so after a dismissal the gate decides anew on all that it can see.
        released |= {finding.id for finding in findings if finding.status == "standing"}
    released |= {finding.id for finding in findings if finding.blocking}
    if not earlier.is_of_this_commit:
        # The gate has weighed a carried finding with all its earlier evidence.
        released |= {f.id for f in findings if f.status == "refuted" or (f.carried and f.status == "standing")}
    for hold in earlier.holds:
        is_unchanged = earlier.is_of_this_commit or hold.digest in digests
        yields_to_models = hold.source == STATIC and is_complete
        if is_unchanged and hold.id not in released and not yields_to_models:
            yield hold


def _why(held: Sequence[Hold]) -> str:
    def origin(hold: Hold) -> str:
        if hold.id == OVERFLOW:
            return "findings too many to remember"
        return "static checks" if hold.source == STATIC else f"see the run that the status of `{hold.source}` links to"

    by_origin: dict[str, dict[str, None]] = {}
    for hold in held:
        by_origin.setdefault(origin(hold), {})[f"`{hold.id}`"] = None
    names = "; ".join(f"{', '.join(ids)} ({text})" for text, ids in by_origin.items())
    return f"An earlier review blocked this code for {names}. Push a fix, or comment `/review dismiss ID REASON`."
