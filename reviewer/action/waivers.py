"""What the ledger says about one pull request at its head commit."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reviewer.chairman.findings import Dismissal, Waiver
from reviewer.github.pull import PullRequest
from reviewer.ledger.ledger import Ledger


@dataclass(frozen=True, kw_only=True)
class Waivers:
    records: int = 0  # of this pull request
    bypass: Waiver | None = None  # in force now
    dismissals: tuple[Dismissal, ...] = ()
    by_id: Mapping[str, Waiver] = field(default_factory=dict)  # dismissed on this commit with nothing known but the id
    by_hash: Mapping[tuple[str | None, str], Waiver] = field(default_factory=dict)  # the same, by id and finding_hash
    positions: Mapping[str, int] = field(default_factory=dict)  # each dismissed id's last place among the records

    @classmethod
    def read(cls, ledger: Ledger, pull: PullRequest) -> "Waivers":
        records, bypass = ledger.of(pull.number), ledger.bypass(pull.number, pull.head)
        return cls(
            records=len(records),
            bypass=bypass.waiver if bypass else None,
            dismissals=ledger.dismissals(pull.number),
            by_id={r.finding_id: r.waiver for r in records if r.finding_id and not r.finding and r.commit == pull.head},
            by_hash={(r.finding_id, r.finding_hash): r.waiver for r in records if r.finding_hash},
            positions={record.finding_id: index for index, record in enumerate(records) if record.finding_id},
        )

    def dismissed_since(self, records: int) -> set[str]:
        return {name for name, position in self.positions.items() if position >= records}
