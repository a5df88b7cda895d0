from plant.people import calling
from shopfloor.core.queue import job


@job("people.call", every=2)
def call() -> None:
    calling.call_due()
