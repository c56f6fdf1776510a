"""What a path says about a file: whether it may be a program, and what tools make of it."""

import posixpath
import re

from reviewer.change.assets import is_asset
from reviewer.plan.focus import is_test
from reviewer.redaction.files import is_secret_file

EXECUTABLE_MODE = "100755"

_PROSE = re.compile(r".*\.(md|markdown|rst|txt|adoc|org) | readme | licen[cs]e | changelog | notes | todo", re.X | re.I)
_DATA = re.compile(
    r""".*\.( json[l5c]? | ndjson | geojson | sarif | ya?ml | toml | xml | ini | cfg | conf | properties | plist | lock
            | [ct]sv | html? | s?css | svg | eps | drawio | proto | pot? | resx | rtf | map | snap | golden
            | bin | dat | data | raw | pb | pkl | pickle | joblib | pth? | ckpt | tflite | keras | rd(s|ata|a)
            | der | crt | cer | gpg | enc
            | log | out | patch | diff | orig | rej | bak | tmp | sw[op] | prof | lcov | har | pid | tsbuildinfo )
      | .*(~|-wal|-shm) | \.(gitkeep|coverage|editorconfig|[\w-]*(ignore|cache|versions?))""",
    re.VERBOSE | re.IGNORECASE,
)
# Elsewhere a name without a suffix is usually a script's.
_FIXTURE = re.compile(r"(^|/)(test[_-]?data|_*(fixture|snapshot|golden)s?_*|corpus)/(.*/)?[^./]+$", re.IGNORECASE)
_LEFT_BY_TOOLS = re.compile(r"(^|/)(__pycache__|\.?venv|\.(idea|vs|tox|nox|gradle|\w*cache)|[^/]+\.egg-info)/")
_PIPELINE = re.compile(r"\.(github/workflows|circleci|buildkite)/.*\.ya?ml")
# Tools look for these by name and do what they say, so where one stands decides whether and on what it acts.
_BUILD_FILE = re.compile(
    r"""(Docker|Container|(GNU)?Make|Gem|Rake|Jenkins|Proc|Vagrant|Just)file(\..*)? | CODEOWNERS | BUILD | WORKSPACE
      | (conftest|setup|noxfile|(site|user)customize)\.py | build\.(rs|gradle(\.kts)?) | go\.(mod|work) | pom\.xml
      | (middleware|.*\.config)\.[cm]?[jt]s | (package|composer|[jt]sconfig)\.json | (pyproject|Cargo)\.toml
      | (action|\.gitlab-ci|(docker-)?compose|kustomization)\.ya?ml | (CMakeLists|requirements.*)\.txt""",
    re.VERBOSE | re.IGNORECASE,
)
_FOUND_BY_PLACE = re.compile(r"(^|/)(\.|(AGENTS|CLAUDE|REVIEW)\.md$)|^[^/]+\.(json|ya?ml|toml|ini|cfg|xml)$")
# Frameworks run or publish whatever is in these.
_ACTIVE_FOLDERS = {"migrations", "migrate", "initializers", "pages", "routes", "public", "static", "wwwroot"}
_SAME_LANGUAGE = {
    suffix: family[0]
    for family in map(str.split, (".js .jsx .ts .tsx", ".yml .yaml", ".cc .cpp .cxx", ".css .scss .less", ".htm .html"))
    for suffix in family
}


def is_program(path: str, mode: str | None = None) -> bool:
    """Languages are too many to list, so whatever is no known kind of asset, prose or data may be a program."""
    name = posixpath.basename(path)
    is_run = mode == EXECUTABLE_MODE or _PIPELINE.fullmatch(path) or _BUILD_FILE.fullmatch(name)
    is_inert = _PROSE.fullmatch(name) or _DATA.fullmatch(name) or _FIXTURE.search(path) or is_secret_file(path)
    return not is_asset(path) and bool(is_run or not is_inert)


def is_left_by_tools(path: str) -> bool:
    """For an untracked file. Once it is committed, such a file counts like any other."""
    return _LEFT_BY_TOOLS.search(path) is not None


def role(path: str, mode: str | None) -> object:
    """Equal for two paths if the same content does the same at both, as far as a path can tell."""
    *folders, name = path.split("/")
    if is_asset(path):
        return None
    if folders == [".github", "workflows"] and _PIPELINE.fullmatch(path):
        return folders
    if _FOUND_BY_PLACE.search(path) or _BUILD_FILE.fullmatch(name):
        return path
    if _PROSE.fullmatch(name) and mode != EXECUTABLE_MODE:
        return None
    suffix = posixpath.splitext(name)[1]
    language, special_name = _SAME_LANGUAGE.get(suffix, suffix), name.startswith("__") and name
    return language, special_name, is_test(path), is_test(name), _ACTIVE_FOLDERS.intersection(folders), mode
