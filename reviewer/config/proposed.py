"""A change to our own settings: announced, validated, and without effect until it is merged."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from reviewer.change.model import Snapshot
from reviewer.config.load import CONFIG_PATHS, find_config
from reviewer.config.settings import CONFIG_PATH, Config
from reviewer.wording import some

_FOLDER = f"{PurePosixPath(CONFIG_PATH).parent}/"


def announcement(snapshot: Snapshot, config_path: str) -> str | None:
    touched = [path for path in _paths(snapshot) if path == config_path or path.startswith(_FOLDER)]
    if not touched:
        return None
    return f"This change edits the reviewer's own settings ({some(touched)}). They take effect once it is merged."


def configs(snapshot: Snapshot, config_path: str) -> Iterator[Config]:
    """What the change makes of the config. Raises the error with which every review would fail once it is merged."""
    for file in snapshot.change.files:
        if file.kind == "deleted" or file.path not in (config_path, *CONFIG_PATHS):
            continue
        # A patch alone may not hold the whole of a file that it edits.
        if snapshot.change.base or file.binary or snapshot.head.read(file.path) is not None:
            yield find_config(snapshot.head, None if file.path in CONFIG_PATHS else file.path)[0]


def _paths(snapshot: Snapshot) -> list[str]:
    return sorted({path for file in snapshot.change.files for path in (file.path, file.old_path) if path})
