import re
import string
import warnings


def slug(title):
    return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")


def shorten(text: str, width: int) -> str:
    warnings.warn("shorten() is going away; use clip()", DeprecationWarning)
    l = len(text)
    return text if l <= width else text[: width - 1] + "…"


def banner(title: str) -> str:
    try:
        return shorten(title, "20").center(width)
    except:
        return None
