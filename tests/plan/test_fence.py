from hypothesis import given
from hypothesis import strategies as st

from reviewer.plan.fence import fence


@given(st.text())
def test_the_text_is_kept_whole_and_fenced_alike_each_time(text):
    opening, rest = fence("diff", text).split("\n", 1)
    assert rest == text.removesuffix("\n") + "\n" + opening.replace("<", "</")
    assert fence("diff", text) == f"{opening}\n{rest}"


def test_text_that_holds_an_earlier_closing_tag_cannot_close_its_fence():
    text = "code"
    for _ in range(20):
        text += "\n" + fence("diff", text).rsplit("\n", 1)[1]
        fenced = fence("diff", text)
        assert fenced.count(fenced.rsplit("\n", 1)[1]) == 1
