"""The bytes of BYPASS-AUDIT.json: a chain of records, each of which holds the hash of the one before."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from reviewer.errors import InputError
from reviewer.ledger.records import Record

FILE_NAME = "BYPASS-AUDIT.json"
VERSION = 1

_OWN_KEYS = ("version", "records", "count", "head")
_ENDING = re.compile(rb'\n  \],\n  "count": \d+,\n  "head": "\w+"\n\}\n')


class LedgerError(InputError):
    """The ledger cannot be used, so it grants nothing."""


class DamagedLedger(LedgerError):
    def __init__(self, name: str, problem: str) -> None:
        super().__init__(
            f"The ledger {name} is damaged: {problem}. It grants nothing, and takes no record until it is restored."
        )
        self.problem = problem


@dataclass(frozen=True)
class Chain:
    """`stored` and `extras` are kept as they were read, so that what a later release added is written back whole."""

    records: tuple[Record, ...] = ()
    stored: tuple[dict[str, Any], ...] = ()
    extras: dict[str, Any] = field(default_factory=dict)

    @property
    def head(self) -> str | None:
        return self.stored[-1]["hash"] if self.stored else None

    def with_record(self, record: Record) -> "Chain":
        fields = record.model_dump(mode="json", exclude=_unused(record)) | {"previous": self.head}
        return Chain((*self.records, record), (*self.stored, fields | {"hash": _hash(fields)}), self.extras)

    def encode(self) -> bytes:
        """A record to a line, so that the diff of an append is easy to read."""
        opening = "".join(f"  {json.dumps(key)}: {json.dumps(value)},\n" for key, value in self.extras.items())
        lines = ",\n".join(f"    {json.dumps(fields)}" for fields in self.stored)
        ending = f'  "count": {len(self.stored)},\n  "head": {json.dumps(self.head)}\n'
        return f'{{\n  "version": {VERSION},\n{opening}  "records": [\n{lines}\n  ],\n{ending}}}\n'.encode()


def decode(data: bytes | None, name: str) -> Chain:
    """Verifies all of it. None is a ledger that does not exist yet."""
    if data is None:
        return Chain()
    try:
        document = json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise DamagedLedger(name, f"it is not valid JSON ({error})" if data else "it is empty") from None
    version = document.get("version") if isinstance(document, dict) else None
    if type(version) is int and version > VERSION:
        raise LedgerError(
            f"The ledger {name} has version {version}, and this release reads up to {VERSION}, so it grants nothing. "
            "Upgrade consensus-review."
        )
    if type(version) is not int or version < 1 or not isinstance(document.get("records"), list):
        raise DamagedLedger(name, "it lacks a version or a list of records")
    try:
        return _verified(document)
    except ValueError as error:
        raise DamagedLedger(name, str(error)) from None


def plainly_extends(before: bytes, after: bytes) -> bool:
    """Whether `after` begins with all the records of `before`, byte for byte. Far quicker than decoding both."""
    end = before.rfind(b"\n  ],")
    return end > 0 and _ENDING.fullmatch(before, end) is not None and after.startswith(before[:end])


def _verified(document: dict[str, Any]) -> Chain:
    records, previous = [], None
    for number, fields in enumerate(document["records"], 1):
        if not isinstance(fields, dict) or fields.get("hash") != _hash(fields):
            raise ValueError(f"record {number} was edited, since it does not match its hash")
        if fields.get("previous") != previous:
            raise ValueError(f"record {number} is out of place, so a record before it was removed, moved or replaced")
        try:
            records.append(Record.model_validate(fields))
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "fields"
            raise ValueError(f"record {number} is not valid ({where}: {first['msg']})") from None
        previous = fields["hash"]
    if (document.get("count"), document.get("head")) != (len(records), previous):
        raise ValueError("its count and head do not match its records, so the last ones were removed or replaced")
    extras = {key: value for key, value in document.items() if key not in _OWN_KEYS}
    return Chain(tuple(records), tuple(document["records"]), extras)


def _hash(fields: dict[str, Any]) -> str:
    covered = {key: value for key, value in fields.items() if key != "hash"}
    return hashlib.sha256(json.dumps(covered, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _unused(record: Record) -> set[str]:
    return {name for name in ("scope", "finding_id", "finding") if getattr(record, name) is None}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a repeated key only the last value would be hashed, while a person may read the first."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a key is repeated")
    return fields
