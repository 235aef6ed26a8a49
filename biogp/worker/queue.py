"""The Celery app, and the one message that it carries."""

import logging
import os
import ssl
import threading
from urllib.parse import urlsplit

import redis
from celery import Celery
from kombu import Connection

from biogp.engine.common.problems import InputError
from biogp.store.database import cause_of
from biogp.store.settings import Settings
from biogp.worker.outage import Outage

TASK = "biogp.run_jobs"
BROKER_SECONDS = 2
MOST_MESSAGES = 256  # a woken worker goes on while jobs wait, so one message each is enough
# kombu checks no certificate unless it is told to. Any `ssl_` option in the URL replaces these.
VERIFIED = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
log = logging.getLogger(__name__)


def make_app(settings: Settings) -> Celery:
    # These are meant for another app, and Celery would put them before our settings.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("biogp", broker=settings.broker_url or "memory://localhost")
    app.conf.update(
        imports=["biogp.worker.task"],
        accept_content=["json"],
        task_default_queue="biogp",
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_timeout=BROKER_SECONDS,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_pool_start_method="spawn",  # neither numba nor a Postgres connection survives a fork
        worker_proc_alive_timeout=60,
    )
    if settings.broker_url:
        timeouts = {"socket_connect_timeout": BROKER_SECONDS, "socket_timeout": BROKER_SECONDS}
        app.conf.update(broker_transport_options=timeouts, worker_disable_prefetch=True)
        if urlsplit(settings.broker_url).scheme == "rediss":
            app.conf.update(broker_use_ssl=VERIFIED)
    else:
        app.conf.update(broker_transport="biogp.worker.memory:Transport")
    return app


def check_broker(app: Celery) -> None:
    """Refuse a broker that waiting will not mend. One that is only down may come back."""
    try:
        with _connection(app) as broker:
            broker.ensure_connection(max_retries=0, reraise_as_library_errors=False)
    except ValueError, TypeError, KeyError, ImportError:  # whose words may quote the URL
        raise InputError(
            "BIOGP_BROKER_URL has a scheme, a port, a database or an option that is not known. "
            "Write it as redis://:password@host:6379/0."
        ) from None
    except Exception as error:
        if _is_refusal(error):
            raise InputError(
                f"The broker of BIOGP_BROKER_URL cannot be used: {cause_of(error)}"
            ) from None
        log.warning("The broker does not answer, so jobs start later: %s", cause_of(error))


def _is_refusal(error: BaseException | None) -> bool:
    """kombu and redis each wrap the error that they meet."""
    refusals = redis.AuthenticationError, redis.ResponseError, ssl.SSLError, FileNotFoundError
    return error is not None and (isinstance(error, refusals) or _is_refusal(error.__context__))


def _connection(app: Celery) -> Connection:
    return app.connection_for_write(transport_options={"max_retries": 0})


class Waker:
    """Wakes workers, from a thread of its own, so that a slow broker holds up no request."""

    def __init__(self, app: Celery) -> None:
        self._app, self._pending = app, threading.Semaphore(0)
        threading.Thread(target=self._publish, name="waker", daemon=True).start()

    def wake(self, jobs: int = 1) -> None:
        self._pending.release(min(jobs, MOST_MESSAGES))

    def _publish(self) -> None:
        outage = Outage("Waking workers through the broker")
        while self._pending.acquire():
            # It never expires, since that would compare the clocks of two machines.
            with outage.attempt(), _connection(self._app) as broker:
                self._app.send_task(TASK, connection=broker)
            while outage.is_on and self._pending.acquire(blocking=False):
                pass
