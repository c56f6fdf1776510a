"""All that these tests import of the product, and of the tests beside it, that is free to move or be renamed."""

from reviewer.errors import Exit
from reviewer.report.json_report import load_report, render_json
from tests.fixer.agents import BUGGY, MEND, READ, TEST, VERIFY, Models, act, done

EXIT_CODES = {code.name: code.value for code in Exit}


def read_and_write_report(text):
    return render_json(load_report(text, "the sample"))


def script_writer_and_fixer(vendors):
    """The writer adds a bug, and the fixer mends it. Gives the environment, and a command for `--verify`."""
    models = Models(vendors)
    models.writer = [done(act("write", "stats.py", text=BUGGY), summary="Added mean.")]
    models.fixer = [READ, done(MEND, act("write", "test_stats.py", text=TEST))]
    return models.environ, VERIFY
