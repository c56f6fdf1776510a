"""Running git: no hooks, no prompts, and none of our secrets in its environment or in its errors."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from reviewer.change.encoding import decode, decode_path
from reviewer.errors import InputError

MAX_OUTPUT_BYTES = 500_000_000

# What git needs to start, find its settings and reach a server. An allow list, since a key can have any name.
_INHERITED = re.compile(
    r"PATH|PATHEXT|HOME|HOMEDRIVE|HOMEPATH|USER|LOGNAME|USERPROFILE|(LOCAL)?APPDATA|PROGRAMDATA|SYSTEMROOT|COMSPEC"
    r"|TMPDIR|TE?MP|TZ|XDG_CONFIG_HOME|(DY)?LD_LIBRARY_PATH|DEVELOPER_DIR|SUDO_UID"
    r"|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE|SSH_AUTH_SOCK"
    r"|GIT_DISCOVERY_ACROSS_FILESYSTEM"
    r"|GIT_(EXEC_PATH|CEILING_DIRECTORIES|ASKPASS|SSH\w*|SSL_\w+|CONFIG_\w+|AUTHOR_\w+|COMMITTER_\w+)",
    re.IGNORECASE,
)
# They say where the user's repository is, so they are not for the ones that we make.
_FOLDERS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_FROM_THE_TOP = ("GIT_INDEX_FILE", "GIT_ALTERNATE_OBJECT_DIRECTORIES")
_FIXED = {
    "LC_ALL": "C",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": "",
}
_RUN_NOTHING = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_CREDENTIALS = re.compile(
    r"(?<=://)[^/\s]+(?=@)|(?<=authorization: ).+|\b(?:gh[a-z]|github_pat)_[\w.-]{16,}", re.IGNORECASE
)
_MAY_HOLD_SECRET = re.compile(r"GIT_CONFIG_VALUE|GIT_CONFIG_PARAMETERS|TOKEN|SECRET|PASSWORD|AUTH(?!OR_)|KEY$")
_REFUSED = re.compile(r"error: 403|not found|could not read Username")
_DOWN = re.compile(
    r"(error:|HTTP) (5\d\d|429)|Could not resolve|(Failed to|Couldn't) connect|timed out|too slow|Connection reset"
    r"|Empty reply|early EOF|RPC failed|unexpected disconnect"
)


class GitError(InputError):
    """git is missing, or refused. `status` is its exit code, where it ran."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class NotARepositoryError(GitError):
    """The directory is in no repository."""


class RemoteRefusedError(GitError):
    """The server wants other credentials, or hides the repository from these."""


class RemoteUnreachableError(GitError):
    """The server is down or overloaded, or the connection broke."""


class Git:
    def __init__(self, directory: Path, environ: Mapping[str, str] | None = None) -> None:
        self.directory = directory
        self.environ = dict(environ or {})

    @classmethod
    def discover(cls, cwd: Path) -> "Git":
        """The repository around `cwd` or the one that git's variables name, at the top of its work tree if any."""
        given = {name: str(cwd / value) for name in _FOLDERS if (value := os.environ.get(name))}
        given |= {name: value for name in _FROM_THE_TOP if (value := os.environ.get(name))}
        if "GIT_DIR" in given and "GIT_WORK_TREE" not in given:
            # A hook is given that, and after a `cd` git would take a subfolder for the top.
            with suppress(GitError):
                around = cls(cwd).path("--absolute-git-dir")
                if not Path(given["GIT_DIR"]).exists() or around.samefile(given["GIT_DIR"]):
                    del given["GIT_DIR"]
        git = cls(cwd, given)
        has_work_tree = "GIT_WORK_TREE" in given or git.text("rev-parse", "--is-inside-work-tree") == "true"
        return cls(git.path("--show-toplevel" if has_work_tree else "--absolute-git-dir"), given)

    def run(self, *args: str, stdin: bytes | None = None) -> bytes:
        with self.output(*args, stdin=stdin) as stream:
            data = stream.read(MAX_OUTPUT_BYTES + 1)
            if len(data) > MAX_OUTPUT_BYTES:
                raise GitError(f"git {_verb(args)} wrote more than the limit of {MAX_OUTPUT_BYTES // 1_000_000} MB.")
        return data

    def text(self, *args: str) -> str:
        return decode(self.run(*args)).strip()

    def names(self, *args: str) -> list[str]:
        """The paths that a command lists with `-z`, sorted."""
        return sorted({decode_path(name) for name in self.run(*args).split(b"\0") if name})

    def ask(self, *args: str) -> str | None:
        """The answer of a command that exits with 1 to say that there is none."""
        try:
            return self.text(*args)
        except GitError as error:
            if error.status == 1:
                return None
            raise

    def path(self, *args: str) -> Path:
        """A path that `git rev-parse` knows."""
        return (self.directory / os.fsdecode(self.run("rev-parse", *args).removesuffix(b"\n"))).absolute()

    @contextmanager
    def output(self, *args: str, stdin: bytes | None = None) -> Iterator[IO[bytes]]:
        """A command's output as a stream, to be read to its end. An exception in the block stops the command."""
        # Files, so that neither side can wait for ever on a full pipe.
        with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as errors:
            source.write(stdin or b"")
            source.seek(0)
            with self.start(*args, stdin=source, stderr=errors) as process:
                assert process.stdout
                try:
                    yield process.stdout
                except BaseException:
                    process.kill()
                    raise
            if process.returncode:
                errors.seek(0)
                raise self._failure(args, process.returncode, decode(errors.read(100_000)))

    def start(self, *args: str, stdin: int | IO[bytes], stderr: int | IO[bytes]) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                ["git", *_RUN_NOTHING, *args],
                cwd=self.directory,
                env=self._environment(),
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        except OSError as error:
            if not self.directory.is_dir():
                raise GitError(f"{self.directory} is not a directory.") from None
            raise GitError(f"git could not be started ({error.strerror}). Install git and put it on PATH.") from None

    def _environment(self) -> dict[str, str]:
        return {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)} | _FIXED | self.environ

    def _failure(self, args: Sequence[str], status: int, said: str) -> GitError:
        """git exits with 128 for every fatal error, so this is the one place that reads its words."""
        if "not a git repository" in said:
            if named := self.environ.get("GIT_DIR"):
                return NotARepositoryError(f"GIT_DIR names {named}, which is no git repository. Correct it.", status)
            fix = "Run this inside one, or give a patch with --diff FILE."
            return NotARepositoryError(f"{self.directory} is not in a git repository. {fix}", status)
        if "dubious ownership" in said:
            advice = said.strip().rpartition("\n")[2].strip()
            return GitError(f"The repository belongs to another user. If you trust it, run: {advice}", status)
        said = _CREDENTIALS.sub("***", said)
        for name, value in self._environment().items():
            if _MAY_HOLD_SECRET.search(name):
                for word in re.findall(r"\S{12,}", value):
                    said = said.replace(word, "***")
        said = " ".join(said.split())[-1000:]
        kind = (
            RemoteRefusedError if _REFUSED.search(said) else RemoteUnreachableError if _DOWN.search(said) else GitError
        )
        return kind(f"git {_verb(args)} failed: {said or f'exit code {status}'}", status)


def _verb(args: Sequence[str]) -> str:
    """The subcommand alone, since other arguments may hold an address with a token."""
    return next((arg for arg in args if re.fullmatch(r"[a-z][a-z-]*", arg)), "command")
