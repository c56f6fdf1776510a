"""Reads precedents from ledgers and pull requests, and finds out who wrote the change that each is about."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from reviewer.change.git import Git
from reviewer.change.refs import find_commit
from reviewer.github.survey.history import PullHistory
from reviewer.learning.precedents import Precedent
from reviewer.ledger.records import Record


def local_precedents(records: Iterable[Record], git: Git | None) -> Iterator[Precedent]:
    def is_by_author(record: Record) -> bool | None:
        if record.pr is not None or git is None:
            return None
        if record.commit is None:  # uncommitted work
            return True
        if not (commit := find_commit(git, record.commit)):
            return None
        # The last commit may be a reviewer's touch-up, so the last one to the finding's file counts too.
        paths = ((), (record.finding.path,)) if record.finding and record.finding.path else ((),)
        log = ("--literal-pathspecs", "log", "-n1", "--no-show-signature", "--format=%an%n%ae", commit, "--")
        authors = {line for path in paths for line in git.text(*log, *path).casefold().split("\n")}
        name, _, address = record.who.casefold().removesuffix(">").partition(" <")
        return name in authors or address in authors

    return _dismissals(records, "", is_by_author)


def github_precedents(repository: str, pull: PullHistory) -> Iterator[Precedent]:
    author = pull.listed.author.casefold()
    yield from _dismissals(pull.records, repository, lambda record: record.who.casefold() == author if author else None)
    for finding in pull.state.remembered if pull.state else ():
        if finding.appeal and finding.appeal.won and finding.appeal.rulings:
            yield Precedent(
                kind="appeal",
                change=f"{repository}#{pull.listed.number}",
                finding_id=finding.id,
                path=finding.path,
                claim=f"{finding.title}\n{finding.description}",
                quote=finding.quote,
                # The argument may be the author's, and nobody has checked it. The rulings had to quote the code.
                reason=" ".join(dict.fromkeys(ruling.reason for ruling in finding.appeal.rulings)),
                who=finding.appeal.by.who,
                at=datetime.fromisoformat(finding.appeal.by.at),
                is_by_author=finding.appeal.by.who.casefold() == author,
            )


def _dismissals(
    records: Iterable[Record], repository: str, is_by_author: Callable[[Record], bool | None]
) -> Iterator[Precedent]:
    for record in records:
        if record.kind == "dismissal" and record.finding_id:
            finding = record.finding.as_finding(record.finding_id) if record.finding else None
            yield Precedent(
                kind="dismissal",
                change=f"{repository}#{record.pr}" if record.pr else record.scope or record.commit or "a patch",
                finding_id=record.finding_id,
                path=finding.path if finding else None,
                claim=f"{finding.title}\n{finding.description}" if finding else "",
                quote=finding.quote if finding else "",
                reason=record.reason,
                who=record.who,
                at=record.at,
                is_by_author=is_by_author(record),
            )
