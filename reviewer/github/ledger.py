"""The ledger on a branch of its own."""

import base64
import hashlib
import random
import time
from collections.abc import Callable
from typing import Any

from reviewer.github.client import Client, GitHubError
from reviewer.ledger.chain import FILE_NAME, DamagedLedger, LedgerError

BRANCH = "consensus-review-audit"
REF = f"refs/heads/{BRANCH}"  # in full, so that a tag of the same name cannot stand in for the branch
# A race is lost only when another writer wins it, so this many writers at once all get through.
MAX_ATTEMPTS = 50
MAX_FAILURES = 4
MAX_PAUSE_SECONDS = 4.0

_READ, _WRITE = "contents: read", "contents: write"
_MESSAGE = "Add a record to the review ledger"
_CONFLICTS = (409, 422)


class BranchStore:
    def __init__(self, client: Client, *, sleep: Callable[[float], None] = time.sleep) -> None:
        self.name = f"{FILE_NAME} on the branch {BRANCH} of {client.repository}"
        self._client = client
        self._sleep = sleep

    def read(self) -> bytes | None:
        """One request, with a branch or without."""
        try:
            return self._content(REF)
        except GitHubError as error:
            if error.status != 404:
                raise
            if "No commit found" in str(error):
                return None
        if (tip := self.tip()) is None:
            return None
        try:
            return self._content(tip)  # another writer may have created the branch just now
        except GitHubError as error:
            if error.status != 404:
                raise
            raise DamagedLedger(self.name, "the branch lacks the file") from None

    def update(self, change: Callable[[bytes | None], bytes | None]) -> None:
        """After a failure `change` is shown the latest content, which tells whether the write went through."""
        before, failures = self.read(), 0
        for attempt in range(MAX_ATTEMPTS):
            if (after := change(before)) is None:
                return
            try:
                if before is None:
                    self._create(after)
                else:
                    self._replace(before, after)
                return
            except GitHubError as error:
                if error.rate_limited or not (error.is_outage or error.status in _CONFLICTS):
                    raise
                self._sleep(random.uniform(0, min(0.25 * 2**attempt, MAX_PAUSE_SECONDS)))
                latest = self.read()
                # A ruleset refuses with the same status as a lost race. But then nobody else has won.
                failures = failures + 1 if latest == before else 0
                if failures == MAX_FAILURES:
                    fix = "Try again." if error.is_outage else f"Let this token write to {BRANCH} in the rulesets."
                    raise GitHubError(f"The record was not stored. {error} {fix}", error.status) from None
                before = latest
        if change(before) is not None:
            raise LedgerError(f"Other runs kept writing to {self.name}, so the record was not stored. Try again.")

    def _content(self, ref: str) -> bytes:
        return self._client.raw(f"contents/{FILE_NAME}", ref=ref, needs=_READ)

    def tip(self) -> str | None:
        try:
            return str(self._client.get(f"git/ref/heads/{BRANCH}", needs=_READ)["object"]["sha"])
        except GitHubError as error:
            if error.status != 404:
                raise
            return None

    def _create(self, data: bytes) -> None:
        """A commit with no parent. The branch comes last, so it never exists without its file."""
        entry = {"path": FILE_NAME, "mode": "100644", "type": "blob", "content": data.decode()}
        tree = self._post("git/trees", tree=[entry])
        commit = self._post("git/commits", message=_MESSAGE, tree=tree["sha"], parents=[])
        self._post("git/refs", ref=REF, sha=commit["sha"])

    def _replace(self, before: bytes, after: bytes) -> None:
        """GitHub refuses it unless the file still is `before`."""
        blob = hashlib.sha1(b"blob %d\0%b" % (len(before), before), usedforsecurity=False).hexdigest()
        body = {"message": _MESSAGE, "branch": BRANCH, "sha": blob, "content": base64.b64encode(after).decode()}
        self._client.request("PUT", f"contents/{FILE_NAME}", body, needs=_WRITE)

    def _post(self, path: str, **body: object) -> Any:
        return self._client.request("POST", path, body, needs=_WRITE)
