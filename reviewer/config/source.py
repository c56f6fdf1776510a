"""Where settings come from: the config, and the files that it extends."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from reviewer.config.section import Key
from reviewer.config.settings import CONFIG_PATH
from reviewer.errors import InputError

MAX_BYTES = 1_000_000
MAX_PROBLEMS = 10


class ConfigError(InputError):
    """A config is missing, unreadable or invalid, and trying again will not help."""


class UnreadableRepository(ConfigError):
    """GitHub does not say whether it is missing or private."""


class InvalidConfig(ConfigError):
    def __init__(self, found: Sequence[tuple["ConfigFile", int, str]]) -> None:
        lines = [f"{file}:{line}: {why}" for file, line, why in found[:MAX_PROBLEMS]]
        if len(found) > MAX_PROBLEMS:
            lines.append(f"and {len(found) - MAX_PROBLEMS} more")
        super().__init__("\n".join(lines))
        self.files = [file for file, _, _ in found]


class Files(Protocol):
    """As much of a Tree as finding a config takes."""

    def paths(self) -> Sequence[str]: ...

    def exists(self, path: str) -> bool: ...

    def read(self, path: str) -> str | None: ...


# A file's text by its path, or None if there is no such file. Raises ConfigError for one that cannot be read.
ReadFile = Callable[[str], str | None]
# From OWNER/REPO and a ref, or None for the default branch, to that commit's id and its files.
OpenRepository = Callable[[str, str | None], tuple[str, ReadFile]]


class SharedRepository(NamedTuple):
    name: str
    ref: str | None
    commit: str

    @property
    def is_pinned(self) -> bool:
        """To a commit or a version, as far as the ref's spelling tells."""
        return self.ref is not None and (self.commit.startswith(self.ref) or bool(re.match(r"v?\d", self.ref)))


@dataclass(frozen=True, slots=True)
class ConfigFile:
    path: str
    repository: SharedRepository | None = None  # None for the repository under review

    def __str__(self) -> str:
        """For a shared file, what `extends` would take to name this very version."""
        return f"{self.repository.name}/{self.path}@{self.repository.commit}" if self.repository else self.path

    def beside(self, relative: str) -> "ConfigFile":
        return ConfigFile(posixpath.normpath(posixpath.join(posixpath.dirname(self.path), relative)), self.repository)


def no_other_repository(name: str, ref: str | None) -> tuple[str, ReadFile]:
    raise ConfigError(f"{name} is another repository, which is not read here.")


@dataclass(frozen=True, kw_only=True)
class ConfigSource:
    path: str = CONFIG_PATH  # where the repository's config is, or would be
    files: tuple[ConfigFile, ...] = ()  # that were read: the config, then what it extends
    origins: Mapping[Key, tuple[ConfigFile, int]] = field(default_factory=dict)  # each setting's file and line
    warnings: tuple[str, ...] = ()
    open_repository: OpenRepository = no_other_repository

    @property
    def local_paths(self) -> frozenset[str]:
        return frozenset({self.path, *(file.path for file in self.files if not file.repository)})

    @property
    def shared(self) -> tuple[str, ...]:
        return tuple(str(file) for file in self.files if file.repository)
