"""Ledgers for tests, and ways to tamper with them."""

import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path

SAMPLE = Path(__file__).parent / "ledger/ledger-v1.json"
NOON = datetime(2026, 12, 25, 12, tzinfo=UTC)
HEAD = "a" * 40


def write(ledger, kind="bypass", **fields):
    return ledger.write(kind, **{"who": "maintainer", "reason": "Checkout is down", "commit": HEAD} | fields)


def tampered(data, change, *, reseal=False):
    """`change` edits the records in place. Resealing follows docs/overrides.md, and uses none of the product's code."""
    document = json.loads(data)
    change(document["records"])
    if reseal:
        previous = None
        for record in document["records"]:
            record["previous"] = previous
            del record["hash"]
            text = json.dumps(record, sort_keys=True, separators=(",", ":"))
            previous = record["hash"] = hashlib.sha256(text.encode()).hexdigest()
        document.update(count=len(document["records"]), head=previous)
    return json.dumps(document).encode()
