"""However a model spells a path, its finding is placed or, if it is grave and may be about the change, still counts."""

import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given, settings

from reviewer.chairman.chairman import merge_replies
from reviewer.chairman.replies import PanelMember, Replies, Reply
from reviewer.report.annotations import render_annotations
from reviewer.report.compact import render_compact
from reviewer.report.markdown import render_markdown
from reviewer.report.sarif import render_sarif
from reviewer.report.terminal import render_terminal
from reviewer.terms import LENSES
from tests.builders import claim
from tests.fakes.scripted import MemoryTree, Scripted, added, by_name, injection, reply, snapshot_of
from tests.report.rendering import hostile

WEB, API, CART = "apps/web/src/orders.py", "apps/api/src/orders.py", "shop/cart.py"
TEXTS = {
    WEB: "def show(order):\n    return render_template(page, order=order)",
    API: "def show(order):\n    rows = db.execute(query + order.id)\n    log(rows)\n    return rows",
    CART: "def add(item):\n    items.append(item)\n    save()",
    "shop/café menu.py": "MENU = []",
    "shop/pay/__init__.py": "CARDS = []",
    "app/[id]/page.tsx": "export default Page",
    "src/main/java/com/acme/Stock.java": "class Stock {}",
    "setup.py": "setup()",
    "tools/setup.py": "install()",
    "go.mod": "module shop",
    "Dockerfile": "FROM python",
}
FILES = [
    *(added(path, text) for path, text in TEXTS.items()),
    replace(added("shop/tax.py", "RATE = 2"), kind="renamed", old_path="shop/vat.py"),
]
OTHERS = ("legacy/cart.py", "legacy/billing.py", "shop/cart.pyi", "pkg/other.go", "Makefile")
HEAD = MemoryTree(TEXTS | dict.fromkeys(OTHERS, ""))
MEMBERS = tuple(PanelMember(name, "anthropic", "model", LENSES) for name in ("claude", "gpt"))


def merged(*claims, chunk=tuple(file.path for file in FILES), **fields):
    received = tuple(Reply(reviewer=said.reviewer, claims=(said,), **fields) for said in claims)
    [finding] = merge_replies(Replies(members=MEMBERS, chunks=(chunk,), received=received), FILES, HEAD).findings
    return finding


def at(path, **fields):
    return claim(**{"path": path, "line": None, "quote": ""} | fields)


SPELLINGS = {
    CART: (
        *("cart.py", "./shop/cart.py", "b/shop/cart.py", "b/cart.py", " shop//./cart.py\n", "../shop/cart.py"),
        *("/home/runner/_src/shop/shop/cart.py", "~/shop/cart.py", ".../cart.py", "…/shop/cart.py", "SHOP/Cart.PY"),
        *(
            "shop\\cart.py",
            "C:\\build\\shop\\cart.py",
            "shop\\\\cart.py",
            "file:///build/shop/cart.py",
            "shop%2Fcart.py",
        ),
        *("https://github.com/acme/shop/blob/main/shop/cart.py?plain=1", "[cart](shop/cart.py)", "<shop/cart.py>"),
        *("`shop/cart.py`", "**shop/cart.py**", "“shop/cart.py”", "=== shop/cart.py (modified)", "+++ b/shop/cart.py"),
        *("shop/cart.py::add", "shop/cart.py#add", "shop/cart.py.", "add() in cart.py", "legacy/billing.py, cart.py"),
        *("shop/cart", "cart", "shop.cart", "shop.cart.py", "shop.cart.add", "shop.cart:add", "Shop::Cart"),
    ),
    "shop/café menu.py": (
        *('"shop/caf\\303\\251 menu.py"', "b/shop/caf\\\\303\\\\251 menu.py", "shop/caf%C3%A9%20menu.py"),
        *(unicodedata.normalize("NFD", "shop/café menu.py"), "shop/café\\ menu.py", "shop/CAFÉ\u00a0MENU.py"),
    ),
    "shop/pay/__init__.py": ("shop.pay", "shop/pay/\\_\\_init\\_\\_.py", "shop\\pay\\__init__.py"),
    "app/[id]/page.tsx": ("app/%5Bid%5D/page.tsx", "app/\\[id\\]/page.tsx", "app/[id]/page.ts", "/app/[id]/page.tsx"),
    "src/main/java/com/acme/Stock.java": ("com.acme.Stock", "Stock"),
    "shop/tax.py": ("shop/vat.py", "a/shop/vat.py", "shop/vat.py -> shop/tax.py", "shop/{vat.py => tax.py}"),
    "setup.py": ("./setup.py", "/build/setup.py"),
    "tools/setup.py": ("/build/tools/setup.py",),
    "Dockerfile": ("/build/Dockerfile", "dockerfile"),
    API: ("api/src/orders.py", "apps.api.src.orders"),
}


