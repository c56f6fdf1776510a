"""`reviewer learn`: prints `false_positives` entries as a patch to the config. A person decides whether to merge it."""

import argparse
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from reviewer.change.trees import DirectoryTree
from reviewer.cli import console
from reviewer.cli.inputs import build_panel, project_root, read_bytes
from reviewer.cli.local import open_ledger
from reviewer.cli.settings import read_config
from reviewer.cli.streams import remove_result
from reviewer.cli.survey import read_histories
from reviewer.config.models import limits
from reviewer.config.settings import Config
from reviewer.errors import Exit, InputError
from reviewer.github.client import GitHubError
from reviewer.learning.patch import config_patch
from reviewer.learning.precedents import LeftOut, Precedent, latest, why_left_out
from reviewer.learning.rules import FEWEST_CHANGES, Rule, enough_for_a_rule, grouping_prompt, read_grouping, rules_from
from reviewer.learning.sources import github_precedents, local_precedents
from reviewer.ledger.clone import Clone
from reviewer.panel.members import candidates, how_to_sign_in, lacks_key
from reviewer.plan.selection import Selector
from reviewer.providers.keys import secret_values
from reviewer.providers.protocol import CallError
from reviewer.redaction.redactor import Redactor
from reviewer.report.wording import cost
from reviewer.wording import count

MAX_PROMPT_BYTES = 200_000


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    console.check_writable(args.output)
    root = project_root()
    config, source = read_config(args, DirectoryTree(root), environ)
    file = (args.config or root / source.path).resolve()
    if args.output and args.output.resolve() == file:
        raise InputError("--output would overwrite the config with a patch to it. Name a file such as learn.patch.")
    if args.output:  # an earlier patch must not pass for this run's
        remove_result(args.output)
    before = _config_text(file)
    selector = Selector(config.exclude, DirectoryTree(root))

    try:
        precedents = latest((_read_repositories if args.repo else _read_local)(args, environ))
        usable = _usable(precedents, selector, before or "")
        rules = _ask(args, config, environ, usable) if enough_for_a_rule(usable) else []
    except (CallError, GitHubError) as error:
        if isinstance(error, GitHubError) and not error.is_outage:
            raise
        console.say(f"Incomplete, so nothing is proposed: {error}")
        return Exit.INCOMPLETE
    if not rules:
        console.say(f"No patch: a rule takes false positives of one cause on at least {FEWEST_CHANGES} changes.")
        return Exit.OK

    top = root.resolve() if file.is_relative_to(root.resolve()) else file.parent
    console.emit(config_patch(file.relative_to(top).as_posix(), before, rules), args.output)
    where = "" if top == Path.cwd() else f" in {os.path.relpath(top)}"
    console.say(f"Proposed {count(len(rules), 'rule')}. Read the patch, then run `git apply` on it{where}.")
    return Exit.OK


def _config_text(file: Path) -> str | None:
    """Byte for byte, since the patch must fit it."""
    try:
        return read_bytes(file, "--config").decode() if file.exists() else None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8, so no patch would fit it. Save it as UTF-8.") from None


def _read_local(args: argparse.Namespace, environ: Mapping[str, str]) -> Iterator[Precedent]:
    if args.ledger and not args.ledger.exists():
        raise InputError(f"The ledger {args.ledger} does not exist. Check the path after --ledger.")
    clone = Clone(Path.cwd())
    records = open_ledger(args, clone, environ).records
    return local_precedents((record for record in records if not args.since or record.at >= args.since), clone.git)


def _read_repositories(args: argparse.Namespace, environ: Mapping[str, str]) -> Iterator[Precedent]:
    for repository in read_histories(args, environ):
        if repository.ledger_problem:
            console.say(f"warning: no dismissal of {repository.name} was read. {repository.ledger_problem}")
        for pull in repository.pulls:
            yield from github_precedents(repository.name, pull)


def _usable(precedents: Sequence[Precedent], selector: Selector, config_text: str) -> list[Precedent]:
    reasons = {each: why_left_out(each, selector.may_read, config_text) for each in precedents}
    console.say(f"Found {count(len(precedents), 'finding')} that a dismissal or a won appeal set aside.")
    for reason, number in Counter(filter(None, reasons.values())).items():
        _say_left_out(number, reason)
    return [each for each in precedents if not reasons[each]]


def _ask(
    args: argparse.Namespace, config: Config, environ: Mapping[str, str], precedents: Sequence[Precedent]
) -> list[Rule]:
    model = next((each for each in candidates(config) if not lacks_key(each, environ)), None)
    if model is None:
        raise InputError(f"There is no model to group the cases: {how_to_sign_in(config, environ)}.")
    panel = build_panel(args, config.model_copy(update={"reviewers": (model,)}), environ)
    limit, redactor = limits(model), Redactor(secret_values(candidates(config), environ))
    # A token is never shorter than a byte.
    room = min(limit.context_tokens - limit.max_output_tokens, MAX_PROMPT_BYTES)
    prompt, fitting = grouping_prompt(precedents, redactor, room)
    _say_left_out(len(precedents) - fitting, LeftOut.NO_ROOM)
    if not enough_for_a_rule(precedents[:fitting]):
        return []
    console.say(f"Grouping {count(fitting, 'case')}. They go to {panel.destinations()}.")
    grouping = panel.run(panel.ask(model, prompt, read_grouping))
    console.say(cost(panel.usage()))
    _say_left_out(len(set(grouping.accepted_risks).intersection(range(1, fitting + 1))), LeftOut.NO_CAUSE)
    return list(rules_from(grouping, precedents[:fitting], redactor))


def _say_left_out(number: int, reason: LeftOut) -> None:
    if number:
        console.say(f"  {number:,} left out: {reason.value}")
