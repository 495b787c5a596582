import unittest

from shop.cart import Cart, convert, load
from shop.text import slug


class CartTest(unittest.TestCase):
    def test_total(self):
        cart = Cart()
        cart.add("tea", 450, 2)
        self.assertEqual(cart.total(), 900)

    def test_summary(self):
        self.assertEqual(Cart().summary(), {"lines": 0, "total": 0, "currency": "EUR", "tax": 19})

    def test_load(self):
        load("{oops")

    def test_currencies(self):
        for currency in ["EUR", "CHF", "JPY", "SEK"]:
            with self.subTest(currency=currency):
                self.assertGreater(convert(100, currency), 0)


class SlugTest(unittest.TestCase):
    pass


for number in range(40):
    setattr(SlugTest, f"test_slug_{number}", lambda self, n=number: self.assertEqual(slug(f"A {n}"), f"a-{n}"))
