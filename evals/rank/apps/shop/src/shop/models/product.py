"""Something for sale."""

from sqlalchemy import Column, Integer, String

from ..db import Base


class Product(Base):
    __tablename__ = "products"
    id = Column(Integer, primary_key=True)
    name = Column(String)
    category = Column(String)
    price_cents = Column(Integer)
    stock = Column(Integer, default=0)
