"""Settings about passwords and tokens, which must stay in sight: a weak one is what a review is there to find."""

import re

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SECRET_WORD = re.compile(r".*(secret|passw|passphrase|pwd|token|credential).*|pass|pw|salt|auth|.*keys?")
# After the secret's word, these make the name one of its properties: PASSWORD_MIN_LENGTH, TOKEN_URL.
_PROPERTY = re.compile(
    r"""alg(o|orithm)? | cipher | digest | kdf | hasher | encoder | encoding | encryption | scheme | method | mode
      | type | format | level | manager | profile | location | retrie | validity | window | threshold | warning
      | policy | strategy | provider | backend | factory | validator | class | engine | store | storage | source
      | len(gth)? | size | bit | byte | min(imum)? | max(imum)? | limit | count | round | iteration | cost | strength
      | complexity | history | attempt | regexp? | pattern | char(set|acter)? | rule | version
      | ttl | age | expir\w* | lifetime | timeout | duration | interval | rotation | second | minute | hour | day
      | enabled? | disabled? | required? | name | field | header | param(eter)? | cookie | prefix | label | prompt
      | ur[il] | endpoint | host | port | path | file | dir | arn | region | issuer | audience | scope""",
    re.VERBOSE,
)
_LOCKLESS_KEYS = {"sort", "partition", "foreign", "cache", "routing", "public"}
_PLAIN_VALUE = re.compile(
    r"(true|false|yes|no|on|off|none|null|nil|[01]|(en|dis)abled|required|optional|auto|always|never),?"
    r"|(\.\.?|~|/[\w.-]+)/[\w./-]+",
    re.IGNORECASE,
)
_AMOUNT_OR_CHOICE = re.compile(
    r"(\d{1,4}(\.\d+)?(ms|[smhdw])?|\d{1,4}0+|allow|deny|skip|ignore|warn|strict|lax|plain(text)?|basic|bearer),?",
    re.IGNORECASE,
)
_ALGORITHM_WORD = re.compile(
    r"pbkdf|hkdf|hmac|sha|md5|aes|rsa|oaep|pss|mgf|pkcs|padding|gcm|cbc|ecb|ctr|ecdhe?|ecdsa|chacha|poly|tls|with"
    r"|argon2i?d?|[bs]crypt|blake|scram",
    re.IGNORECASE,
)


def is_setting(name: str, value: str) -> bool:
    """Whether a name with a secret's word in it is given something other than the secret itself."""
    words = [word.lower() for word in _WORD.findall(name)]
    at = max((index for index, word in enumerate(words) if _SECRET_WORD.fullmatch(word)), default=len(words))
    before, after = words[:at], words[at + 1 :]
    if _PLAIN_VALUE.fullmatch(value) or (words[at:] == ["key"] and _LOCKLESS_KEYS.intersection(before[-1:])):
        return True
    if any(_PROPERTY.fullmatch(word) or _PROPERTY.fullmatch(word.removesuffix("s")) for word in after):
        return True
    # Any other word might say whose secret it is, as in PASSWORD_PROD. Then the value must decide.
    is_qualified = after or before[:1] in (["min"], ["max"]) or words[at:] == ["auth"]
    return bool(is_qualified and (_AMOUNT_OR_CHOICE.fullmatch(value) or is_algorithm(value)))


def is_algorithm(value: str) -> bool:
    """Names such as PBKDF2WithHmacSHA256 mix cases and digits as a random key does."""
    return sum(map(len, _ALGORITHM_WORD.findall(value))) > 0.7 * sum(map(str.isalpha, value))
