"""Placing and refunding orders."""

from flask import Blueprint, request

from ..db import transaction
from ..models import Coupon, Order, User
from ..services import checkout
from ..services.auth import current_user_id

blueprint = Blueprint("orders", __name__)


@blueprint.post("/orders")
def create():
    with transaction() as session:
        user = session.get(User, current_user_id())
        coupon = session.get(Coupon, request.json.get("coupon"))
        order = checkout.place_order(session, user, request.json["lines"], coupon, request.json["card"])
        return {"id": order.id}, 201


@blueprint.post("/orders/<int:order_id>/refund")
def refund(order_id):
    with transaction() as session:
        checkout.refund_order(session.get(Order, order_id))
    return "", 204
