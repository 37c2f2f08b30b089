"""What every request must pass. The app has no login, so it must not answer a page from another site.

Such a page can send requests here, which its Origin gives away. Or it can point its own name at this computer,
which the Host gives away.
"""

import ipaddress
import re

from fastapi import Request, Response
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.types import ASGIApp

from pipeline.web.problems import refusal

MAX_REQUEST_BYTES = 4_000_000

_HEADERS = {
    # Plotly styles what it draws inline, and draws a heat map as an image.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard(BaseHTTPMiddleware):
    def __init__(self, app: ASGIApp, host: str) -> None:
        super().__init__(app)
        self.host = host.lower()

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = self._objection(request) or await call_next(request)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    def _objection(self, request: Request) -> Response | None:
        headers = request.headers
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
