"""`reviewer plan`: what a review would send and cost."""

import argparse
import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path

from reviewer.agent.budget import typical_turns
from reviewer.agent.replay import recall
from reviewer.agent.usage import Spend, Usage, total_spend, total_usage
from reviewer.cli import console
from reviewer.cli.inputs import build_panel, open_job
from reviewer.config.reviewers import Reviewer
from reviewer.errors import Exit, InputError
from reviewer.panel.asking import Asker, looks_up
from reviewer.panel.members import candidates, panel_of, secrets_of
from reviewer.plan.planner import Plan, make_plan
from reviewer.providers.keys import as_billed
from reviewer.providers.prices import cost
from reviewer.providers.protocol import Request
from reviewer.report.escape import terminal_text
from reviewer.report.json_report import dump_json
from reviewer.report.model import SCHEMA_VERSION
from reviewer.report.wording import dollars
from reviewer.review import Job
from reviewer.wording import count, some


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    console.check_writable(args.output)
    with open_job(args, environ) as job:
        reviewers = [as_billed(each, environ) for each in panel_of(job.config, environ) or candidates(job.config)]
        plan = make_plan(job.snapshot, job.config, job.spec, reviewers, secrets_of(job.config, environ))
        spends = asyncio.run(_spends(Asker(plan, build_panel(args, job.config, environ)), reviewers, args.prompts))
    estimate = total_usage(total_spend(reviewer.name, spends) for reviewer in reviewers)
    render = _as_json if args.format == "json" else _as_text
    console.emit(render(job, plan, estimate, {reviewer.name: reviewer for reviewer in reviewers}), args.output)
    return Exit.OK


async def _spends(asker: Asker, reviewers: Sequence[Reviewer], prompts: Path | None) -> list[Spend]:
    """A conversation counts as one call, with the tokens of the lookups that a reviewer usually makes."""
    plan, spends = asker.plan, []
    plan.surroundings.prepare(plan.chunks)
    for number, chunk in enumerate(plan.chunks, 1):
        excerpts = plan.excerpts(chunk)
        for reviewer in reviewers:
            prompt = plan.prompter.review(chunk, reviewer.lenses, excerpts, partial=len(plan.chunks) > 1)
            question, toolbox, name = asker.question(reviewer, prompt, str), asker.toolbox(reviewer), reviewer.name
            request = question.first_request(toolbox)
            if await recall(asker.panel.cache, question, toolbox):
                spends.append(Spend(reviewer=name, cache_hits=1))
            else:
                turns = typical_turns(reviewer, request, question.max_rounds, question.max_bytes)
                spends.append(Spend(reviewer=name, calls=1))
                spends += (Spend(reviewer=name, tokens=tokens, cost_usd=cost(reviewer, tokens)) for tokens in turns)
            if prompts:
                _write(prompts, f"chunk-{number:03}-{name}.txt", request)
    return spends


def _write(directory: Path, name: str, request: Request) -> None:
    parts = [*(("system", block) for block in request.system), ("user", request.messages[0].text)]
    try:
        directory.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes("".join(f"----- {role} -----\n{text}\n" for role, text in parts).encode())
        (directory / "schema.json").write_text(dump_json(request.schema), encoding="utf-8")
        if request.tools:
            (directory / "tools.json").write_text(dump_json(request.tools), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write into {directory}: {error.strerror}. Give --prompts another folder.") from None


def _as_json(job: Job, plan: Plan, estimate: Usage, models: Mapping[str, Reviewer]) -> str:
    reviewers = [
        {
            "reviewer": spend.reviewer,
            "model": models[spend.reviewer].model,
            "lookups": looks_up(models[spend.reviewer], job.config.lookups),
            "calls": spend.calls,
            "cache_hits": spend.cache_hits,
            "input_tokens": spend.tokens.input,
            "output_tokens": spend.tokens.output,
            "cost_usd": spend.cost_usd,
        }
        for spend in estimate.reviewers
    ]
    fields = {
        "schema_version": SCHEMA_VERSION,
        "base": job.snapshot.change.base,
        "head": job.snapshot.change.head,
        "warnings": plan.warnings,
        "files": plan.listed,
        "chunks": plan.chunk_results(),
        "estimate": {"calls": estimate.calls, "cost_usd": estimate.cost_usd, "reviewers": reviewers},
    }
    return dump_json(fields)


def _as_text(job: Job, plan: Plan, estimate: Usage, models: Mapping[str, Reviewer]) -> str:
    skipped = [file for file in plan.listed if file.status == "skipped"]
    lines = [
        f"{job.snapshot.change.label}: {count(len(plan.files), 'file')} to review "
        f"in {count(len(plan.chunks), 'chunk')}, {len(skipped):,} skipped",
        *(f"Warning: {warning}" for warning in plan.warnings),
    ]
    for number, chunk in enumerate(plan.chunks, 1):
        lines += ["", f"Chunk {number}, {count(chunk.size, 'byte')}", *(f"  {path}" for path in chunk.paths)]
    if skipped:
        lines += ["", "Skipped", *(f"  {file.path}: {file.reason}" for file in skipped)]
    total, most = estimate.cost_usd, job.config.budget.max_cost_usd
    lines += ["", f"Estimated cost: {dollars(total)} of a budget of ${most:g}, before the validator"]
    lines += (
        f"  {e.reviewer} ({models[e.reviewer].model}): {count(e.calls, 'call')}"
        + " with lookups" * looks_up(models[e.reviewer], job.config.lookups)
        + f", {e.tokens.input:,} tokens in, "
        + dollars(e.cost_usd)
        + (f", {e.cache_hits:,} cached" if e.cache_hits else "")
        for e in estimate.reviewers
    )
    if unpriced := [spend.reviewer for spend in estimate.reviewers if spend.cost_usd is None]:
        lines.append(f"Set `price` in the config for {some(unpriced)}; until then the budget assumes a high one.")
    if total is not None and total > most:
        lines.append("That is over the budget, so the review would be incomplete. Raise it with --max-cost-usd.")
    return "\n".join(terminal_text(line.replace("\n", " ")) for line in lines)
