import random

import pytest

from reviewer.panel.lookups.pattern import SearchPattern, required_words


@pytest.mark.parametrize(
    ("pattern", "word"),
    [
        (r"\btotal\b", "total"),
        (r"(def|import) \w+_price", "_price"),
        ("colou?r", "colo"),
        ("(?i)a", ""),
        ("a|b", "a|b"),
        ("a|.", ""),
    ],
)
def test_the_required_word_of_a_usual_pattern(pattern, word):
    assert "|".join(required_words(pattern)) == word


def test_whatever_matches_holds_the_required_word():
    chance = random.Random(0)
    parts = [
        *"aab1B()[]|*+?.^{}-",
        "(?:",
        "(?i)",
        "{0}",
        "{0,1}",
        r"\b",
        r"\x61",
        r"\pL",
        r"\Q",
        r"\E",
        r"\[",
        "[:alpha:]",
    ]
    texts = ["".join(chance.choices("ab1B[]{}(", k=chance.randint(0, 3))).encode() for _ in range(40)]
    for _ in range(1500):
        source = "".join(chance.choices(parts, k=chance.randint(1, 6)))
        pattern = SearchPattern(source)
        missed = [text for text in (*texts, source.encode()) if not pattern.may_match(text)]
        assert [text for text in missed if pattern.find(text, 0) is not None] == [], source
