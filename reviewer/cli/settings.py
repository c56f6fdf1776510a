"""The config of a command: the repository's, or a file that a flag names."""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from reviewer.change.encoding import decode_text
from reviewer.change.model import Tree
from reviewer.cli.provider_flag import with_providers
from reviewer.config.load import config_in_tree, resolve
from reviewer.config.settings import CONFIG_PATH, Config
from reviewer.config.slips import ListPaths
from reviewer.config.source import MAX_BYTES, ConfigError, ConfigFile, ConfigSource, OpenRepository, ReadFile


def read_config(args: argparse.Namespace, trusted: Tree, environ: Mapping[str, str]) -> tuple[Config, ConfigSource]:
    if args.config is None:
        config, source = config_in_tree(trusted, None, _on_github(environ))
    else:
        config, source = read_config_file(args.config, "--config", environ, trusted.paths)
    if names := getattr(args, "provider", None):
        config = with_providers(config, names)
    return config.with_max_cost(getattr(args, "max_cost_usd", None)), source


def read_config_file(
    path: Path, flag: str, environ: Mapping[str, str], paths: ListPaths = tuple
) -> tuple[Config, ConfigSource]:
    if (text := _from_disk(str(path))) is None:
        raise ConfigError(f"Cannot read {path}: No such file or directory. Check the path after {flag}.")
    config, source = resolve(text, ConfigFile(path.as_posix()), _from_disk, _on_github(environ), paths)
    return config, replace(source, path=CONFIG_PATH)


def _from_disk(path: str) -> str | None:
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise ConfigError(f"{path} is larger than 1 MB, the limit for a config.")
    if (text := decode_text(data)) is None:
        raise ConfigError(f"{path} is not a text file. Save the config as plain text, in UTF-8.")
    return text


def _on_github(environ: Mapping[str, str]) -> OpenRepository:
    @cache
    def open_repository(name: str, ref: str | None) -> tuple[str, ReadFile]:
        from reviewer.github.shared_config import open_shared  # here, since most runs need no HTTP client for GitHub

        return open_shared(name, ref, environ=environ, token=environ.get("GH_TOKEN"), token_name="GH_TOKEN")

    return open_repository
