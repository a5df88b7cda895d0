from shopfloor.core import clock, outbox
from shopfloor.core.models import StoredAnswer
from shopfloor.core.queue import job

KEEP_ANSWERS_SECONDS = 24 * 3600


@job("core.forget_answers", every=3600)
def forget_answers() -> None:
    StoredAnswer.objects.filter(created_at__lt=clock.after(-KEEP_ANSWERS_SECONDS)).delete()


@job("core.deliver", every=2)
def deliver() -> None:
    outbox.send_due()
