"""`reviewer run`: reviews a change."""

import argparse
from collections.abc import Mapping

from reviewer.change.model import Snapshot
from reviewer.cli import console
from reviewer.cli.inputs import announce, build_panel, open_snapshot, read_spec
from reviewer.cli.overrides import LocalOverrides
from reviewer.cli.settings import read_config
from reviewer.config.settings import Gate
from reviewer.errors import InputError
from reviewer.report.model import Report
from reviewer.review import Job, review


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    console.check_writable(args.output)
    spec = read_spec(args.spec)
    with open_snapshot(args, environ) as snapshot:
        overrides = LocalOverrides(args, environ, snapshot.change)
        report = _review(args, environ, snapshot, spec, overrides)
    show(report, args, environ, overrides.dismiss_command)
    return report.exit_code


def _review(
    args: argparse.Namespace,
    environ: Mapping[str, str],
    snapshot: Snapshot,
    spec: str | None,
    overrides: LocalOverrides,
) -> Report:
    try:
        config, source = read_config(args, snapshot.trusted, environ)
    except InputError as error:
        report = overrides.apply(Report.unreviewed(f"The config cannot be used: {error}", snapshot.change.head), Gate())
        if not report.bypass:
            raise
        return report
    job = Job(snapshot=snapshot, config=config, config_source=source, spec=spec, dismissals=overrides.dismissals())
    with console.progress() as progress:
        panel = build_panel(args, config, environ, progress)
        announce(snapshot.change, panel)
        report = panel.run(review(job, panel))
    overrides.remember(report, config.gate)
    return overrides.apply(report, config.gate, interrupted=panel.interrupted)


def show(
    report: Report, args: argparse.Namespace, environ: Mapping[str, str], dismiss_command: str | None = None
) -> None:
    from reviewer.report.headline import status_line

    if args.format == "terminal":
        from reviewer.report.terminal import render_terminal

        colour = console.wants_colour(args.output, environ)
        text = render_terminal(report, colour=colour, width=console.width(), dismiss_command=dismiss_command)
    elif args.format == "markdown":
        from reviewer.report.markdown import render_markdown

        text = render_markdown(report, dismiss_command=dismiss_command)
    elif args.format == "json":
        from reviewer.report.json_report import render_json

        text = render_json(report)
    elif args.format == "compact":
        from reviewer.report import overview
        from reviewer.report.compact import render_compact

        text = render_compact(report)
        for sentence in (*overview.gaps(report), *overview.warnings(report)):  # no lines must not read as a pass
            console.say(sentence)
    else:
        from reviewer.report.sarif import render_sarif

        text = render_sarif(report)
    console.emit(text, args.output)
    if args.output or args.format != "terminal":
        console.say(status_line(report))
