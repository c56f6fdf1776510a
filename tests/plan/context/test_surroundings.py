import base64
import random
import subprocess
import sys
from collections import Counter

import pytest

from reviewer.change.trees import DirectoryTree
from reviewer.plan.model import Chunk
from tests.surroundings import Scene, steps, text_of

FUNCTION = f"def work():\n{steps(30)}"


def edit(text, n=15, value="None"):
    return text.replace(f"step_{n} = {n}\n", f"step_{n} = {value}\n")


def numbers(excerpts):
    return [excerpt.start + offset for excerpt in excerpts for offset in range(len(excerpt.lines))]


def key_lines():
    body = base64.encodebytes(random.Random(1).randbytes(1200)).decode().split()
    return ["-----BEGIN " + "PRIVATE KEY-----", *body, "-----END " + "PRIVATE KEY-----"]


def test_the_enclosing_function_is_completed_and_not_repeated(repo):
    text = f"{FUNCTION}\n\ndef other():\n    pass\n"

    assert numbers(Scene(repo, {"a.py": text}, {"a.py": edit(text)}).excerpts()) == [*range(1, 14), *range(21, 32)]


def test_lines_removed_at_the_end_of_a_function_belong_to_it(repo):
    text = f"{FUNCTION}\n\ndef other():\n{steps(9, start=100)}"
    shown = Scene(repo, {"a.py": text}, {"a.py": text.replace("    step_29 = 29\n", "")}).text()

    assert "def work" in shown
    assert "step_105" not in shown


@pytest.mark.parametrize(("others", "whole"), [(3, True), (200, False)])
def test_a_small_class_is_shown_whole_and_a_huge_one_gives_way_to_the_method(repo, others, whole):
    method = "    def work(self):\n" + steps(30, "        step_{n} = {n}\n")
    text = "class Shop:\n" + steps(others, "    def other_{n}(self):\n        pass\n\n") + method
    shown = Scene(repo, {"a.py": text}, {"a.py": edit(text)}).text()

    assert "def work" in shown
    assert ("other_0" in shown) == whole


@pytest.mark.parametrize(
    ("path", "head", "tail"),
    [
        ("a.py", "@cached\ndef work():\n", ""),
        ("a.c", "static int\nwork(void)\n{\n", "out:\n#if X\n  last();\n#endif\n}\n"),
    ],
)
def test_a_long_function_is_shown_whole(repo, path, head, tail):
    text = head + steps(500, "    step_{n} = {n};\n") + tail
    scene = Scene(repo, {path: text}, {path: text.replace("= 250;", "= 0;")})

    shown = scene.text() + scene.chunks[0].text

    assert not [line for line in text.split("\n") if f"{line}\n" not in shown]


def test_a_callback_is_a_function_and_a_huge_one_around_it_is_left_out(repo):
    callback = "  it('{n}', () => {{\n" + steps(20, "    const v{{n}}_{n} = 1;\n") + "  }});\n"
    text = "describe('shop', () => {\n" + steps(9, callback) + "});\n"

    shown = Scene(repo, {"a.js": text}, {"a.js": text.replace("v4_10 = 1", "v4_10 = 2")}).text()

    assert all(part in shown for part in ("describe(", "it('4'", "v4_19"))
    assert "v5_" not in shown


@pytest.mark.parametrize("decorator", ["@other\n", ""], ids=["changed", "removed"])
def test_a_decorator_belongs_to_the_function_below(repo, decorator):
    text = f"def first():\n{steps(9, start=100)}\n\n@guard\n{FUNCTION}"

    shown = Scene(repo, {"a.py": text}, {"a.py": text.replace("@guard\n", decorator)}).text()

    assert "step_29" in shown
    assert "step_100" not in shown


