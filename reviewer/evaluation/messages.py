"""What a commit's message says: whether it mends a bug, and which earlier change it holds to blame."""

import re
from enum import IntEnum


class Evidence(IntEnum):
    """How sure a message makes it that its commit mends a bug."""

    NONE = 0
    WORD = 1  # it says "fix", or reverts with no reason
    SYMPTOM = 2  # it also says what went wrong
    CAUSE = 3  # it names the change that was at fault


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE)


_FIX = _words(r"\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|revert\w*|behoben)\b|修复|修正")
_GRAVE = (
    r"regress\w+|crash\w*|panic\w*|segfault\w*|deadlock\w*|leak(?:s|ed|ing)?|overflow\w*|corrupt\w*|races?|hangs?"
    r"|off.by.one|use.after.free|double.free|out.of.(?:bounds|range)|infinite|CVE-\d+"
)
_FAILURE = _words(rf"\b(?:{_GRAVE})\b")
_SYMPTOM = _words(
    rf"\b(?:{_GRAVE}|bugs?|broken?|breaks?|wrong\w*|incorrect\w*|fail\w*|(?-i:\w+Error|\w*Exception)|n[iu]ll?)\b"
    r"|\bcaused by\b|^introduced\b"
)
_NO_BUG = _words(
    r"\b(?:typos?|spelling|grammar|wording|comments?|docstrings?|documentation|readme|changelog|whitespace|indent\w*"
    r"|lint\w*|mypy|pyright|flake8|clippy|typing|type.(?:hints?|annotations?|check\w*)|formatting|(?:code|coding).style"
    r"|warnings?|deprecat\w+|flaky|bump|wip|refactor\w*|clean.?up|renam\w+|reapply|reland)\b"
    r"|(?:^|\bfix\w*[ (:]+(?:the )?)(?:tests?|docs?|examples?|ci|style|chore|build|deps|feat|perf|types?\))\b"
    r'|^(?:fixup|squash)!|^revert "revert'
)
_TRAILER = _words(r"^(?:[\w-]+-by|Change-Id|Cc):.*$")

# A hash or a pull request's number, bare or at the end of its address.
_CHANGE = r"(?:https?://\S+/commits?/)?(?P<commit>\b[0-9a-f]{6,64}\b)|(?:#|\bgh-|https?://\S+/pull/)(?P<pull>\d+)\b"
_FILLER = r"(?:[\s:(\[`'\"]|\b(?:the|this|our|commit|change|merge|pr|pull request)\b){0,12}"
_BLAMES = (
    _words(
        r"\b(?:(?:regress\w+|bug|bugfix|introduced|caused|broken?|bisected|follow.?up)"
        rf"\s+(?:in|by|from|since|with|for|to|of)|regression|revert\w*|since|fix(?:es)?)\b{_FILLER}(?:{_CHANGE})"
    ),
    _words(rf"(?:{_CHANGE})[`)]?(?: \(.{{0,120}}?\))?\s+(?:accidentally )?(?:broke|introduced|caused|regressed)\b"),
)


def evidence(message: str) -> Evidence:
    subject = message.partition("\n")[0]
    if _NO_BUG.search(subject):
        return Evidence.NONE
    is_bare_revert = subject.lower().startswith("revert") and not _SYMPTOM.search(message.partition("\n")[2])
    if is_bare_revert:
        return Evidence.WORD
    if blamed_changes(message) and may_be_a_fix(message):
        return Evidence.CAUSE
    if _FIX.search(subject) or _FAILURE.search(subject):
        return Evidence.SYMPTOM if _SYMPTOM.search(message) else Evidence.WORD
    return Evidence.NONE


def may_be_a_fix(message: str) -> bool:
    return bool(_FIX.search(message) or _SYMPTOM.search(message))


def blamed_changes(message: str) -> list[str]:
    """Hashes, and pull requests as `#12`. "Fixes #12" is left out, since it names an issue."""
    matches = (match for pattern in _BLAMES for match in pattern.finditer(message))
    return [m["commit"] or f"#{m['pull']}" for m in matches if m["commit"] or not m[0].lower().startswith("fix")]


def without_trailers(message: str) -> str:
    return _TRAILER.sub("", message).strip()
