"""From a config file's text to validated settings, or to an error that gives file, line and key."""

import posixpath

from pydantic import ValidationError

from reviewer.change.model import Tree
from reviewer.config.settings import CONFIG_PATH, Config
from reviewer.errors import InputError

CONFIG_PATHS = (CONFIG_PATH, CONFIG_PATH.removesuffix(".yaml") + ".yml")
MAX_PROBLEMS = 10


def parse_config(text: str, name: str) -> Config:
    # Imported here so that a run with no config does not load YAML.
    from reviewer.config.document import DocumentError, read_document
    from reviewer.config.problems import problems, spell_key

    try:
        document = read_document(text.removeprefix("\ufeff"))
        return Config.model_validate(document.plain())
    except DocumentError as error:
        raise InputError(f"{name}:{error.line}: {error}") from None
    except ValidationError as error:
        found = sorted((document.line_of(key), spell_key(key) or "the config", why) for key, why in problems(error))
        lines = [f"{name}:{line}: {key}: {why}" for line, key, why in found[:MAX_PROBLEMS]]
        if len(found) > MAX_PROBLEMS:
            lines.append(f"and {len(found) - MAX_PROBLEMS} more")
        raise InputError("\n".join(lines)) from None


def find_config(tree: Tree, path: str | None = None) -> tuple[Config, str]:
    """The config and its path. The defaults apply only when no path is named and the tree has no config."""
    candidates = (posixpath.normpath(path),) if path else CONFIG_PATHS
    found = {candidate: _read(tree, candidate) for candidate in candidates if tree.exists(candidate)}
    if len(found) > 1:
        raise InputError(f"Both {' and '.join(found)} exist. Keep one of them.")
    if found:
        name, text = found.popitem()
        return parse_config(text, name), name
    if path:
        raise InputError(
            f"The config {path} does not exist. It is read from the base commit, so check the path "
            "from the top of the repository, or merge the file first."
        )
    return Config(), CONFIG_PATH


def _read(tree: Tree, path: str) -> str:
    text = tree.read(path)
    if text is None:
        raise InputError(
            f"{path} cannot be read. A config must be a text file of at most 1 MB, "
            "neither ignored by git nor reached through a symlink."
        )
    return text
