"""Passwords and access tokens."""

from datetime import UTC, datetime, timedelta

import jwt
from flask import abort, request
from werkzeug.security import check_password_hash, generate_password_hash

from ..settings import SIGNING_KEY, TOKEN_LIFETIME_MINUTES


def hash_password(password):
    return generate_password_hash(password)


def verify_password(user, password):
    return check_password_hash(user.password_hash, password)


def issue_token(user):
    expires = datetime.now(UTC) + timedelta(minutes=TOKEN_LIFETIME_MINUTES)
    return jwt.encode({"sub": str(user.id), "exp": expires}, SIGNING_KEY)


def current_user_id():
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    try:
        return int(jwt.decode(token, SIGNING_KEY, ["HS256"])["sub"])
    except jwt.InvalidTokenError:
        abort(401)
