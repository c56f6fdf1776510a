"""`reviewer pipeline`: a writer implements a spec, the panel reviews it, and a fixer follows if need be."""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path

from reviewer.change.git import Git
from reviewer.cli import console
from reviewer.cli.fix import deliver, run_stages, set_up, show
from reviewer.cli.inputs import build_panel, open_job
from reviewer.cli.overrides import LocalOverrides
from reviewer.errors import InputError
from reviewer.fixer.checkout import Checkout
from reviewer.fixer.deliverables import Deliverables
from reviewer.fixer.model import Result
from reviewer.plan.planner import make_plan


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    console.check_writable(args.output)
    checkout = Checkout(Git.discover(Path.cwd()))
    with open_job(args, environ) as job, console.progress() as progress:
        job = replace(job, dismissals=LocalOverrides(args, environ, job.snapshot.change).dismissals())
        folder = args.deliverables or checkout.root / job.config.pipeline.deliverables
        if not args.deliverables and checkout.relative(folder) is None:
            raise InputError(f"{folder} leads out of the repository. Name a folder with --deliverables.")
        deliverables = Deliverables(folder, args.task_id)
        panel = build_panel(args, job.config, environ, progress)
        # What would stop the review, such as a spec that is too long, must not wait until the writer is paid.
        make_plan(job.snapshot, job.config, job.spec, panel.reviewers, panel.secrets)
        stages = set_up(args, job, panel, checkout, environ, deliverables.records)

        async def work() -> tuple[Result, bytes]:
            writer = await stages.write()
            report = await stages.review() if writer.paths else None
            rounds = await stages.fix(report) if report else ()
            return stages.result("opted in (`reviewer pipeline`)", report, rounds, writer)

        result, patch = run_stages(panel, work())
    try:
        deliverables.clear()
        result = deliver(result, patch, deliverables.patch_path, args, checkout)
        deliverables.write(result, str(args.spec), date.today())
    except OSError as error:
        show(deliver(result, patch, None, args, checkout) if result.patch_path is None else result, args, "Pipeline")
        raise InputError(f"Cannot write {error.filename}: {error.strerror}. Name another folder.") from None
    console.say(f"The deliverables are in {folder}.")
    return show(result, args, f"Pipeline: {args.task_id}")
