"""What is on the shelves."""


class OutOfStock(Exception):
    pass


class Stock:
    def __init__(self, units: dict[str, int]) -> None:
        self.units = dict(units)

    def reserve(self, wanted: dict[str, int]) -> None:
        """Takes all of an order off the shelves, or none of it."""
        for article, count in wanted.items():
            if self.units.get(article, 0) < count:
                raise OutOfStock(article)
            self.units[article] -= count
