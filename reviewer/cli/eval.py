"""`reviewer eval`: measures a panel on changes whose bugs are known, or makes such cases from the history."""

import argparse
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from reviewer.change.git import Git, GitError
from reviewer.change.trees import DirectoryTree
from reviewer.cli import console
from reviewer.cli.inputs import build_panel, read_text
from reviewer.cli.settings import read_config, read_config_file
from reviewer.config.settings import Config
from reviewer.errors import Exit, InputError
from reviewer.evaluation import history
from reviewer.evaluation.cases import Case, case_files, parse_case
from reviewer.evaluation.judge import Judgment, judge_by_model, judge_by_text
from reviewer.evaluation.metrics import compare, measure
from reviewer.evaluation.model import Evaluation, Judge
from reviewer.evaluation.snapshots import open_case
from reviewer.evaluation.terminal import render_evaluation
from reviewer.evaluation.trials import Trial, try_cases
from reviewer.panel.members import candidates, how_to_sign_in, panel_of
from reviewer.panel.panel import Panel
from reviewer.plan.selection import Selector
from reviewer.providers.keys import key_variable, secret_values, why_no_sign_in
from reviewer.redaction.redactor import Redactor
from reviewer.report.json_report import dump_json
from reviewer.wording import count


class _NamedConfig(NamedTuple):
    name: str
    config: Config


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    if args.from_history:
        return _write_cases(args, environ)
    console.check_writable(args.output)
    cases = _read_cases(args.cases)
    contenders, judge = _read_configs(args, environ)
    evaluation = _Evaluator(args, environ).evaluate(cases, contenders, judge)
    console.emit((dump_json if args.format == "json" else render_evaluation)(evaluation), args.output)
    if not evaluation.complete:
        console.say("Incomplete: some cases are left out of the figures; the result says which, and why.")
    return Exit.OK if evaluation.complete else Exit.INCOMPLETE


class _Evaluator:
    """Runs one panel after another, so that none slows the other, and each has its full minutes."""

    def __init__(self, args: argparse.Namespace, environ: Mapping[str, str]) -> None:
        self._args = args
        self._environ = environ
        self._panels: list[Panel] = []

    def evaluate(
        self, cases: Mapping[str, Case], contenders: Sequence[_NamedConfig], judge: _NamedConfig | None
    ) -> Evaluation:
        runs = []
        for name, config in contenders:
            panel = self._panel(f"Trying {name} on {count(len(cases), 'case')}", config)
            with console.progress() as progress:
                runs.append((panel.run(try_cases(cases, config, panel, progress)), panel.usage()))
        judgments, method = self._judge([trial for trials, _ in runs for trial in trials], judge)
        results = tuple(
            measure(name, trials, [judgments.pop(0) for _ in trials], usage, validator=config.validator.enabled)
            for (name, config), (trials, usage) in zip(contenders, runs, strict=True)
        )
        if problem := next((p.cache.problem for p in self._panels if p.cache and p.cache.problem), None):
            console.say(f"Warning: replies were not cached ({problem}).")
        return Evaluation(
            complete=not any(case.problem for result in results for case in result.cases),
            origins=dict(Counter(case.origin for case in cases.values() if case.origin)),
            judge=method,
            panels=results,
            comparison=compare(*results) if len(results) > 1 else None,
        )

    def _judge(self, trials: Sequence[Trial], judge: _NamedConfig | None) -> tuple[list[Judgment], Judge]:
        if judge is None:
            return list(map(judge_by_text, trials)), Judge(method="place_and_text")
        panel = self._panel("Judging the findings", judge.config)
        with console.progress() as progress:
            judgments = panel.run(judge_by_model(trials, panel, progress))
        return judgments, Judge(method="model", model=panel.reviewers[0].model, usage=panel.usage())

    def _panel(self, task: str, config: Config) -> Panel:
        panel = build_panel(self._args, config, self._environ)
        if any(earlier.interrupted for earlier in self._panels):
            panel.interrupt()
        else:
            budget = f"${config.budget.max_cost_usd:g} and {config.budget.max_minutes:g} minutes"
            console.say(f"{task}, within {budget} in all. Sent to: {panel.destinations()}.")
        self._panels.append(panel)
        return panel


