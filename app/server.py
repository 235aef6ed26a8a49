"""The HTTP server."""

import socket

import uvicorn

from biogp.app.api import make_api
from biogp.app.service import Service
from biogp.app.watcher import Watcher
from biogp.store.database import Database
from biogp.store.settings import Settings
from biogp.worker.queue import Bell

OPEN_REQUEST_SECONDS = 1  # how long a shutdown waits for them


def run(settings: Settings, database: Database, bell: Bell, listener: socket.socket) -> None:
    api = make_api(Service(settings, database, bell, Watcher(database)))
    config = uvicorn.Config(api, log_config=None, timeout_graceful_shutdown=OPEN_REQUEST_SECONDS)
    uvicorn.Server(config).run([listener])
