"""Turning a cart into an order, and undoing that."""

from ..models import Order, OrderStatus
from . import inventory, mail, payments
from .pricing import cart_total


def place_order(session, user, lines, coupon, card_token):
    inventory.reserve_stock(session, lines)
    total = cart_total(lines, coupon, user.country)
    order = Order(user_id=user.id, lines=lines, total_cents=total)
    order.charge_id = payments.charge_card(card_token, total)
    session.add(order)
    mail.send_order_confirmation(user, order)
    return order


def refund_order(order):
    payments.refund_charge(order.charge_id)
    order.status = OrderStatus.REFUNDED
