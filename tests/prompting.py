"""Prompts for a change to a repository that is held in memory."""

from reviewer.change.model import Change, FileChange, Hunk, Snapshot
from reviewer.config.reviewers import Reviewer
from reviewer.config.settings import Config
from reviewer.plan.context.guidance import read_guidance
from reviewer.plan.listing import pieces
from reviewer.plan.model import Chunk
from reviewer.plan.prompts import Prompter
from reviewer.redaction.redactor import Redactor
from reviewer.terms import LENSES


class Files:
    def __init__(self, files):
        self.files = files

    def paths(self):
        return sorted(self.files)

    def read(self, path):
        return self.files.get(path)


def guidance_for(changed, trusted=None, *, spec=None, known=(), **config):
    change = Change(files=tuple(FileChange(path=path) for path in changed))
    snapshot = Snapshot(change, head=Files({}), trusted=Files(trusted or {}))
    return read_guidance(snapshot, Config(**config), spec, Redactor(known))


def model(window=1_000_000, **settings):
    return Reviewer(**{"name": "small", "provider": "openai", "model": "any", "context_tokens": window, **settings})


def prompter_for(changed, trusted=None, *, panel=(), **guidance):
    return Prompter(guidance_for(changed, trusted, **guidance), panel, 120_000)


def chunk_of(*paths, line="x = 1"):
    files = (FileChange(path=path, hunks=(Hunk(1, 1, f"+{line}"),), added=1) for path in paths)
    return Chunk(tuple(piece for file in files for piece in pieces(file, 10**9)))


def review_of(paths, trusted=None, *, lenses=LENSES, partial=False, **settings):
    return prompter_for(paths, trusted, **settings).review(chunk_of(*paths), lenses, (), partial=partial)


def text_of(prompt):
    return "\n\n".join((*prompt.stable, prompt.body))
