"""The page, as one file that needs no other."""

import base64
import hashlib
from functools import cache
from html import escape
from importlib.resources import files


def page(feed: str, obs: bool) -> str:
    """`feed` is the whole address of the captions, so that a saved copy finds them too."""
    body = _resource("html").replace("{{feed}}", escape(feed))
    body = body.replace("{{mode}}", "obs" if obs else "reader")
    return body.replace("{{style}}", _resource("css")).replace("{{script}}", _resource("js"))


def security_policy() -> str:
    """Only the page's own script and style may run, whatever the captions say."""
    script = _digest("js")
    style = _digest("css")
    return (
        f"default-src 'none'; script-src 'sha256-{script}'; style-src 'sha256-{style}'; "
        "connect-src 'self'; img-src data:; frame-ancestors 'none'"
    )


def _digest(kind: str) -> str:
    return base64.b64encode(hashlib.sha256(_resource(kind).encode()).digest()).decode()


@cache
def _resource(kind: str) -> str:
    return files("app.resources").joinpath(f"audience.{kind}").read_text("utf-8")
