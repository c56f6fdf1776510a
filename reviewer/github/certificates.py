"""Whom to trust for GitHub's address. git, Python and the runner each have a variable of their own for a private CA."""

import ssl
import tempfile
from collections.abc import Mapping
from pathlib import Path

from requests.utils import DEFAULT_CA_BUNDLE_PATH

from reviewer.errors import InputError

VARIABLES = (
    "NODE_EXTRA_CA_CERTS",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
)


class Certificates:
    """The usual authorities and those that any of the variables names, in one file for the API and for git."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        named = {name: Path(environ[name]) for name in VARIABLES if environ.get(name)}
        # A path of the host is often missing in the container, which matters only if the server is not trusted.
        self._missing = [name for name, path in named.items() if not path.exists()]
        files = [file for path in named.values() for file in (*path.glob("*"), path) if file.is_file()]
        self.path = ssl.get_default_verify_paths().cafile or DEFAULT_CA_BUNDLE_PATH
        self.git_environ: dict[str, str] = {}
        if files:
            self._bundle = tempfile.NamedTemporaryFile(suffix=".pem", buffering=0)  # noqa: SIM115 - lives as we do
            try:
                self._bundle.write(b"\n".join(file.read_bytes() for file in (Path(self.path), *files)))
            except OSError as error:
                raise InputError(f"The certificates in {error.filename} cannot be read: {error.strerror}.") from None
            self.path = self.git_environ["GIT_SSL_CAINFO"] = self._bundle.name

    @property
    def advice(self) -> str:
        missing = "".join(f" {name} names no file here." for name in self._missing)
        return f"For a private CA, set NODE_EXTRA_CA_CERTS or SSL_CERT_FILE to its certificate in PEM.{missing}"
