"""Files that stand in for content which is kept outside git, by Git LFS, git-annex or git-fat."""

import re

_OBJECT = r"oid sha256:[0-9a-f]{64}|(?:[./]*+git)?/annex/objects/\S++|#\$# git-fat [0-9a-f]{40} +\d+"
# Without its first line too, which a diff with no context leaves out.
_POINTER = re.compile(
    rf"\s*+(?:version https?://\S++\s++)?(?:ext-\d\S++ sha256:\w++\s++)*+(?:{_OBJECT})(?:\s++size \d++)?\s*+"
)


def is_pointer(text: str) -> bool:
    return _POINTER.fullmatch(text) is not None
