"""Runs the user's test command in a throwaway folder. This is no sandbox: the command has the user's rights."""

import asyncio
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from reviewer.change.encoding import decode
from reviewer.config.pipeline import Pipeline
from reviewer.fixer.checkout import Checkout
from reviewer.fixer.model import Verification
from reviewer.redaction.files import is_secret_file
from reviewer.redaction.redactor import MIN_KNOWN_LENGTH

KEPT_BYTES = 1_000_000
SHOWN_START, SHOWN_END = 2_000, 10_000
POLL_SECONDS = 0.02

_OURS = re.compile(r"(ANTHROPIC|OPENAI|GEMINI|GOOGLE_GEMINI|REVIEWER|ACTIONS)_\w+|GOOGLE_API_KEY|(GH|GITHUB)_\w*TOKEN")
# These would lead the command back to the user's repository.
_PLACES = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|\w*OBJECT_DIRECTOR\w+)|(OLD)?PWD")
_SECRET_NAME = re.compile(r"SECRET|PASSW|(TOKEN|KEY)$", re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Verifier:
    def __init__(
        self, command: str, checkout: Checkout, settings: Pipeline, environ: Mapping[str, str], keys: Collection[str]
    ) -> None:
        self.command = command
        # The user's other secrets stay in the environment, where tests may need them, and are masked in the output.
        self.secrets = {value for name, value in environ.items() if _SECRET_NAME.search(name)}
        self._checkout = checkout
        self._links = checkout.ignored(settings.link)
        self._seconds = settings.verify_minutes * 60
        tokens = (value for name, value in environ.items() if _OURS.fullmatch(name) and value in self.secrets)
        withheld = {key for key in (*keys, *tokens) if len(key) >= MIN_KNOWN_LENGTH}
        self._environ = {
            name: value
            for name, value in environ.items()
            if not (_OURS.fullmatch(name) or _PLACES.fullmatch(name) or any(key in value for key in withheld))
        }

    def linked_secret_files(self) -> Iterator[tuple[bytes, str]]:
        """The content and the path of each, such as an ignored `.env`, which is in no copy and may yet be printed."""
        for path in filter(is_secret_file, self._links):
            with suppress(OSError):
                if (place := self._checkout.root / path).is_file():
                    yield place.read_bytes(), path

    async def run(
        self, fill: Callable[[Path], None], redact: Callable[[str], str], is_over: Callable[[], bool]
    ) -> Verification:
        """`fill` writes the code. Each run has a new folder, so that nothing which a run leaves can count later."""
        with tempfile.TemporaryDirectory(prefix="reviewer-verify-", ignore_cleanup_errors=True) as temporary:
            folder = Path(temporary).resolve() / self._checkout.root.name
            folder.mkdir()
            fill(folder)
            self._link(folder)
            output = bytearray()
            status = await self._execute(folder, output, is_over)
        text = _COLOUR.sub("", decode(bytes(output))).replace("\r\n", "\n").replace(f"{folder}/", "")
        return Verification(status == "passed", status, _ends(redact(text)))

    def _link(self, folder: Path) -> None:
        for path in self._links:
            link = folder / path
            if link.parent.is_dir() and link.parent.resolve() == link.parent and not os.path.lexists(link):
                link.symlink_to(self._checkout.root / path)

    def _environment(self, folder: Path) -> dict[str, str]:
        # An editable install points at the user's own files, and `uv run` would point it at this folder for good.
        environ = self._environ | {"UV_NO_SYNC": "1", "GIT_CEILING_DIRECTORIES": str(folder.parent)}
        if any((folder / name).exists() for name in ("pyproject.toml", "setup.py")):
            source = folder / "src"
            top = source if source.is_dir() and not (source / "__init__.py").exists() else folder
            environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(top), environ.get("PYTHONPATH")]))
        return environ

    async def _execute(self, folder: Path, output: bytearray, is_over: Callable[[], bool]) -> str:
        ends = time.monotonic() + self._seconds
        with (
            subprocess.Popen(
                self.command,
                shell=True,
                cwd=folder,
                env=self._environment(folder),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            ) as process,
            _ended_with_us(process.pid),
        ):
            assert process.stdout
            pipe = process.stdout.fileno()
            os.set_blocking(pipe, False)
            try:
                while (code := process.poll()) is None:
                    if is_over():
                        return "was stopped with the run"
                    if time.monotonic() > ends:
                        return f"timed out after {self._seconds:g} s"
                    await asyncio.sleep(0 if _drain(pipe, output) else POLL_SECONDS)
                return f"failed with exit code {code}" if code else "passed"
            finally:
                _drain(pipe, output)


@contextmanager
def _ended_with_us(group: int) -> Iterator[None]:
    """Kills the process group when a pipe of ours closes: on leaving, or when any signal ends us, SIGKILL included."""
    watch = f"read _; kill -s KILL -- -{group}"
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(watch, shell=True, stdin=pipe, stdout=nowhere, stderr=nowhere, start_new_session=True):
        yield


def _drain(pipe: int, output: bytearray) -> bool:
    try:
        data = os.read(pipe, KEPT_BYTES)
    except BlockingIOError:
        return False
    output += data
    if len(output) > 2 * KEPT_BYTES:
        del output[KEPT_BYTES // 2 : -KEPT_BYTES]  # far from what is shown, so that no secret is shown in part
    return bool(data)


def _ends(text: str) -> str:
    """Compilers say most at the start, and test runners at the end."""
    if len(text) <= SHOWN_START + SHOWN_END:
        return text
    return f"{text[:SHOWN_START]}\n[...]\n{text[-SHOWN_END:]}"
