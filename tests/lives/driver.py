"""What both drivers share: how a report is worded, and how the status and the summary comment are read."""

from dataclasses import replace

from reviewer.github.comments import packed_state
from reviewer.github.memory.comment_state import pack, unpack
from reviewer.github.memory.status_state import StatusState
from reviewer.verdict.prior import STATES
from tests.lives.world import Seen

VENDORS = ("anthropic", "gemini", "openai")


def text_of(file):
    return "".join(f"{line}\n" for line in file.lines)


def reported(script, head, model):
    """The findings of that reviewer, as a model writes them. The scores are too low to block by themselves."""
    return [
        {
            "path": head.files[bug.file].path,
            "line": head.files[bug.file].lines.index(bug.quote) + 1,
            "category": bug.category,
            "priority": bug.priority if reviewers else "P3",
            "severity": 7,
            "confidence": 2,
            "title": bug.description[:30],
            "description": bug.description,
            "quote": bug.quote,
        }
        for bug, reviewers in script.reports.items()
        if model < max(reviewers, 1)
    ]


class Driver:
    """A subclass has `statuses` (by commit, oldest first), `comment` (its body), `head`, and the events."""

    def start(self, head, models, bugs):
        self.vendors = VENDORS[:models]
        self._bugs = {bug.description: bug for bug in bugs}  # and by id, once it is known

    def note(self, name, description):
        self._bugs[name] = self._bugs[description]

    def seen(self, **details):
        statuses = self.statuses[self.head.sha][::-1]
        links = (StatusState.decode(status["target_url"].partition("#")[2]) for status in statuses)
        verdict = next(stored for stored in links if stored.kind in STATES)
        blocking = {block.id: self._bugs.get(block.id) for block in verdict.blocking if not block.fix}
        return Seen(statuses[0]["state"] == "success", blocking, **details)

    def forged(self):
        """The summary comment, edited to say that all is well."""
        state = unpack(packed_state(self.comment))
        files = {path: reading._replace(commit=state.head) for path, reading in state.readings.files.items()}
        report = state.report and replace(state.report, findings=(), label="edited")
        forged = replace(state, report=report, others=(), readings=replace(state.readings, files=files))
        return self.comment.replace(packed_state(self.comment), pack(forged))
