"""Which paths an agent may read and change. Pure: it judges names, and the workspace knows what stands there."""

import re
import unicodedata
from collections.abc import Collection

from reviewer.config.load import CONFIG_PATHS
from reviewer.plan.context.guidance import CONVENTION_FILES
from reviewer.plan.selection import Selector

TASK_FOLDER = ".task"  # where an agent finds its spec and its report; it exists on no disk
MAX_PATH_LENGTH = 1000
MAX_NAME_BYTES = 255

_REVIEWER_FOLDER = CONFIG_PATHS[0].rpartition("/")[0]
# With the spellings that Windows takes for it.
_GIT_FOLDER = re.compile(r"(\.git|git~\d+)[. ]*(:.*)?")
_UNPORTABLE_NAME = re.compile(r".*[. ]|.*[:\\].*|.*~\d+(\..*)?")
# They run in CI or in git's hooks, or they steer git, a review or another agent.
_PROTECTED_NAMES = frozenset(
    name.casefold()
    for name in (
        *(".github", ".gitea", ".forgejo", ".circleci", ".buildkite", ".gitlab-ci.yml", "azure-pipelines.yml"),
        *("Jenkinsfile", ".husky", ".githooks", ".pre-commit-config.yaml", ".claude"),
        *(".gitattributes", ".gitmodules", "CODEOWNERS", TASK_FOLDER, *CONVENTION_FILES),
    )
)


class Refusal(Exception):
    """An action was not carried out. The message is for the model and for the report."""


class Outside(Refusal):
    """The path leads out of the scratch copy."""


def fold(path: str) -> str:
    """Names that some file system takes for the same give the same text."""
    return unicodedata.normalize("NFKC", path).casefold()


def normalise(path: str) -> str:
    """A path from the top of the repository, or "" for the top itself."""
    parts = re.split(r"[/\\]", fold(path))
    if re.match(r"[/\\]|~/|[A-Za-z]:", path) or ".." in parts:
        raise Outside("the path leaves the repository; give it from the top, without ..")
    if any(_GIT_FOLDER.fullmatch(part) for part in parts):
        raise Outside("git's own files are off limits")
    if len(path) > MAX_PATH_LENGTH or not path.isprintable():
        raise Refusal("the path is too long, or holds a character that cannot be shown")
    return "/".join(part for part in path.split("/") if part not in ("", "."))


class Guard:
    def __init__(self, selector: Selector, *, hidden: Collection[str] = (), read_only: Collection[str] = ()) -> None:
        self._selector = selector
        self._hidden = {fold(path) for path in hidden}
        self._read_only = {fold(path) for path in read_only}

    def may_read(self, path: str) -> bool:
        folded = fold(path)
        is_ours = folded in self._hidden or folded.startswith((f"{_REVIEWER_FOLDER}/", f"{TASK_FOLDER}/"))
        return not is_ours and self._selector.may_read(path)

    def check_read(self, path: str) -> None:
        if not self.may_read(path):
            raise Refusal("it is excluded, generated, secret or the reviewer's own, so it is off limits")

    def check_change(self, path: str) -> None:
        folded = fold(path)
        if folded in self._read_only or not _PROTECTED_NAMES.isdisjoint(folded.split("/")):
            raise Refusal("workflows, conventions, the task's files and the settings of git and the reviewer are fixed")
        self.check_read(path)

    def check_new(self, path: str) -> None:
        self.check_read(fold(path))  # on many disks, VENDOR/ is vendor/
        if any(_UNPORTABLE_NAME.fullmatch(name) or len(name.encode()) > MAX_NAME_BYTES for name in path.split("/")):
            raise Refusal("that name does not work on every file system")
