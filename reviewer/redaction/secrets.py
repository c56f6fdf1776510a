"""Finding secrets in text.

A secret is a single token or value, never a span of lines or a call, so that replacing it cannot
hide code. Every pattern starts with a literal, which `re` searches for many times faster than a class or a choice.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reviewer.redaction.files import is_credential_file, is_key_file
from reviewer.redaction.settings import is_algorithm, is_setting


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


def _token(prefix: str, rest: str) -> re.Pattern[str]:
    """The prefix must start a word, or follow an escape such as the \\n in a string."""
    return re.compile(rf"{prefix}(?:(?<!\w{prefix})|(?<=\\[nrt]{prefix})){rest}", re.ASCII)


_VENDOR_TOKENS = (
    ("anthropic-key", _token("sk-ant-", r"[\w-]{20,}")),
    ("openai-key", _token("sk-", r"(?:(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z0-9]{32,})")),
    ("google-key", _token("AIza", r"[\w-]{30,}")),
    ("google-key", _token("GOCSPX-", r"[\w-]{24,}")),
    ("github-token", _token("gh", r"[pousr]_[A-Za-z0-9]{30}\w*")),
    ("github-token", _token("github_pat_", r"\w{40,}")),
    ("gitlab-token", _token("glpat-", r"[\w-]{20,}")),
    ("aws-key", _token("A", r"[KS]IA[A-Z0-9]{16}\b")),
    ("slack-token", _token("x", r"(?:ox[abeprs]|app)-\d[A-Za-z0-9-]{16,}")),
    ("slack-webhook", re.compile(r"hooks\.slack\.com/services/(T\w+/B\w+/\w{20,})")),
    ("stripe-key", _token("sk_", r"(?:live|test)_[A-Za-z0-9]{20,}")),
    ("stripe-key", _token("rk_", r"(?:live|test)_[A-Za-z0-9]{20,}")),
    ("stripe-key", _token("whsec_", r"[A-Za-z0-9]{24,}")),
    ("npm-token", _token("npm_", r"[A-Za-z0-9]{36,}")),
    ("pypi-token", _token("pypi-AgE", r"[\w-]{50,}")),
    ("huggingface-token", _token("hf_", r"[A-Za-z0-9]{34,}")),
    ("secret", re.compile(r"""SECRET_KEY ?= ?["']((?:django-insecure-)?[a-z0-9!@#$%^&*(_=+)-]{50})["']""")),
    ("jwt", _token("eyJ", r"[\w-]{8,500}+\.eyJ[\w-]{8,}+\.[\w-]{10,}")),
)

_URL_PASSWORD = re.compile(r"://([\w.%+-]{0,100}+):(?![$%])([\w.~!$&*+=%^#?:-]{3,200}+)@[\w\[]")
_STOCK_PASSWORD = re.compile(r"(?i)(my|your|db)?[_-]?(pass(w(or)?d)?|pwd|secret|token)|changeme|example|test|[x*.]+")
_BEARER = re.compile(r"B(?:earer|asic) ([\w+/~=-]{20,500}+)(?![.(])", re.ASCII)

# Matched against lower-cased text: the rest of the name, an optional type, the operator and the value.
_ASSIGNMENT = r"""[\w-]{0,40}+["'\]]{0,2}(?:[ ]?:[ ]?&?\w{1,12}(?=[ ]?=))?[ \t]{0,40}+(?::=|=>|[:=])[ \t]{0,40}+(?:
    [bru]?["'`](?!\$)([\w+/=.~!@\#$%^&*?:-]{10,300}+)(?:["'`]|$)
    | ([\w+/=-]{16,300}+)[ \t\r]*+$ )"""
