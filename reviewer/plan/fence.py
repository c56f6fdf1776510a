"""Marks text as data, in a way that the text cannot end."""

import hashlib


def fence(label: str, text: str) -> str:
    """Wraps the text, unaltered, in tags that carry its own hash. `label` is ours, such as `diff`.

    To close the fence a text would have to contain its own hash. A random tag would do as well, but would
    defeat every cache. The tags have the same length whatever the text.
    """
    tag = f"{label}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:20]}"
    return f"<{tag}>\n{text.removesuffix(chr(10))}\n</{tag}>"
