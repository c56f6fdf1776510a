"""The image's last build step: puts the package on the path, and leaves bytecode for what a review imports.

Every container starts cold and the base image ships no bytecode. Compiling only what is imported takes a fraction of
the time and space that compiling the SDKs whole would.
"""

import importlib
import pkgutil
import site
import sysconfig
from pathlib import Path

# Imported at first use, by us or by the SDKs themselves.
LAZY = (
    "anyio._backends._asyncio",
    "azure.identity",
    "boto3",
    "genai_prices.data",
    "google.auth.transport.requests",
    "httpcore2",
    "pathspec",
    "truststore",
)

packages = sysconfig.get_path("purelib")
Path(packages, "reviewer.pth").write_text(f"{Path(__file__).parent}\n")
site.addsitedir(packages)
ours = pkgutil.walk_packages(importlib.import_module("reviewer").__path__, "reviewer.")
for name in (*(module.name for module in ours if not module.name.endswith("__main__")), *LAZY):
    importlib.import_module(name)
