"""The application factory."""

from flask import Flask

from .routes import accounts, cart, catalog, orders, webhooks


def create_app():
    app = Flask(__name__)
    for module in (accounts, cart, catalog, orders, webhooks):
        app.register_blueprint(module.blueprint)
    return app
