from django.db.models import QuerySet

from plant.lockout.models import Permit
from plant.people.models import Task
from shopfloor.core import clock, queue
from shopfloor.core.actors import Actor, System
from shopfloor.core.errors import Conflict, Forbidden
from shopfloor.core.writes import record, write


def open_permit(actor: Actor, *, owner: str, machine: str, worker: str) -> Permit:
    with write():
        permit = Permit.objects.create(owner=owner, machine_id=machine, worker_id=worker)
        record(actor, "permit.opened", owner, permit=permit.pk, machine=machine, worker=worker)
    return permit


def verify(actor: Actor, permit: Permit) -> None:
    """The worker has locked the machine out and proved it dead."""
    with write():
        _reload_for(actor, permit, Permit.State.OPEN)
        if not _live_tasks(permit).filter(state=Task.State.ARRIVED).exists():
            raise Conflict("Isolation is verified at the machine. Mark the task as arrived first.")
        Permit.objects.filter(pk=permit.pk).update(state=Permit.State.VERIFIED, verified_at=clock.now())
        _changed(actor, permit, "verified")


def release(actor: Actor, permit: Permit) -> None:
    with write():
        _reload_for(actor, permit, *Permit.LIVE)
        if _live_tasks(permit).exists():
            raise Conflict("The lock stays on until its owner has finished their task.")
        Permit.objects.filter(pk=permit.pk).update(state=Permit.State.RELEASED, released_at=clock.now())
        _changed(actor, permit, "released")


def withdraw(actor: Actor, permit_id: int) -> None:
    """End a permit under which nobody has been to the machine."""
    with write():
        for permit in Permit.objects.filter(pk=permit_id, state=Permit.State.OPEN):
            Permit.objects.filter(pk=permit_id).update(state=Permit.State.RELEASED, released_at=clock.now())
            _changed(actor, permit, "withdrawn")


def _live_tasks(permit: Permit) -> QuerySet[Task]:
    return Task.objects.filter(owner=permit.owner, worker=permit.worker_id, state__in=Task.LIVE)


def _reload_for(actor: Actor, permit: Permit, *allowed: str) -> None:
    account = permit.worker.account_id
    by_proxy = account is None and actor.has_perm("people.work_for_others")
    if not (isinstance(actor, System) or account == actor.username or by_proxy):
        raise Forbidden(f"Only {permit.worker_id} works their own lock.")
    permit.refresh_from_db()
    if permit.state not in allowed:
        raise Conflict(f"The permit is already {permit.state}.")


def _changed(actor: Actor, permit: Permit, how: str) -> None:
    record(actor, f"permit.{how}", permit.owner, permit=permit.pk, machine=permit.machine_id, worker=permit.worker_id)
    queue.enqueue("incidents.advance", incident=permit.owner, priority=5)
