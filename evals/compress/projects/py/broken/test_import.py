import nope


def test_nothing():
    assert nope
