"""A temporary bare repository that borrows another's objects and nothing else.

git reads its settings and `.gitattributes` even when it compares two commits, and no flag turns them all off.
Here there are none to read.
"""

import os
import shutil
import tempfile
import weakref
from pathlib import Path

from reviewer.change.git import Git


def scratch_repository(source: Git | None = None) -> Git:
    """It is deleted when nothing refers to it any more, or at exit."""
    directory = Path(tempfile.mkdtemp(prefix="reviewer-"))
    scratch = Git(
        directory,
        {
            "GIT_DIR": str(directory),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_COUNT": "0",
            "GIT_CONFIG_PARAMETERS": "",
            "GIT_ATTR_NOSYSTEM": "1",
            "XDG_CONFIG_HOME": str(directory),  # the user's own attributes file is looked for there
        },
    )
    weakref.finalize(scratch, shutil.rmtree, directory, ignore_errors=True)
    object_format = source.text("rev-parse", "--show-object-format") if source else "sha1"
    scratch.run("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
    if source:
        borrowed = [source.path("--git-path", "objects")]
        others = source.environ.get("GIT_ALTERNATE_OBJECT_DIRECTORIES", "").split(os.pathsep)
        borrowed += [source.directory / other for other in others if other]
        (directory / "objects/info/alternates").write_bytes(b"".join(bytes(path) + b"\n" for path in borrowed))
    return scratch
