from dataclasses import astuple

import pytest

from reviewer.evaluation.intervals import f1, middle, share, sign_test


@pytest.mark.parametrize(
    ("part", "whole", "expected"),
    [(8, 10, (0.8, 0.4902, 0.9433)), (0, 10, (0, 0, 0.2775)), (10, 10, (1, 0.7225, 1))],
)
def test_a_share_has_wilsons_interval(part, whole, expected):
    assert astuple(share(part, whole)) == expected


def test_nothing_to_measure_is_none_and_not_zero():
    assert (share(0, 0), f1(found=0, shown=3, bugs=0), middle([])) == (None, None, None)


def test_f1_is_the_harmonic_mean_and_narrows_with_more_cases():
    few, many = f1(found=3, shown=6, bugs=4), f1(found=300, shown=600, bugs=400)
    assert few.value == many.value == 0.6
    assert few.low < many.low < 0.6 < many.high < few.high


@pytest.mark.parametrize(("size", "expected"), [(1, (1, 1, 1)), (5, (3, 1, 5)), (10, (5.5, 2, 9)), (20, (10.5, 6, 15))])
def test_the_median_stands_between_the_tabulated_ranks(size, expected):
    assert astuple(middle(range(size, 0, -1))) == expected


@pytest.mark.parametrize(("wins", "losses", "expected"), [(0, 0, 1), (3, 3, 1), (5, 0, 1 / 16), (1, 9, 22 / 1024)])
def test_the_sign_test_is_exact_and_two_sided(wins, losses, expected):
    assert sign_test(wins, losses) == expected
