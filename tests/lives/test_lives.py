"""Never green while a line is unread or a block unanswered, and never red where the rules promise green."""

import os

import pytest

from tests.lives.life import Life
from tests.lives.through_action import ThroughAction
from tests.lives.through_settle import ThroughSettle


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_lives_through_settle(first):
    for seed in range(first, first + 100):
        Life(seed, ThroughSettle()).play(events=10)


@pytest.mark.parametrize("seed", range(int(os.environ.get("ACTION_LIVES", "2"))))
def test_lives_through_the_action(project, seed):
    Life(seed, ThroughAction(project)).play()


@pytest.mark.parametrize("seed", [10302, 38175, 38981, 56610, 107668, 123960, 200693, 301341])
def test_rare_lives_that_once_went_wrong(seed):
    Life(seed, ThroughSettle()).play(events=14)
