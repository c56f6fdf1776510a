"""Images, fonts and media that are embedded in text, replaced by short notes. No program may hide in one."""

import base64
import hashlib
import re

LEFT_OUT = " left out"  # every note has these words

_DATA_URI = re.compile(r"(data:[\w.+/-]{0,60}+(?:;[\w=-]{1,40}){0,3};base64,)([A-Za-z0-9+/]{1000,}+={0,2})")
_SIGNATURES = {
    "image": rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|\0\0\x01\0|BM....\0\0\0\0|....ftyp(?:avif|heic)",
    "font": rb"wOF[F2]|OTTO|\0\x01\0\0\0",
    "recording": rb"RIFF....WAVE|ID3|OggS|fLaC|....ftyp|\x1a\x45\xdf\xa3",
}
_PROGRAM_OR_ARCHIVE = re.compile(
    rb"\x7fELF|MZ|\0asm|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|\x80[\x02-\x05]"
    rb"|PK\x03|\x1f\x8b|\x78[\x01\x5e\x9c\xda]|BZh|\xfd7zXZ|\x28\xb5\x2f\xfd"
)
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2,3})?")
_SHORTEST_DATA = 750
_READABLE = re.compile(rb"[\t\n\r -~]{12,}")
_SVG = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+|<!DOCTYPE[^>\[]*+>\s*+|<!--[^>]*+>\s*+)*+<svg\b.*</svg>\s*", re.DOTALL)
# All by which a drawing can run or load something.
_ACTIVE = re.compile(
    r"""<(?:[\w.-]++:)?(?:script|foreignObject|iframe|embed|object|handler|set|animate\w*+)\b | [\s"'/]on\w++\s*+=
      | (?:href|src)\s*+=\s*+(?!["'](?:\#|data:image/(?:png|jpeg);)) | url\((?!["']?\#) | @import | javascript:""",
    re.VERBOSE | re.IGNORECASE,
)


def without_data_uris(text: str) -> str:
    """Keeps the line count."""
    return _DATA_URI.sub(lambda uri: uri[1] + (base64_note(uri[2]) or uri[2]), text)


def base64_note(encoded: str, *, any_data: bool = False) -> str | None:
    """None unless the bytes are media or, with `any_data`, no program. Any text among them goes into the note."""
    digits = "".join(encoded.splitlines()).rstrip("=")
    if not _BASE64.fullmatch(digits):
        return None
    data = base64.b64decode(digits + "==")
    if data.isascii() and (drawing := svg_note(data.decode())):
        return drawing
    kind = next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, data, re.DOTALL)), "data")
    if kind == "data" and not (any_data and len(data) >= _SHORTEST_DATA and not _PROGRAM_OR_ARCHIVE.match(data)):
        return None
    runs = dict.fromkeys(run for run in _READABLE.findall(data) if len(set(run)) > 3)
    text = " ".join(b" | ".join(runs).decode().split())
    return None if 2 * len(text) > len(data) else note(kind, data, f"; it holds this text: {text}" if text else "")


def svg_note(text: str) -> str | None:
    return note("image", text.encode(errors="replace")) if _SVG.fullmatch(text) and not _ACTIVE.search(text) else None


def note(kind: str, data: bytes, more: str = "") -> str:
    """With a hash, so that a changed image does not read as the same."""
    return f"[{kind} {hashlib.sha256(data).hexdigest()[:6]} of {len(data):,} bytes{LEFT_OUT}{more}]"
