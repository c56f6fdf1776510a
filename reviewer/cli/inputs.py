"""Turns flags into the change, the config and the panel."""

import argparse
import contextlib
import os
import secrets
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from reviewer.agent.cache import ReplyCache
from reviewer.agent.progress import Progress
from reviewer.change.encoding import UNDECODABLE, decode_text, not_utf8
from reviewer.change.git import Git
from reviewer.change.limits import MAX_DIFF_BYTES
from reviewer.change.model import Change, Snapshot
from reviewer.change.sources import from_patch, from_refs, from_worktree
from reviewer.cli.console import say
from reviewer.cli.settings import read_config
from reviewer.config.settings import CONFIG_PATH, Config
from reviewer.errors import InputError
from reviewer.panel.panel import Panel
from reviewer.providers.keys import needs_key
from reviewer.review import Job
from reviewer.wording import count


@contextlib.contextmanager
def open_job(args: argparse.Namespace, environ: Mapping[str, str]) -> Iterator[Job]:
    spec = read_spec(args.spec)
    with open_snapshot(args, environ) as snapshot:
        config, source = read_config(args, snapshot.trusted, environ)
        yield Job(snapshot=snapshot, config=config, config_source=source, spec=spec)


@contextlib.contextmanager
def open_snapshot(args: argparse.Namespace, environ: Mapping[str, str]) -> Iterator[Snapshot]:
    if args.head is not None and args.base is None:
        raise InputError("--head needs --base: name what the change would be merged into, such as --base main.")
    if args.pr is not None:
        from reviewer.github.pull import open_pull_request

        with open_pull_request(args.pr, environ) as snapshot:
            yield snapshot
    elif args.diff == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError(
                "--diff - reads a patch from standard input. Pipe one in: git diff | reviewer run --diff -"
            )
        yield from_patch(sys.stdin.buffer.read(MAX_DIFF_BYTES + 1), project_root(), "standard input")
    elif args.diff is not None:
        yield from_patch(read_bytes(Path(args.diff), "--diff"), project_root(), args.diff)
    elif args.head is not None:
        yield from_refs(Git.discover(Path.cwd()), args.base, args.head)
    else:
        yield from_worktree(Git.discover(Path.cwd()), args.base)


def project_root() -> Path:
    """The working directory; but in a repository, its top, unless this folder has settings of its own."""
    if not Path(CONFIG_PATH).parent.is_dir():
        with contextlib.suppress(InputError):
            return Git.discover(Path.cwd()).directory
    return Path.cwd()


def read_spec(path: Path | None) -> str | None:
    if path is None:
        return None
    if not (text := read_text(path, "--spec")).strip():
        raise InputError(f"{path} is empty. Write what the change should do, or leave out --spec.")
    return text.replace("\r\n", "\n")


def read_text(path: Path, flag: str) -> str:
    text = decode_text(read_bytes(path, flag))
    if text is None:
        raise InputError(f"{path} is not a text file. Give {flag} plain text, saved as UTF-8.")
    if UNDECODABLE in text:
        say(f"warning: {not_utf8([str(path)])}")
    return text


def read_bytes(path: Path, flag: str) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_DIFF_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path after {flag}.") from None
    if len(data) > MAX_DIFF_BYTES:
        raise InputError(f"{path} is larger than {MAX_DIFF_BYTES // 10**6} MB. Give {flag} a smaller file.")
    return data


def build_panel(
    args: argparse.Namespace, config: Config, environ: Mapping[str, str], progress: Progress | None = None
) -> Panel:
    return Panel(config, environ, cache=open_cache(args, config, environ), progress=progress)


def open_cache(args: argparse.Namespace, config: Config, environ: Mapping[str, str]) -> ReplyCache:
    home = Path(environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "consensus-review"  # noqa: PTH111
    secret = None if all(map(needs_key, config.reviewers)) else _own_secret(home / "secret")
    return ReplyCache(args.cache_dir or home / "replies", environ, args.fresh, fallback_secret=secret)


def announce(change: Change, panel: Panel) -> None:
    base = f" (base {change.base[:12]})" if change.base else ""
    say(f"Reviewing {change.label}{base}: {count(len(change.files), 'file')}. The code goes to {panel.destinations()}.")


def _own_secret(path: Path) -> str | None:
    """Signs the replies of a server that has no key. It stays in the user's own folder, whatever --cache-dir says."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError), open(path, "x", opener=lambda p, f: os.open(p, f, 0o600)) as file:
            file.write(secrets.token_hex(32))
        return path.read_text(errors="replace") or None
    except OSError:
        return None
