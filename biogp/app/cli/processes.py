"""The commands that run the service."""

import logging
import signal
import socket
import sys
import tempfile
from contextlib import ExitStack, closing

from filelock import FileLock, Timeout
from sqlalchemy.exc import DBAPIError

from biogp.app.http.apart.pool import Pool
from biogp.engine.common.problems import InputError
from biogp.store.database import Database, cause_of
from biogp.store.settings import LOOPBACK, Settings
from biogp.worker import logs, pool, reconciler
from biogp.worker.queue import Waker, check_broker, make_app

log = logging.getLogger(__name__)


def migrate() -> None:
    _migrated(Settings())


def _migrated(settings: Settings) -> Database:
    from alembic.util import CommandError

    database = Database.at(settings.database)
    name = f"The database at {settings.database.set(query={})}"
    try:
        database.migrate()
    except DBAPIError as error:
        raise InputError(f"{name} cannot be used: {cause_of(error)}") from None
    except CommandError as error:
        raise InputError(f"{name} may be from a newer biogp: {cause_of(error)}") from None
    return database


def _start() -> Settings:
    settings = Settings()
    logs.configure(settings)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(0))
    return settings


def serve(host: str, port: int, listen_without_keys: bool) -> None:
    settings = _start()
    if not (settings.api_keys or listen_without_keys or LOOPBACK.fullmatch(host)):
        raise InputError(
            f"On {host!r}, anyone who can reach this machine could read and delete everything. "
            "Set BIOGP_API_KEYS, or pass --listen-without-keys."
        )
    _check_temporary_folder()
    with ExitStack() as stack:
        if settings.broker_url is None:
            stack.enter_context(_own_folder(settings))
        listener = stack.enter_context(_listener(host, port))
        address = _address(host, listener.getsockname()[1])
        ready = f"Ready at {address} (API docs at {address}/docs)."
        database, celery = _migrated(settings), make_app(settings)
        if settings.broker_url is None:
            stack.enter_context(pool.running(celery, database, settings, ready))
        else:
            check_broker(celery)
            log.info(ready)
        stack.enter_context(reconciler.running(database))
        helpers = stack.enter_context(closing(Pool(settings)))

        from biogp.app.http import server  # only now, so that the workers start while it loads

        server.run(settings, database, Waker(celery), helpers, listener)


def _listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=2048)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _check_temporary_folder() -> None:
    try:
        tempfile.TemporaryFile().close()
    except OSError as error:
        raise InputError(
            f"Uploads and answers pass through temporary files: {error.strerror}. "
            "Set TMPDIR to a folder that may be written to."
        ) from None


def _own_folder(settings: Settings) -> ExitStack:
    stack = ExitStack()
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        stack.enter_context(FileLock(settings.home / "lock", timeout=0))
    except Timeout:
        raise InputError(
            f"Another server is using {settings.home}. Stop it, or set BIOGP_HOME."
        ) from None
    return stack


def worker() -> None:
    settings = _start()
    if settings.broker_url is None:
        raise InputError("Set BIOGP_BROKER_URL. Without a broker, `biogp serve` runs the workers.")
    database, celery = _migrated(settings), make_app(settings)
    check_broker(celery)
    with pool.running(celery, database, settings, "Ready for jobs.") as stopped:
        stopped.wait()
    sys.exit("biogp: the worker stopped on an error.")
