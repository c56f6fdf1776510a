"""Real git repositories for tests."""

import os
import subprocess
from pathlib import Path

GIT_ENVIRON = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
}


class Repo:
    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git_bytes(self, *args):
        environ = {"PATH": os.environ["PATH"], **GIT_ENVIRON}
        return subprocess.run(["git", *args], cwd=self.path, env=environ, check=True, capture_output=True).stdout

    def git(self, *args):
        return self.git_bytes(*args).decode().strip()

    def write(self, files):
        """`files` maps a path to text, to bytes, or to None for a deletion."""
        for name, content in files.items():
            target = self.path / name
            if content is None:
                target.unlink()
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files=None, message="change"):
        self.write(files or {})
        self.git("add", "-A", "-f")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")
