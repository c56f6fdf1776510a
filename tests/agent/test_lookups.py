"""Conversations with lookups: their bounds, their funding and the cache."""

import pytest

from reviewer.agent.cache import ReplyCache
from reviewer.agent.caller import ATTEMPTS
from reviewer.providers.protocol import Tokens
from tests.fakes.scripted import CONFIRMED, HANG, KEYS, ORDERS, Scripted, by_name, reply, said, snapshot_of
from tests.fakes.vendors import Use, default_answer

ONE = "reviewers: [{provider: openai}]\n"
BIG = "".join(f"value_{n} = {n}\n" for n in range(9000))
READ_BIG = Use("read_file", path="big.py")


def review(script, config=ONE, files=None, head=None, **options):
    snapshot = snapshot_of(files or {"orders.py": ORDERS}, head or {"big.py": BIG})
    return script.review(config=config, snapshot=snapshot, **options)


def modules(number):
    return {f"m{n}.py": f"value_{n} = 1\n" * 35 for n in range(number)}


def greedy(*uses, answer=None):
    """Looks things up for as long as it may."""
    return lambda asked: list(uses) if asked.may_look_up else CONFIRMED if asked.is_ruling else answer or reply()


def test_after_its_rounds_the_model_is_made_to_answer():
    script = Scripted(greedy(Use("list_files", path="")))
    report = review(script)
    assert [call.may_look_up for call in script.calls] == [True] * 5 + [False]
    assert script.calls[-1].request.tools and "Answer now" in script.calls[-1].request.messages[-1].text
    assert (report.outcome, report.warnings) == ("pass", ())
    assert [lookup.tool for lookup in report.reviewers[0].lookups] == ["list_files"] * 5


def test_one_that_never_answers_has_not_reviewed():
    script = Scripted(lambda asked: [READ_BIG])
    report = review(script, ONE + "lookups: {max_rounds: 2}\ngate: {on_incomplete: warn}")
    assert (report.exit_code, len(script.calls), len(report.reviewers[0].lookups)) == (3, 3, 2)
    assert "never answered" in report.gate.reason


@pytest.mark.parametrize(("max_bytes", "at_once"), [(600, 1), (5000, 3), (5000, 40), (100_000, 8)])
def test_the_results_stay_within_max_bytes(max_bytes, at_once):
    script = Scripted(greedy(*[READ_BIG] * at_once))
    assert review(script, ONE + f"lookups: {{max_bytes: {max_bytes}}}").outcome == "pass"
    assert max_bytes / 2 < len("".join(script.calls[-1].results).encode()) <= max_bytes


def test_and_within_the_window():
    script = Scripted(greedy(READ_BIG))
    config = "reviewers: [{provider: openai, context_tokens: 20000, max_output_tokens: 4000}]"
    assert review(script, config).outcome == "pass"
    last = script.calls[-1]
    assert 3000 < len("".join(last.results)) < 16_000 - len(last.prompt.body) - len("".join(last.request.system)) / 3


@pytest.mark.parametrize(
    ("config", "offered"),
    [
        ("reviewers: [{provider: openai, lookups: false}]", False),
        (ONE + "lookups: {max_rounds: 0}", False),
        ("reviewers: [{provider: openai-compatible, model: m, base_url: 'http://127.0.0.1:9/v1'}]", False),
        ("reviewers: [{provider: openai-compatible, model: m, base_url: 'http://127.0.0.1:9', lookups: true}]", True),
    ],
)
def test_who_is_offered_tools_and_told_of_them(config, offered):
    script = Scripted()
    review(script, config)
    [call] = script.calls
    assert (bool(call.request.tools), "read_file" in call.text) == (offered, offered)


