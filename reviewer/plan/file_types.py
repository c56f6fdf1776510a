"""What a path says about a file: whether it may be a program, and what tools make of it."""

import posixpath
import re

from reviewer.change.assets import is_asset
from reviewer.plan.focus import is_test
from reviewer.redaction.files import is_secret_file

EXECUTABLE_MODE = "100755"

_PROSE = re.compile(r".*\.(md|markdown|rst|txt|adoc) | readme | licen[cs]e | changelog | notes | todo", re.X | re.I)
_DATA = re.compile(
    r""".*\.( json[l5c]? | ndjson | geojson | sarif | ya?ml | toml | xml | ini | cfg | conf | properties | plist | lock
            | [ct]sv | html? | s?css | svg | proto | pot? | resx | rtf | map | snap | golden
            | bin | dat | data | raw | pb | pkl | pickle | joblib | pth? | ckpt | tflite | der | crt | cer | gpg | enc
            | log | out | patch | diff | orig | rej | bak | tmp | sw[op] | prof )
      | .*~ | \.(gitignore|gitkeep|coverage)""",
    re.VERBOSE | re.IGNORECASE,
)
# They have the names of data, and a machine runs what they say.
_RUNNABLE_DATA = re.compile(
    r"(^\.(github/workflows|circleci|buildkite)/.*|(^|/)(action|\.gitlab-ci))\.ya?ml$|(^|/)CMakeLists\.txt$"
)
# Tools look for these by name, so where one stands decides whether and on what it acts.
_WELL_KNOWN = re.compile(
    r"""(Docker|Container|(GNU)?Make|Gem|Rake|Jenkins|Proc|Vagrant|Just)file(\..*)? | CODEOWNERS | BUILD | WORKSPACE
      | (conftest|setup|noxfile|(site|user)customize)\.py | build\.(rs|gradle(\.kts)?) | go\.(mod|work) | pom\.xml
      | (middleware|.*\.config)\.[cm]?[jt]s | (package|composer|[jt]sconfig)\.json | (pyproject|Cargo)\.toml
      | (action|(docker-)?compose|kustomization)\.ya?ml | (CMakeLists|requirements.*)\.txt
      | (AGENTS|CLAUDE|REVIEW)\.md""",
    re.VERBOSE | re.IGNORECASE,
)
_SETTINGS_AT_THE_TOP = re.compile(r"[^/]+\.(json|ya?ml|toml|ini|cfg|xml)")


def is_program(path: str, mode: str | None = None) -> bool:
    """Languages are too many to list, so whatever is no known kind of asset, prose or data may be a program."""
    name = posixpath.basename(path)
    is_inert = _PROSE.fullmatch(name) or _DATA.fullmatch(name) or is_secret_file(path)
    return not is_asset(path) and (mode == EXECUTABLE_MODE or bool(_RUNNABLE_DATA.search(path)) or not is_inert)


def role(path: str, mode: str | None) -> object:
    """Equal for two paths if the same content does the same at both, as far as a path can tell."""
    name = posixpath.basename(path)
    if is_asset(path):
        return None
    if "/." in f"/{path}" or _WELL_KNOWN.fullmatch(name) or _SETTINGS_AT_THE_TOP.fullmatch(path):
        return path
    if _PROSE.fullmatch(name) and mode != EXECUTABLE_MODE:
        return None
    return posixpath.splitext(name)[1], name.startswith("__") and name, is_test(path), is_test(name), mode
