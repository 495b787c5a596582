import pytest

from shop.text import slug


@pytest.mark.parametrize(
    "title,expected",
    [("Café", "cafe"), ("Straße 1", "strasse-1"), ("C++ tips", "cpp-tips"), ("A & B", "a-and-b"),
     ("it's", "its"), ("50%", "50-percent"), ("ok", "ok")],
)
def test_slug(title, expected):
    assert slug(title) == expected
