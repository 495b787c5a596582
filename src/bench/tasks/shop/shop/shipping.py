"""Postage, which is charged for each kilogram begun."""

BASE_CENTS = 390
CENTS_PER_KILOGRAM = 120
FREE_FROM_CENTS = 7350


def kilograms(grams: int) -> int:
    return round(grams / 1000)


def postage(order_cents: int, grams: int) -> int:
    if order_cents >= FREE_FROM_CENTS:
        return 0
    return BASE_CENTS + CENTS_PER_KILOGRAM * kilograms(grams)
