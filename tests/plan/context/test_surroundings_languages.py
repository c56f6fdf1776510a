"""One story in every language: a function gains a parameter and starts to use a helper."""

from typing import NamedTuple

import pytest

from tests.surroundings import Scene, steps


class Story(NamedTuple):
    changed: tuple[str, str]  # path and text, with EXTRA for the parameter, BODY for filler and VALUE for the result
    parameter: str
    step: str
    helper: tuple[str, str]
    call: str
    caller: tuple[str, str]


def script(suffix, typed=""):
    return Story(
        (
            f"src/cart{suffix}",
            "import { roundPrice } from './money';\n\n"
            f"export const total = (items{typed}EXTRA) => {{\nBODY  return VALUE;\n}};\n\nfunction unrelated() {{}}\n",
        ),
        f", tax{typed}",
        "  const step{n} = <b>{n}</b>;\n" if suffix.endswith("x") else "  const step{n} = {n};\n",
        (f"src/money{suffix}", f"export function roundPrice(x{typed}) {{\n  return 'helper body';\n}}\n"),
        "roundPrice(1)",
        (f"web/page{suffix}", "import { total } from '../src/cart';\n\nfunction pay() {\n  return total(basket);\n}\n"),
    )


def native(suffix):
    return Story(
        (
            f"src/cart{suffix}",
            '#include "money.h"\n\nstatic int *\n'
            "total(int itemsEXTRA)\n{\nBODY  return VALUE;\n}\n\nint unrelated() {}\n",
        ),
        ", int tax",
        "  int step{n} = {n};\n",
        (f"src/money{suffix}", 'int round_price(int x) {\n  return "helper body";\n}\n'),
        "round_price(1)",
        (f"web/page{suffix}", '#include "cart.h"\n\nint pay() {\n  return total(basket);\n}\n'),
    )


def managed(suffix, opening, closing=""):
    fields = steps(70, "  int field{n};\n")
    return Story(
        (
            f"shop/Cart{suffix}",
            f"{opening}public class Cart {{\n  public Map<String, Long> total(int itemsEXTRA) {{\n"
            f"BODY    return VALUE;\n  }}\n{fields}  void unrelated() {{}}\n}}\n{closing}",
        ),
        ", int tax",
        "    int step{n} = {n};\n",
        (f"shop/Money{suffix}", 'class Money {\n  static int roundPrice(int x) {\n    return "helper body";\n  }\n}\n'),
        "Money.roundPrice(1)",
        (f"web/Page{suffix}", "class Page {\n  int pay(Cart c) {\n    return c.total(basket);\n  }\n}\n"),
    )


STORIES = {
    "python": Story(
        (
            "shop/cart.py",
            "from shop.money import round_price\n\n\n@cached\ndef total(itemsEXTRA):\nBODY    return VALUE\n\n\n"
            "def unrelated():\n    pass\n",
        ),
        ", tax",
        "    step{n} = {n}\n",
        ("shop/money.py", "def round_price(x):\n    return 'helper body'\n"),
        "round_price(1)",
        ("web/page.py", "from shop import cart\n\n\ndef pay():\n    return cart.total(basket)\n"),
    ),
    "javascript": script(".js"),
    "jsx": script(".jsx"),
    "typescript": script(".ts", ": number"),
    "tsx": script(".tsx", ": number"),
    "go": Story(
        (
            "shop/cart.go",
            "package shop\n\n"
            "func (c *Cart) total(items intEXTRA) int {\nBODY\treturn VALUE\n}\n\nfunc unrelated() {}\n",
        ),
        ", tax int",
        "\tstep{n} := {n}\n",
        ("shop/money.go", 'package shop\n\nfunc roundPrice(x int) string {\n\treturn "helper body"\n}\n'),
        "roundPrice(1)",
        ("shop/page.go", "package shop\n\nfunc pay(c *Cart) int {\n\treturn c.total(basket)\n}\n"),
    ),
    "java": managed(".java", "package shop;\n\n"),
    "c#": managed(".cs", "namespace Shop {\n", "}\n"),
    "rust": Story(
        (
            "src/cart.rs",
            "use crate::money::round_price;\n\nimpl<T> Cart<T> {\n  pub fn total(&self, items: u8EXTRA) -> u8 {\n"
            "BODY    VALUE\n  }\n}\n\nfn unrelated() {}\n",
        ),
        ", tax: u8",
        "    let step{n} = {n};\n",
        ("src/money.rs", 'pub fn round_price(x: u8) -> u8 {\n  "helper body"\n}\n'),
        "round_price(1)",
        ("src/web/page.rs", "use crate::cart::Cart;\n\nfn pay(c: Cart) -> u8 {\n  c.total(basket)\n}\n"),
    ),
    "ruby": Story(
        (
            "app/models/cart.rb",
            "class Cart\n  def total(itemsEXTRA)\nBODY    VALUE\n  end\nend\n\ndef unrelated\nend\n",
        ),
        ", tax",
        "    step{n} = {n}\n",
        ("lib/money.rb", "module Money\n  def self.round_price(x)\n    'helper body'\n  end\nend\n"),
        "Money.round_price(1)",
        ("app/web/page.rb", "class Page\n  def pay\n    @cart.total(basket)\n  end\nend\n"),
    ),
    "c": native(".c"),
    "c++": native(".cpp"),
}


