import asyncio
import dataclasses
import decimal
import json
import subprocess
import sys
from unittest import mock

import pytest

from shop.cart import Cart, convert


@dataclasses.dataclass
class Order:
    number: int
    lines: list
    note: str


@pytest.fixture
def lock():
    yield
    raise OSError("lock file /tmp/shop.lock is still held")


def test_orders_are_equal():
    assert Order(1, ["tea", "mug"], "gift") == Order(1, ["tea", "cup"], "gift")


def test_letter():
    letter = "Dear customer,\n\n  your order has shipped.\n-----------------\nRegards"
    assert letter == "Dear customer,\n\nyour order has shipped.\nRegards"


def test_long_list():
    assert list(range(40)) == [*range(20), 99, *range(21, 40)]


def test_rate_is_close():
    assert convert(100, "USD") == pytest.approx(110.0)


def test_mailer_is_called():
    mailer = mock.Mock()
    mailer.send("a@example.test", subject="Order 7")
    mailer.send.assert_called_once_with("a@example.test", subject="Order 8")


def test_price_is_decimal():
    decimal.Decimal("12,50")


def test_export(lock):
    assert Cart().total() == 0


def test_report(printer):
    pass


def test_tool_runs():
    subprocess.run([sys.executable, "-c", "import sys; sys.exit('no config found')"], check=True)


def test_both_downloads():
    async def download(name):
        raise TimeoutError(f"{name} took too long")

    async def both():
        async with asyncio.TaskGroup() as group:
            group.create_task(download("prices"))
            group.create_task(download("stock"))

    asyncio.run(both())


def test_message():
    with pytest.raises(ValueError, match="bad cart"):
        json.loads("{")


@pytest.mark.xfail(reason="rounding is not decided", strict=True)
def test_rounding():
    pass


def test_recursion():
    def depth(n):
        return depth(n + 1)

    depth(0)


@pytest.mark.parametrize("cents", range(1, 31))
def test_dollars(cents):
    assert int(convert(cents * 100, "USD")) == cents * 110
