"""A whole order, from its lines to what the customer pays."""

from dataclasses import dataclass

from shop import coupons, pricing, shipping


@dataclass(frozen=True)
class Line:
    article: str
    unit_cents: int
    units: int
    unit_grams: int


def total(lines: list[Line], coupon: str = "") -> int:
    goods = sum(pricing.line_total(line.unit_cents, line.units) for line in lines)
    goods = coupons.apply(goods, coupon)
    grams = sum(line.unit_grams * line.units for line in lines)
    return goods + shipping.postage(goods, grams)
