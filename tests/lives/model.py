"""The rules of a pull request's life, as the manual states them. It shares no code with the product.

It is told what each run was given and what it did. Where the rules leave a choice, it follows the product.
"""

from dataclasses import dataclass, field

from tests.lives.world import Bug, Setup

BLOCKS, ENDS, EITHER = {True}, {False}, {True, False}


@dataclass(frozen=True)
class Read:
    """What the summary comment may excuse."""

    setup: Setup | None = None
    paths: frozenset = frozenset()  # of the whole change
    files: frozenset = frozenset()


@dataclass
class Block:
    bug: Bug
    since: list  # the head that it first blocked, and those where a reviewer repeated it
    needs: int  # the fewest refutations that may end it
    upheld: dict | None  # the last diff on which a model upheld it
    asked: list  # every diff on which one may have
    stands: bool = True
    has_ended: bool = False  # at some time, so that a milder report may have become a finding of its own
    evidence: list = field(default_factory=list)  # for each refutation that ended it: a line, and whether it was added
    appeal: list | None = None  # the lines that won it
    may_linger: bool = False  # its end is no longer promised, as after an old comment was put back
    is_moot: bool = False  # its appeal was won, and the code that it quotes has gone since


class Model:
    def __init__(self, models):
        self.models = models
        self.read = Read()
        self.blocks = {}  # by id
        self.dismissed = {}  # bug: its file at the time
        self.appealed = set()  # ids
        self.passed = set()  # heads, each with its setup
        self.has_lost_text = False

    def comment_is(self, read):
        """Someone deleted or edited the summary comment, or put back one that excused `read`."""
        self.read, self.has_lost_text = read or Read(), True
        for block in self.blocks.values():
            block.may_linger |= read is not None

    def review(self, head, setup, script, seen, *, is_forced):
        paths = frozenset(file.path for file in head.diff.values())
        may_excuse = not is_forced and self.read.setup == setup and self.read.paths <= paths
        excused = self.read.files & set(head.diff.values()) if may_excuse else frozenset()
        assert seen.sent == paths - {file.path for file in excused}, "just the files that changed are sent"
        if not seen.sent and not self.has_lost_text and all(each.upheld == head.diff for each in self.blocks.values()):
            assert not seen.calls, "a call, though no diff has changed"

        is_unread = bool(seen.sent) and script.is_outage
        reports = {b: n for b, n in script.reports.items() if head.diff[b.file].path in seen.sent and not is_unread}
        for name, block in self.blocks.items():
            fate = self._fate(block, head, setup, script, reports.get(block.bug))
            assert (name in seen.blocking) in fate, f"{name} must {'block' if fate == BLOCKS else 'not block'}"
            self._follow(block, head, setup, script, reports.get(block.bug), name in seen.blocking)
        ruling = script.first_ruling if setup.validator else None
        self._new_blocks(head, reports, ruling, seen)

        is_unruled = ruling == "outage" and any(n == 1 and bug.priority == "P1" for bug, n in reports.items())
        assert seen.is_green or seen.blocking or is_unread or is_unruled, "red for no reason"
        assert not (seen.is_green and is_unread) or (head, setup) in self.passed, "green with an unread line"
        self._end_run(head, setup, seen)
        if seen.has_commented:
            is_complete = not is_unread and not (is_unruled and seen.is_incomplete)
            self.read = Read(setup, paths, frozenset(head.diff.values()) if is_complete else excused)

    def dismiss(self, name, head, setup, seen):
        bug = self.blocks[name].bug
        assert name not in seen.blocking or self.has_lost_text, "a dismissal counts at once"
        self.dismissed[bug] = head.files.get(bug.file)
        self._end_override(bug, head, setup, seen)

    def appeal(self, name, head, setup, script, seen):
        block = self.blocks[name]
        may_be_heard = block.bug.category != "security" and name not in self.appealed
        assert seen.calls == self.models * may_be_heard or (self.has_lost_text and not seen.calls), (
            "one hearing, by all"
        )
        against = {ruling for ruling, quote in script.rulings if ruling != "refuted" or not head.has(quote)}
        assert (name not in seen.blocking) == bool(seen.calls and not against), "won just if all refute it with code"
        if seen.calls and against != {"outage"}:
            self.appealed.add(name)
        if name not in seen.blocking:
            block.appeal, block.is_moot = [quote for _, quote in script.rulings], not head.has(block.bug.quote)
        self._end_override(block.bug, head, setup, seen)

    def _end_override(self, bug, head, setup, seen):
        for name, block in self.blocks.items():
            fate = EITHER if block.bug == bug or (block.may_linger and not block.stands) else {block.stands}
            assert (name in seen.blocking) in fate, f"{name} was not what was set aside"
            block.stands = name in seen.blocking
        assert not seen.is_green or self.read.files >= set(head.diff.values()) or self.has_lost_text, (
            "green, and unread"
        )
        self._end_run(head, setup, seen)

    def _end_run(self, head, setup, seen):
        if seen.is_green:
            assert not seen.blocking, "green with a block"
            self.passed.add((head, setup))

    def _new_blocks(self, head, reports, ruling, seen):
        for name in seen.blocking.keys() - self.blocks.keys():
            bug = seen.blocking[name]
            assert reports.get(bug), f"{name} blocks, and nobody reported it"
            self.blocks[name] = Block(bug, [head], self._needs(bug, reports[bug]), head.diff, [head.diff])
        set_aside = {*self.dismissed, *(block.bug for block in self.blocks.values() if block.appeal)}
        for bug, reviewers in reports.items():
            is_backed = reviewers > 1 or bug.category == "security" or ruling == "confirmed"
            if reviewers and (is_backed or (bug.priority == "P0" and ruling != "refuted")) and bug not in set_aside:
                assert bug in seen.blocking.values(), f"the report of {bug.quote} must block"

    def _needs(self, bug, reviewers):
        return min(2 if reviewers > 1 or bug.category == "security" else 1, self.models)

    def _is_alone(self, block):
        """A bug that is reported again after its fix is a second block, and a report repeats only one of the two."""
        return sum(other.bug == block.bug for other in self.blocks.values()) == 1

    def _is_repeated(self, block, reported):
        """For certain. Without a block's text, a repeat cannot be told from another finding."""
        return reported and not self.has_lost_text and self._is_alone(block) and not block.has_ended

    def _fate(self, block, head, setup, script, reported):
        """Whether it may block after this review."""
        bug = block.bug
        block.is_moot |= bool(block.appeal) and not head.has(bug.quote)
        if bug in self.dismissed:
            is_covered = self.dismissed[bug] == head.files.get(bug.file) and head.has(bug.quote)
            return ENDS if is_covered and self._is_alone(block) and not self.has_lost_text else EITHER
        if block.is_moot:
            return EITHER
        block.may_linger |= bool(block.appeal) and self.has_lost_text  # a repeat is then a new block
        if block.appeal and all(map(head.has, block.appeal)):
            return EITHER if self.has_lost_text else ENDS
        fate = self._on_evidence(block, head, setup, script, reported)
        return fate | BLOCKS if block.may_linger or reported else fate

    def _on_evidence(self, block, head, setup, script, reported):
        kept = sum(head.has(line) == was_added for line, was_added in block.evidence)
        if block.bug.file not in head.diff or (block.evidence and kept == len(block.evidence)):
            return ENDS
        has_only_its_quote = not setup.validator or not (block.stands or block.evidence)
        if has_only_its_quote and not head.has(block.bug.quote):
            return ENDS
        if setup.validator and not self._is_repeated(block, reported) and head.diff != block.upheld:
            if len(self._refutations(block, head, script, all)) == self.models and head.diff not in block.asked:
                return ENDS
            if len(self._refutations(block, head, script, any)) >= block.needs:
                return EITHER
        return EITHER if kept >= block.needs else BLOCKS

    def _refutations(self, block, head, script, how):
        """Those that quote a line which was added or removed since the block."""
        heads = block.since if self.has_lost_text else block.since[:1]
        since = [head.base if commit.is_gone else commit for commit in heads]
        return [
            (quote, head.has(quote))
            for ruling, quote in script.rulings
            if ruling == "refuted" and how(commit.has(quote) != head.has(quote) for commit in since)
        ]

    def _follow(self, block, head, setup, script, reported, stands):
        refutations = self._refutations(block, head, script, any) if setup.validator else []
        is_answered = setup.validator and any(ruling != "outage" for ruling, _ in script.rulings)
        if stands:
            if block.bug in self.dismissed:  # it has blocked anew, under another name or with other code
                self.dismissed[block.bug] = None
            block.evidence = []
            block.asked += [head.diff] * bool(reported or is_answered)
            is_upheld = self._is_repeated(block, reported) or (is_answered and not refutations)
            block.upheld = head.diff if is_upheld or block.upheld == head.diff else None
            if reported:
                block.since.append(head)
                block.needs = min(block.needs, self._needs(block.bug, reported)) if self.has_lost_text else block.needs
        elif block.appeal and all(map(head.has, block.appeal)):
            block.may_linger |= bool(block.evidence)  # the appeal has taken the place of a fix
        elif block.bug.file in head.diff:
            holds = [head.has(line) == was_added for line, was_added in block.evidence]
            if block.stands or block.appeal or not (all(holds) if holds else not head.has(block.bug.quote)):
                block.evidence = block.evidence + refutations if setup.validator or any(holds) else []
        block.stands, block.has_ended = stands, block.has_ended or not stands
