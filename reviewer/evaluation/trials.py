"""Has one panel review every case."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass

from reviewer.agent.progress import Progress
from reviewer.chairman.findings import Finding
from reviewer.chairman.replies import Lookup
from reviewer.config.settings import Config
from reviewer.evaluation.cases import Case
from reviewer.evaluation.snapshots import open_case
from reviewer.panel.panel import Panel
from reviewer.report.model import Report
from reviewer.review import Job, review

# Few enough that a case seldom waits behind the others' calls, so that its time is that of a review.
CASES_AT_ONCE = 4


@dataclass(frozen=True, slots=True)
class Trial:
    name: str
    case: Case
    report: Report | None  # None: interrupted before it began
    seconds: float = 0.0

    @property
    def findings(self) -> list[Finding]:
        """All that are about the change, refuted ones too."""
        findings = self.report.findings if self.report else ()
        return [finding for finding in findings if finding.status != "outside_change"]

    @property
    def answered(self) -> frozenset[str]:
        """The reviewers that read the whole change."""
        results = self.report.reviewers if self.report else ()
        return frozenset(result.name for result in results if result.status == "ok")

    @property
    def lookups(self) -> list[Lookup]:
        return [lookup for result in (self.report.reviewers if self.report else ()) for lookup in result.lookups]

    @property
    def problem(self) -> str | None:
        """Why this is not the whole panel's work. Its silence would then count as a miss, or as a clean pass."""
        if self.report is None:
            return "interrupted"
        if not self.report.reviewers:
            return "every file of the change is skipped"
        if failed := [result for result in self.report.reviewers if result.status != "ok"]:
            return "; ".join(f"{result.name}: {result.reason}" for result in failed)
        for finding in self.report.findings:
            if finding.ruling and finding.ruling.ruling == "unavailable":
                return f"no validator ruled ({finding.ruling.reason})"
        return next((gap.text for gap in self.report.gate.gaps), None)


async def try_cases(cases: Mapping[str, Case], config: Config, panel: Panel, progress: Progress) -> list[Trial]:
    """The panel's budget, in dollars and in minutes, is for all the cases together."""
    room = asyncio.Semaphore(CASES_AT_ONCE)

    async def try_case(name: str, case: Case) -> Trial:
        async with room:
            if panel.interrupted:
                return Trial(name, case, None)
            started = time.monotonic()
            with open_case(case, name) as snapshot:
                report = await review(Job(snapshot=snapshot, config=config), panel)
        trial = Trial(name, case, report, time.monotonic() - started)
        progress.advance(f"{name}: {trial.problem or report.outcome}")
        return trial

    progress.begin("Reviewing", len(cases))
    return await asyncio.gather(*(try_case(name, case) for name, case in cases.items()))
