"""What every request must pass. The app has no login, so it must not answer a page from another site.

Such a page can send requests here, which its Origin gives away. Or it can point its own name at this computer,
which the Host gives away.
"""

import ipaddress
import re

from fastapi import Response
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .problems import refusal

MAX_REQUEST_BYTES = 4_000_000

_HEADERS = {
    # Plotly styles what it draws inline, and draws a heat map as an image.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    """Plain ASGI, since Starlette's BaseHTTPMiddleware would hide from the routes that a browser has hung up."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self.app, self.host = app, host.lower()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        objection = self._objection(Headers(scope=scope)) if scope["type"] == "http" else None
        await (objection or self.app)(scope, receive, send_with_headers)

    def _objection(self, headers: Headers) -> Response | None:
        if not self._is_own(host := headers.get("host", "")):
            return refusal(403, "this app does not go by that name. Use the address that it printed.")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return refusal(403, "this app answers only its own pages.")
        if "transfer-encoding" in headers:
            return refusal(411, "a request must state its length.")
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return refusal(413, f"a request may have {MAX_REQUEST_BYTES:,} bytes. Use the command for more.")
        return None

    def _is_own(self, host: str) -> bool:
        name = re.sub(r":\d+$", "", host.lower()).strip("[]")
        try:
            return ipaddress.ip_address(name).is_loopback or self.host in (name, "0.0.0.0", "::")
        except ValueError:
            return name in ("localhost", self.host)
