"""Codes that customers type at the till."""

from shop.money import percent_of

PERCENT_OFF = {"WELCOME": 10, "SPRING": 15, "STAFF": 30}


def apply(cents: int, code: str) -> int:
    """The amount after a coupon. An unknown code takes nothing off."""
    return cents - percent_of(cents, PERCENT_OFF.get(code, 0))