_KEY_KINDS = r"(?:api|app|access|account|auth|client|encryption|hmac|license|master|private|signing)[_-]?$"
_SECRET_WORDS = tuple(
    (word, re.compile(word + _ASSIGNMENT, re.VERBOSE | re.MULTILINE))
    for word in ("secret", "passw", "passphrase", "pwd", "token", "credential", "key")
)
_CHOSEN_PASSWORD = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[!@#$%^&*?])")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_WHOLE_WORD = re.compile(r"(?<![^\W_])(?:[A-Z]?[a-z]{3,}|[A-Z]{3,})(?![^\W_])")

_ARMOUR = re.compile(r"-----(BEGIN|END) ([A-Z0-9 ]{1,40})-----")
_KEY_LINE = re.compile(r"(?:\\[nr])?+([A-Za-z0-9+/]{40,}+={0,2})")
_LAST_KEY_LINE = re.compile(r"""(?:\\[nr]|[\s"',+#-])++([A-Za-z0-9+/]{2,39}+={0,2})(?:\\[nr]|[\s"',+#-])*+""")
_KEY_LINE_GAP = 200  # room for indentation, string syntax and the headers of an encrypted key

_STORED_VALUE = re.compile(
    r"""^[-+ ]?[ \t]*+(?:\#[ ]?)?(?:export[ ]+|//\S{1,200}:)?"?([\w.-]++)"?[ \t]*+[=:][ \t]*+(?!\$|["']\$|[{\[>])
        (?: "((?:(?!\$\()[^"`\n])++)" | '([^'\n]++)' | ((?:(?!\$\(|&&)[^\s"'`;|\#])(?:(?!\$\(|&&)[^\s`;|])*+) )""",
    re.VERBOSE | re.MULTILINE,
)
_STORED_SECRET_NAME = re.compile(
    r"(?i)secret|pass(w|phrase)|(?<!by)pass$|pwd|_pw$|token$|key$|salt$|\b_?auth$|credential"
)
_STORED_TOKEN = re.compile(r"[\w+/-]{16,}+={0,2}", re.ASCII)
_MIXED_CASE = re.compile(r"(?=.*[a-z])(?=.*[A-Z])[\w+/!@#$%^&*?-]{10,}", re.ASCII)
_POSITIONAL_PASSWORD = {
    "netrc": re.compile(r"password[ \t]+(\S+)"),
    "pgpass": re.compile(r"^(?:[^:\n]*+:){4}(\S+)", re.MULTILINE),
    "htpasswd": re.compile(r"^[^:\n]*+:(\S+)", re.MULTILINE),
}


def find_secrets(text: str, path: str = "") -> list[Secret]:
    """Where two overlap, the one whose kind says more comes first."""
    found = [*_private_keys(text, key_file=is_key_file(path)), *_tokens(text), *_assigned_secrets(text)]
    if is_credential_file(path):
        found += _stored_secrets(text, posixpath.basename(path).lower())
    return found


def merge_overlaps(secrets: Iterable[Secret]) -> list[Secret]:
    """In the order of the text. A merged secret has the kind of its part that came first in `secrets`."""
    merged: list[tuple[Secret, int]] = []
    for rank, secret in sorted(enumerate(secrets), key=lambda entry: entry[1].start):
        if merged and secret.start < merged[-1][0].end:
            last, last_rank = merged.pop()
            secret = Secret(last.start, max(last.end, secret.end), last.kind if last_rank < rank else secret.kind)
            rank = min(rank, last_rank)
        merged.append((secret, rank))
    return [secret for secret, _ in merged]


def looks_random(value: str) -> bool:
    """Random text falls into pieces of two or three letters or digits; names and phrases into whole words."""
    sample = value[:300]
    pieces = _PIECE.findall(sample)
    letters = sum(map(len, pieces))
    in_words = sum(map(len, _WHOLE_WORD.findall(sample)))
    is_broken_up = len(pieces) >= 5 and letters < 3.5 * len(pieces) and in_words < 0.4 * letters
    return len(set(sample)) >= 8 and is_broken_up and not is_algorithm(sample)


def _tokens(text: str) -> Iterator[Secret]:
    for kind, pattern in _VENDOR_TOKENS:
        for match in pattern.finditer(text):
            yield Secret(*match.span(match.lastindex or 0), kind)
    for match in _URL_PASSWORD.finditer(text):
        if match[2] != match[1] and not _STOCK_PASSWORD.fullmatch(match[2]):
            yield Secret(*match.span(2), "url-password")
    for match in _BEARER.finditer(text):
        if looks_random(match[1]):
            yield Secret(*match.span(1), "secret")


def _assigned_secrets(text: str) -> Iterator[Secret]:
    lowered = text.encode("ascii", "replace").decode().lower()  # str.lower() alone can change the length
    for word, pattern in _SECRET_WORDS:
        for match in pattern.finditer(lowered):
            if word == "key" and not re.search(_KEY_KINDS, lowered[max(0, match.start() - 12) : match.start()]):
                continue
            start, end = match.span(match.lastindex or 0)
            value = text[start:end]
            name = _name_around(text, match.start())
            if _stays_in_sight(name, value):
                continue
            is_chosen = word in ("passw", "pwd") and match.lastindex == 1 and _CHOSEN_PASSWORD.match(value)
            if "://" not in value and value.isascii() and (is_chosen or looks_random(value)):
                yield Secret(start, end, "secret")


def _name_around(text: str, at: int) -> str:
    return re.split(r"[^\w-]", text[max(0, at - 40) : at])[-1] + re.split(r"[^\w-]", text[at : at + 60])[0]


def _stays_in_sight(name: str, value: str) -> bool:
    """A generated key or password is masked whatever its name says."""
    is_generated = (_STORED_TOKEN.fullmatch(value) or _MIXED_CASE.fullmatch(value)) and looks_random(value)
    return is_setting(name, value) and not is_generated


def _stored_secrets(text: str, name: str) -> Iterator[Secret]:
    """In a file that is there to hold secrets, the weak ones too. Its other settings stay, to be reviewed."""
    for match in _STORED_VALUE.finditer(text):
        value = match.lastindex or 0
        is_command = " " in match[value] and (name == ".envrc" or re.search(r"[|;&]", match[value]))
        if _STORED_SECRET_NAME.search(match[1]) and not is_command and not _stays_in_sight(match[1], match[value]):
            yield Secret(*match.span(value), "secret")
    if positional := _POSITIONAL_PASSWORD.get(name.lstrip("._")):
        yield from (Secret(*match.span(1), "secret") for match in positional.finditer(text))
    yield from (Secret(*match.span(), "env-value") for match in _STORED_TOKEN.finditer(text) if looks_random(match[0]))


def _private_keys(text: str, *, key_file: bool) -> Iterator[Secret]:
    """A diff may show only the start or the end of a key, or in a key file only its middle."""
    start, opened = 0, key_file
    for armour in _ARMOUR.finditer(text):
        private = "PRIVATE KEY" in armour[2]
        closed = private and armour[1] == "END"
        yield from _key_lines(text, start, armour.start(), opened=opened and (closed or start > 0), closed=closed)
        start, opened = armour.end(), private and armour[1] == "BEGIN"
    yield from _key_lines(text, start, len(text), opened=opened, closed=False)


def _key_lines(text: str, start: int, end: int, *, opened: bool, closed: bool) -> Iterator[Secret]:
    """The runs of base64 that follow each other closely from a BEGIN line, or up to an END line."""
    if not (opened or closed):
        return
    chain: list[Secret] = []
    reached = start
    for match in _KEY_LINE.finditer(text, start, end):
        if match.start() - reached > _KEY_LINE_GAP:
            yield from chain if opened else ()
            if not closed:
                return
            chain, opened = [], False
        if looks_random(match[1]) or (chain and len(match[1]) >= 64) or match[1].startswith("MI"):
            chain.append(Secret(*match.span(1), "private-key"))
            reached = match.end()
    if chain and closed and end - reached <= _KEY_LINE_GAP:
        last = _LAST_KEY_LINE.fullmatch(text, reached, end)
        if last and not re.fullmatch(r"[a-z/]+", last[1]):  # a plain word could be a command
            chain.append(Secret(*last.span(1), "private-key"))
        opened = True
    yield from chain if opened else ()
