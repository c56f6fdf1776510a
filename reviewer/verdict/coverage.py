"""Who read what: the gaps that make a review incomplete, and the warnings for one that is merely thin."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from reviewer.chairman.findings import Finding
from reviewer.chairman.replies import Failure, Replies, ReviewerResult
from reviewer.terms import LENSES
from reviewer.verdict.decision import Gap
from reviewer.wording import count, some


@dataclass(frozen=True, slots=True)
class Coverage:
    gaps: tuple[Gap, ...]
    unread: Mapping[str, str]  # path to reason, for files that too few reviewers read


def coverage(replies: Replies, quorum_of: Callable[[str], int]) -> Coverage:
    by_quorum = defaultdict(set)
    for path in (path for paths in replies.chunks for path in paths):
        by_quorum[quorum_of(path)].add(path)
    total = sum(map(len, by_quorum.values()))
    parts = [_coverage(replies, quorum, paths, total) for quorum, paths in sorted(by_quorum.items())]
    unread = {path: reason for part in parts for path, reason in part.unread.items()}
    return Coverage(tuple(gap for part in parts for gap in part.gaps), unread)


def missing_reviewers(replies: Replies, results: Sequence[ReviewerResult]) -> Iterator[str]:
    """Warnings about the reviewers that did not answer everything."""
    absent = sorted(result.name for result in results if result.status == "unavailable")
    present, dispatched = len(results) - len(absent), len(results)
    if absent and not present:
        yield f"Failed review: 0/{dispatched} reviewers responded."
    elif absent:
        degree, advice = ("Limited", " Re-run for full coverage.") if present * 2 < dispatched else ("Partial", "")
        yield (
            f"{degree} review: {present}/{dispatched} reviewers responded; unavailable: {', '.join(absent)}. "
            f"Whatever only {'it' if len(absent) == 1 else 'they'} would have found is missing.{advice}"
        )
    for name in sorted(result.name for result in results if result.status == "partial"):
        missed = sorted({path for f in replies.failures if f.reviewer == name for path in replies.chunks[f.chunk]})
        yield f"Partial review: {name} gave no complete answer on {some(missed)}."


def uncounted(replies: Replies, findings: Sequence[Finding]) -> Iterator[str]:
    """Warnings about grave words that the gate does not count."""
    outside = [f for f in findings if f.status == "outside_change" and f.priority <= "P1"]
    if outside:
        places = some(list(dict.fromkeys(finding.path or "no file" for finding in outside)))
        yield f"Not counted, as outside the change: {count(len(outside), 'P0 or P1 finding')} ({places})."
    if bare := sorted({reply.reviewer for reply in replies.received if reply.verdict == "no" and not reply.claims}):
        yield f"Not counted, since it came without any finding: the verdict against merging of {', '.join(bare)}."


def _reasons(failures: Sequence[Failure]) -> str:
    """Each reason once, with those that need a person first."""
    names = defaultdict(set)
    for failure in failures:
        names[failure.outage, failure.reason].add(failure.reviewer)
    return "; ".join(f"{', '.join(sorted(who))}: {reason}" for (_, reason), who in sorted(names.items())[:5])


def _coverage(replies: Replies, quorum: int, files: set[str], total: int) -> Coverage:
    by_lens = {lens: {member.name for member in replies.members if lens in member.lenses} for lens in LENSES}
    by_lens = {lens: names for lens, names in by_lens.items() if names}
    failures = defaultdict(list)
    for failure in replies.failures:
        failures[failure.chunk].append(failure)

    unread: dict[str, str] = {}
    causes: list[Failure] = []
    short_lenses: set[str] = set()
    too_small = any(len(names) < quorum for names in by_lens.values())
    small_panel = f"gate.quorum is {quorum}, and the panel has fewer reviewers than that for a lens"
    for number, chunk in enumerate(replies.chunks):
        paths = [path for path in chunk if path in files]
        failed = {failure.reviewer for failure in failures[number]}
        if paths and (short := [lens for lens, names in by_lens.items() if len(names - failed) < quorum]):
            here = [failure for failure in failures[number] if any(failure.reviewer in by_lens[x] for x in short)]
            unread |= dict.fromkeys(paths, _reasons(here) or small_panel)
            causes += here
            short_lenses.update(short)
    if not unread:
        return Coverage((), {})

    scope = "The change" if len(unread) == total else f"{len(unread):,} of {count(total, 'file')}"
    lenses = "" if len(short_lenses) == len(by_lens) else f" {' or '.join(x for x in LENSES if x in short_lenses)}"
    lack = f"no{lenses} review" if quorum == 1 else f"fewer than {quorum}{lenses} reviews"
    why = small_panel if too_small else _reasons(causes)
    outage = not too_small and all(failure.outage for failure in causes)
    return Coverage((Gap(f"{scope} got {lack} ({why}).", outage),), unread)
