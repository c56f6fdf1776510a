"""The Action's front door: reads the environment once, does what the event asks, and gives the exit code."""

from collections.abc import Mapping

from reviewer.action import events
from reviewer.action.authority import Refused, require_write_access
from reviewer.action.commands import read_command
from reviewer.action.comments import reply
from reviewer.action.failures import Cancelled, cancellable, explain
from reviewer.action.inputs import Inputs
from reviewer.action.on_appeal import on_appeal
from reviewer.action.on_ask import on_ask
from reviewer.action.on_edit import on_edit
from reviewer.action.on_override import on_override
from reviewer.action.on_queue import on_queue
from reviewer.action.on_review import on_review
from reviewer.action.on_schedule import on_schedule
from reviewer.action.run import Run
from reviewer.action.runner import Runner
from reviewer.errors import Exit, InputError
from reviewer.github.client import Client
from reviewer.github.ledger import BranchStore
from reviewer.ledger.ledger import Ledger
from reviewer.providers.keys import secret_values


def main(environ: Mapping[str, str]) -> int:
    inputs = Inputs(environ)
    environ = inputs.with_keys()
    token = inputs.text("github_token") or environ.get("GITHUB_TOKEN", "")
    secrets = secret_values((), environ)
    runner = Runner(environ, secrets)
    with cancellable():
        try:
            event = events.Event.from_environ(environ)
            if not token:
                raise InputError("The input github_token is empty. Leave it out to use the workflow's own token.")
            client = Client.from_environ(environ.get("GITHUB_REPOSITORY", ""), environ, token)
            ledger = Ledger(BranchStore(client), secrets)
            return _carry_out(Run(event, inputs, environ, client, ledger, runner))
        except (Exception, Cancelled) as error:  # noqa: BLE001 - the boundary
            why, code = explain(error, runner)
            runner.annotate("error", why)
            return code


def _carry_out(run: Run) -> Exit:
    event = run.event
    try:
        return _dispatch(run, read_command(run) if event.is_comment else events.task_for(event, run.inputs))
    except InputError as error:
        # The job of a comment is shown nowhere on the pull request, so its author would never know.
        if event.is_comment and not event.is_rerun:
            reply(run, event.commented_on, str(error))
        raise
    finally:
        for warning in run.take_warnings():
            run.runner.annotate("warning", warning)


def _dispatch(run: Run, task: events.Task) -> Exit:
    match task:
        case events.Review():
            if run.event.is_comment:
                require_write_access(run)
            return on_review(run, task)
        case events.Override():
            return on_override(run, task)
        case events.AskCommand():
            return on_ask(run, task)
        case events.AppealCommand():
            return on_appeal(run, task)
        case events.Queued():
            return on_queue(run, task)
        case events.Edited():
            return on_edit(run, task)
        case events.Expire():
            return on_schedule(run)
        case events.Misspelt():
            require_write_access(run)
            raise Refused(task.advice)
        case events.Ignore():
            run.runner.note(f"Nothing to do. {task.why}")
    return Exit.OK
