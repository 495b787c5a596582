"""A discount code."""

from datetime import date

from sqlalchemy import Column, Date, Integer, String

from ..db import Base


class Coupon(Base):
    __tablename__ = "coupons"
    code = Column(String, primary_key=True)
    percent_off = Column(Integer)
    valid_until = Column(Date)

    def is_expired(self):
        return self.valid_until < date.today()
