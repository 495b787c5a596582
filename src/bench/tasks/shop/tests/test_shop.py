import unittest
from collections.abc import Callable

from shop import money, orders, pricing


class Orders(unittest.TestCase):
    def test_a_small_order_pays_postage(self) -> None:
        self.assertEqual(orders.total([orders.Line("mug", 900, 2, 500)]), 2310)

    def test_a_coupon_comes_off_before_postage(self) -> None:
        self.assertEqual(orders.total([orders.Line("pan", 8000, 1, 2000)], "WELCOME"), 7830)


class PriceList(unittest.TestCase):
    """One test for each row of the printed price list."""


def line_test(units: int) -> Callable[[PriceList], None]:
    def test(self: PriceList) -> None:
        off = 15 if units >= 100 else 10 if units >= 50 else 5 if units >= 10 else 0
        self.assertEqual(pricing.line_total(200, units), 2 * units * (100 - off))

    return test


def display_test(euros: int) -> Callable[[PriceList], None]:
    def test(self: PriceList) -> None:
        self.assertEqual(money.display(euros * 100 + 5), f"{euros}.05")

    return test


for row in range(1, 150):
    setattr(PriceList, f"test_line_of_{row:03d}_units", line_test(row))
    setattr(PriceList, f"test_display_of_{row:03d}_euros", display_test(row))
