from shop.services.pricing import cart_total, shipping_cost


def test_small_orders_pay_shipping():
    assert shipping_cost(1000) == 490


def test_total_includes_tax():
    assert cart_total([{"price_cents": 10000, "quantity": 1}], None, "DE") == 11900
