"""An order and the states that it passes through."""

import enum

from sqlalchemy import JSON, Column, Enum, ForeignKey, Integer, String

from ..db import Base


class OrderStatus(enum.Enum):
    PENDING = "pending"
    PAID = "paid"
    SHIPPED = "shipped"
    REFUNDED = "refunded"


class Order(Base):
    __tablename__ = "orders"
    id = Column(Integer, primary_key=True)
    user_id = Column(ForeignKey("users.id"))
    lines = Column(JSON)
    total_cents = Column(Integer)
    charge_id = Column(String)
    status = Column(Enum(OrderStatus), default=OrderStatus.PENDING)
