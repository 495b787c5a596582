"""Handles a queue of made-up orders and logs as it goes."""
import json
import logging
import random
import sys

from shop import cart


class Json(logging.Formatter):
    def format(self, record):
        fields = {"time": self.formatTime(record), "level": record.levelname.lower()}
        return json.dumps({**fields, "logger": record.name, "msg": record.getMessage()})


handler = logging.StreamHandler(sys.stdout)
plain = logging.Formatter("%(asctime)s %(levelname)-7s [%(name)s] %(message)s")
handler.setFormatter(Json() if "--json" in sys.argv else plain)
logging.basicConfig(level=logging.DEBUG, handlers=[handler])
log, db = logging.getLogger("shop.http"), logging.getLogger("shop.db")
random.seed(7)
orders = int(sys.argv[1])
log.info("listening on 127.0.0.1:8420 with 4 workers")
for order in range(orders):
    db.debug("query took %d ms, %d rows", random.randint(1, 40), random.randint(0, 9))
    if order % (orders // 3) == 11:
        db.warning("pool nearly exhausted: %d of 20 connections in use", random.randint(17, 19))
    try:
        cart.convert(order, "CHF" if order == orders * 3 // 5 else "EUR")
        log.info("GET /orders/%d 200 in %d ms", 5000 + order, random.randint(2, 90))
    except KeyError:
        log.exception("order %d could not be priced", 5000 + order)
log.info("shutting down after %d orders", orders)
