import pytest

from tests.surroundings import Scene, steps

OLD = "def get(key):\n    return key\n"
NEW = "def get(key, default):\n    return key\n"


def user(call, module="shop.store"):
    return f"from {module} import get\n\n\ndef show():\n    return {call}\n"


def test_a_broken_caller_of_a_common_name_is_shown_in_a_large_chunk(repo):
    bulk = {f"bulk/f{n}.py": f"def work_{n}(a):\n{steps(90)}" for n in range(40)}
    mended = {f"shop/a{n}.py": user("get(1, None)") for n in range(50)}
    namesakes = {f"shop/n{n}.py": "def get(a):\n    return options.get(a) or get(a)\n" for n in range(50)}
    edited = {path: text.replace("0\n", "0.0\n").replace("(a)", "(a, b)") for path, text in bulk.items()}
    before = {"shop/store.py": OLD, "z/far/away.py": user("get(\n        'old',\n    )"), **bulk, **mended, **namesakes}

    excerpts = Scene(repo, before, {"shop/store.py": NEW, **edited}).excerpts()

    first = next(excerpt for excerpt in excerpts if excerpt.why.startswith("calls"))
    assert first.path == "z/far/away.py"
    assert "'old'" in first.text
    assert not [excerpt for excerpt in excerpts if excerpt.path in namesakes]


def test_product_code_comes_before_tests(repo):
    before = {"shop/store.py": OLD, "shop/test_store.py": user("get(1)"), "web/page.py": user("get(2)")}
    scene = Scene(repo, before, {"shop/store.py": NEW})

    assert [excerpt.path for excerpt in scene.excerpts()] == ["web/page.py", "shop/test_store.py"]
    assert [excerpt.path for excerpt in scene.excerpts(110)] == ["web/page.py"]


