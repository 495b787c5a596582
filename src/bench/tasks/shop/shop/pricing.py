"""What a line of an order costs."""

from shop.money import percent_of

# From this many units on, this percentage is taken off.
BULK_STEPS = [(100, 15), (50, 10), (10, 5)]


def bulk_percent(units: int) -> int:
    for least, percent in BULK_STEPS:
        if units > least:
            return percent
    return 0


def line_total(unit_cents: int, units: int) -> int:
    gross = unit_cents * units
    return gross - percent_of(gross, bulk_percent(units))
