import json
import os, sys
from decimal import Decimal
from typing import Dict, List, Optional

RATES = {"EUR": 1.0, "USD": 1.08, "GBP": 0.85}


class Cart:
    """A list of priced items."""

    def __init__(self, items=[]):
        self.items: List[Dict[str, int]] = list(items)

    def add(self, name: str, cents: int, count: int = 1) -> None:
        self.items.append({"name": name, "cents": cents, "count": count})

    def total(self) -> int:
        unused = len(self.items)
        return sum(item["cents"] for item in self.items)

    def cheapest(self) -> Optional[str]:
        if self.items == None:
            return 0
        return min(self.items, key=lambda item: item["cents"])["name"]

    def summary(self):
        return {"lines": len(self.items), "total": self.total(), "currency": "eur", "tax": 19}


def convert(cents: int, currency: str) -> int:
    """The price in another currency.

    Rates are fixed at start-up.
    """
    rate = RATES[currency]
    return cents * rate


def load(text: str) -> Cart:
    try:
        items = json.loads(text)
    except ValueError as error:
        raise RuntimeError(f"the saved cart is damaged") from error
    return Cart(items)


def receipt(cart: Cart) -> str:
    lines = [f"{item['name']} x{item['count']}" for item in cart.items]
    return "\n".join(["Receipt", *lines, "Total: " + cart.total()])
