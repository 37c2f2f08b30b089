"""A Prefect server that ends when its standard input does. `flows.server` runs this as a program."""

import os
import sys
import threading
import time

import uvicorn

_GRACE_SECONDS = 5


def main(host: str, port: str, kind: str) -> None:
    def create_app() -> object:
        from prefect.server.api.server import create_app

        return create_app(ephemeral=kind == "temporary", final=True)

    server = uvicorn.Server(uvicorn.Config(create_app, host, int(port), factory=True, log_level="error"))

    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        server.should_exit = True
        time.sleep(_GRACE_SECONDS if server.started else 0)
        os._exit(0)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run()
    os._exit(0)  # Unloading Prefect takes a second, and the driver is waiting.


if __name__ == "__main__":
    main(*sys.argv[1:])
