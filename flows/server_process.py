"""A Prefect server that ends when its standard input does. `flows.server` runs this as a program.

It prints "ready" once it can answer. If it cannot start, the last line that it prints is the cause.
"""

import asyncio
import gc
import os
import signal
import socket
import sys
import threading

import uvicorn

_GRACE_SECONDS = 5


def main(host: str, port: str, kind: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C must leave it time to record how the flow ended.
    os.umask(0o077)  # Its database is for its user alone.
    gc.disable()  # Loading Prefect makes no garbage, and looking for some would take a third of the time.
    is_temporary = kind == "temporary"
    # A temporary server has nobody to schedule for or to show events to, so it starts no services.
    config = uvicorn.Config("", host, int(port), lifespan="off" if is_temporary else "on", log_level="error")
    server = uvicorn.Server(config)
    # On the main thread, uvicorn would answer Ctrl-C itself.
    serving = threading.Thread(target=asyncio.run, args=[_serve(server, is_temporary)], daemon=True)
    serving.start()
    os.read(sys.stdin.fileno(), 1)
    server.should_exit = True
    serving.join(_GRACE_SECONDS if server.started and not is_temporary else 0)
    os._exit(0)  # Unloading Prefect takes a second, and the driver is waiting.


async def _serve(server: uvicorn.Server, is_temporary: bool) -> None:
    try:
        # First of all, or the driver's Dask could be given this port while Prefect loads.
        listener = socket.create_server((server.config.host, server.config.port))
        from prefect.server.api.server import create_app
        from starlette.middleware.trustedhost import TrustedHostMiddleware

        await _prepare_database(is_temporary)
        # Any other name in a request is that of a web page which has pointed it at this machine.
        names = [server.config.host, "localhost"]
        server.config.app = TrustedHostMiddleware(create_app(ephemeral=is_temporary), names)
        gc.freeze()
        gc.set_threshold(200_000, 20, 20)
        gc.enable()
        print("ready", flush=True)
        await server.serve([listener])
    except Exception as error:
        print(f"{type(error).__name__}: {error}".splitlines()[0], file=sys.stderr, flush=True)
    finally:
        os._exit(0 if server.should_exit else 1)


async def _prepare_database(is_temporary: bool) -> None:
    from prefect.server.database import provide_database_interface
    from sqlalchemy.schema import CreateIndex, CreateTable

    database = provide_database_interface()
    if not is_temporary:
        await database.create_db()
        return
    # It will never be upgraded, so it needs only today's tables, and not the hundred migrations that led to them.
    async with (await database.engine()).begin() as connection:
        for table in database.Base.metadata.tables.values():
            await connection.execute(CreateTable(table))
            for index in (index for index in table.indexes if index.unique):
                await connection.execute(CreateIndex(index))


if __name__ == "__main__":
    main(*sys.argv[1:])
