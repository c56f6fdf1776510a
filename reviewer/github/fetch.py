"""Commits from GitHub in a temporary bare repository: no checkout, no history, no file of the pull request on disk."""

import base64
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reviewer.change.git import Git, GitError, RemoteRefusedError, RemoteUnreachableError
from reviewer.errors import InputError
from reviewer.github.client import Client, GitHubError


class Remote:
    def __init__(self, client: Client, directory: Path) -> None:
        self._url = f"{client.web_url}.git"
        settings = {"http.lowSpeedLimit": "1", "http.lowSpeedTime": "120", "gc.auto": "0", "maintenance.auto": "false"}
        if client.token:
            credentials = base64.b64encode(f"x-access-token:{client.token}".encode()).decode()
            settings[f"http.{client.server_url}/.extraHeader"] = f"Authorization: Basic {credentials}"
        # In the environment, since any process can read another's arguments.
        environ = {"GIT_DIR": str(directory), "GIT_CONFIG_COUNT": str(len(settings))}
        for index, (key, value) in enumerate(settings.items()):
            environ |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        self.git = Git(directory, environ | client.certificates.git_environ)
        self.git.run("init", "--quiet", "--bare", "--template=")

    def tip(self, branch: str) -> str:
        """The branch's commit now. The one that GitHub gives with a pull request can be weeks old."""
        ref = f"refs/heads/{branch}"
        for line in self._ask("ls-remote", "--heads", self._url, ref).split("\n"):
            commit, _, name = line.partition("\t")
            if name == ref:
                return commit
        raise InputError(f"The branch {branch} does not exist. Give the pull request another base.")

    def fetch(self, *commits: str) -> None:
        self._ask("fetch", "--quiet", "--depth=1", "--no-tags", self._url, *dict.fromkeys(commits))

    def fetch_history(self, ref: str) -> None:
        self._ask("fetch", "--quiet", "--no-tags", self._url, f"{ref}:{ref}")

    def merge_base(self, first: str, second: str) -> str:
        """Fetches every commit behind the two, without files, which leaves this repository fit for nothing else."""
        self._ask("fetch", "--quiet", "--no-tags", "--filter=tree:0", self._url, first, second)
        if commit := self.git.ask("merge-base", first, second):
            return commit
        raise InputError("The pull request and its base have no commit in common. Give it another base.")

    def _ask(self, *args: str) -> str:
        try:
            with suppress(GitError):  # a dropped connection is common enough to try twice
                return self.git.text(*args)
            return self.git.text(*args)
        except RemoteRefusedError as error:
            raise GitError(f"The token needs `contents: read` to fetch the code. {error}") from None
        except RemoteUnreachableError as error:
            raise GitHubError(f"GitHub did not serve the code. Try again. {error}") from None


@contextmanager
def open_remote(client: Client) -> Iterator[Remote]:
    with tempfile.TemporaryDirectory(prefix="reviewer-", ignore_cleanup_errors=True) as directory:
        yield Remote(client, Path(directory))
