from .coupon import Coupon
from .order import Order, OrderStatus
from .product import Product
from .user import User

__all__ = ["Coupon", "Order", "OrderStatus", "Product", "User"]
