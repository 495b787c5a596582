"""A customer's account."""

from sqlalchemy import Column, Integer, String

from ..db import Base


class User(Base):
    __tablename__ = "users"
    id = Column(Integer, primary_key=True)
    email = Column(String, unique=True)
    password_hash = Column(String)
    country = Column(String)
