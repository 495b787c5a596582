"""E-mail to customers."""

import smtplib

from flask import render_template

from ..settings import SMTP_HOST


def send_email(address, body):
    with smtplib.SMTP(SMTP_HOST) as server:
        server.sendmail("shop@example.test", address, body)


def send_order_confirmation(user, order):
    send_email(user.email, render_template("order_confirmation.html", order=order))
