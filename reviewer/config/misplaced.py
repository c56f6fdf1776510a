"""Files that were meant as the config and lie under another name, where their exclusions would never apply."""

import difflib
import posixpath
import re
import textwrap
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


def misplaced_configs(tree: Files) -> list[str]:
    near = (path for path in tree.paths() if is_near_miss(path))
    return [path for path in near if _SETTING.search(textwrap.dedent(tree.read(path) or ""))]


def is_near_miss(path: str) -> bool:
    """By its name or its place alone."""
    is_in_our_folder = posixpath.dirname(path) == CONFIG_FOLDER and path.endswith((".yaml", ".yml"))
    is_in_a_subproject = path.partition("/")[2] in CONFIG_PATHS
    return path not in CONFIG_PATHS and (is_in_our_folder or is_in_a_subproject or is_spelt_alike(path))


def is_spelt_alike(path: str) -> bool:
    words = re.findall("[a-z]+", path.lower())
    return path.count("/") <= 3 and all(map(_meant, words)) and any(_meant(word) in _OUR_WORDS for word in words)


@lru_cache(maxsize=4096)
def _meant(word: str) -> str | None:
    return next(iter(difflib.get_close_matches(word, _OUR_WORDS + _OTHER_WORDS, 1, 0.75)), None)
