"""What a chunk's paths say of its risk. It changes emphasis and order, never coverage."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache

from reviewer.plan.blocks import PromptPart, builtin, fenced, join, prose, shorten
from reviewer.plan.model import Chunk
from reviewer.wording import printable

SMALL_DIFF_BYTES = 3_000
LARGE_DIFF_BYTES = 40_000
OVERVIEW_BYTES = 500

# Each is matched against the whole words of a path, so `author` is not `auth`.
SECURITY = re.compile(
    r"\b(o?auth[nz2]?|authenticat\w+|authori[sz]\w+|login|signin|sso|saml|oidc|jwt|mfa|sessions?|tokens?|passw\w+"
    r"|credentials?|secrets?|permissions?|acl|rbac|iam|security|csrf|cors|saniti[sz]\w+|crypto\w*|(en|de)crypt\w*"
    r"|tls|ssl|payments?|billing|checkout|pii|gdpr|privacy)\b"
)
ROUTES = re.compile(r"\b(routes?|routers?|controllers?|handlers?|endpoints?|resolvers?|api|urls|views py)\b")
SCHEMAS = re.compile(
    r"\b(schemas?|migrations?|migrate|alembic|entity|entities|dto|models|openapi)\b|\b(sql|prisma|proto|graphql)$"
)
TEST = re.compile(
    r"(^|/)(tests?|__tests__|__mocks__|testdata|e2e|[^/]+\.Tests?)/"
    r"|(^|/)(test_[^/]*|tests?\.(?!txt$|in$|ya?ml$)\w+|conftest\.py)$|([._-](test|spec)|[a-z0-9]Tests?)\.(?!md$|ya?ml$|json$)\w+$"
)
CONFIGURATION = re.compile(
    r"\.(ya?ml|toml|json[c5]?|ini|cfg|conf|properties|env|tfvars)$|\.config\.[cm]?[jt]s$"
    r"|(^|/)(Dockerfile[^/]*|\.env\.[^/]+|\.\w+(rc|ignore)|\.editorconfig|\.gitattributes|requirements/?[^/]*\.txt)$"
)
PROSE_SUFFIXES = (".md", ".mdx", ".rst", ".txt", ".adoc")
PIPELINES = (".github/workflows/", ".github/actions/")


@lru_cache(maxsize=8192)
def is_test(path: str) -> bool:
    return TEST.search(path) is not None


def is_configuration(path: str) -> bool:
    return CONFIGURATION.search(path) is not None


def is_security_sensitive(path: str) -> bool:
    return path.startswith(PIPELINES) or _names(SECURITY, path)


def risk(paths: Collection[str]) -> int:
    """That of the riskiest path. Higher is reviewed first."""
    return max(map(_risk, paths), default=0)


def focus(chunk: Chunk) -> PromptPart:
    """Where a reviewer of this chunk should look hardest."""
    product = [path for path in chunk.paths if not is_test(path) and not _is_prose(path)]
    sensitive = [path for path in product if is_security_sensitive(path)]
    flags = {
        "security": bool(sensitive),
        "schemas": any(_names(SCHEMAS, path) for path in product),
        "routes": any(_names(ROUTES, path) for path in product),
        "tests": any(map(is_test, chunk.paths)),
        "configuration": all(map(is_configuration, chunk.paths)),
        "small": chunk.size <= SMALL_DIFF_BYTES,
        "large": chunk.size >= LARGE_DIFF_BYTES,
    }
    advice = "".join(f"\n- {builtin(f'focus/{flag}').text}" for flag, raised in flags.items() if raised)
    # A pull request chooses its paths, so they are fenced like its code.
    return join(
        prose(f"## Focus\nGuessed from paths and size. It adds emphasis: still review every file.{advice}"),
        fenced("paths", _overview(chunk.paths, sensitive)),
    )


def _overview(paths: Collection[str], sensitive: Collection[str]) -> str:
    areas = Counter("/".join(posixpath.dirname(path).split("/")[:2]) or "top level" for path in paths)
    lists = {"Affected areas": [area for area, _ in areas.most_common()], "Security-sensitive": sensitive}
    lines = [f"{title}: {', '.join(map(printable, names))}" for title, names in lists.items() if names]
    return "\n".join(shorten(lines, OVERVIEW_BYTES))


def _risk(path: str) -> int:
    if _is_prose(path):
        return 0
    if is_test(path):
        return 1
    if is_security_sensitive(path):
        return 5
    if _names(SCHEMAS, path) or _names(ROUTES, path):
        return 4
    return 2 if is_configuration(path) else 3


def _is_prose(path: str) -> bool:
    return path.endswith(PROSE_SUFFIXES) and not is_configuration(path)


def _names(subject: re.Pattern[str], path: str) -> bool:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", path)
    return subject.search(" ".join(words).lower()) is not None
