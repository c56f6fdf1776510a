import hashlib
import itertools
import random
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.chairman.findings import Claim
from reviewer.chairman.grouping import fingerprint, group, match
from tests.builders import finding

NULL = (
    "find_order returns None for an unknown id, and reading total from it raises AttributeError, so checkout crashes."
)
NULL_REWORDED = "An unknown order id makes find_order return None; accessing total then crashes with an AttributeError."
NULL_AGAIN = "Missing None check: find_order can return None when the id is unknown, and total raises AttributeError."
ROUNDING = (
    "The amount is a float, so adding tax accumulates rounding differences: invoices end a cent off. Use Decimal."
)
SLOW = "Every call opens a fresh database connection without pooling, which exhausts the server under heavy load."
CODE = "return find_order(order_id).total"


def said(reviewer, description, line=42, path="shop/orders.py", **fields):
    return Claim(reviewer=reviewer, description=description, path=path, line=line, **fields)


def joins(*claims):
    return len(group(claims)) == 1


def partition(claims):
    return {frozenset(found) for found in group(claims)}


def test_the_fingerprint_is_the_published_hash():
    assert fingerprint(said("a", NULL, line=44)) == hashlib.sha256(b"shop/orders.py:14:correctness").hexdigest()


@pytest.mark.parametrize(
    "place",
    [{}, {"line": 46}, {"line": 300}, {"category": "reliability"}, {"line": None}, {"path": None, "line": None}],
)
def test_one_issue_in_other_words_joins(place):
    assert joins(said("a", NULL), said("b", NULL_REWORDED, **place))


def test_two_bugs_on_one_line_stay_apart():
    assert not joins(said("a", NULL), said("b", ROUNDING))


def test_the_fingerprint_decides_where_too_little_is_said_to_overrule_it():
    assert joins(said("a", "SQL injection"), said("b", "Unescaped input reaches the query", line=43))
    assert not joins(said("a", "SQL injection"), said("b", "Unescaped input reaches the query", line=46))


def test_being_near_helps_words_that_are_only_somewhat_alike():
    loosely = "A stale link with an unknown id gives the customer a server error page, because the result is None."
    assert joins(said("a", NULL), said("b", loosely, line=47))
    assert joins(said("a", NULL, line=20, end_line=60), said("b", loosely, line=58))
    assert not joins(said("a", NULL), said("b", loosely, line=48))


def test_words_that_fit_two_bugs_of_one_function_join_neither():
    expiry = said("a", "Session refresh token expiry uses local time", None, None)
    logged = said("b", "Session refresh logs secrets plainly into shared files", None, None)
    racy = said("b", "Session refresh races whenever two browser tabs stay open", None, None)
    retried = said("a", "Session refresh retries forever against revoked accounts", None, None)
    assert joins(expiry, logged)
    assert len(group([expiry, retried, logged, racy])) == 4


@pytest.mark.parametrize("elsewhere", [{"line": 300}, {"path": "shop/users.py"}])
def test_the_same_kind_of_bug_in_another_function_stays_apart(elsewhere):
    assert not joins(said("a", NULL), said("b", NULL.replace("find_order", "find_user"), **elsewhere))


def test_a_bug_seen_at_its_cause_and_at_its_effect_joins_across_files():
    cause = said("a", NULL + " Guard against missing rows.", quote="return None")
    effect = said("b", NULL_REWORDED + " Guard against missing rows.", path="shop/checkout.py", quote=CODE)
    assert joins(cause, effect)
    assert not joins(replace(cause, quote=CODE), effect), "one mistake, made twice"
    assert not joins(cause, replace(effect, description=cause.description))
    assert not joins(said("a", "Missing null check"), said("b", "Null check missing", path="shop/checkout.py"))


def test_a_mistake_repeated_down_a_file_pairs_up_by_line():
    claims = [said(name, NULL, line) for name in "abc" for line in range(1, 101)]
    assert [(len(found), len({claim.line for claim in found})) for found in group(claims)] == [(3, 1)] * 100


def test_one_reviewers_claims_join_only_as_exact_repeats():
    assert not joins(said("a", NULL), said("a", NULL_REWORDED))
    assert not joins(said("a", NULL), said("a", NULL, line=43))
    assert joins(said("a", NULL, chunk=0), said("a", NULL, chunk=1), said("b", NULL_REWORDED))


def test_a_claim_about_two_bugs_does_not_chain_them_together():
    both = said("c", f"{NULL} {SLOW}", line=45, category="reliability")
    assert sorted(map(len, group([said("a", NULL), said("b", SLOW, category="performance"), both]))) == [1, 2]


def test_the_richest_leads_by_fields_and_then_by_length():
    full, long, short = said("a", NULL_AGAIN, remediation="Check it."), said("b", NULL * 2), said("c", NULL_REWORDED)
    assert group([short, long, full]) == [(full, long, short)]


