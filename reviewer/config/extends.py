"""How `extends` is written."""

import re
from typing import NamedTuple

_SHARED = re.compile(r"([A-Za-z0-9][A-Za-z0-9_-]*/[A-Za-z0-9._-]+)(?:/([^@\\]+))?(?:@([^\s@~^:?*\[\\]+))?")


class Extended(NamedTuple):
    repository: str | None  # None for a path from the file that extends it
    path: str | None  # None for a repository's usual config
    ref: str | None = None


def parse_extends(text: str) -> Extended:
    if text.startswith(("./", "../")) and text.isprintable():
        return Extended(None, text)
    match = _SHARED.fullmatch(text)
    if not match or not text.isprintable() or {"", ".", ".."} & set(re.split("[/@]", text)):
        raise ValueError("must be ./FILE or OWNER/REPO[/PATH][@REF], such as ./base.yaml or acme/policy@v1")
    return Extended(*match.groups())