@pytest.mark.parametrize("name", STORIES)
def test_caller_enclosing_function_and_definition_are_shown(repo, name):
    story = STORIES[name]
    path, text = story.changed
    text = text.replace("BODY", steps(40, story.step))
    before = {path: text.replace("EXTRA", "").replace("VALUE", "0"), **dict([story.helper, story.caller])}
    scene = Scene(repo, before, {path: text.replace("EXTRA", story.parameter).replace("VALUE", story.call)})

    enclosing, *_ = excerpts = scene.excerpts()
    caller = next(excerpt for excerpt in excerpts if excerpt.path != path)

    assert (caller.path, caller.why.split(" in ")[0]) == (story.caller[0], "calls total")
    assert caller.why.endswith("pay")
    assert "total(basket)" in caller.text
    assert (enclosing.path, enclosing.why) == (path, "encloses the change")
    assert "step20 " in enclosing.text
    assert [excerpt.path for excerpt in excerpts if "helper body" in excerpt.text] == [story.helper[0]]
    assert "unrelated" not in "".join(excerpt.text for excerpt in excerpts)


@pytest.mark.parametrize("name", STORIES)
def test_the_caller_of_a_renamed_function_is_shown(repo, name):
    story = STORIES[name]
    path, text = story.changed
    text = text.replace("BODY", "").replace("EXTRA", "").replace("VALUE", "0")
    scene = Scene(
        repo, {path: text, **dict([story.caller])}, {path: text.replace("total(", "sum(").replace("total =", "sum =")}
    )

    assert "total(basket)" in scene.text()


def test_a_language_without_a_grammar_gets_its_function_by_indentation_and_callers(repo):
    text = "fun totalPrice(items: Int) {\n" + steps(60, "    val step{n} = {n}\n") + "}\n"
    before = {"shop/Cart.kt": text, "web/Page.kt": "fun pay() {\n    totalPrice(basket)\n}\n"}

    shown = Scene(repo, before, {"shop/Cart.kt": text.replace("Int)", "Int, tax: Int)")}).text()

    assert "totalPrice(basket)" in shown
    assert "step10 " in shown
    assert "step59 " in shown


def test_other_files_get_a_window_and_prose_gets_none(repo):
    text = steps(60, "key{n}: {n}\n")
    changed = text.replace("key30: 30", "key30: 0")

    (above, below) = Scene(repo, {"a.yaml": text, "a.md": text}, {"a.yaml": changed, "a.md": changed}).excerpts()

    assert (above.path, above.lines[0], above.lines[-1]) == ("a.yaml", "key18: 18", "key26: 26")
    assert (below.path, below.lines[0], below.lines[-1]) == ("a.yaml", "key34: 34", "key42: 42")
