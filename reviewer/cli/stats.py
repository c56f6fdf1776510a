"""`reviewer stats`: what came of the reviews, from what their statuses, comments and ledger hold."""

import argparse
from collections.abc import Mapping

from reviewer.cli import console
from reviewer.cli.survey import read_histories
from reviewer.errors import Exit
from reviewer.github.client import Client, GitHubError
from reviewer.report.json_report import dump_json
from reviewer.stats.markdown import render_markdown
from reviewer.stats.terminal import render_terminal
from reviewer.stats.totals import add_up


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    console.check_writable(args.output)
    try:
        stats = add_up(read_histories(args, environ), args.since)
    except GitHubError as error:
        if not error.is_outage:
            raise
        console.say(f"Incomplete, so there are no figures. {error}")
        return Exit.INCOMPLETE
    if args.format == "json":
        text = dump_json(stats)
    elif args.format == "markdown":
        text = render_markdown(stats, server_url=Client.from_environ(args.repo[0], environ).server_url)
    else:
        text = render_terminal(stats, width=console.width())
    console.emit(text, args.output)
    return Exit.OK
