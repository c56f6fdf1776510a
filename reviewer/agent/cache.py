"""Complete replies on disk, so that nothing is paid for twice. The disk is not trusted: every entry is signed."""

import contextlib
import hashlib
import hmac
import json
import os
import re
import stat
import tempfile
from collections.abc import Mapping
from pathlib import Path

from reviewer.config.models import limits
from reviewer.config.reviewers import Reviewer
from reviewer.plan.model import Prompt
from reviewer.providers.keys import address, find_key

SECRET_VARIABLE = "REVIEWER_CACHE_SECRET"
FORMAT_VERSION = 3  # part of every name, so an entry of another version is simply a miss
MAX_BYTES = 100_000_000
MAX_ENTRY_BYTES = 16_000_000
_OURS = re.compile(r"[0-9a-f]{64}\.reply(\..*)?")


class ReplyCache:
    def __init__(
        self, directory: Path, environ: Mapping[str, str], fresh: bool = False, *, fallback_secret: str | None = None
    ) -> None:
        """`fresh` reads nothing and still stores. `fallback_secret` signs for a server that needs no key."""
        self._directory = directory
        self._environ = environ
        self._fresh = fresh
        self._fallback_secret = fallback_secret
        self._grew = False
        self.problem: str | None = None  # why a reply could not be stored

    def get(self, reviewer: Reviewer, prompt: Prompt) -> str | None:
        secret = self._secret(reviewer)
        if self._fresh or secret is None:
            return None
        path = self._path(reviewer, prompt)
        try:
            info = path.lstat()
            if not stat.S_ISREG(info.st_mode) or info.st_size > MAX_ENTRY_BYTES:
                return None
            signature, _, text = path.read_bytes().partition(b"\n")
        except OSError:
            return None
        if not hmac.compare_digest(signature, _sign(secret, path.name, text)):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return text.decode(errors="surrogatepass")

    def put(self, reviewer: Reviewer, prompt: Prompt, reply: str) -> None:
        secret = self._secret(reviewer)
        if secret is None:
            self.problem = f"{reviewer.name} has no key to sign its replies with; set {SECRET_VARIABLE}"
            return
        path, text = self._path(reviewer, prompt), reply.encode(errors="surrogatepass")
        try:
            self._directory.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._directory, prefix=f"{path.name}.", delete=False) as file:
                file.write(_sign(secret, path.name, text) + b"\n" + text)
            Path(file.name).replace(path)
            self._grew = True
        except OSError as error:
            self.problem = f"{self._directory}: {error.strerror}"

    def prune(self, max_bytes: int = MAX_BYTES) -> None:
        """Drops the entries that were used longest ago, and never a file that is not ours."""
        if not self._grew:
            return
        entries = []
        with contextlib.suppress(OSError):
            for path in self._directory.iterdir():
                with contextlib.suppress(OSError):  # another run may be pruning too
                    if _OURS.fullmatch(path.name):
                        info = path.lstat()
                        entries.append((info.st_mtime, info.st_size, path))
        for _, size, path in sorted(entries, reverse=True):
            max_bytes -= size
            if max_bytes < 0:
                with contextlib.suppress(OSError):
                    path.unlink()

    def _secret(self, reviewer: Reviewer) -> str | None:
        return self._environ.get(SECRET_VARIABLE) or find_key(reviewer, self._environ) or self._fallback_secret

    def _path(self, reviewer: Reviewer, prompt: Prompt) -> Path:
        # The name is in the key: two reviewers with one model are two opinions, not one reply counted twice.
        to = reviewer.name, reviewer.provider, address(reviewer, self._environ), reviewer.model
        how = reviewer.headers, reviewer.effort, limits(reviewer).max_output_tokens
        # The body follows as it is, since escaping it takes longer than hashing it.
        sent = json.dumps([FORMAT_VERSION, to, how, prompt.stable, prompt.schema], sort_keys=True) + prompt.body
        return self._directory / f"{hashlib.sha256(sent.encode(errors='surrogatepass')).hexdigest()}.reply"


def _sign(secret: str, name: str, text: bytes) -> bytes:
    key = hmac.digest(secret.encode(errors="replace"), b"consensus-review reply cache", "sha256")
    return hmac.digest(key, name.encode() + b"\n" + text, "sha256").hex().encode()
