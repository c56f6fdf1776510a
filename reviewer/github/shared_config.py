"""Config files read through GitHub's API, which also answers when git is down."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from urllib.parse import quote

from reviewer.change.encoding import decode_text
from reviewer.config.source import ConfigError, ReadFile, UnreadableRepository
from reviewer.github.client import Client, GitHubError

PATIENCE_SECONDS = 30


def open_shared(
    name: str, ref: str | None, *, environ: Mapping[str, str], token: str | None, token_name: str
) -> tuple[str, ReadFile]:
    """A repository's commit, and its files at that commit. `token_name` is what the user sets to give a token."""
    client = Client.from_environ(name, environ, token)
    client.wait_at_most(PATIENCE_SECONDS)

    @contextmanager
    def naming(what: str) -> Iterator[None]:
        try:
            yield
        except GitHubError as error:
            if error.is_outage:  # which says nothing about the config
                message = f"The shared config in {what} cannot be read. {error}"
                raise GitHubError(message, error.status, rate_limited=error.rate_limited) from None
            refused = f"{what} cannot be read (GitHub answered {error.status})."
            if error.status == 422:
                raise ConfigError(f"{refused} It has no such tag, branch or commit.") from None
            raise UnreadableRepository(
                f"{refused} If it is private, set {token_name} to a token that may read its contents. "
                "Otherwise check the spelling; a local file starts with ./."
            ) from None

    with naming(f"{name}@{ref}" if ref else name):
        commit = client.get(f"commits/{quote(ref or client.get('')['default_branch'])}", per_page=1)["sha"]

    @cache
    def read(path: str) -> str | None:
        with naming(f"{name}/{path}"):
            return read_file(client, commit, path)

    return commit, read


def read_file(client: Client, ref: str, path: str) -> str | None:
    if path.split("/")[0] == "..":  # the address would lead to another endpoint
        return None
    try:
        text = decode_text(client.raw(f"contents/{quote(path)}", ref=ref))
    except GitHubError as error:
        if error.status == 404:
            return None
        raise
    if text is None:
        raise ConfigError(f"{client.repository}/{path} is not a text file. Save it as UTF-8.")
    return text
