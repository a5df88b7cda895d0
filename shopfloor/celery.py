"""Celery has one task: run whichever jobs are due. The jobs themselves are rows."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shopfloor.settings")

app = Celery("shopfloor")
app.config_from_object("django.conf:settings", namespace="CELERY")


@app.task(name="shopfloor.work")
def work() -> None:
    from shopfloor.core import database, queue

    with database.reconnecting():
        queue.drain()
