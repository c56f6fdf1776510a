"""The files that are never sent. Only the diff of a file of secrets leaves the machine, with its values masked."""

import posixpath
import re
from collections.abc import Callable
from functools import cache

from reviewer.change.model import Snapshot

_TEMPLATE = r"([._-](example|sample|template|dist)|\.([cm]?[jt]s|py|rb))(\.env)?$"
_KEY_FILE = re.compile(r".*\.(pem|key|p8|ppk)|id_(rsa|dsa|ecdsa|ed25519)(_\w+)?")
_CREDENTIAL_FILE = re.compile(
    rf"""(?!.*{_TEMPLATE}) (\.(env|flaskenv|dev\.vars)(rc|[._~-].*)? | .+\.env)
      | [._]netrc | \.(npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg) | kubeconfig | credentials
      | \.?(secrets?|credentials|client_secret.*|service[_-]account.*)\.(json|ya?ml|toml|ini|properties)
      | .*\.(p12|pfx|jks|keystore|kdbx|tfvars|tfstate(\.backup)?)""",
    re.VERBOSE,
)
_CREDENTIAL_PATHS = ("/.kube/config", "/.docker/config.json")


def is_key_file(path: str) -> bool:
    return _KEY_FILE.fullmatch(posixpath.basename(path).lower()) is not None


def is_credential_file(path: str) -> bool:
    path = f"/{path.lower()}"
    return path.endswith(_CREDENTIAL_PATHS) or _CREDENTIAL_FILE.fullmatch(posixpath.basename(path)) is not None


def is_secret_file(path: str) -> bool:
    return is_key_file(path) or is_credential_file(path)


def sendable(snapshot: Snapshot, is_excluded: Callable[[str], object]) -> Callable[[str], bool]:
    """Tells whether a model may be shown a file outside the diff, as it is before or after the change."""

    @cache
    def candidates() -> set[str]:
        # Trees list no link, and no ignored or untracked file.
        listed = {*snapshot.head.paths(), *(snapshot.before.paths() if snapshot.before else ())}
        moves = ((file.old_path, file.path) for file in snapshot.change.files if file.old_path)
        return listed - {name for names in moves if any(map(is_secret_file, names)) for name in names}

    return cache(lambda path: path in candidates() and not is_secret_file(path) and not is_excluded(path))
