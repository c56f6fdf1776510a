"""The ledger: writing records to a store, and what they grant."""

from collections.abc import Callable, Collection, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple, Protocol

from reviewer.chairman.findings import Finding
from reviewer.ledger.chain import Chain, decode
from reviewer.ledger.records import (
    BYPASS_LIFETIME,
    Likeness,
    Record,
    RecordKind,
    check_reason,
    current_time,
    new_trigger,
)
from reviewer.redaction.redactor import Redactor
from reviewer.verdict.decision import Score
from reviewer.verdict.overrides import Dismissal, Overrides
from reviewer.verdict.prior import BlockRef

CLOCK_SKEW = timedelta(minutes=5)


class Store(Protocol):
    @property
    def name(self) -> str: ...

    def read(self) -> bytes | None:
        """None while there is no ledger."""

    def update(self, change: Callable[[bytes | None], bytes | None]) -> None:
        """Stores what `change` makes of the latest content, unless that is None. It may be called more than once."""


class Written(NamedTuple):
    record: Record
    is_new: bool  # False: its trigger had a record already, and this is that one


class Ledger:
    """Reads its store once, at the first question. Raises LedgerError for one that is damaged or too new."""

    def __init__(self, store: Store, secrets: Collection[str] = ()) -> None:
        self._store = store
        self._redactor = Redactor(secrets)
        self._chain: Chain | None = None

    def refresh(self) -> None:
        """The next question reads the store again."""
        self._chain = None

    @property
    def records(self) -> tuple[Record, ...]:
        if self._chain is None:
            self._chain = decode(self._store.read(), self._store.name)
        return self._chain.records

    def of(self, pr: int | None) -> tuple[Record, ...]:
        return tuple(record for record in self.records if record.pr == pr)

    def bypass(self, pr: int | None, commit: str | None, now: datetime | None = None) -> Record | None:
        """The one in force."""
        return next((each for each in in_force(self.of(pr), now or current_time()) if each.commit == commit), None)

    def overrides(
        self, pr: int | None, commit: str | None, scope: str | None = None, author: str | None = None
    ) -> Overrides:
        """A pull request's at that head. With none, the dismissals are those made in `scope` or on `commit`."""
        records, bypass = self.of(pr), self.bypass(pr, commit)
        dismissals = (
            Dismissal(record.dismissed, record.waiver, position, same_commit=record.commit == commit)
            for position, record in enumerate(records)
            if record.kind == "dismissal" and (record.scope == scope or (commit and record.commit == commit))
        )
        return Overrides(
            bypass=bypass.waiver if bypass else None, dismissals=tuple(dismissals), records=len(records), author=author
        )

    def write(
        self,
        kind: RecordKind,
        *,
        who: str,
        reason: str,
        commit: str | None,
        pr: int | None = None,
        score: Score | None = None,
        finding: Finding | BlockRef | None = None,
        scope: str | None = None,
        trigger: str | None = None,
        now: datetime | None = None,
    ) -> Written:
        """Returns once the record is stored. A `trigger` never gets a second record."""
        at = now or current_time()
        record = Record(
            kind=kind,
            who=self._clean(who),
            reason=self._clean(check_reason(reason)),
            at=at,
            until=at + BYPASS_LIFETIME if kind == "bypass" else None,
            pr=pr,
            commit=commit,
            scope=scope,
            score=score.value if score else None,
            tier=score.tier if score else None,
            trigger=trigger or new_trigger(),
            finding_id=finding.id if finding else None,
            finding=Likeness.of(finding, self._clean) if isinstance(finding, Finding) else None,
            finding_hash=(finding.finding_hash or None) if isinstance(finding, BlockRef) else None,
        )
        chain, offered = Chain(), False

        def change(data: bytes | None) -> bytes | None:
            nonlocal chain, offered
            chain = decode(data, self._store.name)
            if any(other.trigger == record.trigger for other in chain.records):
                return None
            chain, offered = chain.with_record(record), True
            return chain.encode()

        self.refresh()
        self._store.update(change)
        self._chain = chain
        stored = next(other for other in chain.records if other.trigger == record.trigger)
        return Written(stored, offered and stored == record)

    def _clean(self, text: str) -> str:
        """The ledger is for ever, so a secret could never be taken out of it again."""
        return self._redactor.text(text.encode(errors="replace").decode())


def in_force(records: Iterable[Record], now: datetime) -> list[Record]:
    """Each commit's last bypass, unless it has run out or was revoked."""
    latest: dict[int | None, dict[str | None, Record]] = {}
    for record in records:
        bypasses = latest.setdefault(record.pr, {})
        if record.kind == "bypass":
            bypasses[record.commit] = record
        elif record.kind == "revocation" and record.pr is not None:
            bypasses.clear()  # whatever the commit, since an old head can come back
        elif record.kind == "revocation":
            bypasses.pop(record.commit, None)
    return [bypass for bypasses in latest.values() for bypass in bypasses.values() if _is_current(bypass, now)]


def _is_current(bypass: Record, now: datetime) -> bool:
    """Never for longer than the lifetime, whatever the record says."""
    return bypass.until is not None and now < bypass.until and -CLOCK_SKEW <= now - bypass.at < BYPASS_LIFETIME
