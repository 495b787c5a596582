"""Events that the payment gateway sends."""

from flask import Blueprint, abort, request

from ..db import transaction
from ..models import Order, OrderStatus
from ..services.payments import verify_signature

blueprint = Blueprint("webhooks", __name__)


@blueprint.post("/webhooks/payment")
def payment_event():
    if not verify_signature(request.data, request.headers["X-Signature"]):
        abort(400)
    with transaction() as session:
        order = session.query(Order).filter_by(charge_id=request.json["charge"]).one()
        order.status = OrderStatus.PAID
    return "", 204
