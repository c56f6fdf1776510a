import hashlib
import random
from dataclasses import replace

import pytest

from reviewer.chairman.chairman import merge_replies
from reviewer.chairman.replies import Failure, PanelMember, Replies, Reply
from reviewer.change.model import FileChange, Hunk
from reviewer.terms import LENSES
from tests.builders import PANEL, claim
from tests.fakes.scripted import added

CART = FileChange(
    path="shop/cart.py",
    hunks=(
        Hunk(
            10, 10, " def add(item):\n-    check_stock(item)\n+    items.append(item)\n+    save()\n     return items"
        ),
        Hunk(50, 51, " def clear():\n+    save()\n     return None"),
    ),
)
FILES = [CART, added("shop/tax.py", "RATE = 0.2\ntotal = price * RATE + price")]
MISSPELT = ("cart.py", "./cart.py", "shop/cart.py:11", "/repo/shop/cart.py", "shop/Cart.py", "shop/cart.py (modified)")
MEMBERS = tuple(PanelMember(name, "anthropic", "model", LENSES) for name in PANEL)


def findings_of(*claims, shown=(), **reply):
    replies = tuple(Reply(reviewer=said.reviewer, claims=(said,), **reply) for said in claims)
    replies = Replies(
        members=MEMBERS, chunks=(("shop/cart.py", "shop/tax.py"),), received=replies, shown=frozenset(shown)
    )
    return merge_replies(replies, FILES).findings


@pytest.mark.parametrize(
    ("said", "place"),
    [
        ({"line": 99, "quote": "items.append(item)"}, ("shop/cart.py", 11, 11)),
        ({"line": 14, "quote": "save()"}, ("shop/cart.py", 12, 12)),
        ({"line": 48, "quote": "save()"}, ("shop/cart.py", 52, 52)),
        ({"line": 1, "quote": "items.append( item )\nsave()"}, ("shop/cart.py", 11, 12)),
        ({"line": 1, "quote": "11 +    items.append(item)\n12 +    save()"}, ("shop/cart.py", 11, 12)),
        ({"line": 1, "quote": "items.append(item)\n...\nreturn items"}, ("shop/cart.py", 11, 11)),
        ({"line": 1, "quote": "check_stock(item)"}, ("shop/cart.py", 11, 11)),
        ({"line": 13, "quote": "nothing like it"}, ("shop/cart.py", 13, None)),
        ({"line": 11, "quote": "price * RATE + price"}, ("shop/tax.py", 2, 2)),
        ({"path": "made/up.py", "quote": "price * RATE + price"}, ("shop/tax.py", 2, 2)),
        ({"path": None, "line": None, "quote": "price * RATE + price"}, ("shop/tax.py", 2, 2)),
        ({"path": "b/shop/cart.py", "line": 11, "quote": ""}, ("shop/cart.py", 11, None)),
        *(({"path": path, "line": 11, "quote": ""}, ("shop/cart.py", 11, None)) for path in MISSPELT),
        ({"path": "made/up.py", "quote": "total = price * RATE + price\n..."}, ("shop/tax.py", 2, 2)),
        ({"path": "N/A", "line": None, "quote": ""}, (None, None, None)),
    ],
)
def test_the_quote_fixes_the_place(said, place):
    [finding] = findings_of(claim(**{"path": "shop/cart.py"} | said))
    assert (finding.path, finding.line, finding.end_line) == place
    assert finding.status == "standing"


def test_a_removed_line_is_not_mistaken_for_its_unchanged_twin():
    hunks = (Hunk(1, 1, " check(user)\n+log()"), Hunk(600, 601, "-check(user)\n delete()"))
    said = claim(path="v.py", line=601, quote="check(user)")
    replies = Replies(members=MEMBERS, chunks=(("v.py",),), received=(Reply(reviewer="claude", claims=(said,)),))
    assert merge_replies(replies, [FileChange(path="v.py", hunks=hunks)]).findings[0].line == 601


def test_a_broken_caller_counts_and_stays_where_it_is():
    [finding] = findings_of(claim(path="api.py", line=7, quote="items.append(item)"), shown=["api.py"])
    assert (finding.path, finding.line, finding.status) == ("api.py", 7, "standing")


def test_a_file_that_nobody_was_shown_is_outside_the_change():
    [finding] = findings_of(claim(path="api.py", quote="x"))
    assert finding.status == "outside_change"


def test_preexisting_is_outside_only_if_all_say_so_and_the_line_is_unchanged():
    old = claim(path="shop/cart.py", quote="return items", preexisting=True)
    assert findings_of(old)[0].status == "outside_change"
    [finding] = findings_of(replace(old, impact="It is richer."), replace(old, reviewer="gpt", preexisting=False))
    assert (finding.status, finding.sources[0].reviewer) == ("standing", "gpt")
    assert findings_of(replace(old, quote="items.append(item)"))[0].status == "standing"


def test_only_a_reviewer_that_saw_everything_may_miss_a_criterion():
    missing = claim(path=None, line=None, quote="", description="Nothing sends the receipt that the spec asks for.")
    assert findings_of(missing)[0].status == "standing"
    assert findings_of(missing, spec_without_whole_change=True)[0].status == "outside_change"
    for other in ({"priority": "P0"}, {"category": "security"}):
        assert findings_of(replace(missing, **other), spec_without_whole_change=True)[0].status == "standing"


def test_the_id_survives_a_moved_line_and_gets_a_suffix_on_a_collision():
    first = claim(path="shop/cart.py", line=12, quote="save()")
    second = replace(first, line=52, title="Slow write", description="Clearing writes to disk for every request.")
    [one], [moved] = findings_of(first), findings_of(replace(first, line=52, quote=" save( )"))
    assert one.id == moved.id
    assert [finding.id for finding in findings_of(second, first)] == [one.id, f"{one.id}-2"]
    assert one.fingerprint == hashlib.sha256(b"shop/cart.py:4:correctness").hexdigest()


def test_unavailable_goes_by_the_chunk_of_each_finding_and_the_gravest_verdict_leads():
    received = (
        Reply(reviewer="claude", chunk=0, claims=(claim(path="shop/cart.py", quote="save()"),), verdict="yes"),
        Reply(
            reviewer="claude",
            chunk=1,
            claims=(claim(path="shop/tax.py", title="Rate", description="VAT is fixed.", quote="RATE", chunk=1),),
            verdict="no",
            verdict_reason="Wrong tax.",
        ),
        Reply(reviewer="gpt", chunk=0),
    )
    failures = (Failure("gpt", 1, "refused"), Failure("gemini", 0, "down"), Failure("gemini", 1, "down"))
    replies = Replies(
        members=MEMBERS, chunks=(("shop/cart.py",), ("shop/tax.py",)), received=received, failures=failures
    )
    merged = merge_replies(replies, FILES)
    assert [(f.did_not_identify, f.unavailable) for f in merged.findings] == [
        (("gpt",), ("gemini",)),
        ((), ("gemini", "gpt")),
    ]
    claude, gemini, gpt = merged.reviewers
    assert (claude.verdict, claude.verdict_reason) == ("no", "Wrong tax.")
    assert [verdict.verdict for verdict in claude.verdicts] == ["yes", "no"]
    assert [(r.status, r.reason) for r in (gemini, gpt)] == [("unavailable", "down"), ("partial", "refused")]

    for seed in range(10):
        shuffle = random.Random(seed).sample
        assert (
            merge_replies(replace(replies, received=shuffle(received, 3), failures=shuffle(failures, 3)), FILES)
            == merged
        )
