"""Files that were meant as the config and lie under another name, where their exclusions would never apply."""

import difflib
import posixpath
import re
import textwrap
from collections.abc import Collection
from functools import lru_cache

from reviewer.config.settings import CONFIG_FOLDER, CONFIG_PATHS, Config
from reviewer.config.source import Files

_OUR_WORDS = ("github", "reviewer", "consensus", "consensusreview")
_OTHER_WORDS = ("config", "configuration", "settings", "workflows", "yaml", "yml", "json", "toml", "txt")

# Other tools keep files under such names too, some with a list of people as `reviewers`. So one of our settings must
# be in it, as YAML, TOML or JSON would write it.
_KEYS = "|".join(name for name in Config.model_fields if name != "reviewers")
_SETTING = re.compile(
    rf"""(^\[*|\A\s*\{{\s*)["']?({_KEYS})["']?[ \t]*[:=\]]|^[ \t\-{{]*["']?provider["']?[ \t]*[:=]"""
    rf"""|^\W{{0,9}}reviewers\b.{{0,200}}\bprovider\b""",
    re.MULTILINE | re.IGNORECASE,
)


def misplaced_configs(tree: Files, but: Collection[str] = ()) -> dict[str, bool]:
    """Each with whether it is certain to be ours. Another tool's settings may include `exclude` too."""
    near = {path: tree.read(path) or "" for path in tree.paths() if path not in but and is_near_miss(path)}
    return {path: not _has_foreign_keys(text) for path, text in near.items() if _SETTING.search(textwrap.dedent(text))}


def is_near_miss(path: str) -> bool:
    """By its name or its place alone."""
    is_in_our_folder = posixpath.dirname(path) == CONFIG_FOLDER and path.endswith((".yaml", ".yml"))
    is_in_a_subproject = path.partition("/")[2] in CONFIG_PATHS
    return path not in CONFIG_PATHS and (is_in_our_folder or is_in_a_subproject or is_spelt_alike(path))


def is_spelt_alike(path: str) -> bool:
    words = re.findall("[a-z]+", path.lower())
    return path.count("/") <= 3 and all(map(_meant, words)) and any(_meant(word) in _OUR_WORDS for word in words)


def _has_foreign_keys(text: str) -> bool:
    from reviewer.config.document import DocumentError, read_document  # here, since few runs need YAML for this

    try:
        settings = read_document(text).plain()
    except DocumentError:
        return False
    if not isinstance(settings, dict):
        return False
    names_people = bool(settings.get("reviewers")) and "provider" not in str(settings["reviewers"])
    return names_people or not all(
        difflib.get_close_matches(key.lower(), Config.model_fields, 1, 0.8) for key in settings
    )


@lru_cache(maxsize=4096)
def _meant(word: str) -> str | None:
    return next(iter(difflib.get_close_matches(word, _OUR_WORDS + _OTHER_WORDS, 1, 0.75)), None)
