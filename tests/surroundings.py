"""A change in a real repository, and the code that is shown beside it."""

from reviewer.change.git import Git
from reviewer.change.sources import from_refs
from reviewer.plan.chunks import split
from reviewer.plan.context.surroundings import Surroundings
from reviewer.plan.selection import Selector
from reviewer.redaction.redactor import Redactor


class Scene:
    def __init__(self, repo, before, after, *, exclude=(), chunk_bytes=120_000):
        base = repo.commit(before)
        snapshot = from_refs(Git(repo.path), base, repo.commit(after))
        self.head = snapshot.head
        self.changed = [file.path for file in snapshot.change.files]
        self.may_read = Selector(exclude, snapshot.trusted).may_read
        self.chunks = split([Redactor().file(file) for file in snapshot.change.files], chunk_bytes)

    def surroundings(self, head=None):
        return Surroundings(head or self.head, self.may_read, Redactor().text, self.changed)

    def excerpts(self, max_bytes=16_000):
        (chunk,) = self.chunks
        return self.surroundings().of_chunk(chunk, max_bytes)

    def text(self, max_bytes=16_000):
        return text_of(self.excerpts(max_bytes))


def text_of(excerpts):
    return "".join(excerpt.text for excerpt in excerpts)


def steps(count, template="    step_{n} = {n}\n", start=0):
    return "".join(template.format(n=n) for n in range(start, start + count))
