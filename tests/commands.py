"""Runs the command in this process, as from a shell."""

import io
import json
import sys
from dataclasses import dataclass

from reviewer.cli.main import main


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Command:
    def __init__(self, monkeypatch, capsys, directory):
        self._monkeypatch, self._capsys = monkeypatch, capsys
        monkeypatch.chdir(directory)

    def __call__(self, *args, environ=None, stdin=b""):
        with self._monkeypatch.context() as patch:
            for name, value in (environ or {}).items():
                patch.setenv(name, value)
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
            try:
                code = main([str(arg) for arg in args])
            except SystemExit as stop:
                code = stop.code
        return Result(code, *self._capsys.readouterr())
