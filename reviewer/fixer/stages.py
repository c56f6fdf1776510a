"""Writer, review, fixer, fresh review: the order of the stages, each with a clean context."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from reviewer.chairman.findings import Finding
from reviewer.change.encoding import decode
from reviewer.config.models import limits
from reviewer.config.patterns import matcher
from reviewer.config.reviewers import Reviewer
from reviewer.config.settings import Config
from reviewer.errors import InputError
from reviewer.fixer.agent import Agent
from reviewer.fixer.briefs import REPORT_PATH, SPEC_PATH, brief, findings_report, starting_point
from reviewer.fixer.checkout import Checkout
from reviewer.fixer.deliverables import REPORTS
from reviewer.fixer.files import GuardedFiles, Masks
from reviewer.fixer.guard import Guard
from reviewer.fixer.model import Result, Round, Stage, Verification
from reviewer.fixer.tools import PAGE_BYTES
from reviewer.fixer.verdict import attempts, judge, to_fix
from reviewer.fixer.verify import Verifier
from reviewer.fixer.workspace import Workspace
from reviewer.panel.members import candidates, lacks_key
from reviewer.panel.panel import Panel
from reviewer.plan.context.guidance import CONVENTION_FILES
from reviewer.plan.selection import Selector
from reviewer.redaction.redactor import Redactor
from reviewer.report.model import Report
from reviewer.review import Job, review
from reviewer.verdict.overrides import Dismissal
from reviewer.verdict.prior import Prior
from reviewer.wording import some

# What agents and panels said in earlier runs, wherever it was put. No model is shown it, even once it is committed.
EARLIER_WORDS = (*(f"*-{name}.md" for name in REPORTS), "[0-9a-f]" * 64 + ".reply")


def choose_model(config: Config, environ: Mapping[str, str]) -> Reviewer:
    models, name = candidates(config), config.pipeline.agent
    if name is None:
        return min(models, key=lambda model: lacks_key(model, environ))
    for model in models:
        if model.name.lower() == name.lower():
            return model
    names = ", ".join(model.name for model in models)
    raise InputError(f"pipeline.agent is {name}, and no reviewer has that name. Choose one of {names}.")


class Stages:
    def __init__(
        self,
        job: Job,
        panel: Panel,
        model: Reviewer,
        *,
        checkout: Checkout | None = None,
        verifier: Verifier | None = None,
        private: Collection[str] = (),
        hidden: Collection[str] = (),
        read_only: Collection[str] = (),
    ) -> None:
        """No model is shown the `private` paths. `hidden` and `read_only` restrict only the agents."""
        private = (*EARLIER_WORDS, *("/" + re.sub(r"[\\*?[ ]", r"\\\g<0>", path) for path in private))
        config = job.config.model_copy(update={"exclude": (*job.config.exclude, *private)})
        self._job, self._panel, self._model = replace(job, config=config), panel, model
        self._verifier = verifier
        self._baseline: Verification | None = None
        self._is_private = matcher(private)
        self.workspace = Workspace(job.snapshot, checkout)
        self._masks = Masks(self.workspace, {*panel.secrets, *(verifier.secrets if verifier else ())})
        for data, path in verifier.linked_secret_files() if verifier else ():
            self._masks.learn_secret_file(data, path)
        # A file that is edited behind a filter such as git-crypt is here only in an older version.
        concealed = (file.path for file in job.snapshot.change.files if file.binary)
        self._guard = Guard(
            Selector(config.exclude, job.snapshot.trusted),
            hidden={*job.config_source.local_paths, *hidden, *concealed},
            read_only=read_only,
        )

    async def write(self) -> Stage:
        return await self._invoke("writer", {}, [file.path for file in self._job.snapshot.change.files])

    async def review(self) -> Report:
        """Of the whole change as it now stands. People's dismissals hold; no earlier review counts."""
        job = self._job
        snapshot = self.workspace.snapshot() if self.workspace.edits else job.snapshot
        untracked = tuple(path for path in snapshot.change.untracked if not self._is_private(path))
        snapshot = replace(snapshot, change=replace(snapshot.change, untracked=untracked))
        return await review(replace(job, snapshot=snapshot, prior=Prior()), self._panel)

    async def fix(self, report: Report) -> tuple[Round, ...]:
        dismissed = (Dismissal(finding, finding.dismissal) for finding in report.findings if finding.dismissal)
        self._job = replace(self._job, dismissals=(*self._job.dismissals, *dismissed))
        rounds: list[Round] = []
        while (findings := to_fix(report)) and len(rounds) < self._job.config.pipeline.max_rounds:
            fixer = await self._invoke("fixer", {REPORT_PATH: findings_report(findings)}, _code(report, findings))
            fresh = await self.review() if fixer.paths else None
            rounds.append(Round(fixer=fixer, attempts=attempts(findings, fixer, fresh), review=fresh))
            if fresh is None or self._panel.deadline.is_over():
                break
            report = fresh
        return tuple(rounds)

    def result(
        self, trigger: str, report: Report | None, rounds: Sequence[Round], writer: Stage | None = None
    ) -> tuple[Result, bytes]:
        """With the patch, which is empty if nothing changed or the run was interrupted."""
        patch = b"" if self._panel.interrupted else self.workspace.patch()
        changers = [stage for stage in (writer, *(round_.fixer for round_ in rounds)) if stage and stage.paths]
        verification = changers[-1].verifications[-1] if patch and self._verifier else None
        outcome, reason = judge(
            writer,
            report,
            rounds,
            verification,
            self._baseline,
            patched=bool(patch),
            interrupted=self._panel.interrupted,
        )
        result = Result(
            outcome=outcome,
            reason=reason,
            trigger=trigger,
            writer=writer,
            review=report,
            rounds=tuple(rounds),
            baseline=self._baseline,
            verification=verification,
            diff=self._masks.redact(decode(patch)),
            usage=self._panel.usage(),
        )
        deleted = [path for path, file in self.workspace.edits.items() if patch and file is None]
        warnings = [f"The patch deletes {some(deleted)}."] if deleted else []
        warnings += result.reviews[-1].warnings if result.reviews else ()
        return replace(result, warnings=tuple(warnings)), patch

    async def _invoke(self, role: str, documents: Mapping[str, str], code: Sequence[str]) -> Stage:
        job, verifier = self._job, self._verifier
        documents = {**documents, **({SPEC_PATH: job.spec} if job.spec else {})}
        readable = set(filter(self._guard.may_read, self.workspace.paths()))
        paths = brief(
            list(documents),
            [path for path in code if path in readable],
            [path for path in CONVENTION_FILES if path in readable],
            self._masks.redact(verifier.command) if verifier else None,
        )
        files = GuardedFiles(self.workspace, self._guard, Redactor(self._panel.secrets), self._masks, documents)
        if verifier and not self._baseline:
            self._panel.progress.note("Running the verify command before any edit")
            self._baseline = await self._verify()
        report = files.read(REPORT_PATH).text if REPORT_PATH in documents else ""
        start = starting_point(report, self._baseline, min(PAGE_BYTES, limits(self._model).context_tokens // 6))
        agent = Agent(self._panel, self.workspace, files, self._verify if verifier else None)
        return await agent.run(role, f"{paths}\n\n{start}".rstrip(), self._model, job.config.pipeline.max_steps)

    async def _verify(self) -> Verification:
        assert self._verifier
        return await self._verifier.run(
            lambda folder: self.workspace.copy_to(folder, self._is_private),
            self._masks.redact,
            self._panel.deadline.is_over,
        )


def _code(report: Report, findings: Sequence[Finding]) -> list[str]:
    """Those with findings first, since the list may be cut short."""
    named = [finding.path for finding in findings if finding.path]
    return list(dict.fromkeys([*named, *(file.path for file in report.files if file.status != "skipped")]))
