"""Signing up and logging in."""

from flask import Blueprint, abort, request

from ..db import transaction
from ..models import User
from ..services.auth import hash_password, issue_token, verify_password

blueprint = Blueprint("accounts", __name__)


@blueprint.post("/signup")
def signup():
    with transaction() as session:
        password_hash = hash_password(request.json["password"])
        session.add(User(email=request.json["email"], password_hash=password_hash))
    return "", 201


@blueprint.post("/login")
def login():
    with transaction() as session:
        user = session.query(User).filter_by(email=request.json["email"]).first()
        if user is None or not verify_password(user, request.json["password"]):
            abort(401)
        return {"token": issue_token(user)}
