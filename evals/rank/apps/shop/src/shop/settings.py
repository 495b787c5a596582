"""Settings, read from the environment."""

import os

DATABASE_URL = os.environ.get("DATABASE_URL", "sqlite:///shop.db")
DATABASE_POOL_SIZE = int(os.environ.get("DATABASE_POOL_SIZE", "5"))
SIGNING_KEY = os.environ.get("SIGNING_KEY", "")
TOKEN_LIFETIME_MINUTES = 30
GATEWAY_URL = os.environ.get("GATEWAY_URL", "https://pay.example.test")
SMTP_HOST = os.environ.get("SMTP_HOST", "localhost")
