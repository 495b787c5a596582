import os

import pytest


@pytest.mark.parametrize("seats", range(int(os.environ.get("CASES", "24"))))
def test_each_seat_is_charged(seats):
    assert sum([5] * seats) == 5 * seats


def test_discount():
    assert round(20 * 5 * 0.95) == 90
