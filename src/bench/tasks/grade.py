"""Scores a clone of the shop from 0 to 10: `grade.py CASE...`. The agent never sees this file."""

import sys
from datetime import date
from importlib import import_module
from typing import Any


def shop(name: str) -> Any:
    return import_module(f"shop.{name}")


def reserves_nothing_of_a_short_order() -> bool:
    stock = shop("stock").Stock({"mug": 5, "pan": 1})
    try:
        stock.reserve({"mug": 2, "pan": 3})
    except shop("stock").OutOfStock:
        stock.reserve({"pan": 1})
        return bool(stock.units == {"mug": 5, "pan": 0})
    return False


def passes(case: str) -> bool:
    if case == "split":
        split = shop("money").split
        return [split(1000, 3), split(11, 4), split(9, 3)] == [[334, 333, 333], [3, 3, 3, 2], [3] * 3]
    if case == "display":
        return [shop("money").display(c) for c in (-5, -1205, 7)] == ["-0.05", "-12.05", "0.07"]
    if case == "bulk":
        return [shop("pricing").bulk_percent(n) for n in (9, 10, 49, 50, 100)] == [0, 5, 5, 10, 15]
    if case == "postage":
        return [shop("shipping").postage(100, g) for g in (1, 1000, 1001)] == [510, 510, 630]
    if case == "stock":
        return reserves_nothing_of_a_short_order()
    if case == "delivery":
        return [shop("delivery").arrival(date(2026, 3, 5), n).day for n in (1, 2, 7)] == [6, 9, 16]
    if case == "coupon":
        return [shop("coupons").apply(1000, c) for c in (" spring ", "Staff", "x")] == [850, 700, 1000]
    raise SystemExit(f"no case is called {case}")


def survives(case: str) -> bool:
    try:
        return passes(case)
    except Exception:
        return False


sys.dont_write_bytecode = True
sys.path.insert(0, ".")
cases = sys.argv[1:]
print(round(10 * sum(map(survives, cases)) / len(cases), 1))
