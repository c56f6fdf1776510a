"""A pull request's memory as a Prior: the statuses know what blocked, and the summary comment knows it in detail."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from reviewer.agent.usage import Usage
from reviewer.chairman.findings import Finding
from reviewer.github.client import Client, GitHubError
from reviewer.github.comments import Summary, find_summary, save_summary
from reviewer.github.memory.comment_state import CommentState, pack, unpack
from reviewer.github.memory.status_log import StatusLog
from reviewer.github.memory.status_state import StatusState, condense, short_hash
from reviewer.github.pull import PullRequest
from reviewer.github.threads import DISMISS_COMMAND
from reviewer.report.markdown import render_markdown
from reviewer.report.model import Report
from reviewer.verdict.code_text import file_of
from reviewer.verdict.prior import OVERFLOW, BlockRef, EarlierBlocks, Prior, Readings
from reviewer.verdict.settle import Verdict


@dataclass(frozen=True)
class StoredComment:
    summary: Summary | None = None
    state: CommentState | None = None  # only if it is known to be ours
    unverified: CommentState | None = None  # of this, nothing but the blocks is believed
    is_sealed: bool = False  # a status proves that it is ours


class Memory:
    def __init__(self, client: Client, pull: PullRequest, before: str, warn: Callable[[str], None]) -> None:
        self.statuses = StatusLog(client, pull, before, warn)
        self.comment = StoredComment()  # the latest, which is what gets replaced
        self._loaded = self.comment  # what this run builds on
        self._client = client
        self._pull = pull
        self._warn = warn

    def load(self, *, with_comment: bool) -> Prior:
        """An outage is raised: a review that has lost its memory could clear a block by silence."""
        if with_comment:
            self.read_comment()
        self._loaded = self.comment
        if before := self.statuses.head.before:  # for its appeals, even if this head has had a verdict before
            next(self.statuses.back_from(before))
        return self.prior()

    def read_comment(self) -> None:
        try:
            summary = find_summary(self._client, self._pull.number, self.statuses.author)
        except GitHubError as error:
            if not error.is_unavailable:
                raise
            self._warn(f"Earlier reviews could not be read. {error}")
            return
        state = unpack(summary.packed) if summary else None
        if summary is None:
            self.comment = StoredComment()
        elif state and not self.statuses.is_available:
            # The comment is all there is, and an edit of its findings could do no more than deleting it would.
            self.comment = StoredComment(summary, state)
        elif state and self.statuses.vouches_for(state.head, _seal(summary)):
            self.comment = StoredComment(summary, state, is_sealed=True)
        else:
            self.comment = StoredComment(summary, unverified=state)
            self._warn("The summary comment was edited, or no status vouches for it, so only its blocks count.")

    def status_prior(self) -> Prior:
        """What the statuses say, as they were last read."""
        log = self.statuses
        verdict = log.head.verdict(min(log.own, default=None))
        return Prior(verdict=verdict, is_running=log.head.is_running, rival=log.rival, appeals=log.appeals())

    def prior(self) -> Prior:
        """With the findings and blocks that `load` found."""
        blocks, state = tuple(self._blocks(self._loaded)), self._loaded.state
        prior = replace(self.status_prior(), blocks=blocks)
        if state is None:
            return prior
        findings, gone = (state.report.findings, state.report.gone) if state.report else ((), ())
        latest = {block.id: block for earlier in reversed(blocks) for block in earlier.blocks}
        return replace(
            prior,
            findings=tuple(_up_to_date(findings, latest)),
            commit=state.head,
            same_commit=self._is_current(state),
            older=tuple(_up_to_date((*state.others, *(finding for finding in gone if finding.fix)), latest)),
            readings=state.readings if self._loaded.is_sealed else Readings(),
        )

    @property
    def report(self) -> Report | None:
        """The review of this commit, if the comment holds it."""
        state = self.comment.state
        return state.report if state and self._is_current(state) else None

    @property
    def has_unpriced_calls(self) -> bool:
        return self.comment.state is not None and self.comment.state.has_unpriced_calls

    def spent_with(self, usage: Usage) -> float:
        before = self.comment.state.spent_usd if self.comment.state else 0.0
        return before + sum(spend.cost_usd or 0.0 for spend in usage.reviewers)

    def pack(self, report: Report, verdict: Verdict, records: int, spent_usd: float, readings: Readings) -> str:
        """A bypass is left out, so that it can come and go under one seal."""
        # What the review neither repeats nor finds gone stays, so that an incomplete one erases nothing.
        told = {finding.id for finding in (*verdict.findings, *verdict.gone)} | {b.id for b in verdict.references}
        earlier = self.comment.state.remembered if self.comment.state else ()
        state = CommentState(
            head=self._pull.head,
            base=self._pull.base,
            report=report.with_bypass(None),
            others=tuple(finding for finding in earlier if finding.id not in told and not finding.won_appeal),
            overflow=tuple(block.digest for block in condense(verdict.references) if block.id == OVERFLOW),
            records=records,
            spent_usd=spent_usd,
            has_unpriced_calls=report.usage.cost_usd is None or self.has_unpriced_calls,
            readings=readings,
        )
        return pack(state)

    def save_comment(self, shown: Report, packed: str | None = None, commented: Collection[str] = ()) -> None:
        """Without `packed`, it changes what an existing comment says and not what it remembers."""
        client, pull, existing = self._client, self._pull, self.comment.summary
        if not (packed := packed or (existing.packed if existing else None)):
            return
        blob_url = f"{client.web_url}/blob/{pull.head}"

        def render(room: int) -> str:
            return render_markdown(
                shown, max_bytes=room, blob_url=blob_url, dismiss_command=DISMISS_COMMAND, commented=commented
            )

        try:
            save_summary(client, pull.number, existing, packed, render)
        except GitHubError as error:
            if error.status != 404 and not error.is_outage:
                raise
            # Deleted meanwhile, or created although the answer was lost.
            save_summary(client, pull.number, find_summary(client, pull.number, self.statuses.author), packed, render)

    def _blocks(self, comment: StoredComment) -> Iterator[EarlierBlocks]:
        """Of the nearest verdicts, each of which has taken over what still stood of those before it."""
        state = comment.state or comment.unverified
        histories = list(self.statuses.back_from(self._pull.head))
        if state and not any(history.has_verdict for history in histories):
            histories += self.statuses.back_from(state.head)
        verdicts = ((number, stored, history) for history in histories for number, stored in history.last_verdicts)
        told: dict[str, BlockRef] = {}  # of each block, the latest word counts
        for _, stored, history in sorted(verdicts, key=lambda each: -each[0]):
            is_head = history.pull == self._pull
            same_commit = is_head and stored.base == short_hash(self._pull.base)
            blocks = tuple(block for block in _beside(comment, stored) if block.id not in told)
            told |= {block.id: block for block in blocks if block.id != OVERFLOW}
            yield EarlierBlocks(blocks, stored.records, same_commit, history.pull.head)
        if not state:
            lost = (history for history in histories if history.has_lost_block)
            yield from (EarlierBlocks((BlockRef(OVERFLOW),), 0, history.pull == self._pull) for history in lost)
            return
        unproven = comment.unverified.standing if comment.unverified else ()
        named = (BlockRef.of(f, state.head) for f in unproven if f.blocking and (f.id not in told or told[f.id].fix))
        blocks = (*map(BlockRef.overflow, state.overflow), *named)
        yield EarlierBlocks(blocks, state.records, self._is_current(state), state.head)

    def _is_current(self, state: CommentState) -> bool:
        return (state.head, state.base) == (self._pull.head, self._pull.base)


def _up_to_date(findings: Iterable[Finding], latest: Mapping[str, BlockRef]) -> Iterator[Finding]:
    """The comment may be behind, or an old one put back, so the statuses have the last word on a block."""
    for finding in findings:
        block = latest.get(finding.id)
        if block and (finding.fix or finding.blocking) and _contradicts(block, BlockRef.of(finding)):
            continue
        if block and block.judged and finding.history and not finding.history.judged.startswith(block.judged):
            yield replace(finding, history=replace(finding.history, judged=block.judged))
        else:
            yield finding


def _contradicts(latest: BlockRef, told: BlockRef) -> bool:
    has_moved = bool(latest.code and told.code) and file_of(latest.code) != file_of(told.code)
    return has_moved or latest.fix != told.fix


def _seal(summary: Summary) -> str:
    return short_hash(summary.packed)


def _beside(comment: StoredComment, stored: StatusState) -> tuple[BlockRef, ...]:
    """A comment has more room than the status that sealed it, so it has the last word on what overflowed."""
    if not (comment.summary and comment.state and stored.seal == _seal(comment.summary)):
        return stored.blocking
    told = {finding.id for finding in comment.state.standing}
    overflowed = {BlockRef.overflow(digest).digest for digest in comment.state.overflow}
    return tuple(b for b in stored.blocking if b.id != OVERFLOW and (b.id in told or b.digest not in overflowed))
