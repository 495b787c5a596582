"""Browsing and searching products."""

from flask import Blueprint, request

from ..db import transaction
from ..models import Product

blueprint = Blueprint("catalog", __name__)


@blueprint.get("/products")
def search_products():
    with transaction() as session:
        found = session.query(Product).filter(Product.name.contains(request.args.get("q", "")))
        return [{"id": item.id, "name": item.name, "price": item.price_cents} for item in found]
