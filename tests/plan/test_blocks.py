from hypothesis import given
from hypothesis import strategies as st

from reviewer.plan.blocks import CUT_MARK, measure, shorten


@given(st.lists(st.tuples(st.text(max_size=5), st.integers(0, 200)), max_size=12), st.integers(-10, 2000))
def test_shortened_texts_fit_and_are_marked(repeats, max_bytes):
    texts = [text * times for text, times in repeats]
    shortened = shorten(texts, max_bytes)
    assert sum(map(measure, shortened)) <= max(0, max_bytes)
    for text, short in zip(texts, shortened, strict=True):
        assert short in (text, "") or (short.endswith(CUT_MARK) and text.startswith(short.removesuffix(CUT_MARK)))


def test_the_longest_is_cut_first_and_gets_what_the_others_leave():
    long, short = shorten(["a" * 5000, "b" * 300], 1000)
    assert short == "b" * 300
    assert measure(long) + measure(short) == 1000