def test_a_bad_call_gets_an_error_and_the_review_goes_on():
    uses = [Use("approve"), Use("read_file", "{broken"), Use("read_file", "[1]"), Use("read_file", path="none.py")]
    script = Scripted(lambda asked: reply() if asked.turn else uses)
    report = review(script)
    assert report.outcome == "pass" and [lookup.failed for lookup in report.reviewers[0].lookups] == [True] * 4
    assert "Use one of read_file" in script.calls[1].results[0]


@pytest.mark.parametrize(("fault", "warnings"), [("overflow", 0), ("malformed", 0), ("bad_request", 1)])
def test_a_request_that_lookups_spoilt_gives_way_to_a_single_call(fault, warnings):
    script = Scripted(lambda asked: (fault,) if asked.turn else [READ_BIG] if asked.may_look_up else reply())
    report = review(script)
    assert (report.outcome, len(script.calls), len(report.warnings)) == ("pass", 2 + ATTEMPTS.get(fault, 1), warnings)


@pytest.mark.parametrize("dollars", [12, 14, 20, 30, 60])
def test_chunks_and_rulings_are_funded_before_lookups(dollars):
    """Every call costs a dollar, and six chunks and six rulings need twelve."""
    files = modules(6)

    def respond(asked):
        if asked.may_look_up or asked.is_ruling:
            return greedy(Use("list_files", path=""))(asked)
        [path] = (path for path in files if f"=== {path} (added" in asked.prompt.body)
        return reply(said(path=path, line=1, quote=files[path][:11], title=path, description=path))

    script = Scripted(respond, tokens=lambda prompt: Tokens(0, 1000))
    model = "reviewers: [{provider: openai, price: {input: 0, output: 1000}, max_output_tokens: 1000}]\n"
    report = review(script, model + f"chunk: {{max_bytes: 1000}}\nbudget: {{max_cost_usd: {dollars}}}", files)
    assert (report.gate.gaps, report.counts.confirmed) == ((), 6)
    assert report.usage.cost_usd <= dollars and bool(report.reviewers[0].lookups) == (dollars >= 20)
    assert any("Lookups were cut short" in warning for warning in report.warnings)


def test_lookups_leave_half_of_the_time():
    script = Scripted(greedy(Use("list_files", path=""), answer=reply(said())), seconds=11)
    report = review(script, ONE + "budget: {max_minutes: 1}")
    assert (report.outcome, report.gate.gaps, len(script.reviews), len(script.rulings)) == ("blocked", (), 4, 1)


def test_a_vendor_that_hangs_does_not_cost_the_validator_its_lookups():
    script = Scripted(by_name(claude=reply(said()), gpt=HANG))
    script.review()
    assert [asked.may_look_up for asked in script.rulings] == [True]


def test_a_reply_is_reused_only_while_its_lookups_return_the_same(tmp_path):
    def calls(config=ONE, **changed):
        uses = [Use("read_file", path="a.py"), Use("search", pattern="needle"), Use("read_file", path="c.py")]
        script = Scripted(lambda asked: (CONFIRMED if asked.is_ruling else reply(said())) if asked.turn else uses)
        head = {f"{name}.py": text for name, text in ({"a": "a = 1\n", "b": "b = 1\n"} | changed).items()}
        reports.append(review(script, config, head=head, cache=ReplyCache(tmp_path, KEYS)))
        return len(script.calls)

    reports = []
    assert [calls(), calls(), calls(b="b = 2\n")] == [4, 0, 0]
    assert (reports[0].reviewers, reports[0].findings) == (reports[1].reviewers, reports[1].findings)
    assert [calls(a="a = 2\n"), calls(b="needle = 1\n"), calls(c="c = 1\n")] == [4, 4, 4]
    assert calls(ONE + "exclude: [a.py]", c="c = 1\n") == 4
    assert calls(ONE + "exclude: [a.py]\nlookups: {max_rounds: 6}", c="c = 1\n") == 4


