"""Which findings can be appealed, and what the panel's rulings come to."""

from collections.abc import Mapping, Sequence

from reviewer.chairman.findings import Finding, Ruling
from reviewer.verdict.prior import AppealRef, BlockRef, claim_hash


def why_not_appealable(finding: Finding, earlier: AppealRef | None, held: Sequence[BlockRef]) -> str | None:
    if earlier and earlier.state != "void":
        return f"`{finding.id}` has had its one appeal, by {earlier.who}. It can still be fixed or dismissed."
    if finding.status != "standing":
        return f"`{finding.id}` does not count, so it needs no appeal."
    if not finding.history and any(block.id == finding.id and not block.fix for block in held):
        return f"`{finding.id}` blocks for an earlier finding whose text is lost. It can only be fixed or dismissed."
    if finding.is_security_p0:
        return "A security P0 cannot be appealed. Fix it, or have a person dismiss it on the record."
    return None


def opened(finding: Finding, who: str) -> AppealRef:
    return AppealRef(finding.id, "open", claim_hash(finding), who)


def decided(appeal: AppealRef, evidence: Mapping[Ruling, str | None], quoted: str) -> AppealRef:
    """Won only if every model refutes the finding with code. Where that is open for want of a ruling, it is void."""
    if evidence and all(evidence.values()):
        code = "~".join(dict.fromkeys(filter(None, evidence.values())))
        return appeal._replace(state="won", code=code, quoted=quoted)
    is_lost = any(ruling.ruling != "unavailable" and not digest for ruling, digest in evidence.items())
    return appeal._replace(state="lost" if is_lost else "void")
