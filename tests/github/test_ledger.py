import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewer.chairman.findings import Finding
from reviewer.github.client import GitHubError
from reviewer.github.ledger import BRANCH, REF, BranchStore
from reviewer.ledger.chain import DamagedLedger
from reviewer.ledger.ledger import Ledger
from tests.fakes.github_ledger import add_ledger_routes
from tests.ledgers import HEAD, SAMPLE, tampered, write


@pytest.fixture
def branch(github):
    github.commit("main", {"README.md": "A shop.\n"})
    return add_ledger_routes(github)


def ledger_of(github, level="write", sleep=lambda _: None):
    return Ledger(BranchStore(github.client({"contents": level}, sleep=sleep), sleep=sleep))


def test_the_branch_is_created_when_first_needed_with_nothing_but_the_ledger(github, branch):
    write(ledger_of(github), pr=7)
    write(ledger_of(github), pr=8)
    assert github.repo.git("ls-tree", "--name-only", REF) == "BYPASS-AUDIT.json"
    assert github.repo.git("rev-list", "--count", REF) == "2"
    assert ledger_of(github, "read").bypass(7, HEAD)


@pytest.mark.parametrize("exists", [False, True])
def test_reading_takes_one_request(github, branch, exists):
    if exists:
        branch.push(SAMPLE.read_bytes())
    ledger = ledger_of(github, "read")
    whole = [each for each in ledger.overrides(7, HEAD).dismissals if isinstance(each.finding, Finding)]
    assert (ledger.bypass(7, HEAD), len(whole), len(github.requests)) == (None, exists, 1)


def test_a_ledger_on_another_branch_or_a_tag_of_the_same_name_is_not_read(github, branch):
    github.repo.git("tag", BRANCH, github.commit("main", {"BYPASS-AUDIT.json": SAMPLE.read_bytes()}))
    assert ledger_of(github).records == ()


def test_twenty_writers_at_once_create_the_branch_and_lose_no_record(github, branch):
    everyone = threading.Barrier(20)
    github.before("POST git/refs", lambda _: everyone.wait(60), times=20)
    ledgers = [ledger_of(github, sleep=time.sleep) for _ in range(20)]
    with ThreadPoolExecutor(20) as pool:
        written = list(pool.map(lambda pr: write(ledgers[pr], pr=pr), range(20)))
    assert all(each.is_new for each in written)
    assert sorted(record.pr for record in ledger_of(github).records) == list(range(20))
    assert github.repo.git("rev-list", "--count", REF) == "20"


def test_a_writer_may_lose_many_races_in_a_row(github, branch):
    write(ledger_of(github))
    client, rival = github.client({"contents": "write"}), ledger_of(github)
    races = iter(range(6))

    def overtake(request):
        if client.token in request.headers["Authorization"] and next(races, None) is not None:
            write(rival)

    github.before("PUT", overtake, times=100)
    write(Ledger(BranchStore(client, sleep=lambda _: None)), pr=7)
    assert [record.pr for record in ledger_of(github).records] == [None] * 7 + [7]


@pytest.mark.parametrize("method", ["POST", "PUT"])
def test_a_write_whose_answer_was_lost_is_not_repeated(github, branch, method):
    if method == "PUT":
        write(ledger_of(github), pr=1)
    branch.lose_next_answer(method)
    assert write(ledger_of(github), pr=7).is_new
    assert len(ledger_of(github).of(7)) == 1


@pytest.mark.parametrize("step", ["POST git/trees", "POST git/commits", "POST git/refs", "PUT"])
def test_a_passing_outage_is_tried_again(github, branch, step):
    github.fail(step, 503, times=2)
    write(ledger_of(github))
    write(ledger_of(github))
    assert len(ledger_of(github).records) == 2


@pytest.mark.parametrize(
    ("status", "message", "advice"),
    [(409, "Repository rule violations found", "in the rulesets"), (500, "Server Error", "Try again")],
)
def test_a_lasting_refusal_ends_soon_and_grants_nothing(github, branch, status, message, advice):
    branch.push(SAMPLE.read_bytes())
    github.fail("PUT", status, message)
    ledger = ledger_of(github)
    with pytest.raises(GitHubError, match=f"not stored.*{message}.*{advice}"):
        write(ledger, pr=9)
    assert len(github.requests) < 10
    assert not ledger.bypass(9, HEAD)


def test_a_missing_permission_names_the_line_to_add(github, branch):
    with pytest.raises(GitHubError, match="Add `contents: write` under `permissions:`"):
        write(ledger_of(github, "read"))
    with pytest.raises(GitHubError, match="Add `contents: read` under `permissions:`"):
        ledger_of(github, "none").of(7)


def test_a_ledger_past_one_megabyte_is_read_and_extended(github, branch):
    def grow(records):
        records += [records[0] | {"reason": "x" * 2000} for _ in range(600)]

    branch.push(tampered(SAMPLE.read_bytes(), grow, reseal=True))
    write(ledger_of(github))
    assert len(branch.content) > 1_200_000
    assert len(ledger_of(github).records) == 606


@pytest.mark.parametrize("content", [None, b"{", SAMPLE.read_bytes().replace(b"Hotfix", b"Other")], ids=range(3))
def test_a_damaged_or_deleted_ledger_is_never_overwritten(github, branch, content):
    tip = branch.push(content)
    with pytest.raises(DamagedLedger):
        write(ledger_of(github))
    assert branch.tip == tip


def test_no_branch_is_recognised_whatever_githubs_words(github, branch):
    github.fail("GET contents", 404, "Not Found")
    assert ledger_of(github).records == ()
