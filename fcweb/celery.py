"""The Celery app: `celery -A fcweb.celery worker --pool threads --queues quick`."""

import os

from celery import Celery
from django.conf import settings
from kombu.transport.sqlalchemy import Transport

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fcweb.settings")

# The default of a second would be most of a quick job's wait, and no setting reaches this attribute.
Transport.polling_interval = 0.1

app = Celery("fcweb", include=["apps.jobs.worker"])
app.conf.update(
    broker_url=settings.REDIS_URL or f"sqla+sqlite:///{settings.BROKER_FILE}",
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)
