"""Keeping count of stock."""

from ..models import Product


class OutOfStock(Exception):
    pass


def reserve_stock(session, lines):
    for line in lines:
        product = session.get(Product, line["product_id"])
        if product.stock < line["quantity"]:
            raise OutOfStock(product.name)
        product.stock -= line["quantity"]


def release_stock(session, lines):
    for line in lines:
        session.get(Product, line["product_id"]).stock += line["quantity"]