def _read_cases(paths: Sequence[Path]) -> dict[str, Case]:
    cases = {str(path): parse_case(read_text(path, "reviewer eval"), str(path)) for path in case_files(paths)}
    for name, case in cases.items():
        with open_case(case, name):  # a wrong case stops the run before any call is paid for
            pass
    return cases


def _read_configs(
    args: argparse.Namespace, environ: Mapping[str, str]
) -> tuple[list[_NamedConfig], _NamedConfig | None]:
    files = {flag: path for flag, path in (("--compare", args.compare), ("--judge", args.judge)) if path}
    named = [_own_config(args, environ)]
    named += (_NamedConfig(str(path), read_config_file(path, flag, environ)[0]) for flag, path in files.items())
    if args.judge and len(named[-1].config.reviewers) != 1:
        raise InputError(f"{args.judge} must name exactly one model, as in `reviewers: [{{provider: openai}}]`.")
    for name, config in named:
        if not panel_of(config, environ):
            raise InputError(f"{name} has no model to call, since no key is set: {how_to_sign_in(config, environ)}.")
        for reviewer in config.reviewers:
            if why := why_no_sign_in(reviewer, environ):  # the others would be paid, and every case left out
                fix = f"Set {variable}" if (variable := key_variable(reviewer)) else f"Mend that ({why})"
                raise InputError(f"{reviewer.name} in {name} cannot sign in. {fix}, or remove it.")
    each = args.max_cost_usd and args.max_cost_usd / len(named)
    named = [_NamedConfig(name, config.with_max_cost(each)) for name, config in named]
    return (named[:-1], named[-1]) if args.judge else (named, None)


def _own_config(args: argparse.Namespace, environ: Mapping[str, str]) -> _NamedConfig:
    """That of the working directory, and never one that a case brings along."""
    try:
        tree = DirectoryTree(Git.discover(Path.cwd()).directory)
    except GitError:
        tree = DirectoryTree(Path.cwd())
    config, source = read_config(args, tree, environ)
    return _NamedConfig(str(source.files[0]) if source.files else "the defaults", config)


def _write_cases(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    if len(args.cases) > 1 or args.compare or args.judge or args.output or args.format != "terminal":
        raise InputError("--from-history only writes cases into one folder. Evaluate them with a second command.")
    folder, git, config = args.cases[0], Git.discover(Path.cwd()), _own_config(args, environ).config
    selector = Selector(config.exclude, DirectoryTree(git.directory))
    console.say(f"Tracing the fixes among the last {history.MAX_COMMITS:,} commits to the commits that they mend.")
    mined = list(history.mine(git, args.from_history, selector, Redactor(secret_values(candidates(config), environ))))
    if not mined:
        raise InputError(
            f"None of the last {history.MAX_COMMITS:,} commits is a small change to code. "
            "If this is a shallow clone, run `git fetch --unshallow`."
        )
    new = sum(history.store(case, folder) for case in mined)
    buggy = sum(case.buggy for case in mined)
    kept = f" ({len(mined) - new} were there already, and are unchanged)" if new < len(mined) else ""
    console.emit(f"{folder} has {count(buggy, 'buggy case')} and {count(len(mined) - buggy, 'clean one')}{kept}.", None)
    if buggy:
        console.say("Read each beside its fix. Delete those that are no bug, and have the rest say what goes wrong.")
    else:
        console.say("No fix could be traced to a small commit that brought its bug in, so recall cannot be measured.")
    console.say(f"To measure a panel on them: reviewer eval {folder}")
    return Exit.OK