def test_a_line_at_the_top_of_a_changed_file_leaves_other_chunks_as_they_were(repo):
    caller = f"from shop.a import work\n\n\ndef pay():\n    work(1)\n\n\n{steps(20, 'X{n} = 1' + chr(10))}"
    before = {"shop/a.py": "def work(a):\n    pass\n", "web/b.py": caller}
    texts = []
    for top in ("", "import os\n"):
        after = {"shop/a.py": "def work(a, b):\n    pass\n", "web/b.py": top + caller + steps(100, "Y{n} = 1\n")}
        scene = Scene(repo, before, after)
        chunk = Chunk(tuple(p for chunk in scene.chunks for p in chunk.pieces if p.file.path == "shop/a.py"))
        texts.append(text_of(scene.surroundings().of_chunk(chunk, 4000)))

    assert "work(1)" in texts[0]
    assert texts[0] == texts[1]


def test_a_function_beyond_the_room_gives_way_to_its_signature_and_a_window(repo):
    text = f"def work(\n    a,\n):\n{steps(1000)}"
    scene = Scene(repo, {"a.py": text}, {"a.py": edit(text, 500)})

    assert numbers(scene.excerpts()) == [1, 2, 3, *range(492, 501), *range(508, 517)]
    assert {excerpt.why for excerpt in scene.excerpts()} == {"encloses the change, in part"}


def test_a_huge_definition_gives_way_to_its_first_lines_and_says_so(repo):
    before = {"shop/big.py": f"def compute(a, b):\n{steps(500)}", "a.py": "from shop.big import compute\n"}

    (excerpt,) = Scene(repo, before, {"a.py": before["a.py"] + "compute(1, 2)\n"}).excerpts()

    assert (excerpt.why, excerpt.start, len(excerpt.lines)) == ("defines compute, in part", 1, 7)


def test_a_definition_is_the_imported_one_and_never_a_namesake_of_a_librarys(repo):
    imports = "from shop import parse\nfrom yaml import load_all\n"
    before = {
        "a.py": imports,
        "shop/__init__.py": "from shop.reading import parse\n",
        "shop/reading.py": "def parse():\n    pass\n",
        "other/dates.py": "def parse():\n    pass\n\n\ndef load_all():\n    pass\n",
    }

    excerpts = Scene(repo, before, {"a.py": imports + "parse(load_all())\n"}).excerpts()

    assert [(excerpt.path, excerpt.why) for excerpt in excerpts] == [("shop/reading.py", "defines parse")]


def test_code_in_the_first_column_of_a_string_does_not_end_the_function(repo):
    text = f'def work():\n    sql = """\n\nselect 1\n"""\n{steps(30)}'

    assert "def work" in Scene(repo, {"a.py": text}, {"a.py": edit(text)}).text()


def test_a_minified_line_is_cut(repo):
    text = edit(FUNCTION, 2, "1 + " * 20_000 + "1")
    shown = Scene(repo, {"a.py": text}, {"a.py": edit(text)}).text()

    assert "[line cut]" in shown
    assert "step_29" in shown
    assert len(shown) < 1200


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_lines_end_at_line_feeds_only(repo, ending):
    text = edit(FUNCTION, 1, "'\f\u2028\x85\r'").replace("\n", ending)

    assert "\n31      step_29 = 29\n" in Scene(repo, {"a.py": text}, {"a.py": text.replace("= 15", "= 0")}).text()


@pytest.fixture
def busy(repo):
    """Files that use each other, all changed, in several chunks."""
    text = "from shop.m{1} import work_{1}\n\n\ndef work_{0}(a):\n" + steps(80, "    step_{n} = {n}  # é\n")
    before = {f"shop/m{n}.py": text.format(n, (n + 1) % 12) + f"    work_{(n + 1) % 12}(1)\n" for n in range(12)}
    after = {path: text.replace("(a)", "(a, b)").replace("= 40 ", "= work_3(1, 2) ") for path, text in before.items()}
    return Scene(repo, before, after, chunk_bytes=2000)


