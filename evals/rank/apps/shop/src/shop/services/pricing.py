"""What a cart costs: subtotal, discount, tax and shipping."""

from ..models import Coupon

TAX_RATES = {"DE": 0.19, "FR": 0.20}
FREE_SHIPPING_FROM = 5000


def apply_coupon(subtotal, coupon: Coupon | None):
    if coupon is None:
        return subtotal
    return subtotal - subtotal * coupon.percent_off // 100


def shipping_cost(subtotal):
    return 0 if subtotal >= FREE_SHIPPING_FROM else 490


def cart_total(lines, coupon, country):
    subtotal = sum(line["price_cents"] * line["quantity"] for line in lines)
    discounted = apply_coupon(subtotal, coupon)
    tax = int(discounted * TAX_RATES.get(country, 0))
    return discounted + tax + shipping_cost(subtotal)
