"""One seeded life of a pull request, played through a driver and held against the model."""

import itertools
import random
import re
from dataclasses import replace

from tests.lives.model import Model
from tests.lives.world import Bug, Commit, File, Script, Setup, is_code

# How a statement and a comment are written.
LANGUAGES = {
    "py": ("{}(item)", "# {}"),
    "go": ("var _ = {}(item)", "// {}"),
    "cs": ("{}(item);", "// {}"),
    "sql": ("SELECT {}(item);", "-- {}"),
    "yaml": ("{}: item", "# {}"),
}
DEFECTS = {
    "orders": "A negative quantity is accepted, so the customer gets money back for ordering.",
    "stock": "Two workers can reserve the last unit at once, since nothing locks its row.",
    "mail": "Every retry sends the newsletter again, which floods all subscribers.",
}
KINDS = (("P0", "correctness"), ("P0", "security"), ("P1", "correctness"))
EVENTS = 5


class Life:
    def __init__(self, seed, driver):
        self.random, self.driver, self.log = random.Random(seed), driver, []
        self._numbers = itertools.count(10)
        self.model, self.setup = Model(self.random.choice((1, 2, 2, 3))), Setup()
        self.written = []  # every line that a push added or removed
        self.comments = {}  # each summary comment that there has been, and what it may excuse
        self.bugs, self.originals = {}, {}
        for key, description in DEFECTS.items():
            file = self.originals[key] = self._new_file(key)
            priority, category = self.random.choice(KINDS)
            self.bugs[key] = Bug(key, file.lines[3], priority, category, description)
        base = Commit({"shared": self._new_file("shared")})
        files = {key: self.originals[key] for key in self.random.sample(sorted(DEFECTS), 2)}
        self.heads = [Commit(base.files | files, base)]
        self.head, self.seen, self.runs = self.heads[0], None, 0

    def play(self, events=EVENTS):
        self.driver.start(self.head, self.model.models, self.bugs.values())
        self._review("opened", eagerness=0.6)
        choices = {
            self.fix: 5, self.edit: 4, self.revert: 3, self.rename: 1.5, self.leave_or_return: 1.5, self.rebase: 1,
            self.push_old_head: 2, self.rewrite_history: 1, self.rerun: 1, self.command: 1.5, self.dismiss: 1,
            self.appeal: 2.5, self.tamper: 3, self.configure: 1.5, self.retarget: 0.5,
        }  # fmt: skip
        try:
            while events:
                (event,) = self.random.choices(list(choices), list(choices.values()))
                self.log.append(event.__name__)
                if event() is False:
                    self.log.pop()
                elif event != self.tamper:
                    events -= 1
        except Exception as error:
            error.add_note("\n".join(map(str, self.log)))
            raise

    # Pushes.

    def fix(self):
        """By adding a line to any file, or by taking one out, which may be the faulty one."""
        key, file = self._some_file()
        removable = [line for line in file.lines[3:-3] if is_code(line)]
        if removable and self.random.random() < 0.4:
            line = self.random.choice(removable)
            return self._push({key: _without(file, line)}, line, is_fix=True)
        line = self._statement(file.path)
        return self._push({key: _with(file, line)}, line, is_fix=True)

    def edit(self):
        key, file = self._some_file()
        statement = self._statement(file.path)
        line = self.random.choice(("", _comment(file, statement), statement))
        return self._push({key: _with(file, line)}, line and self.random.choice((line, statement)))

    def revert(self):
        """Takes a line out again or comments it out, or puts one back."""
        if not self.written:
            return False
        key, line = self.random.choice(self.written[-3:])
        if not (file := self.head.files.get(key)) or not is_code(line):
            return False
        if line not in file.lines:
            return self._push({key: _with(file, line)}, line)
        file = _without(file, line)
        return self._push({key: self.random.choice((file, _with(file, _comment(file, line))))}, line)

    def rename(self):
        key, file = self._some_file()
        return self._push({key: replace(file, path=f"{key}_{next(self._numbers)}.{file.path.partition('.')[2]}")})

    def leave_or_return(self):
        key = self.random.choice(sorted(DEFECTS))
        if key in self.head.files:
            self.originals[key] = self.head.files[key]
        return self._push({key: None if key in self.head.files else self.originals[key]})

    def rebase(self):
        name, base = f"upstream_{next(self._numbers)}", self.head.base
        upstream = {name: self._new_file(name)}
        return self._move_to(Commit(self.head.files | upstream, Commit(base.files | upstream, base)))

    def push_old_head(self):
        heads = [head for head in self.heads if head is not self.head and not head.is_gone]
        return bool(heads) and self._move_to(self.random.choice(heads))

    def rewrite_history(self):
        for head in self.heads:
            head.is_gone = True
        self.fix()

    # Other events.

    def rerun(self):
        return self.log[-2].startswith(("  push", "  opened")) and self._review("rerun")

    def command(self):
        self._review("command")

    def configure(self):
        changes = ({"validator": not self.setup.validator}, {"instructions": next(self._numbers)})
        self.setup = replace(self.setup, **self.random.choice(changes))
        self.random.choice((self.command, self.edit, self.fix))()

    def retarget(self):
        self.setup = replace(self.setup, branch="release" if self.setup.branch == "main" else "main")
        self._review("retarget")

    def dismiss(self):
        if not self.seen.blocking:
            return False
        name = self.random.choice(sorted(self.seen.blocking))
        self.seen = self.driver.dismiss(name)
        self.log.append(f"  dismiss {name}: {_told(self.seen)}")
        self.model.dismiss(name, self.head, self.setup, self.seen)
        return self._end_run()

    def appeal(self):
        if not self.seen.blocking:
            return False
        name, line = self.random.choice(sorted(self.seen.blocking)), self.random.choice(self._some_file()[1].lines)
        self.written.append((next(key for key, file in self.head.files.items() if line in file.lines), line))
        script = Script(rulings=self._rulings(line, 0.7))
        self.seen = self.driver.appeal(name, script)
        self.log.append(f"  appeal {name} {script.rulings}: {_told(self.seen)}")
        self.model.appeal(name, self.head, self.setup, script, self.seen)
        return self._end_run()

    def tamper(self):
        if self.driver.comment is None:
            return False
        old = [each for each in self.comments.items() if each[0] != self.driver.comment]
        how = self.random.choice(("delete", "edit", "replay")[: 2 + bool(old)])
        self.log.append(f"  {how}")
        comment, read = self.random.choice(old) if how == "replay" else (None, None)
        self.driver.comment = self.driver.forged() if how == "edit" else comment
        return self.model.comment_is(read)

    # What they share.

    def _push(self, changes, line="", *, is_fix=False):
        self.written += [(key, line) for key in changes if line]
        files = {key: file for key, file in (self.head.files | changes).items() if file}
        self._move_to(Commit(files, self.head.base), line, is_fix=is_fix)

    def _move_to(self, head, line="", *, is_fix=False):
        self.head = head
        self.heads += [head] * (head not in self.heads)
        self.driver.move_to(head, [each for each in self.heads if each.is_gone])
        self.log.append(f"  head {self.heads.index(head)}: {[(f.path, *f.lines[3:-3]) for f in head.diff.values()]}")
        if self.random.random() < 0.08:  # its run gets nowhere, and the next push follows
            self.log.append("  failed")
            self.driver.fail(self.setup)
            return self.random.choice((self.edit, self.command))()
        return self._review("push", line, 0.7 if is_fix else 0.25)

    def _review(self, trigger, line="", trust=0.25, eagerness=0.2):
        rnd, head = self.random, self.head
        bugs = [bug for key, bug in self.bugs.items() if key in head.diff and head.has(bug.quote)]
        script = Script(
            is_outage=rnd.random() < 0.1,
            reports={b: min(rnd.choice((0, 1, 1, 2)), self.model.models) for b in bugs if rnd.random() < eagerness},
            first_ruling=rnd.choice(("confirmed", "confirmed", "confirmed", "unsure", "refuted", "outage")),
            rulings=self._rulings(line, trust),
        )
        before = self.driver.comment
        self.seen = self.driver.review(trigger, self.setup, script)
        reports = {bug.file: n for bug, n in script.reports.items()}
        self.log.append(f"  {trigger} {self.setup} {replace(script, reports=reports)}: {_told(self.seen)}")
        self.seen.has_commented = self.driver.comment != before
        self.model.review(head, self.setup, script, self.seen, is_forced=trigger == "command")
        self._end_run()

    def _end_run(self):
        self.runs += 1
        if self.driver.comment and self.model.read.setup:
            self.comments.setdefault(self.driver.comment, self.model.read)

    def _rulings(self, line, trust):
        """With the chance `trust`, all refute with this line. Otherwise each says anything."""
        rnd = self.random
        if self.random.random() < trust:
            return (("refuted", line or self._some_line()),) * self.model.models
        words = ("refuted", "refuted", "refuted", "confirmed", "unsure", "outage")
        words = ("outage",) if rnd.random() < 0.2 else words
        return tuple((rnd.choice(words), rnd.choice((line, self._some_line()))) for _ in range(self.model.models))

    def _some_line(self):
        quotes = [line for _, line in self.written] + [bug.quote for bug in self.bugs.values()]
        return self.random.choice((*quotes, "invented(item)"))

    def _some_file(self):
        key = self.random.choice([key for key in self.head.files if key in DEFECTS or key == "shared"])
        return key, self.head.files[key]

    def _new_file(self, key):
        path = f"{key}.{self.random.choice(sorted(LANGUAGES))}"
        return File(path, tuple(self._statement(path, f"{key}_{word}") for word in "abcdefg"))

    def _statement(self, path, name=None):
        return LANGUAGES[path.partition(".")[2]][0].format(name or f"step_{next(self._numbers)}")


def _comment(file, text):
    return LANGUAGES[file.path.partition(".")[2]][1].format(text)


def _with(file, line):
    """A line always gets the same place, so that one which is put back has not moved."""

    def place(text):
        name = (*re.findall(r"_([a-g]|\d+)\b", text), "0")[0]
        return f"d{name:>05}" if name.isdigit() else name

    return replace(file, lines=tuple(sorted((*file.lines, line), key=place)))


def _without(file, line):
    return replace(file, lines=tuple(each for each in file.lines if each != line))


def _told(seen):
    blocking = {name: bug and f"{bug.file} {bug.priority} {bug.category}" for name, bug in seen.blocking.items()}
    return f"{'green' if seen.is_green else 'red'} {blocking} sent {sorted(seen.sent)}, {seen.calls} calls"