def test_the_budget_holds_and_no_line_comes_twice_or_under_a_wrong_number(busy):
    surroundings = busy.surroundings()
    chunk = busy.chunks[0]
    listed = {(piece.file.path, line.new) for piece in chunk.pieces for line in piece.file.lines() if line.sign != "-"}
    for max_bytes in (0, 1, *range(40, 9000, 97)):
        excerpts = surroundings.of_chunk(chunk, max_bytes)
        lines = [(e.path, number, line) for e in excerpts for number, line in enumerate(e.lines, e.start)]

        assert len(text_of(excerpts).encode()) <= max_bytes
        assert bool(excerpts) or max_bytes < 200
        assert set(Counter([*listed, *(line[:2] for line in lines)]).values()) == {1}
        assert all(busy.head.read(path).split("\n")[number - 1] == line for path, number, line in lines)
        assert len(text_of(surroundings.of_place("shop/m1.py", 50, max_bytes)).encode()) <= max_bytes


def test_preparing_searches_once_and_changes_nothing(busy, monkeypatch):
    alone = [busy.surroundings().of_chunk(chunk, 4000) for chunk in busy.chunks]
    searches, search = [], busy.head.search
    monkeypatch.setattr(busy.head, "search", lambda *args: searches.append(args) or search(*args))

    surroundings = busy.surroundings()
    surroundings.prepare(busy.chunks)

    assert [surroundings.of_chunk(chunk, 4000) for chunk in reversed(busy.chunks)] == alone[::-1]
    assert len(alone) > 2
    assert len(searches) == 1


def test_a_part_of_a_new_file_gets_the_start_of_its_function(repo):
    scene = Scene(repo, {}, {"a.py": f"def work():\n{steps(300)}"}, chunk_bytes=2000)

    assert "1  def work():" in text_of(scene.surroundings().of_chunk(scene.chunks[1], 4000))


@pytest.mark.parametrize("files", [{}, {"a.py": f"def other():\n{steps(40, start=100)}"}], ids=["absent", "different"])
def test_a_tree_without_the_changed_file_adds_nothing(repo, tmp_path, files):
    scene = Scene(repo, {"a.py": FUNCTION}, {"a.py": edit(FUNCTION)})
    (tmp_path / "elsewhere").mkdir()
    for name, text in files.items():
        (tmp_path / "elsewhere" / name).write_text(text)

    assert scene.surroundings(DirectoryTree(tmp_path / "elsewhere")).of_chunk(scene.chunks[0], 16_000) == ()


def test_excluded_files_stay_out_but_for_the_enclosing_code_of_a_changed_one(repo):
    caller = "from private.a import work\n\nwork()\n"
    text = f"from private.b import helper\n\n\n{FUNCTION}"
    before = {"private/a.py": text, "private/b.py": "def helper():\n    pass\n", "private/c.py": caller, "d.py": caller}
    after = {"private/a.py": edit(text, value="helper()").replace("work()", "work(a)")}
    scene = Scene(repo, before, after, exclude=["private/"])

    assert {excerpt.path for excerpt in scene.excerpts()} == {"private/a.py", "d.py"}
    assert scene.surroundings().of_place("private/b.py", 1, 4000) == ()


def test_a_changed_secret_file_gets_no_window(repo):
    text = steps(40, "NAME_{n}=value\n")

    assert Scene(repo, {".env": text}, {".env": text.replace("NAME_20", "OTHER")}).excerpts() == ()


def test_a_file_that_was_a_secret_file_gets_no_window(repo):
    text = steps(40, "NAME_{n}=value\n")

    assert Scene(repo, {".env": text}, {".env": None, "a.cfg": text.replace("NAME_20", "OTHER")}).excerpts() == ()


def test_a_function_that_the_parser_ends_early_is_still_shown_whole(repo):
    branches = "#if A\n  }\n#else\n  }\n#endif\n"
    text = f"int work(int a)\n{{\n{steps(20)}  if(a) {{\n{branches}{steps(40, start=100)}}}\n".replace(
        " = ", "(); x = "
    )

    assert "step_139" in Scene(repo, {"a.c": text}, {"a.c": text.replace("x = 5\n", "x = 0;\n")}).text()


