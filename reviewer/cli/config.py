"""`reviewer config`: the settings in force, and where each came from."""

import argparse
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from reviewer.change.git import Git
from reviewer.change.model import Tree
from reviewer.change.refs import resolve
from reviewer.change.trees import DirectoryTree, GitTree
from reviewer.cli import console
from reviewer.cli.inputs import project_root
from reviewer.cli.settings import read_config
from reviewer.config.problems import spell_key
from reviewer.config.section import Key
from reviewer.config.settings import ADDED_UP, Config
from reviewer.config.source import ConfigSource
from reviewer.errors import Exit
from reviewer.report.escape import terminal_text

COMMENT_COLUMN = 48


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    config, source = read_config(args, _tree(args.base), environ)
    for warning in source.warnings:
        console.say(f"warning: {warning}")
    console.emit(_as_json(config, source) if args.format == "json" else _as_text(config, source), args.output)
    return Exit.OK


def _tree(base: str | None) -> Tree:
    if base is None:
        return DirectoryTree(project_root())
    git = Git.discover(Path.cwd())
    return GitTree(git, resolve(git, base))


def _as_text(config: Config, source: ConfigSource) -> str:
    files = [f"# {'extends' if level else 'Read from'} {file}" for level, file in enumerate(source.files)]
    lines = [*(files or [f"# There is no {source.path}, so the defaults apply."]), ""]
    for key, value in _settings(config.model_dump(mode="json", exclude_none=True)):
        setting = f"{spell_key(key)}: {json.dumps(value, ensure_ascii=False)}"
        lines.append(f"{setting:{COMMENT_COLUMN}}  # {_origin(source, key)}")
    return terminal_text("\n".join(lines))


def _as_json(config: Config, source: ConfigSource) -> str:
    settings = config.model_dump(mode="json", exclude_none=True)
    origins = {spell_key(key): _origin(source, key) for key, _ in _settings(settings)}
    return json.dumps({"files": list(map(str, source.files)), "settings": settings, "origins": origins}, indent=2)


def _settings(value: object, key: Key = ()) -> Iterator[tuple[Key, object]]:
    """A list stays whole where it is one setting, and is taken apart where its items can differ in origin."""
    if value and isinstance(value, dict):
        for name, inner in value.items():
            yield from _settings(inner, (*key, name))
    elif value and isinstance(value, list) and (key in ADDED_UP or isinstance(value[0], dict)):
        for index, item in enumerate(value):
            yield from _settings(item, (*key, index))
    else:
        yield key, value


def _origin(source: ConfigSource, key: Key) -> str:
    if key not in source.origins:
        return "default"
    file, line = source.origins[key]
    return f"{file.repository.name}/{file.path}:{line}" if file.repository else f"{file}:{line}"
