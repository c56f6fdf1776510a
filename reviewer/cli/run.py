"""`reviewer run`: reviews a change."""

import argparse
from collections.abc import Mapping

from reviewer.cli import console
from reviewer.cli.inputs import announce, build_panel, open_job
from reviewer.report.model import Report
from reviewer.review import review


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    console.check_writable(args.output)
    with open_job(args, environ) as job, console.progress() as progress:
        panel = build_panel(args, job.config, environ, progress)
        announce(job.snapshot.change, panel)
        report = panel.run(review(job, panel))
    show(report, args, environ)
    return report.exit_code


def show(report: Report, args: argparse.Namespace, environ: Mapping[str, str]) -> None:
    from reviewer.report.headline import status_line

    if args.format == "terminal":
        from reviewer.report.terminal import render_terminal

        text = render_terminal(report, colour=console.wants_colour(args.output, environ), width=console.width())
    elif args.format == "markdown":
        from reviewer.report.markdown import render_markdown

        text = render_markdown(report)
    elif args.format == "json":
        from reviewer.report.json_report import render_json

        text = render_json(report)
    else:
        from reviewer.report.sarif import render_sarif

        text = render_sarif(report)
    console.emit(text, args.output)
    if args.output or args.format != "terminal":
        console.say(status_line(report))
