"""`reviewer audit`: lists the ledger, and verifies it."""

import argparse
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from reviewer.cli import console
from reviewer.cli.local import ledger_path
from reviewer.errors import Exit, InputError
from reviewer.ledger.chain import Chain, DamagedLedger, decode
from reviewer.ledger.clone import Clone
from reviewer.ledger.files import FileStore
from reviewer.ledger.ledger import in_force
from reviewer.ledger.records import Record, current_time
from reviewer.report import wording
from reviewer.report.escape import terminal_line
from reviewer.report.json_report import dump_json
from reviewer.wording import count

SCHEMA_VERSION = 1


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    console.check_writable(args.output)
    name, content, problems = _from_file(args) if args.repo is None else _from_branch(args.repo, environ)
    try:
        chain = decode(content, name)
    except DamagedLedger as error:
        chain = Chain()
        problems.insert(0, f"The ledger is damaged, and grants nothing: {error.problem}.")
    active = {id(record) for record in in_force(chain.records, current_time())}
    listed = [i for i, record in enumerate(chain.records) if _is_wanted(record, id(record) in active, args)]

    if args.format == "json":
        result = {"schema_version": SCHEMA_VERSION, "verified": not problems, "problems": problems}
        records = [chain.stored[i] for i in listed]
        text = dump_json(result | {"count": len(chain.records), "head": chain.head, "records": records})
    else:
        terms = _terms(chain.records, active)
        entries = [_entry(i + 1, chain.records[i], terms.get(i)) for i in listed]
        text = "\n\n".join(
            [*entries, "\n".join(map(terminal_line, _verdict(name, chain, len(listed), problems, args)))]
        )
    console.emit(text, args.output)
    if problems and (args.output or args.format == "json"):
        console.say(f"Not verified. {problems[0]}")
    return Exit.BLOCKED if problems else Exit.OK


def _from_file(args: argparse.Namespace) -> tuple[str, bytes | None, list[str]]:
    store = FileStore(ledger_path(args, Clone(Path.cwd())))
    content = store.read()
    if content is None and args.ledger:
        raise InputError(f"The ledger {store.name} does not exist. Check the path after --ledger.")
    return store.name, content, []


def _from_branch(repository: str, environ: Mapping[str, str]) -> tuple[str, bytes | None, list[str]]:
    from reviewer.github.client import Client
    from reviewer.github.ledger import BranchStore
    from reviewer.github.ledger_history import inspect_branch

    if not re.fullmatch(r"[\w-]+/(?!\.+$)[\w.-]+", repository, re.ASCII):
        raise InputError(f"{repository!r} does not name a repository. Write it as OWNER/REPO.")
    client = Client.from_environ(repository, environ)
    client.wait_at_most(10)
    inspection = inspect_branch(client)
    for warning in inspection.warnings:
        console.say(f"warning: {warning}")
    return BranchStore(client).name, inspection.content, list(inspection.problems)


def _is_wanted(record: Record, is_active: bool, args: argparse.Namespace) -> bool:
    return (
        args.kind in (None, record.kind)
        and args.pr in (None, record.pr)
        and (args.who is None or args.who.casefold() in record.who.casefold())
        and (args.since is None or record.at >= args.since)
        and (is_active or not args.active)
    )


def _terms(records: Sequence[Record], active: Collection[int]) -> dict[int, str]:
    """What has become of each bypass, by its index. `active` has the `id` of those in force."""
    terms = {}
    # Only the next record on its commit, or the next revocation on its pull request, can have ended a bypass.
    next_on_commit: dict[tuple[int | None, str | None], int] = {}
    next_revocation: dict[int | None, int] = {}
    for index, record in reversed(list(enumerate(records))):
        if record.until:
            following = (next_on_commit.get((record.pr, record.commit)), next_revocation.get(record.pr))
            later = [records[i] for i in sorted(filter(None, following))]
            terms[index] = _term(record, later, is_active=id(record) in active)
        if record.kind in {"bypass", "revocation"}:
            next_on_commit[record.pr, record.commit] = index
        if record.kind == "revocation":
            next_revocation[record.pr] = index
    return terms


def _term(bypass: Record, following: Sequence[Record], *, is_active: bool) -> str:
    until = wording.moment(str(bypass.waiver.until))
    if is_active:
        return f"in force until {until}"
    for later in following:
        if bypass.until and later.at < bypass.until and bypass not in in_force((bypass, later), bypass.at):
            verb = "revoked" if later.kind == "revocation" else "renewed"
            return f"{verb} by {later.who}, {wording.moment(later.waiver.at)}"
    return f"ended; granted until {until}"


def _scope(scope: str) -> str:
    if re.fullmatch(r"[\w-]+/[\w.-]+#\d+", scope):
        return f"pull request {scope}"
    return f"on commit {scope[:12]}" if re.fullmatch("[0-9a-f]{40,}", scope) else f"branch {scope}"


def _entry(number: int, record: Record, term: str | None) -> str:
    waiver = record.waiver
    facts = [
        record.pr is not None and f"#{record.pr}",
        record.scope and _scope(record.scope),
        record.commit and f"commit {record.commit[:12]}",
        "no review" if record.score is None else f"score {record.score:g} ({record.tier})",
        term,
    ]
    lines = [" · ".join(fact for fact in facts if fact), f"Reason: {record.reason}"]
    if record.finding_id and record.finding:
        finding = record.finding.as_finding(record.finding_id)
        lines.insert(1, f"Finding {finding.id}: {finding.priority} {wording.title(finding)} {wording.place(finding)}")
    elif record.finding_id:
        lines.insert(1, f"Finding {record.finding_id}")
    heading = f"{number}. {record.kind.capitalize()} by {record.who}, {wording.moment(waiver.at)}"
    return "\n   ".join(map(terminal_line, [heading, *lines]))


def _verdict(name: str, chain: Chain, listed: int, problems: Sequence[str], args: argparse.Namespace) -> Iterator[str]:
    if problems:
        yield f"Not verified: {name}"
        yield from (f"- {problem}" for problem in problems)
    elif not chain.records:
        yield f"No records in {name}"
    else:
        shown = "" if listed == len(chain.records) else f" ({listed:,} listed)"
        history = ", and a history that only appended" if args.repo else ""
        yield f"Verified {count(len(chain.records), 'record')}{shown}{history}: {name}"
        yield f"Head: {chain.head}"
