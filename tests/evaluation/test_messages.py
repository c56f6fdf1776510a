import pytest

from reviewer.evaluation.messages import Evidence, blamed_changes, evidence


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('Fixes: abc123 ("Add last")', "abc123"),
        ("Regression from 1234abcd", "1234abcd"),
        ("Regressed in commit `1234abcd`.", "1234abcd"),
        ("Introduced in 1234abcd.", "1234abcd"),
        ("The bug was introduced by this commit:\n\n1234abcd Add last", "1234abcd"),
        ("Caused by https://github.com/acme/shop/commit/1234abcd", "1234abcd"),
        ("Bugfix for 1234abcd", "1234abcd"),
        ("It has been broken since 1234abcd.", "1234abcd"),
        ("Commit 1234abcd (Add last) broke empty lists.", "1234abcd"),
        ("This partially reverts commit 1234abcd.", "1234abcd"),
        ("A regression in PR #12.", "#12"),
        ("Fixes #40, caused by https://github.com/acme/shop/pull/12", "#12"),
        ("#12 introduced a crash.", "#12"),
    ],
)
def test_a_message_names_the_change_at_fault(text, name):
    message = f"Handle empty lists\n\n{text}"
    assert (blamed_changes(message), evidence(message)) == ([name], Evidence.CAUSE)


@pytest.mark.parametrize(
    "text",
    ["Fixes #12", "Fixed in 1234abcd", "See 1234abcd", "Caused by other/project#12", "(cherry picked from 1234abcd)"],
)
def test_other_mentions_blame_nothing(text):
    assert blamed_changes(f"Fix paging\n\n{text}") == []


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Fix IndexError in last", Evidence.SYMPTOM),
        ("Avoid a deadlock on close", Evidence.SYMPTOM),
        ("fix(io): close the file", Evidence.WORD),
        ("修复分页", Evidence.WORD),
        ('Revert "Add last"\n\nThis reverts commit 1234abcd.', Evidence.WORD),
        ('Revert "Add last"\n\nThis reverts commit 1234abcd. It crashes on empty lists.', Evidence.CAUSE),
        ('Revert "Revert "Add last""\n\nThis reverts commit 1234abcd.', Evidence.NONE),
        ("Use the helper introduced in 1234abcd", Evidence.NONE),
        ("Add paging\n\nFixes #12", Evidence.NONE),
        ("Add a prefix helper", Evidence.NONE),
        ("Fix type annotations", Evidence.NONE),
        ("Fix deprecation warning", Evidence.NONE),
        ("fix the tests\n\nBroken by 1234abcd", Evidence.NONE),
        ("docs: fix a broken link", Evidence.NONE),
    ],
)
def test_how_sure_a_message_is_of_a_bug(message, expected):
    assert evidence(message) == expected