def test_through_the_real_sdks_each_turn_finds_the_last_in_the_vendors_cache(command, repo, vendors):
    repo.commit({"orders.py": "", "big.py": BIG})
    repo.write({"orders.py": ORDERS})
    turns = ([READ_BIG, Use("search", pattern="value_77 ")], [Use("list_files", path="")])
    vendors.respond = lambda call: turns[call.turn] if call.turn < 2 else default_answer(call)
    result = command("run", "--format", "json", environ=vendors.environ)
    assert (result.code, len(vendors.calls), vendors.rejected) == (0, 9, [])
    assert all("value_77 = 77" in call.results[1] for call in vendors.calls if call.turn)
    assert [len(reviewer["lookups"]) for reviewer in result.json["reviewers"]] == [3, 3, 3]
    assert result.json["usage"]["reviewers"][0]["tokens"]["cached"] > 6000
    assert "claude looks up: read_file big.py" in result.err
    assert command("plan", "--format", "json", environ=vendors.environ).json["estimate"]["calls"] == 0
    assert (command("run", environ=vendors.environ).code, len(vendors.calls)) == (0, 9)


def test_a_server_that_refuses_tools_gets_a_single_call_and_a_warning(command, repo, vendors, tmp_path):
    repo.commit({"orders.py": ""})
    repo.write({"orders.py": ORDERS})
    config = tmp_path / "config.yaml"
    config.write_text(
        f"reviewers: [{{provider: openai-compatible, model: m, base_url: '{vendors.base_url()}', lookups: true}}]"
    )
    vendors.compatible_tools = "refused"
    result = command("run", "--config", config, "--format", "json")
    [call], [warning] = vendors.calls, result.json["warnings"]
    assert (result.code, "read_file" in call.text, "lookups: false" in warning) == (0, False, True)


def test_lookups_leave_every_chunk_enough_for_the_longest_reply():
    script = Scripted(greedy(READ_BIG), tokens=lambda prompt: Tokens(0, 32_000))
    model = "reviewers: [{provider: openai, price: {input: 0, output: 31.25}}]\n"  # a dollar for each call
    report = review(script, model + "chunk: {max_bytes: 1000}\nbudget: {max_cost_usd: 6.5}", modules(6))
    assert (report.outcome, len(script.calls)) == ("pass", 6)


def test_lookups_leave_the_time_that_the_waiting_chunks_need():
    script = Scripted(greedy(Use("list_files", path="")), seconds=5)
    report = review(script, ONE + "chunk: {max_bytes: 1000}\nbudget: {max_minutes: 1, concurrency: 1}", modules(10))
    [warning] = report.warnings
    assert report.outcome == "pass" and "raise budget.max_minutes" in warning


@pytest.mark.parametrize(
    ("config", "has_tools"),
    [("budget: {max_cost_usd: 0.45}", True), ("budget: {max_minutes: 0.04}", True), ("", False)],
)
def test_a_cached_reply_keeps_the_warning_that_it_lacked_lookups(tmp_path, config, has_tools):
    script = Scripted(
        greedy(READ_BIG) if has_tools else lambda asked: ("no_tools",) if asked.may_look_up else reply(), seconds=0.7
    )
    first, again = (review(script, ONE + config, cache=ReplyCache(tmp_path, KEYS)) for _ in range(2))
    assert (len(first.warnings), again.warnings, again.usage.calls) == (1, first.warnings, 0)


@pytest.mark.parametrize(("is_the_tools", "outcome"), [(True, "pass"), (False, "incomplete")])
def test_a_compatible_server_may_refuse_tools_in_any_words(is_the_tools, outcome):
    script = Scripted(lambda asked: reply() if is_the_tools and not asked.request.tools else ("bad_request",))
    config = "reviewers: [{provider: openai-compatible, model: m, base_url: 'http://127.0.0.1:9', lookups: true}]"
    report = review(script, config)
    assert (report.outcome, len(script.calls), "refuses tools" in str(report.warnings)) == (outcome, 2, is_the_tools)
