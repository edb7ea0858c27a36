"""The Celery app. Training has a queue of its own, so that a long load never delays a round."""

import hashlib
import os

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewplatform.settings")

app = Celery("reviewplatform")
app.conf.update(
    task_default_queue="jobs",
    task_routes={"apps.modeling.tasks.encode": {"queue": "jobs"}, "apps.modeling.tasks.*": {"queue": "training"}},
    task_ignore_result=True,
    # Sending happens inside a reviewer's request: fail at once, and leave the retry to the sweeper.
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)
if settings.REDIS_URL:
    app.conf.update(broker_url=settings.REDIS_URL)
    app.conf.broker_transport_options = {
        "socket_connect_timeout": 1,
        "socket_timeout": 3,
        "max_retries": 0,
        "ack_emulation": False,  # The sweeper sends again what is lost.
        # Sites that share a Redis must not take each other's tasks, which name rows by id.
        "global_keyprefix": f"reviewplatform-{hashlib.sha256(settings.SECRET_KEY.encode()).hexdigest()[:12]}:",
    }
else:
    app.conf.broker_transport = "reviewplatform.broker:Transport"
    app.conf.update(broker_url="memory://localhost")  # Only a label: the transport above is what runs.
    app.conf.broker_transport_options = {"path": str(settings.DATA_FOLDER / "broker.sqlite3")}
app.autodiscover_tasks()