@pytest.mark.parametrize(
    ("first", "reworded", "other"),
    [
        (
            "用户输入未经转义直接拼接到查询语句中。攻击者可以借此注入任意命令。",
            "查询语句通过字符串拼接用户输入构造。存在注入风险。",
            "循环内部每次都会新建数据库连接。高并发时会耗尽连接池。",
        ),
        (
            "ユーザー入力がエスケープされずにクエリへ連結されるため、インジェクションが可能です。",
            "クエリにユーザー入力を直接連結しており、インジェクションの脆弱性があります。",
            "ループのたびにデータベース接続を開くため、高負荷で接続プールが枯渇します。",
        ),
        (
            "Die Benutzereingabe wird ohne Prüfung in die Abfrage eingefügt, sodass eine Injektion möglich ist.",
            "Ungeprüfte Benutzereingaben landen direkt in der Abfrage und ermöglichen eine Injektion.",
            "Die Verbindung wird in der Schleife geöffnet, sodass der Pool bei hoher Last leer ist.",
        ),
    ],
    ids=["Chinese", "Japanese", "German"],
)
def test_other_languages_merge_by_their_words_alone(first, reworded, other):
    a, b, c = (said(name, text, None, None) for name, text in zip("abc", (first, reworded, other), strict=True))
    assert partition([a, b, c]) == {frozenset([a, b]), frozenset([c])}


@pytest.mark.parametrize("located", [True, False])
def test_a_crowd_too_large_for_all_pairs_still_merges(located):
    words = ["".join(letters) for letters in itertools.product("bcdfghklmnpr", repeat=3)]
    claims = [
        said(name, " ".join([name, *words[5 * n + shift : 5 * n + 5]]), n * step if located else None, chunk=n)
        for n in range(1, 150)
        for name, shift, step in (("first", 0, 10), ("second", 1, 11), ("third", 2, 13))
    ]
    assert [(len(found), len({claim.chunk for claim in found})) for found in group(claims)] == [(3, 1)] * 149


CLAIMS = st.builds(
    said,
    st.sampled_from("abc"),
    st.sampled_from([NULL, NULL_REWORDED, NULL_AGAIN, ROUNDING, SLOW, f"{NULL} {SLOW}", "Bug", "?"]),
    line=st.none() | st.integers(1, 20),
    path=st.sampled_from(["a.py", "b.py", None]),
    priority=st.sampled_from(["P1", "P2"]),
)


@given(st.lists(CLAIMS, max_size=10), st.sampled_from([1, 1, 1, 12]), st.integers())
def test_nothing_is_lost_and_order_does_not_matter(few, copies, seed):
    claims = [replace(claim, line=claim.line and claim.line + 4 * n) for claim in few for n in range(copies)]
    groups = group(claims)
    assert Counter(claim for found in groups for claim in found) == Counter(claims)
    assert group(random.Random(seed).sample(claims, len(claims))) == groups
    for found in groups:
        wordings = {(claim.reviewer, claim.path, claim.line, claim.description) for claim in found}
        assert len(wordings) == len({claim.reviewer for claim in found})


@given(st.lists(CLAIMS, max_size=20))
def test_other_files_do_not_rearrange_a_files_groups(claims):
    within = {frozenset(claim for claim in found if claim.path == "a.py") for found in group(claims)}
    assert within - {frozenset()} == partition([claim for claim in claims if claim.path == "a.py"])


def shown(description, **fields):
    return finding(**{"title": "", "description": description, "quote": CODE} | fields)


@pytest.mark.parametrize(
    "now",
    [{}, {"line": 400}, {"line": 400, "quote": "find_order( order_id )"}, {"category": "reliability"}, {"quote": ""}],
)
def test_a_match_follows_a_rewording_and_a_moved_line(now):
    assert match([shown(NULL)], [shown(SLOW), shown(NULL_REWORDED, **now)]) == [(0, 1)]


@pytest.mark.parametrize(
    "other",
    [
        shown(ROUNDING),
        shown("Unauthorized"),
        shown("find_order is called with no check that the order belongs to this customer, exposing its total."),
        shown(NULL, path="shop/users.py"),
        shown(NULL, line=400, quote="discount = find_order(parent_id).total"),
        shown(NULL.replace("find_order", "find_user"), line=43, quote="find_user(user_id).total"),
    ],
)
def test_a_match_never_covers_another_bug(other):
    assert match([shown(NULL)], [other]) == []


def test_twins_are_matched_one_to_one_by_place():
    earlier = [shown(NULL, line=10), shown(NULL, line=80)]
    assert match(earlier, [shown(NULL, line=85), shown(NULL, line=15), shown(NULL, line=200)]) == [(0, 1), (1, 0)]


def test_a_match_knows_every_earlier_wording():
    earlier = finding(sources=(said("a", NULL, path="shop/checkout.py"), said("b", NULL_AGAIN, quote=CODE)))
    assert match([earlier], [shown(NULL_REWORDED)]) == [(0, 0)]
    assert match([replace(shown(NULL), sources=())], [shown(NULL_REWORDED)]) == [(0, 0)]
