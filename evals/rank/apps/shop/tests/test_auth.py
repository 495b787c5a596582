from shop.models import User
from shop.services.auth import hash_password, verify_password


def test_wrong_password_is_refused():
    assert not verify_password(User(password_hash=hash_password("a")), "b")