def test_under_pressure_the_changed_function_beats_a_caller_and_that_beats_definitions(repo):
    text = f"from shop.keys import tidy\n\n\ndef get(key):\n{steps(20)}    return key\n"
    before = {"shop/store.py": text, "web/page.py": user("get(2)"), "shop/keys.py": f"def tidy(key):\n{steps(3)}"}
    scene = Scene(repo, before, {"shop/store.py": text.replace("(key)", "(key, d)").replace("n key", "n tidy(key)")})

    enclosing, caller, definition = scene.excerpts()

    assert [excerpt.why.split()[0] for excerpt in (enclosing, caller, definition)] == ["encloses", "calls", "defines"]
    assert scene.excerpts(len(enclosing.text) * 8 // 7 + 1)[0] == enclosing
    assert scene.excerpts(len(caller.text + enclosing.text)) == (enclosing, caller)


@pytest.mark.parametrize(
    "noise",
    [
        {"web/page.py": "from shop import store\n\n# get(1) is slow\nx = 'get(1)'\n"},
        {"web/page.py": "from shop import store\n\nx = options.get(1)\n"},
        {"web/page.py": user("get(1)", "other.cache"), "other/cache.py": OLD},
        {"web/page.py": user("get(1)", "requests")},
        {"web/page.js": "import { get } from '../shop/store';\nget(1);\n"},
        {"web/page.py": user("get(1)" + " + 1" * 200)},
        {"tests/test_x.py": 'from shop.store import get\n\nSAMPLE = """\nget(1)\n"""\n'},
        {"tests/testdata/x.py": user("get(1)")},
        {"shop/other.py": "def get(a):\n    pass\n\n\nget(1)\n"},
    ],
    ids=["comment", "method", "namesake", "library", "language", "minified", "sample", "test data", "its own"],
)
def test_what_only_shares_the_name_is_left_out(repo, noise):
    assert Scene(repo, {"shop/store.py": OLD, **noise}, {"shop/store.py": NEW}).excerpts() == ()


@pytest.mark.parametrize("edit", ["    key,\n    default,\n    strict,\n", "    key,\n"], ids=["added", "removed"])
def test_an_edit_inside_a_long_signature_counts(repo, edit):
    text = "def get(\n" + steps(6, "    p{n},\n") + "{}):\n    pass\n"
    before = {
        "shop/store.py": text.format("    key,\n    default,\n"),
        "web/page.py": user("get(0, 1, 2, 3, 4, 5, 6, 7)"),
    }

    before["web/disk.py"] = "from shop.store import get\n\nget(1)\n" + "get(1, 2)\n\n\n\n\n\n\n\n" * 4

    excerpts = Scene(repo, before, {"shop/store.py": text.format(edit)}).excerpts()

    assert "web/page.py" in {excerpt.path for excerpt in excerpts}
    assert sum(excerpt.text.count("get(1, 2)") for excerpt in excerpts) == 4  # more than for a changed body


def test_a_constructor_is_called_by_the_name_of_its_class(repo):
    text = "class Store:\n    def __init__(self, a):\n        pass\n"
    before = {"shop/store.py": text, "web/page.py": "from shop.store import Store\n\nstore = Store(1)\n"}

    assert "Store(1)" in Scene(repo, before, {"shop/store.py": text.replace(", a", ", a, b")}).text()


def test_an_override_must_follow_the_signature(repo):
    text = "class Store:\n    def save(self, a):\n        pass\n"
    child = "from shop.store import Store\n\n\nclass Disk(Store):\n    def save(self, a):\n        pass\n"

    (excerpt,) = Scene(
        repo, {"shop/store.py": text, "web/disk.py": child}, {"shop/store.py": text.replace(", a", "")}
    ).excerpts()

    assert excerpt.why == "also declares save in Disk.save"


def test_users_of_a_removed_field_are_shown(repo):
    text = "class Order:\n    total: int\n    coupon: str\n"
    before = {"shop/order.py": text, "web/page.py": "def show(order):\n    return order.coupon\n"}

    assert "order.coupon" in Scene(repo, before, {"shop/order.py": "class Order:\n    total: int\n"}).text()


@pytest.mark.parametrize("after", [{}, {"shop/cache.py": OLD}], ids=["deleted", "renamed"])
def test_importers_of_a_file_that_is_gone_are_shown(repo, after):
    scene = Scene(repo, {"shop/store.py": OLD, "web/page.py": user("get(1)")}, {"shop/store.py": None, **after})

    assert "from shop.store import get" in scene.text()


def test_a_function_that_moved_and_is_passed_on_breaks_nobody(repo):
    before = {"shop/store.py": OLD, "shop/cache.py": "", "web/page.py": user("get(1)")}
    after = {"shop/store.py": "from shop.cache import get\n", "shop/cache.py": OLD}

    assert Scene(repo, before, after).excerpts() == ()


def test_a_changed_body_brings_a_few_callers_and_a_new_function_none(repo):
    users = {f"web/p{n}.py": user("get(1) + put(1)") for n in range(9)}
    after = {"shop/store.py": "def get(key):\n    return None\n\n\ndef put(key):\n    pass\n"}

    excerpts = Scene(repo, {"shop/store.py": OLD, **users}, after).excerpts()

    assert [excerpt.why for excerpt in excerpts] == ["calls get in show"] * 3


def test_a_far_caller_of_a_common_method_is_known_by_the_name_of_its_variable(repo):
    text = "class Order:\n    def save(self):\n        pass\n"
    namesakes = {f"shop/n{n}.py": "def save(image):\n    image.save()\n" for n in range(60)}
    before = {"shop/order.py": text, "z/far.py": "def pay(order):\n    order.save()\n", **namesakes}

    excerpts = Scene(repo, before, {"shop/order.py": text.replace("self", "self, user")}).excerpts()

    assert [excerpt.path for excerpt in excerpts] == ["z/far.py"]


def test_users_of_a_changed_constant_are_shown(repo):
    before = {
        "shop/limits.py": "TIMEOUT = 30\n",
        "web/page.py": "from shop.limits import TIMEOUT\n\n\ndef show():\n    wait(TIMEOUT)\n",
        "web/other.py": "TIMEOUT = 5\n\n\ndef show():\n    wait(TIMEOUT)\n",
    }

    excerpts = Scene(repo, before, {"shop/limits.py": "TIMEOUT = 30_000\n"}).excerpts()

    assert [(excerpt.path, excerpt.why) for excerpt in excerpts] == [("web/page.py", "uses TIMEOUT in show")]


def test_readers_of_a_field_that_is_now_set_differently_are_shown(repo):
    text = "void setup(struct easy *data)\n{\n  data->state.follow_count = 0;\n}\n"
    before = {"lib/url.c": text, "lib/transfer.c": "int done(struct easy *e)\n{\n  return e->state.follow_count;\n}\n"}

    assert "e->state.follow_count" in Scene(repo, before, {"lib/url.c": text.replace("= 0", "= 1")}).text()


def test_a_method_of_another_class_in_the_same_file_is_not_a_user(repo):
    other = "class Cache:\n    def save(self):\n        pass\n\n    def flush(self):\n        self.save()\n"
    text = f"class Store:\n    def save(self):\n        pass\n{steps(9, chr(10))}{other}"

    assert Scene(repo, {"a.py": text}, {"a.py": text.replace("(self)", "(self, a)", 1)}).excerpts() == ()
