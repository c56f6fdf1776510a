"""A change to our own settings: announced, validated, and without effect until it is merged."""

from collections.abc import Callable, Iterator, Sequence

from reviewer.change.model import Snapshot
from reviewer.config.load import config_in_tree
from reviewer.config.misplaced import is_near_miss
from reviewer.config.settings import CONFIG_FOLDER, CONFIG_PATHS, Config
from reviewer.config.source import ConfigError, ConfigSource, Files, InvalidConfig
from reviewer.errors import InputError
from reviewer.wording import some


def announcement(snapshot: Snapshot, source: ConfigSource) -> str | None:
    own = source.local_paths
    if not (touched := sorted(p for p in _touched(snapshot) if p in own or p.startswith(f"{CONFIG_FOLDER}/"))):
        return None
    return f"This change edits the reviewer's own settings ({some(touched)}). They take effect once it is merged."


def error_once_merged(snapshot: Snapshot, source: ConfigSource, check: Callable[[Config], None]) -> InputError | None:
    """The error with which every review would fail once the change is merged. `check` may raise one too.

    An outage at a shared repository says nothing about the change, and is raised.
    """
    try:
        configs = list(_configs(snapshot, source))
    except ConfigError as error:
        return error
    try:
        for config in configs:
            check(config)
    except InputError as error:
        return error
    return None


def _configs(snapshot: Snapshot, source: ConfigSource) -> Iterator[Config]:
    merged, touched = _AfterMerge(snapshot), _touched(snapshot)
    edited = touched & {*source.local_paths, *CONFIG_PATHS}
    # A patch alone may not hold the whole of a file that it edits.
    texts = (file.path for file in snapshot.change.files if file.path in edited and not file.binary)
    if not snapshot.change.base and any(merged.exists(path) and merged.read(path) is None for path in texts):
        return
    if source.path in CONFIG_PATHS:
        if edited or any(map(is_near_miss, touched)):
            yield _load(merged, None, source)
    elif edited:
        # Whoever removes a config that the workflow names may be changing the workflow too.
        yield from (_load(merged, path, source) for path in (source.path, *CONFIG_PATHS) if merged.exists(path))


def _load(tree: Files, path: str | None, source: ConfigSource) -> Config:
    try:
        return config_in_tree(tree, path, source.open_repository)[0]
    except InvalidConfig as error:
        # The change can name any file that the token may read, and an error quotes from its file.
        if shared := next((file for file in error.files if file.repository), None):
            raise ConfigError(f"{shared} is not valid as part of it. Run `reviewer config` to see why.") from None
        raise


def _touched(snapshot: Snapshot) -> set[str]:
    files = snapshot.change.files
    return {file.path for file in files} | {file.old_path for file in files if file.old_path and file.kind == "renamed"}


class _AfterMerge:
    """The base with the changed files in place. The head alone lacks what the base has gained since they parted."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._head, self._base, self._touched = snapshot.head, snapshot.trusted, _touched(snapshot)

    def paths(self) -> Sequence[str]:
        return sorted(set(self._base.paths()) - self._touched | set(self._head.paths()) & self._touched)

    def exists(self, path: str) -> bool:
        return self._tree_of(path).exists(path)

    def read(self, path: str) -> str | None:
        return self._tree_of(path).read(path)

    def _tree_of(self, path: str) -> Files:
        """A change to a folder's own path puts a symlink or a submodule there."""
        parts = path.split("/")
        is_touched = any("/".join(parts[: depth + 1]) in self._touched for depth in range(len(parts)))
        return self._head if is_touched else self._base
