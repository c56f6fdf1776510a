"""Finds the config, follows `extends`, and gives the settings in force with where they came from."""

import posixpath
from dataclasses import replace
from functools import partial, reduce

from reviewer.change.encoding import UNDECODABLE, not_utf8
from reviewer.config.extends import parse_extends
from reviewer.config.misplaced import is_spelt_alike, misplaced_configs
from reviewer.config.settings import CONFIG_PATH, Config
from reviewer.config.settings import CONFIG_PATHS as CONFIG_PATHS
from reviewer.config.slips import ListPaths
from reviewer.config.source import (
    ConfigError,
    ConfigFile,
    ConfigSource,
    Files,
    OpenRepository,
    ReadFile,
    SharedRepository,
    no_other_repository,
)
from reviewer.wording import printable, some

MAX_LEVELS = 5


def parse_config(text: str, name: str) -> Config:
    """The settings of one text, without those of a file that it extends."""
    from reviewer.config.layers import read_layer, validate  # here, so that a run with no config does not load YAML

    return validate(read_layer(text, ConfigFile(name))[0])


def config_in_tree(
    tree: Files, path: str | None = None, open_repository: OpenRepository = no_other_repository
) -> tuple[Config, ConfigSource]:
    """The defaults apply only when no path is named and nothing in the tree was meant as a config."""
    config, source = load_config(partial(_read, tree), path, open_repository, tree.paths)
    unread = {} if path else misplaced_configs(tree, but=source.local_paths)
    ours = [name for name, is_certain in unread.items() if is_certain]
    if ours and not source.files:
        raise ConfigError(
            f"{printable(ours[0])} looks like a config, but the config is read from {CONFIG_PATH}. "
            "Move it there. If it is not meant as one, create that file, which may be empty."
        )
    # A second config under a name of its own may be there for --config, or for another workflow.
    if strays := [printable(name) for name in (filter(is_spelt_alike, ours) if source.files else unread)]:
        advice = "Move them into" if source.files else "If they are not another tool's, move them into"
        warning = f"The settings in {some(strays)} are not read. {advice} {source.path}."
        source = replace(source, warnings=(*source.warnings, warning))
    return config, source


def load_config(
    read: ReadFile, path: str | None, open_repository: OpenRepository, paths: ListPaths = tuple
) -> tuple[Config, ConfigSource]:
    if found := _first_file(read, posixpath.normpath(path) if path else None):
        return resolve(found[1], ConfigFile(found[0]), read, open_repository, paths)
    if path:
        raise ConfigError(
            f"The config {path} does not exist. It is read from the base commit, so check the path "
            "from the top of the repository, or merge the file first."
        )
    return Config(), ConfigSource(open_repository=open_repository)


def resolve(
    text: str, file: ConfigFile, read: ReadFile, open_repository: OpenRepository, paths: ListPaths
) -> tuple[Config, ConfigSource]:
    """The settings of a file laid over those of the files that it extends. `paths` lists the repository's files."""
    from reviewer.config.layers import overlay, read_layer, validate

    layer, extends = read_layer(text, file, paths)
    texts, layers = {file: text}, [layer]
    while extends:
        where = f"{file}:{layer.line_of(('extends',))}: extends {extends}"
        if len(layers) > MAX_LEVELS:
            raise ConfigError(f"{where}: more than {MAX_LEVELS} levels of extends, the limit. Join some of the files.")
        try:
            file, text, read = _follow(extends, file, read, open_repository)
        except ConfigError as error:
            raise type(error)(f"{where}: {error}") from None
        if str(file) in map(str, texts):
            raise ConfigError(f"{where}: this makes a cycle ({' > '.join(map(str, [*texts, file]))}). Remove a link.")
        layer, extends = read_layer(text, file, paths)
        texts[file] = text
        layers.append(layer)
    merged = reduce(overlay, reversed(layers))
    origins = {key: (node.file, node.line) for key, node in merged.walk() if node.value is not None}
    garbled = [str(file) for file, text in texts.items() if UNDECODABLE in text]
    source = ConfigSource(
        path=layers[0].file.path,
        files=tuple(texts),
        origins=origins,
        warnings=(not_utf8(garbled),) if garbled else (),
        open_repository=open_repository,
    )
    # Statuses hash the settings, and moving one into a shared file changes none.
    return validate(merged).model_copy(update={"extends": None}), source


def _follow(
    extends: str, file: ConfigFile, read: ReadFile, open_repository: OpenRepository
) -> tuple[ConfigFile, str, ReadFile]:
    name, path, ref = parse_extends(extends)
    if name:
        commit, read = open_repository(name, ref)
        file = ConfigFile(path or CONFIG_PATH, SharedRepository(name, ref, commit))
    else:
        file = file.beside(path or "")
    if not (found := _first_file(read, file.path if path else None)):
        raise ConfigError(f"{file} does not exist. Check the path, or commit the file there.")
    return replace(file, path=found[0]), found[1], read


def _first_file(read: ReadFile, path: str | None) -> tuple[str, str] | None:
    """The path and text of the named file, or else of the usual config."""
    found = {name: text for name in ((path,) if path else CONFIG_PATHS) if (text := read(name)) is not None}
    if len(found) > 1:
        raise ConfigError(f"Both {' and '.join(found)} exist. Keep one of them.")
    return found.popitem() if found else None


def _read(tree: Files, path: str) -> str | None:
    text = tree.read(path)
    if text is None and tree.exists(path):
        raise ConfigError(
            f"{path} cannot be read. A config must be a text file of at most 1 MB, "
            "neither ignored by git nor reached through a symlink."
        )
    return text