@pytest.mark.parametrize(("written", "path"), [(each, path) for path, all in SPELLINGS.items() for each in all])
def test_a_spelling_resolves(written, path):
    finding = merged(at(written))
    assert (finding.path, finding.status) == (path, "standing")


@pytest.mark.parametrize(
    "written",
    [
        *("shop/cart.py:2", "shop/cart.py:2:5", "shop/cart.py:2-3", "shop/cart.py#L2", "shop/cart.py#L2-L3"),
        *("shop/cart.py(2,5)", "shop/cart.py (lines 2-3)", 'File "shop/cart.py", line 2, in add'),
        *("[cart.py](https://git.example:8443/acme/shop/blob/main/shop/cart.py#L2)", "C:\\shop\\cart.py:2"),
    ],
)
def test_a_line_in_the_path_stands_in_for_a_missing_one(written):
    assert [(f.path, f.line) for f in (merged(at(written)), merged(at(written, line=3)))] == [(CART, 2), (CART, 3)]


@pytest.mark.parametrize(
    ("fields", "chunk", "place"),
    [
        ({"quote": "log(rows)"}, (WEB, API), (API, 3)),
        ({"quote": "rows = db.execute(... order.id)"}, (WEB, API), (API, 2)),
        ({"quote": "def show(order):\n    ...\n    return render_template(…)"}, (API, WEB), (WEB, 1)),
        ({"quote": "def show(order):", "line": 4}, (WEB, API), (API, 1)),
        ({"line": 4}, (WEB, API), (API, 4)),
        ({"line": 1}, (API, CART), (API, 1)),
    ],
)
def test_files_that_share_a_name_are_told_apart_by_quote_chunk_or_line(fields, chunk, place):
    finding = merged(at("src/orders.py", **fields), chunk=chunk)
    assert (finding.path, finding.line) == place


@pytest.mark.parametrize(
    ("written", "quote"),
    [
        ("src/orders.py", "db.run(...)"),
        ("src/orders.py", "def show(order):"),
        ("made/up.py", "def show(order):"),
        ("lib/cart.py", "nothing like it"),
        ("shop/carts.py", "nothing like it"),
        ("apps/api/", "nothing like it"),
        ("apps/**/*.py", "nothing like it"),
        ("multiple files", "nothing like it"),
        ("made/up.py", "query ... execute"),
        ("made/up.py", ""),
        ("made/up.go", ""),
    ],
)
def test_a_grave_finding_that_cannot_be_placed_counts(written, quote):
    said = at(written, line=2, quote=quote)
    finding = merged(said, spec_without_whole_change=True)
    assert (finding.status, finding.path, finding.line, finding.unplaced_path) == ("standing", None, None, written)
    assert merged(replace(said, priority="P2")).status == ("standing" if "def" in quote else "outside_change")


@pytest.mark.parametrize("written", [*OTHERS, "/build/legacy/cart.py:3", "./legacy/billing.py", "`legacy\\cart.py`"])
def test_a_finding_in_another_file_of_the_repository_does_not_count(written):
    finding = merged(at(written, priority="P0", quote="save()"))
    assert (finding.status, finding.path, finding.unplaced_path) == ("outside_change", written, None)


def test_nor_does_one_whose_file_and_code_are_both_unlike_the_change():
    assert merged(at("vendor/auth.py", priority="P0", quote="return eval(token)")).status == "outside_change"


def test_an_old_fault_that_cannot_be_placed_counts_only_if_its_line_may_be_a_changed_one():
    assert merged(at("src/orders.py", line=2, preexisting=True)).status == "standing"
    assert merged(at("src/orders.py", line=90, preexisting=True)).status == "outside_change"


def test_another_reviewers_place_is_taken():
    finding = merged(at("src/orders.py", priority="P0", impact="Richer."), at(API, reviewer="gpt", line=2))
    assert (finding.path, finding.priority, finding.agreement, finding.unplaced_path) == (API, "P0", 2, None)


def test_an_unplaced_p0_blocks_and_every_format_says_that_it_is_unplaced():
    script = Scripted(by_name(claude=reply(injection(path="src/orders.py", quote="db.run(...)"))))
    report = script.review(snapshot=snapshot_of({WEB: TEXTS[WEB], API: TEXTS[API]}))
    assert (report.outcome, report.exit_code) == ("blocked", 1)
    screen = render_terminal(report, colour=False, width=120)
    for text in (screen, render_markdown(report), render_sarif(report), render_compact(report)):
        assert "could not be placed" in text and "src/orders.py" in text
    assert "unplaced" in render_annotations(report)[0]


@settings(max_examples=50)
@given(hostile)
def test_no_path_loses_a_p0_that_quotes_nothing(text):
    assert merged(at(text, priority="P0")).status == "standing"
