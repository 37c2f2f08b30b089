"""Listening for a browser."""

import ipaddress
import logging
import socket
import threading
import webbrowser
from contextlib import suppress

import uvicorn

import pipeline as vp
from pipeline.errors import InputError, RunError, quoted
from pipeline.questions.options import OPTIONS, PathName, parsed
from pipeline.spelling import option, spelt_for
from pipeline.store.folders import out_folder

from .app import FIRST_PAYTABLE, make_app

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8750

log = logging.getLogger(__name__)


def serve(*, port: int = USUAL_PORT, host: str = LOOPBACK, browser: bool = True, out: PathName | None = None) -> None:
    """Serve the web app until interrupted, and print its address. A `port` of 0 is any free one.

    With `browser`, it opens in one. `out` is the folder whose runs it shows.
    It has no login, so another `host` opens it to whoever can reach that.
    """
    app = make_app(host, out_folder(out))
    with _listen(host, parsed({"port": port})["port"]) as listener:
        # Connections inherit this. Without it, each answer's body waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        bound, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(bound).is_loopback:
            log.warning("there is no login. Anyone who can reach %s can use the app, and read its runs.", host)
        shown = LOOPBACK if ipaddress.ip_address(bound).is_unspecified else f"[{host}]" if ":" in host else host
        address = f"http://{shown}:{port}/"
        print(address, flush=True)
        threading.Thread(target=vp.analyze, args=[FIRST_PAYTABLE], daemon=True).start()  # Ready for the first page.
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        settings = uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False, timeout_graceful_shutdown=1)
        with spelt_for("browser", **{name: each.label for name, each in OPTIONS.items()}), suppress(KeyboardInterrupt):
            uvicorn.Server(settings).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (socket.gaierror, TypeError):
        raise InputError(f"{option('host')} is {quoted(host)}, which is no address of this computer.") from None
    except OSError as error:
        raise RunError(f"cannot listen: {error.strerror}. Choose another {option('port')}, or 0 for any.") from None
