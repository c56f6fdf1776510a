"""What the coding agents' commands share: each call is a process in an empty folder, given only our prompt."""

import asyncio
import os
import re
import signal
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import CompletedProcess
from typing import ClassVar

from reviewer.config import models
from reviewer.config.reviewers import COMMANDS, Reviewer
from reviewer.providers import keys
from reviewer.providers.endpoint import quote
from reviewer.providers.protocol import OUTAGES, CallError, Fault, Request, Tokens, Turn
from reviewer.providers.rejections import Rejection

# The commands put the vendors' errors in words of their own.
WORDING: Mapping[Fault, str] = {
    "sign_in": r"not (logged|signed) in|/login|(log|sign) in again|token (has expired|could not be refreshed)",
    "quota": r"(hit|reached) your .{0,20}limit|limit reached.{0,8}resets|out of .{0,10}usage|quota",
    "truncated": r"output token maximum|max_output_tokens",
    "overflow": r"ran out of room",
    "refused": r"safeguards|usage polic|flagged",
    "bad_request": r"certificate",  # waiting does not mend it
    "server": r"connection (lost|error|failed)|unable to connect|stream disconnected|high demand|at capacity",
}
ADVICE: Mapping[Fault, str] = {
    "quota": "has used up its quota",
    "unknown_model": "does not have the model: set model in the config",
    "overflow": "found the prompt too large: lower context_tokens",
    "truncated": "cut the reply off: raise max_output_tokens or lower effort",
    "refused": "refused the prompt",
}
# A git hook sets the first kind, which leads to the repository from any folder. With the last, `claude` will not start.
NOT_INHERITED = ("GIT_", "OLDPWD", "GITHUB_TOKEN", "GH_TOKEN", "REVIEWER_", "CLAUDECODE")


class Command(ABC):
    STATUS: ClassVar[Sequence[str]]  # the arguments that ask whether it is signed in
    LOGIN: ClassVar[str]

    def __init__(self, reviewer: Reviewer, environ: Mapping[str, str]) -> None:
        if lacking := keys.why_no_sign_in(reviewer, environ):
            raise CallError("missing_key", lacking)
        self.reviewer, self.effort = reviewer, models.effort(reviewer)
        self.program = COMMANDS[reviewer.provider].program
        self.environ = {name: value for name, value in environ.items() if not name.startswith(NOT_INHERITED)}
        self._path = keys.find_program(self.program, environ) or ""

    @abstractmethod
    def arguments(self, request: Request, system: Path) -> list[str]:
        """`system` holds the instructions. Other files may be written beside it."""

    @abstractmethod
    def read(self, output: str) -> Turn:
        """Raises CallError for a failure that the command reports, and a built-in error for other output."""

    async def complete(self, request: Request) -> Turn:
        """It has no tools, and keeps no conversation: all the messages so far are one prompt."""
        said = [f"Your reply was:\n{m.native[0]['text']}" if isinstance(m, Turn) else m.text for m in request.messages]
        with tempfile.TemporaryDirectory(prefix="consensus-review-") as folder:
            system = Path(folder, "instructions.md")
            system.write_text("\n\n".join(request.system), encoding="utf-8", errors="replace")
            run = await self._run(self.arguments(request, system), "\n\n".join(said))
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            turn = self.read(run.stdout)
            if run.returncode == 0:
                return turn
        raise self.failure(f"exit code {run.returncode}: {(run.stderr.strip() or run.stdout)[-300:]}")

    async def check(self) -> None:
        if (run := await self._run(self.STATUS, "")).returncode != 0:
            raise self.failure(f"`{self.program} {' '.join(self.STATUS)}` exits with {run.returncode}", fault="sign_in")

    async def close(self) -> None:  # noqa: B027 - no process outlives its call
        pass

    def answer(self, text: str, tokens: Tokens | None) -> Turn:
        if not text.strip():
            raise CallError("unreadable", f"{self.program} gave an empty reply, as it does on a refusal", tokens=tokens)
        text = text.encode(errors="replace").decode()
        return Turn(text, tokens, native=({"text": text},))

    def failure(
        self, said: str, status: int | None = None, *, fault: Fault | None = None, tokens: Tokens | None = None
    ) -> CallError:
        """One that we cannot place is a bad request, and so no outage."""
        fault = fault or _fault(said, status)
        is_signed_out = fault in ("sign_in", "bad_key")
        what = f"is not signed in: run `{self.LOGIN}`" if is_signed_out else ADVICE.get(fault, "failed")
        secrets = keys.secret_values([], self.environ)
        return CallError(fault, f"{self.program} {what} ({quote(said, secrets, 350)})", tokens=tokens)

    async def _run(self, arguments: Sequence[str], text: str) -> CompletedProcess[str]:
        with tempfile.TemporaryDirectory(prefix="consensus-review-") as empty:
            pipe, environ = asyncio.subprocess.PIPE, self.environ | {"PWD": empty}
            try:
                process = await asyncio.create_subprocess_exec(
                    self._path,
                    *arguments,
                    stdin=pipe,
                    stdout=pipe,
                    stderr=pipe,
                    cwd=empty,
                    env=environ,
                    process_group=0,
                )
            except OSError as error:
                raise CallError("bad_request", f"cannot start {self._path}: {error.strerror}") from None
            try:
                output = await process.communicate(text.encode(errors="replace"))
            finally:  # also when the call is cancelled, and with all that the command started
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                code = await process.wait()
        return CompletedProcess(arguments, code, *(data.decode(errors="replace") for data in output))


def _fault(said: str, status: int | None) -> Fault:
    if written := re.search(r"(?:status:?|API Error:) (\d{3})\b|\b([45]\d\d) [A-Z][a-z]", said):
        status = status or int(written[1] or written[2])
    rejection = Rejection({"message": said}, status)
    worded = next((fault for fault, words in WORDING.items() if re.search(words, said.lower())), None)
    # A command also says that the connection failed when the vendor refused it.
    is_explained = status is not None or rejection.fault != "bad_request"
    return rejection.fault if worded is None or (worded in OUTAGES and is_explained) else worded