def test_a_window_that_cuts_a_key_shows_none_of_it(repo):
    key = key_lines()
    text = "key: |\n" + "".join(f"  {line}\n" for line in key) + steps(9, "name{n}: 1\n")
    scene = Scene(repo, {"a.yaml": text}, {"a.yaml": text.replace("name4: 1", "name4: 2")})

    for shown in (scene.text(), text_of(scene.surroundings().of_place("a.yaml", 12, 600))):
        assert "[REDACTED:" in shown
        assert not [line for line in key[1:-1] if line[:20] in shown]


def test_a_redacted_hunk_still_gets_its_surroundings(repo):
    scene = Scene(repo, {"a.py": FUNCTION}, {"a.py": edit(FUNCTION, value="'ghp_" + "aB3dE6gH9jK2" * 3 + "'")})

    assert "[REDACTED:" in scene.chunks[0].text
    assert "def work" in scene.text()


def test_a_place_comes_with_its_function_and_what_it_uses(repo):
    text = "from shop.money import rounded\n\n\n" + edit(FUNCTION, value="rounded(1)")
    surroundings = Scene(repo, {"a.py": text, "shop/money.py": "def rounded(x):\n    pass\n"}, {}).surroundings()

    function, definition = surroundings.of_place("a.py", 20, 4000)

    assert numbers([function]) == list(range(4, 35))
    assert definition.why == "defines rounded"
    assert numbers(surroundings.of_place("a.py", 20, 70)) == [20]
    assert surroundings.of_place("a.py", None, 4000)[0].start == 1
    assert "step_29" in text_of(surroundings.of_place("a.py", 9999, 4000))
    assert surroundings.of_place("absent.py", 1, 4000) == ()


def test_a_definition_is_found_in_a_very_large_file(repo):
    table = steps(20_000, "step_{n} = {n}\n")
    text = f"def rounded(x):\n    pass\n\n\n{table}\n\ndef total():\n    rounded(1)\n"
    surroundings = Scene(repo, {"a.py": text}, {}).surroundings()

    assert "defines rounded" in text_of(surroundings.of_place("a.py", text.count("\n"), 4000))


def test_a_method_is_found_by_the_name_of_its_variable(repo):
    prices = "class Shop:\n    def net_price(self):\n        pass\n"
    scene = Scene(repo, {"use.py": "def use(shop):\n    return shop.net_price()\n", "shop.py": prices}, {})

    assert scene.surroundings().of_place("use.py", 2, 4000)[-1].why == "defines Shop.net_price"


@pytest.mark.parametrize("suffix", ["py", "js", "tsx", "go", "java", "cs", "rs", "rb", "c", "cpp", "kt"])
def test_code_that_does_not_parse_still_gets_its_lines(repo, suffix):
    tokens = [*"(){}[]<>\"'`,.:;=#*é\t", "\n", "\n  ", "::", "def ", "class ", "fn ", "func ", "Name", "do_it(", "int "]
    chance = random.Random(suffix)
    lines = "".join(chance.choices(tokens, k=3000)).split("\n")
    changed = [line + "x" * (number % 9 == 0) for number, line in enumerate(lines) if number % 23]
    scene = Scene(repo, {f"a.{suffix}": "\n".join(lines)}, {f"a.{suffix}": "\n".join(changed)})

    excerpts = scene.excerpts()

    assert excerpts
    assert all(list(e.lines) == changed[e.start - 1 : e.start - 1 + len(e.lines)] for e in excerpts)


def test_no_grammar_is_loaded_before_it_is_needed():
    code = (
        "import sys, reviewer.plan.context.surroundings; print([name for name in sys.modules if 'tree_sitter' in name])"
    )

    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
