"""The cart, kept in the browser's session."""

from flask import Blueprint, request, session

from ..services.pricing import cart_total

blueprint = Blueprint("cart", __name__)


@blueprint.post("/cart/items")
def add_item():
    session["lines"] = [*session.get("lines", []), request.json]
    return "", 204


@blueprint.get("/cart")
def show_cart():
    lines = session.get("lines", [])
    return {"lines": lines, "total": cart_total(lines, None, request.args.get("country"))}
