import pytest

from shop.cart import convert


@pytest.mark.parametrize("cents", range(100, 4300, 100))
def test_francs(cents):
    assert convert(cents, "CHF") > 0


def test_pounds_are_rounded():
    assert convert(999, "GBP") == 849
