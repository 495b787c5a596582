"""The card payment gateway."""

import hmac

import requests

from ..settings import GATEWAY_URL, SIGNING_KEY


def charge_card(card_token, amount_cents):
    body = {"source": card_token, "amount": amount_cents}
    reply = requests.post(f"{GATEWAY_URL}/charges", json=body, timeout=10)
    reply.raise_for_status()
    return reply.json()["id"]


def refund_charge(charge_id):
    requests.post(f"{GATEWAY_URL}/charges/{charge_id}/refund", timeout=10)


def verify_signature(payload, signature):
    expected = hmac.new(SIGNING_KEY.encode(), payload, "sha256").hexdigest()
    return expected == signature
