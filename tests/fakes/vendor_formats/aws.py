"""Amazon's request signatures and binary event streams."""

import base64
import hashlib
import hmac
import json
import re
import struct
import zlib
from urllib.parse import quote, urlsplit


def is_signed(target, headers, data, *, key_id, secret, region, service):
    """Signature Version 4, for a POST with no query."""
    credential = rf"{key_id}/(\d+/{region}/{service}/aws4_request)"
    pattern = rf"AWS4-HMAC-SHA256 Credential={credential}, SignedHeaders=(.+), Signature=(.+)"
    if not (found := re.fullmatch(pattern, headers.get("authorization", ""))):
        return False
    scope, names, signature = found.groups()
    lines = [f"{name}:{' '.join(headers.get(name, '').split())}" for name in names.split(";")]
    canonical = ["POST", quote(urlsplit(target).path, safe="/~"), "", *lines, "", names, _hash(data)]
    text = "\n".join(["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, _hash("\n".join(canonical).encode())])
    key = f"AWS4{secret}".encode()
    for part in (*scope.split("/"), text):
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex() == signature


def chunk(event):
    payload = {"bytes": base64.b64encode(json.dumps(event).encode()).decode()}
    return _message({":message-type": "event", ":event-type": "chunk"}, payload)


def exception(kind, message):
    return _message({":message-type": "exception", ":exception-type": kind}, {"message": message})


def _message(headers, payload):
    head = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in (headers | {":content-type": "application/json"}).items()
    )
    body = json.dumps(payload).encode()
    return _with_checksum(_with_checksum(struct.pack(">II", len(head) + len(body) + 16, len(head))) + head + body)


def _with_checksum(data):
    return data + struct.pack(">I", zlib.crc32(data))


def _hash(data):
    return hashlib.sha256(data).hexdigest()
