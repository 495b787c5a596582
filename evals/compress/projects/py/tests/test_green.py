import pytest

from shop.text import shorten, slug


@pytest.mark.parametrize("number", range(296))
def test_slug_keeps_digits(number):
    assert slug(f"Item {number}!") == f"item-{number}"


@pytest.mark.parametrize("width", [3, 5, 8])
def test_shorten_fits(width):
    assert len(shorten("a long title", width)) == width


@pytest.mark.skip(reason="needs a payment sandbox")
def test_checkout():
    pass
