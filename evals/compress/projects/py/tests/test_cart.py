import logging

import pytest

from shop.cart import Cart, load, receipt


@pytest.fixture
def cart():
    cart = Cart()
    cart.add("tea", 450, 2)
    cart.add("mug", 1200)
    return cart


@pytest.fixture
def database():
    raise ConnectionError("could not reach db.example.test:5432")


def test_cheapest(cart):
    assert cart.cheapest() == "tea"


def test_total_counts_quantities(cart):
    print("items:", cart.items)
    logging.getLogger("shop").warning("no tax table for region DE")
    assert cart.total() == 2100


def test_summary(cart):
    expected = {"lines": 2, "total": 1650, "currency": "EUR", "tax": 19}
    assert cart.summary() == expected


class TestStorage:
    def test_load(self):
        cart = load("[{'name': 'tea'}]")
        assert len(cart.items) == 1

    def test_empty_is_refused(self):
        with pytest.raises(ValueError):
            load("[]")

    def test_save(self, database):
        assert database


def test_receipt(cart):
    assert receipt(cart).endswith("Total: 2100")
